//! The first source of lines: every form that iced-x86 knows, with random operands.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use iced_x86::{Code, CpuidFeature, EncodingKind, OpCodeInfo, OpCodeOperandKind, Register};

use super::dice::Dice;
use super::line::{Line, Operand, name, size_keyword};

pub const ROUNDINGS: [&str; 4] = ["{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}"];

pub struct Form {
    pub mnemonic: String,
    info: &'static OpCodeInfo,
    is_alias: bool,
}

/// All instructions but those of Knights Corner, which NASM never had.
pub fn codes() -> impl Iterator<Item = Code> {
    let is_knights_corner = |code: Code| code.cpuid_features().contains(&CpuidFeature::KNC);
    Code::values().filter(move |&code| code.op_code().is_instruction() && !is_knights_corner(code))
}

pub fn all() -> Vec<Form> {
    codes().map(|code| Form { mnemonic: name(code.mnemonic()), info: code.op_code(), is_alias: false }).collect()
}

impl Form {
    pub fn exists_in(&self, bits: u32) -> bool {
        self.info.is_available_in_mode(bits)
    }

    /// A line that is mostly valid, in a mode that has the form.
    pub fn line(&self, dice: &mut Dice) -> Line {
        let operands = self.info.op_kinds().iter().filter_map(|&kind| self.operand(kind, dice)).collect();
        let mut line = Line { prefixes: Vec::new(), mnemonic: self.mnemonic.clone(), operands };
        // Most aliases spell the immediate in their name.
        if self.is_alias && !dice.one_in(4) {
            line.operands.pop_if(|operand| operand.is_number() && !operand.value.starts_with('$'));
        }
        self.decorate(&mut line, dice);
        if dice.one_in(4) {
            match self.info.encoding() {
                EncodingKind::VEX => line.prefixes.push("{vex}".to_owned()),
                EncodingKind::EVEX => line.prefixes.push("{evex}".to_owned()),
                _ => {}
            }
        }
        line
    }

    fn decorate(&self, line: &mut Line, dice: &mut Dice) {
        let info = self.info;
        if info.require_op_mask_register() || info.can_use_op_mask_register() && dice.one_in(2) {
            let zeroing = if info.can_use_zeroing_masking() && dice.one_in(2) { "{z}" } else { "" };
            line.operands[0].decorators = format!("{{k{}}}{zeroing}", dice.rng.u32(1..8));
        }
        match line.memory() {
            Some(memory) if info.can_broadcast() && dice.one_in(2) => {
                let element = info.broadcast_memory_size().size();
                memory.decorators = format!("{{1to{}}}", info.memory_size().size() / element);
                if !memory.keywords.is_empty() {
                    memory.keywords = size_keyword(element).to_owned();
                }
            }
            None if info.can_use_rounding_control() && dice.one_in(2) => line.add_rounding(dice.pick(&ROUNDINGS)),
            None if info.can_suppress_all_exceptions() && dice.one_in(2) => line.add_rounding("{sae}"),
            _ => {}
        }
    }

    /// Nothing for the operands that NASM's syntax leaves out.
    fn operand(&self, kind: OpCodeOperandKind, dice: &mut Dice) -> Option<Operand> {
        use OpCodeOperandKind::*;
        let vectors = if self.info.encoding() == EncodingKind::EVEX { 32 } else { 16 };
        let size = size_keyword(self.info.memory_size().size());
        let (size, value) = match kind {
            None | seg_rSI | es_rDI | seg_rDI | seg_rBX_al => return Option::None,
            mem | mem_mpx | mem_mib | sibmem => (size, dice.address()),
            r8_or_mem | r16_or_mem | r32_or_mem | r32_or_mem_mpx | r64_or_mem | r64_or_mem_mpx | mm_or_mem
            | xmm_or_mem | ymm_or_mem | zmm_or_mem | bnd_or_mem_mpx | k_or_mem
                if dice.one_in(2) =>
            {
                (size, dice.address())
            }
            mem_offs => (size, dice.absolute_address()),
            mem_vsib32x | mem_vsib64x => (size, dice.vector_address(Register::XMM0, vectors)),
            mem_vsib32y | mem_vsib64y => (size, dice.vector_address(Register::YMM0, vectors)),
            mem_vsib32z | mem_vsib64z => (size, dice.vector_address(Register::ZMM0, vectors)),
            imm8_const_1 => ("", "1".to_owned()),
            imm4_m2z => ("byte", dice.number(4)),
            imm8 | imm8sex16 | imm8sex32 | imm8sex64 => ("byte", dice.number(8)),
            imm16 => ("word", dice.number(16)),
            imm32 | imm32sex64 => ("dword", dice.number(32)),
            imm64 => ("qword", dice.number(64)),
            br16_1 | br32_1 | br64_1 => ("short", dice.branch_target()),
            br16_2 | xbegin_2 | brdisp_2 => (dice.pick(&["near", "word"]), dice.branch_target()),
            br32_4 | br64_4 | xbegin_4 | brdisp_4 => (dice.pick(&["near", "dword"]), dice.branch_target()),
            farbr2_2 => ("word", format!("{}:{}", dice.number(16), dice.number(16))),
            farbr4_2 => ("dword", format!("{}:{}", dice.number(16), dice.number(32))),
            _ => ("", register(kind, vectors, dice)),
        };
        Some(Operand::sized(if dice.one_in(2) { size } else { "" }, value))
    }
}

fn register(kind: OpCodeOperandKind, vectors: u32, dice: &mut Dice) -> String {
    let kind = format!("{kind:?}");
    match kind.split('_').next().unwrap_or_default() {
        "r8" => dice.general(8),
        "r16" => dice.general(16),
        "r32" => dice.general(32),
        "r64" => dice.general(64),
        "seg" => dice.register(Register::ES, 6),
        "cr" => dice.register(Register::CR0, 16),
        "dr" => dice.register(Register::DR0, 16),
        "tr" => dice.register(Register::TR0, 8),
        "sti" => dice.register(Register::ST0, 8),
        "mm" => dice.register(Register::MM0, 8),
        "xmm" | "xmmp3" => dice.register(Register::XMM0, vectors),
        "ymm" => dice.register(Register::YMM0, vectors),
        "zmm" | "zmmp3" => dice.register(Register::ZMM0, vectors),
        "k" | "kp1" => dice.register(Register::K0, 8),
        "bnd" => dice.register(Register::BND0, 4),
        "tmm" => dice.register(Register::TMM0, 8),
        fixed => fixed.to_owned(),
    }
}

/// Forms for the `names` that iced-x86 lacks, such as `vcmpeq_osps`: each takes those of the most similar name.
pub fn aliases<'a>(forms: &[Form], names: impl Iterator<Item = &'a str>) -> Vec<Form> {
    let mut known: BTreeMap<&str, Vec<&'static OpCodeInfo>> = BTreeMap::new();
    for form in forms {
        known.entry(&form.mnemonic).or_default().push(form.info);
    }
    let mut aliases = Vec::new();
    for name in names.filter(|name| !known.contains_key(name)) {
        let closest = known.iter().max_by_key(|(other, _)| (similarity(name, other), Reverse(other.len())));
        aliases.extend(closest.into_iter().flat_map(|pair| pair.1).map(|info| Form {
            mnemonic: name.into(),
            info,
            is_alias: true,
        }));
    }
    aliases
}

/// How many letters two names share at their starts and ends.
fn similarity(one: &str, other: &str) -> usize {
    let start = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    start + one[start..].bytes().rev().zip(other[start..].bytes().rev()).take_while(|(a, b)| a == b).count()
}
