//! Changes to a valid line, most of which make it one that NASM refuses.

use iced_x86::Register;

use super::dice::Dice;
use super::forms::ROUNDINGS;
use super::line::{Line, Operand, size_keywords};

#[rustfmt::skip]
const PREFIXES: [&str; 20] = [
    "{vex}", "{vex2}", "{vex3}", "{evex}", "{rex}", "lock", "rep", "repne", "bnd", "nobnd", "xacquire", "xrelease",
    "o16", "o32", "o64", "a16", "a32", "a64", "fs", "wait",
];

/// Vector registers get no size keyword: whether NASM takes one there depends on how its rows happen to be written.
pub fn vary(line: &mut Line, dice: &mut Dice) {
    let count = line.operands.len();
    let index = dice.rng.usize(..count.max(1));
    match dice.rng.u32(..16) {
        0 | 1 => line.prefixes = vec![dice.pick(&PREFIXES).to_owned()],
        2 => line.operands.push(any_operand(line, dice)),
        _ if line.operands.get(index).is_none_or(Operand::is_rounding) => {}
        3..7 => resize(line, dice),
        7 if line.operands[index].value.contains("mm") => {}
        7 => line.operands[index].keywords = any_keywords(dice),
        8 | 9 => drop(line.operands.remove(if dice.one_in(2) { index } else { 1.min(count - 1) })),
        10..13 => line.operands[index] = any_operand(line, dice),
        13 if line.operands.iter().any(Operand::is_rounding) => {}
        13 => line.operands.swap(index, (index + 1) % count),
        _ => decorate(line, index, dice),
    }
}

/// Gives memory, or else a number, any size.
fn resize(line: &mut Line, dice: &mut Dice) {
    let prefer_number = dice.one_in(3);
    let operands = line.operands.iter_mut().filter(|operand| operand.is_memory() || operand.is_number());
    if let Some(operand) = operands.max_by_key(|operand| operand.is_number() == prefer_number) {
        operand.keywords = dice.pick(&size_keywords()).to_owned();
    }
}

fn decorate(line: &mut Line, index: usize, dice: &mut Dice) {
    let is_branch = line.is_branch();
    match (dice.rng.u32(..3), line.memory()) {
        (0, Some(memory)) => memory.decorators = format!("{{1to{}}}", dice.pick(&[2, 4, 8, 16, 32])),
        (0, None) if is_branch => {}
        (0, None) if dice.one_in(2) => line.add_rounding("{sae}"),
        (0, None) => line.add_rounding(dice.pick(&ROUNDINGS)),
        (choice, _) => {
            let operand = &mut line.operands[if choice == 1 { index } else { 0 }];
            operand.decorators = dice.pick(&["", "{k0}", "{k1}", "{z}", "{k7}{z}", "{z}{k2}"]).to_owned();
        }
    }
}

fn any_keywords(dice: &mut Dice) -> String {
    let size = dice.pick(&size_keywords()[..4]);
    match dice.rng.u32(..4) {
        0 => dice.pick(&["near", "far", "short", "to"]).to_owned(),
        1 => format!("{} {size}", dice.pick(&["strict", "strict", "near", "far"])),
        _ => dice.pick(&size_keywords()).to_owned(),
    }
}

fn any_operand(line: &Line, dice: &mut Dice) -> Operand {
    let bits = dice.pick(&[8, 16, 32, 64]);
    let vector = dice.pick(&[Register::XMM0, Register::YMM0, Register::ZMM0]);
    let other = dice.pick(&[Register::MM0, Register::K0, Register::ST0, Register::ES]);
    Operand::new(match dice.rng.u32(..12) {
        0..4 => dice.general(bits),
        4..7 => dice.register(vector, 32),
        7 => dice.register(other, 6),
        8 | 9 => dice.address(),
        10 => dice.vector_address(vector, 32),
        // A branch to a plain number would depend on the lengths of the lines before it.
        _ if line.is_branch() => dice.branch_target(),
        _ => dice.number(bits),
    })
}
