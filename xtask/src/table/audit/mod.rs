//! Holds the facts of every row against iced-x86.

mod behaviour;
mod excuses;
mod specimen;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use iced_x86::{Decoder, DecoderOptions};

use super::fact_words::{Extension, Flow};
use super::row::Row;
use super::vocabulary::{Class, Trait, Width};
use behaviour::Behaviour;
use excuses::{Aspect, EXCUSES, UNKNOWN_TO_ICED};
use specimen::Specimen;

pub fn run(_arguments: &mut lexopt::Parser) -> Result<()> {
    for (verdict, count) in audit()? {
        println!("{count:6} {verdict}");
    }
    Ok(())
}

/// How many forms had each verdict.
fn audit() -> Result<BTreeMap<&'static str, usize>> {
    let rows: Vec<Row> = super::read_rows()?.into_iter().flat_map(Row::variants).collect();
    let (mut verdicts, mut faults, mut excused) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
    for row in &rows {
        let mut verdict = "agree with iced-x86";
        let differences = if row.facts.extensions.iter().any(|extension| UNKNOWN_TO_ICED.contains(extension)) {
            verdict = "are newer than iced-x86, and agree with the older forms of their mnemonic, if any";
            differences_from_kin(row, &rows)
        } else {
            differences_from_iced(row)
        };
        for (aspect, difference) in differences {
            match EXCUSES.iter().find(|excuse| excuse.covers(&row.mnemonic, aspect)) {
                Some(excuse) => {
                    verdict = excuse.reason;
                    excused.insert((excuse.reason, row.mnemonic.as_str()));
                }
                None => _ = faults.insert(format!("{}: {difference}", row.mnemonic)),
            }
        }
        *verdicts.entry(verdict).or_default() += 1;
    }
    for excuse in EXCUSES {
        let needless = excuse.mnemonics.split_whitespace().filter(|&name| !excused.contains(&(excuse.reason, name)));
        faults.extend(needless.map(|name| format!("{name}: needs no excuse that {}", excuse.reason)));
    }
    ensure!(faults.is_empty(), "these facts are in doubt:\n{}", Vec::from_iter(faults).join("\n"));
    Ok(verdicts)
}

fn differences_from_iced(row: &Row) -> Vec<(Aspect, String)> {
    let options = decoder_options(row);
    let is_legacy = row.traits.contains(&Trait::No64) || options & !DecoderOptions::MPX != 0 || row.mnemonic == "salc";
    let is_narrow = row.encoding.address_width == Width::Word
        || row.encoding.operand_width == Width::Word && row.facts.flow != Flow::Next;
    let bits = if row.traits.contains(&Trait::Only64) || !is_legacy && !is_narrow { 64 } else { 32 };
    let has_choice = row.operands.iter().any(|operand| operand.is_memory() && operand.registers != Class::Nothing);

    let mut differences = Vec::new();
    for prefers_memory in [true, false].into_iter().take(1 + usize::from(has_choice)) {
        let specimen = Specimen { row, bits, prefers_memory };
        let bytes = specimen.bytes();
        let instruction = Decoder::new(bits, &bytes, options).decode();
        if instruction.is_invalid() || instruction.len() != bytes.len() {
            differences.push((Aspect::Existence, format!("iced-x86 does not read {bytes:02x?} as one instruction")));
            continue;
        }
        let (ours, theirs) = (Behaviour::of_row(&specimen), Behaviour::of_instruction(&instruction, &specimen));
        let mut compare = |aspect, ours: String, theirs: String| {
            if ours != theirs {
                differences.push((aspect, format!("{ours}, but {:?} has {theirs}", instruction.code())));
            }
        };
        compare(Aspect::Uses, format!("{:?}", ours.uses), format!("{:?}", theirs.uses));
        compare(Aspect::Flow, format!("{:?}", (ours.flow, ours.stack)), format!("{:?}", (theirs.flow, theirs.stack)));
        compare(
            Aspect::Extensions,
            format!("{:?}", essential(ours.extensions)),
            format!("{:?}", essential(theirs.extensions)),
        );
    }
    differences
}

/// Leaves out what another of the extensions implies, since the manuals' pages differ in naming it.
fn essential(mut extensions: BTreeSet<Extension>) -> BTreeSet<Extension> {
    if extensions.iter().any(|&extension| extension != Extension::Avx512F && extension.name().starts_with("AVX512")) {
        extensions.remove(&Extension::Avx512F);
    }
    extensions
}

/// The withdrawn instructions, whose opcodes iced-x86 reads as they are today unless it is told otherwise.
fn decoder_options(row: &Row) -> u32 {
    match row.mnemonic.as_str() {
        "umov" => DecoderOptions::UMOV,
        "xbts" | "ibts" => DecoderOptions::XBTS,
        "cmpxchg486" => DecoderOptions::CMPXCHG486A,
        "loadall286" => DecoderOptions::LOADALL286,
        "loadall" => DecoderOptions::LOADALL386,
        "jmpe" => DecoderOptions::JMPE,
        "pcommit" => DecoderOptions::PCOMMIT,
        "smintold" => DecoderOptions::CYRIX | DecoderOptions::CYRIX_SMINT_0F7E,
        "dmint" | "rdm" => DecoderOptions::CYRIX | DecoderOptions::CYRIX_DMI,
        name if name.starts_with("hint_nop") => DecoderOptions::FORCE_RESERVED_NOP,
        _ if row.facts.extensions.contains(&Extension::Cyrix) => DecoderOptions::CYRIX,
        _ if row.facts.extensions.contains(&Extension::Mpx) => DecoderOptions::MPX,
        _ if row.operands.iter().any(|operand| operand.registers == Class::Test) => DecoderOptions::MOV_TR,
        _ => DecoderOptions::NONE,
    }
}

/// A new encoding of an old instruction must do what one of the old ones does.
fn differences_from_kin(row: &Row, rows: &[Row]) -> Vec<(Aspect, String)> {
    let is_kin = |other: &&Row| {
        other.mnemonic == row.mnemonic
            && other.operands.len() == row.operands.len()
            && !other.facts.extensions.iter().any(|extension| UNKNOWN_TO_ICED.contains(extension))
    };
    let agrees = |other: &Row| {
        (other.facts.flow, other.facts.effect, &other.facts.implicits)
            == (row.facts.flow, row.facts.effect, &row.facts.implicits)
            && other.operands.iter().zip(&row.operands).all(|(one, other)| one.access == other.access)
    };
    let mut kin = rows.iter().filter(is_kin).peekable();
    if row.traits.contains(&Trait::NewDestination) || kin.peek().is_none() || kin.any(agrees) {
        return Vec::new();
    }
    vec![(Aspect::Uses, "a new form differs from all the older ones".into())]
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_facts_agree_with_iced_x86() {
        super::audit().unwrap();
    }
}
