//! Warning classes, under NASM's names, and which of them are on.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ClassSetting {
    pub enabled: bool,
    pub is_error: bool,
}

const OFF: ClassSetting = ClassSetting { enabled: false, is_error: false };
const ON: ClassSetting = ClassSetting { enabled: true, is_error: false };
const ERROR: ClassSetting = ClassSetting { enabled: true, is_error: true };

macro_rules! classes {
    ($($variant:ident = $name:literal, $default:ident;)*) => {
        /// A kind of warning that `-w` and `[warning]` can turn on or off.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum WarningClass {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        const CLASSES: &[&str] = &[$($name),*];
        const DEFAULTS: Warnings = Warnings([$($default),*]);
    };
}

classes! {
    CommentBackslash = "comment-backslash", ON;
    DbEmpty = "db-empty", ON;
    EaAbsolute = "ea-absolute", ON;
    EaDispsize = "ea-dispsize", ON;
    FloatDenorm = "float-denorm", OFF;
    FloatOverflow = "float-overflow", ON;
    FloatToolong = "float-toolong", ON;
    FloatUnderflow = "float-underflow", OFF;
    Forward = "forward", ON;
    LabelOrphan = "label-orphan", ON;
    LabelRedef = "label-redef", OFF;
    LabelRedefLate = "label-redef-late", ERROR;
    NumberOverflow = "number-overflow", ON;
    ObsoleteNop = "obsolete-nop", ON;
    ObsoleteRemoved = "obsolete-removed", ON;
    ObsoleteValid = "obsolete-valid", ON;
    Other = "other", ON;
    Phase = "phase", OFF;
    PpElseElif = "pp-else-elif", ON;
    PpElseElse = "pp-else-else", ON;
    PpEmptyBraces = "pp-empty-braces", ON;
    PpEnvironment = "pp-environment", ON;
    PpMacroDefCaseSingle = "pp-macro-def-case-single", ON;
    PpMacroDefGreedySingle = "pp-macro-def-greedy-single", ON;
    PpMacroDefParamSingle = "pp-macro-def-param-single", ERROR;
    PpMacroDefaults = "pp-macro-defaults", ON;
    PpMacroParamsLegacy = "pp-macro-params-legacy", ON;
    PpMacroParamsMulti = "pp-macro-params-multi", ON;
    PpMacroParamsSingle = "pp-macro-params-single", ON;
    PpMacroRedefMulti = "pp-macro-redef-multi", ON;
    PpOpenBraces = "pp-open-braces", ON;
    PpOpenBrackets = "pp-open-brackets", ON;
    PpOpenString = "pp-open-string", ON;
    PpRepNegative = "pp-rep-negative", ON;
    PpSelRange = "pp-sel-range", ON;
    PpTrailing = "pp-trailing", ON;
    PragmaBad = "pragma-bad", OFF;
    PragmaEmpty = "pragma-empty", OFF;
    PragmaNa = "pragma-na", OFF;
    PragmaUnknown = "pragma-unknown", OFF;
    PrefixBnd = "prefix-bnd", ON;
    PrefixHle = "prefix-hle", ON;
    PrefixLockError = "prefix-lock-error", ON;
    PrefixLockXchg = "prefix-lock-xchg", ON;
    PrefixOpsize = "prefix-opsize", ON;
    PrefixSeg = "prefix-seg", ON;
    Ptr = "ptr", ON;
    Regsize = "regsize", ON;
    RelocAbsByte = "reloc-abs-byte", OFF;
    RelocAbsDword = "reloc-abs-dword", OFF;
    RelocAbsQword = "reloc-abs-qword", OFF;
    RelocAbsWord = "reloc-abs-word", OFF;
    RelocRelByte = "reloc-rel-byte", OFF;
    RelocRelDword = "reloc-rel-dword", OFF;
    RelocRelQword = "reloc-rel-qword", OFF;
    RelocRelWord = "reloc-rel-word", OFF;
    Suspect = "suspect", ON;
    UnknownWarning = "unknown-warning", OFF;
    User = "user", ON;
    WarnStackEmpty = "warn-stack-empty", ON;
    Zeroing = "zeroing", ON;
    ZextReloc = "zext-reloc", ON;
    Abi = "abi", OFF;
    Unwind = "unwind", OFF;
    Vzeroupper = "vzeroupper", OFF;
}

