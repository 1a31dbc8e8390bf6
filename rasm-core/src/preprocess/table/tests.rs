use super::*;
use crate::lex::{Kind, lex_at};
use crate::preprocess::token::Lexeme;
use crate::source::Pos;
use crate::{FileSystem, Format, Options};

struct Fixture<'c> {
    table: MacroTable,
    cx: Context<'c>,
}

fn with_table(test: impl FnOnce(Fixture<'_>)) {
    let options = Options::new(Format::Bin);
    test(Fixture { table: MacroTable::new(), cx: Context::new(&options, &FileSystem) });
}

impl Fixture<'_> {
    fn name(&mut self, text: &str) -> Name {
        self.cx.names.intern(text.as_bytes())
    }

    fn define(&mut self, name: &str, case: Case, body: &str) -> Option<Clash> {
        let header = SingleHeader { case, ..SingleHeader::variable(self.name(name)) };
        let body = lex_at(body.as_bytes(), Pos(0), &mut self.cx.names);
        self.table.define_single(header, &body, false, &mut self.cx)
    }

    fn undefine(&mut self, name: &str) {
        let name = self.name(name);
        self.table.undefine_single(name, false, &mut self.cx);
    }

    fn resolve(&mut self, name: &str) -> String {
        let name = self.name(name);
        match self.table.resolve(name, &mut self.cx) {
            Lookup::Token(lexeme) => self.cx.names.show(lexeme.name),
            lookup => format!("{lookup:?}"),
        }
    }

    fn watch(&mut self, name: &str) -> Option<EntryId> {
        let name = self.name(name);
        self.table.watch(name, &mut self.cx)
    }
}

#[test]
fn a_summary_follows_every_spelling_of_its_name() {
    with_table(|mut it| {
        assert_eq!([it.resolve("Foo"), it.resolve("foo")], ["Undefined"; 2]);
        it.define("FOO", Case::Insensitive, "1");
        assert_eq!([it.resolve("Foo"), it.resolve("foo")], ["1"; 2]);
        assert_eq!(it.define("foo", Case::Sensitive, "2"), Some(Clash::Case));
        assert_eq!([it.resolve("Foo"), it.resolve("foo")], ["1", "2"]);
        it.undefine("Foo");
        assert_eq!([it.resolve("Foo"), it.resolve("foo")], ["Undefined", "2"]);
    });
}

#[test]
fn a_chain_is_followed_to_its_end_but_not_round_a_circle() {
    with_table(|mut it| {
        it.define("a", Case::Sensitive, "b");
        it.define("b", Case::Sensitive, "c");
        assert_eq!(it.resolve("a"), "c");
        it.define("c", Case::Sensitive, "-5");
        let a = Lexeme { kind: Kind::Identifier, name: it.name("a") };
        assert_eq!((it.resolve("a"), it.table.number(a, &mut it.cx)), ("Other".into(), Some(-5)));
        it.define("c", Case::Sensitive, "a");
        assert_eq!((it.resolve("a"), it.table.number(a, &mut it.cx)), ("Other".into(), None));
    });
}

#[test]
fn without_the_fast_paths_a_summary_says_nothing() {
    with_table(|mut it| {
        it.define("a", Case::Sensitive, "1");
        it.table.set_fast_paths(false);
        assert_eq!(it.resolve("a"), "Other");
        it.define("a", Case::Sensitive, "2");
        assert_eq!(it.resolve("a"), "Other");
    });
}

#[test]
fn a_watched_name_may_only_go_from_number_to_number() {
    with_table(|mut it| {
        it.define("a", Case::Sensitive, "1");
        let (id, generation) = (it.watch("a").unwrap(), it.table.generation());
        it.define("a", Case::Sensitive, "-2");
        assert_eq!((it.table.generation(), it.table.watched_number(id)), (generation, -2));
        it.define("a", Case::Sensitive, "1+1");
        it.define("a", Case::Sensitive, "1+2");
        assert_eq!(it.table.generation(), generation + 1);
        assert!(it.watch("a").is_some());
        it.undefine("a");
        assert_eq!((it.table.generation(), it.watch("a")), (generation + 2, None));
    });
}

#[test]
fn a_removed_macro_leaves_its_room_to_the_next() {
    with_table(|mut it| {
        let sizes = [(); 3].map(|()| {
            it.define("a", Case::Sensitive, "1 + 2");
            it.undefine("a");
            it.table.size()
        });
        assert_eq!(sizes, [sizes[0]; 3]);
    });
}

#[test]
fn a_name_that_means_nothing_gets_no_entry() {
    with_table(|mut it| {
        let entries = it.table.len();
        for name in ["mov", ".L12", "rax"] {
            let name = it.name(name);
            assert!(it.table.is_plain(name, &mut it.cx));
        }
        assert_eq!(it.table.len(), entries);
        let name = it.name("ALIGN");
        assert!(!it.table.is_plain(name, &mut it.cx));
    });
}

#[test]
fn an_arity_is_read_from_its_digits() {
    assert_eq!(Arity::from_digits("1-2+"), Arity { least: 1, most: 2, is_greedy: true });
    assert_eq!(Arity::from_digits("0-*"), Arity::ANY);
    assert_eq!(Arity::from_digits("1"), Arity { least: 1, most: 1, is_greedy: false });
}
