//! The words of the decoder's index, and how it is packed into bytes. `cargo xtask table` includes this file too.

use super::words;

/// What the decoder can see of an instruction before it knows its row, a bit for each.
///
/// A pattern is the set of signs that a row refuses. Where a row must be able to ask for a sign, the alternatives
/// have bits too, and it refuses those.
#[allow(dead_code, reason = "only the generator needs some of the groups")]
pub(crate) mod sign {
    pub const MODE_16_OR_32: u64 = 1 << 0;
    pub const MODE_64: u64 = 1 << 1;

    /// The operand size of a legacy instruction.
    pub const OPERAND_16: u64 = 1 << 2;
    pub const OPERAND_32: u64 = 1 << 3;
    pub const OPERAND_64: u64 = 1 << 4;
    pub const OPERAND_SIZES: u64 = OPERAND_16 | OPERAND_32 | OPERAND_64;
    /// A prefix gave the operands another size than the mode's.
    pub const OPERAND_PREFIX: u64 = 1 << 5;

    pub const ADDRESS_16: u64 = 1 << 6;
    pub const ADDRESS_32: u64 = 1 << 7;
    pub const ADDRESS_64: u64 = 1 << 8;
    pub const ADDRESS_SIZES: u64 = ADDRESS_16 | ADDRESS_32 | ADDRESS_64;
    pub const ADDRESS_PREFIX: u64 = 1 << 9;

    /// The prefix that could be mandatory, as VEX numbers it: none, `66`, `F3`, `F2`.
    pub const fn prefix(number: u8) -> u64 {
        1 << 10 << number
    }
    pub const PREFIXES: u64 = 0xF * prefix(0);

    pub const fn w(bit: u8) -> u64 {
        1 << 14 << bit
    }
    pub const WS: u64 = 0x3 * w(0);

    pub const fn length(field: u8) -> u64 {
        1 << 16 << field
    }
    pub const LENGTHS: u64 = 0xF * length(0);

    /// The byte after the opcode, read as ModR/M.
    pub const MEMORY: u64 = 1 << 20;
    pub const REGISTER: u64 = 1 << 21;
    pub const fn reg(field: u8) -> u64 {
        1 << 22 << field
    }
    pub const REGS: u64 = 0xFF * reg(0);
    pub const fn rm(field: u8) -> u64 {
        1 << 30 << field
    }
    pub const RMS: u64 = 0xFF * rm(0);

    /// EVEX's bit b, which is also APX's ND: clear, set beside memory, and set beside a register.
    pub const NO_B: u64 = 1 << 38;
    pub const B_MEMORY: u64 = 1 << 39;
    pub const B_REGISTER: u64 = 1 << 40;
    /// EVEX's field aaa, in which APX's NF is the number 4.
    pub const NO_MASK: u64 = 1 << 41;
    pub const MASK_4: u64 = 1 << 42;
    pub const OTHER_MASK: u64 = 1 << 43;
    pub const ZEROED_MEMORY: u64 = 1 << 44;
    pub const ZEROED_REGISTER: u64 = 1 << 45;

    /// The four bits of vvvv name a register other than the first.
    pub const VVVV: u64 = 1 << 46;
    /// That bit is set in the number of the register in vvvv, reg or r/m.
    pub const VVVV_8: u64 = 1 << 47;
    pub const VVVV_16: u64 = 1 << 48;
    pub const REG_8: u64 = 1 << 49;
    pub const REG_16: u64 = 1 << 50;
    pub const RM_8: u64 = 1 << 51;
    pub const RM_16: u64 = 1 << 52;

    pub const REX2: u64 = 1 << 53;
    pub const NO_REX2: u64 = 1 << 54;
    pub const WAIT: u64 = 1 << 55;
    pub const NO_WAIT: u64 = 1 << 56;
    pub const LOCK: u64 = 1 << 57;
    /// The caller wants only what a processor would run.
    pub const STRICT: u64 = 1 << 58;
    /// The caller does not prefer Cyrix's instructions.
    pub const NOT_CYRIX: u64 = 1 << 59;
    /// There is a `66`, whether or not a later prefix overrules it.
    pub const HAS_66: u64 = 1 << 60;
}

