//! The `cpu` directive: which instructions are allowed, and which encodings.

use super::Level;
use crate::diagnostic::Problem;

causes! {
    enum CpuError {
        Unknown { name: String } => "`{name}` is not a processor or an encoding flag",
    }
}

/// The processor that code is assembled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cpu {
    pub level: Level,
    pub vex: bool,
    pub evex: bool,
    /// VEX forms that are newer than their EVEX twins are taken without `{vex}`.
    pub late_vex: bool,
}

impl Default for Cpu {
    fn default() -> Self {
        Cpu { level: Level::Future, vex: true, evex: true, late_vex: false }
    }
}

impl Cpu {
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
                _ => *self = Cpu { level: level(name)?, ..Cpu::default() },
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
        })?,
    })
}
