//! Files as editors and old systems save them, which the case format cannot hold. The bytes are NASM 2.16.03's,
//! except where a test says otherwise.

use rasm_core::{Assembly, FileSystem, Format, Options, WarningClass, assemble};

fn flat(source: &[u8]) -> Assembly {
    assemble("saved.asm", source, &Options::new(Format::Bin), &FileSystem)
}

/// The output of a source that raises nothing.
fn bytes(source: &[u8]) -> Vec<u8> {
    let assembly = flat(source);
    assert!(assembly.diagnostics().is_empty(), "{:?}", assembly.diagnostics());
    assembly.output().unwrap().into()
}

/// The line and the message of the one error in a source.
fn refusal(source: &[u8]) -> (u32, String) {
    let assembly = flat(source);
    assert!(assembly.output().is_none());
    let [error] = assembly.diagnostics() else { panic!("{:?}", assembly.diagnostics()) };
    (error.span().unwrap().line(), error.message().into())
}

#[test]
fn each_kind_of_line_break_ends_one_line() {
    for ending in ["\n", "\r\n", "\r"] {
        let source = ["%macro m 1 ; comment", "db %1, \\", "2", "%endmacro", "", "m 1", "db __?LINE?__"].join(ending);
        assert_eq!(bytes(source.as_bytes()), [1, 2, 7], "{ending:?}");
    }
}

#[test]
fn a_line_feed_and_then_a_return_are_two_breaks() {
    assert_eq!(bytes(b"\n\rdb __?LINE?__"), [3]);
}

#[test]
fn a_return_is_no_part_of_a_macro() {
    assert_eq!(bytes(b"%defstr text a\r\ndb text\r\n"), b"a");
}

#[test]
fn control_z_and_nul_end_a_line_and_not_the_file() {
    assert_eq!(bytes(b"db 1\r\n\x1a"), [1]);
    assert_eq!(bytes(b"db 1 ; comment\x1adb 2\0db 3"), [1, 2, 3]);
}

#[test]
fn tabs_and_form_feeds_are_white_space() {
    assert_eq!(bytes(b"\x0c\n\tdb\x0b1,\x0c2"), [1, 2]);
}

/// NASM takes the mark as the start of a name.
#[test]
fn a_byte_order_mark_is_skipped() {
    assert_eq!(bytes(b"\xef\xbb\xbf%define a 1\ndb a"), [1]);
    assert_eq!(bytes(b"\xef\xbb\xbfnop"), [0x90]);
}

#[test]
fn strings_names_and_comments_keep_the_bytes_of_any_encoding() {
    let latin_1 = b"caf\xe9: db '\xe9\xa0', caf\xe9 ; \xa0\xff";
    assert_eq!(bytes(latin_1), [0xe9, 0xa0, 0]);
    let gbk = b"%define \xd6\xd0 '\xce\xc4'\ndb \xd6\xd0 ; \xd7\xa2\xca\xcd";
    assert_eq!(bytes(gbk), [0xce, 0xc4]);
}

/// NASM reads each character as a line of its own.
#[test]
fn utf_16_is_refused_by_name() {
    let units = |text: &'static str| text.encode_utf16();
    for text in ["\u{feff}nop\r\n", "nop\r\n"] {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let source: Vec<u8> = units(text).flat_map(to_bytes).collect();
            assert_eq!(refusal(&source), (1, "the file is encoded as UTF-16".into()));
        }
    }
}

/// NASM takes the character as part of a name, so that `ret` becomes a label.
#[test]
fn a_non_breaking_space_in_code_is_refused() {
    for source in [&b"nop\n\xc2\xa0ret"[..], b"nop\n\xa0ret", b"nop\nint\xc2\xa03"] {
        let (line, message) = refusal(source);
        assert!(line == 2 && message.contains("non-breaking space"), "{line}: {message}");
    }
}

#[test]
fn other_bytes_a0_are_left_alone() {
    let source = "voil\u{e0}: db '\u{a0}' ;\u{a0}\n%if 0\n\u{a0}ret\n%endif";
    assert_eq!(bytes(source.as_bytes()), [0xc2, 0xa0]);
}

#[test]
fn a_backslash_joins_lines_anywhere() {
    assert_eq!(bytes(b"d\\\nb 'a\\\r\nb', 1\\\n2"), [b'a', b'b', 12]);
}

/// NASM gives no warning.
#[test]
fn a_comment_that_swallows_code_warns() {
    let assembly = flat(b"db 1 ; C:\\\ndb 2\ndb 3");
    assert_eq!(assembly.output().unwrap(), [1, 3]);
    let classes: Vec<_> = assembly.diagnostics().iter().map(|warning| warning.class()).collect();
    assert_eq!(classes, [Some(WarningClass::CommentBackslash)]);
}

#[test]
fn a_comment_swallows_nothing_with_a_space_after_its_backslash_or_a_comment_below() {
    assert_eq!(bytes(b"db 1 ; C:\\ \ndb 2"), [1, 2]);
    assert_eq!(bytes(b"; /\\\n; \\/\ndb 1"), [1]);
}
