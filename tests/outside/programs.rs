//! Seeded random programs, in the spellings that are also Rust tokens.

use fastrand::Rng;

/// `@` is any label, `#` a small number, `&` a number that is new each time, and `~` a space that may be left out.
const ANY_MODE: &[&str] = &[
    "nop",
    "jmp @",
    "jz @",
    "call @",
    "call other",
    "jmp other~+~#",
    "call 0x100#",
    "mov eax,~@",
    "add ebx,~@~+~#",
    "mov ecx,~[@]",
    "lea esi,~[ebx~+~eax*4~+~@]",
    "mov dword [@],~other",
    "push #",
    "db #,~\"a;b\",~'c'",
    "dw @",
    "dd @~-~$",
    "dd other~-~$",
    "dq @,~other~+~#",
    "dq 1.e10,~-2.5e-3",
    "dw $~-~$$,~(#~<<~2)~|~1,~(# % 3)",
    "times # nop",
    "align 2",
    "align 16",
    "section .empty& align=8\nsection .text",
    "..@place&:~dd ..@place&",
    ".local&:~jmp .local&",
    "VALUE& equ #~*~3",
    "%define twice&(x) (x~*~2)\ndb twice&(#)",
    "%macro spin& 1-2 0\n%%again:~db %1,~%{2},~%0\njnz %%again\n%endmacro\nspin& #",
    "%push\n%assign %$n #\n%rep 2\ndb %$n\n%endrep\n%pop",
    "%if #~>=~4~&&~1\nint3\n%else\nhlt\n%endif",
];
const ONLY_64_BITS: &[&str] = &[
    "mov rax,~@",
    "mov rax,~[abs @]",
    "push @",
    "vaddps zmm0~{k1}~{z},~zmm1,~zmm2,~{rn-sae}",
    "vaddps zmm0,~zmm1,~[@]~{1to16}",
];
const SECTIONS: &[&str] = &[".text", ".data", ".rodata", ".data align=1", ".extra align=32", ".extra"];
const LABELS: [&str; 4] = ["first", "second", "third", "zeroed"];

/// One statement a line. It refers to `other`, which it does not define.
pub fn generate(random: &mut Rng) -> String {
    let bits = random.choice([16, 32, 64]).unwrap();
    let patterns = if bits == 64 { [ANY_MODE, ONLY_64_BITS].concat() } else { ANY_MODE.to_vec() };
    let mut lines = vec![format!("bits {bits}")];
    for label in &LABELS[..3] {
        if random.bool() {
            lines.push(format!("section {}", random.choice(SECTIONS).unwrap()));
        }
        let start = lines.len();
        for _ in 0..random.usize(..6) {
            lines.push(fill(random.choice(&patterns).unwrap(), lines.len(), random));
        }
        lines.insert(random.usize(start..=lines.len()), format!("{label}:"));
    }
    lines.push(format!("section .bss{}\nresb 3\nzeroed: resb 1", random.choice(["", " align=16"]).unwrap()));
    lines.join("\n")
}

fn fill(pattern: &str, serial: usize, random: &mut Rng) -> String {
    let mut text = String::new();
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '@' if !text.ends_with("..") => text += random.choice(LABELS).unwrap(),
            '#' => text += &random.u8(..10).to_string(),
            '&' if characters.next_if_eq(&'&').is_some() => text += "&&",
            '&' => text += &serial.to_string(),
            '~' => text += random.choice(["", " ", "  "]).unwrap(),
            _ => text.push(character),
        }
    }
    text
}
