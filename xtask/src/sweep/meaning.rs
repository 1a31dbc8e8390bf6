//! Decodes bytes with iced-x86 and says whether they are the instruction that a line names.

use std::collections::{BTreeMap, HashMap, HashSet};

use iced_x86::{
    Code, CpuidFeature, Decoder, DecoderOptions as Options, EncodingKind, Instruction, MemorySize, Mnemonic, OpKind,
    Register, RoundingControl,
};

use super::forms;
use super::line::{Line, Operand, name, register_name};

/// Ways to read the opcodes that vendors gave different meanings.
const DIALECTS: [u32; 6] = [
    Options::MPX | Options::JMPE | Options::MOV_TR | Options::OLD_FPU | Options::PCOMMIT | Options::CL1INVMB,
    Options::AMD | Options::FORCE_RESERVED_NOP,
    Options::UMOV | Options::XBTS | Options::LOADALL286 | Options::LOADALL386,
    Options::CMPXCHG486A,
    Options::CYRIX | Options::CYRIX_SMINT_0F7E,
    Options::CYRIX | Options::CYRIX_DMI,
];

/// Names that may decode to other mnemonics than their own.
const SYNONYMS: &[(&str, &[Mnemonic])] = &[
    ("fadd", &[Mnemonic::Faddp]),
    ("fdiv", &[Mnemonic::Fdivp]),
    ("fdivr", &[Mnemonic::Fdivrp]),
    ("fmul", &[Mnemonic::Fmulp]),
    ("fsetpm", &[Mnemonic::Fnsetpm]),
    ("fsub", &[Mnemonic::Fsubp]),
    ("fsubr", &[Mnemonic::Fsubrp]),
    ("iret", &[Mnemonic::Iretd]),
    ("movd", &[Mnemonic::Movq]),
    ("movsx", &[Mnemonic::Movsxd]),
    ("popa", &[Mnemonic::Popad]),
    ("popf", &[Mnemonic::Popfd, Mnemonic::Popfq]),
    ("pusha", &[Mnemonic::Pushad]),
    ("pushf", &[Mnemonic::Pushfd, Mnemonic::Pushfq]),
    ("sal", &[Mnemonic::Shl]),
    ("v4dpwssd", &[Mnemonic::Vp4dpwssd]),
    ("v4dpwssds", &[Mnemonic::Vp4dpwssds]),
    ("vbcstnebf16ps", &[Mnemonic::Vbcstnebf162ps]),
    ("vcvtps2ph", &[Mnemonic::Vcvtps2phx]),
    ("vgetminph", &[Mnemonic::Vminph]),
    ("xchg", &[Mnemonic::Nop]),
];

/// NASM has these with operands of the wrong length, or with one too few: see `misspellings.txt` in the table.
#[rustfmt::skip]
const LOOSELY_WRITTEN: [&str; 18] = [
    "v4fmaddss", "v4fnmaddss", "vcvtdq2ph", "vcvtneps2bf16", "vcvtpd2ph", "vcvtph2udq", "vcvtps2ph", "vcvtqq2ph",
    "vcvtudq2ph", "vcvtuqq2ph", "vdpbf16ps", "vgetexpsh", "vgetmantsh", "vgetmaxph", "vgetmaxsh", "vgetminph",
    "vgetminsh", "vp2intersectd",
];

/// From best to worst.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reading {
    AsWritten,
    /// As written, if one allows for NASM's way to write this instruction.
    Loosely,
    /// Another instruction, other operands, or bytes to spare.
    Other,
    /// No instruction at all, although iced-x86 knows the one written.
    Invalid,
    /// iced-x86 cannot tell.
    Unknown,
}

pub struct Reader {
    /// The forms that each name may decode to. A name that is missing is one of NASM's aliases.
    codes: HashMap<String, Vec<Code>>,
    registers: HashMap<String, Register>,
}

impl Reader {
    pub fn new() -> Reader {
        let mut codes: HashMap<String, Vec<Code>> = HashMap::new();
        for code in forms::codes() {
            let synonyms = SYNONYMS.iter().filter(|(_, mnemonics)| mnemonics.contains(&code.mnemonic()));
            for name in synonyms.map(|synonym| synonym.0.to_owned()).chain([name(code.mnemonic())]) {
                codes.entry(name).or_default().push(code);
            }
        }
        // iced-x86 gives Cyrix's instruction and 3DNow!'s one name.
        codes.insert("pmulhrwc".to_owned(), vec![Code::Pmulhrw_mm_mmm64]);
        Reader { codes, registers: Register::values().map(|register| (register_name(register), register)).collect() }
    }

