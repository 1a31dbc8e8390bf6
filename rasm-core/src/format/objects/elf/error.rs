//! What can go wrong in an ELF object.

causes! {
    pub(super) enum ElfError {
        OsAbi => "`osabi` takes a number from 0 to 255",
        ReservedSection { name: String } => "the section name `{name}` is reserved for the object's own tables",
        Redeclared { name: String } => "section `{name}` keeps the attributes that it was first declared with",
        MissingAlignment => "`align` needs a value, as in `align=16`",
        PartlyRead { text: String, value: u64 } => "`{text}` is taken as {value}: only a plain number counts here",
        MergeWithoutSize => "`merge` needs the size of an entry, such as `dword`, or `strings`",
        LocalBinding { name: String, word: String } => "`{name}` is not global, so it cannot be `{word}`",
        NoGlobalSymbol { wrt: &'static str } => "`wrt {wrt}` needs a global or external symbol",
        DistanceToNumber => "the distance to a plain number gets no relocation in this format, so it misses its target",
        OffsetFromSymbol { wrt: &'static str } => "`wrt {wrt}` needs a symbol by itself, with nothing added",
    }
}
