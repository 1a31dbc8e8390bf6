//! The words of the instruction table, and how a row is packed into bytes. `cargo xtask table` includes this file too.

/// Declares an enum that is packed as a byte and spelled in the table by the word beside each variant.
macro_rules! words {
    ($(#[$meta:meta])* enum $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum $name {
            $($(#[$doc])* $variant),*
        }

        #[allow(dead_code, reason = "the assembler and the generator each use a part")]
        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant),*];
            const WORDS: &[&str] = &[$($word),*];

            pub fn named(word: &[u8]) -> Option<Self> {
                let mut index = 0;
                while index < Self::WORDS.len() {
                    let candidate = Self::WORDS[index].as_bytes();
                    if candidate.len() == word.len() && candidate == word {
                        return Some(Self::ALL[index]);
                    }
                    index += 1;
                }
                None
            }

            pub fn name(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }
    };
}
pub(crate) use words;

words! {
    /// A set of operands. Most operands belong to several.
    enum Class {
        Nothing = "",
        R8 = "r8", R16 = "r16", R32 = "r32", R64 = "r64", R32ButEax = "r32-eax",
        Segment = "sreg", Control = "cr", Debug = "dr", Test = "tr",
        X87 = "st", Mmx = "mm", Xmm = "xmm", Ymm = "ymm", Zmm = "zmm", Mask = "k", Bound = "bnd", Tile = "tmm",
        Al = "al", Ax = "ax", Eax = "eax", Rax = "rax", Cl = "cl", Cx = "cx", Ecx = "ecx", Rcx = "rcx",
        Dx = "dx", Edx = "edx", Es = "es", Cs = "cs", Ss = "ss", Ds = "ds", Fs = "fs", Gs = "gs",
        St0 = "st0", Xmm0 = "xmm0",
        Memory = "m", Offset = "moffs", XmmIndexed = "[xmm]", YmmIndexed = "[ymm]", ZmmIndexed = "[zmm]",
        Immediate = "imm", One = "1",
        ByteInWord = "sb16", ByteInDword = "sb32", SignedDword = "sd64", UnsignedDword = "ud64",
    }
}

impl Class {
    /// The class of all the registers that are like those of this class.
    pub fn family(self) -> Class {
        match self {
            Class::Al | Class::Cl => Class::R8,
            Class::Ax | Class::Cx | Class::Dx => Class::R16,
            Class::Eax | Class::Ecx | Class::Edx | Class::R32ButEax => Class::R32,
            Class::Rax | Class::Rcx => Class::R64,
            Class::Es | Class::Cs | Class::Ss | Class::Ds | Class::Fs | Class::Gs => Class::Segment,
            Class::St0 => Class::X87,
            Class::Xmm0 => Class::Xmm,
            _ => self,
        }
    }
}

words! {
    /// What a form makes of an operand with no size keyword.
    enum Sizing {
        /// It fits if every form that could take it has the same size.
        Inferred = "",
        Optional = "?",
        Required = "!",
        /// It fits, and so does any keyword.
        Ignored = "*",
    }
}

words! {
    /// How an immediate operand is encoded.
    enum Immediate {
        Implied = "",
        Byte = "ib", UnsignedByte = "ib.u", SignedByte = "ib.s",
        Word = "iw", Dword = "id", SignedDword = "id.s", Qword = "iq", OperandSized = "iz",
        ShortBranch = "cb", NearBranch = "cz",
        Segment = "seg",
        /// The low half of the byte whose high half names a register.
        Nibble = "/is4",
        /// The flags that a conditional compare sets when its condition fails.
        DefaultFlags = "dfv",
    }
}

words! {
    /// The kind of prefix that carries a form's opcode map and extra register bits.
    enum Scheme { Legacy = "", Vex = "VEX", Xop = "XOP", Evex = "EVEX" }
}

words! {
    /// The operand size or address size that a form fixes.
    enum Width {
        Unstated = "",
        Word = "16", Dword = "32", Qword = "64",
        /// 64 bits without REX.W.
        DefaultQword = "d64",
        /// That of the mode, unless a prefix changes it.
        OfMode = "size",
    }
}

words! {
    /// The processors that the `cpu` directive tells apart, oldest first.
    enum Level {
        I8086 = "8086", I186 = "186", I286 = "286", I386 = "386", I486 = "486", Pentium = "pentium", P6 = "p6",
        Katmai = "katmai", Willamette = "willamette", Prescott = "prescott", X64 = "x64", Nehalem = "nehalem",
        Westmere = "westmere", SandyBridge = "sandybridge", Future = "future",
    }
}

