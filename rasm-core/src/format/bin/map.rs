//! The report that `[map]` asks for: where the sections and symbols went, in NASM's columns.

use std::fmt::{Result, Write};
use std::path::{Path, PathBuf};

use super::attributes::SectionAttributes;
use super::place::Placement;
use crate::format::error::show;
use crate::format::words::words;
use crate::module::{Module, Place, Section, SectionKind};

/// What the `[map]` directives have asked for.
#[derive(Default)]
pub(super) struct MapRequest {
    summary: bool,
    details: bool,
    symbols: bool,
    destination: Option<PathBuf>,
}

impl MapRequest {
    pub fn add(&mut self, arguments: &[u8]) {
        for word in words(arguments) {
            match &word.to_ascii_lowercase()[..] {
                b"all" => (self.summary, self.details, self.symbols) = (true, true, true),
                b"brief" => self.summary = true,
                b"sections" | b"segments" => (self.summary, self.details) = (true, true),
                b"symbols" => self.symbols = true,
                stream @ (b"stdout" | b"stderr") => _ = self.destination.get_or_insert(show(stream).into()),
                _ => _ = self.destination.get_or_insert(show(word).into()),
            }
        }
        self.summary |= !self.symbols;
    }

    /// The destination and the text.
    pub fn write(
        self,
        source: &Path,
        module: &Module,
        attributes: &[SectionAttributes],
        placement: &Placement,
    ) -> (PathBuf, Vec<u8>) {
        let nobits = (0..module.sections.len()).filter(|&index| module.sections[index].kind == SectionKind::Zeroed);
        let order = placement.order.iter().copied().chain(nobits).collect();
        let mut map = MapFile { text: String::new(), module, placement, order };
        map.write(&self, source, attributes).expect("a string takes any text");
        (self.destination.unwrap_or("stdout".into()), map.text.into())
    }
}

struct MapFile<'a> {
    text: String,
    module: &'a Module,
    placement: &'a Placement,
    order: Vec<usize>,
}

fn class(section: &Section) -> &'static str {
    if section.kind == SectionKind::Zeroed { "nobits" } else { "progbits" }
}

fn heading(text: &mut String, title: &str) -> Result {
    writeln!(text, "\n{:-<79}\n", format!("{title} "))
}

impl MapFile<'_> {
    fn write(&mut self, request: &MapRequest, source: &Path, attributes: &[SectionAttributes]) -> Result {
        heading(&mut self.text, "- Map file")?;
        writeln!(self.text, "Source file:  {}", source.display())?;
        if request.summary {
            self.summary()?;
        }
        if request.details {
            self.details(attributes)?;
        }
        if request.symbols { self.symbols() } else { Ok(()) }
    }

    fn summary(&mut self) -> Result {
        heading(&mut self.text, "-- Program origin")?;
        writeln!(self.text, "{:08X}", self.placement.origin)?;
        heading(&mut self.text, "-- Sections (summary)")?;
        writeln!(self.text, "{:18}{:18}{:18}{:10}{:10}Name", "Vstart", "Start", "Stop", "Length", "Class")?;
        for &index in &self.order {
            let (section, start) = (&self.module.sections[index], self.placement.starts[index]);
            let (address, size) = (section.address.unwrap_or(start), section.size);
            let (stop, class, name) = (start.wrapping_add(size), class(section), show(&section.name));
            writeln!(self.text, "{address:16X}  {start:16X}  {stop:16X}  {size:08X}  {class:10}{name}")?;
        }
        Ok(())
    }

    fn details(&mut self, attributes: &[SectionAttributes]) -> Result {
        heading(&mut self.text, "-- Sections (detailed)")?;
        let number = |value: u64| format!("{value:16X}");
        for &index in &self.order {
            let (section, SectionAttributes { real, r#virtual, .. }) =
                (&self.module.sections[index], &attributes[index]);
            heading(&mut self.text, &format!("---- Section {}", show(&section.name)))?;
            for (label, value) in [
                ("class:", Some(class(section).into())),
                ("length:", Some(number(section.size))),
                ("start:", Some(number(self.placement.starts[index]))),
                ("align:", real.alignment.map(number)),
                ("follows:", real.follows.as_deref().map(show)),
                ("vstart:", section.address.map(number)),
                ("valign:", r#virtual.alignment.map(number)),
                ("vfollows:", r#virtual.follows.as_deref().map(show)),
            ] {
                writeln!(self.text, "{label:11}{}", value.as_deref().unwrap_or("not defined"))?;
            }
        }
        Ok(())
    }

    fn symbols(&mut self) -> Result {
        let mut constants = String::new();
        let mut labels = vec![String::new(); self.module.sections.len()];
        for symbol in &self.module.symbols {
            let name = show(&symbol.name);
            match symbol.place {
                Place::Constant(value) => writeln!(constants, "{value:08X}  {name}")?,
                Place::Section(id, offset) => {
                    let start = self.placement.starts[id.index()];
                    let address = self.module.sections[id.index()].address.unwrap_or(start);
                    let [real, running] = [start, address].map(|base| base.wrapping_add_signed(offset));
                    writeln!(labels[id.index()], "{real:16X}  {running:16X}  {name}")?;
                }
                _ => {}
            }
        }

        heading(&mut self.text, "-- Symbols")?;
        if !constants.is_empty() {
            heading(&mut self.text, "---- No Section")?;
            write!(self.text, "Value     Name\n{constants}")?;
        }
        for &index in self.order.iter().filter(|&&index| !labels[index].is_empty()) {
            heading(&mut self.text, &format!("---- Section {}", show(&self.module.sections[index].name)))?;
            write!(self.text, "{:18}{:18}Name\n{}", "Real", "Virtual", labels[index])?;
        }
        Ok(())
    }
}
