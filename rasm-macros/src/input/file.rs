//! The Rust files that tokens come from, for what a macro is not told: their spacing, and the generics around them.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::SystemTime;

use proc_macro2::{LineColumn, Span};

pub struct File {
    pub text: String,
    line_starts: Vec<usize>,
    modified: Option<SystemTime>,
    generics: OnceCell<HashSet<String>>,
}

thread_local! {
    /// A crate may have thousands of calls in one file.
    static FILES: RefCell<HashMap<PathBuf, Rc<File>>> = RefCell::default();
}

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl File {
    /// `None` if the token's source is not at hand, as in a doctest.
    pub fn of(span: Span) -> Option<Rc<File>> {
        File::at(span.local_file()?)
    }

    fn at(path: PathBuf) -> Option<Rc<File>> {
        let modified = path.metadata().ok()?.modified().ok();
        FILES.with_borrow_mut(|files| match files.get(&path) {
            Some(file) if file.modified == modified => Some(file.clone()),
            _ => {
                let file = Rc::new(File::new(&std::fs::read_to_string(&path).ok()?, modified));
                files.insert(path, file.clone());
                Some(file)
            }
        })
    }

    fn new(text: &str, modified: Option<SystemTime>) -> File {
        let text = text.trim_start_matches('\u{FEFF}').to_owned();
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        File { text, line_starts, modified, generics: OnceCell::new() }
    }

    pub fn offset(&self, LineColumn { line, column }: LineColumn) -> Option<usize> {
        let start = *self.line_starts.get(line.checked_sub(1)?)?;
        match self.text.get(start..start + column) {
            Some(lead) if lead.is_ascii() => Some(start + column),
            _ => Some(start + self.text[start..].char_indices().nth(column)?.0),
        }
    }

    /// Whether some function, trait or `impl` in the file has a generic parameter of this name, or one that a macro
    /// names. It errs towards yes, which only puts off an error from `cargo check` to `cargo build`.
    pub fn may_declare_generic(&self, name: &str) -> bool {
        let generics = self.generics.get_or_init(|| {
            let lists = self.text.match_indices('<').filter(|(at, _)| opens_parameters(&self.text[..*at]));
            lists.flat_map(|(at, _)| parameter_names(&self.text[at + 1..])).collect()
        });
        generics.contains(name) || generics.contains("$")
    }
}

fn opens_parameters(before: &str) -> bool {
    let mut words = before.trim_end().rsplit(char::is_whitespace).filter(|word| !word.is_empty());
    let is = |word: Option<&str>, keyword| {
        word.and_then(|word| word.strip_suffix(keyword)).is_some_and(|lead| !lead.ends_with(is_name_character))
    };
    let (last, earlier) = (words.next(), words.next());
    is(last, "impl") || is(earlier, "fn") || is(earlier, "trait")
}

/// The first name of each parameter in a list, or `$` for what a macro supplies.
fn parameter_names(list: &str) -> Vec<String> {
    let (mut names, mut depth, mut start) = (Vec::new(), 0, 0);
    for (at, mark) in list.match_indices(['<', '>', ',']) {
        let closes = mark == ">" && !list[..at].ends_with('-');
        if depth == 0 && (closes || mark == ",") {
            let parameter = list[start..at].split([':', '=']).next().unwrap_or_default();
            let words = parameter.split(|it| !is_name_character(it)).filter(|word| !["", "const"].contains(word));
            names.extend(words.chain(parameter.contains('$').then_some("$")).map(String::from));
            start = at + 1;
        }
        match depth {
            0 if closes => break,
            _ => depth += i32::from(mark == "<") - i32::from(closes),
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generics_are_those_that_items_declare() {
        let text =
            "impl<A: Fn(X) -> Y<Z, W>, const B: usize> S<C> { fn f <D>() { size_of::<E>(); a < F } } trait T<G = H> {}";
        let file = File::new(text, None);
        let declared =
            ["A", "B", "C", "D", "E", "F", "G", "H", "W", "X", "usize"].map(|it| file.may_declare_generic(it));
        assert_eq!(declared, [true, true, false, true, false, false, true, false, false, false, false]);
        assert!(File::new("fn $name<const $n: u8>()", None).may_declare_generic("ANY"));
    }

    #[test]
    fn a_column_counts_characters() {
        let file = File::new("\u{FEFF}ab\n\u{e9}cd", None);
        let offset = |line, column| file.offset(LineColumn { line, column });
        assert_eq!([offset(1, 1), offset(2, 2), offset(3, 0)], [Some(1), Some(6), None]);
    }

    #[test]
    fn a_file_is_read_once_until_it_changes() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let read = || File::at(file.path().into()).unwrap();
        assert!(Rc::ptr_eq(&read(), &read()));
        std::fs::write(&file, "changed").unwrap();
        file.as_file().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        assert_eq!(read().text, "changed");
    }
}
