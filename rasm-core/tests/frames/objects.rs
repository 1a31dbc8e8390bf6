//! What the tables add to each format's objects.

use object::{File, Object, ObjectComdat, ObjectSection, ObjectSymbol, SymbolKind};
use rasm_core::{FileSystem, Format, Options, assemble};

use crate::{function, with_tables};

fn contents(object: &[u8], section: &str) -> Option<Vec<u8>> {
    Some(File::parse(object).unwrap().section_by_name(section)?.data().unwrap().into())
}

/// The offsets and the `UNWIND_INFO` of each entry.
fn windows_entries(source: &str) -> Vec<(u32, u32, Vec<u8>)> {
    let object = with_tables(source, Format::Win64);
    let xdata = contents(&object, ".xdata").unwrap();
    let fields: Vec<u32> =
        contents(&object, ".pdata").unwrap().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let info = |at: usize| xdata[at..at + 4 + 2 * usize::from(xdata[at + 2])].to_vec();
    fields.as_chunks().0.iter().map(|&[start, end, at]| (start, end, info(at as usize))).collect()
}

#[test]
fn only_the_formats_that_have_tables_change() {
    for (format, table) in [
        (Format::Elf32, Some(".eh_frame")),
        (Format::Elfx32, Some(".eh_frame")),
        (Format::Macho32, Some("__eh_frame")),
        (Format::Macho64, Some("__eh_frame")),
        (Format::Win64, Some(".pdata")),
        (Format::Win32, None),
    ] {
        let (plain, object) = (function("pushf|popf|ret", format, |_| {}), with_tables("pushf|popf|ret", format));
        let plain = plain.output().unwrap();
        assert_eq!(contents(&object, ".text"), contents(plain, ".text"));
        match table {
            Some(table) => {
                assert!(contents(&object, table).is_some() && contents(plain, table).is_none(), "{format:?}")
            }
            None => assert_eq!(object, plain),
        }
    }
}

#[test]
fn a_source_with_tables_of_its_own_gets_no_others() {
    for (format, section) in
        [(Format::Elf64, ".eh_frame"), (Format::Win64, ".pdata"), (Format::Macho64, "__TEXT,__eh_frame")]
    {
        let source = format!("ret|section {section}|dd 0");
        assert_eq!(with_tables(&source, format), function(&source, format, |_| {}).output().unwrap());
    }
}

#[test]
fn functions_get_a_type_and_a_size_unless_the_source_gives_them() {
    let source =
        "call helper|.done: ret|align 16|helper: nop|ret|dd 1, 2|global sized:function 9, text|sized: ret|text: db 'x'";
    let object = with_tables(source, Format::Elf64);
    let file = File::parse(&*object).unwrap();
    let described =
        |name| file.symbol_by_name(name).map(|symbol| (symbol.kind() == SymbolKind::Text, symbol.size())).unwrap();
    let expected = [(true, 6), (false, 0), (true, 2), (true, 9), (false, 0)];
    assert_eq!(["f", "f.done", "helper", "sized", "text"].map(described), expected);
}

#[test]
fn a_usual_windows_function_has_one_entry_with_its_prologue() {
    let source = "push rbx|sub rsp, 48|movaps [rsp + 32], xmm6|call g|movaps xmm6, [rsp + 32]|add rsp, 48|pop rbx|ret";
    let (header, save, allocate, push) = ([1, 10, 4, 0], [10, 0x68, 2, 0], [5, 0x52], [1, 0x30]);
    assert_eq!(windows_entries(source), [(0, 26, [&header[..], &save, &allocate, &push].concat())]);
}

#[test]
fn a_register_that_is_back_from_a_callees_home_space_is_no_longer_there() {
    let source = "sub rsp, 40|mov [rsp + 16], rbx|cpuid|mov rbx, [rsp + 16]|call g|nop|add rsp, 40|ret";
    let (_, _, at_call) = windows_entries(source).into_iter().find(|entry| (entry.0..entry.1).contains(&21)).unwrap();
    assert_eq!(at_call[4..], [0, 0x42]);
}

#[test]
fn windows_fragments_that_a_frame_jumps_between_are_chained() {
    let entries = windows_entries("push rbx|jmp h.tail|global h|h: push rbx|.tail: pop rbx|ret|global i|i: jmp h");
    let chained: Vec<_> = entries.iter().map(|(start, _, info)| (*start, info[0] >> 3 == 4)).collect();
    assert_eq!(chained, [(0, true), (3, true), (6, false)]);
}

#[test]
fn on_windows_the_address_after_a_last_call_is_the_callers_or_nobodys() {
    let ranges = |source| windows_entries(source).into_iter().map(|entry| entry.0..entry.1).collect::<Vec<_>>();
    assert_eq!(ranges("push rax|call g|int3|global h|h: ret"), [0..7, 7..8]);
    assert_eq!(ranges("push rax|call g|global h|h: nop|ret"), [0..6, 7..8]);
    // While the subroutine runs, `rbx` is not yet where it will be.
    let saves = "push rax|call .save|nop|nop|pop rax|ret|.save: mov [rsp + 8], rbx|ret";
    let (_, _, at_return) = windows_entries(saves).into_iter().find(|entry| (entry.0..entry.1).contains(&6)).unwrap();
    assert_eq!(at_return[4..], [1, 0x02]);
    let pushes = "call .save|nop|pop rbx|ret|.save: pop rax|push rbx|push rax|ret";
    assert!(ranges(pushes).iter().all(|range| !range.contains(&5)));
}

#[test]
fn the_tables_of_a_comdat_section_share_its_fate() {
    let object = with_tables("ret|section .text$h code comdat=2:h|global h|h: ret", Format::Win64);
    let file = File::parse(&*object).unwrap();
    let name = |index| file.section_by_index(index).unwrap().name().unwrap();
    let groups: Vec<Vec<&str>> = file.comdats().map(|comdat| comdat.sections().map(name).collect()).collect();
    assert_eq!(groups, [[".text$h", ".xdata", ".pdata"]]);
}

#[test]
fn a_flow_too_tangled_to_follow_gets_a_warning_and_no_tables() {
    let source = "%assign n 0|%rep 2000|global h%[n]|h%[n]: push rax|jmp tail|%assign n n + 1|%endrep|tail:|%rep 2000|cld|%endrep|pop rax|ret";
    let assembly = function(source, Format::Elf64, |options| _ = options.unwind(true));
    assert!(matches!(assembly.diagnostics(), [only] if only.message().contains("too tangled")));
    assert_eq!(contents(assembly.output().unwrap(), ".eh_frame"), None);
}

#[test]
fn a_misspelled_pragma_is_an_error() {
    let assembly = assemble("test.asm", "%pragma unwind of", &Options::new(Format::Elf64), &FileSystem);
    assert!(assembly.output().is_none() && assembly.diagnostics()[0].message().contains("`on`, `off` or `outermost`"));
}
