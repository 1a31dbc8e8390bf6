//! The files and texts that lines are read from: the prelude, `%include`, `%use` and `%depend`.

use std::path::Path;

use super::errors::Error;
use super::frames::Visibility;
use super::{Outcome, Run, standard};
use crate::diagnostic::Problem;
use crate::lex::{self, Token};
use crate::options::Prelude;
use crate::source::{FileId, Step};

impl Run<'_, '_> {
    /// Stacks up the main file, and above it what is read before it.
    pub(super) fn open_main(&mut self, main: FileId) -> Outcome {
        self.open(main, None, Visibility::Listed)?;
        let options = self.cx.options;
        if !options.skip_preprocessor && !options.prelude.is_empty() {
            let text: Vec<u8> = options.prelude.iter().flat_map(prelude_line).collect();
            let file = self.cx.sources.add(Path::new("<options>"), text);
            self.open(file, None, Visibility::Unlisted)?;
        }
        Ok(())
    }

    /// The file's name that is a directive's operand.
    fn file_name(&mut self, operands: &[Token]) -> Outcome<Vec<u8>> {
        let expanded = self.expanded(operands)?;
        let (name, rest) =
            self.leading_string(expanded.all()).map_err(|problem| problem.help("a file's name goes in quotes"))?;
        self.ignore(rest);
        Ok(name)
    }

    /// `%include`, or `%require`, which reads a file only `once`.
    pub(super) fn include(&mut self, operands: &[Token], once: bool) -> Outcome {
        let name = self.file_name(operands)?;
        let file = match self.cx.sources.included.get(&name) {
            Some(&file) => {
                let path = self.cx.sources.file(file).path.clone();
                self.cx.note_input(&path);
                file
            }
            None if self.cx.options.missing_includes_are_generated && self.cx.search(&name, 0).is_err() => {
                self.note_dependency(&name);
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
        if self.pp.included.insert(source.start) || !once {
            self.charge(1 + length / 1024)?;
            self.open(file, Some(Step::Include), Visibility::Listed)?;
        }
        Ok(())
    }

    pub(super) fn depend(&mut self, operands: &[Token]) -> Outcome {
        self.file_name(operands).map(|name| self.note_dependency(&name))
    }

    pub(super) fn note_dependency(&mut self, name: &[u8]) {
        self.cx.note_input(Path::new(&*String::from_utf8_lossy(name)));
    }

    pub(super) fn use_package(&mut self, operands: &[Token]) -> Outcome {
        let expanded = self.expanded(operands)?;
        let name = self.word_or_string(expanded.all(), "a package's name")?;
        self.ignore(&expanded.all()[1..]);
        let Some(package) = standard::package(&name) else {
            let problem = Problem::error(Error::UnknownPackage { name: String::from_utf8_lossy(&name).into() });
            return Err(problem.at(operands[0].pos).help(standard::list_packages()));
        };
        match self.pp.standard.begin_using(package) {
            Some(text) => {
                self.add_builtins_of(package)?;
                let file = self.cx.sources.add_built_in(text);
                self.open(file, None, Visibility::Hidden)
            }
            None => Ok(()),
        }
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
