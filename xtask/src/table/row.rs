//! Reads a row, gives each operand its place in the encoding, and checks that the two sides agree.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};

use super::encoding::{Encoding, ModRm};
use super::facts::Facts;
use super::operand::Operand;
use super::vocabulary::{Class, Immediate, Level, Scheme, Trait, Width, form, mark, place};

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub mnemonic: String,
    pub operands: Vec<Operand>,
    pub encoding: Encoding,
    pub level: Level,
    pub traits: BTreeSet<Trait>,
    pub facts: Facts,
}

impl Row {
    /// `common_traits` are those of the last `traits` line.
    pub fn parse(text: &str, common_traits: &str) -> Result<Row> {
        let (text, traits) = text.split_once(';').unwrap_or((text, ""));
        let (syntax, encoding) = text.split_once('=').context("a row needs `=`")?;
        let (mnemonic, operands) = syntax.split_once(' ').unwrap_or((syntax, ""));
        ensure!(mnemonic.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')), "not a mnemonic");
        let operands = operands.split(',').map(str::trim).filter(|operand| !operand.is_empty()).flat_map(|operand| {
            // Only a far pointer has a colon after an immediate.
            operand.split_inclusive(move |c| c == ':' && operand.starts_with("imm"))
        });
        let mut row = Row {
            mnemonic: mnemonic.into(),
            operands: operands
                .enumerate()
                .map(|(index, text)| Operand::parse(text, index == 0))
                .collect::<Result<_>>()?,
            encoding: Encoding::parse(encoding)?,
            level: Level::Future,
            traits: BTreeSet::new(),
            facts: Facts::NONE,
        };
        for word in [row.facts.take(common_traits)?, row.facts.take(traits)?].concat() {
            if let Some(level) = Level::named(word.as_bytes()) {
                row.level = level;
            } else {
                row.traits.insert(Trait::named(word.as_bytes()).with_context(|| format!("`{word}` is not a trait"))?);
            }
        }
        row.add_implied_traits();
        row.place_operands()?;
        row.assign_immediates()?;
        row.check()?;
        Ok(row)
    }

    fn add_implied_traits(&mut self) {
        self.traits.extend(&self.encoding.traits);
        self.traits.extend(self.operands.iter().flat_map(|operand| &operand.masking));
        let wide = |operand: &Operand| {
            matches!(operand.registers, Class::R64 | Class::Rax | Class::Rcx) && !operand.is_memory()
        };
        if self.operands.iter().any(wide)
            || matches!(self.encoding.operand_width, Width::Qword | Width::DefaultQword)
            || self.encoding.address_width == Width::Qword
        {
            self.traits.insert(Trait::Only64);
        }
        let has_rules = |operand: &Operand| {
            matches!(operand.registers, Class::Segment | Class::Control | Class::Debug | Class::Bound)
                || (Class::XmmIndexed..=Class::ZmmIndexed).contains(&operand.others)
        };
        if self.operands.iter().any(has_rules)
            || [Trait::Distinct, Trait::EarlyClobber, Trait::NoStackPointer]
                .iter()
                .any(|rule| self.traits.contains(rule))
        {
            self.traits.insert(Trait::Restricted);
        }
    }

    fn place_operands(&mut self) -> Result<()> {
        let mut operands: Vec<&mut Operand> =
            self.operands.iter_mut().filter(|operand| operand.needs_place()).collect();
        let letters = match &self.encoding.places {
            Some(letters) => letters.clone(),
            None => usual_places(&self.encoding, &operands),
        };
        ensure!(letters.len() >= operands.len(), "an operand has no place in the encoding");
        ensure!(letters.len() == operands.len(), "the encoding has a place for which there is no operand");
        for (operand, letter) in operands.iter_mut().zip(letters.chars()) {
            operand.role = match letter {
                'R' => place::REG,
                'M' => place::RM,
                'V' => place::VVVV,
                'O' => place::OPCODE,
                'I' => place::IS4,
                'X' => place::INDEX,
                '-' => 0,
                _ => bail!("`{letter}` is not a place"),
            };
            ensure!(!operand.is_memory() || letter == 'M', "memory belongs in the r/m field");
        }
        Ok(())
    }

    fn assign_immediates(&mut self) -> Result<()> {
        let mut fields = self.encoding.immediates.iter().copied();
        let mut nibble = self.encoding.is4.then_some(Immediate::Nibble);
        let mut operands: Vec<&mut Operand> =
            self.operands.iter_mut().filter(|operand| operand.is_immediate() && operand.others != Class::One).collect();
        // The segment of `segment:offset` is written first and encoded last.
        operands.sort_by_key(|operand| operand.marks & mark::COLON);
        for operand in operands {
            operand.role = fields.next().or_else(|| nibble.take()).context("an immediate has no field")? as u8;
        }
        // `jmp far label` takes its segment from the label.
        ensure!(fields.all(|field| field == Immediate::Segment), "an immediate field has no operand");
        Ok(())
    }

    fn check(&self) -> Result<()> {
        ensure!(self.operands.len() <= form::MOST_OPERANDS, "too many operands");
        ensure!(!self.operands.first().is_some_and(|first| first.optional), "the first operand cannot be left out");
        let uses =
            |place| self.operands.iter().filter(|operand| !operand.is_immediate() && operand.role == place).count();
        let encoding = &self.encoding;
        ensure!(uses(place::RM) <= usize::from(encoding.mod_rm != ModRm::Absent), "there is no room in r/m");
        ensure!(uses(place::RM) + uses(place::REG) > 0 || encoding.mod_rm == ModRm::Absent, "ModR/M needs an operand");
        ensure!(uses(place::REG) == usize::from(encoding.mod_rm == ModRm::Register), "`/r` needs one reg operand");
        ensure!(uses(place::VVVV) <= usize::from(encoding.scheme != Scheme::Legacy), "there is no room in vvvv");
        ensure!(uses(place::IS4) == usize::from(encoding.is4), "`/is4` needs one register");
        ensure!(uses(place::OPCODE) == usize::from(encoding.adds_register), "`+r` needs one register");
        let decorated = |operand: &Operand| {
            operand.element > 0 || !operand.masking.is_empty() || operand.marks & (mark::ROUNDING | mark::SAE) != 0
        };
        ensure!(encoding.scheme == Scheme::Evex || !self.operands.iter().any(decorated), "decorators need EVEX");
        ensure!(encoding.scheme == Scheme::Legacy || encoding.map > 0, "the prefix needs a map");
        ensure!(!(self.traits.contains(&Trait::No64) && self.traits.contains(&Trait::Only64)), "no mode takes the row");
        Ok(())
    }

    /// The row with and without each of its optional operands.
    pub fn variants(self) -> Vec<Row> {
        let Some(index) = self.operands.iter().rposition(|operand| operand.optional) else { return vec![self] };
        let mut whole = self;
        whole.operands[index].optional = false;
        let mut short = whole.clone();
        let dropped = short.operands.remove(index);
        if !dropped.is_immediate() {
            short.operands[index - 1].role |= dropped.role;
            short.operands[index - 1].marks |= dropped.marks;
            short.operands[index - 1].access.add(dropped.access);
        }
        [whole.variants(), short.variants()].concat()
    }
}

/// Memory, or else the last register, goes to r/m. The others fill reg, vvvv and is4 in order.
fn usual_places(encoding: &Encoding, operands: &[&mut Operand]) -> String {
    let mut letters = String::new();
    letters.extend(encoding.adds_register.then_some('O'));
    letters.extend((encoding.mod_rm == ModRm::Register).then_some('R'));
    let fixed = letters.len() + usize::from(encoding.is4) + usize::from(encoding.mod_rm != ModRm::Absent);
    if operands.len() > fixed && encoding.mod_rm != ModRm::Absent {
        letters.push('V');
    }
    let last_register = letters.len();
    letters.extend(encoding.is4.then_some('I'));
    if encoding.mod_rm != ModRm::Absent {
        let index = operands.iter().position(|operand| operand.is_memory()).unwrap_or(last_register);
        letters.insert(index.min(letters.len()), 'M');
    }
    letters
}
