//! The objects that each target gets.

use std::fs;

use object::{Architecture, BinaryFormat, File, Object, ObjectSection, ObjectSymbol};
use rasm_build::Build;

use crate::Folder;

const FUNCTION: [(&str, &str); 1] = [("f.asm", "global f\nsection .text\nf: ret\n")];

fn only_object(build: &Build) -> Vec<u8> {
    let [path] = &build.compile_objects().unwrap()[..] else { panic!("one file gives one object") };
    fs::read(path).unwrap()
}

fn text(object: &[u8]) -> Vec<u8> {
    File::parse(object).unwrap().section_by_name(".text").unwrap().data().unwrap().into()
}

#[test]
fn the_format_and_the_underscore_follow_the_target() {
    use Architecture::{I386, X86_64, X86_64_X32};
    use BinaryFormat::{Coff, Elf, MachO};
    let folder = Folder::new(&FUNCTION);
    for (target, format, architecture, name) in [
        ("x86_64-unknown-linux-musl", Elf, X86_64, "f"),
        ("x86_64-unknown-linux-gnux32", Elf, X86_64_X32, "f"),
        ("x86_64-unknown-none", Elf, X86_64, "f"),
        ("i686-linux-android", Elf, I386, "f"),
        ("x86_64-pc-windows-msvc", Coff, X86_64, "f"),
        ("x86_64-pc-cygwin", Coff, X86_64, "f"),
        ("x86_64-unknown-uefi", Coff, X86_64, "f"),
        ("i686-pc-windows-gnu", Coff, I386, "_f"),
        ("i686-unknown-uefi", Coff, I386, "_f"),
        ("x86_64h-apple-darwin", MachO, X86_64, "_f"),
        ("x86_64-apple-ios", MachO, X86_64, "_f"),
        ("i686-apple-darwin", MachO, I386, "_f"),
    ] {
        let bytes = only_object(folder.build(&["f.asm"]).target(target).platform_underscore(true));
        let object = File::parse(&*bytes).unwrap();
        assert_eq!((object.format(), object.architecture()), (format, architecture), "{target}");
        assert!(object.symbol_by_name(name).is_some_and(|symbol| symbol.is_global()), "{target}");
    }
}

#[test]
fn objects_get_unwind_tables_where_there_is_an_operating_system() {
    let boot = "section .boot exec\nglobal f\nf: ret\nsection .text.start exec\nglobal g\ng: ret\nbits 32\nret\n";
    let folder = Folder::new(&[FUNCTION[0], ("boot.asm", boot)]);
    let has_tables = |build: &Build| {
        let bytes = only_object(build);
        [".eh_frame", ".pdata"].iter().any(|name| File::parse(&*bytes).unwrap().section_by_name(name).is_some())
    };
    for (target, by_default) in [
        (crate::LINUX, true),
        ("x86_64-pc-windows-msvc", true),
        ("x86_64-apple-darwin", true),
        ("x86_64-unknown-none", false),
        ("x86_64-unknown-uefi", false),
    ] {
        assert_eq!(has_tables(folder.build(&["f.asm"]).target(target)), by_default, "{target}");
        assert_eq!(has_tables(folder.build(&["f.asm"]).target(target).unwind(!by_default)), !by_default, "{target}");
    }
    assert!(!has_tables(folder.build(&["boot.asm"]).target(crate::LINUX)));
    assert!(has_tables(folder.build(&["boot.asm"]).target(crate::LINUX).unwind(true)));
}

#[test]
fn objects_carry_the_marks_that_linkers_look_for() {
    let folder = Folder::new(&FUNCTION);
    let object = |target| only_object(folder.build(&["f.asm"]).target(target));
    assert!(File::parse(&*object(crate::LINUX)).unwrap().section_by_name(".note.GNU-stack").is_some());
    assert!(File::parse(&*object("i686-pc-windows-msvc")).unwrap().symbol_by_name("@feat.00").is_some());
    let has_build_version = |target| {
        let bytes = object(target);
        object::read::macho::MachOFile64::<object::Endianness>::parse(&*bytes)
            .unwrap()
            .build_version()
            .unwrap()
            .is_some()
    };
    assert!(has_build_version("x86_64-apple-darwin"));
    assert!(!has_build_version("x86_64-apple-ios"));
}

