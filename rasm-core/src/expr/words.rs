//! What an identifier means to the assembler, worked out once for each spelling.

use std::cell::Cell;

use super::float::{FloatFormat, FloatPart, SpecialFloat};
use super::operator::{Logarithm, Unary};
use super::unicode::Encoding;
use crate::isa::{Mnemonic, Prefix, Register, Size};
use crate::lex::{Lowercase, Name, Names};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    /// The token is not an identifier.
    None,
    Symbol,
    Register(Register),
    Mnemonic(Mnemonic),
    Pseudo(Pseudo),
    Prefix(Prefix),
    Size(Size),
    Keyword(Keyword),
    Function(BuiltinFunction),
    Float(SpecialFloat),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    Abs,
    Far,
    /// MASM's `flat:`, under `%use masm`.
    Flat,
    Long,
    Near,
    Nosplit,
    /// MASM's `ptr`, under `%use masm`.
    Ptr,
    Rel,
    Seg,
    Short,
    Strict,
    Times,
    To,
    Wrt,
}

/// A word that stands where a mnemonic does, but is no instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pseudo {
    /// `db` and its kin, with the size of an element.
    Data(u8),
    /// `resb` and its kin, with the size of an element.
    Reserve(u8),
    Equ,
    Incbin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BuiltinFunction {
    Float(FloatFormat, FloatPart),
    Encode(Encoding),
    Integer(Unary),
}

#[derive(Default)]
pub(crate) struct Words {
    /// By name. `Word::None` until first asked.
    meanings: Vec<Cell<Word>>,
}

impl Words {
    /// Makes room for every name interned so far.
    pub fn cover(&mut self, names: &Names) {
        if self.meanings.len() < names.len() {
            self.meanings.resize(names.len() + 16, Cell::new(Word::None));
        }
    }

    /// The meaning of an identifier that [`Words::cover`] has seen.
    #[inline(always)]
    pub fn get(&self, name: Name, names: &Names) -> Word {
        let meaning = &(*self.meanings)[name.0 as usize];
        match meaning.get() {
            Word::None => {
                meaning.set(classify(names.text(name)));
                meaning.get()
            }
            known => known,
        }
    }

    /// Makes a reserved word an ordinary name.
    pub fn release(&mut self, name: Name) {
        self.meanings[name.0 as usize].set(Word::Symbol);
    }
}

/// Whether an operand never takes this name for a symbol.
pub fn is_reserved(name: &str) -> bool {
    !matches!(classify(name.as_bytes()), Word::Symbol | Word::Mnemonic(_))
}

/// Whether an instruction starts with this name.
pub fn is_mnemonic(name: &str) -> bool {
    matches!(classify(name.as_bytes()), Word::Mnemonic(_) | Word::Prefix(_))
}

#[cold]
fn classify(spelling: &[u8]) -> Word {
    let (Some(word), false) = (Lowercase::of(spelling), matches!(spelling, [b'.' | b'$', ..])) else {
        return Word::Symbol;
    };
    let lowercase = word.bytes();
    if let [b'_', b'_', b'?', inner @ .., b'?', b'_', b'_'] = lowercase {
        return special(inner);
    }
    keyword(lowercase)
        .map(Word::Keyword)
        .or_else(|| pseudo(lowercase).map(Word::Pseudo))
        .or_else(|| Register::named(lowercase).map(Word::Register))
        .or_else(|| Size::named(lowercase).map(Word::Size))
        .or_else(|| Prefix::named(lowercase).map(Word::Prefix))
        .or_else(|| Mnemonic::named(lowercase).map(Word::Mnemonic))
        .unwrap_or(Word::Symbol)
}

fn keyword(word: &[u8]) -> Option<Keyword> {
    Some(match word {
        b"abs" => Keyword::Abs,
        b"far" => Keyword::Far,
        b"long" => Keyword::Long,
        b"near" => Keyword::Near,
        b"nosplit" => Keyword::Nosplit,
        b"rel" => Keyword::Rel,
        b"seg" => Keyword::Seg,
        b"short" => Keyword::Short,
        b"strict" => Keyword::Strict,
        b"times" => Keyword::Times,
        b"to" => Keyword::To,
        b"wrt" => Keyword::Wrt,
        _ => return None,
    })
}

fn pseudo(word: &[u8]) -> Option<Pseudo> {
    let element_size = |letter: u8| match letter {
        b'b' => Some(1),
        b'w' => Some(2),
        b'd' => Some(4),
        b'q' => Some(8),
        b't' => Some(10),
        b'o' => Some(16),
        b'y' => Some(32),
        b'z' => Some(64),
        _ => None,
    };
    match word {
        [b'd', letter] => element_size(*letter).map(Pseudo::Data),
        [b'r', b'e', b's', letter] => element_size(*letter).map(Pseudo::Reserve),
        b"equ" => Some(Pseudo::Equ),
        b"incbin" => Some(Pseudo::Incbin),
        _ => None,
    }
}

/// The meaning of `__?word?__`.
fn special(word: &[u8]) -> Word {
    let float = |format, part| Word::Function(BuiltinFunction::Float(format, part));
    let encode = |encoding| Word::Function(BuiltinFunction::Encode(encoding));
    let logarithm = |rounding| Word::Function(BuiltinFunction::Integer(Unary::Logarithm(rounding)));
    match word {
        b"float8" => float(FloatFormat::Quarter, FloatPart::Low),
        b"float16" => float(FloatFormat::Half, FloatPart::Low),
        b"bfloat16" => float(FloatFormat::Brain, FloatPart::Low),
        b"float32" => float(FloatFormat::Single, FloatPart::Low),
        b"float64" => float(FloatFormat::Double, FloatPart::Low),
        b"float80m" => float(FloatFormat::Extended, FloatPart::Low),
        b"float80e" => float(FloatFormat::Extended, FloatPart::High),
        b"float128l" => float(FloatFormat::Quad, FloatPart::Low),
        b"float128h" => float(FloatFormat::Quad, FloatPart::High),
        b"utf16" | b"utf16le" => encode(Encoding::Utf16Little),
        b"utf16be" => encode(Encoding::Utf16Big),
        b"utf32" | b"utf32le" => encode(Encoding::Utf32Little),
        b"utf32be" => encode(Encoding::Utf32Big),
        b"ilog2e" => logarithm(Logarithm::Exact),
        b"ilog2w" => logarithm(Logarithm::Warn),
        b"ilog2f" => logarithm(Logarithm::Floor),
        b"ilog2c" => logarithm(Logarithm::Ceiling),
        b"infinity" => Word::Float(SpecialFloat::Infinity),
        b"nan" | b"qnan" => Word::Float(SpecialFloat::QuietNan),
        b"snan" => Word::Float(SpecialFloat::SignallingNan),
        b"masm_ptr" => Word::Keyword(Keyword::Ptr),
        b"masm_flat" => Word::Keyword(Keyword::Flat),
        _ => Word::Symbol,
    }
}