    pub fn read(&self, line: &Line, bytes: &[u8], bits: u32) -> Reading {
        if bits != 64 && line.operands.iter().filter_map(|operand| self.register(operand)).any(Register::is_gpr64) {
            return Reading::Invalid;
        }
        let codes = self.codes.get(&line.mnemonic);
        let is_in_mode = codes.is_none_or(|codes| codes.iter().any(|code| code.op_code().is_available_in_mode(bits)));
        if !is_in_mode {
            return Reading::Invalid;
        }
        // Before the 386, a long conditional jump is a short one over a `jmp`.
        if line.is_branch() && matches!(bytes, [.., 0x70..0x80, 3, 0xE9, _, _]) {
            return Reading::Unknown;
        }
        // iced-x86 reads the `wait` of `finit` and its like as an instruction of its own.
        let waits = bytes.len() > 1 && bytes[0] == 0x9B;
        let bytes = &bytes[usize::from(waits)..];
        let mut reading = if codes.is_some() { Reading::Invalid } else { Reading::Unknown };
        for dialect in DIALECTS {
            let decoded = Decoder::with_ip(bits, bytes, waits.into(), dialect | Options::NO_INVALID_CHECK).decode();
            if decoded.is_invalid() {
                continue;
            }
            let is_named =
                waits && line.mnemonic.starts_with('f') || codes.is_none_or(|codes| codes.contains(&decoded.code()));
            let fits =
                |is_loose| is_named && decoded.len() == bytes.len() && self.has_operands(line, &decoded, is_loose);
            if fits(false) {
                return Reading::AsWritten;
            } else if LOOSELY_WRITTEN.contains(&line.mnemonic.as_str()) && fits(true) {
                return Reading::Loosely;
            }
            reading = Reading::Other;
        }
        reading
    }

    /// Whether the mnemonic has a form in one of these extensions.
    pub fn belongs_to(&self, mnemonic: &str, extensions: &[CpuidFeature]) -> bool {
        let mut features = self.codes.get(mnemonic).into_iter().flatten().flat_map(|code| code.cpuid_features());
        features.any(|feature| extensions.contains(feature))
    }

    /// The written operands must be among the decoded ones, in order: NASM lets a line leave some out.
    fn has_operands(&self, line: &Line, decoded: &Instruction, is_loose: bool) -> bool {
        let implies_xmm0 = decoded.encoding() == EncodingKind::Legacy
            && matches!(&line.operands[..], [_, _, last] if last.value == "xmm0");
        let in_order = |written: &mut dyn Iterator<Item = &Operand>| {
            let mut places = 0..decoded.op_count();
            written
                .take(if implies_xmm0 { 2 } else { usize::MAX })
                .filter(|operand| !operand.is_rounding() && !self.is_implied(operand, decoded))
                .all(|operand| places.any(|place| self.is_operand(operand, decoded, place, is_loose)))
        };
        let commutes = matches!(decoded.mnemonic(), Mnemonic::Xchg | Mnemonic::Fxch | Mnemonic::Test);
        has_decorators(line, decoded, is_loose)
            && (is_loose || self.has_same_vectors(line, decoded))
            && (in_order(&mut line.operands.iter()) || commutes && in_order(&mut line.operands.iter().rev()))
    }

    /// Under VEX and EVEX no vector is implied, and only a source that repeats the destination can be left out.
    fn has_same_vectors(&self, line: &Line, decoded: &Instruction) -> bool {
        let is_vector = |register: &Register| register.is_vector_register();
        let written: Vec<_> =
            line.operands.iter().filter_map(|operand| self.register(operand)).filter(is_vector).collect();
        let all: Vec<_> = (0..decoded.op_count()).map(|place| decoded.op_register(place)).filter(is_vector).collect();
        let repeats = is_vector(&decoded.op0_register()) && decoded.op0_register() == decoded.op1_register();
        decoded.encoding() == EncodingKind::Legacy || written == all || repeats && written == all[1..]
    }

    /// A group such as `zmm4+3` stands for its first register.
    fn register(&self, operand: &Operand) -> Option<Register> {
        self.registers.get(operand.value.split('+').next()?).copied()
    }

    /// Registers that NASM lets a line name although the opcode implies them: `monitor rax, ecx, edx`.
    fn is_implied(&self, operand: &Operand, decoded: &Instruction) -> bool {
        use Register::{RAX, RCX, RDX, ST0, ZMM0};
        let Some(register) = self.register(operand).map(Register::full_register) else {
            return false;
        };
        let is_explicit = (0..decoded.op_count()).any(|place| decoded.op_register(place).full_register() == register);
        [RAX, RCX, RDX, ST0, ZMM0].contains(&register) && !is_explicit && decoded.encoding() == EncodingKind::Legacy
    }

