//! Reads and packs what a row says that its instruction does.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};

use super::encoding::{Encoding, ModRm};
use super::fact_words::{Access, Effect, Extension, Flow, Implicit, record};
use super::row::Row;
use super::vocabulary::Scheme;

/// The facts among a row's traits. Each operand has its own access.
#[derive(Clone, Debug, PartialEq)]
pub struct Facts {
    pub flow: Flow,
    pub effect: Effect,
    pub implicits: BTreeMap<Implicit, Access>,
    pub extensions: BTreeSet<Extension>,
}

impl Facts {
    pub const NONE: Facts =
        Facts { flow: Flow::Next, effect: Effect::Other, implicits: BTreeMap::new(), extensions: BTreeSet::new() };

    /// Takes the facts out of a list of traits, and returns the other words. Its extensions replace earlier ones.
    pub fn take<'a>(&mut self, traits: &'a str) -> Result<Vec<&'a str>> {
        let (mut extensions, mut others) = (BTreeSet::new(), Vec::new());
        for word in traits.split_whitespace() {
            if let Some(extension) = Extension::named(word.as_bytes()) {
                extensions.insert(extension);
            } else if let Some(flow) = Flow::named(word.as_bytes()) {
                self.flow = flow;
            } else if let Some(effect) = Effect::named(word.as_bytes()) {
                self.effect = effect;
            } else if let (Some(access), names) = split_access(word) {
                for name in names.split(',') {
                    let implicit = Implicit::named(name.as_bytes());
                    self.add(implicit.with_context(|| format!("`{name}` cannot be implicit"))?, access);
                }
            } else {
                others.push(word);
            }
        }
        if !extensions.is_empty() {
            self.extensions = extensions;
        }
        if matches!(self.flow, Flow::Call | Flow::FarCall | Flow::Return)
            || matches!(self.effect, Effect::Push | Effect::Pop | Effect::PushAll | Effect::PopAll)
        {
            self.add(Implicit::Sp, Access::ReadWrite);
        }
        Ok(others)
    }

    fn add(&mut self, implicit: Implicit, access: Access) {
        self.implicits.entry(implicit).or_insert(access).add(access);
    }
}

impl Access {
    pub fn of(reads: bool, writes: bool) -> Access {
        match (reads, writes) {
            (false, false) => Access::Unused,
            (true, false) => Access::Read,
            (false, true) => Access::Write,
            (true, true) => Access::ReadWrite,
        }
    }

    pub fn add(&mut self, other: Access) {
        *self = Access::of(self.reads() || other.reads(), self.writes() || other.writes());
    }
}

/// Splits a mark such as `rw:` off the front.
pub fn split_access(text: &str) -> (Option<Access>, &str) {
    let marked = text.split_once(':').and_then(|(mark, rest)| Some((Access::named(mark.as_bytes())?, rest)));
    marked.map_or((None, text), |(access, rest)| (Some(access), rest))
}

/// Adds `AVX512VL` to the shorter lengths of each AVX-512 opcode that also has 512 bits.
pub fn add_vector_length_extension(rows: &mut [Row]) {
    let opcode = |encoding: &Encoding| {
        let digit = if let ModRm::Digit(digit) = encoding.mod_rm { Some(digit) } else { None };
        (encoding.map, encoding.prefix, encoding.w, encoding.bytes[0], digit)
    };
    let is_avx512 = |row: &Row| {
        row.encoding.scheme == Scheme::Evex
            && row.facts.extensions.iter().any(|extension| extension.name().starts_with("AVX512"))
    };
    let is_longest = |row: &Row| row.encoding.vector_length == 2;
    let longest: BTreeSet<_> =
        rows.iter().filter(|row| is_avx512(row) && is_longest(row)).map(|row| opcode(&row.encoding)).collect();
    for row in rows {
        if is_avx512(row) && !is_longest(row) && longest.contains(&opcode(&row.encoding)) {
            row.facts.extensions.insert(Extension::Avx512Vl);
        }
    }
}

/// The distinct records of facts, in their packed form.
#[derive(Default)]
pub struct Records {
    numbers: BTreeMap<[u8; record::LENGTH], usize>,
    pub bytes: Vec<u8>,
}

impl Records {
    /// The number of the record that holds the row's facts.
    pub fn number(&mut self, row: &Row) -> Result<u16> {
        let Facts { flow, effect, implicits, extensions } = &row.facts;
        ensure!(extensions.len() <= record::MOST_EXTENSIONS, "`{}` needs too many extensions", row.mnemonic);
        let mut bytes = [0; record::LENGTH];
        bytes[record::FLOW] = *flow as u8;
        bytes[record::EFFECT] = *effect as u8;
        bytes[record::EXTENSION_COUNT] = extensions.len() as u8;
        for (byte, &extension) in bytes[record::EXTENSIONS..].iter_mut().zip(extensions) {
            *byte = extension as u8;
        }
        for (byte, operand) in bytes[record::OPERANDS..].iter_mut().zip(&row.operands) {
            *byte = operand.access as u8;
        }
        for (&implicit, &access) in implicits {
            bytes[record::IMPLICITS + implicit as usize] = access as u8;
        }
        let number = *self.numbers.entry(bytes).or_insert_with(|| {
            self.bytes.extend(bytes);
            self.bytes.len() / record::LENGTH - 1
        });
        Ok(number.try_into()?)
    }
}
