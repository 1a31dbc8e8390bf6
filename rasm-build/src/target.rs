//! Chooses the object format for a Rust target.

use std::env;

use rasm_core::{Format, Options};

use crate::cargo::Cargo;
use crate::error::{Cause, Error};

/// The oldest macOS that rustc builds x86 programs for.
const OLDEST_MACOS: [u8; 3] = [10, 12, 0];
/// The first release of iOS whose programs run on macOS.
const OLDEST_CATALYST: [u8; 3] = [13, 1, 0];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Machine {
    X86,
    /// x86-64 with 32-bit pointers.
    X32,
    X64,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum System {
    Msvc,
    /// Cygwin too.
    MinGw,
    Uefi,
    MacOs,
    Catalyst,
    /// The simulators of Apple's other systems.
    OtherApple,
    /// illumos too.
    Solaris,
    Elf,
}

pub(crate) struct Target {
    pub name: String,
    pub has_os: bool,
    machine: Machine,
    system: System,
}

impl Target {
    /// The target called `name`, or else Cargo's.
    pub fn new(name: Option<&str>) -> Result<Target, Error> {
        let cargo_target = env::var("TARGET").ok();
        let name = name.or(cargo_target.as_deref()).ok_or(Cause::Unset { variable: "TARGET", method: "target" })?;
        // A custom target can have any name, so Cargo's description of it comes first.
        let described = if cargo_target.as_deref() == Some(name) { described_by_cargo() } else { None };
        Ok(Target::from_triple(name, described.as_deref().unwrap_or(name)))
    }

    fn from_triple(name: &str, triple: &str) -> Target {
        let (architecture, rest) = triple.split_once('-').unwrap_or((triple, ""));
        let has = |word| rest.split('-').any(|part| part == word);
        let machine = match architecture {
            "x86" | "i386" | "i486" | "i586" | "i686" => Machine::X86,
            "x86_64" if rest.ends_with("x32") => Machine::X32,
            "x86_64" | "x86_64h" => Machine::X64,
            _ => Machine::Other,
        };
        let system = if has("msvc") {
            System::Msvc
        } else if has("windows") || has("cygwin") {
            System::MinGw
        } else if has("uefi") {
            System::Uefi
        } else if has("macabi") {
            System::Catalyst
        } else if has("darwin") || has("macos") {
            System::MacOs
        } else if has("apple") {
            System::OtherApple
        } else if has("solaris") || has("illumos") {
            System::Solaris
        } else {
            System::Elf
        };
        Target { name: name.into(), has_os: !has("none") && system != System::Uefi, machine, system }
    }

    /// The format of its objects, if it is an x86 target.
    pub fn format(&self) -> Option<Format> {
        let [x86, x32, x64] = match self.system {
            System::Elf | System::Solaris => [Format::Elf32, Format::Elfx32, Format::Elf64],
            System::Msvc | System::MinGw | System::Uefi => [Format::Win32, Format::Win64, Format::Win64],
            System::MacOs | System::Catalyst | System::OtherApple => {
                [Format::Macho32, Format::Macho64, Format::Macho64]
            }
        };
        match self.machine {
            Machine::X86 => Some(x86),
            Machine::X32 => Some(x32),
            Machine::X64 => Some(x64),
            Machine::Other => None,
        }
    }

    pub fn is_mingw(&self) -> bool {
        self.system == System::MinGw
    }

    /// Whether the host's own `ar` can index the target's objects, and `cc` would give it flags that it takes.
    pub fn suits_host_archiver(&self) -> bool {
        match self.system {
            System::Msvc | System::Uefi => false,
            System::MinGw => cfg!(any(windows, target_os = "cygwin")),
            System::MacOs | System::Catalyst | System::OtherApple => cfg!(target_vendor = "apple"),
            System::Elf | System::Solaris => !cfg!(any(windows, target_os = "cygwin", target_vendor = "apple")),
        }
    }

    /// The name of the file that rustc looks for, given the name of a static library.
    pub fn library_file(&self, name: &str) -> String {
        if self.system == System::Msvc { format!("{name}.lib") } else { format!("lib{name}.a") }
    }

    /// The settings that the target's linker wants of an object in `format`.
    pub fn options(&self, format: Format, keep_sections: bool, cargo: Cargo) -> Result<Options, Error> {
        let mut options = Options::new(format);
        options.keep_sections(keep_sections).mingw(self.is_mingw());
        match self.system {
            // A simulator refuses objects that are marked for macOS.
            System::OtherApple if is_mach_o(format) => &mut options,
            System::Catalyst if is_mach_o(format) => {
                let [major, minor, patch] = deployment_target("IPHONEOS_DEPLOYMENT_TARGET", OLDEST_CATALYST, cargo)?;
                options.before(format!("[pragma macho build_version macCatalyst, {major}, {minor}, {patch}]"))
            }
            System::MacOs => options.linker_marks(deployment_target("MACOSX_DEPLOYMENT_TARGET", OLDEST_MACOS, cargo)?),
            // The OS ABI decides which flag keeps a section.
            System::Solaris if is_elf(format) && keep_sections => {
                options.before("[osabi 6]").linker_marks(OLDEST_MACOS)
            }
            _ => options.linker_marks(OLDEST_MACOS),
        };
        Ok(options)
    }
}

fn deployment_target(variable: &'static str, oldest: [u8; 3], cargo: Cargo) -> Result<[u8; 3], Error> {
    let Some(value) = cargo.variable(variable) else { return Ok(oldest) };
    match parse_version(&value) {
        Some(version) => Ok(version.max(oldest)),
        None => Err(Cause::Malformed { variable, value, expected: "a version such as 11.0" }.into()),
    }
}

pub(crate) fn is_elf(format: Format) -> bool {
    matches!(format, Format::Elf | Format::Elf32 | Format::Elfx32 | Format::Elf64)
}

pub(crate) fn is_mach_o(format: Format) -> bool {
    matches!(format, Format::Macho | Format::Macho32 | Format::Macho64)
}

/// Whether C and Rust names start with an underscore in this format.
pub(crate) fn has_underscores(format: Format) -> bool {
    is_mach_o(format) || matches!(format, Format::Coff | Format::Win | Format::Win32)
}

/// Cargo's target as a triple, put together from its `cfg` values.
fn described_by_cargo() -> Option<String> {
    let value = |key| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    let architecture = env::var("CARGO_CFG_TARGET_ARCH").ok()?;
    let system = ["VENDOR", "OS", "ENV", "ABI"].map(value).join("-");
    Some(format!("{architecture}-{system}-x{}", value("POINTER_WIDTH")))
}

fn parse_version(text: &str) -> Option<[u8; 3]> {
    let mut version = [0; 3];
    for (index, part) in text.split('.').enumerate() {
        *version.get_mut(index)? = part.parse().ok()?;
    }
    Some(version)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargos_description_decides_for_a_custom_target() {
        let format = |triple| Target::from_triple("my-kernel", triple).format();
        assert_eq!(format("x86_64-unknown-none--x64"), Some(Format::Elf64));
        assert_eq!(format("x86_64-unknown-linux-gnu-x32"), Some(Format::Elfx32));
        assert_eq!(format("x86-unknown-none--x32"), Some(Format::Elf32));
        assert_eq!(format("x86_64-apple-macos--x64"), Some(Format::Macho64));
        assert_eq!(format("aarch64-apple-macos--x64"), None);
    }

    #[test]
    fn a_version_has_up_to_three_numbers() {
        assert_eq!(parse_version("11"), Some([11, 0, 0]));
        assert_eq!(parse_version("10.15.7"), Some([10, 15, 7]));
        assert_eq!(parse_version("1.2.3.4"), None);
        assert_eq!(parse_version("big sur"), None);
    }
}
