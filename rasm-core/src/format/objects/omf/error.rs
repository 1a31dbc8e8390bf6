//! What can go wrong in an OMF object.

causes! {
    pub(super) enum OmfError {
        Alignment { text: String } => "a segment is aligned to a power of two up to 4096, not to `{text}`",
        AlignmentIgnored { value: u64 } => "OMF aligns a segment to at most 4096 bytes, so it is not aligned to {value}",
        NotANumber { text: String, most: u64 } => "`{text}` is not a number from 0 to {most}",
        Ignored { word: String } => "`{word}` is not an attribute of a segment, and is ignored",
        Redeclared { name: String } => "segment `{name}` keeps the attributes that it was first declared with",
        GroupName => "`group` takes a name, and then the names of segments",
        NameTaken { name: String } => "`{name}` is defined twice, as a group or a segment",
        NoSuchMember { group: String, name: String } => "group `{group}` has `{name}` in it, but no segment has that name",
        SeveralGroups { name: String, first: String } =>
            "segment `{name}` is in more than one group; its labels are offsets into `{first}`",
        Import => "`import` takes a symbol, a library, and perhaps the symbol's name or number there",
        Export => "`export` takes a symbol, perhaps its exported name, and then attributes",
        ExportAttribute { word: String } =>
            "`{word}` is not an attribute of an export: choose from `resident`, `nodata`, `parm=N` and a number",
        SymbolAttribute { name: String, text: String } =>
            "`{name}` cannot be `{text}`: OMF takes `wrt` for `extern` and `common`, and `near` or `far` for `common`",
        DefaultFrame { name: String, frame: String } => "`{name}` is declared `wrt {frame}`, which is no segment or group",
        CommonTooLarge { name: String } => "`{name}` is larger than the 4 GiB that OMF can describe",
        Remainder { name: String, size: u64, element: u64 } =>
            "the {size} bytes of `{name}` are cut to a whole number of elements of {element}",
        EntryElsewhere => "`..start` must be an address in one of this file's segments",
        ExportedSegment { name: String } => "`{name}` stands for a segment, so other objects cannot use it",
        NameCut { start: String } => "OMF keeps only the first 255 bytes of the name that starts with `{start}`",
        TooMany { things: &'static str, most: usize } => "an OMF object holds at most {most} {things}",
        GroupTooLarge { name: String } => "group `{name}` has more segments than an OMF record holds",
        RelativeToNumber => "OMF has no relocation from here to a fixed address",
        RelativeToSegment => "a segment is not a place that a distance can be measured to",
        SegmentExtended { bits: u8 } => "a segment has 16 bits, so the rest of this {bits}-bit field is zero",
        AddedToSegment => "what is added to a segment is dropped",
    }
}
