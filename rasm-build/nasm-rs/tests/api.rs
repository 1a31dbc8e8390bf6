//! The stand-in, called as build scripts call nasm-rs.

use std::fs;

use object::read::archive::ArchiveFile;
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

#[test]
fn a_second_compile_adds_to_the_library_and_replaces_a_file_of_the_same_name() {
    for (target, file) in
        [("x86_64-unknown-linux-gnu", "libx.a"), ("x86_64-apple-darwin", "libx.a"), ("i686-pc-windows-msvc", "x.lib")]
    {
        let folder = tempfile::tempdir().unwrap();
        for (source, name) in [("a.asm", "first"), ("b.asm", "second"), ("a.asm", "third")] {
            let path = folder.path().join(source);
            fs::write(&path, "global NAME\nNAME: ret").unwrap();
            nasm_rs::Build::new().file(path).define("NAME", name).out_dir(&folder).target(target).compile("x").unwrap();
        }
        let bytes = fs::read(folder.path().join(file)).unwrap();
        let archive = ArchiveFile::parse(&*bytes).unwrap();
        let index = archive.symbols().unwrap().unwrap().map(Result::unwrap);
        let index: Vec<_> =
            index.map(|symbol| (symbol.name(), archive.member(symbol.offset()).unwrap().name()[0])).collect();
        assert_eq!(index, [(&b"second"[..], b'b'), (b"third", b'a')], "{target}");
    }
}

#[test]
fn a_file_that_is_no_library_is_not_added_to() {
    let (folder, mut build) = build("ret");
    fs::write(folder.path().join("libx.a"), "!<arch>\ncut short").unwrap();
    assert!(build.compile("x").unwrap_err().contains("cannot add to"));
}

#[test]
fn an_include_flag_may_have_a_space() {
    let (folder, mut build) = build("%include 'value.inc'");
    fs::create_dir(folder.path().join("include")).unwrap();
    fs::write(folder.path().join("include/value.inc"), "db 7").unwrap();
    build.flag(&format!("-I {}", folder.path().join("include").display())).flag("-fbin");
    assert_eq!(fs::read(&build.compile_objects().unwrap()[0]).unwrap(), [7]);
}
