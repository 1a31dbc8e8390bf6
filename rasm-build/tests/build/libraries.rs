//! The static libraries that rasm writes.

use object::read::archive::{ArchiveFile, ArchiveKind};
use object::{File, Object};

use crate::Folder;

const FILES: [(&str, &str); 2] = [
    ("a_name_too_long_for_a_header.asm", "global one, two\nextern three\none: call three\ntwo: db 1\nlocal: db 2"),
    ("b.asm", "global three\ncommon four 4\nthree: ret"),
];

#[test]
fn the_index_leads_from_each_global_to_its_object() {
    let folder = Folder::new(&FILES);
    for (target, file, kind, alignment) in [
        (crate::LINUX, "out/libx.a", ArchiveKind::Gnu, 2),
        ("x86_64-pc-windows-msvc", "out/x.lib", ArchiveKind::Gnu, 2),
        ("x86_64-apple-darwin", "out/libx.a", ArchiveKind::Bsd, 8),
    ] {
        folder.build(&FILES.map(|file| file.0)).target(target).try_compile("x").unwrap();
        let bytes = folder.read(file);
        let archive = ArchiveFile::parse(&*bytes).unwrap();
        assert_eq!(archive.kind(), kind, "{target}");

        let mut index = Vec::new();
        for symbol in archive.symbols().unwrap().unwrap().map(Result::unwrap) {
            let member = archive.member(symbol.offset()).unwrap();
            assert_eq!(member.file_range().0 % alignment, 0, "{target}");
            let object = member.data(&*bytes).unwrap().to_vec();
            assert!(File::parse(&*object).unwrap().symbol_by_name_bytes(symbol.name()).is_some(), "{target}");
            let stem = str::from_utf8(member.name()).unwrap().split_once('-').unwrap().0;
            index.push(format!("{stem}: {}", str::from_utf8(symbol.name()).unwrap()));
        }
        index.sort();
        let expected =
            ["a_name_too_long_for_a_header: one", "a_name_too_long_for_a_header: two", "b: four", "b: three"];
        assert_eq!(index, expected, "{target}");
    }
}

#[test]
fn a_library_holds_each_of_the_present_files_once() {
    let folder = Folder::new(&FILES);
    for (files, count) in [(&[FILES[0].0, "b.asm", "b.asm"][..], 2), (&["b.asm"], 1), (&[], 0)] {
        folder.build(files).try_compile("x").unwrap();
        assert_eq!(ArchiveFile::parse(&*folder.read("out/libx.a")).unwrap().members().count(), count);
    }
}
