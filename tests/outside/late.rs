//! Seeded random programs with Rust constants in every position, held against the same with the numbers written in.

use std::fmt::Write;

use fastrand::Rng;
use rasm::rasm_core::{FileSystem, Format, Options, assemble};

use crate::project::Project;

const PROGRAMS: u64 = 60;

/// `E` is any expression, `C` a small count, `A` an alignment, `@` a label, `&` a number that is new each time, and
/// `S` or `R` more statements, the latter in a loop. `^` escapes a character. What stands in `<…>` asks for the long form, which only the version with numbers needs to.
const STATEMENTS: &[&str] = &[
    "add eax, <strict dword> E ^& 0xFFFFFF",
    "mov rcx, <strict qword> E",
    "mov edx, [<dword> rbx + (E ^& 0xFFF) - (E ^& 0xFF)]",
    "lea rsi, [@ + (E ^& 0xFF)]",
    "call @ - (E ^& 0xF)",
    "jmp near @",
    "jz <near> ..@over&\ntimes C nop\n..@over&:",
    "..@back&: nop\njnz ..@back&",
    "..@back&: times C int3\nloop ..@back&",
    "db E ^& 0xFF, ~(E ^& 0x7F)",
    "dq E",
    "dd @ - $, $ - $$",
    "times C call @",
    "times C dw 1, $ - $$",
    "db C dup (2, C dup 3)",
    "%if E ^& 1\nS\n%endif",
    "%ifn E ^& 1\nS\n%elif E ^& 2\nS\n%else\nS\n%endif",
    "%rep C\nR\n%endrep",
];
/// These differ from one copy of a `%rep` to the next by more than a step.
const OUTSIDE_LOOPS: &[&str] =
    &["align A", "align 8, int3", "times 7 - ($ - $$) % 8 nop", "dw ($ - $$) ^& 3 | E ^& 0x700"];
const UNARY: &[&str] = &["-", "~", "!", "+"];
const BINARY: &[&str] =
    &["+", "-", "*", "&", "|", "^", "<<", ">>", ">>>", "==", "!=", "<", "<=", ">", ">=", "<=>", "&&", "||", "^^"];
const DIVISIONS: &[&str] = &["/", "//", "%", "%%"];

/// One program in two versions.
struct Program {
    random: Rng,
    /// It names its constants `K0`, `K1` and so on.
    with_operands: String,
    with_numbers: String,
    constants: Vec<i64>,
    serial: usize,
}

impl Program {
    fn new(seed: u64) -> Program {
        let (with_operands, with_numbers, constants, serial) = Default::default();
        let mut program = Program { random: Rng::with_seed(seed), with_operands, with_numbers, constants, serial };
        program.fill("text: ret\nS\nS\ninner:\nS\ntext_end:\n", 0, false);
        program.fill("section .data\ndata:\nS\nmiddle: dq @ + (E ^& 0xFF)\ntimes C dq @, $\ndata_end:\n", 1, false);
        program.fill("section .bss\nresd C\nalignb A\nzeroed: resb C\nSIZE equ $ - $$ + (E ^& 1)\n", 0, false);
        program.fill("section .text\ndd SIZE\nvery_end:", 0, false);
        program
    }

    fn both(&mut self, text: &str) {
        self.with_operands += text;
        self.with_numbers += text;
    }

    fn fill(&mut self, pattern: &str, depth: usize, is_in_loop: bool) {
        self.serial += 1;
        let (serial, mut rest) = (self.serial, pattern);
        while let Some(character) = rest.chars().next() {
            let is_word =
                rest[1..].starts_with(char::is_alphabetic) || self.with_operands.ends_with(char::is_alphabetic);
            rest = &rest[1..];
            match character {
                'E' if !is_word => self.expression(2),
                'C' => self.fill("(E ^& 3)", depth, is_in_loop),
                'A' => self.fill("(1 ^<^< (E ^& 3))", depth, is_in_loop),
                'S' | 'R' if !is_word => self.statements(depth + 1, is_in_loop || character == 'R'),
                '@' if !self.with_operands.ends_with("..") => {
                    let label = self.random.choice(["text", "inner", "middle", "zeroed"]).unwrap();
                    self.both(label);
                }
                '&' => self.both(&serial.to_string()),
                '<' => {
                    let (keywords, after) = rest.split_once('>').unwrap();
                    (self.with_numbers, rest) = (format!("{}{keywords}", self.with_numbers), after);
                }
                '^' => {
                    self.both(&rest[..1]);
                    rest = &rest[1..];
                }
                other => self.both(&other.to_string()),
            }
        }
    }

    fn statements(&mut self, depth: usize, is_in_loop: bool) {
        let patterns = STATEMENTS.iter().chain(OUTSIDE_LOOPS.iter().filter(|_| !is_in_loop));
        // NASM would define a label again in each copy.
        let fits = |pattern: &&&str| !(is_in_loop && pattern.contains("..@") || depth > 2 && pattern.starts_with('%'));
        let patterns: Vec<&str> = patterns.filter(fits).copied().collect();
        for _ in 0..self.random.usize(1..4) {
            let pattern = self.random.choice(&patterns).unwrap();
            self.fill(&format!("{pattern}\n"), depth, is_in_loop);
        }
    }

