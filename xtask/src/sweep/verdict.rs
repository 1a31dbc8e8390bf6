//! What it means that NASM and rasm did this and that with a line.

use std::collections::HashSet;

use iced_x86::CpuidFeature;

use super::batch::Outcome::{self, Crashed, Refused, Taken};
use super::line::Line;
use super::meaning::{Reader, Reading, is_valid};

/// The extensions of which NASM 2.16.03 refuses many valid forms. rasm has them whole.
const UNFINISHED: [CpuidFeature; 9] = [
    CpuidFeature::AVX512_4FMAPS,
    CpuidFeature::AVX512_4VNNIW,
    CpuidFeature::AVX512_BF16,
    CpuidFeature::AVX512_FP16,
    CpuidFeature::AVX512_VP2INTERSECT,
    CpuidFeature::AVX_IFMA,
    CpuidFeature::AVX_NE_CONVERT,
    CpuidFeature::SM3,
    CpuidFeature::SM4,
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Same,
    SameUndecoded,
    BothRefuse,
    Addition,
    NasmCrash,
    Corrected,
    Impossible,
    OtherBytes,
    WronglyRefused,
    WronglyTaken,
    Silent,
    BothWrong,
    Crash,
}

impl Verdict {
    pub fn is_failure(self) -> bool {
        self >= Verdict::OtherBytes
    }

    pub fn description(self) -> &'static str {
        match self {
            Verdict::Same => "same bytes, which iced-x86 decodes to the instruction written",
            Verdict::SameUndecoded => "same bytes, which a prefix changes or iced-x86 does not know",
            Verdict::BothRefuse => "refused by both",
            Verdict::Addition => "taken by rasm alone, as additions of NASM 3",
            Verdict::NasmCrash => "NASM crashes",
            Verdict::Corrected => "NASM emits another instruction, and rasm the one written",
            Verdict::Impossible => "NASM emits another instruction, and rasm refuses the line",
            Verdict::OtherBytes => "other bytes",
            Verdict::WronglyRefused => "refused by rasm alone",
            Verdict::WronglyTaken => "refused by NASM alone",
            Verdict::Silent => "NASM warns and rasm does not",
            Verdict::BothWrong => "both emit another instruction than the one written",
            Verdict::Crash => "rasm crashes",
        }
    }
}

pub struct Judge {
    reader: Reader,
    /// The mnemonics that have rows from NASM 3.
    recent: HashSet<String>,
}

impl Judge {
    pub fn new(recent: HashSet<String>) -> Judge {
        Judge { reader: Reader::new(), recent }
    }

    fn has_additions(&self, mnemonic: &str) -> bool {
        self.recent.contains(mnemonic) || self.reader.belongs_to(mnemonic, &UNFINISHED)
    }

    pub fn judge(&self, line: &Line, bits: u32, nasm: &Outcome, rasm: &Outcome) -> Verdict {
        let read = |bytes| self.reader.read(line, bytes, bits);
        match (nasm, rasm) {
            (_, Crashed) => Verdict::Crash,
            (Crashed, _) => Verdict::NasmCrash,
            (Refused(_), Refused(_)) => Verdict::BothRefuse,
            (Refused(_), Taken { bytes, .. }) => {
                let is_sound = has_raw_prefix(line) || read(bytes) != Reading::Other;
                if is_sound && self.has_additions(&line.mnemonic) { Verdict::Addition } else { Verdict::WronglyTaken }
            }
            (Taken { bytes, .. }, Refused(_)) => match read(bytes) {
                Reading::Other | Reading::Invalid => Verdict::Impossible,
                Reading::AsWritten | Reading::Loosely | Reading::Unknown => Verdict::WronglyRefused,
            },
            (Taken { bytes: theirs, .. }, Taken { bytes: ours, .. }) if theirs != ours => {
                let is_corrected = match read(ours) {
                    Reading::AsWritten | Reading::Loosely => {
                        read(theirs) > read(ours) || is_valid(ours, bits) && !is_valid(theirs, bits)
                    }
                    _ => false,
                };
                if is_corrected { Verdict::Corrected } else { Verdict::OtherBytes }
            }
            (Taken { warning: Some(_), .. }, Taken { warning: None, .. }) => Verdict::Silent,
            (Taken { bytes, .. }, Taken { warning, .. }) => match read(bytes) {
                Reading::AsWritten | Reading::Loosely => Verdict::Same,
                Reading::Other if warning.is_none() && !has_raw_prefix(line) => Verdict::BothWrong,
                _ => Verdict::SameUndecoded,
            },
        }
    }
}

/// Such a prefix is emitted as asked, though it may turn the instruction into another: `rep movups` is `movss`.
fn has_raw_prefix(line: &Line) -> bool {
    line.prefixes.iter().any(|prefix| !prefix.contains("vex"))
}
