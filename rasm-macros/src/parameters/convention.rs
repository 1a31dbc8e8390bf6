//! Where each calling convention puts the parameters.

use std::fmt;

use quote::ToTokens;
use rasm_core::embed::{self, Container, DEPTH};
use syn::{ReturnType, Signature, Type};

use super::shape::Shape;
use crate::target::Target;

/// The names of a register's 1, 2, 4 and 8 bytes.
type Register = [&'static str; 4];

const RDI: Register = ["dil", "di", "edi", "rdi"];
const RSI: Register = ["sil", "si", "esi", "rsi"];
const RDX: Register = ["dl", "dx", "edx", "rdx"];
const RCX: Register = ["cl", "cx", "ecx", "rcx"];
const R8: Register = ["r8b", "r8w", "r8d", "r8"];
const R9: Register = ["r9b", "r9w", "r9d", "r9"];

#[derive(Clone, Copy)]
enum Convention {
    SystemV,
    Win64,
    /// Also `stdcall`, which differs only in who pops.
    Cdecl,
}

/// Where a value of this size is when the function starts.
#[derive(Clone, Copy)]
pub enum Place {
    General(Register, u8),
    Vector(usize, u8),
    /// At this offset from the stack pointer of this name.
    Stack(&'static str, u32, u8),
    /// At the address in the register.
    Behind(Register, u8),
}

impl Place {
    /// The operand for it, anywhere in the function.
    pub fn definition(&self) -> String {
        match *self {
            Place::Stack(pointer, offset, size) => format!("{} [{pointer} + {DEPTH} + {offset}]", keyword(size)),
            Place::General(..) | Place::Vector(..) | Place::Behind(..) => self.to_string(),
        }
    }

    pub fn is_register(&self) -> bool {
        matches!(self, Place::General(..) | Place::Vector(..))
    }

    /// Whether code reaches the value through the register of this lower-case name.
    pub fn is_reached_by(&self, name: &str) -> bool {
        match *self {
            Place::General(register, _) | Place::Behind(register, _) => register.contains(&name),
            Place::Vector(number, _) => name.strip_prefix(['x', 'y', 'z']) == Some(&format!("mm{number}")),
            Place::Stack(..) => ["rsp", "esp", "rbp", "ebp"].contains(&name),
        }
    }
}

fn keyword(size: u8) -> &'static str {
    ["byte", "word", "dword", "qword", "oword", "yword", "zword"][size.ilog2() as usize]
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Place::General(register, size) => formatter.write_str(register[size.ilog2() as usize]),
            Place::Vector(number, 32) => write!(formatter, "ymm{number}"),
            Place::Vector(number, 64) => write!(formatter, "zmm{number}"),
            Place::Vector(number, _) => write!(formatter, "xmm{number}"),
            Place::Stack(pointer, offset, size) => {
                write!(formatter, "{} [{pointer} + {offset}]", keyword(size))
            }
            Place::Behind(register, size) => write!(formatter, "{} [{}]", keyword(size), register[3]),
        }
    }
}

impl Convention {
    fn of(signature: &Signature, target: Target) -> Result<Convention, String> {
        let name = name_of_convention(signature);
        Ok(match (name.trim_end_matches("-unwind"), target.bits()) {
            ("C" | "system" | "cdecl", 64) if target.container == Container::Coff => Convention::Win64,
            ("C" | "system" | "cdecl" | "sysv64", 64) => Convention::SystemV,
            ("win64" | "efiapi", 64) => Convention::Win64,
            ("C" | "system" | "cdecl" | "stdcall" | "efiapi", 32) => Convention::Cdecl,
            _ => return Err(format!("rasm does not know the convention \"{name}\"")),
        })
    }
}

fn name_of_convention(signature: &Signature) -> String {
    signature.abi.as_ref().and_then(|abi| abi.name.as_ref()).map_or("C".into(), |name| name.value())
}

/// Whether a parameter's place depends on the types of those before it.
pub fn is_cumulative(signature: &Signature, target: Target) -> bool {
    !matches!(Convention::of(signature, target), Ok(Convention::Win64))
}

