//! Reads the flags one by one.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::{Arg, Parser, ValueExt};

use super::request::{Cause, Request};
use crate::diagnostic::{Style, Warnings};
use crate::format::Format;
use crate::host::Host;
use crate::lex;
use crate::limits::Limit;
use crate::options::{Optimization, Options};

/// Out of any source's reach, and leaves room to count past it.
const UNLIMITED: u64 = u64::MAX >> 1;

pub(super) fn parse(arguments: Vec<OsString>, options: &mut Options, host: &dyn Host) -> Result<Vec<Request>, Cause> {
    let mut reader = FlagReader { options, host, requests: Vec::new(), debug_format: None, open_files: Vec::new() };
    reader.read(arguments)?;
    reader.check_debug_format()?;
    Ok(reader.requests)
}

struct FlagReader<'a> {
    options: &'a mut Options,
    host: &'a dyn Host,
    requests: Vec<Request>,
    /// Checked last, because `-F` may come before `-f`.
    debug_format: Option<String>,
    /// The response files being read, outermost first.
    open_files: Vec<PathBuf>,
}

impl FlagReader<'_> {
    fn read(&mut self, arguments: Vec<OsString>) -> Result<(), Cause> {
        let mut parser = Parser::from_args(arguments);
        parser.set_short_equals(false);
        while let Some(argument) = parser.next()? {
            match argument {
                Arg::Short(letter) => self.short(letter, &mut parser)?,
                Arg::Long(name) => self.long(&name.to_ascii_lowercase(), &mut parser)?,
                Arg::Value(word) => match word.to_str().and_then(|word| word.strip_prefix('@')) {
                    Some(path) => self.response_file(path.into())?,
                    None if word.is_empty() => {}
                    None => self.requests.push(Request::Input(word.into())),
                },
            }
        }
        Ok(())
    }

    fn short(&mut self, letter: char, parser: &mut Parser) -> Result<(), Cause> {
        let mut value = || short_value(letter, parser);
        match letter {
            'f' => self.options.format = format(value()?.string()?)?,
            'o' => self.requests.push(Request::Output(value()?.into())),
            'l' => {
                self.options.listing(true).listing_details.has_diagnostics = true;
                self.requests.push(Request::Listing(value()?.into()));
            }
            'I' | 'i' => _ = self.options.include_directory(value()?),
            'P' | 'p' => _ = self.options.pre_include(value()?),
            'D' | 'd' => self.define(&value()?.into_encoded_bytes()),
            'U' | 'u' => _ = self.options.undefine(value()?.into_encoded_bytes()),
            'O' => self.optimization(value()?.string()?)?,
            'w' | 'W' => self.warning(&value()?.string()?),
            'F' => self.debug_info(Some(value()?))?,
            'g' => self.debug_info(parser.optional_value())?,
            'X' => self.requests.push(Request::Style(style(value()?.string()?)?)),
            'Z' => self.requests.push(Request::MessageFile(value()?.into())),
            's' => self.requests.push(Request::MessagesToStdout),
            'E' | 'e' => self.requests.push(Request::Preprocess),
            'a' => self.options.skip_preprocessor = true,
            'M' => self.dependencies(parser)?,
            '@' => self.response_file(value()?.into())?,
            'L' => self.options.listing_details.turn_on(value()?.as_encoded_bytes()),
            't' => return Err(Cause::Tasm),
            // What follows the letter does not matter: `-version`, `-help` and `-hf` are all in use.
            'v' | 'h' | 'y' => {
                parser.optional_value();
                self.requests.push(if letter == 'v' { Request::Version } else { Request::Help });
            }
            _ => return Err(Cause::Unknown { flag: format!("-{letter}") }),
        }
        Ok(())
    }

    fn long(&mut self, name: &str, parser: &mut Parser) -> Result<(), Cause> {
        let mut bytes = || parser.value().map(OsString::into_encoded_bytes);
        match name {
            "v" | "version" => self.requests.push(Request::Version),
            "help" => self.requests.push(Request::Help),
            "before" => _ = self.options.before(bytes()?),
            "pragma" => _ = self.options.before([b"%pragma ", &bytes()?[..]].concat()),
            "include" => _ = self.options.pre_include(parser.value()?),
            "unwind" => _ = self.options.unwind(true),
            "no-line" => self.options.ignore_line_directives = true,
            "debug-prefix-map" => {
                let value = parser.value()?.string()?;
                let (old, new) = value.split_once('=').ok_or_else(|| Cause::PrefixMap { value: value.clone() })?;
                self.options.debug_prefix_map(old, new);
            }
            // The working directory is all that an output can show of where and when it was made.
            "reproducible" => self.options.debug_directory = None,
            // rasm never deletes a file.
            "keep-all" => {}
            _ => match (self.options.affixes.named(name), name.strip_prefix("limit-")) {
                (Some(affix), _) => _ = affix.get_or_insert(bytes()?),
                (_, Some(limit)) => self.limit(limit, &parser.value()?.string()?),
                (None, None) => return Err(Cause::Unknown { flag: format!("--{name}") }),
            },
        }
        Ok(())
    }

    fn dependencies(&mut self, parser: &mut Parser) -> Result<(), Cause> {
        let letters = parser.optional_value().unwrap_or_default().string()?;
        let missing = |_| Cause::MissingValue { flag: format!("-M{letters}") };
        let request = match letters.as_str() {
            "" => Request::DependenciesOnly,
            "G" => {
                self.options.missing_includes_are_generated = true;
                Request::DependenciesOnly
            }
            "D" => {
                let is_file = |word: &std::ffi::OsStr| word == "-" || !word.as_encoded_bytes().starts_with(b"-");
                let file = parser.raw_args()?.next_if(is_file);
                self.requests.extend(file.map(|file| Request::DependencyFile(file.into())));
                Request::Dependencies
            }
            "F" => Request::DependencyFile(parser.value().map_err(missing)?.into()),
            "T" => Request::Target(parser.value().map_err(missing)?),
            "Q" => Request::QuotedTarget(parser.value().map_err(missing)?.into()),
            "P" => Request::PhonyTargets,
            "W" => Request::WatcomMake,
            _ => return Err(Cause::Unknown { flag: format!("-M{letters}") }),
        };
        self.requests.push(request);
        Ok(())
    }

    fn define(&mut self, definition: &[u8]) {
        let mut parts = definition.splitn(2, |&byte| byte == b'=');
        self.options.define(parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    }

    /// Each character is a level, and the last one counts: `-O10` is `-O0`, as in NASM.
    fn optimization(&mut self, level: String) -> Result<(), Cause> {
        for character in level.chars() {
            self.options.optimization = match character {
                '0' => Optimization::None,
                '1' => Optimization::Immediates,
                '2'..='9' | 'x' => Optimization::Full,
                // Asks for the count of NASM's passes, which rasm does not make.
                'v' | '+' => continue,
                _ => return Err(Cause::Optimization { level }),
            };
        }
        Ok(())
    }

    fn warning(&mut self, control: &str) {
        if let Err(error) = self.options.warnings.apply(control, &Warnings::default()) {
            self.requests.push(Request::Warning(error.to_string()));
        }
    }

    fn limit(&mut self, name: &str, value: &str) {
        let number = match lex::integer(value.as_bytes()) {
            Ok(number) if !number.overflowed && !value.is_empty() => Some(number.value.min(UNLIMITED)),
            _ => value.eq_ignore_ascii_case("unlimited").then_some(UNLIMITED),
        };
        let complaint = match (Limit::named(name.as_bytes()), number) {
            (Some(limit), Some(number)) => return self.options.limits.set(limit, number),
            (None, _) => format!("there is no limit named `{name}`"),
            (_, None) => format!("`--limit-{name}` takes a number or `unlimited`, so `{value}` is ignored"),
        };
        self.requests.push(Request::Warning(complaint));
    }

    fn debug_info(&mut self, format: Option<OsString>) -> Result<(), Cause> {
        self.options.debug_info(true);
        if let Some(name) = format {
            self.debug_format = Some(name.string()?.to_ascii_lowercase());
        }
        Ok(())
    }

    fn check_debug_format(&mut self) -> Result<(), Cause> {
        let Some(name) = self.debug_format.take() else { return Ok(()) };
        let format = self.options.format.name();
        match self.options.format.debug_format() {
            Some(own) if own == name => self.options.named_debug_format = Some(own),
            Some(_) if self.options.debug_format() == Some(&name) => {}
            Some("dwarf") if name == "stabs" => {
                self.requests.push(Request::Warning("the debug information is written as DWARF, not stabs".into()));
            }
            Some(own) => return Err(Cause::DebugFormat { name, format, own }),
            None => return Err(Cause::NoDebugFormat { name, format }),
        }
        Ok(())
    }

    fn response_file(&mut self, path: PathBuf) -> Result<(), Cause> {
        let name = || path.display().to_string();
        if self.open_files.contains(&path) {
            return Err(Cause::NestedResponseFile { path: name() });
        }
        let contents = self.host.read(&path, self.options.limits.get(Limit::Bytes));
        let contents = contents.map_err(|error| Cause::ResponseFile { path: name(), error })?;
        self.open_files.push(path);
        self.read(response_arguments(&String::from_utf8_lossy(&contents)))?;
        self.open_files.pop();
        Ok(())
    }
}

