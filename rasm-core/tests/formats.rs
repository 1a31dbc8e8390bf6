//! What the cases cannot show of the output formats: the options that NASM lacks, very large objects and the map.

use object::read::macho::MachOFile64;
use object::{
    Endianness, File, FileFlags, Object, ObjectComdat, ObjectSection, ObjectSymbol, SectionFlags, elf, macho, pe,
};
use rasm_core::{FileSystem, Format, Options, assemble};

fn output(source: &str, options: &Options) -> Vec<u8> {
    let assembly = assemble("test.asm", source, options, &FileSystem);
    assembly.output().unwrap_or_else(|| panic!("{:?}", assembly.diagnostics())).into()
}

fn section_names(bytes: &[u8]) -> Vec<String> {
    File::parse(bytes).unwrap().sections().map(|section| section.name().unwrap().into()).collect()
}

fn flags(bytes: &[u8], section: &str) -> SectionFlags {
    File::parse(bytes).unwrap().section_by_name(section).unwrap().flags()
}

#[test]
fn linker_marks_add_a_stack_note_unless_the_source_has_one() {
    let mut options = Options::new(Format::Elf64);
    options.linker_marks([11, 0, 0]);
    assert_eq!(flags(&output("ret", &options), ".note.GNU-stack"), SectionFlags::Elf { sh_flags: 0 });

    let own = output("section .note.GNU-stack noalloc exec", &options);
    assert_eq!(flags(&own, ".note.GNU-stack"), SectionFlags::Elf { sh_flags: elf::SHF_EXECINSTR.into() });
    assert_eq!(section_names(&own).iter().filter(|name| *name == ".note.GNU-stack").count(), 1);
}

#[test]
fn linker_marks_give_the_oldest_macos() {
    let bytes = output("ret", Options::new(Format::Macho64).linker_marks([10, 12, 1]));
    let version = MachOFile64::<Endianness>::parse(&*bytes).unwrap().build_version().unwrap().unwrap();
    assert_eq!(version.platform.get(Endianness::Little), macho::PLATFORM_MACOS);
    assert_eq!(version.minos.get(Endianness::Little), 0x000A_0C01);
}

#[test]
fn kept_sections_are_retained_under_an_os_abi_that_allows_it() {
    let mut options = Options::new(Format::Elf32);
    options.keep_sections(true);
    for (directive, expected) in [("", elf::ELFOSABI_GNU), ("osabi 9", elf::ELFOSABI_FREEBSD)] {
        let bytes = output(&format!("{directive}\nsection .header\nsection .comment"), &options);
        assert!(matches!(File::parse(&*bytes).unwrap().flags(), FileFlags::Elf { os_abi, .. } if os_abi == expected));
        let sh_flags = (elf::SHF_ALLOC | elf::SHF_GNU_RETAIN).into();
        assert_eq!(flags(&bytes, ".header"), SectionFlags::Elf { sh_flags });
        assert_eq!(flags(&bytes, ".comment"), SectionFlags::Elf { sh_flags: 0 });
    }
}

#[test]
fn elf_numbers_sections_past_sixteen_bits() {
    let source: String = (0..66_000).map(|index| format!("[section s{index}]\n")).collect();
    let bytes = output(&(source + "last: dq last"), &Options::new(Format::Elf64));
    let file = File::parse(&*bytes).unwrap();
    let section = file.section_by_index(file.symbol_by_name("last").unwrap().section_index().unwrap()).unwrap();
    assert_eq!((section.name().unwrap(), section.relocations().count()), ("s65999", 1));
}

#[test]
fn only_windows_counts_relocations_past_sixteen_bits() {
    let source = "section .data\nhere: times 70000 dd here";
    let bytes = output(source, &Options::new(Format::Win32));
    assert_eq!(File::parse(&*bytes).unwrap().section_by_name(".data").unwrap().relocations().count(), 70_000);
    assert!(assemble("test.asm", source, &Options::new(Format::Coff), &FileSystem).output().is_none());
}