/// What the function must give back to its caller, if rasm knows.
pub fn duties(signature: &Signature, target: Target) -> Option<embed::Convention> {
    match Convention::of(signature, target) {
        Ok(Convention::SystemV) => Some(embed::Convention::SystemV),
        Ok(Convention::Win64) => Some(embed::Convention::Microsoft),
        Ok(Convention::Cdecl) => Some(embed::Convention::I386),
        Err(_) => matches!(name_of_convention(signature).trim_end_matches("-unwind"), "fastcall" | "thiscall")
            .then_some(embed::Convention::I386),
    }
}

fn spelling(written: &Type) -> String {
    written
        .to_token_stream()
        .to_string()
        .replace(" :: ", "::")
        .replace("& ", "&")
        .replace(" < ", "<")
        .replace(" >", ">")
}

/// A result that may be written through a hidden first parameter moves the others.
fn check_result(signature: &Signature, target: Target) -> Result<(), String> {
    fn is_in_registers(written: &Type, target: Target) -> bool {
        match written {
            Type::Group(group) => is_in_registers(&group.elem, target),
            Type::Never(_) => true,
            Type::Tuple(tuple) => tuple.elems.is_empty(),
            _ => Shape::of(written, target).is_some(),
        }
    }
    match &signature.output {
        ReturnType::Type(_, written) if !is_in_registers(written, target) => {
            Err(format!("a result of the type `{}` may take a hidden parameter", spelling(written)))
        }
        _ => Ok(()),
    }
}

/// The place of each parameter or why that is unknown.
pub fn places(signature: &Signature, types: &[&Type], target: Target) -> Vec<Result<Place, String>> {
    let convention = check_result(signature, target).and(Convention::of(signature, target));
    let mut allocator = convention.map(|convention| Allocator { convention, general: 0, vectors: 0, stack: 0 });
    let is_cumulative = is_cumulative(signature, target);
    let places = types.iter().enumerate().map(|(position, written)| {
        let next = allocator.as_mut().map_err(|reason| reason.clone())?;
        let place = Shape::of(written, target).and_then(|shape| next.place(shape, position));
        let place =
            place.ok_or_else(|| format!("rasm does not know how the type `{}` is passed here", spelling(written)));
        if let (Err(reason), true) = (&place, is_cumulative) {
            allocator = Err(reason.clone());
        }
        place
    });
    places.collect()
}

struct Allocator {
    convention: Convention,
    /// How many of each kind of register are taken, and how many bytes of the stack.
    general: usize,
    vectors: usize,
    stack: u32,
}

impl Allocator {
    fn place(&mut self, shape: Shape, position: usize) -> Option<Place> {
        let size = shape.size();
        Some(match (self.convention, shape) {
            (Convention::Win64, _) => match ([RCX, RDX, R8, R9].get(position), shape) {
                (Some(&register), Shape::Integer(_)) => Place::General(register, size),
                (Some(_), Shape::Float(_)) => Place::Vector(position, size),
                (Some(&register), Shape::Vector(_)) => Place::Behind(register, size),
                (None, Shape::Vector(_)) => return None,
                (None, Shape::Integer(_) | Shape::Float(_)) => Place::Stack("rsp", 8 + 8 * position as u32, size),
            },
            (Convention::SystemV, Shape::Integer(_)) if self.general < 6 => {
                self.general += 1;
                Place::General([RDI, RSI, RDX, RCX, R8, R9][self.general - 1], size)
            }
            (Convention::SystemV, Shape::Float(_) | Shape::Vector(_)) if self.vectors < 8 => self.next_vector(size),
            (Convention::SystemV, _) => Place::Stack("rsp", 8 + self.push(size, size.max(8)), size),
            (Convention::Cdecl, Shape::Vector(_)) if self.vectors < 3 => self.next_vector(size),
            (Convention::Cdecl, Shape::Vector(_)) => return None,
            (Convention::Cdecl, Shape::Integer(_) | Shape::Float(_)) => {
                Place::Stack("esp", 4 + self.push(size, 4), size)
            }
        })
    }

    fn next_vector(&mut self, size: u8) -> Place {
        self.vectors += 1;
        Place::Vector(self.vectors - 1, size)
    }

    /// The offset of a new slot from the first.
    fn push(&mut self, size: u8, alignment: u8) -> u32 {
        let offset = self.stack.next_multiple_of(alignment.into());
        self.stack = offset + u32::from(size);
        offset
    }
}
