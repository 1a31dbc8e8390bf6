//! The target that a call is compiled for, in the two words that the `rasm` crate gives.

use proc_macro2::Ident;
use rasm_core::embed::{Container, Linker, SourceKind};
use syn::parse::{Parse, ParseStream};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Machine {
    X86,
    /// x86-64 with 32-bit pointers.
    X32,
    X86_64,
    Other,
}

#[derive(Clone, Copy)]
pub struct Target {
    pub container: Container,
    /// Whether an ELF program runs under an operating system, which may load it at any address.
    pub is_hosted: bool,
    pub machine: Machine,
}

impl Parse for Target {
    fn parse(stream: ParseStream<'_>) -> syn::Result<Self> {
        let (system, machine): (Ident, Ident) = (stream.parse()?, stream.parse()?);
        let container = match system.to_string().as_str() {
            "coff" => Container::Coff,
            "macho" => Container::MachO,
            _ => Container::Elf,
        };
        let machine = match machine.to_string().as_str() {
            "x86" => Machine::X86,
            "x32" => Machine::X32,
            "x86_64" => Machine::X86_64,
            _ => Machine::Other,
        };
        Ok(Target { container, is_hosted: system == "hosted_elf", machine })
    }
}

impl Target {
    pub fn bits(self) -> u32 {
        if self.machine == Machine::X86 { 32 } else { 64 }
    }

    pub fn pointer_size(self) -> u8 {
        if matches!(self.machine, Machine::X86 | Machine::X32) { 4 } else { 8 }
    }

    pub fn linker(self, scope: SourceKind) -> Linker {
        Linker { container: self.container, is_64_bit: self.bits() == 64, pointer_size: self.pointer_size(), scope }
    }

    /// What `__?OUTPUT_FORMAT?__` gives.
    pub fn format_name(self) -> String {
        match self.container {
            Container::Elf if self.machine == Machine::X32 => "elfx32".into(),
            Container::Elf => format!("elf{}", self.bits()),
            Container::Coff => format!("win{}", self.bits()),
            Container::MachO => format!("macho{}", self.bits()),
        }
    }

    /// What C puts before a name.
    pub fn symbol_prefix(self) -> &'static str {
        match (self.container, self.machine) {
            (Container::MachO, _) | (Container::Coff, Machine::X86) => "_",
            (Container::Elf | Container::Coff, _) => "",
        }
    }
}
