//! The `cpu` directive: which instructions are allowed, and which encodings.

use super::vocabulary::words;
use super::{Bits, Extension, Form, Level, Scheme};
use crate::diagnostic::Problem;

causes! {
    enum CpuError {
        Unknown { name: String } => "`{name}` is not a processor or an encoding flag",
    }
}

words! {
    /// The microarchitecture levels of the x86-64 psABI, each of which is a set of extensions.
    enum Baseline { V1 = "x86-64-v1", V2 = "x86-64-v2", V3 = "x86-64-v3", V4 = "x86-64-v4" }
}

impl Baseline {
    fn has(self, extension: Extension) -> bool {
        extension
            <= match self {
                Baseline::V1 => Extension::Sse2,
                Baseline::V2 => Extension::Sse42,
                Baseline::V3 => Extension::Avx2,
                Baseline::V4 => Extension::Avx512Vl,
            }
    }

    /// The extensions that `form` needs beyond this level.
    pub fn lacks(self, form: Form, bits: Bits) -> impl Iterator<Item = Extension> {
        // `endbr64` and its like took opcodes that every processor runs as no-ops.
        let is_hint = form.scheme() == Scheme::Legacy && matches!((form.map(), form.opcode()), (1, 0x18..=0x1F));
        form.facts().extensions().filter(move |&extension| {
            !(self.has(extension) || is_hint || extension == Extension::LahfSahf && bits != Bits::B64)
        })
    }
}

/// The processor that code is assembled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cpu {
    pub level: Level,
    pub baseline: Option<Baseline>,
    pub vex: bool,
    pub evex: bool,
    /// VEX forms that are newer than their EVEX twins are taken without `{vex}`.
    pub late_vex: bool,
}

impl Default for Cpu {
    fn default() -> Self {
        Cpu { level: Level::Future, baseline: None, vex: true, evex: true, late_vex: false }
    }
}

impl Cpu {
    pub fn name(self) -> &'static str {
        self.baseline.map_or(self.level.name(), Baseline::name)
    }

    pub fn has_apx(self) -> bool {
        self.level == Level::Future && self.baseline.is_none()
    }

    #[inline(always)]
    pub fn runs(self, form: Form, bits: Bits) -> bool {
        match self.baseline {
            None => form.level() as u8 <= self.level as u8,
            Some(baseline) => baseline.lacks(form, bits).next().is_none(),
        }
    }

    /// Applies arguments such as `386` or `x64,-evex`. A sign holds until the next one; a processor resets the flags.
    pub fn apply(&mut self, arguments: &[u8]) -> Result<(), Problem> {
        let arguments = String::from_utf8_lossy(arguments).to_ascii_lowercase();
        let mut switch = Some(true);
        for argument in arguments.split([',', ' ', '\t']).filter(|argument| !argument.is_empty()) {
            let name = argument.trim_start_matches(['+', '-', '*']);
            if let Some(sign) = argument[..argument.len() - name.len()].chars().last() {
                switch = (sign != '*').then_some(sign == '+');
            }
            let (flag, switch) = name.strip_prefix("no").map_or((name, switch), |flag| (flag, switch.map(|on| !on)));
            match flag {
                "vex" => self.vex = switch.unwrap_or(true),
                "evex" => self.evex = switch.unwrap_or(true),
                "latevex" => self.late_vex = switch.unwrap_or(false),
                "all" | "any" => *self = Cpu { late_vex: true, ..Cpu::default() },
                _ => {
                    *self = match Baseline::named(name.as_bytes()) {
                        None => Cpu { level: level(name)?, ..Cpu::default() },
                        baseline => Cpu { baseline, ..Cpu::default() },
                    }
                }
            }
        }
        Ok(())
    }
}

fn level(name: &str) -> Result<Level, Problem> {
    Ok(match name {
        "586" => Level::Pentium,
        "686" | "ppro" | "pentiumpro" | "p2" => Level::P6,
        "p3" => Level::Katmai,
        "p4" => Level::Willamette,
        "x86-64" => Level::X64,
        "default" | "ivybridge" | "ia64" | "ia-64" | "itanium" | "itanic" | "merced" => Level::Future,
        _ => Level::named(name.as_bytes()).filter(|&level| level != Level::Future).ok_or_else(|| {
            Problem::error(CpuError::Unknown { name: name.into() })
                .help("the processors are 8086, 186, 286, 386, 486, 586, 686, p3, p4, prescott, x64, ia64 and default")
                .help("`x86-64-v1` to `x86-64-v4` are the levels that compilers know by those names")
        })?,
    })
}
