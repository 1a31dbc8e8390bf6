//! Registers: their names, numbers and sizes.

use super::Size;

/// A family of registers that differ only in their number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bank {
    Byte,
    /// `ah`, `ch`, `dh` and `bh`, whose numbers mean `spl` to `dil` under a REX prefix.
    HighByte,
    Word,
    Dword,
    Qword,
    Segment,
    Control,
    Debug,
    Test,
    X87,
    Mmx,
    Xmm,
    Ymm,
    Zmm,
    Mask,
    Bound,
    Tile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Register {
    pub bank: Bank,
    /// The number that encodes it.
    pub number: u8,
}

macro_rules! numbered {
    ($prefix:literal, 8) => { numbered!([] $prefix "" 0 1 2 3 4 5 6 7) };
    ($prefix:literal, 16) => { numbered!([] $prefix "" 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15) };
    ($prefix:literal, 32) => {
        numbered!([] $prefix "" 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
    };
    ([$($first:literal)*], $suffix:literal) => {
        numbered!([$($first)*] "r" $suffix 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
    };
    ([$($first:literal)*] $prefix:literal $suffix:literal $($number:literal)*) => {
        &[$($first,)* $(concat!($prefix, $number, $suffix)),*]
    };
}

/// The names of each bank, in the order of [`Bank`] and by number.
const NAMES: &[(Bank, &[&str])] = &[
    (Bank::Byte, numbered!(["al" "cl" "dl" "bl" "spl" "bpl" "sil" "dil"], "b")),
    (Bank::HighByte, &["", "", "", "", "ah", "ch", "dh", "bh"]),
    (Bank::Word, numbered!(["ax" "cx" "dx" "bx" "sp" "bp" "si" "di"], "w")),
    (Bank::Dword, numbered!(["eax" "ecx" "edx" "ebx" "esp" "ebp" "esi" "edi"], "d")),
    (Bank::Qword, numbered!(["rax" "rcx" "rdx" "rbx" "rsp" "rbp" "rsi" "rdi"], "")),
    (Bank::Segment, &["es", "cs", "ss", "ds", "fs", "gs", "segr6", "segr7"]),
    (Bank::Control, numbered!("cr", 16)),
    (Bank::Debug, numbered!("dr", 16)),
    (Bank::Test, numbered!("tr", 8)),
    (Bank::X87, numbered!("st", 8)),
    (Bank::Mmx, numbered!("mm", 8)),
    (Bank::Xmm, numbered!("xmm", 32)),
    (Bank::Ymm, numbered!("ymm", 32)),
    (Bank::Zmm, numbered!("zmm", 32)),
    (Bank::Mask, numbered!("k", 8)),
    (Bank::Bound, &["bnd0", "bnd1", "bnd2", "bnd3"]),
    (Bank::Tile, numbered!("tmm", 8)),
];

impl Register {
    pub const AL: Register = Register { bank: Bank::Byte, number: 0 };

    /// The register with this lower-case name.
    pub fn named(name: &[u8]) -> Option<Self> {
        const LONGEST: usize = "xmm31".len();
        if name.len() < 2 || name.len() > LONGEST {
            return None;
        }
        // A name with digits can only be the entry of that number; one without is among the first eight.
        let digits = name.iter().filter(|byte| byte.is_ascii_digit());
        let number = digits.fold(None, |sum, digit| Some(sum.unwrap_or(0) * 10 + (digit - b'0') as usize));
        let (first, last, numbers) = match (number, name) {
            (Some(number), _) => (Bank::Byte, Bank::Tile, number..number + 1),
            (None, [b'e', _, _]) => (Bank::Dword, Bank::Dword, 0..8),
            (None, [b'r', _, _]) => (Bank::Qword, Bank::Qword, 0..8),
            (None, [_, b'l'] | [_, _, b'l']) => (Bank::Byte, Bank::Byte, 0..8),
            (None, [_, _]) => (Bank::HighByte, Bank::Segment, 0..8),
            _ => return None,
        };
        NAMES[first as usize..=last as usize].iter().find_map(|&(bank, names)| {
            let index = names.get(numbers.clone())?.iter().position(|candidate| candidate.as_bytes() == name)?;
            Some(Register { bank, number: (numbers.start + index) as u8 })
        })
    }

    pub fn all() -> impl Iterator<Item = Register> {
        NAMES
            .iter()
            .flat_map(|&(bank, names)| (0..names.len() as u8).map(move |number| Register { bank, number }))
            .filter(|register| !register.name().is_empty())
    }

    pub fn name(self) -> &'static str {
        NAMES[self.bank as usize].1[self.number as usize]
    }

    /// Whether this is one of APX's `r16` to `r31`, whose names older code may use for labels.
    #[inline(always)]
    pub fn is_recent(self) -> bool {
        self.number >= 16 && self.is_general()
    }

    #[inline(always)]
    pub fn is_general(self) -> bool {
        self.bank as u8 <= Bank::Qword as u8
    }

    #[inline(always)]
    pub fn is_vector(self) -> bool {
        matches!(self.bank, Bank::Xmm | Bank::Ymm | Bank::Zmm)
    }

    /// Whether it has a name and an encoding, but no processor has it.
    pub fn is_reserved(self) -> bool {
        matches!((self.bank, self.number), (Bank::Control, 1 | 5..=7 | 9..) | (Bank::Debug, 8..) | (Bank::Segment, 6..))
    }

    /// Whether this is one of the two segment registers that have a base in 64-bit mode.
    pub fn is_fs_or_gs(self) -> bool {
        matches!(self, Register { bank: Bank::Segment, number: 4 | 5 })
    }

    /// The size of a register that has only one. NASM counts control registers as dwords in every mode.
    #[inline(always)]
    pub fn size(self) -> Option<Size> {
        match self.bank {
            Bank::Byte | Bank::HighByte => Some(Size::Byte),
            Bank::Word | Bank::Segment => Some(Size::Word),
            Bank::Dword | Bank::Control | Bank::Debug | Bank::Test => Some(Size::Dword),
            Bank::Qword => Some(Size::Qword),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_finds_its_register() {
        for register in Register::all() {
            assert_eq!(Register::named(register.name().as_bytes()), Some(register));
        }
        for name in ["", "r7", "r32", "xmm32", "xmm01", "k8", "eaxx", "99999", "bnd4"] {
            assert_eq!(Register::named(name.as_bytes()), None, "{name}");
        }
    }
}
