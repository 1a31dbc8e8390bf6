//! Flat binaries and their reports. `scripts` compiles a generated module.

use crate::{Folder, assert_contains};

#[test]
fn a_flat_binary_is_made_for_any_target() {
    let folder = Folder::new(&[("a.asm", "org 7C00h\nstart: mov si, start\nincbin 'data.bin'"), ("data.bin", "xy")]);
    let path = folder.build(&["a.asm"]).target("aarch64-apple-darwin").debug(true).try_flat("mbr").unwrap();
    assert_eq!(path, folder.path("out/mbr.bin"));
    assert_eq!(folder.read("out/mbr.bin"), b"\xBE\x00\x7Cxy");
}

#[test]
fn two_sources_can_take_turns_at_one_name() {
    let folder = Folder::new(&[("a.asm", "db 1"), ("b.asm", "db 2")]);
    for (source, byte) in [("a.asm", 1), ("b.asm", 2), ("a.asm", 1)] {
        folder.build(&[source]).try_flat("x").unwrap();
        assert_eq!(folder.read("out/x.bin"), [byte]);
    }
}

#[test]
fn a_listing_and_a_map_go_beside_the_binary() {
    let folder = Folder::new(&[("a.asm", "[map symbols a.map]\nentry: db 0ABh")]);
    folder.build(&["a.asm"]).flag("-la.lst").try_flat("a").unwrap();
    assert_contains(str::from_utf8(&folder.read("out/a.map")).unwrap(), "entry");
    assert_contains(str::from_utf8(&folder.read("out/a.lst")).unwrap(), "00000000 AB");
}
