//! The cases and the random programs show that the machine gives what the interpreter does. These show that it runs.

use std::rc::Rc;

use super::{Machine, Resolver, Stage};
use crate::context::Context;
use crate::lex::lex_at;
use crate::preprocess::arguments::ArgumentList;
use crate::preprocess::body::BodySlice;
use crate::preprocess::body::tests::slice;
use crate::preprocess::conditions::ConditionStack;
use crate::preprocess::contexts::ContextStack;
use crate::preprocess::input::Call;
use crate::preprocess::line::Line;
use crate::preprocess::serial::SerialCounter;
use crate::preprocess::speller::Speller;
use crate::preprocess::standard::Builtin;
use crate::preprocess::table::{Arity, MacroTable, MultiMacro, Overload, Parameter, SingleHeader};
use crate::preprocess::token::spell;
use crate::source::Pos;
use crate::{FileSystem, Format, Options};

struct Fixture<'c> {
    cx: Context<'c>,
    macros: MacroTable,
    slice: BodySlice,
    /// How far the latest run took the line that it stopped at, and its text.
    stopped_at: (Stage, String),
}

/// Tests a body whose lines `text` has between its semicolons.
fn with_body(text: &str, test: impl FnOnce(Fixture<'_>)) {
    let options = Options::new(Format::Bin);
    let mut cx = Context::new(&options, &FileSystem);
    test(Fixture {
        slice: slice(text, &mut cx.names),
        cx,
        macros: MacroTable::new(),
        stopped_at: (Stage::Stored, String::new()),
    });
}

impl Fixture<'_> {
    /// A macro whose body names `x` has that parameter.
    fn define(&mut self, name: &str, body: &str) {
        let (mut body, x) = (lex_at(body.as_bytes(), Pos(0), &mut self.cx.names), self.cx.names.intern(b"x"));
        let mut header = SingleHeader::variable(self.cx.names.intern(name.as_bytes()));
        for token in body.iter_mut().filter(|token| token.name == x) {
            (*token, header.parameters) = (token.into_placeholder(0), Some([Parameter::default()].into()));
        }
        self.macros.define_single(header, &body, false, &mut self.cx);
    }

    /// Runs the body in a context, as a macro with these arguments. Gives the body of `r`, or the line that it stops at.
    fn run(&mut self, arguments: &str) -> Result<String, usize> {
        let (mut speller, mut contexts, mut list) =
            (Speller::default(), ContextStack::default(), Box::<ArgumentList>::default());
        let mut line = Line::of(&lex_at(arguments.as_bytes(), Pos(0), &mut self.cx.names));
        list.split(line.tokens(), 0);
        list.adopt(&mut line);
        let name = self.cx.names.intern(b"r");
        let definition = Rc::new(MultiMacro::builtin(name, Arity::ANY, Builtin::MasmEnd));
        let overload = Overload { definition, drops_last: false, takes_defaults: true, has_blank_defaults: false };
        let mut serials = SerialCounter::default();
        let mut call = Call::begin(overload, name, None, list, serials.next());
        contexts.push(None, serials.next());
        let (cx, macros, budget) = (&mut self.cx, &mut self.macros, &mut Default::default());
        let resolver =
            Resolver { cx, macros, speller: &mut speller, contexts: &contexts, call: Some(&mut call), budget };
        let conditions = &mut ConditionStack::default();
        let (next, stage) =
            Machine { resolver, conditions, outer_conditions: 0 }.run(&self.slice.body, self.slice.lines, &mut line);
        if next < self.slice.lines.end() {
            let mut text = Vec::new();
            spell(line.tokens(), &self.cx.names, &mut text);
            self.stopped_at = (stage, String::from_utf8(text).unwrap());
            return Err(next);
        }
        assert_eq!(conditions.depth(), 0);
        let (result, mut text) = (self.macros.newest_single(name, &mut self.cx).unwrap(), Vec::new());
        spell(self.macros.single(result).body(), &self.cx.names, &mut text);
        Ok(String::from_utf8(text).unwrap())
    }
}

