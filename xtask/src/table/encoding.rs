//! Reads the encoding of a row.

use anyhow::{Context, Result, bail, ensure};

use super::vocabulary::{Immediate, Scheme, Trait, Width};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModRm {
    Absent,
    Register,
    Digit(u8),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Encoding {
    pub scheme: Scheme,
    pub map: u8,
    pub prefix: u8,
    pub vector_length: u8,
    pub length_ignored: bool,
    pub w: u8,
    pub w_ignored: bool,
    /// The opcode and the byte that may follow it.
    pub bytes: Vec<u8>,
    pub adds_register: bool,
    pub mod_rm: ModRm,
    pub is4: bool,
    pub operand_width: Width,
    pub address_width: Width,
    pub immediates: Vec<Immediate>,
    pub displacement_scale: Option<u8>,
    pub guard_scale: u8,
    pub condition: u8,
    /// The letters of an explicit placement.
    pub places: Option<String>,
    pub traits: Vec<Trait>,
}

/// The mandatory prefixes, in the order that VEX numbers them.
const PREFIXES: [&str; 4] = ["NP", "66", "F3", "F2"];

impl Encoding {
    pub fn parse(text: &str) -> Result<Encoding> {
        let mut encoding = Encoding {
            scheme: Scheme::Legacy,
            map: 0,
            prefix: 0,
            vector_length: 0,
            length_ignored: false,
            w: 0,
            w_ignored: true,
            bytes: Vec::new(),
            adds_register: false,
            mod_rm: ModRm::Absent,
            is4: false,
            operand_width: Width::Unstated,
            address_width: Width::Unstated,
            immediates: Vec::new(),
            displacement_scale: None,
            guard_scale: 0,
            condition: 0,
            places: None,
            traits: Vec::new(),
        };
        for word in text.split_whitespace() {
            encoding.add(word).with_context(|| format!("`{word}` is not part of an encoding"))?;
        }
        if encoding.scheme == Scheme::Legacy {
            encoding.take_escapes();
        } else {
            encoding.prefix |= u8::from(encoding.operand_width == Width::Word);
            encoding.w |= u8::from(encoding.operand_width == Width::Qword);
        }
        ensure!(matches!(encoding.bytes.len(), 1 | 2), "an encoding has an opcode and at most one further byte");
        if encoding.bytes.len() == 2 {
            encoding.traits.push(Trait::Suffix);
        }
        Ok(encoding)
    }

    fn add(&mut self, word: &str) -> Result<()> {
        let width = |letter| Width::named(word.strip_prefix(letter)?.as_bytes());
        if let Some(width) = width('o') {
            self.operand_width = width;
        } else if let Some(width) = width('a') {
            self.address_width = width;
        } else if let Some(scale) = word.strip_prefix("disp8*") {
            self.displacement_scale = Some(scale.parse()?);
        } else if let Some(scale) = word.strip_prefix("guard*") {
            self.guard_scale = scale.parse()?;
        } else if let Some(letters) = word.strip_prefix('(') {
            self.places = Some(letters.trim_end_matches(')').into());
        } else if let Some(modifier) = word.strip_prefix('/') {
            match modifier {
                "r" => self.mod_rm = ModRm::Register,
                "is4" => self.is4 = true,
                digit => self.mod_rm = ModRm::Digit(u8::from_str_radix(digit, 8)?),
            }
        } else if let Some(immediate) = Immediate::named(word.as_bytes()) {
            self.immediates.push(immediate);
        } else if let Some((scheme, parts)) = word.split_once('.') {
            self.scheme = Scheme::named(scheme.as_bytes()).context("no such prefix")?;
            parts.split('.').try_for_each(|part| self.add_prefix_part(part))?;
        } else {
            match word {
                "NP" => {}
                "d64" => self.operand_width = Width::DefaultQword,
                "wait" | "rep" => self.traits.extend(Trait::named(word.as_bytes())),
                _ => self.add_byte(word)?,
            }
        }
        Ok(())
    }

    fn add_byte(&mut self, word: &str) -> Result<()> {
        self.adds_register |= word.ends_with("+r");
        let terms = word.trim_end_matches("+r").split('+').map(|term| u32::from_str_radix(term, 16));
        self.bytes.push(terms.sum::<Result<u32, _>>()?.try_into()?);
        Ok(())
    }

    fn add_prefix_part(&mut self, part: &str) -> Result<()> {
        match part {
            "128" | "L0" | "LZ" | "WIG" | "" => {}
            "LIG" => self.length_ignored = true,
            "256" | "L1" => self.vector_length = 1,
            "512" => self.vector_length = 2,
            "W0" | "W1" => (self.w, self.w_ignored) = (u8::from(part == "W1"), false),
            "0F" => self.map = 1,
            "0F38" => self.map = 2,
            "0F3A" => self.map = 3,
            "ND" | "NF" | "NF1" | "ZU" => self.traits.extend(Trait::named(part.as_bytes())),
            _ => {
                if let Some(prefix) = PREFIXES.iter().position(|&prefix| prefix == part) {
                    self.prefix = prefix as u8;
                } else if let Some(map) = part.strip_prefix("MAP") {
                    self.map = map.parse()?;
                } else if let Some(condition) = part.strip_prefix("SCC") {
                    self.condition = u8::from_str_radix(condition, 16)?;
                    self.traits.push(Trait::Conditional);
                } else {
                    bail!("no such field: `{part}`");
                }
            }
        }
        Ok(())
    }

    /// Moves a legacy encoding's mandatory prefix and escape bytes out of its opcode.
    fn take_escapes(&mut self) {
        if let [first, _, ..] = self.bytes[..]
            && let Some(prefix) = PREFIXES.iter().position(|&prefix| prefix == format!("{first:02X}"))
        {
            self.prefix = prefix as u8;
            self.bytes.remove(0);
        }
        let (map, escapes) = match self.bytes[..] {
            [0x0F, 0x38, _, ..] => (2, 2),
            [0x0F, 0x3A, _, ..] => (3, 2),
            [0x0F, _, ..] => (1, 1),
            _ => (0, 0),
        };
        self.map = map;
        self.bytes.drain(..escapes);
    }
}
