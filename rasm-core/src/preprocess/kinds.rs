//! Sets of token kinds.

use crate::lex::Kind;

#[derive(Clone, Copy, Default)]
pub(super) struct Kinds(u64);

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    /// Those that the assembler has no use for.
    pub const OF_PREPROCESSOR: Kinds = Kinds(!0 << Kind::OpenString as u8);
    /// Those that are replaced before anything else looks at a line.
    pub const SUBSTITUTED: Kinds =
        Kinds::of(&[Kind::Argument, Kind::Parameter, Kind::MacroLocal, Kind::OwnName, Kind::OpenIndirection]);

    pub const fn of(mut kinds: &[Kind]) -> Self {
        let mut set = 0;
        while let [kind, rest @ ..] = kinds {
            set |= 1 << *kind as u8;
            kinds = rest;
        }
        Kinds(set)
    }

    pub const fn or(self, other: Kinds) -> Self {
        Kinds(self.0 | other.0)
    }

    pub const fn complement(self) -> Self {
        Kinds(!self.0)
    }

    #[inline(always)]
    pub const fn has(self, kind: Kind) -> bool {
        self.0 >> kind as u8 & 1 != 0
    }

    #[inline(always)]
    pub fn add(&mut self, kind: Kind) {
        self.0 |= 1 << kind as u8;
    }

    #[inline(always)]
    pub fn overlaps(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }

    /// The kinds that may lex differently when they follow `kind` with no space between.
    #[inline(always)]
    pub fn fusing_with(kind: Kind) -> Kinds {
        FUSING[kind as usize]
    }
}

static FUSING: [Kinds; 64] = {
    use Kind::*;
    const WORDS: Kinds = Kinds::of(&[Identifier, Integer, Float, Question, Here, ContextLocal, Environment, Directive]);
    const OPERATORS: Kinds = Kinds::of(&[Less, Greater, Equal, LessEqual, GreaterEqual, ShiftLeft, ShiftRight])
        .or(Kinds::of(&[Slash, Bang, Ampersand, Pipe, Caret]));
    let mut table = [Kinds::NONE; 64];
    let mut kind = 0;
    while kind < table.len() {
        if WORDS.0 >> kind & 1 != 0 {
            table[kind] = WORDS.or(Kinds::of(&[SectionStart, Tilde, Other]));
        } else if OPERATORS.0 >> kind & 1 != 0 {
            table[kind] = OPERATORS;
        }
        kind += 1;
    }
    table[Float as usize] = table[Float as usize].or(Kinds::of(&[Plus, Minus]));
    table
};
