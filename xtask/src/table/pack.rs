//! Packs rows into the files that the assembler includes.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::encoding::ModRm;
use super::facts::Records;
use super::operand::Operand;
use super::row::Row;
use super::vocabulary::{Class, Sizing, Trait, form, mnemonic, slot};

/// The name and contents of each packed file.
pub fn pack(rows: Vec<Row>) -> Result<[(&'static str, Vec<u8>); 4]> {
    let mut by_mnemonic: BTreeMap<String, Vec<Row>> = BTreeMap::new();
    for row in rows.into_iter().flat_map(Row::variants) {
        by_mnemonic.entry(row.mnemonic.clone()).or_default().push(row);
    }
    ensure!(by_mnemonic.len() <= mnemonic::BUCKETS / 2, "there are too many mnemonics for the buckets");

    let (mut forms, mut mnemonics, mut buckets) = (Vec::new(), Vec::new(), vec![0_u16; mnemonic::BUCKETS]);
    let mut facts = Records::default();
    for (number, (name, mut rows)) in (1..).zip(by_mnemonic) {
        rows.sort_by_key(|row| row.traits.contains(&Trait::Recent));
        settle_sizes(&mut rows);
        mnemonics.extend(pack_mnemonic(&name, forms.len() / form::LENGTH, rows.len()).with_context(|| name.clone())?);
        for row in &rows {
            forms.extend(pack_form(row, facts.number(row)?));
        }
        let mut bucket = mnemonic::bucket(name.as_bytes());
        while buckets[bucket] != 0 {
            bucket = (bucket + 1) % mnemonic::BUCKETS;
        }
        buckets[bucket] = number;
    }
    let buckets = buckets.into_iter().flat_map(u16::to_le_bytes).collect();
    Ok([("forms.bin", forms), ("mnemonics.bin", mnemonics), ("buckets.bin", buckets), ("facts.bin", facts.bytes)])
}

/// Makes a size optional where no other row could dispute it, so that matching can stop at that row.
fn settle_sizes(rows: &mut [Row]) {
    let mut settled = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let Some(at) = row.operands.iter().position(|operand| operand.sizing == Sizing::Inferred) else { continue };
        let disputes = |other: &Row| {
            other.operands.len() == row.operands.len()
                && other.operands.iter().zip(&row.operands).all(|(one, other)| overlap(one, other))
                && other.operands[at].is_memory()
                && other.operands[at].sizing != Sizing::Required
                && (other.operands[at].size != row.operands[at].size || other.operands[at].sizing != Sizing::Inferred)
        };
        // An earlier row that is still to be inferred must keep its priority.
        let outranks = |(earlier, other): (usize, &Row)| {
            other.operands.get(at).is_some_and(|operand| operand.sizing == Sizing::Inferred)
                && other.operands.len() == row.operands.len()
                && other.operands.iter().zip(&row.operands).all(|(one, other)| overlap(one, other))
                && !settled.contains(&(earlier, at))
        };
        if !rows.iter().any(disputes) && !rows[..index].iter().enumerate().any(outranks) {
            settled.push((index, at));
        }
    }
    for (index, at) in settled {
        rows[index].operands[at].sizing = Sizing::Optional;
    }
}

/// Whether some operand might fit both.
fn overlap(one: &Operand, other: &Operand) -> bool {
    one.registers != Class::Nothing && one.registers.family() == other.registers.family()
        || one.is_memory() && other.is_memory()
        || one.is_immediate() && other.is_immediate()
}

fn pack_mnemonic(name: &str, first_form: usize, count: usize) -> Result<[u8; mnemonic::LENGTH]> {
    let mut bytes = [0; mnemonic::LENGTH];
    bytes[mnemonic::FIRST_FORM..][..2].copy_from_slice(&u16::try_from(first_form)?.to_le_bytes());
    bytes[mnemonic::FORM_COUNT] = count.try_into().context("too many forms")?;
    bytes[mnemonic::NAME_LENGTH] = name.len() as u8;
    bytes[mnemonic::NAME..].get_mut(..name.len()).context("the name is too long")?.copy_from_slice(name.as_bytes());
    Ok(bytes)
}

/// What a one-byte displacement counts in under EVEX.
pub fn displacement_scale(row: &Row) -> u8 {
    let memory = row.operands.iter().find(|operand| operand.is_memory());
    // The scalar instructions that APX promotes to EVEX do not compress displacements.
    let is_vector =
        row.operands.iter().any(|operand| matches!(operand.registers, Class::Xmm | Class::Ymm | Class::Zmm))
            || memory.is_some_and(|memory| memory.others != Class::Memory);
    let usual_scale = memory.filter(|_| is_vector).map_or(1, |memory| memory.size.max(1));
    row.encoding.displacement_scale.unwrap_or(usual_scale)
}

fn pack_form(row: &Row, facts: u16) -> [u8; form::LENGTH] {
    let encoding = &row.encoding;
    let memory = row.operands.iter().find(|operand| operand.is_memory());
    let mut bytes = [0; form::LENGTH];
    bytes[form::OPERAND_COUNT] = row.operands.len() as u8;
    bytes[form::SCHEME] = encoding.scheme as u8;
    bytes[form::MAP] = encoding.map;
    bytes[form::PREFIX] = encoding.prefix;
    bytes[form::VECTOR_LENGTH] = encoding.vector_length;
    bytes[form::W] = encoding.w;
    bytes[form::OPCODE] = encoding.bytes[0];
    bytes[form::DIGIT] = if let ModRm::Digit(digit) = encoding.mod_rm { digit } else { 0 };
    bytes[form::SUFFIX] = encoding.bytes.get(1).copied().unwrap_or(0);
    bytes[form::OPERAND_WIDTH] = encoding.operand_width as u8;
    bytes[form::ADDRESS_WIDTH] = encoding.address_width as u8;
    bytes[form::LEVEL] = row.level as u8;
    bytes[form::DISPLACEMENT_SCALE] = displacement_scale(row);
    bytes[form::GUARD_SCALE] = encoding.guard_scale;
    bytes[form::ELEMENT] = memory.map_or(0, |memory| memory.element);
    bytes[form::CONDITION] = encoding.condition;
    bytes[form::FACTS..][..2].copy_from_slice(&facts.to_le_bytes());
    for &property in &row.traits {
        bytes[form::TRAITS + property as usize / 8] |= 1 << (property as u8 % 8);
    }
    for (operand, bytes) in row.operands.iter().zip(bytes[form::SLOTS..].chunks_mut(slot::LENGTH)) {
        bytes[slot::REGISTERS] = operand.registers as u8;
        bytes[slot::OTHERS] = operand.others as u8;
        bytes[slot::SIZE] = operand.size;
        bytes[slot::SIZING] = operand.sizing as u8;
        bytes[slot::ROLE] = operand.role;
        bytes[slot::MARKS] = operand.marks;
    }
    bytes
}
