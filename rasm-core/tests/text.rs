//! What preprocessing alone gives: the text of `-E`, and the files of `-M`.

use std::io;
use std::path::Path;

use rasm_core::{Format, Host, Options, preprocess};

/// Has every file in the folder `dir`, and no other.
struct Folder;

impl Host for Folder {
    fn read(&self, path: &Path, _limit: u64) -> io::Result<Vec<u8>> {
        if path.starts_with("dir") { Ok(b"nop\n".into()) } else { Err(io::ErrorKind::NotFound.into()) }
    }
}

#[test]
fn the_text_says_where_its_lines_came_from() {
    let source = "db 1\n\n\ndb 2\n\n\n\ndb 3\n%line 7+1 'a b'\ndb 4";
    let result = preprocess("a.asm", source, &Options::new(Format::Bin), &Folder);
    let text = "%line 1+1 a.asm\ndb 1\n\n\ndb 2\n%line 8+1 a.asm\ndb 3\n%line 8+1 'a b'\ndb 4\n";
    assert_eq!(String::from_utf8_lossy(result.output().unwrap()), text);
}

#[test]
fn a_dependency_has_the_path_where_it_was_found_or_else_its_name() {
    let result = preprocess(
        "a.asm",
        "incbin 'blob'\n%depend 'other'",
        Options::new(Format::Bin).include_directory("dir"),
        &Folder,
    );
    assert_eq!(result.files_read(), [Path::new("dir").join("blob"), "other".into()]);
}

#[test]
fn a_label_before_a_call_gets_its_colon() {
    let result = preprocess("a.asm", "%macro m 0\n%endmacro\na m\nb: m", &Options::new(Format::Bin), &Folder);
    assert_eq!(String::from_utf8_lossy(result.output().unwrap()), "%line 3+1 a.asm\na :\nb:\n");
}
