//! Where the table and iced-x86 differ on purpose.

use crate::table::fact_words::Extension;

/// The extensions that iced-x86 1.21 cannot decode.
pub const UNKNOWN_TO_ICED: &[Extension] = {
    use Extension::*;
    &[Apx, Avx102, Avx512Bmm, Movrs, MsrImm, UserMsr, AmxFp8, AmxMovrs, AmxAvx512, AmxTf32, AmxTranspose]
};

#[derive(Clone, Copy, PartialEq)]
pub enum Aspect {
    Existence,
    Uses,
    Flow,
    Extensions,
}

pub struct Excuse {
    pub reason: &'static str,
    aspects: &'static [Aspect],
    pub mnemonics: &'static str,
}

impl Excuse {
    pub fn covers(&self, mnemonic: &str, aspect: Aspect) -> bool {
        self.aspects.contains(&aspect) && self.mnemonics.split_whitespace().any(|name| name == mnemonic)
    }
}

pub const EXCUSES: &[Excuse] = &[
    Excuse {
        reason: "save or load vector registers, which iced-x86 does not list",
        aspects: &[Aspect::Uses],
        mnemonics: "fxsave fxsave64 fxrstor fxrstor64 xsave xsave64 xsavec xsavec64 xsaveopt xsaveopt64 xsaves xsaves64
            xrstor xrstor64 xrstors xrstors64",
    },
    Excuse {
        reason: "can leave some or all of their destination as it was, and so read it",
        aspects: &[Aspect::Uses],
        mnemonics: "movss movsd insertq rdsspd rdsspq xchg",
    },
    Excuse {
        reason: "use registers that depend on a leaf or on other software, or replace the processor's whole state",
        aspects: &[Aspect::Uses, Aspect::Flow, Aspect::Extensions],
        mnemonics: "getsec seamcall seamops seamret tdcall vmrun skinit loadall loadall286",
    },
    Excuse {
        reason: "can move the pointer to their initialisation vector",
        aspects: &[Aspect::Uses],
        mnemonics: "xcryptcbc xcryptcfb xcryptctr xcryptofb",
    },
    Excuse {
        reason: "came later than iced-x86 says: `paddq` with SSE2, and the others after the first x86-64 processors",
        aspects: &[Aspect::Extensions],
        mnemonics: "paddq lahf sahf",
    },
    Excuse {
        reason: "are NASM's, but no instruction of today's processors",
        aspects: &[Aspect::Existence],
        mnemonics: "pop ud0 ud1 ud2b vfmaddcph vfmaddcsh vfcmaddcph vfcmaddcsh vfmulcph vfmulcsh vfcmulcph vfcmulcsh
            vfmulcpch vfcmulcpch",
    },
];
