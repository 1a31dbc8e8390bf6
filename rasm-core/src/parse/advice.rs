//! Errors for names that mean nothing, with a guess at what was meant: a misspelling, or another assembler's syntax.

use super::foreign;
use crate::diagnostic::{Problem, nearest};
use crate::expr::{Parser, Symbols, Word};
use crate::isa::{Mnemonic, Register};
use crate::lex::{Kind, Names, Token};
use crate::module::SymbolId;

causes! {
    enum UnknownName {
        Instruction { name: String } => "`{name}` is not an instruction, a directive or a macro",
        Symbol { name: String } => "`{name}` is not defined",
        Reserved { name: String } => "`{name}` is a reserved word, so it cannot be a label",
        Foreign { name: String, dialect: &'static str } => "`{name}` is {dialect} syntax, and rasm reads NASM's",
    }
}

const DIRECTIVES: [&str; 22] = [
    "absolute", "align", "alignb", "bits", "common", "cpu", "default", "endstruc", "equ", "extern", "global", "iend",
    "incbin", "istruc", "org", "resb", "resd", "resq", "resw", "section", "struc", "times",
];

/// The error for a line whose first word should be an instruction.
pub(super) fn unknown_instruction(line: &[Token], names: &Names) -> Problem {
    let lowercase = |index: usize| line.get(index).map(|token| names.show(token.name).to_ascii_lowercase());
    let (first, name) = (lowercase(0).unwrap_or_default(), names.show(line[0].name));
    let foreign = |token: &Token, dialect, help: &str| {
        Problem::error(UnknownName::Foreign { name: names.show(token.name), dialect }).at(token.pos).help(help)
    };
    if let Some(help) = foreign::gnu_statement(&first) {
        return foreign(&line[0], "GNU assembler", help);
    }
    for (index, token) in line.iter().enumerate().take(2) {
        if let Some(help) = lowercase(index).and_then(|word| foreign::masm_statement(&word)) {
            return foreign(token, "MASM", help);
        }
    }
    if let Some(stem) = foreign::without_suffix(&first)
        && line[1..].iter().any(|token| matches!(names.text(token.name), [b'%' | b'$', ..]))
    {
        let help = format!("write `{stem}` with the destination first, and no `%` or `$`, as in `mov eax, 1`");
        return foreign(&line[0], "AT&T", &help);
    }
    let problem = Problem::error(UnknownName::Instruction { name: name.clone() }).at(line[0].pos);
    match line.get(1).map(|token| token.kind) {
        Some(Kind::Equal) => problem.help(format!("to define a constant, write `{name} equ …`")),
        _ if ["define", "macro", "assign", "rep", "if", "ifdef", "ifndef"].contains(&first.as_str()) => {
            problem.suggest(Some(format!("%{first}")))
        }
        _ => advise(problem, line[0], names),
    }
}

/// Blames a word that stands where an instruction could, and guesses which was meant.
pub(crate) fn advise(problem: Problem, word: Token, names: &Names) -> Problem {
    let problem = problem.at(word.pos);
    let word = names.show(word.name).to_ascii_lowercase();
    if let Some(help) = foreign::gnu_statement(&word).or_else(|| foreign::masm_statement(&word)) {
        return problem.help(help);
    }
    let known = DIRECTIVES.into_iter().chain(Mnemonic::all().map(|mnemonic| mnemonic.name()));
    let unsuffixed = foreign::without_suffix(&word).map(String::from);
    problem.suggest(unsuffixed.or_else(|| nearest(word.as_bytes(), known.map(str::as_bytes))))
}

/// The error for a line that starts with neither a label nor a statement.
pub(super) fn bad_start(parser: &Parser<'_>) -> Problem {
    let spelling = parser.peek().map(|token| parser.names().show(token.name)).unwrap_or_default();
    if parser.word() != Word::None && parser.peek_at(1).is_some_and(|token| token.kind == Kind::Colon) {
        let help = format!("rename it, or write `${spelling}` here and wherever it is used");
        return Problem::error(UnknownName::Reserved { name: spelling }).at(parser.pos()).help(help);
    }
    let problem = parser.unexpected("a label or an instruction");
    match spelling.as_str() {
        "#" => problem.help("comments start with `;`, and preprocessor directives with `%`"),
        "//" | "/" => problem.help("comments start with `;`"),
        _ if parser.is_at(Kind::Integer) => {
            problem.help("a label cannot start with a digit; local labels start with `.`")
        }
        _ => problem,
    }
}

/// The error for a symbol that nothing defines.
pub(crate) fn undefined_symbol(id: SymbolId, symbols: &Symbols, names: &Names) -> Problem {
    let symbol = symbols.get(id);
    let (text, name) = (names.text(symbol.name), names.show(symbol.name));
    let problem = Problem::error(UnknownName::Symbol { name: name.clone() });
    let defined = || symbols.all().iter().filter(|other| other.meaning.is_some()).map(|other| names.text(other.name));
    let local_part = text.iter().rposition(|&byte| byte == b'.').map(|dot| &text[dot..]);
    let is_hexadecimal = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_hexdigit());

    if symbol.declaration.is_some() {
        problem.help("`global` exports a label of this file; for a symbol of another file, write `extern`")
    } else if let Some(help) = foreign::symbol(&name) {
        problem.help(help)
    } else if name.len() > 1 && name.strip_suffix(['h', 'H']).is_some_and(is_hexadecimal) {
        problem.help(format!("a hexadecimal number must start with a digit: write `0{name}`"))
    } else if let Some(other) = local_part.and_then(|local| defined().find(|other| other.ends_with(local))) {
        let other = String::from_utf8_lossy(other);
        problem.help(format!("a local label belongs to the label before it; from here, that one is `{other}`"))
    } else {
        let registers = Register::all().map(|register| register.name().as_bytes());
        match nearest(text, defined().chain(registers)) {
            None => problem.help(format!("if another file defines it, write `extern {name}`")),
            suggestion => problem.suggest(suggestion),
        }
    }
}
