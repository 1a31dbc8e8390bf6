//! The preprocessor's functions, such as `%eval()` and `%isdef()`, by name.

use super::directive::{Case, Condition, Definer, look_up};

#[derive(Clone, Copy)]
pub(super) enum MacroFunction {
    Absolute,
    BytesToHexadecimal,
    Characters,
    Choose,
    Count,
    Depend,
    Evaluate,
    Find(Case),
    Hexadecimal,
    HexadecimalToBytes,
    Is(Condition),
    Map,
    Null,
    Number,
    Ordinals,
    Select,
    SelectByBits,
    Substring,
    Environment,
    /// The function does what a directive does with the same operands.
    Like(Definer),
}

const FUNCTIONS: &[(&str, MacroFunction)] = &[
    ("abs", MacroFunction::Absolute),
    ("b2hs", MacroFunction::BytesToHexadecimal),
    ("chr", MacroFunction::Characters),
    ("cond", MacroFunction::Choose),
    ("count", MacroFunction::Count),
    ("depend", MacroFunction::Depend),
    ("env", MacroFunction::Environment),
    ("eval", MacroFunction::Evaluate),
    ("find", MacroFunction::Find(Case::Sensitive)),
    ("findi", MacroFunction::Find(Case::Insensitive)),
    ("hex", MacroFunction::Hexadecimal),
    ("hs2b", MacroFunction::HexadecimalToBytes),
    ("map", MacroFunction::Map),
    ("null", MacroFunction::Null),
    ("num", MacroFunction::Number),
    ("ord", MacroFunction::Ordinals),
    ("pathsearch", MacroFunction::Like(Definer::Path)),
    ("sel", MacroFunction::Select),
    ("selbits", MacroFunction::SelectByBits),
    ("str", MacroFunction::Like(Definer::Quoted)),
    ("strcat", MacroFunction::Like(Definer::Concatenation)),
    ("strlen", MacroFunction::Like(Definer::Length)),
    ("substr", MacroFunction::Substring),
    ("tok", MacroFunction::Like(Definer::Unquoted)),
];

impl MacroFunction {
    /// The function with this lower-case name, which lacks its `%`.
    pub fn named(name: &[u8]) -> Option<MacroFunction> {
        match name {
            [b'i', b's', suffix @ ..] => Condition::named(suffix).map(MacroFunction::Is),
            _ => look_up(FUNCTIONS, name),
        }
    }

    pub fn takes(self, count: usize) -> bool {
        match self {
            MacroFunction::Absolute | MacroFunction::Depend => count == 1,
            MacroFunction::Like(Definer::Length | Definer::Unquoted | Definer::Path) => count == 1,
            MacroFunction::BytesToHexadecimal | MacroFunction::Environment => count <= 2,
            MacroFunction::Choose | MacroFunction::Substring => (2..=3).contains(&count),
            MacroFunction::Number | MacroFunction::Ordinals | MacroFunction::SelectByBits => count <= 3,
            MacroFunction::Select => count >= 2,
            _ => true,
        }
    }
}
