//! rasm-build under Cargo.

use std::fs;

use crate::assert_contains;
use crate::package::Package;

/// A build that any host can run, because it links nothing.
const OBJECTS: &str = r#"rasm_build::Build::new().target("x86_64-unknown-none")"#;

#[test]
fn only_what_changed_is_assembled_again() {
    let script = format!(
        r#"let out = std::env::var("OUT_DIR").unwrap();
        std::fs::write(format!("{{out}}/generated.inc"), "db 0").unwrap();
        {OBJECTS}.files(["a.asm", "b.asm", "c.asm"]).include("include").include(out).compile_objects().unwrap();"#
    );
    let package = Package::new(
        "rebuilding",
        &script,
        &[
            ("a.asm", "%include 'shared.inc'\n%include 'generated.inc'"),
            ("b.asm", "%include 'shared.inc'\nincbin 'data.bin'"),
            ("c.asm", "%warning still here\n%ifenv RASM_TEST_MODE\ndb 1\n%endif"),
            ("include/shared.inc", "%include 'nested.inc'"),
            ("include/nested.inc", "db 1"),
            ("data.bin", "1"),
        ],
    );
    let mut times = package.build(&[]).object_times();
    assert_eq!(times.len(), 3);
    let mut assembled = |variables: &[(&str, &str)]| {
        let run = package.build(variables);
        assert_contains(&run.stderr, "still here");
        let before = std::mem::replace(&mut times, run.object_times());
        let changed = times.keys().filter(|&name| times[name] != before[name]).cloned().collect::<String>();
        (!package.was_fresh(&run)).then_some(changed)
    };

    assert_eq!(assembled(&[]), None, "a second build does nothing");
    package.folder.write("include/nested.inc", "db 2");
    assert_eq!(assembled(&[]).unwrap(), "ab");
    package.folder.write("data.bin", "2");
    assert_eq!(assembled(&[]).unwrap(), "b");
    package.folder.write("data.bin", "2");
    assert_eq!(assembled(&[]).unwrap(), "", "the contents are the same");
    package.folder.write("unrelated.txt", "");
    assert_eq!(assembled(&[]), None);
    assert_eq!(assembled(&[("RASM_TEST_MODE", "fast")]).unwrap(), "c");
    assert_eq!(assembled(&[("RASM_TEST_MODE", "fast")]), None);
}

#[test]
fn the_output_is_the_same_from_every_checkout() {
    let script = r#"
        let [package, out] = ["CARGO_MANIFEST_DIR", "OUT_DIR"].map(|name| std::env::var(name).unwrap());
        std::fs::write(format!("{out}/generated.inc"), "nop\ndb __?FILE?__").unwrap();
        for target in ["x86_64-unknown-none", "x86_64-pc-windows-gnu", "x86_64-apple-darwin"] {
            rasm_build::Build::new().target(target).debug(true).cargo_metadata(false)
                .file(format!("{package}/a.asm")).flag(&format!("-I{out}/")).compile(target);
        }"#;
    let files = [("a.asm", "%include 'generated.inc'\nret\ndb __?FILE?__, __?DATE?__, __?TIME?__")];
    let [first, second] = ["here", "there"].map(|name| Package::new(name, script, &files).build(&[]).out_dir());
    for library in ["libx86_64-unknown-none.a", "libx86_64-pc-windows-gnu.a", "libx86_64-apple-darwin.a"] {
        assert!(fs::read(first.join(library)).unwrap() == fs::read(second.join(library)).unwrap(), "{library}");
    }
}

