//! One instruction as text, in the parts that the sweep varies and checks.

use std::fmt;

use iced_x86::Register;

/// What `ndisasm` writes before a mnemonic.
pub const PREFIXES: [&str; 25] = [
    "lock", "rep", "repe", "repz", "repne", "repnz", "bnd", "nobnd", "xacquire", "xrelease", "wait", "o16", "o32",
    "o64", "o64nw", "a16", "a32", "a64", "cs", "ds", "es", "fs", "gs", "ss", "notrack",
];

const SIZES: [(&str, usize); 8] =
    [("byte", 1), ("word", 2), ("dword", 4), ("qword", 8), ("tword", 10), ("oword", 16), ("yword", 32), ("zword", 64)];

pub fn size_keywords() -> [&'static str; 8] {
    SIZES.map(|(keyword, _)| keyword)
}

/// The keyword for so many bytes, or nothing where NASM has none.
pub fn size_keyword(bytes: usize) -> &'static str {
    SIZES.iter().find(|size| size.1 == bytes).map_or("", |size| size.0)
}

/// The name of one of iced-x86's mnemonics or registers.
pub fn name(item: impl fmt::Debug) -> String {
    format!("{item:?}").to_lowercase()
}

/// NASM has `r8b` for iced-x86's `R8L`.
pub fn register_name(register: Register) -> String {
    if (Register::R8L..=Register::R15L).contains(&register) { name(register).replace('l', "b") } else { name(register) }
}

#[derive(Clone, Debug)]
pub struct Line {
    pub prefixes: Vec<String>,
    pub mnemonic: String,
    pub operands: Vec<Operand>,
}

/// `dword [rax]{1to16}` has the keywords `dword`, the value `[rax]` and the decorators `{1to16}`.
#[derive(Clone, Debug, Default)]
pub struct Operand {
    pub keywords: String,
    pub value: String,
    pub decorators: String,
}

impl Line {
    pub fn parse(mut text: &str) -> Line {
        let mut prefixes = Vec::new();
        while let Some((prefix, rest)) = text.split_once(' ').filter(|(word, _)| PREFIXES.contains(word)) {
            prefixes.push(prefix.to_owned());
            text = rest;
        }
        let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
        let operands = operands.split_terminator(',').map(Operand::parse).collect();
        Line { prefixes, mnemonic: mnemonic.to_owned(), operands }
    }

    /// A line whose mnemonic is unknown and whose operand is a prefix would define a label, which others then see.
    pub fn stands_alone(&self) -> bool {
        let has_prefix_operand = matches!(&self.operands[..], [only] if PREFIXES.contains(&only.value.as_str()));
        !has_prefix_operand || ["push", "pop"].contains(&self.mnemonic.as_str())
    }

    pub fn is_branch(&self) -> bool {
        ["j", "call", "loop", "xbegin"].iter().any(|start| self.mnemonic.starts_with(start))
    }

    pub fn memory(&mut self) -> Option<&mut Operand> {
        self.operands.iter_mut().find(|operand| operand.is_memory())
    }

    /// Puts `{sae}` or a rounding mode where NASM wants it: after the registers, before an immediate.
    pub fn add_rounding(&mut self, decorator: &str) {
        self.operands.retain(|operand| !operand.is_rounding());
        let place = self.operands.iter().position(Operand::is_number).unwrap_or(self.operands.len());
        self.operands.insert(place, Operand { decorators: decorator.to_owned(), ..Operand::default() });
    }
}

impl Operand {
    pub fn new(value: impl Into<String>) -> Operand {
        Operand { value: value.into(), ..Operand::default() }
    }

    pub fn sized(keywords: &str, value: impl Into<String>) -> Operand {
        Operand { keywords: keywords.to_owned(), ..Operand::new(value) }
    }

    fn parse(text: &str) -> Operand {
        let (text, decorators) = text.split_at(text.find('{').unwrap_or(text.len()));
        let value_start = text.find('[').or_else(|| text.rfind(' ')).unwrap_or(0);
        let (keywords, value) = text.split_at(value_start);
        Operand { decorators: decorators.to_owned(), ..Operand::sized(keywords.trim(), value.trim()) }
    }

    pub fn is_memory(&self) -> bool {
        self.value.starts_with('[')
    }

    pub fn is_rounding(&self) -> bool {
        self.value.is_empty()
    }

    pub fn is_number(&self) -> bool {
        self.value.starts_with(|first: char| first.is_ascii_digit() || "+-$".contains(first))
    }
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for prefix in &self.prefixes {
            write!(out, "{prefix} ")?;
        }
        out.write_str(&self.mnemonic)?;
        for (index, Operand { keywords, value, decorators }) in self.operands.iter().enumerate() {
            let separator = if index == 0 { " " } else { ", " };
            let gap = if keywords.is_empty() { "" } else { " " };
            write!(out, "{separator}{keywords}{gap}{value}{decorators}")?;
        }
        Ok(())
    }
}
