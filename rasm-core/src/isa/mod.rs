//! The x86 instruction set as data: registers, mnemonics and their forms.

/// The processor mode that code is assembled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bits {
    B16 = 16,
    B32 = 32,
    B64 = 64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Register(u16);
