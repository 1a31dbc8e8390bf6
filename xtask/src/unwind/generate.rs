//! Seeded random functions that keep the calling convention, with their frames nested every which way.

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;

const SAVED: [&str; 4] = ["s1", "s2", "s3", "s4"];
const MOST_DEPTH: usize = 5;

struct Generator {
    rng: Rng,
    text: String,
    /// Subroutines, which follow their function.
    helpers: String,
    labels: usize,
}

/// What the code around a place has opened.
#[derive(Clone, Default)]
struct Scope {
    /// The saved registers that may be changed.
    free: Vec<&'static str>,
    /// What closes each, outermost first.
    closers: Vec<String>,
    depth: usize,
    /// The stack pointer is at an unknown distance from the frame.
    is_afloat: bool,
    /// The frame may be hidden in ways that rasm does not follow.
    may_hide: bool,
}

/// Those whose names start with `lost_` may hide their frames.
pub fn functions(seed: u64, count: usize) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), text: String::new(), helpers: String::new(), labels: 0 };
    for index in 0..count {
        let may_hide = index % 2 == 1;
        generator.line(format!("function {}random_{index}", if may_hide { "lost_" } else { "" }));
        generator.body(&Scope { may_hide, ..Scope::default() });
        generator.line("ret");
        let helpers = std::mem::take(&mut generator.helpers);
        generator.line(helpers);
    }
    generator.text
}

impl Generator {
    /// Instructions are apart by `|`.
    fn line(&mut self, text: impl AsRef<str>) {
        _ = writeln!(self.text, "{}", text.as_ref().replace('|', "\n"));
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!(".l{}", self.labels)
    }

    fn condition(&mut self) -> String {
        format!("test byte [choice], {}", self.rng.u8(1..4))
    }

    fn body(&mut self, scope: &Scope) {
        let inner = &Scope { depth: scope.depth + 1, ..scope.clone() };
        let callee = if scope.may_hide { "callee" } else { "plain_callee" };
        for _ in 0..self.rng.usize(1..=3) {
            let (label, other, condition) = (self.label(), self.label(), self.condition());
            match self.rng.u8(..if scope.depth < MOST_DEPTH { 14 } else { 3 }) {
                0 => self.line(format!("call {callee}")),
                1 | 2 => {
                    let register = self.rng.choice(&scope.free).unwrap_or(&"rax");
                    self.line(format!("mov {register}, 77"));
                }
                3 => {
                    let closers: Vec<&str> = scope.closers.iter().rev().map(String::as_str).collect();
                    let exit = if self.rng.bool() { "ret".into() } else { format!("jmp {callee}") };
                    self.line(format!("{condition}|jz {label}|{}|{exit}|{label}:", closers.join("|")));
                }
                4 => {
                    self.line(format!("{condition}|jz {label}"));
                    self.body(inner);
                    self.line(format!("jmp {other}|{label}:"));
                    self.body(inner);
                    self.line(format!("{other}:"));
                }
                5 => self.helper(&label, inner),
                6 => self.jump_table(&label, inner),
                _ => self.frame(inner.clone()),
            }
        }
    }

    fn helper(&mut self, name: &str, scope: &Scope) {
        let caller = std::mem::replace(&mut self.text, format!("{name}:\n"));
        self.body(&Scope { closers: Vec::new(), is_afloat: false, ..scope.clone() });
        self.line("ret");
        self.helpers += &std::mem::replace(&mut self.text, caller);
        self.line(format!("call {name}"));
    }

    fn jump_table(&mut self, table: &str, scope: &Scope) {
        let [first, second, end] = [(); 3].map(|()| self.label());
        self.line(format!("lea rcx, [{table}]|mov rax, [choice]|movsx rax, word [rcx + rax * 2]|add rax, rcx|jmp rax"));
        let entries = [&first, &second, &end, &first].map(|label| format!("{label} - {table}"));
        self.line(format!("{table}: dw {}|{first}:", entries.join(", ")));
        self.body(scope);
        self.line(format!("{second}:"));
        self.body(scope);
        self.line(format!("{end}:"));
    }

    fn frame(&mut self, mut scope: Scope) {
        let (register, vector) = (SAVED[self.rng.usize(..SAVED.len())], self.rng.u8(6..16));
        let (size, slot) = (8 * self.rng.u32(4..40), 8 * self.rng.u32(..3));
        let (condition, label, stash) = (self.condition(), self.label(), format!("[stash + 8 * {}]", scope.depth));
        const FLOATING: Range<u8> = 22..32;
        let shape = match self.rng.u8(..if scope.may_hide { 40 } else { 37 }) {
            shape if FLOATING.contains(&shape) && scope.is_afloat && !scope.may_hide => 0,
            shape => shape,
        };
        scope.is_afloat |= FLOATING.contains(&shape);
        let mut reserve = |register| scope.free.retain(|&free| free != register);
        let (open, close, frees) = match shape {
            0..12 => (format!("push {register}"), format!("pop {register}"), true),
            12..16 => (format!("sub rsp, {size}"), format!("lea rsp, [rsp + {size}]"), false),
            16..22 => (
                format!("sub rsp, {size}|mov [rsp + {slot}], {register}"),
                format!("mov {register}, [rsp + {slot}]|add rsp, {size}"),
                true,
            ),
            22..26 => {
                reserve("s2");
                ("push rbp|mov rbp, rsp|mov rax, [choice]|shl rax, 4|sub rsp, rax".into(), "leave".into(), false)
            }
            26..29 => {
                reserve(register);
                let open = format!("push {register}|lea {register}, [rsp + {slot}]|and rsp, -64|sub rsp, {size}");
                (open, format!("lea rsp, [{register} - {slot}]|pop {register}"), false)
            }
            29..32 => (
                format!("mov rdx, rsp|and rsp, -32|sub rsp, {size}|mov [rsp + {slot}], rdx"),
                format!("mov rsp, [rsp + {slot}]"),
                false,
            ),
            32..37 => (
                format!("sub rsp, 24|%ifdef WINDOWS|movups [rsp], xmm{vector}|pcmpeqb xmm{vector}, xmm{vector}|%endif"),
                format!("%ifdef WINDOWS|movups xmm{vector}, [rsp]|%endif|add rsp, 24"),
                false,
            ),
            37 => (format!("mov {stash}, {register}"), format!("mov {register}, {stash}"), true),
            38 => {
                let close = format!("{condition}|jz $ + 3|pop rax");
                (format!("{condition}|jz {label}|push rax|{label}:"), close, false)
            }
            _ => {
                reserve(register);
                (format!("not {register}"), format!("not {register}"), false)
            }
        };
        scope.free.extend(frees.then_some(register));
        scope.closers.push(close.clone());
        self.line(open);
        self.body(&scope);
        self.line(close);
    }
}
