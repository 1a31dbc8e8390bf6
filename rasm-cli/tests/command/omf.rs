//! What the cases cannot show of `-f obj`: its example, its listing and the limits of its records.

use crate::folder::Folder;

#[test]
fn the_dos_example_assembles_with_no_warning() {
    let folder = Folder::with(&[
        ("main.asm", include_str!("../../../examples/dos/main.asm")),
        ("console.asm", include_str!("../../../examples/dos/console.asm")),
    ]);
    folder.rasm("-f obj main.asm").succeeds();
    folder.rasm("-f obj console.asm").succeeds();
    assert_eq!(folder.names(), "console.asm console.obj main.asm main.obj");
}

#[test]
fn a_listing_marks_the_field_of_a_segment() {
    let folder = Folder::with(&[("a.asm", "segment a\nx: call far x\n")]);
    folder.rasm("-f obj a.asm -l a.lst").succeeds();
    assert_eq!(folder.read("a.lst").lines().nth(1), Some("     2 00000000 9A[0000][ssss]          x: call far x"));
}

#[test]
fn no_record_is_longer_than_old_linkers_read() {
    let source =
        "segment a\n%assign i 0\n%rep 700\nglobal g%[i]\nextern e%[i]\ng%[i]: dw e%[i] wrt a\n%assign i i+1\n%endrep";
    let folder = Folder::with(&[("a.asm", source)]);
    folder.rasm("-f obj -g a.asm").succeeds();
    let file = std::fs::read(folder.path("a.obj")).unwrap();
    let (mut rest, mut longest) = (&file[..], 0);
    while let [_kind, low, high, ..] = *rest {
        let length = 3 + usize::from(u16::from_le_bytes([low, high]));
        (rest, longest) = (&rest[length..], longest.max(length));
    }
    assert!((1000..=1024).contains(&longest), "{longest}");
}

#[test]
fn what_an_index_cannot_number_is_refused() {
    let folder = Folder::with(&[("a.asm", "%assign i 0\n%rep 32768\n[KIND name%[i]]\n%assign i i+1\n%endrep")]);
    for (directive, things) in [("segment", "segments"), ("group", "groups"), ("required", "external symbols")] {
        folder.rasm(&format!("-f obj a.asm -DKIND={directive}")).fails_with(&format!("at most 32767 {things}"));
    }
}
