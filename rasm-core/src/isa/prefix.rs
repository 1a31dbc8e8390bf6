//! Prefixes, and the set of them that one instruction carries.

use super::Register;
use super::vocabulary::words;

words! {
    /// A prefix other than a segment register. Those in braces are never plain words.
    enum Prefix {
        Wait = "wait", Lock = "lock",
        Rep = "rep", Repe = "repe", Repz = "repz", Repne = "repne", Repnz = "repnz",
        Xacquire = "xacquire", Xrelease = "xrelease", Bnd = "bnd", NoBnd = "nobnd",
        O16 = "o16", O32 = "o32", O64 = "o64", Osp = "osp",
        A16 = "a16", A32 = "a32", A64 = "a64", Asp = "asp",
        Rex = "{rex}", Rex2 = "{rex2}", Vex = "{vex}", Vex2 = "{vex2}", Vex3 = "{vex3}", Evex = "{evex}",
        NoFlags = "{nf}", ZeroUpper = "{zu}", Taken = "{pt}", NotTaken = "{pn}",
    }
}

/// The prefixes of an instruction. Two that would fill the same field conflict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Prefixes {
    pub wait: Option<Prefix>,
    pub lock: Option<Prefix>,
    /// A repeat prefix, or one that shares its byte.
    pub repeat: Option<Prefix>,
    pub operand_size: Option<Prefix>,
    pub address_size: Option<Prefix>,
    pub scheme: Option<Prefix>,
    pub no_flags: Option<Prefix>,
    pub zero_upper: Option<Prefix>,
    pub branch_hint: Option<Prefix>,
    pub segment: Option<Register>,
}

impl Prefixes {
    pub const NONE: Prefixes = Prefixes {
        wait: None,
        lock: None,
        repeat: None,
        operand_size: None,
        address_size: None,
        scheme: None,
        no_flags: None,
        zero_upper: None,
        branch_hint: None,
        segment: None,
    };

    #[inline(always)]
    pub fn are_absent(&self) -> bool {
        matches!(*self, Prefixes::NONE)
    }

    /// The field that `prefix` belongs in.
    pub fn field(&mut self, prefix: Prefix) -> &mut Option<Prefix> {
        use Prefix::*;
        match prefix {
            Wait => &mut self.wait,
            Lock => &mut self.lock,
            Rep | Repe | Repz | Repne | Repnz | Xacquire | Xrelease | Bnd | NoBnd => &mut self.repeat,
            O16 | O32 | O64 | Osp => &mut self.operand_size,
            A16 | A32 | A64 | Asp => &mut self.address_size,
            Rex | Rex2 | Vex | Vex2 | Vex3 | Evex => &mut self.scheme,
            NoFlags => &mut self.no_flags,
            ZeroUpper => &mut self.zero_upper,
            Taken | NotTaken => &mut self.branch_hint,
        }
    }
}