#[test]
fn debug_information_adds_its_sections_and_leaves_the_code_alone() {
    for (format, added) in
        [(Format::Elf32, ".debug_line"), (Format::Macho64, "__debug_line"), (Format::Win64, ".debug$S")]
    {
        let bytes = output("section .text\nnop\nret", Options::new(format).debug_info(true));
        assert!(section_names(&bytes).contains(&added.into()), "{format:?}");
        assert_eq!(File::parse(&*bytes).unwrap().sections().next().unwrap().data().unwrap(), [0x90, 0xC3]);
    }
}

#[test]
fn the_map_gives_both_addresses_of_sections_and_labels() {
    let source = "[map all out.map]\norg 0x100\nLIMIT equ 5\nentry: db 1\nsection high vstart=0x1000\nfar_label: dw 1";
    let assembly = assemble("test.asm", source, &Options::new(Format::Bin), &FileSystem);
    let (path, text) = assembly.map().unwrap();
    assert_eq!(path.to_str(), Some("out.map"));
    let text = std::str::from_utf8(text).unwrap();
    let rows: Vec<String> = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for row in
        ["00000100", "1000 104 106 00000002 progbits high", "vstart: 1000", "00000005 LIMIT", "104 1000 far_label"]
    {
        assert!(rows.contains(&row.into()), "no `{row}` in:\n{text}");
    }
}

#[test]
fn the_largest_count_of_relocations_needs_the_overflow_flag() {
    for (count, expected) in [(65_534, 0), (65_535, pe::IMAGE_SCN_LNK_NRELOC_OVFL)] {
        let bytes = output(&format!("section .data\nhere: times {count} dd here"), &Options::new(Format::Win64));
        let SectionFlags::Coff { characteristics } = flags(&bytes, ".data") else { panic!("not COFF") };
        assert_eq!(characteristics & pe::IMAGE_SCN_LNK_NRELOC_OVFL, expected);
        assert_eq!(File::parse(&*bytes).unwrap().section_by_name(".data").unwrap().relocations().count(), count);
    }
}

#[test]
fn dwarf_has_a_range_of_addresses_for_each_section_of_code() {
    let bytes = output("nop\nret\nsection .cold exec\nhlt", Options::new(Format::Elf32).debug_info(true));
    let file = File::parse(&*bytes).unwrap();
    let ranges = file.section_by_name(".debug_aranges").unwrap().data().unwrap();
    let lengths: Vec<_> = ranges.chunks(32).map(|set| (set[0], set[20])).collect();
    assert_eq!(lengths, [(28, 2), (28, 1)]);
}

#[test]
fn an_object_that_is_linked_once_is_one_group_named_after_its_contents() {
    let group = |source| {
        let bytes = output(source, Options::new(Format::Elf64).linker_marks([11, 0, 0]).link_once("x"));
        let file = File::parse(&*bytes).unwrap();
        let [group] = &file.comdats().collect::<Vec<_>>()[..] else { panic!("not one group") };
        let members = group.sections().map(|index| file.section_by_index(index).unwrap().name().unwrap().to_owned());
        (group.name().unwrap().to_owned(), members.collect::<Vec<_>>())
    };
    let (name, members) = group("f: ret\nsection .data\ndq f");
    assert_eq!(members, [".data", ".text", ".rela.data"]);
    assert_ne!(name, group("f: hlt\nsection .data\ndq f").0);
    assert_ne!(name, group("global f\nf: ret\nsection .data\ndq f").0);
    assert_ne!(group("global n\nn equ 1\nf: nop").0, group("global n\nn equ 2\nf: nop").0);
    assert_ne!(group("global f\nf: nop\nret").0, group("global f\nnop\nf: ret").0);
}

#[test]
fn build_version_replaces_the_linker_mark() {
    let source = "build_version macCatalyst, 14, 2, 1 sdk_version 17, 0";
    let bytes = output(source, Options::new(Format::Macho64).linker_marks([10, 12, 0]));
    let version = MachOFile64::<Endianness>::parse(&*bytes).unwrap().build_version().unwrap().unwrap();
    let fields = [version.platform, version.minos, version.sdk].map(|field| field.get(Endianness::Little));
    assert_eq!(fields, [macho::PLATFORM_MACCATALYST, 0x000E_0201, 0x0011_0000]);
}
