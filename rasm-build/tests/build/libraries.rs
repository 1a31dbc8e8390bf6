//! The static libraries that rasm writes.

use object::read::archive::{ArchiveFile, ArchiveKind};
use object::{File, Object, ObjectSymbol};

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

fn indexed(bytes: &[u8]) -> Vec<String> {
    let symbols = ArchiveFile::parse(bytes).unwrap().symbols().unwrap().unwrap();
    symbols.map(|symbol| String::from_utf8_lossy(symbol.unwrap().name()).into()).collect()
}

#[test]
fn the_index_has_just_what_the_objects_define() {
    let source = "extern e\nglobal alias\nalias equ e + 1\nsection .text comdat=2:inlined\nret";
    let folder = Folder::new(&[("a.asm", source)]);
    folder.build(&["a.asm"]).target("x86_64-pc-windows-msvc").try_compile("x").unwrap();
    assert_eq!(indexed(&folder.read("out/x.lib")), ["inlined"]);
}

#[test]
fn outside_elf_a_library_without_symbols_keeps_every_object() {
    for target in ["x86_64-pc-windows-msvc", "i686-pc-windows-gnu", "x86_64-apple-darwin"] {
        let folder = Folder::new(&[("named.asm", "global f\nf: ret"), ("header.asm", "section .data\nheader: db 1")]);
        folder.build(&["named.asm", "header.asm"]).target(target).try_compile("x").unwrap();
        let mut paths = std::fs::read_dir(folder.path("out")).unwrap().map(|entry| entry.unwrap().path());
        let bytes = std::fs::read(paths.find(|path| path.to_str().unwrap().contains("x-kept")).unwrap()).unwrap();
        assert_eq!(indexed(&bytes), [""; 0], "{target}");
        let members = ArchiveFile::parse(&*bytes).unwrap().members();
        let objects: Vec<_> = members.map(|member| member.unwrap().data(&*bytes).unwrap().to_vec()).collect();
        let [header, table] = [0, 1].map(|index| File::parse(&*objects[index]).unwrap());
        assert!(header.symbol_by_name("header").is_some(), "{target}");
        assert!(table.symbol_by_name("f").unwrap().is_undefined(), "{target}");
    }
}
