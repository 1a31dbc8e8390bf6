//! What rustc's flags and the linker make of `x86_fn!` and `x86_global!`.

use crate::project::{self, Project};

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

/// Runs the crate's program, with `flags` for that crate alone.
fn run_with(project: &Project, name: &str, flags: &[&str]) -> String {
    project.cargo_with(&[&["rustc", "--"], flags].concat(), &[]);
    let output = std::process::Command::new(project::target().join("debug").join(name)).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn llvm_cannot_pad_a_branch() {
    let project = Project::new("padded", "");
    project.write("src/main.rs", include_str!("sources/padded.rs"));
    for flags in
        ["-x86-branches-within-32B-boundaries", "-x86-align-branch-boundary=32 -x86-align-branch=call+jcc+jmp+ret"]
    {
        assert_eq!(run_with(&project, "padded", &[&format!("-Cllvm-args={flags}")]), "true");
    }
}

#[test]
fn addresses_may_be_absolute_where_the_program_is_not_moved() {
    let project = Project::new("absolute", "");
    project.write("src/main.rs", include_str!("sources/absolute.rs"));
    assert_eq!(run_with(&project, "absolute", &["-Crelocation-model=static"]), "[7, 22, 1]");
}

#[test]
fn an_unused_function_takes_its_data_with_it() {
    let library = Project::new("partly_used", "");
    let function = |name| {
        let body = format!("lea rax, [text]; ret; section .rodata; text: db \"constant of \", \"{name}\"");
        format!("rasm::x86_fn! {{ pub unsafe extern \"C\" fn {name}() -> *const u8 {{ {body} }} }}\n")
    };
    library.write("src/lib.rs", &["wanted", "spare"].map(function).concat());
    let program = Project::new("uses_part", "partly_used = { path = \"../partly_used\" }");
    program.write("src/main.rs", "fn main() { print!(\"{}\", unsafe { *partly_used::wanted() } as char) }");
    assert_eq!(program.run(&[]), "c");
    let bytes = std::fs::read(project::target().join("debug/uses_part")).unwrap();
    assert_eq!(["wanted", "spare"].map(|name| contains(&bytes, &format!("constant of {name}"))), [true, false]);
}

#[test]
fn a_librarys_module_reaches_the_program_with_and_without_lto() {
    let library = Project::new("module", "");
    library.write("src/lib.rs", include_str!("sources/module.rs"));
    let program = Project::new("module_user", "module = { path = \"../module\" }");
    program.write("src/main.rs", include_str!("sources/module_user.rs"));
    for lto in ["false", "\"thin\"", "\"fat\""] {
        let tables = format!("module = {{ path = \"../module\" }}\n[profile.dev]\nopt-level = 2\nlto = {lto}");
        program.write("Cargo.toml", &program.manifest(&tables));
        assert_eq!(program.run(&[]), "[43, 5]", "lto = {lto}");
        let bytes = std::fs::read(project::target().join("debug/module_user")).unwrap();
        assert!(contains(&bytes, "a header that nothing refers to"), "lto = {lto}");
    }
}

#[test]
fn a_wrt_reaches_what_replaces_a_weak_label() {
    Project::new("weak", "").write("src/lib.rs", include_str!("sources/weak.rs"));
    let program = Project::new("weak_user", "weak = { path = \"../weak\" }");
    program.write("src/main.rs", include_str!("sources/weak_user.rs"));
    assert_eq!(program.run(&[]), "[1, 2, 2, 2, 2, 3]");
}

#[test]
fn a_kernels_first_lines_link_where_its_script_says() {
    let project = Project::new("higher_half", "");
    project.write("Cargo.toml", &project.manifest("").replace("\"exec\"", ""));
    project.write("src/main.rs", include_str!("sources/higher_half.rs"));
    project.write("src/entry.asm", "section .values\ndb FRAME\n%ifdef CPUS\ndb CPUS\n%endif");
    project.write("link.ld", include_str!("sources/higher_half.ld"));
    let arguments = ["-nostdlib", "-static", "-Tlink.ld", "-Wl,--oformat=binary"].map(|it| format!("-Clink-arg={it}"));
    let link = |features: &[&str]| {
        let flags = ["rustc", "--", "-Crelocation-model=static", "-Cpanic=abort"];
        project.cargo_with(&[&flags, features, &arguments.each_ref().map(|it| &**it)].concat(), &[]);
        std::fs::read(project::target().join("debug/higher_half")).unwrap()
    };
    let image = link(&[]);
    let header = [0x1BAD_B002_u32, 3, 0xE452_4FFB].map(u32::to_le_bytes).concat();
    // `mov esp, 0x204000`, `or eax, 0xA0`, `jmp 8:0x100021` and the start of `mov rax, …`.
    let code = b"\xBC\x00\x40\x20\x00\x0D\xA0\x00\x00\x00\xEA\x21\x00\x10\x00\x08\x00\x48\xB8";
    assert_eq!((&image[..12], &image[16..][..code.len()]), (&header[..], &code[..]));
    let main = u64::from_le_bytes(image[35..43].try_into().unwrap()) - 0xFFFF_FFFF_8010_0000;
    assert_eq!((&image[main as usize..][..2], image.last()), (&[0xFA, 0xF4][..], Some(&160)));

    let image = link(&["--cfg=feature=\"la57\"", "--cfg=feature=\"smp\""]);
    // `or eax, 0x1000` and `jmp 8:0x100026`.
    assert_eq!(image[26..38], *b"\x0D\x00\x10\x00\x00\xEA\x26\x00\x10\x00\x08\x00");
    assert!(image.ends_with(&[160, 64]));
}
