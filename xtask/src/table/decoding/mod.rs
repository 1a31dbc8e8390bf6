//! Derives the decoder's index from the rows.
//!
//! [`rules`] picks the rows that are decoded. Each gives one [`entry`] and a few [`pattern`]s, which are sorted by
//! opcode and priority.

mod entry;
mod pattern;
mod reading;
mod rules;
#[allow(dead_code, reason = "parts of the file serve only the decoder")]
#[path = "../../../../rasm-core/src/decode/index/vocabulary.rs"]
mod vocabulary;

use std::collections::HashMap;
use std::hash::Hash;

use anyhow::{Context, Result};

use super::row::Row;
use super::shorthand::Shorthands;
use super::vocabulary::words;
use pattern::Pattern;
use vocabulary::{NAME_LENGTH, OPCODES};

/// The name and contents of each file of the index.
pub fn pack(rows: &[Row], shorthands: Shorthands) -> Result<[(&'static str, Vec<u8>); 4]> {
    let readings = rules::readings(rows, shorthands)?;
    let mut by_opcode: Vec<Vec<Pattern<'_>>> = vec![Vec::new(); OPCODES];
    for reading in &readings {
        let patterns = pattern::patterns(reading);
        for opcode in reading.opcodes() {
            by_opcode[opcode].extend(&patterns);
        }
    }

    let (mut starts, mut packed) = (vec![0, 0], Vec::new());
    let (mut entries, mut names) = (Records::default(), Records::default());
    for mut patterns in by_opcode {
        patterns.sort_by_key(|pattern| pattern.priority);
        for (index, pattern) in patterns.iter().enumerate() {
            if !patterns[..index].iter().any(|earlier| earlier.hides(pattern)) {
                let name = names.number(pack_name(&pattern.reading.row.mnemonic)?)?;
                let entry = entries.number(entry::pack(pattern.reading, name))?;
                packed.push([&pattern.refused.to_le_bytes()[..], &entry.to_le_bytes()].concat());
            }
        }
        starts.extend(u16::try_from(packed.len()).context("too many patterns")?.to_le_bytes());
    }
    Ok([
        ("starts.bin", starts),
        ("patterns.bin", packed.concat()),
        ("entries.bin", entries.bytes),
        ("names.bin", names.bytes),
    ])
}

fn pack_name(name: &str) -> Result<[u8; NAME_LENGTH]> {
    let mut bytes = [0; NAME_LENGTH];
    let [letters @ .., length] = &mut bytes;
    *length = name.len() as u8;
    letters.get_mut(..name.len()).context("the name is too long")?.copy_from_slice(name.as_bytes());
    Ok(bytes)
}

/// Distinct records end to end, numbered in the order of their first coming.
struct Records<T> {
    numbers: HashMap<T, usize>,
    bytes: Vec<u8>,
}

impl<T> Default for Records<T> {
    fn default() -> Self {
        Records { numbers: HashMap::new(), bytes: Vec::new() }
    }
}

impl<T: AsRef<[u8]> + Eq + Hash> Records<T> {
    fn number(&mut self, record: T) -> Result<u16> {
        let next = self.numbers.len();
        let number = self.numbers.entry(record).or_insert_with_key(|record| {
            self.bytes.extend(record.as_ref());
            next
        });
        u16::try_from(*number).context("too many records")
    }
}
