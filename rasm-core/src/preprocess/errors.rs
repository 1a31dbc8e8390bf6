//! What can go wrong in the preprocessor.

causes! {
    pub(super) enum Error {
        Utf16 => "the file is encoded as UTF-16",
        NonBreakingSpace => "this is a non-breaking space (U+00A0), not a space",
        Hash => "a `#` at the start of a line must be followed by a line number",
        BadLineNumber => "`%line` takes a line number, and then optionally `+increment` and a file's name",
        UnknownDirective { name: String } => "`{name}` is not a preprocessor directive",
        Stray { token: String } => "`{token}` has no meaning here",
        Expected { what: &'static str, found: String } => "expected {what}, found {found}",
        Unclosed { opener: &'static str, closer: &'static str } => "this `{opener}` has no `{closer}`",
        Unopened { closer: String, opener: &'static str } => "`{closer}` has no `{opener}` before it",
        Outside { token: String, construct: &'static str } => "`{token}` is not inside {construct}",
        BadParameter { token: String } => "`{token}` is not a macro parameter",
        RangeOutside { token: String, count: usize } => "`{token}` reaches outside the macro's {count} arguments",
        NotCondition { token: String, argument: String } => "`{token}` needs a condition code, but the argument is `{argument}`",
        NoInverse { code: String } => "the condition `{code}` has no inverse",
        NothingToRotate => "the macro has no arguments to rotate",
        CountsReversed { least: usize, most: usize } => "a macro cannot take at least {least} and at most {most} arguments",
        TextAfterBraces => "braces must enclose the whole argument",
        GreedyNotLast => "only the last parameter can be greedy",
        AliasLoop { name: String } => "the alias `{name}` leads back to itself",
        AliasParameters => "an alias cannot have parameters",
        NoContext { token: String } => "`{token}` needs a context, but none is left from `%push`",
        ShallowContext { token: String, depth: usize } => "`{token}` reaches below the {depth} contexts that were pushed",
        WrongContext { expected: String, found: String } => "the innermost context is {found}, not `{expected}`",
        UnknownPackage { name: String } => "there is no macro package `{name}`",
        UnknownClearing { name: String } => "`%clear` does not know `{name}`",
        BadBase { base: i64 } => "`%num` takes a base from 2 to 64, or -2, -8, -10 or -16, not {base}",
        NotHexadecimal { text: String } => "`{text}` is not hexadecimal",
        NoMacroToMap { name: String, count: usize } => "there is no single-line macro `{name}` that takes {count} arguments",
        UnevenGroups { count: usize, group: usize } => "{count} arguments do not make groups of {group}",
        NestedTooDeeply { depth: usize } => "arguments that must be evaluated nest more than {depth} deep",
        User { text: String } => "{text}",
    }
}

causes! {
    pub(super) enum Warning {
        CommentBackslash => "this comment ends in a backslash, so the next line is part of it",
        Trailing { token: String } => "`{token}` and the rest of the line are ignored",
        AfterElse { directive: String } => "`{directive}` follows an `%else`, so its lines are never assembled",
        NegativeCount { count: i64 } => "the count is {count}, so nothing is repeated",
        OpenIndirection => "this `%[` has no `]`",
        OpenString => "the string has no closing quote",
        UnsetVariable { name: String } => "the environment variable `{name}` is not set",
        ArgumentCount { name: String, count: usize } => "no macro `{name}` takes {count} argument(s), so it is not expanded",
        EmptyArgument { name: String } => "`{name}` treats this empty last argument as NASM did before 2.15",
        SurplusDefaults { name: String } => "`{name}` has more defaults than optional parameters",
        Redefined { name: String } => "`{name}` hides an earlier macro that takes the same number of arguments",
        CaseShadowed { name: String } => "`{name}` hides a macro that differs in whether it ignores case",
        GreedyShadowed { name: String } => "`{name}` hides a macro with a greedy parameter",
        ParametersDiffer { name: String } => "`{name}` is defined both with and without parameters",
        SelectorOutside { selector: i64, count: usize } => "`%sel` has no choice {selector} among its {count}",
        BadPragma => "this pragma's value is not understood",
    }
}
