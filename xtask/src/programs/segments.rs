//! Makes random programs for `-f obj`, whose labels and externals lie in segments and groups.

use fastrand::Rng;

use super::generate::Program;

const EXTERNALS: usize = 3;

struct Generator {
    random: Rng,
    segments: usize,
    groups: usize,
    labels: usize,
}

pub fn program(seed: u64) -> Program {
    let mut random = Rng::with_seed(seed);
    let (segments, groups, labels) = (random.usize(1..5), random.usize(0..3), random.usize(2..8));
    let mut generator = Generator { random, segments, groups, labels };
    let level = generator.pick(&["-Ox", "-Ox", "-Ox", "-O0", "-O1"]);
    let flags = ["-fobj", level].into_iter().chain((generator.random.u32(0..4) == 0).then_some("-g"));
    Program { flags: flags.map(String::from).collect(), statements: generator.statements() }
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn statements(&mut self) -> Vec<String> {
        let mut statements: Vec<String> = (0..self.segments).map(|index| self.segment(index)).collect();
        for label in 0..self.labels {
            statements.extend((0..self.random.usize(0..7)).map(|_| self.statement()));
            let declaration = if self.random.bool() { format!("global L{label}\n") } else { String::new() };
            statements.push(format!("{declaration}L{label}:"));
        }
        let mut anywhere: Vec<String> = (0..self.groups).map(|index| self.group(index)).collect();
        anywhere.extend((0..EXTERNALS).map(|index| self.external(index)));
        anywhere.extend((self.random.u32(0..10) == 0).then(|| "uppercase".into()));
        for statement in anywhere {
            statements.insert(self.random.usize(..=statements.len()), statement);
        }
        if self.random.bool() {
            statements.insert(self.random.usize(self.segments + EXTERNALS..=statements.len()), "..start:".into());
        }
        statements
    }

    fn segment(&mut self, index: usize) -> String {
        let attributes = [
            self.pick(&["", "", "private", "public", "stack", "common"]),
            self.pick(&["", "", "align=2", "align=8", "align=16", "align=64"]),
            self.pick(&["", "class=CODE", "class=DATA", "overlay=one"]),
            self.pick(&["", "", "use16", "use32", "use32 flat"]),
        ];
        format!("segment S{index} {}", attributes.join(" "))
    }

    fn group(&mut self, index: usize) -> String {
        let members = (0..self.segments).filter(|_| self.random.u32(0..3) == 0);
        format!("group G{index}{}", members.map(|member| format!(" S{member}")).collect::<String>())
    }

    fn external(&mut self, index: usize) -> String {
        let frame = if self.random.u32(0..3) == 0 { format!(":wrt {}", self.frame()) } else { String::new() };
        match self.pick(&["extern", "extern", "required", "", ":near", ":far", ":far 4"]) {
            keyword @ ("extern" | "required") => format!("{keyword} E{index}{frame}"),
            distance => format!("common E{index} {}{distance}{frame}", 4 << self.random.u32(0..16)),
        }
    }

    fn statement(&mut self) -> String {
        match self.random.u32(0..22) {
            0..3 => format!("segment S{}", self.random.usize(..self.segments)),
            3..15 => self.reference(),
            15 | 16 => format!("times {} {}", self.random.u32(0..5), self.reference()),
            17 => format!("times {} nop", self.random.u32(0..130)),
            18 => format!("times {} dw {}, {}", self.random.u32(0..400), self.address(), self.paragraph()),
            19 => format!("resb {}", self.random.u32(0..200)),
            20 => format!("db {}", self.pick(&["1, ?", "?, 2, ?", "3 dup (?, 4)"])),
            _ => format!("{} {}", self.pick(&["align", "alignb"]), 1 << self.random.u32(1..6)),
        }
    }

    /// An instruction or data that names a label, an external or a segment.
    fn reference(&mut self) -> String {
        let jump = self.pick(&["jmp", "call"]);
        match self.random.u32(0..12) {
            0..3 => format!("{} {}", self.pick(&["jmp", "jz", "call"]), self.symbol()),
            3 => format!("{jump} {}far {}", self.pick(&["", "", "word ", "dword "]), self.address()),
            4 => format!("{jump} {}:{}", self.paragraph(), self.address()),
            5 | 6 => format!("{} {}", self.pick(&["dw", "dd", "push", "mov ax,", "add ecx,"]), self.address()),
            7 => format!("{} {}", self.pick(&["dw", "dd", "mov ax,"]), self.paragraph()),
            // These have a short form, and NASM's passes can end too soon if it hangs on `seg` of a later external.
            8 => format!("{} {}", self.pick(&["push", "cmp dx,"]), self.frame()),
            9 | 10 => format!("mov cx, [{}{}]", self.pick(&["", "bx+", "es:ebp+"]), self.address()),
            _ if self.random.bool() => format!("dw {} wrt {}", self.symbol(), self.paragraph()),
            _ => format!("{} {}-$", self.pick(&["dw", "dd"]), self.symbol()),
        }
    }

    fn address(&mut self) -> String {
        let address = format!("{}{}", self.symbol(), self.pick(&["", "", "+2", "-1"]));
        if self.random.u32(0..4) == 0 { format!("{address} wrt {}", self.frame()) } else { address }
    }

    fn paragraph(&mut self) -> String {
        if self.random.bool() { self.frame() } else { format!("seg {}", self.symbol()) }
    }

    fn frame(&mut self) -> String {
        let index = self.random.usize(..self.segments + self.groups);
        index.checked_sub(self.segments).map_or_else(|| format!("S{index}"), |group| format!("G{group}"))
    }

    fn symbol(&mut self) -> String {
        let index = self.random.usize(..self.labels + EXTERNALS);
        index.checked_sub(self.labels).map_or_else(|| format!("L{index}"), |external| format!("E{external}"))
    }
}
