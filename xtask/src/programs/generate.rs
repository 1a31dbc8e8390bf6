//! Makes random programs whose layout is hard to settle: sizes that depend on addresses that depend on sizes.

use fastrand::Rng;

/// A source and its flags.
pub struct Program {
    pub flags: Vec<String>,
    /// Each is a line or a whole block, so any can be dropped.
    pub statements: Vec<String>,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (bits, labels, constants) = (16 << random.u32(0..3), random.usize(2..10), random.usize(1..5));
        let mut generator = Generator { random, bits, labels, constants, placed: 0, macros: 0, in_macro: false };
        let format = generator.pick(&["bin", "bin", "bin", if bits == 64 { "elf64" } else { "elf32" }]);
        let level = generator.pick(&["x", "x", "x", "x", "x", "x", "x", "x", "0", "1"]);
        Program { flags: vec![format!("-f{format}"), format!("-O{level}")], statements: generator.statements() }
    }
}

struct Generator {
    random: Rng,
    bits: u32,
    labels: usize,
    constants: usize,
    /// How many of the labels are defined so far.
    placed: usize,
    /// How many macros are defined so far. Each may call the earlier ones.
    macros: usize,
    in_macro: bool,
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn statements(&mut self) -> Vec<String> {
        let mut statements = vec![format!("bits {}", self.bits)];
        if self.random.bool() {
            let mode = self.pick(&["generic", "nop", "k7", "k8", "p6"]);
            let threshold = self.pick(&["", "", ", 4", ", 24", ", nojmp"]);
            statements.push(format!("%use smartalign\nalignmode {mode}{threshold}"));
        }
        for _ in 0..self.random.usize(0..4) {
            statements.push(self.macro_definition());
        }
        let start = statements.len();
        for label in 0..self.labels {
            statements.extend((0..self.random.usize(0..6)).map(|_| self.statement()));
            statements.push(format!("L{label}:"));
            self.placed += 1;
        }
        statements.extend((0..self.random.usize(0..4)).map(|_| self.statement()));
        for index in 0..self.constants {
            let definition = format!("C{index} equ {}", self.constant_value(index));
            statements.insert(self.random.usize(start..=statements.len()), definition);
        }
        statements
    }

    /// A macro takes a label and a small count.
    fn macro_definition(&mut self) -> String {
        self.in_macro = true;
        let mut body: Vec<String> = (0..self.random.usize(1..4)).map(|_| self.statement()).collect();
        body.insert(self.random.usize(..=body.len()), "%%own:".into());
        self.in_macro = false;
        self.macros += 1;
        format!("%macro m{} 2\n{}\n%endmacro", self.macros - 1, body.join("\n"))
    }

    fn statement(&mut self) -> String {
        match self.random.u32(0..100) {
            0..30 => self.jump(),
            30..48 => format!("times {} nop", self.count()),
            48..58 => self.alignment(),
            58..78 => self.sized_by_value(),
            78..82 => format!("{} {}", self.pick(&["dw", "dd"]), self.value()),
            82..85 => format!("times {} {}", self.random.u32(0..50), self.jump()),
            85..89 => self.computed_padding(),
            89..91 => format!("%rep {}\n{}\n%endrep", self.random.u32(0..5), self.statement()),
            91..92 => format!("%if ($-$$) & {}\n{}\n%endif", self.random.u32(1..8), self.statement()),
            _ if self.macros > 0 => format!("m{} {}, {}", self.random.usize(..self.macros), self.label(), self.count()),
            _ => self.jump(),
        }
    }

    fn jump(&mut self) -> String {
        let mnemonic = self.pick(&["jmp", "jmp", "jmp", "jz", "jnc", "jl", "call"]);
        let (mnemonic, distance) = match self.random.u32(0..200) {
            0 => ("jmp", "short "),
            1 => ("loop", ""),
            2..10 => (mnemonic, "near "),
            _ => (mnemonic, ""),
        };
        let target = match self.random.u32(0..20) {
            0 => format!("${:+}", self.boundary()),
            1 => format!("{}+{}", self.label(), self.constant()),
            _ => self.label(),
        };
        format!("{mnemonic} {distance}{target}")
    }

    fn alignment(&mut self) -> String {
        let boundary = 1 << self.random.u32(1..7);
        format!("align {boundary}{}", self.pick(&["", "", "", ", db 0", ", int3"]))
    }

    /// An instruction that has a shorter form for small values.
    fn sized_by_value(&mut self) -> String {
        let value = self.value();
        let (base, register) = match self.bits {
            16 => ("bx", "cx"),
            32 => (self.pick(&["ebx", "ebp", "esp"]), "ecx"),
            _ => (self.pick(&["rbx", "r13", "rsp"]), self.pick(&["ecx", "rcx"])),
        };
        match self.random.u32(0..9) {
            0 | 1 => format!("{} {register}, {value}", self.pick(&["add", "cmp", "imul", "mov"])),
            2 => format!("and eax, {value}"),
            3 => format!("push {value}"),
            4 => format!("shl {register}, ({value}) & 3"),
            5 => format!("vmovups zmm1, [{base}+({value})*16]"),
            6 => format!("add word [{base}+{value}], {}", self.value()),
            _ => format!("mov {register}, [{base}+{value}]"),
        }
    }

    fn computed_padding(&mut self) -> String {
        match self.random.u32(0..4) {
            0 => format!("times ({}) & {} nop", self.difference(), self.random.u32(1..8)),
            1 => format!("times (({}-{}) >> 31) & 1 nop", self.label(), self.label()),
            2 if self.placed > 0 => format!("times ($-L{}) % 5 db 1", self.random.usize(..self.placed)),
            _ => format!("times ($$-$) & {} db 0", self.pick(&["3", "7", "15"])),
        }
    }

    fn value(&mut self) -> String {
        match self.random.u32(0..6) {
            0 | 1 => self.constant(),
            2 => format!("{}{:+}", self.constant(), self.boundary()),
            3 => format!("{}-$", self.label()),
            _ => self.difference(),
        }
    }

    /// Refers only to constants of a lower number, so there is no cycle.
    fn constant_value(&mut self, index: usize) -> String {
        match self.random.u32(0..6) {
            0 if index > 0 => format!("C{}{:+}", self.random.usize(..index), self.random.i32(-4..5)),
            1 | 2 => self.difference(),
            3 => self.boundary().to_string(),
            _ => self.random.u32(0..5).to_string(),
        }
    }

    fn difference(&mut self) -> String {
        format!("{}-{}", self.label(), self.label())
    }

    fn constant(&mut self) -> String {
        format!("C{}", self.random.usize(..self.constants))
    }

    fn label(&mut self) -> String {
        if self.in_macro && self.random.u32(0..3) > 0 {
            return self.pick(&["%1", "%%own"]).into();
        }
        // Mostly a near one, whose distance may lie on either side of a short jump's reach.
        let near = (self.placed + self.random.usize(0..4)).saturating_sub(2).min(self.labels - 1);
        format!("L{}", if self.random.u32(0..4) > 0 { near } else { self.random.usize(..self.labels) })
    }

    fn count(&mut self) -> String {
        match self.random.u32(0..6) {
            0 | 1 if self.in_macro => "%2".into(),
            0 => self.random.u32(110..130).to_string(),
            1 | 2 => self.random.u32(30..66).to_string(),
            _ => self.random.u32(0..12).to_string(),
        }
    }

    /// A number near an end of a signed byte's range.
    fn boundary(&mut self) -> i32 {
        self.random.i32(123..133) * if self.random.bool() { 1 } else { -1 }
    }
}
