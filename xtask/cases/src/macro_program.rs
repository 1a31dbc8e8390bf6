//! Makes random programs that lean on the preprocessor: parameters, ranges, pasting, contexts, indirection, and
//! macros that are redefined inside long loops. Whatever they work out ends up in their bytes.

use fastrand::Rng;

/// `v0` and so on stand for expressions. One that is not expanded at once names only those before it.
const VARIABLES: usize = 6;
/// `a0` and so on are reached by pasting. `i0` and `i1` always hold one of their indices.
const ELEMENTS: usize = 4;
/// How many lines a statement may run, about.
const FUEL: u32 = 400;

const OPERATORS: &[&str] = &[
    "+", "-", "*", "&", "|", "^", "<<", ">>", ">>>", "&&", "||", "^^", "==", "!=", "<", "<=", ">", ">=", "+", "&&",
    "||",
];

/// Tells operands apart, as the packages that wrap instructions do.
const SORT: &str = "%macro sort 2\n%ifid v%1\ndb 1\n%elifnum v%1\ndb 2\n%endif\n%ifidn %1,%2\ndb 3\n%elifnid %2\ndb 4\n%endif\n\
                    %xdefine kept %1\n%defstr text <kept>\ndb text\n%endmacro";

/// The statements of the program with this seed. Each is a line or a whole block, so any can be dropped.
pub fn macro_program(seed: u64) -> Vec<String> {
    let mut writer =
        Writer { random: Rng::with_seed(seed), macros: Vec::new(), place: Place::default(), may_have_exited: false };
    let mut statements: Vec<String> = (0..VARIABLES).map(|index| format!("%assign v{index} {}", index * 3)).collect();
    statements.extend((0..ELEMENTS).map(|index| format!("%assign a{index} {}", index + 10)));
    statements.extend(["%assign i0 0", "%assign i1 1", "%define nothing", "K equ 5"].map(String::from));
    statements.push("%macro show 0-*\n%defstr text <%0|%1|%2|%3>\ndb text\n%endmacro".into());
    statements.push(SORT.into());
    statements.extend((0..3).map(|index| writer.function(index)));
    if writer.random.bool() {
        statements.push("%pragma preproc sane_empty_expansion true".into());
    }
    for _ in 0..writer.random.usize(1..5) {
        statements.push(writer.definition());
    }
    statements.extend((0..writer.random.usize(3..9)).map(|_| writer.statement(FUEL)));
    statements.push(format!("dq {}", (0..VARIABLES).map(|index| format!("v{index}")).collect::<Vec<_>>().join(", ")));
    statements
}

/// What the lines being written can refer to.
#[derive(Clone, Copy, Default)]
struct Place {
    /// They are in a macro, whose `%1` is an index, whose other arguments are values, and which has set `%%t`.
    is_in_macro: bool,
    is_in_loop: bool,
    /// How many contexts are open. Each has set `%$c`.
    contexts: usize,
    depth: usize,
}

struct Writer {
    random: Rng,
    /// The fewest and the most arguments of each macro so far.
    macros: Vec<(usize, usize)>,
    place: Place,
    /// An open loop has a `%exitrep`. NASM skips a `%push` after it, and yet tests the conditions that need the context.
    may_have_exited: bool,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn within(&mut self, place: Place, fuel: u32) -> String {
        let outer = std::mem::replace(&mut self.place, Place { depth: place.depth + 1, ..place });
        let count = self.random.u32(1..4);
        let lines: Vec<String> = (0..count).map(|_| self.statement(fuel / count)).collect();
        self.place = outer;
        lines.join("\n")
    }

    /// `f0(x)` and `f1(x, y)` take values, and `f2(x)` an index.
    fn function(&mut self, index: usize) -> String {
        let (operator, number) = (self.pick(OPERATORS), self.number());
        match (index, self.random.u32(0..4)) {
            (0, 0) => format!("%define f0(x) x {operator} {number}"),
            (0, 1) => format!("%define f0(=x) (x {operator} v0)"),
            (0, _) => format!("%define f0(x) ((x) {operator} {number})"),
            (1, 0) => "%define f1(x, y) (y)".into(),
            (1, 1) => format!("%define f1(x, y) (f2(i1) {operator} x - y)"),
            (1, _) => format!("%define f1(x, y) ((x) {operator} (y))"),
            (_, 0) => "%define f2(x) a %+ x".into(),
            (_, _) => format!("%define f2(x) ((a %+ x) {operator} {number})"),
        }
    }