#[test]
fn debug_information_comes_with_the_setting_or_the_flag() {
    let folder = Folder::new(&FUNCTION);
    for (target, section) in
        [(crate::LINUX, ".debug_line"), ("x86_64-apple-darwin", "__debug_line"), ("x86_64-pc-windows-msvc", ".debug$S")]
    {
        let has_it = |build: &mut Build| {
            File::parse(&*only_object(build.target(target))).unwrap().section_by_name(section).is_some()
        };
        assert!(!has_it(&mut folder.build(&["f.asm"])), "{target}");
        assert!(has_it(folder.build(&["f.asm"]).debug(true)), "{target}");
        assert!(has_it(folder.build(&["f.asm"]).flag("-g")), "{target}");
    }
}

#[test]
fn defines_and_flags_apply_in_order() {
    let folder = Folder::new(&[("a.asm", "%ifndef GONE\ndb TEXT, NUMBER EMPTY\n%endif\n")]);
    let mut build = folder.build(&["a.asm"]);
    build.define("TEXT", "'a=b'").define_value("NUMBER", 7).define("EMPTY", None).define("GONE", None);
    let bytes = only_object(build.flag("-UGONE").flag("-f").flag("elf32"));
    assert_eq!(text(&bytes), b"a=b\x07");
    assert_eq!(File::parse(&*bytes).unwrap().architecture(), Architecture::I386);
}

#[test]
fn a_format_flag_gives_objects_even_if_the_target_is_not_x86() {
    let folder = Folder::new(&FUNCTION);
    let bytes = only_object(folder.build(&["f.asm"]).target("aarch64-apple-darwin").flag("-felf64"));
    assert_eq!(File::parse(&*bytes).unwrap().architecture(), Architecture::X86_64);
}

#[test]
fn files_of_one_name_do_not_collide_and_keep_their_order() {
    let folder = Folder::new(&[("a/x.asm", "db N"), ("b/x.asm", "db N + 1 ; the larger file is assembled first")]);
    let first = folder.build(&["a/x.asm", "b/x.asm"]).define("N", "1").compile_objects().unwrap();
    let second = folder.build(&["a/x.asm"]).define("N", "3").compile_objects().unwrap();
    let texts: Vec<_> = first.iter().chain(&second).map(|path| text(&fs::read(path).unwrap())).collect();
    assert_eq!(texts, [[1], [2], [3]]);
}

#[test]
fn a_new_file_earlier_in_the_search_path_is_noticed() {
    let folder = Folder::new(&[("asm/a.asm", "%include 'value.inc'"), ("asm/value.inc", "db 1")]);
    let mut build = folder.build(&["asm/a.asm"]);
    build.include(folder.path("include"));
    assert_eq!(text(&only_object(&build)), [1]);
    folder.write("include/value.inc", "db 2");
    assert_eq!(text(&only_object(&build)), [2]);
}

#[test]
fn a_damaged_object_is_made_again() {
    let folder = Folder::new(&FUNCTION);
    let build = folder.build(&["f.asm"]);
    fs::write(&build.compile_objects().unwrap()[0], "damaged").unwrap();
    assert_eq!(text(&only_object(&build)), [0xC3]);
}

#[test]
fn the_underscore_follows_a_format_flag() {
    let folder = Folder::new(&FUNCTION);
    for (target, flags, name) in [
        (crate::LINUX, &["-f", "win32"][..], "_f"),
        ("aarch64-unknown-linux-gnu", &["-f macho64"], "_f"),
        ("x86_64-apple-darwin", &["-felf64"], "f"),
    ] {
        let mut build = folder.build(&["f.asm"]);
        flags.iter().for_each(|flag| _ = build.flag(flag));
        let bytes = only_object(build.target(target).platform_underscore(true));
        assert!(File::parse(&*bytes).unwrap().symbol_by_name(name).is_some(), "{flags:?}");
    }
}

