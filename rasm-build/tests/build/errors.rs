//! What a failed build says.

use crate::{Folder, assert_contains};

#[test]
fn every_error_of_every_file_is_shown_and_no_library_is_written() {
    let folder = Folder::new(&[
        ("a.asm", "db 1\nfirst_mistake 1\nsecond_mistake 2"),
        ("b.asm", "db 1"),
        ("c.asm", "%error third"),
    ]);
    let error = folder.build(&["a.asm", "b.asm", "c.asm", "absent.asm"]).try_compile("x").unwrap_err();
    for part in ["a.asm:2", "a.asm:3", "c.asm:1", "cannot read", "absent.asm"] {
        assert_contains(&error.to_string(), part);
    }
    assert_eq!(format!("{error:?}"), error.to_string());
    assert!(!folder.path("out/libx.a").exists());
}

#[test]
fn a_repeated_mistake_is_shown_once() {
    let folder = Folder::new(&[("a.asm", "%rep 256\njmp nowhere\n%endrep")]);
    let error = folder.build(&["a.asm"]).compile_objects().unwrap_err().to_string();
    assert_eq!(error.matches("is not defined").count(), 1, "{error}");
}

#[test]
fn a_failure_is_not_hidden_by_an_earlier_success() {
    let folder = Folder::new(&[("a.asm", "db 1")]);
    folder.build(&["a.asm"]).compile_objects().unwrap();
    folder.write("a.asm", "%error broken");
    for _ in 0..2 {
        assert_contains(&folder.build(&["a.asm"]).compile_objects().unwrap_err().to_string(), "broken");
    }
}

#[test]
fn a_mistake_in_the_build_script_is_named() {
    let folder = Folder::new(&[("a.asm", "db 1"), ("b.asm", "db 2")]);
    let build = || folder.build(&["a.asm"]);
    for (error, part) in [
        (build().target("aarch64-apple-darwin").try_compile("x").err(), "x86 objects for the target `aarch64-apple"),
        (build().flag("--no-such-flag").try_compile("x").err(), "`--no-such-flag` is not a known flag"),
        (build().flag("-oa.o").try_compile("x").err(), "call `Build::out_dir`"),
        (build().flag("-fbin").try_compile("x").err(), "call `Build::flat`"),
        (build().flag("-fsrec").try_compile("x").err(), "cannot hold flat binaries"),
        (build().flag("-felf64").try_flat("x").err(), "`-f elf64` is not a flat binary"),
        (build().file(folder.path("b.asm")).try_flat("x").err(), "from one file, but this `Build` has 2"),
        (build().try_compile("x\ncargo:rustc-cfg=y").err(), r#""x\ncargo:rustc-cfg=y" cannot name an output"#),
        (build().try_flat("../x").err(), "cannot name an output"),
        (build().archiver(folder.path("no-such-ar")).try_compile("x").err(), "no-such-ar"),
    ] {
        assert_contains(&error.expect(part).to_string(), part);
    }
}