    fn definition(&mut self) -> String {
        let (parameters, least, most) = match self.random.u32(0..6) {
            0 => ("2-3 7", 2, 3),
            1 => ("1-3 v1, {2 + 3}", 1, 3),
            2 => ("3-*", 3, 6),
            3 => ("3-4+ 9", 3, 4),
            _ => ("3", 3, 3),
        };
        let (first, body) = (self.expression(1), self.within(Place { is_in_macro: true, ..Place::default() }, 24));
        let ending = match self.random.u32(0..8) {
            0 => "%rotate 1\n%rep %0 - 1\ndq %1\n%rotate 1\n%endrep",
            1 => "%rotate -1\ndq %1, %0, %2",
            2 => "dq %{2:3}, %{-1:-2}",
            3 => "%if %1 & 1\n%exitmacro\n%endif\ndb 1",
            4 => "%%here: dd %%here",
            _ => "",
        };
        let (directive, name) = (self.pick(&["macro", "macro", "imacro"]), self.macros.len());
        self.macros.push((least, most));
        let text = |name| format!("%{directive} {name} {parameters}\n%assign %%t {first}\n{body}\n{ending}\n%endmacro");
        match self.random.u32(0..4) {
            0 => format!("%macro make{name} 1\n{}\n%endmacro\nmake{name} {name}", text("m%1".to_owned())),
            _ => text(format!("m{name}")),
        }
    }

    fn statement(&mut self, fuel: u32) -> String {
        let may_nest = self.place.depth < 4 && fuel > 2;
        match self.random.u32(0..100) {
            0..20 if may_nest => self.condition(fuel),
            20..34 if may_nest => self.repetition(fuel),
            34..38 if may_nest && !self.may_have_exited => {
                let (value, place) = (self.expression(1), Place { contexts: self.place.contexts + 1, ..self.place });
                let (name, body) = (self.pick(&["", " one", " two"]), self.within(place, fuel));
                format!("%assign v0 {value}\n%push{name}\n%assign %$c v0\n{body}\n%pop")
            }
            38..52 if !self.macros.is_empty() && fuel > 6 => self.call(),
            52..54 if self.place.is_in_loop => {
                self.may_have_exited = true;
                format!("%if {}\n%exitrep\n%endif", self.expression(1))
            }
            54..58 => format!("%defstr text <{}>\ndb text", self.soup()),
            58..61 => format!("show {}", self.soup()),
            61..64 => format!("sort {}, {}", self.operand(), self.operand()),
            64..74 => format!("dq {}", self.expression(2)),
            _ => self.assignment(),
        }
    }

    fn repetition(&mut self, fuel: u32) -> String {
        let most = self.random.u32(1..=(fuel / 8).clamp(1, 40));
        let count = if self.random.u32(0..4) == 0 { format!("({}) & 3", self.value()) } else { most.to_string() };
        let body = self.within(Place { is_in_loop: true, ..self.place }, fuel / most.max(3));
        self.may_have_exited &= self.place.is_in_loop;
        let step = self.pick(&["", "%assign i0 (i0 + 1) & 3\n", "%assign v1 v1 - 1\n", "%assign v2 v2 * 5 + 1\n"]);
        format!("%rep {count}\n{body}\n{step}%endrep")
    }

    fn condition(&mut self, fuel: u32) -> String {
        let mut text = format!("%if{}\n{}\n", self.test(), self.within(self.place, fuel));
        for _ in 0..self.random.u32(0..5).saturating_sub(2) {
            text += &format!("%elif{}\n{}\n", self.test(), self.within(self.place, fuel));
        }
        if self.random.bool() {
            text += &format!("%else\n{}\n", self.within(self.place, fuel));
        }
        text + "%endif"
    }

    /// What follows `%if`.
    fn test(&mut self) -> String {
        let not = self.pick(&["", "", "n"]);
        match self.random.u32(0..16) {
            0 | 1 => format!("{not}{} {}", self.pick(&["num", "num", "id", "str", "empty", "token"]), self.word()),
            2 | 3 => {
                format!("{not}idn{} {},{}{}", self.pick(&["", "i"]), self.word(), self.pick(&["", " "]), self.word())
            }
            4 if self.place.is_in_macro => format!("{not}def {}", self.pick(&["w%1", "%%t", "%%u", "a%1"])),
            4 | 5 => format!("{not}def {}", self.pick(&["w0", "w1", "W1", "v0", "w%[i0]", "f0"])),
            6 => format!("{not}ctx one"),
            7 => format!("{not}macro m{} {}", self.random.u32(0..4), self.random.u32(1..5)),
            _ => format!("{not} {}", self.expression(2)),
        }
    }

    fn call(&mut self) -> String {
        let name = self.random.usize(..self.macros.len());
        let (least, most) = self.macros[name];
        let mut text = format!("m{name} {}", self.index());
        for _ in 1..self.random.usize(least..=most) {
            let argument = match self.random.u32(0..8) {
                0 => format!("{} + {}", self.value(), self.number()),
                1 => format!("{{{}}}", self.value()),
                _ => self.value(),
            };
            text += &format!(",{}{argument}", self.pick(&["", " ", " "]));
        }
        text
    }