#[test]
fn an_export_is_named_as_the_targets_linker_wants_it() {
    let source = "global f, g\nextern e\nexport f\nexport other=g,DATA\nexport e\nexport _written\nf: ret\ng: ret";
    let folder = Folder::new(&[("f.asm", source)]);
    for (target, options) in [
        ("i686-pc-windows-msvc", "-export:_f -export:other=_g,DATA -export:_e -export:_written "),
        ("i686-pc-windows-gnu", "-export:f -export:other=g,DATA -export:e -export:_written "),
    ] {
        let bytes = only_object(folder.build(&["f.asm"]).target(target).platform_underscore(true));
        let found = File::parse(&*bytes).unwrap().section_by_name(".drectve").unwrap().data().unwrap();
        assert_eq!(str::from_utf8(found), Ok(options));
    }
}

#[test]
fn mac_catalyst_objects_name_their_platform() {
    let bytes = only_object(Folder::new(&FUNCTION).build(&["f.asm"]).target("x86_64-apple-ios-macabi"));
    let file = object::read::macho::MachOFile64::<object::Endianness>::parse(&*bytes).unwrap();
    // The command's kind and size, the platform, and iOS 13.1.
    let command = [0x32_u32, 24, 6, 0x000D_0100].map(u32::to_le_bytes).concat();
    assert!(file.build_version().unwrap().is_some() && bytes.windows(16).any(|window| window == command));
}

#[test]
fn solaris_keeps_sections_by_its_own_flag() {
    for target in ["x86_64-pc-solaris", "x86_64-unknown-illumos"] {
        let folder = Folder::new(&FUNCTION);
        folder.build(&["f.asm"]).target(target).try_compile("x").unwrap();
        let library = folder.read("out/libx.a");
        let member = object::read::archive::ArchiveFile::parse(&*library).unwrap().members().next().unwrap().unwrap();
        let bytes = member.data(&*library).unwrap().to_vec();
        let file = object::read::elf::ElfFile64::<object::Endianness>::parse(&*bytes).unwrap();
        let header = object::bytes_of(file.section_by_name(".text").unwrap().elf_section_header());
        // The OS ABI, and the byte of the flags that has both `SHF_SUNW_NODISCARD` and `SHF_GNU_RETAIN`.
        assert_eq!((bytes[7], header[10]), (6, 0x10), "{target}");
    }
}

#[test]
fn mingw_gets_dwarf_unless_a_flag_names_codeview() {
    let folder = Folder::new(&FUNCTION);
    for (flag, section) in [("-g", ".debug_line"), ("-gdwarf", ".debug_aranges"), ("-gcv8", ".debug$S")] {
        let bytes = only_object(folder.build(&["f.asm"]).target("x86_64-pc-windows-gnu").flag(flag));
        assert!(File::parse(&*bytes).unwrap().section_by_name(section).is_some(), "{flag}");
    }
}

#[test]
fn the_mark_for_cet_is_a_property_note() {
    let folder = Folder::new(&FUNCTION);
    let note = |target, wanted| {
        let bytes = only_object(folder.build(&["f.asm"]).target(target).cet(wanted));
        File::parse(&*bytes).unwrap().section_by_name(".note.gnu.property").map(|note| note.data().unwrap().to_vec())
    };
    let words = |words: &[u32]| Some(words.iter().flat_map(|word| word.to_le_bytes()).collect());
    let gnu = u32::from_le_bytes(*b"GNU\0");
    assert_eq!(note(crate::LINUX, true), words(&[4, 16, 5, gnu, 0xC000_0002, 4, 3, 0]));
    assert_eq!(note("i686-unknown-linux-gnu", true), words(&[4, 12, 5, gnu, 0xC000_0002, 4, 3]));
    assert_eq!(note(crate::LINUX, false), None);
}
