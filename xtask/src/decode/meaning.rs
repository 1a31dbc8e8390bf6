//! Checks that `rdisasm`'s text means what the bytes do: rasm assembles it, and iced-x86 reads both alike.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use iced_x86::{Code, Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};
use xshell::cmd;

use super::{Check, MODES};
use crate::sweep::batch::{Assembler, Outcome};
use crate::{sweep, tools};

const SLOT: usize = 16;

pub(super) fn check(check: &Check) -> Result<()> {
    println!("The text of random instructions, assembled again and read by iced-x86:");
    let (mut alike, mut unspellable, mut failures) = (0, 0, BTreeMap::new());
    for bits in MODES {
        let slots = check.instructions(bits)?;
        let (shell, rdisasm, path, mode) =
            (tools::shell()?, &check.rdisasm, check.write("slots", &slots)?, bits.to_string());
        let listing = cmd!(shell, "{rdisasm} -b {mode} {path}").read()?;
        let lines: Vec<(&[u8], String)> =
            listing.lines().filter_map(|line| first_of_slot(line, &slots, bits)).collect();
        for lines in lines.chunks(2000) {
            let assembler = Assembler { program: &check.rasm, flags: sweep::RASM_FLAGS.into() };
            let texts: Vec<&str> = lines.iter().map(|(_, text)| text.as_str()).collect();
            for ((bytes, text), outcome) in lines.iter().zip(assembler.assemble(&[format!("bits {bits}")], &texts)?) {
                let original = read(bytes, bits);
                match &outcome {
                    Outcome::Taken { bytes, .. } if meaning(&read(bytes, bits)) == meaning(&original) => alike += 1,
                    _ if is_unspellable(&original, bits) => unspellable += 1,
                    _ => {
                        let bytes = &bytes[..original.len()];
                        failures
                            .entry(original.code())
                            .or_insert_with(|| format!("{bits} {bytes:02x?} `{text}`: {outcome:02x?}"));
                    }
                }
            }
        }
    }
    failures.iter().for_each(|(code, example)| println!("  {code:?}: {example}"));
    println!("{alike:9}  mean the same\n{unspellable:9}  have no spelling that NASM's dialect takes, or that it keeps");
    ensure!(failures.is_empty() && alike > 0, "the text of {} forms means something else", failures.len());
    Ok(())
}

fn read(bytes: &[u8], bits: u32) -> Instruction {
    Decoder::new(bits, bytes, DecoderOptions::MPX).decode()
}

/// The bytes and the text of a line that starts a slot. Those with a relative target are left to the sources' check.
fn first_of_slot<'a>(line: &str, slots: &'a [u8], bits: u32) -> Option<(&'a [u8], String)> {
    let address = usize::from_str_radix(line.get(..8)?, 16).ok().filter(|address| address % SLOT == 0)?;
    let (bytes, text) = (&slots[address..address + SLOT], line.get(28..)?);
    let instruction = read(bytes, bits);
    let is_branch =
        matches!(instruction.op0_kind(), OpKind::NearBranch16 | OpKind::NearBranch32 | OpKind::NearBranch64);
    (!is_branch && !instruction.is_ip_rel_memory_operand() && instruction.code() != Code::Wait)
        .then(|| (bytes, text.into()))
}

/// All that tells one instruction from another, and nothing that only tells its encodings apart.
fn meaning(instruction: &Instruction) -> String {
    let operand = |index| match instruction.op_kind(index) {
        OpKind::Register => format!("{:?}", instruction.op_register(index)),
        OpKind::Memory => address(instruction),
        OpKind::FarBranch16 | OpKind::FarBranch32 => {
            format!("{}:{}", instruction.far_branch_selector(), instruction.far_branch32())
        }
        OpKind::Immediate8to16 | OpKind::Immediate16 => (instruction.immediate(index) as u16).to_string(),
        OpKind::Immediate8to32 | OpKind::Immediate32 => (instruction.immediate(index) as u32).to_string(),
        kind => instruction.try_immediate(index).map_or_else(|_| format!("{kind:?}"), |value| value.to_string()),
    };
    let mut operands: Vec<String> = (0..instruction.op_count()).map(operand).collect();
    if instruction.mnemonic() == Mnemonic::Xchg {
        operands.sort();
    }
    let mnemonic = match instruction.mnemonic() {
        Mnemonic::Sal => Mnemonic::Shl,
        Mnemonic::Fstpnce => Mnemonic::Fstp,
        mnemonic => mnemonic,
    };
    let decorators = (
        instruction.op_mask(),
        instruction.zeroing_masking(),
        instruction.rounding_control(),
        instruction.suppress_all_exceptions(),
    );
    let prefixes = (instruction.has_lock_prefix(), instruction.has_rep_prefix(), instruction.has_repne_prefix());
    format!("{mnemonic:?} {operands:?} {decorators:?} {prefixes:?} {}", instruction.stack_pointer_increment())
}

fn address(instruction: &Instruction) -> String {
    let terms = [(instruction.memory_base(), 1), (instruction.memory_index(), instruction.memory_index_scale())];
    let mut terms: Vec<_> = terms.into_iter().filter(|term| term.0 != Register::None).collect();
    terms.sort();
    let (segment, size) = (instruction.segment_prefix(), instruction.memory_size());
    format!("{size:?} {segment:?} {terms:?} {}", instruction.memory_displacement64())
}

/// Whether NASM's dialect lacks the form, or assembles its text to an equivalent one.
fn is_unspellable(instruction: &Instruction, bits: u32) -> bool {
    use Mnemonic::*;
    let is_word = instruction.op0_register().is_gpr16();
    match instruction.mnemonic() {
        Vpermil2ps | Vpermil2pd | Vpcmpestri64 | Vpcmpestrm64 => true,
        Rdpkru | Wrpkru | Skinit | Wrmsrns => bits != 64,
        Movsxd => !instruction.op0_register().is_gpr64(),
        Bswap => is_word,
        Movzx | Movsx => is_word && (instruction.op1_register().is_gpr16() || instruction.memory_size().size() == 2),
        // The assembler drops a size that makes no difference.
        Mov => instruction.op0_register().is_segment_register() || instruction.op1_register().is_segment_register(),
        Sldt => instruction.op0_register().is_gpr64(),
        // W changes nothing in these, but iced-x86 then names a wider register.
        Vmovmskps | Vmovmskpd | Vpmovmskb | Vmovw | Vpinsrb | Vpinsrw | Vpextrb | Vpextrw | Vextractps => {
            (0..instruction.op_count()).any(|index| instruction.op_register(index).is_gpr64())
        }
        // That of the accumulator with itself becomes `nop`.
        Xchg => {
            [instruction.op0_register(), instruction.op1_register()].map(Register::full_register) == [Register::RAX; 2]
        }
        Prefetch | Prefetchw => !matches!(instruction.code(), Code::Prefetch_m8 | Code::Prefetchw_m8),
        // Its reg field is no operand in NASM, and so loses REX.R.
        Reservednop => true,
        _ => false,
    }
}
