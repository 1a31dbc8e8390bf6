//! What can go wrong in a flat binary.

causes! {
    pub(super) enum BinError {
        OriginChanged { earlier: u64 } => "the origin has already been set to {earlier:#x}",
        MissingValue { attribute: &'static str } => "`{attribute}=` needs a value right after it, with no space",
        Changed { attribute: &'static str, earlier: u64 } => "this section already has `{attribute}={earlier:#x}`",
        Exclusive { prefix: &'static str } => "a section cannot have both `{prefix}start=` and `{prefix}follows=`",
        Misaligned { prefix: &'static str, start: u64, alignment: u64 } =>
            "`{prefix}start={start:#x}` is not a multiple of `{prefix}align={alignment}`",
        TypeChanged { name: String, earlier: &'static str } => "section `{name}` is already `{earlier}`",
        MixedAddresses { name: String } =>
            "section `{name}` takes no room in the file, so it cannot have both real and virtual attributes",
        UnknownSection { name: String, target: String } => "section `{name}` follows `{target}`, which does not exist",
        FollowsNobits { name: String, target: String } =>
            "section `{name}` cannot follow `{target}`, which takes no room in the file",
        SharedPredecessor { first: String, second: String, target: String } =>
            "sections `{first}` and `{second}` both follow `{target}`",
        Circular { name: String } => "section `{name}` follows itself, directly or through other sections",
        BeforeOrigin { name: String, start: u64, origin: u64 } =>
            "section `{name}` starts at {start:#x}, before the origin {origin:#x}",
        Overlap { first: String, end: u64, second: String, start: u64 } =>
            "section `{second}` starts at {start:#x}, but section `{first}` only ends at {end:#x}",
        PastRecords { name: String } => "section `{name}` ends past the 4 GiB that this format can address",
        External { name: String } => "`{name}` is external, and a flat binary is never linked",
        Common { name: String } => "`{name}` is a common symbol, and a flat binary is never linked",
    }
}
