//! What it means that NASM and rasm did this and that with a line.

use std::collections::HashSet;

use iced_x86::CpuidFeature;

use super::batch::Outcome::{self, Crashed, Refused, Taken};
use super::exceptions;
use super::line::Line;
use super::meaning::{Reader, Reading, is_valid};

/// The extensions of which NASM 2.16.03 refuses many valid forms. rasm has them whole.
pub const UNFINISHED: [CpuidFeature; 9] = [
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
    Excepted,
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
            Verdict::Excepted => "other deliberate differences, from exceptions.rs",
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

    /// Whether a line that NASM refuses with `refusal` may be one of NASM 3, given how rasm's bytes read.
    fn is_addition(&self, line: &Line, refusal: &str, reading: Reading) -> bool {
        let is_new_name = refusal.contains("instruction expected") || refusal.starts_with("label");
        let has_vectors = line.operands.iter().any(|operand| operand.value.contains("mm"));
        let is_sound = match reading {
            // An old scalar instruction has gained only APX, which iced-x86 cannot decode.
            Reading::AsWritten | Reading::Loosely => is_new_name || has_vectors || self.is_unfinished(line),
            Reading::Other => has_raw_prefix(line),
            Reading::Invalid | Reading::Unknown => true,
        };
        is_sound && (self.recent.contains(&line.mnemonic) || self.is_unfinished(line))
    }

    fn is_unfinished(&self, line: &Line) -> bool {
        self.reader.belongs_to(&line.mnemonic, &UNFINISHED)
    }

    pub fn judge(&self, line: &Line, bits: u32, nasm: &Outcome, rasm: &Outcome) -> Verdict {
        let verdict = self.compare(line, bits, nasm, rasm);
        let is_excepted = verdict.is_failure() && verdict != Verdict::Crash && exceptions::covers(line, bits, verdict);
        if is_excepted { Verdict::Excepted } else { verdict }
    }

    fn compare(&self, line: &Line, bits: u32, nasm: &Outcome, rasm: &Outcome) -> Verdict {
        let read = |bytes| self.reader.read(line, bytes, bits);
        match (nasm, rasm) {
            (_, Crashed) => Verdict::Crash,
            (Crashed, _) => Verdict::NasmCrash,
            (Refused(_), Refused(_)) => Verdict::BothRefuse,
            (Refused(refusal), Taken { bytes, .. }) if self.is_addition(line, refusal, read(bytes)) => {
                Verdict::Addition
            }
            // A value that is cut, with a warning, no longer decodes to what was written.
            (Refused(refusal), Taken { warning: Some(_), .. })
                if self.is_addition(line, refusal, Reading::AsWritten) =>
            {
                Verdict::Addition
            }
            (Refused(_), Taken { .. }) => Verdict::WronglyTaken,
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
