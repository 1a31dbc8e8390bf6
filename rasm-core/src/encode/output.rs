//! The bytes of one instruction, with the fields that the caller fills in.

use std::error::Error;

use crate::diagnostic::{Problem, WarningClass};
use crate::expr::Address;
use crate::isa::Form;
use crate::module::RelocationKind;
use crate::source::Pos;

/// A field whose value is relocatable, or relative to the end of the instruction. Its bytes are left zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpenField {
    pub offset: u8,
    pub width: u8,
    pub kind: RelocationKind,
    pub address: Address,
    /// The field is the target of a jump or a call.
    pub is_branch: bool,
}

/// A jump whose size was chosen by the distance to a target in the same section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Jump {
    /// `None` while it is not known.
    pub target: Option<i64>,
    pub short_size: u8,
    pub near_size: u8,
}

/// More than every prefix, the longest opcode, address and immediates together.
const CAPACITY: usize = 32;

/// An encoded instruction. One value serves for many instructions.
#[derive(Default)]
pub(crate) struct Encoded {
    buffer: [u8; CAPACITY],
    pub(super) length: usize,
    pub(super) fields: Vec<OpenField>,
    pub warnings: Vec<Problem>,
    /// The bytes depend on the section and offset of the instruction.
    pub reads_position: bool,
    pub jump: Option<Jump>,
    /// The form of the latest instruction that had a mnemonic. For a jump that could be short, it is the short one.
    pub(super) form: Option<Form>,
}

impl Encoded {
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    #[inline(always)]
    pub fn fields(&self) -> &[OpenField] {
        &self.fields
    }

    pub(super) fn clear(&mut self) {
        self.length = 0;
        self.reads_position = false;
        self.jump = None;
        if !self.fields.is_empty() {
            self.fields.clear();
        }
        if !self.warnings.is_empty() {
            self.warnings.clear();
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, byte: u8) {
        self.buffer[self.length] = byte;
        self.length += 1;
    }

    /// Appends the low `width` bytes of `value`.
    pub(super) fn push_number(&mut self, mut value: i64, width: u8) {
        let end = self.length + width as usize;
        while self.length < end {
            self.push(value as u8);
            value >>= 8;
        }
    }

    pub(super) fn push_field(&mut self, address: Address, width: u8, kind: RelocationKind) {
        self.fields.push(OpenField { offset: self.length as u8, width, kind, address, is_branch: false });
        self.push_number(0, width);
    }

    pub(super) fn push_branch(&mut self, address: Address, width: u8) {
        let kind = RelocationKind::Relative;
        self.fields.push(OpenField { offset: self.length as u8, width, kind, address, is_branch: true });
        self.push_number(0, width);
    }

    pub(super) fn warn(&mut self, class: WarningClass, cause: impl Error + 'static, pos: Pos) {
        self.warnings.push(Problem::warning(class, cause).at(pos));
    }
}