impl WarningClass {
    /// The name that `-w` takes.
    pub fn name(self) -> &'static str {
        CLASSES[self as usize]
    }
}

/// The classes that NASM lacks. A plain `-Werror` spares them, so that it fails no source that NASM takes.
const OWN_CLASSES: [&str; 2] = ["comment-backslash", "suspect"];

/// The classes that only their own names turn on, since much code breaks a calling convention on purpose.
const FRAME_CLASSES: [&str; 3] = ["abi", "unwind", "vzeroupper"];

/// Names that earlier NASM releases used, with today's.
const ALIASES: &[(&str, &str)] = &[
    ("bad-pragma", "pragma-bad"),
    ("bnd", "prefix-bnd"),
    ("environment", "pp-environment"),
    ("hle", "prefix-hle"),
    ("lock", "prefix-lock"),
    ("macro-def-case-single", "pp-macro-def-case-single"),
    ("macro-def-greedy-single", "pp-macro-def-greedy-single"),
    ("macro-def-param-single", "pp-macro-def-param-single"),
    ("macro-defaults", "pp-macro-defaults"),
    ("macro-params", "pp-macro-params"),
    ("macro-params-legacy", "pp-macro-params-legacy"),
    ("macro-params-multi", "pp-macro-params-multi"),
    ("macro-params-single", "pp-macro-params-single"),
    ("negative-rep", "pp-rep-negative"),
    ("not-my-pragma", "pragma-na"),
    ("orphan-labels", "label-orphan"),
    ("unknown-pragma", "pragma-unknown"),
];

causes! {
    pub(crate) enum WarningControlError {
        Unknown { name: String } => "`{name}` is not a warning class",
    }
}

/// The setting of every class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Warnings([ClassSetting; CLASSES.len()]);

impl Default for Warnings {
    fn default() -> Self {
        DEFAULTS
    }
}

impl Warnings {
    pub(super) fn get(&self, class: WarningClass) -> ClassSetting {
        self.0[class as usize]
    }

    pub fn is_enabled(&self, class: WarningClass) -> bool {
        self.get(class).enabled
    }

    /// Applies a control such as `+all`, `no-label-orphan`, `error=float` or `*user`, where `*` goes back to `initial`.
    pub fn apply(&mut self, control: &str, initial: &Warnings) -> Result<(), WarningControlError> {
        let control = control.trim().to_ascii_lowercase();
        let (switch, rest) = [("+", Some(true)), ("-", Some(false)), ("no-", Some(false)), ("*", None)]
            .into_iter()
            .find_map(|(mark, switch)| Some((switch, control.strip_prefix(mark)?.trim_start())))
            .unwrap_or(if control == "none" { (Some(false), "all") } else { (Some(true), &control) });
        let promoted = if rest == "error" { Some("all") } else { rest.strip_prefix("error=") };
        let group = promoted.unwrap_or(rest);
        let group = ALIASES.iter().find(|alias| alias.0 == group).map_or(group, |alias| alias.1);

        let mut known = false;
        for (index, name) in CLASSES.iter().enumerate() {
            let is_spared = switch == Some(true)
                && if promoted.is_some() { OWN_CLASSES.contains(name) } else { FRAME_CLASSES.contains(name) };
            let is_named = name.strip_prefix(group).is_some_and(|tail| tail.is_empty() || tail.starts_with('-'));
            if is_named || group == "all" && !is_spared {
                known = true;
                let (setting, initial) = (&mut self.0[index], initial.0[index]);
                match promoted {
                    Some(_) => setting.is_error = switch.unwrap_or(initial.is_error),
                    None => setting.enabled = switch.unwrap_or(initial.enabled),
                }
            }
        }
        if known { Ok(()) } else { Err(WarningControlError::Unknown { name: group.into() }) }
    }
}