#[test]
fn every_kind_of_atom_is_spelled() {
    let text = "%assign %%a %0; %define %$b %1; %xdefine k%1%2 %$b; %rotate 1; %undef k7; %xdefine r k%2 %+ %1 %+ %%a";
    with_body(text, |mut it| {
        assert_eq!(it.run("m, 7"), Ok("km72".into()));
        assert_eq!(it.run("m, [7]"), Err(2));
    });
}

#[test]
fn every_kind_of_test_is_decided() {
    let text = "%ifempty %1; %define r empty; %elifnum %1; %define r number; %elifidni %1,x; %define r same; \
                %elifstr %1; %define r string; %elifndef d%1; %define r undefined; %else; %define r defined; %endif";
    with_body(text, |mut it| {
        it.define("da", "1");
        let results = ["", "1", "X", "b", "a"].map(|argument| it.run(argument).unwrap());
        assert_eq!(results, ["empty", "number", "same", "undefined", "defined"]);
        assert_eq!([it.run("'s'"), it.run("1.")], [Ok("string".into()), Err(2)]);
    });
}

#[test]
fn a_template_takes_its_line_as_far_as_it_can() {
    with_body("op m%1, [%2 + %0], v %+ %1", |mut it| {
        it.define("m1", "xmm1");
        it.define("v1", "4");
        for (arguments, stage, text) in
            [("1, a", Stage::Expanded, "op xmm1, [a + 2], 4"), ("[1], a", Stage::Stored, "")]
        {
            assert_eq!((it.run(arguments), &it.stopped_at), (Err(0), &(stage, text.into())));
        }
    });
    with_body("op m%1, sum", |mut it| {
        it.define("sum", "1 + 2");
        assert_eq!((it.run("1"), it.stopped_at), (Err(0), (Stage::Substituted, "op m1, sum".into())));
    });
}

#[test]
fn a_template_passes_over_a_macro_that_lacks_its_parentheses() {
    with_body("op f, %1", |mut it| {
        it.define("f", "x + 1");
        it.define("g", "f");
        it.define("ff", "2");
        for (argument, stage, text) in [
            ("f + (1)", Stage::Expanded, "op f, f + (1)"),
            ("f %+ f", Stage::Expanded, "op f, 2"),
            ("f (1)", Stage::Substituted, "op f, f (1)"),
            ("g", Stage::Substituted, "op f, g"),
        ] {
            assert_eq!((it.run(argument), &it.stopped_at), (Err(0), &(stage, text.into())));
        }
    });
}

#[test]
fn an_address_with_no_macro_in_it_is_tested_and_kept() {
    with_body("%ifnum %1; %elifnid size%1; %elifidn %1,x; %elifnidn x,%1; %xdefine r %1; %endif", |mut it| {
        it.define("m", "1 + 2");
        assert_eq!(it.run("[a + 4]"), Ok("[a + 4]".into()));
        assert_eq!(["[m]", "{[a,b]}", "{[a] }", "a + 4"].map(|argument| it.run(argument)), [const { Err(0) }; 4]);
        it.define("size", "1");
        assert_eq!(it.run("[a + 4]"), Err(1));
    });
}

#[test]
fn a_formula_follows_the_macros_that_it_inlined() {
    with_body("%assign r f(%1) * g - f(b)", |mut it| {
        [("f", "(v %+ x + 1)"), ("g", "2 + 3"), ("va", "10"), ("vb", "20")]
            .iter()
            .for_each(|row| it.define(row.0, row.1));
        assert_eq!(it.run("a"), Ok("4".into()));
        it.define("vb", "-30");
        assert_eq!(it.run("a"), Ok("54".into()));
        it.define("g", "1");
        assert_eq!(it.run("a"), Ok("40".into()));
        it.define("b", "a");
        assert_eq!(it.run("a"), Ok("0".into()));
        it.define("f", "v %+ x");
        assert_eq!(it.run("b"), Ok("0".into()));
    });
}

#[test]
fn what_deserves_a_message_is_left_to_the_interpreter_even_where_it_does_not_count() {
    for (expression, result) in [("0 && %1", Err(0)), ("0 && 1 / 0", Err(0)), ("1 || (2 + 3)", Ok("1".into()))] {
        with_body(&format!("%assign r {expression}"), |mut it| assert_eq!(it.run("label"), result));
    }
}