    fn expression(&mut self, depth: usize) {
        self.both("(");
        match self.random.usize(..if depth == 0 { 1 } else { 6 }) {
            0 => {
                let magnitude = self.random.choice([3, 9, 33, 64]).unwrap();
                let value = self.random.i64(..) >> (64 - magnitude);
                write!(self.with_operands, "K{}", self.constants.len()).unwrap();
                write!(self.with_numbers, "{value:#x}").unwrap();
                self.constants.push(value);
            }
            1 => self.join(&[UNARY, &[""]], depth),
            2 => self.join(&[&["("], &[") ? "], &[" : "], &[""]], depth),
            3 => {
                let operator = format!(" {} (1 | ", self.random.choice(DIVISIONS).unwrap());
                self.join(&[&[""], &[&operator], &[" & 0xFFFF)"]], depth);
            }
            _ => self.join(&[&[""], BINARY, &[""]], depth),
        }
        self.both(")");
    }

    /// One of each of `glues`, with an expression between them.
    fn join(&mut self, glues: &[&[&str]], depth: usize) {
        for (index, glue) in glues.iter().enumerate() {
            if index > 0 {
                self.expression(depth - 1);
            }
            let glue = self.random.choice(*glue).unwrap();
            self.both(glue);
        }
    }

    /// The arguments of a macro, with `lead` before the source.
    fn arguments(&self, lead: &str) -> String {
        let operand = |(index, &value): (usize, &i64)| match index % 2 {
            0 => format!(", K{index} = const {value}_i64"),
            _ if value < 0 => format!(", K{index} = const {value}"),
            _ => format!(", K{index} = const {value}_u64"),
        };
        let operands: String = self.constants.iter().enumerate().map(operand).collect();
        format!("{:?}{operands}", format!("{lead}\n{}", self.with_operands))
    }

    /// The version with numbers as a flat binary, with `lead` before it: all its bytes, and those of each section.
    fn expected(&self, lead: &str) -> (Vec<u8>, Vec<Vec<u8>>) {
        let source = format!("bits 64\ndefault rel\n{lead}\nsection .text\n{}", self.with_numbers);
        let assembly = assemble("program.asm", &source, &Options::new(Format::Bin), &FileSystem);
        assert_eq!(assembly.diagnostics(), [], "{source}");
        let sections = assembly.module().unwrap().sections().iter().map(|section| section.bytes().to_vec());
        (assembly.output().unwrap().to_vec(), sections.collect())
    }
}

/// What the program prints for each seed, given its items and the expression to print.
fn run(name: &'static str, write: impl Fn(&Program, u64) -> (String, String)) -> Vec<(Program, String)> {
    let programs: Vec<Program> = (0..PROGRAMS).map(Program::new).collect();
    let (items, rows): (String, Vec<String>) = programs.iter().zip(0..).map(|(it, seed)| write(it, seed)).unzip();
    let project = Project::new(name, "");
    let main = format!("fn main() {{ for row in [{}] {{ println!(\"{{row}}\") }} }}", rows.join(",\n"));
    project.write("src/main.rs", &format!("{}\n{items}\n{main}", include_str!("sources/show.rs")));
    let printed = project.run(&[]);
    assert_eq!(printed.lines().count(), programs.len());
    programs.into_iter().zip(printed.lines().map(String::from)).collect()
}

#[test]
fn code_is_that_of_the_numbers() {
    let base = |seed: u64| 0x1000 + 3 * seed;
    let results = run("late_code", |program, seed| {
        let lead = if seed % 2 == 0 { "org BASE" } else { "UNPLACED equ BASE" };
        (
            String::new(),
            format!("linked(rasm::x86!({}, BASE = const {base}), {base})", program.arguments(lead), base = base(seed)),
        )
    });
    for ((program, printed), seed) in results.into_iter().zip(0..) {
        let expected = program.expected(&format!("org {}", base(seed))).0;
        assert_eq!(printed, format!("{expected:?}"), "seed {seed}:\n{}", program.with_numbers);
    }
}

/// `call` wraps the arguments of a macro that hands them to the linker.
fn check_linked(name: &'static str, call: fn(u64, String) -> String) {
    let results = run(name, |program, seed| {
        let lead =
            format!("section .data.rel.ro\nglobal bounds{seed}\nbounds{seed}: dq text, very_end, data, data_end");
        let call = call(seed, program.arguments(&format!("{lead}, section..bss.start\nsection .text")));
        (
            format!("{call}\nunsafe extern \"C\" {{ safe static bounds{seed}: Bounds; }}\n"),
            format!("placed(&bounds{seed})"),
        )
    });
    for ((program, printed), seed) in results.into_iter().zip(0..) {
        let (addresses, sections) = printed.split_once(';').unwrap();
        let [text, data, zeroed] = addresses.split(' ').collect::<Vec<_>>()[..] else { panic!("{printed}") };
        let lead = format!("section .text vstart={text}\nsection .data vstart={data}\nsection .bss start={zeroed}");
        assert_eq!(
            sections,
            format!("{:?}", &program.expected(&lead).1[..2]),
            "seed {seed}:\n{}",
            program.with_numbers
        );
    }
}

#[test]
fn a_module_is_that_of_the_numbers() {
    check_linked("late_global", |_, arguments| format!("rasm::x86_global!({arguments});"));
}

#[test]
fn a_function_is_that_of_the_numbers() {
    check_linked("late_function", |seed, arguments| {
        format!("rasm::x86_fn! {{ #[unsafe(no_mangle)] unsafe extern \"C\" fn function{seed}() {{ {arguments} }} }}")
    });
}
