//! What can go wrong in a COFF object.

causes! {
    pub(super) enum CoffError {
        WindowsOnly { word: String } => "plain COFF has no `{word}` sections; the win32 and win64 formats do",
        AlignmentTooLarge { value: u64, most: u64 } => "COFF aligns a section to at most {most} bytes, not {value}",
        NameCut { name: String } => "plain COFF keeps only the first 8 bytes of the section name `{name}`",
        NamesTooLong => "the names of the sections are longer in all than COFF can address",
        Redeclared { name: String } => "section `{name}` keeps the attributes that it was first declared with",
        Comdat => "`comdat=` takes a selection from 1 up, a colon and a name, as in `comdat=2:main`",
        NoLeader { name: String } => "this section is associated with `{name}`, but no COMDAT section has that name",
        Export => "`export` takes one name",
        Handler { name: String } => "`safeseh` needs a label or an external symbol, and `{name}` is neither",
        SymbolAttribute { text: String } => "`{text}` is not allowed here: a COFF symbol can be `function` or `data`",
        NoSymbolAt => "`wrt ..symtab` needs a symbol by itself, with nothing added",
        TooManyRelocations { name: String } => "section `{name}` has more than the 65535 relocations of plain COFF",
        RelativeToNumber => "win32 has no relocation from here to a fixed address",
    }
}