/// A short flag's value. One argument may hold both with a space between, as a response file's `-f elf64` does.
fn short_value(letter: char, parser: &mut Parser) -> Result<OsString, Cause> {
    let value = match parser.optional_value() {
        Some(attached) => attached.to_str().map(|text| text.trim_start().into()).unwrap_or(attached),
        None => parser.value()?,
    };
    if value.is_empty() { Err(Cause::MissingValue { flag: format!("-{letter}") }) } else { Ok(value) }
}

/// A response file holds one flag or file name on each line, so a value needs no quotes.
fn response_arguments(text: &str) -> Vec<OsString> {
    let text = text.trim_start_matches('\u{FEFF}').split('\x1A').next().unwrap_or_default();
    let mut arguments = Vec::new();
    for line in text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()) {
        match line.split_once([' ', '\t']) {
            Some((flag, value)) if flag.starts_with("-M") || flag.starts_with("--") && !flag.contains('=') => {
                arguments.extend([flag.into(), value.trim_start().into()]);
            }
            _ => arguments.push(line.into()),
        }
    }
    arguments
}

fn format(name: String) -> Result<Format, Cause> {
    let known = || Format::all().map(Format::name).collect::<Vec<_>>().join(", ");
    Format::from_name(&name).ok_or_else(|| Cause::Format { name, known: known() })
}

fn style(name: String) -> Result<Style, Cause> {
    match name.to_ascii_lowercase().as_str() {
        "gnu" | "gcc" => Ok(Style::Gnu),
        "vc" | "msvc" | "ms" => Ok(Style::VisualC),
        _ => Err(Cause::Style { name }),
    }
}
