//! Opens the files and texts that lines are read from: the prelude, `%include` and `%use`.

use std::path::Path;

use super::Interpreter;
use crate::diagnostic::Problem;
use crate::lex::{self, Token};
use crate::limits::Limit;
use crate::listing::Detail;
use crate::options::Prelude;
use crate::preprocess::Outcome;
use crate::preprocess::buffer::Extent;
use crate::preprocess::directive::{Case, Directive};
use crate::preprocess::errors::Error;
use crate::preprocess::input::{LineVisibility, OpenFile};
use crate::preprocess::standard::{Builtin, Package};
use crate::preprocess::table::MultiMacro;
use crate::source::{self, Descent, FileId, Sources};

impl Interpreter<'_, '_> {
    /// Stacks up the main file, and above it what is read before it.
    pub fn open_main(&mut self, main: FileId) {
        let mut outcome = self.open(main, None, LineVisibility::Listed);
        let options = self.cx.options;
        if outcome.is_ok() && !options.skip_preprocessor && !options.prelude.is_empty() {
            let text: Vec<u8> = options.prelude.iter().flat_map(prelude_line).collect();
            let file = self.cx.sources.add(Path::new("<options>"), text);
            outcome = self.open(file, None, LineVisibility::Unlisted);
        }
        outcome.unwrap_or_else(|problem| self.session().report(problem));
    }

    fn open(&mut self, id: FileId, step: Option<Descent>, visibility: LineVisibility) -> Outcome {
        if self.cx.sources.size() > self.cx.limits.get(Limit::Bytes).saturating_mul(2).min(Sources::CAPACITY) {
            return Err(self.cx.limits.exceeded(Limit::Bytes, "the source files are too large"));
        }
        self.check_depth("includes nest too deeply")?;
        let (source, parts) = (self.cx.sources.file(id), &mut *self.parts);
        let file = OpenFile { id, may_have_nbsp: source.text.has_byte(super::reader::NON_BREAKING_SPACE) };
        let bytes = Extent::new(source.first_line(), source.text.len());
        parts.inputs.enter_file(file, bytes, step, visibility, parts.conditions.depth());
        if source::is_utf16(&source.text) {
            parts.inputs.set_line(source.start);
            return Err(Problem::fatal(Error::Utf16).help("save it as UTF-8"));
        }
        Ok(())
    }

    /// The file's name that is a directive's operand.
    fn file_name(&mut self, operands: &[Token]) -> Outcome<Vec<u8>> {
        let expanded = self.expander().expanded(operands)?;
        self.session().file_name(expanded.tokens())
    }

    /// `%include`, or `%require`, which reads a file only `once`.
    pub(super) fn include(&mut self, directive: Directive, operands: &[Token]) -> Outcome {
        let name = self.file_name(operands)?;
        let file = match self.cx.sources.included.get(&name) {
            Some(&file) => {
                let path = self.cx.sources.file(file).path.clone();
                self.cx.note_input(&path);
                file
            }
            None if self.cx.options.missing_includes_are_generated && self.cx.search(&name, 0).is_err() => {
                self.session().note_dependency(&name);
                return Ok(());
            }
            None => {
                // Every later error would only follow from the missing macros.
                let (path, text) = self.cx.read(&name).map_err(|problem| problem.into_fatal().at(operands[0].pos))?;
                let file = self.cx.sources.add(&path, text);
                self.cx.sources.included.insert(name, file);
                file
            }
        };
        let source = self.cx.sources.file(file);
        let length = source.text.len();
        let included = &mut self.parts.settings.included;
        let place = included.partition_point(|&start| start < source.start);
        let is_new = included.get(place) != Some(&source.start);
        if is_new {
            included.insert(place, source.start);
        }
        if is_new || matches!(directive, Directive::Include) {
            self.session().charge(1 + length / 1024)?;
            self.open(file, Some(Descent::Include), LineVisibility::Listed)?;
        }
        Ok(())
    }

    pub(super) fn depend(&mut self, operands: &[Token]) -> Outcome {
        self.file_name(operands).map(|name| self.session().note_dependency(&name))
    }

    pub(super) fn use_package(&mut self, operands: &[Token]) -> Outcome {
        let expanded = self.expander().expanded(operands)?;
        let name = self.session().word_or_string(expanded.tokens(), "a package's name")?;
        self.session().ignore(&expanded.tokens()[1..]);
        let Some(package) = Package::named(&name) else {
            let problem = Problem::error(Error::UnknownPackage { name: String::from_utf8_lossy(&name).into() });
            return Err(problem.at(operands[0].pos).help(format!("the packages are {}", Package::list())));
        };
        if self.parts.settings.packages.contains(&package) {
            return Ok(());
        }
        self.parts.settings.packages.push(package);
        for (text, arity, builtin) in package.builtins() {
            let name = self.cx.names.intern(text.as_bytes());
            if let Some((replaced, _)) = Builtin::named(text.as_bytes(), self.cx.options.format) {
                self.parts.macros.undefine_multi(name, Case::Insensitive, replaced, self.cx);
            }
            self.parts.macros.define_multi(MultiMacro::builtin(name, arity, builtin), self.cx);
        }
        let file = self.cx.sources.add_built_in(package.text());
        self.open(file, None, LineVisibility::Hidden)?;
        self.list_hidden_input(Detail::Packages);
        Ok(())
    }
}

/// The line of source that an option stands for.
fn prelude_line(entry: &Prelude) -> Vec<u8> {
    let mut line = match entry {
        Prelude::Define { name, value } => [b"%define ", &**name, b" ", value].concat(),
        Prelude::Undefine(name) => [b"%undef ", &**name].concat(),
        Prelude::Include(path) => [b"%include ", &*lex::quote(path.as_os_str().as_encoded_bytes())].concat(),
        Prelude::Line(line) => line.clone(),
    };
    // It stays one line, even if it has a line break in it or a backslash at its end.
    line.iter_mut().filter(|byte| matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
    line.extend(b" \n");
    line
}
