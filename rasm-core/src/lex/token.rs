//! Tokens.

use super::Name;
use crate::source::Pos;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    /// White space precedes the token. Tokens without it may be pasted together.
    pub spaced: bool,
    /// The whole spelling, with a string's quotes and the `$` of an escaped identifier.
    pub name: Name,
    pub pos: Pos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Identifier,
    Integer,
    Float,
    String,
    /// `$`
    Here,
    /// `$$`
    SectionStart,
    Comma,
    Colon,
    /// A lone `?`.
    Question,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Plus,
    Minus,
    Star,
    Slash,
    /// `//`
    SignedDivide,
    Percent,
    /// `%%`
    SignedModulo,
    Tilde,
    Bang,
    Ampersand,
    Pipe,
    Caret,
    /// `<<` or `<<<`
    ShiftLeft,
    ShiftRight,
    /// `>>>`
    SignedShiftRight,
    /// `=` or `==`
    Equal,
    /// `!=` or `<>`
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    /// `<=>`
    Compare,
    LogicalAnd,
    LogicalOr,
    LogicalXor,
    /// A character with no meaning to the assembler.
    Other,
    /// A string with no closing quote.
    OpenString,
    /// `%name`: a directive or a function of the preprocessor.
    Directive,
    /// `%1`, `%0`, `%00`, `%+1`, `%-1` or `%{1:3}`
    Parameter,
    /// `%%name`
    MacroLocal,
    /// `%$name`
    ContextLocal,
    /// `%!name`
    Environment,
    /// `%+`
    Paste,
    /// `%[`
    OpenIndirection,
    /// `%,`
    ConditionalComma,
    /// `%?` or `%??`
    OwnName,
    /// `%*?` or `%*??`
    OwnSingleLineName,
    /// `%1` and so on in a multi-line macro's stored body. In place of a name it has the argument's index.
    Argument,
    /// A parameter in a single-line macro's stored body. In place of a position it has the parameter's index.
    Placeholder,
}