words! {
    /// Where an operand's value comes from.
    enum OperandSource {
        /// The register that the operand's class names.
        Implied = "implied",
        Reg = "reg",
        /// Memory or a register in ModR/M, or else the register that is added to the opcode.
        Rm = "r/m",
        Vvvv = "vvvv",
        Is4 = "is4",
        /// An address that follows the opcode directly.
        Offset = "moffs",
        One = "1",
        /// The first immediate field, read in one of these ways.
        Unsigned = "unsigned", SignedByte = "ib.s", SignedDword = "id.s", Branch = "branch", Nibble = "nibble",
        /// The second immediate field.
        Second = "second",
        DefaultFlags = "dfv",
    }
}

words! {
    /// A fact about an entry.
    enum Flag {
        ModRm = "/r",
        /// ModR/M names a register whatever its `mod` field says, and `lock` stands for REX.R.
        Control = "control",
        /// The byte after the address must be the entry's selector.
        Suffix = "suffix",
        /// The source condition must be the entry's selector.
        Conditional = "SCC",
        /// Some choices of registers make it fault. The next three are the table's traits that say which.
        Restricted = "!", Distinct = "distinct", EarlyClobber = "earlyclobber", NoStackPointer = "nosp",
        /// These prefixes are part of the opcode, or show in an operand.
        Takes66 = "66", TakesRepeat = "rep", TakesAddressSize = "asize", TakesWait = "wait",
        /// These give `F2` and `F3` other names.
        Bnd = "bnd", Elides = "lock", Locked = "locked", Release = "release", Compares = "compares",
        /// EVEX's bits mean `{nf}` and `{zu}`, or a mask.
        NoFlags = "NF", ZeroUpper = "ZU", Masking = "{k}",
        /// A byte register is never `ah` or its kin.
        LowByte = "lowbyte",
        /// The index is written after a comma.
        Mib = "mib",
        /// An assembler picks between a short and a near form of this jump.
        Relaxable = "relaxable",
        /// An assembler would write a small number into the lower half of the register.
        Narrows = "narrows",
        /// NASM 2.16.03 may give other bytes than rasm: always, or for a one-byte displacement.
        Misassembled = "misassembled", Misscaled = "guard",
        /// It is always written after `{vex}`.
        Explicit = "explicit",
    }
}

/// The offsets of the bytes of a packed operand.
pub(crate) mod operand {
    pub const SOURCE: usize = 0;
    /// The `Class` of the registers that it takes.
    pub const REGISTERS: usize = 1;
    /// The size keyword in bytes that is written before memory or an immediate, or 0.
    pub const KEYWORD: usize = 2;
    pub const MARKS: usize = 3;
    pub const LENGTH: usize = 4;
}

/// The offsets of the bytes of an entry, which says how to read and write what a pattern has matched.
pub(crate) mod entry {
    /// Four bytes, low first: a bit for each [`Flag`](super::Flag).
    pub const FLAGS: usize = 0;
    /// Two bytes, low first: the number of the name.
    pub const NAME: usize = 4;
    /// The bytes in the immediate fields, or one of the widths below.
    pub const FIRST_WIDTH: usize = 6;
    pub const SECOND_WIDTH: usize = 7;
    /// The operand sizes in bytes that the text implies, or-ed together.
    pub const OPERAND_SIZES: usize = 8;
    pub const SELECTOR: usize = 9;
    pub const DISPLACEMENT_SCALE: usize = 10;
    /// The bytes in a broadcast element, and how many there are.
    pub const ELEMENT: usize = 11;
    pub const ELEMENTS: usize = 12;
    /// The `Class` of a vector index.
    pub const INDEX: usize = 13;
    pub const OPERAND_COUNT: usize = 14;
    pub const OPERANDS: usize = 15;
    pub const LENGTH: usize = OPERANDS + 5 * super::operand::LENGTH;

    /// A word in 16-bit mode, and otherwise a dword.
    pub const WIDTH_OF_MODE: u8 = 0xFE;
    pub const WIDTH_OF_ADDRESS: u8 = 0xFF;
}

/// A pattern is eight bytes of refused signs and two of an entry's number, each low first.
pub(crate) const PATTERN_LENGTH: usize = 10;
/// A name is its letters, padding, and a last byte with their number.
pub(crate) const NAME_LENGTH: usize = 24;

pub(crate) const MAPS: u8 = 11;
pub(crate) const OPCODES: usize = opcode_number(4, 0, 0);

/// Numbers the opcodes of all schemes and maps. The index lists where each one's patterns start.
pub(crate) const fn opcode_number(scheme: u8, map: u8, opcode: u8) -> usize {
    (scheme as usize * MAPS as usize + map as usize) * 256 + opcode as usize
}
