//! What holds for every program. The macros run at compile time, so each test writes a crate full of calls.

use fastrand::Rng;
use rasm::rasm_core::{FileSystem, Format, Options, assemble};

use crate::programs::generate;
use crate::project::Project;

const PROGRAMS: u64 = 200;

#[test]
fn tokens_and_the_same_text_as_a_string_give_the_same_code() {
    let mut pairs = String::new();
    for seed in 0..PROGRAMS {
        let mut random = Rng::with_seed(seed);
        let text = format!("extern other\n{}", generate(&mut random));
        let ends = ["\n", "\n", ";", " ; ", ";\n", " // a comment\n", "\n\n    "];
        let tokens: String = text.lines().flat_map(|line| [line, random.choice(ends).unwrap()]).collect();
        pairs += &format!("(x86! {{ {tokens} }}, x86!({text:?})),\n");
    }
    let project = Project::new("same_code", "");
    let check = "for (seed, (tokens, string)) in PAIRS.iter().enumerate() { assert_eq!(tokens, string, \"{seed}\") }";
    let statics = format!("use rasm::{{Code, x86}};\nstatic PAIRS: &[(Code, Code)] = &[\n{pairs}];");
    project.write("src/main.rs", &format!("{statics}\nfn main() {{ {check} print!(\"{{}}\", PAIRS.len()) }}"));
    assert_eq!(project.run(&[]), PROGRAMS.to_string());
}

/// The flat binary, with `other` as a label at a fixed address.
fn with_org(text: &str, base: u64, other: u64) -> Vec<u8> {
    let source = format!("default rel\norg {base}\n{text}\nsection .outside nobits vstart={other}\nother:");
    let assembly = assemble("program.asm", &source, &Options::new(Format::Bin), &FileSystem);
    assert_eq!(assembly.diagnostics(), [], "{source}");
    assembly.output().unwrap().to_vec()
}

#[test]
fn linking_to_a_base_gives_the_bytes_of_org() {
    let (mut rows, mut expected) = (String::new(), Vec::new());
    for seed in 0..PROGRAMS {
        let mut random = Rng::with_seed(seed);
        let text = generate(&mut random);
        // All of these fit the 16-bit fields.
        let (bases, other) = ([0, 0x7C00, random.u64(..0xF000), random.u64(..0xF000)], random.u64(..0xF000));
        rows += &format!("(rasm::x86!({:?}), {bases:?}, {other}),\n", format!("extern other\n{text}"));
        expected.extend(bases.map(|base| (seed, base, format!("{:?}", with_org(&text, base, other)))));
    }
    let project = Project::new("same_bytes", "");
    project.write("src/main.rs", include_str!("sources/link_all.rs"));
    project.write("src/rows.rs", &format!("&[\n{rows}]"));
    let printed = project.run(&[]);
    assert_eq!(printed.lines().count(), expected.len());
    for (linked, (seed, base, bytes)) in printed.lines().zip(expected) {
        assert_eq!(linked, bytes, "seed {seed}, base {base:#x}");
    }
}