    fn assignment(&mut self) -> String {
        let (index, number) = (self.random.usize(..VARIABLES), self.number());
        let target = match self.random.u32(0..10) {
            0 | 1 if self.place.is_in_macro => self.pick(&["%%t", "a%1"]).into(),
            2 if self.place.contexts > 0 => "%$c".into(),
            3 => format!("a%[{}]", self.index()),
            _ => format!("v{index}"),
        };
        match self.random.u32(0..24) {
            0..3 => format!("%xdefine {target} {}", self.value()),
            3 if self.place.is_in_macro => format!("%define {target} {}", self.pick(&["%1", "%2", "%0", "(%3)"])),
            3 | 4 if index > 0 => format!("%define v{index} v{}", self.random.usize(..index)),
            5 if index > 0 => {
                format!("%define v{index} v{} {} {number}", self.random.usize(..index), self.pick(OPERATORS))
            }
            6 => format!("%define {target} {number}"),
            7 => format!("%undef v{index}\n%{}assign v{index} {number}", self.pick(&["", "", "i"])),
            8 | 9 => format!("%assign i{} ({}) & 3", self.random.u32(0..2), self.expression(1)),
            10 => self.function(index % 3),
            11 => format!("%undef {}", self.pick(&["w0", "w1", "W1", "w%[i0]"])),
            12 | 13 => {
                let directive = self.pick(&["define", "define", "xdefine", "idefine"]);
                // A macro that pastes its own name together expands until it meets a limit.
                let (name, body) = (self.pick(&["w0", "w1", "W1", "w%[i1]"]), self.word().replace("w %+", "a %+"));
                format!("%{directive} {name} {body}")
            }
            14 => format!("%undefalias alias\n%defalias alias v{index}\n%assign alias alias + {number}"),
            _ => format!("%assign {target} {}", self.expression(3)),
        }
    }

    fn expression(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        match self.random.u32(0..20) {
            _ if depth == 0 => self.value(),
            0..9 => format!("{} {} {}", self.expression(inner), self.pick(OPERATORS), self.expression(inner)),
            9 => format!("{}{}{}", self.value(), self.pick(&["+", "-", "*", "<", "=="]), self.value()),
            10 | 11 => format!("({})", self.expression(depth)),
            12 => format!("{}{}", self.pick(&["-", "~", "!", "+"]), self.expression(inner)),
            13 => format!("{} {} (({}) & 7 | 1)", self.value(), self.pick(&["/", "//", "%", "%%"]), self.value()),
            14 => format!("f0({})", self.value()),
            15 => format!("f1({}, {})", self.value(), self.value()),
            16 => format!("f2({})", self.index()),
            17 => format!("({} ? {} : {})", self.value(), self.value(), self.value()),
            _ => self.value(),
        }
    }

    /// Something short that expands to an expression.
    fn value(&mut self) -> String {
        match self.random.u32(0..40) {
            0..10 if self.place.is_in_macro => self.pick(&["%1", "%2", "%2", "%3", "%0", "%%t", "a%1", "1%1"]).into(),
            10..14 if self.place.contexts > 0 => {
                format!("%{}c", "$".repeat(self.random.usize(1..=self.place.contexts)))
            }
            14..17 => format!("a %+ {}", self.index()),
            17 => format!("a%[{}]", self.index()),
            18 => self.pick(&["K", "('a')", "i0"]).into(),
            19..26 => self.number(),
            _ => format!("v{}", self.random.usize(..VARIABLES)),
        }
    }

    fn index(&mut self) -> String {
        match self.random.u32(0..4) {
            0 | 1 if self.place.is_in_macro => "%1".into(),
            0 => self.random.usize(..ELEMENTS).to_string(),
            _ => self.pick(&["i0", "i1"]).into(),
        }
    }

    fn number(&mut self) -> String {
        match self.random.u32(0..12) {
            0 => format!("{:#x}", self.random.u64(..) >> self.random.u32(0..64)),
            1..4 => self.random.u32(0..2).to_string(),
            _ => self.random.u32(0..20).to_string(),
        }
    }

    /// Something that need not be an expression.
    fn word(&mut self) -> String {
        match self.random.u32(0..10) {
            0..3 if self.place.is_in_macro => self.pick(&["w%1", "%1", "%2", "%3", "%4", "x%1y", "%1%1", "%1x"]).into(),
            3 | 4 => self.pick(&["w0", "w1", "W1", "w %+ i0", "v0", "v3", "a %+ i1", "i0 %+ i1"]).into(),
            _ => self.pick(&["x", "X", "1", "01", "'x'", "\"x\"", "-1", "1.5", "[x]", "x y", "(", "nothing"]).into(),
        }
    }

    fn operand(&mut self) -> String {
        match self.random.u32(0..4) {
            0 => self.pick(&["x", "0", "v0", "[x]"]).into(),
            1 => format!("{{[{}]}}", self.soup()),
            _ => format!("[x{}{}]", self.pick(&["+", " + ", "<", " "]), self.word()),
        }
    }

    /// Words that may touch, or be pasted.
    fn soup(&mut self) -> String {
        let mut text = self.word();
        for _ in 0..self.random.u32(0..3) {
            text += self.pick(&[" ", " ", ",", ", ", " + ", "+", "<", " %+ "]);
            text += &self.word();
        }
        text
    }
}