    fn is_operand(&self, operand: &Operand, decoded: &Instruction, place: u32, is_loose: bool) -> bool {
        let value = || self.sum(&operand.value).constant;
        match decoded.op_kind(place) {
            OpKind::Register => {
                let (written, decoded) = (self.register(operand), decoded.op_register(place));
                // NASM narrows `mov rax, 1`, and takes general registers of several sizes for one form.
                written.is_some_and(|written| {
                    written == decoded
                        || (is_loose || written.is_gpr()) && written.full_register() == decoded.full_register()
                })
            }
            OpKind::Memory => self.is_address(operand, decoded),
            _ if !operand.is_number() => false,
            OpKind::NearBranch16 | OpKind::NearBranch32 | OpKind::NearBranch64 => {
                // iced-x86 takes the target of `jmpe` for an absolute one.
                decoded.mnemonic() == Mnemonic::Jmpe || value() as u8 == decoded.near_branch_target() as u8
            }
            OpKind::FarBranch16 | OpKind::FarBranch32 => true,
            _ => decoded.try_immediate(place).is_ok_and(|immediate| immediate as u8 == value() as u8),
        }
    }

    /// Compares the low 16 bits of the displacement, which every address size has and a wrong scale spoils.
    fn is_address(&self, operand: &Operand, decoded: &Instruction) -> bool {
        let address = operand.value.trim_matches(['[', ']']);
        let written = self.sum(address.rsplit([' ', ':']).next().unwrap_or_default());
        let mut registers = BTreeMap::new();
        for (register, factor) in [(decoded.memory_base(), 1), (decoded.memory_index(), decoded.memory_index_scale())] {
            if register != Register::None && !register.is_ip() {
                *registers.entry(in_address(register)).or_default() += factor;
            }
        }
        // Outside 64-bit mode, W is ignored, and `vcvtsi2sd` reads a dword whatever was asked for.
        let is_narrowed = operand.keywords.ends_with("qword")
            && matches!(decoded.memory_size(), MemorySize::Int32 | MemorySize::UInt32)
            && decoded.encoding() != EncodingKind::Legacy;
        // In 64-bit mode, MPX ignores the size of an address.
        let widened = written.registers.iter().map(|(register, &factor)| (register.full_register(), factor));
        let is_widened = decoded.cpuid_features().contains(&CpuidFeature::MPX) && registers == widened.collect();
        (written.registers == registers || is_widened)
            && !is_narrowed
            && written.constant as u16 == decoded.memory_displacement64() as u16
    }

    /// Reads `rax+rbx*4-0x10`. The line is decoded at address 0, so `$` adds nothing.
    fn sum(&self, text: &str) -> Sum {
        let mut sum = Sum::default();
        for term in text.replace('-', "+-").split('+') {
            let (name, factor) = term.split_once('*').unwrap_or((term, "1"));
            if let Some(&register) = self.registers.get(name) {
                *sum.registers.entry(in_address(register)).or_default() += factor.parse().unwrap_or(0);
            } else if let Ok(number) = i128::from_str_radix(&term.replace("0x", ""), 16) {
                sum.constant += number;
            }
        }
        sum
    }
}

/// The size of a general register decides the address. That of a vector index follows from the other operands.
fn in_address(register: Register) -> Register {
    if register.is_gpr() { register } else { register.full_register() }
}

/// Whether a processor would run the bytes. [`Reader::read`] overlooks reserved fields.
pub fn is_valid(bytes: &[u8], bits: u32) -> bool {
    Decoder::new(bits, bytes, Options::NONE).iter().all(|decoded| !decoded.is_invalid())
}

#[derive(Default)]
struct Sum {
    registers: BTreeMap<Register, u32>,
    constant: i128,
}

fn has_decorators(line: &Line, decoded: &Instruction, is_loose: bool) -> bool {
    let written: HashSet<&str> = (line.operands.iter())
        .flat_map(|operand| operand.decorators.split(['{', '}']))
        .filter(|&decorator| !(matches!(decorator, "" | "k0") || is_loose && decorator.starts_with("1to")))
        .collect();
    let mask = name(decoded.op_mask());
    let elements = decoded.op_code().memory_size().size().checked_div(decoded.memory_size().size());
    let broadcast = format!("1to{}", elements.unwrap_or(0));
    let present = [
        (mask.as_str(), decoded.has_op_mask() && decoded.op_code().can_use_op_mask_register()),
        ("z", decoded.zeroing_masking()),
        (broadcast.as_str(), decoded.is_broadcast() && !is_loose),
        ("sae", decoded.suppress_all_exceptions()),
        ("rn-sae", decoded.rounding_control() == RoundingControl::RoundToNearest),
        ("rd-sae", decoded.rounding_control() == RoundingControl::RoundDown),
        ("ru-sae", decoded.rounding_control() == RoundingControl::RoundUp),
        ("rz-sae", decoded.rounding_control() == RoundingControl::RoundTowardZero),
    ];
    written == present.iter().filter(|decorator| decorator.1).map(|decorator| decorator.0).collect()
}
