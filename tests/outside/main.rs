//! Crates outside the workspace that depend on rasm, built by Cargo as a user's are.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod late;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod linking;
mod programs;
mod project;
mod properties;

use project::Project;

const SNIPPETS: &str = include_str!("sources/snippets.rs");

#[test]
fn the_whole_api_works_with_and_without_std() {
    let project = Project::new("snippets", "");
    project.write("asm/trampoline.asm", "bits 16\nstart: jmp start");
    project.write("src/snippets.rs", SNIPPETS);
    project.write("src/lib.rs", "#![no_std]\n#![deny(warnings)]\nextern crate alloc;\npub mod snippets;");
    project.write(
        "src/main.rs",
        "extern crate alloc; mod snippets; fn main() { snippets::check(); ::snippets::snippets::check() }",
    );
    assert_eq!(project.run(&[]), "");
}

#[test]
#[cfg(all(unix, target_arch = "x86_64"))]
fn the_examples_run() {
    let project = Project::new("example", "");
    project.write("examples/asm/trampoline.asm", include_str!("../../examples/asm/trampoline.asm"));
    for (source, line) in [
        (include_str!("../../examples/sum.rs"), "(2 + 3 + 5 + 7 + 11) * 1.5 = 42"),
        (include_str!("../../examples/multiply.rs"), "6 * 7 = 42"),
        (include_str!("../../examples/trampoline.rs"), "linked to 0x8000:"),
    ] {
        project.write("src/main.rs", source);
        let printed = project.run(&[]);
        assert!(printed.lines().any(|printed| printed == line), "{printed}");
    }
}

#[test]
fn expansions_need_no_prelude_no_unsafe_and_no_recent_edition() {
    let project = Project::new("strict", "");
    project.write("Cargo.toml", &project.manifest("").replace("2024", "2018"));
    project.write("src/main.rs", include_str!("sources/strict.rs"));
    assert_eq!(project.run(&[]), "10");
}

#[test]
fn whatever_the_assembler_read_causes_a_rebuild() {
    let project = Project::new("rebuild", "");
    project.write("src/main.rs", include_str!("sources/rebuild.rs"));
    let write = |name: &str, digit: u8| match name {
        "main.asm" => {
            project.write("asm/main.asm", &format!("db {digit}\n%include \"nested.inc\"\nincbin \"data.bin\""))
        }
        "data.bin" => project.write("asm/data.bin", &char::from(digit).to_string()),
        _ => project.write(&format!("asm/{name}"), &format!("db {digit}")),
    };
    let files = ["main.asm", "nested.inc", "data.bin", "tokens.inc", "function.inc"];
    files.iter().for_each(|name| write(name, 0));
    let mut expected = [0; 6];
    assert_eq!(project.run(&[("RASM_TEST_DIGIT", "0")]), format!("{expected:?}"));

    let changeable = if cfg!(target_arch = "x86_64") { &files[..] } else { &files[..4] };
    for (index, name) in changeable.iter().enumerate() {
        write(name, 1);
        expected[index] = 1;
        assert_eq!(project.run(&[("RASM_TEST_DIGIT", "0")]), format!("{expected:?}"), "{name}");
    }
    expected[5] = 1;
    assert_eq!(project.run(&[("RASM_TEST_DIGIT", "1")]), format!("{expected:?}"));
}

#[test]
fn the_time_is_that_of_a_reproducible_build() {
    let project = Project::new("dated", "");
    let date = "rasm::x86! { db __?DATE?__ }.bytes()";
    project.write("src/main.rs", &format!("fn main() {{ print!(\"{{}}\", {date}.escape_ascii()) }}"));
    for (seconds, date) in [("86400", "1970-01-02"), ("1700000000", "2023-11-14")] {
        assert_eq!(project.run(&[("SOURCE_DATE_EPOCH", seconds)]), date);
    }
}

#[test]
fn the_crate_may_be_renamed_or_reached_through_a_library() {
    let library = Project::new("renaming", "");
    library.write("Cargo.toml", &library.manifest("").replace("rasm = {", "assembler = { package = \"rasm\","));
    library.write("src/lib.rs", include_str!("sources/renaming.rs"));
    let program = Project::new("without_rasm", "");
    let package = "[package]\nname = \"without_rasm\"\nedition = \"2024\"\n[workspace]";
    program.write("Cargo.toml", &format!("{package}\n[dependencies]\nrenaming = {{ path = \"../renaming\" }}"));
    let code = "renaming::pushes!(rax, 2).bytes()";
    program.write("src/main.rs", &format!("fn main() {{ print!(\"{{:?}}\", [renaming::OWN.bytes(), {code}]) }}"));
    assert_eq!(program.run(&[]), "[[144], [80, 80, 195]]");
}

#[test]
fn tokens_that_share_one_span_are_split_at_semicolons() {
    let parser = Project::new("parser", "[lib]\nproc-macro = true");
    parser.write("src/lib.rs", include_str!("sources/parser.rs"));
    let project = Project::new("one_span", "parser = { path = \"../parser\" }");
    project.write("src/main.rs", include_str!("sources/one_span.rs"));
    assert_eq!(project.run(&[]), "");
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn functions_work_in_a_shared_library_and_under_lto() {
    let library = Project::new("functions", "[lib]\ncrate-type = [\"cdylib\", \"rlib\"]");
    library.write("src/lib.rs", include_str!("sources/library.rs"));
    let tables = "functions = { path = \"../functions\" }\n[profile.dev]\nopt-level = 2\nlto = \"fat\"";
    let program = Project::new("whole_program", tables);
    program.write("src/main.rs", include_str!("sources/library_user.rs"));
    library.cargo("build", &[]);
    // Building the program replaces the library.
    let shared = library.folder().join("libfunctions.so");
    std::fs::copy(project::target().join("debug/libfunctions.so"), &shared).unwrap();
    assert_eq!(program.run(&[("LIBRARY", shared.to_str().unwrap())]), "[112, 113, 112, 113, 7]");
}
