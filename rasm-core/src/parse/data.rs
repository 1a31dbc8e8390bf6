//! The operands of `db` and its kin, with `dup`, `?` and lists.

use crate::diagnostic::{Problem, WarningClass};
use crate::expr::{Expr, FloatFormat, Parser, Word};
use crate::lex::{Kind, Token};
use crate::source::Pos;

causes! {
    enum DataError {
        Empty => "this declares no data",
        NoSuchFloat { bits: u32 } => "no floating-point format has {bits} bits",
        WideInteger { bits: u32 } => "an integer cannot fill {bits} bits: the widest is 64, as in `dq`",
        Overflow { value: i64, bits: u32 } => "{value} does not fit in {bits} bits, and is cut",
    }
}

/// What repeats a part of a [`Data`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repeater {
    Times,
    Dup,
    /// `resb` and its kin.
    Reserve,
    /// A `%rep` whose count is late.
    Rep,
}

impl Repeater {
    pub fn description(self) -> &'static str {
        match self {
            Repeater::Times => "`times`",
            Repeater::Dup => "`dup`",
            Repeater::Reserve => "a reservation",
            Repeater::Rep => "`%rep`",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Count {
    pub expression: Expr,
    pub repeater: Repeater,
    pub pos: Pos,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum DataPiece {
    /// A range of [`Data::bytes`].
    Bytes {
        start: usize,
        end: usize,
    },
    Value {
        expression: Expr,
        width: u8,
        pos: Pos,
    },
    /// This many bytes with no initial value.
    Reserve(u8),
    /// Repeats what comes up to the [`DataPiece::End`] at index `end`.
    Repeat {
        count: Count,
        end: usize,
    },
    End,
}

/// The contents of one statement. Nested repeats lie flat, so that nothing recurses.
#[derive(Clone, Debug, Default)]
pub(crate) struct Data {
    pub bytes: Vec<u8>,
    /// Empty while the statement is nothing but `bytes`.
    pub pieces: Vec<DataPiece>,
    /// How many of `bytes` the pieces cover.
    covered: usize,
}

impl Data {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.pieces.clear();
        self.covered = 0;
    }

    pub fn push(&mut self, piece: DataPiece) {
        self.cover_bytes();
        self.pieces.push(piece);
    }

    /// Makes a piece of the bytes added since the last one.
    pub fn cover_bytes(&mut self) {
        if self.covered < self.bytes.len() {
            self.pieces.push(DataPiece::Bytes { start: self.covered, end: self.bytes.len() });
            self.covered = self.bytes.len();
        }
    }

    /// Starts a repeat, and gives what [`Data::close`] takes.
    pub fn open(&mut self, count: Count) -> usize {
        self.push(DataPiece::Repeat { count, end: 0 });
        self.pieces.len() - 1
    }

    pub fn close(&mut self, repeat: usize) {
        self.push(DataPiece::End);
        let last = self.pieces.len() - 1;
        if let DataPiece::Repeat { end, .. } = &mut self.pieces[repeat] {
            *end = last;
        }
    }

    pub fn counts(&self) -> impl Iterator<Item = Count> {
        self.pieces
            .iter()
            .filter_map(|piece| if let DataPiece::Repeat { count, .. } = piece { Some(*count) } else { None })
    }
}

/// The warning for a number that loses bits in a field of `width` bytes.
pub(crate) fn overflow(value: i64, width: u8) -> Option<Problem> {
    let bits = u32::from(width) * 8;
    // Lenient range: NASM takes down to -2^bits, so that `db ~0x80` passes.
    let fits = bits >= 64 || matches!(value >> bits, 0 | -1);
    (!fits).then(|| Problem::warning(WarningClass::NumberOverflow, DataError::Overflow { value, bits }))
}

/// Something that the operands are inside of.
enum Enclosure {
    /// A bracketed list, with the element size outside it.
    List { outer_width: u8 },
    /// A `dup`, which covers one operand.
    Dup { repeat: usize },
}

/// Parses the operands that follow `db` or its kin, whose elements have `width` bytes.
pub(super) fn parse(parser: &mut Parser<'_>, mut list_width: u8, data: &mut Data) -> Result<(), Problem> {
    if parser.is_at_end() {
        parser.warn(Problem::warning(WarningClass::DbEmpty, DataError::Empty));
    }
    let mut groups = Vec::new();
    let mut width = list_width;
    while !parser.is_at_end() {
        let is_sized = matches!(parser.word(), Word::Size(_));
        while let Word::Size(size) = parser.word() {
            width = size.bytes();
            parser.bump();
        }
        if opens_list(parser, is_sized || matches!(groups.last(), Some(Enclosure::Dup { .. }))) {
            groups.push(Enclosure::List { outer_width: list_width });
            list_width = width;
            continue;
        }
        let closes_list = parser.is_at(Kind::CloseParen) && matches!(groups.last(), Some(Enclosure::List { .. }));
        if !closes_list && let Some(count) = operand(parser, width, data)? {
            groups.push(Enclosure::Dup { repeat: data.open(count) });
            continue;
        }
        while let Some(group) = groups.last() {
            match *group {
                Enclosure::Dup { repeat } => data.close(repeat),
                Enclosure::List { outer_width } if parser.eat(Kind::CloseParen) => list_width = outer_width,
                Enclosure::List { .. } => break,
            }
            groups.pop();
        }
        if !parser.is_at_end() {
            parser.expect(Kind::Comma, "a comma")?;
        }
        width = list_width;
    }
    match groups.last() {
        Some(Enclosure::List { .. }) => Err(parser.unexpected("`)`")),
        Some(&Enclosure::Dup { repeat }) if groups.len() == 1 => {
            parser.warn(Problem::warning(WarningClass::DbEmpty, DataError::Empty));
            data.close(repeat);
            Ok(())
        }
        Some(Enclosure::Dup { .. }) => Err(parser.unexpected("something to repeat")),
        None => Ok(()),
    }
}

/// Takes `%(`, or a bare `(` where that cannot start an expression.
fn opens_list(parser: &mut Parser<'_>, takes_bare_bracket: bool) -> bool {
    let is_marked =
        parser.is_at(Kind::Percent) && matches!(parser.peek_at(1), Some(Token { kind: Kind::OpenParen, .. }));
    if is_marked {
        parser.bump();
    }
    (is_marked || takes_bare_bracket) && parser.eat(Kind::OpenParen)
}

/// Parses one operand into `data`, unless it is the count of a `dup`.
fn operand(parser: &mut Parser<'_>, width: u8, data: &mut Data) -> Result<Option<Count>, Problem> {
    let (pos, bits) = (parser.pos(), u32::from(width) * 8);
    if parser.eat(Kind::Question) {
        data.push(DataPiece::Reserve(width));
    } else if parser.is_at_float() {
        let format =
            FloatFormat::of_size(width).ok_or_else(|| Problem::error(DataError::NoSuchFloat { bits }).at(pos))?;
        data.bytes.extend_from_slice(&parser.float(format)?.to_le_bytes()[..width as usize]);
    } else if is_at_whole_string(parser)
        && let Some(string) = parser.string()?
    {
        let end = data.bytes.len() + string.len().next_multiple_of(width as usize);
        data.bytes.extend(string);
        data.bytes.resize(end, 0);
    } else {
        let expression = parser.expression()?;
        if parser.is_at(Kind::Identifier) && parser.eat_spelling("dup") {
            return Ok(Some(Count { expression, repeater: Repeater::Dup, pos }));
        }
        match expression {
            _ if width > 8 => return Err(Problem::error(DataError::WideInteger { bits }).at(pos)),
            Expr::Constant(value) => {
                if let Some(warning) = overflow(value, width) {
                    parser.warn(warning.at(pos));
                }
                data.bytes.extend_from_slice(&value.to_le_bytes()[..width as usize]);
            }
            Expr::Program { .. } => data.push(DataPiece::Value { expression, width, pos }),
        }
    }
    Ok(None)
}

/// Whether the operand is a string and not a number that starts with one, as `'a' + 1` is.
fn is_at_whole_string(parser: &Parser<'_>) -> bool {
    let ends_after = matches!(parser.peek_at(1), None | Some(Token { kind: Kind::Comma | Kind::CloseParen, .. }));
    !parser.is_at(Kind::String) || ends_after
}
