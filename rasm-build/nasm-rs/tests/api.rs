//! The stand-in, called as build scripts call nasm-rs.

use std::fs;

use tempfile::TempDir;

fn build(source: &str) -> (TempDir, nasm_rs::Build) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.asm"), source).unwrap();
    let mut build = nasm_rs::Build::new();
    build.file(folder.path().join("a.asm")).out_dir(&folder).target("x86_64-unknown-linux-gnu");
    (folder, build)
}

#[test]
fn an_object_also_has_the_name_that_nasm_rs_gives_it() {
    let (folder, mut build) = build("db A, B");
    build.nasm("no-such-nasm").min_version(2, 15, 0).debug(true).define("A", Some("1")).flag("-DB=2").flag("-fbin");
    assert_eq!(fs::read(&build.compile_objects().unwrap()[0]).unwrap(), [1, 2]);
    assert_eq!(fs::read(folder.path().join("a.o")).unwrap(), [1, 2]);
}

#[test]
fn a_library_is_named_in_any_of_three_ways() {
    let (folder, mut build) = build("ret");
    for (target, name, file) in [
        ("i686-unknown-linux-musl", "one", "libone.a"),
        ("x86_64-apple-darwin", "libtwo.a", "libtwo.a"),
        ("x86_64-pc-windows-msvc", "three.lib", "three.lib"),
    ] {
        build.target(target).compile(name).unwrap();
        assert!(fs::read(folder.path().join(file)).unwrap().starts_with(b"!<arch>\n"));
    }
}

#[test]
fn an_archiver_is_run_only_if_it_takes_the_targets_command_line() {
    let (_folder, mut build) = build("ret");
    build.archiver("no-such-archiver");
    assert!(build.archiver_is_msvc(false).compile("x").unwrap_err().contains("no-such-archiver"));
    assert_eq!(build.archiver_is_msvc(true).compile("x"), Ok(()));
}

#[test]
fn a_file_that_fails_is_an_error() {
    assert!(build("%error broken").1.compile_objects().unwrap_err().contains("broken"));
}
