//! What can go wrong in a Mach-O object.

causes! {
    pub(super) enum MachoError {
        UnknownSection { name: String } => "Mach-O has no section called `{name}`",
        NameLength { name: String } => "the name of a Mach-O segment or section has 1 to 16 bytes, unlike `{name}`",
        Redeclared { name: String } => "section `{name}` was first declared to hold something else",
        SymbolAttribute { text: String } =>
            "`{text}` is not allowed here: a Mach-O symbol can be `function` or `data`, and a global one `private_extern`",
        TakesNoArguments => "`subsections_via_symbols` takes no arguments",
        UnknownPlatform { name: String } => "`{name}` is not one of Apple's platforms, such as `macos` or `ios`",
        BuildVersion => "`build_version` takes a platform and two or three decimal numbers, as in `macos, 11, 0`",
        NotALabel { name: String } => "`no_dead_strip` needs a label, and `{name}` is not one",
        NoSymbolBefore => "Mach-O needs a label at or before this address to refer to it by",
        NoSymbolAt { wrt: &'static str } => "`wrt {wrt}` needs a symbol by itself, with nothing added",
        AddressSpace { name: String } => "section `{name}` ends past the last address",
    }
}
