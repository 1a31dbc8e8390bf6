//! Reads one operand of a row.

use anyhow::{Context, Result, bail, ensure};

use super::fact_words::Access;
use super::facts::split_access;
use super::vocabulary::{Class, Sizing, Trait, mark};

#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub registers: Class,
    pub others: Class,
    /// The size keyword in bytes, or 0.
    pub size: u8,
    pub sizing: Sizing,
    pub access: Access,
    pub role: u8,
    pub marks: u8,
    /// The bytes in a broadcast element, or 0.
    pub element: u8,
    pub optional: bool,
    pub masking: Vec<Trait>,
}

impl Operand {
    /// Unless it is marked, the first operand is written and the others are read.
    pub fn parse(text: &str, is_first: bool) -> Result<Operand> {
        let (access, text) = split_access(text);
        let bracketed = text.strip_prefix('[').and_then(|text| text.strip_suffix(']'));
        let mut operand = Operand {
            registers: Class::Nothing,
            others: Class::Nothing,
            size: 0,
            sizing: Sizing::Optional,
            access: Access::Read,
            role: 0,
            marks: 0,
            element: 0,
            optional: bracketed.is_some(),
            masking: Vec::new(),
        };
        let mut text = bracketed.unwrap_or(text).to_owned();
        let mut take = |word: &str| text.find(word).map(|at| text.replace_range(at..at + word.len(), "")).is_some();
        for (word, mark) in [
            ("to ", mark::TO),
            ("short ", mark::SHORT),
            ("near ", mark::NEAR),
            ("far ", mark::FAR),
            (":", mark::COLON),
            ("{er}", mark::ROUNDING),
            ("{sae}", mark::SAE),
            ("+3", mark::GROUP),
            ("+1", mark::GROUP),
        ] {
            operand.marks |= if take(word) { mark } else { 0 };
        }
        operand.masking = [Trait::Masking, Trait::Zeroing].into_iter().filter(|fact| take(fact.name())).collect();

        if let Some(size) = text.strip_prefix("r/m") {
            text = format!("r{}/m{size}", size.trim_end_matches(['?', '!', '*']));
        }
        for part in text.split('/') {
            operand.add(part).with_context(|| format!("`{part}` is not an operand"))?;
        }
        if operand.is_immediate() {
            ensure!(access.is_none(), "an immediate can only be read");
        } else {
            operand.access = access.unwrap_or(if is_first { Access::Write } else { Access::Read });
        }
        Ok(operand)
    }

    /// Adds one of the alternatives between slashes.
    fn add(&mut self, part: &str) -> Result<()> {
        let (part, sizing) = match part.split_at_checked(part.len().saturating_sub(1)) {
            Some((rest, last @ ("?" | "!" | "*"))) => (rest, Sizing::named(last.as_bytes())),
            _ => (part, None),
        };
        let named = |name: &str| Class::named(name.as_bytes()).filter(|&class| class != Class::Nothing);
        if let Some(class) = named(part).filter(|&class| class < Class::Memory) {
            self.registers = class;
            return Ok(());
        }
        let (class, bits) = if let Some(class) = named(part) {
            (class, "")
        } else if let Some((name, bits)) = part.strip_suffix(')').and_then(|part| part.split_once('(')) {
            (named(name).context("no such range")?, bits)
        } else if let (Some(bits), Some(at)) = (part.strip_prefix('m'), part.find('[')) {
            (named(&part[at..]).context("no such index")?, &bits[..at - 1])
        } else {
            let (name, bits) = part.split_at(part.find(|c: char| c.is_ascii_digit()).unwrap_or(part.len()));
            match (name, named(name)) {
                ("b", _) => return bytes(bits).map(|element| self.element = element),
                (_, Some(class @ Class::Mask)) => {
                    self.registers = class;
                    return bytes(bits).map(|size| self.size = size);
                }
                (_, Some(class)) if class >= Class::Memory => (class, bits),
                _ => bail!("no such class"),
            }
        };
        self.others = class;
        self.size = if bits.is_empty() { 0 } else { bytes(bits)? };
        self.sizing =
            sizing.unwrap_or(if self.is_memory() && self.size > 0 { Sizing::Inferred } else { Sizing::Optional });
        Ok(())
    }

    pub fn is_memory(&self) -> bool {
        (Class::Memory..Class::Immediate).contains(&self.others)
    }

    pub fn is_immediate(&self) -> bool {
        self.others >= Class::Immediate
    }

    /// Whether it needs a field of ModR/M, a prefix or the opcode.
    pub fn needs_place(&self) -> bool {
        (Class::R8..Class::Al).contains(&self.registers) || self.is_memory() && self.others != Class::Offset
    }
}

fn bytes(bits: &str) -> Result<u8> {
    let bits: u16 = bits.parse()?;
    ensure!([8, 16, 32, 64, 80, 128, 256, 512].contains(&bits), "no keyword names {bits} bits");
    Ok((bits / 8) as u8)
}
