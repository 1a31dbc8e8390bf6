//! The directives and conditions, by name.

/// Whether a macro's name matches in any case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Case {
    Sensitive,
    Insensitive,
}

/// What an `%if` asks.
#[derive(Clone, Copy)]
pub(super) enum Test {
    Expression,
    Context,
    Defined,
    DefinedAlias,
    Directive,
    Empty,
    Environment,
    File,
    Identifier,
    Identical(Case),
    Macro,
    Number,
    String,
    Token,
    Usable,
    Using,
    /// `%ifdifi`, which is there for TASM's sake, and takes no branch.
    Ignored,
}

#[derive(Clone, Copy)]
pub(super) struct Condition {
    pub test: Test,
    pub negated: bool,
}

/// How a directive arrives at the body of the single-line macro that it defines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Definer {
    Verbatim,
    Expanded,
    Alias,
    Number,
    Quoted,
    Unquoted,
    Concatenation,
    Length,
    Substring,
    Path,
}

#[derive(Clone, Copy)]
pub(super) enum MessageKind {
    Note,
    Warning,
    Error,
    Fatal,
}

#[derive(Clone, Copy)]
pub(super) enum Directive {
    If(Condition),
    Elif(Condition),
    Else,
    EndIf,
    Define(Definer, Case),
    Undefine,
    UndefineAlias,
    Macro(Case),
    RecursiveMacro(Case),
    EndMacro,
    ExitMacro,
    Unmacro(Case),
    Rotate,
    Rep,
    EndRep,
    ExitRep,
    Include,
    Require,
    Use,
    Depend,
    Push,
    Pop,
    Replace,
    Argument,
    Local,
    StackSize,
    Message(MessageKind),
    Pragma,
    Line,
    Clear,
    Aliases,
}

const TESTS: &[(&str, Test)] = &[
    ("", Test::Expression),
    ("def", Test::Defined),
    ("idn", Test::Identical(Case::Sensitive)),
    ("idni", Test::Identical(Case::Insensitive)),
    ("num", Test::Number),
    ("id", Test::Identifier),
    ("str", Test::String),
    ("ctx", Test::Context),
    ("defalias", Test::DefinedAlias),
    ("difi", Test::Ignored),
    ("directive", Test::Directive),
    ("empty", Test::Empty),
    ("env", Test::Environment),
    ("file", Test::File),
    ("macro", Test::Macro),
    ("token", Test::Token),
    ("usable", Test::Usable),
    ("using", Test::Using),
];

/// Each also has a form with an `i` in front, which ignores case.
const DEFINERS: &[(&str, Definer)] = &[
    ("define", Definer::Verbatim),
    ("xdefine", Definer::Expanded),
    ("assign", Definer::Number),
    ("defalias", Definer::Alias),
    ("defstr", Definer::Quoted),
    ("deftok", Definer::Unquoted),
    ("pathsearch", Definer::Path),
    ("strcat", Definer::Concatenation),
    ("strlen", Definer::Length),
    ("substr", Definer::Substring),
];

const OTHERS: &[(&str, Directive)] = &[
    ("macro", Directive::Macro(Case::Sensitive)),
    ("imacro", Directive::Macro(Case::Insensitive)),
    ("endmacro", Directive::EndMacro),
    ("else", Directive::Else),
    ("endif", Directive::EndIf),
    ("rep", Directive::Rep),
    ("endrep", Directive::EndRep),
    ("rotate", Directive::Rotate),
    ("aliases", Directive::Aliases),
    ("arg", Directive::Argument),
    ("clear", Directive::Clear),
    ("depend", Directive::Depend),
    ("endm", Directive::EndMacro),
    ("error", Directive::Message(MessageKind::Error)),
    ("exitmacro", Directive::ExitMacro),
    ("exitrep", Directive::ExitRep),
    ("fatal", Directive::Message(MessageKind::Fatal)),
    ("include", Directive::Include),
    ("irmacro", Directive::RecursiveMacro(Case::Insensitive)),
    ("line", Directive::Line),
    ("local", Directive::Local),
    ("note", Directive::Message(MessageKind::Note)),
    ("pop", Directive::Pop),
    ("pragma", Directive::Pragma),
    ("push", Directive::Push),
    ("repl", Directive::Replace),
    ("require", Directive::Require),
    ("rmacro", Directive::RecursiveMacro(Case::Sensitive)),
    ("stacksize", Directive::StackSize),
    ("undef", Directive::Undefine),
    ("undefalias", Directive::UndefineAlias),
    ("unimacro", Directive::Unmacro(Case::Insensitive)),
    ("unmacro", Directive::Unmacro(Case::Sensitive)),
    ("use", Directive::Use),
    ("warning", Directive::Message(MessageKind::Warning)),
];

/// The value of the row called `name`.
pub(super) fn look_up<T: Copy>(table: &[(&str, T)], name: &[u8]) -> Option<T> {
    table.iter().find(|row| row.0.as_bytes() == name).map(|row| row.1)
}

impl Condition {
    /// The condition that `suffix` names after `%if`, `%elif` or `%is`.
    pub fn named(suffix: &[u8]) -> Option<Condition> {
        let plain = look_up(TESTS, suffix).map(|test| Condition { test, negated: false });
        plain.or_else(|| Some(Condition { test: look_up(TESTS, suffix.strip_prefix(b"n")?)?, negated: true }))
    }
}

impl Directive {
    /// The directive with this lower-case name, which lacks its `%`.
    pub fn named(name: &[u8]) -> Option<Directive> {
        let definer = |name, case| Some(Directive::Define(look_up(DEFINERS, name)?, case));
        match name {
            [b'i', b'f', suffix @ ..] => Condition::named(suffix).map(Directive::If),
            [b'e', b'l', b'i', b'f', suffix @ ..] => Condition::named(suffix).map(Directive::Elif),
            _ => definer(name, Case::Sensitive)
                .or_else(|| look_up(OTHERS, name))
                .or_else(|| definer(name.strip_prefix(b"i")?, Case::Insensitive)),
        }
    }

    /// The names that a misspelt directive is compared with.
    pub fn spellings() -> Vec<String> {
        let conditions = ["if", "ifn", "elif", "elifn"].map(|stem| TESTS.iter().map(move |row| (stem, row.0)));
        let definers = ["", "i"].map(|stem| DEFINERS.iter().map(move |row| (stem, row.0)));
        let others = OTHERS.iter().map(|row| ("", row.0));
        let all = others.chain(definers.into_iter().flatten()).chain(conditions.into_iter().flatten());
        all.map(|(stem, rest)| format!("%{stem}{rest}")).collect()
    }
}
