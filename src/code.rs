//! Assembled code as a constant.

use crate::expansion::Message;
use crate::relocation::{Relocation, RelocationKind, Target};
use crate::section::{Section, SectionKind};
use crate::symbol::{Constant, Label};

/// Machine code with its sections, labels, `equ` values and relocations.
///
/// Made at compile time by [`x86!`](crate::x86) or [`include_x86!`](crate::include_x86). Printing it with `{}` or
/// `{:?}` shows all of these.
///
/// ```
/// use rasm::{Code, x86};
///
/// const CALLER: Code = x86! { extern log; mov edi, 7; call log; done: ret };
/// const DONE: usize = CALLER.label("done").unwrap();
/// assert_eq!(CALLER.bytes()[DONE], 0xC3);
/// assert_eq!(CALLER.relocations()[0].offset(), 6);
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Code {
    pub(crate) bytes: &'static [u8],
    pub(crate) origin: Option<u64>,
    pub(crate) sections: &'static [Section],
    pub(crate) labels: &'static [Label],
    pub(crate) constants: &'static [Constant],
    pub(crate) relocations: &'static [Relocation],
}

impl Code {
    /// The sections end to end, as in a flat binary, with zeros in the field of each relocation.
    pub const fn bytes(&self) -> &'static [u8] {
        self.bytes
    }

    /// The address of the first byte, if the source fixes it with `org` or by placing a section.
    pub const fn origin(&self) -> Option<u64> {
        self.origin
    }

    /// The sections, in the order of their offsets.
    pub const fn sections(&self) -> &'static [Section] {
        self.sections
    }

    /// The labels, in the order of the source. A macro's `%%` labels are left out.
    pub const fn labels(&self) -> &'static [Label] {
        self.labels
    }

    /// The numbers that `equ`, `struc` and `absolute` named, in the order of the source.
    pub const fn constants(&self) -> &'static [Constant] {
        self.constants
    }

    /// The fields that wait for an address, in the order of their offsets.
    pub const fn relocations(&self) -> &'static [Relocation] {
        self.relocations
    }

    /// The largest alignment of any section. Linked at a multiple of it, everything keeps its offset.
    pub const fn alignment(&self) -> usize {
        let (mut largest, mut rest) = (1, self.sections);
        while let [section, others @ ..] = rest {
            if section.alignment > largest {
                largest = section.alignment;
            }
            rest = others;
        }
        largest
    }

    /// The offset of a label in [`bytes`](Self::bytes). A local label goes by its full name, as in `main.next`.
    pub const fn label(&self, name: &str) -> Option<usize> {
        match self.find_label(name) {
            Some(label) => Some(label.offset()),
            None => None,
        }
    }

    pub(crate) const fn find_label(&self, name: &str) -> Option<&'static Label> {
        let mut rest = self.labels;
        while let [label, others @ ..] = rest {
            if same_text(label.name(), name) {
                return Some(label);
            }
            rest = others;
        }
        None
    }

    /// The value of an `equ`, or of a label in a `struc` or an `absolute` block.
    ///
    /// ```
    /// const TEXT: rasm::Code = rasm::x86! { text: db "hello"; LENGTH equ $ - text };
    /// assert_eq!(TEXT.constant("LENGTH"), Some(5));
    /// ```
    pub const fn constant(&self, name: &str) -> Option<i64> {
        let mut rest = self.constants;
        while let [constant, others @ ..] = rest {
            if same_text(constant.name, name) {
                return Some(constant.value);
            }
            rest = others;
        }
        None
    }

    /// The finished bytes as an array, for a `static` in a link section of your choice.
    ///
    /// ```
    /// static SECTOR: [u8; 512] = rasm::x86! { bits 16; jmp $; times 510-($-$$) db 0; dw 0xAA55 }.to_array();
    /// assert_eq!(SECTOR[510..], [0x55, 0xAA]);
    /// ```
    ///
    /// # Panics
    ///
    /// If `N` is not the length of the code, or if a field needs an address that only linking gives. In a `static` or
    /// a `const`, that is a compile error. Distances from one section to another are filled in.
    #[track_caller]
    pub const fn to_array<const N: usize>(&self) -> [u8; N] {
        let Some((array, [])) = self.bytes.split_first_chunk::<N>() else {
            Message::new("the code's length is ")
                .number(self.bytes.len() as i128)
                .text(", but the array's is ")
                .number(N as i128)
                .fail()
        };
        let (mut array, mut rest) = (*array, self.relocations);
        while let [relocation, others @ ..] = rest {
            relocation.field.write(&mut array, relocation.offset, self.distance_within(relocation));
            rest = others;
        }
        array
    }

    /// The value of a field that is the same wherever the bytes lie.
    #[track_caller]
    const fn distance_within(&self, relocation: &Relocation) -> u64 {
        let advice = match (relocation.target, relocation.field.kind) {
            (Target::Section(index), RelocationKind::Relative) => {
                let section = &self.sections[index];
                match relocation.field.value(section.offset as u64, relocation.addend, relocation.offset as u64) {
                    _ if matches!(section.kind, SectionKind::Zeroed) => "` lies outside the array; use `link_into`",
                    Some(distance) => return distance,
                    None => "` is too far away for its field",
                }
            }
            (Target::Section(_) | Target::Address, _) => "` needs the code's address; add `org` or use `link_into`",
            (Target::External(_) | Target::Item(_), _) => "` is unresolved; use `link_into` or `load`",
        };
        Message::new(relocation.file)
            .text(":")
            .number(relocation.line as i128)
            .text(": `")
            .text(relocation.symbol)
            .text(advice)
            .fail()
    }
}

impl AsRef<[u8]> for Code {
    fn as_ref(&self) -> &[u8] {
        self.bytes
    }
}

/// `==` on strings is not `const`.
const fn same_text(left: &str, right: &str) -> bool {
    let (left, right) = (left.as_bytes(), right.as_bytes());
    if left.len() != right.len() {
        return false;
    }
    let mut index = 0;
    while index < left.len() && left[index] == right[index] {
        index += 1;
    }
    index == left.len()
}