words! {
    /// Something that bears on when a form is chosen, or how it is encoded. The table's README explains each.
    enum Trait {
        No64 = "no64", Only64 = "only64", Only16 = "only16", Recent = "recent", LateVex = "latevex",
        Optimized = "optimized", Relaxed = "relaxed", Sib = "sib", Mib = "mib", BareAddress = "address",
        Lock = "lock", NoHle = "nohle", Locked = "locked", Release = "release", Bnd = "bnd", Hinted = "hinted",
        Wait = "wait", Repeats = "rep", Rex2 = "rex2", NoRex2 = "norex2", Detour = "detour", Promoted = "promoted",
        Obsolete = "obsolete", Nop = "nop", Never = "never", LowByte = "lowbyte",
        Distinct = "distinct", EarlyClobber = "earlyclobber", NoStackPointer = "nosp",
        /// Some choices of operands make it fault.
        Restricted = "!",
        Masking = "{k}", Zeroing = "{z}", NewDestination = "ND", NoFlags = "NF",
        ZeroUpper = "ZU", Conditional = "SCC", NoFlagsSet = "NF1",
        /// A further byte follows the opcode or the address.
        Suffix = "+",
    }
}

const _: () = assert!(Trait::ALL.len() <= 8 * (form::SLOTS - form::TRAITS), "the traits need another byte");

/// REX2 reaches the first two opcode maps, except for rows of them that APX reserves.
pub(crate) fn is_beyond_rex2(map: u8, opcode: u8) -> bool {
    matches!((map, opcode >> 4), (0, 0x4 | 0x7 | 0xA | 0xE) | (1, 0x3 | 0x8) | (2.., _))
}

/// The bits that say where a register or memory operand is encoded. An operand that serves twice has two.
pub(crate) mod place {
    pub const REG: u8 = 1;
    pub const RM: u8 = 2;
    pub const VVVV: u8 = 4;
    pub const OPCODE: u8 = 8;
    pub const IS4: u8 = 16;
    pub const INDEX: u8 = 32;
}

/// The bits for what is written around an operand.
pub(crate) mod mark {
    pub const TO: u8 = 1;
    /// A colon follows, not a comma.
    pub const COLON: u8 = 2;
    pub const SHORT: u8 = 4;
    pub const NEAR: u8 = 8;
    pub const FAR: u8 = 16;
    pub const DISTANCES: u8 = SHORT | NEAR | FAR;
    /// The marks that an operand and its form must agree on.
    pub const KEYWORDS: u8 = TO | COLON | DISTANCES;
    pub const ROUNDING: u8 = 32;
    pub const SAE: u8 = 64;
    /// In a form only: the register stands for a group.
    pub const GROUP: u8 = 128;
}

/// The offsets of the bytes of a packed operand.
pub(crate) mod slot {
    /// The [`Class`](super::Class) of the registers that it takes.
    pub const REGISTERS: usize = 0;
    /// The [`Class`](super::Class) of the memory or immediates that it takes.
    pub const OTHERS: usize = 1;
    /// The size keyword in bytes, or 0.
    pub const SIZE: usize = 2;
    pub const SIZING: usize = 3;
    /// [`place`](super::place) bits, or an [`Immediate`](super::Immediate).
    pub const ROLE: usize = 4;
    pub const MARKS: usize = 5;
    pub const LENGTH: usize = 6;
}

/// The offsets of the bytes of a packed form.
pub(crate) mod form {
    pub const OPERAND_COUNT: usize = 0;
    pub const SCHEME: usize = 1;
    /// 0 for one-byte opcodes, 1 for `0F`, 2 for `0F 38`, 3 for `0F 3A`, and so on.
    pub const MAP: usize = 2;
    /// The mandatory prefix as VEX numbers it: none, `66`, `F3`, `F2`.
    pub const PREFIX: usize = 3;
    pub const VECTOR_LENGTH: usize = 4;
    pub const W: usize = 5;
    pub const OPCODE: usize = 6;
    /// The digit in ModR/M's reg field.
    pub const DIGIT: usize = 7;
    pub const SUFFIX: usize = 8;
    pub const OPERAND_WIDTH: usize = 9;
    pub const ADDRESS_WIDTH: usize = 10;
    pub const LEVEL: usize = 11;
    pub const DISPLACEMENT_SCALE: usize = 12;
    /// The bytes in a broadcast element, or 0.
    pub const ELEMENT: usize = 13;
    pub const CONDITION: usize = 14;
    /// A second scale under which a displacement must fit a byte to be compressed, or 0.
    pub const GUARD_SCALE: usize = 15;
    /// Two bytes, low first: the number of the record of its facts.
    pub const FACTS: usize = 16;
    /// Six bytes: a bit for each [`Trait`](super::Trait).
    pub const TRAITS: usize = 18;
    pub const SLOTS: usize = 24;
    pub const MOST_OPERANDS: usize = 5;
    pub const LENGTH: usize = SLOTS + MOST_OPERANDS * super::slot::LENGTH;
}

/// The offsets of the bytes of a packed mnemonic.
pub(crate) mod mnemonic {
    /// Two bytes, low first.
    pub const FIRST_FORM: usize = 0;
    pub const FORM_COUNT: usize = 2;
    pub const NAME_LENGTH: usize = 3;
    pub const NAME: usize = 4;
    pub const LENGTH: usize = 24;

    /// The size of the open-addressed table whose entries are a mnemonic's index plus one.
    pub const BUCKETS: usize = 8192;

    pub fn bucket(name: &[u8]) -> usize {
        let (mut bucket, mut index) = (0, 0);
        while index < name.len() {
            bucket = (bucket * 613 + name[index] as usize) % BUCKETS;
            index += 1;
        }
        bucket
    }
}