/// The sources are pipes, and the first is written only once the second has been read.
#[test]
#[cfg(all(unix, feature = "parallel"))]
fn two_jobs_assemble_two_files_at_once() {
    let script = format!(
        r#"assert!(std::process::Command::new("mkfifo").args(["a.asm", "b.asm"]).status().unwrap().success());
        std::thread::spawn(|| for name in ["b.asm", "a.asm"] {{ std::fs::write(name, "nop").unwrap() }});
        std::thread::spawn(|| {{ std::thread::sleep(std::time::Duration::from_secs(60)); std::process::exit(1) }});
        {OBJECTS}.files(["a.asm", "b.asm"]).compile_objects().unwrap();"#
    );
    assert_eq!(Package::new("parallel", &script, &[]).build(&[("CARGO_BUILD_JOBS", "2")]).object_times().len(), 2);
}

#[test]
fn errors_fail_the_build_and_a_warning_stays_text() {
    let script = format!(r#"{OBJECTS}.files(["a.asm", "b.asm"]).cargo_metadata(false).compile("x");"#);
    let files = [("a.asm", r"%warning `careful\ncargo:rustc-cfg=injected`"), ("b.asm", "nop\nmov eax, bl")];
    let package = Package::new("failing", &script, &files);
    let run = package.cargo("build", &[]);
    assert!(!run.succeeded && !run.stderr.contains("panicked"), "{}", run.stderr);
    assert_contains(&run.stderr, "b.asm:2");

    package.folder.write("b.asm", "nop");
    let run = package.build(&[]);
    assert_contains(&run.stderr, "warning: failing@0.0.0: warning[user]: careful");
    assert!(!run.stderr.contains("--cfg injected"), "{}", run.stderr);
}

#[test]
fn a_flat_binary_comes_with_its_labels_and_constants() {
    let source = "
        org 7C00h
        SECTORS equ 4
        BYTES equ -1
        struc point
            .x: resw 1
            .y: resw 1
        endstruc
        %macro skip 0
            %%local:
        %endmacro
        start: nop
        .loop: skip
        start_loop:
        self:
        odd$name:
        section high vstart=100000h
        fn: db 7";
    let program = r#"
        #![deny(warnings)]
        mod mbr { include!(concat!(env!("OUT_DIR"), "/mbr.rs")); }
        use mbr::{constants, labels};
        fn main() {
            assert_eq!((mbr::BYTES, mbr::ORIGIN), (&[0x90, 0, 0, 0, 7], 0x7C00));
            assert_eq!([labels::start, labels::start::r#loop, labels::r#fn], [0x7C00, 0x7C01, 0x100000]);
            assert_eq!([constants::SECTORS, constants::BYTES, constants::point::y, constants::point_size], [4, -1, 2, 4]);
        }"#;
    let script = r#"rasm_build::Build::new().file("mbr.asm").flat("mbr");"#;
    let run = Package::new("flat", script, &[("mbr.asm", source), ("src/main.rs", program)]).cargo("run", &[]);
    assert!(run.succeeded, "{}", run.stderr);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn compiled_files_link_whatever_their_names() {
    let script = r#"
        rasm_build::compile("one/c.asm");
        rasm_build::compile("two/c.asm");
        rasm_build::Build::new().file("three.asm").platform_underscore(true).keep_unused(false).compile("three");"#;
    let program = r#"
        unsafe extern "C" { safe static one: u8; safe static two: u8; safe fn three() -> u8; }
        fn main() { assert_eq!([one, two, three()], [1, 2, 3]); }"#;
    let files = [
        ("one/c.asm", "%pragma macho gprefix _\nglobal one\nsection .data\none: db 1"),
        ("two/c.asm", "%pragma macho gprefix _\nglobal two\nsection .data\ntwo: db 2"),
        ("three.asm", "global three\nthree: mov eax, 3\nret"),
        ("src/main.rs", program),
    ];
    let run = Package::new("linked", script, &files).cargo("run", &[]);
    assert!(run.succeeded, "{}", run.stderr);
}

#[test]
#[cfg(unix)]
fn the_archiver_in_ar_makes_the_library() {
    use std::os::unix::fs::PermissionsExt;

    let script = format!(r#"{OBJECTS}.file("a.asm").compile("x");"#);
    let archiver = "#!/bin/sh\necho \"$@\" >> \"$0.log\"\nprintf '!<arch>\\n' > \"$2\"\n";
    let package = Package::new("archiver", &script, &[("a.asm", "nop"), ("my-ar", archiver)]);
    let archiver = package.folder.path("my-ar");
    fs::set_permissions(&archiver, fs::Permissions::from_mode(0o755)).unwrap();
    assert!(package.cargo("check", &[]).succeeded);

    let run = package.cargo("check", &[("AR", archiver.to_str().unwrap())]);
    assert!(run.succeeded, "{}", run.stderr);
    assert_contains(str::from_utf8(&package.folder.read("my-ar.log")).unwrap(), "/a-");
    assert_eq!(fs::read(run.out_dir().join("libx.a")).unwrap(), b"!<arch>\n");
}

#[test]
fn a_plain_ar_is_left_out_where_it_is_not_for_the_target() {
    let script = r#"
        rasm_build::Build::new().target("x86_64-pc-windows-msvc").file("a.asm").cargo_metadata(false).compile("x");
        let foreign = if cfg!(target_vendor = "apple") { "x86_64-unknown-none" } else { "x86_64-apple-darwin" };
        rasm_build::Build::new().target(foreign).file("a.asm").cargo_metadata(false).compile("x");"#;
    let package = Package::new("ambient", script, &[("a.asm", "nop")]);
    package.build(&[("AR", "no-such-archiver")]);
    package.folder.write("build.rs", &format!("fn main() {{ {script} }} // changed"));
    assert_contains(&package.cargo("build", &[("AR_x86_64_pc_windows_msvc", "no-such-lib")]).stderr, "no-such-lib");
}

#[test]
fn cargos_directories_may_be_relative() {
    let script = r#"
        std::fs::create_dir_all("generated").unwrap();
        std::fs::write("generated/value.inc", "db 2").unwrap();
        for package in ["inner", "./inner", "src/../inner"] {
            unsafe { std::env::set_var("CARGO_MANIFEST_DIR", package); std::env::set_var("OUT_DIR", "generated") };
            for source in ["a.asm".into(), format!("{package}/a.asm"), "inner/b.asm".into()] {
                let binary = rasm_build::Build::new().file(source).include("generated").cargo_metadata(false).flat("a");
                assert_eq!(std::fs::read("generated/a.bin").unwrap(), [1, 2]);
                assert!(binary.is_absolute());
            }
        }"#;
    let source = "db 1\n%include 'value.inc'";
    Package::new("relative", script, &[("inner/a.asm", source), ("inner/inner/b.asm", source)]).build(&[]);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_crate_links_where_its_dev_dependency_depends_on_it() {
    let script = r#"rasm_build::Build::new().files(["a.asm", "b.asm"]).platform_underscore(true).compile("twice");"#;
    let library = r#"
        unsafe extern "C" { pub safe fn answer() -> u32; }
        #[test] fn both_copies_work() { assert_eq!([answer(), user::answer()], [42, 42]); }"#;
    let files = [
        ("a.asm", "global answer, VALUE\nextern other\ncommon shared 4\nVALUE equ 1\nanswer: jmp other"),
        ("b.asm", "global other\nother: mov eax, [rel value]\nret\nsection .data\nvalue: dd 42"),
        ("src/lib.rs", library),
        ("user/Cargo.toml", "[package]\nname = 'user'\nedition = '2024'\n[dependencies]\ncyclic.path = '..'"),
        ("user/src/lib.rs", "pub use cyclic::answer;"),
    ];
    let package = Package::new("cyclic", script, &files);
    let manifest = String::from_utf8(package.folder.read("Cargo.toml")).unwrap();
    package.folder.write("Cargo.toml", &(manifest + "[dev-dependencies]\nuser.path = 'user'"));
    let run = package.cargo("test", &[]);
    assert!(run.succeeded, "{}", run.stderr);
    assert_contains(&run.stdout, "both_copies_work ... ok");
}
