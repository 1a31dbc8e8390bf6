//! The `-M` flags.

use crate::folder::{Folder, RASM, Run};

fn project() -> Folder {
    Folder::with(&[("a.asm", "%include 'b.inc'\n%include 'b.inc'\nincbin 'c.bin'\n"), ("b.inc", ""), ("c.bin", "c")])
}

#[test]
fn a_rule_lists_each_input_once() {
    let folder = project();
    assert_eq!(folder.rasm("-M -felf64 a.asm").succeeds(), "a.o : a.asm b.inc c.bin\n\n");
    assert_eq!(
        folder.rasm("-M -MP a.asm -o x").succeeds(),
        "x : a.asm b.inc c.bin\n\na.asm :\n\nb.inc :\n\nc.bin :\n\n"
    );
    assert_eq!(folder.names(), "a.asm b.inc c.bin");
}

#[test]
fn the_rule_goes_to_the_file_that_the_flags_imply() {
    for (flags, names, file) in [
        ("-M -MF x", "a.asm b.inc c.bin x", "x"),
        ("-MD x", "a a.asm b.inc c.bin x", "x"),
        ("-MD -MF x", "a a.asm b.inc c.bin x", "x"),
        ("-MD", "a a.asm a.d b.inc c.bin", "a.d"),
        ("-MD -o x.o -MT a", "a.asm b.inc c.bin x.o x.o.d", "x.o.d"),
    ] {
        let folder = project();
        folder.rasm(&format!("a.asm {flags}")).succeeds();
        assert_eq!((folder.names().as_str(), folder.read(file).as_str()), (names, "a : a.asm b.inc c.bin\n\n"));
    }
}

#[test]
fn missing_includes_are_an_error_unless_they_are_generated() {
    let folder = Folder::with(&[("a.asm", "%include 'made.inc'\n")]);
    folder.rasm("-M a.asm").fails_with("made.inc");
    assert_eq!(folder.rasm("-MG a.asm").succeeds(), "a : a.asm made.inc\n\n");
}

#[test]
fn names_are_escaped_but_a_verbatim_target_is_not() {
    let folder = Folder::with(&[("a b$#.asm", "")]);
    let rule = |flags: &[&str]| Run::of(folder.command(RASM).args(["-M", "a b$#.asm"]).args(flags)).succeeds();
    assert_eq!(rule(&["-MT", "$(OUT) x"]), "$(OUT) x : a\\ b$$\\#.asm\n\n");
    assert_eq!(rule(&["-MQ", "$(OUT)\\ x"]), "$$(OUT)\\\\\\ x : a\\ b$$\\#.asm\n\n");
    assert_eq!(rule(&["-MW", "-MP", "-MT", "x"]), "x : \"a b$$$#.asm\"\n\n\"a b$$$#.asm\" :\n\t%null\n\n");
}

#[test]
fn a_name_cannot_become_a_recipe() {
    for name in ["`a\\n\\techo`", "'a;echo'"] {
        let folder = Folder::with(&[("a.asm", &format!("%include {name}\n"))]);
        folder.rasm("-MG a.asm").fails_with("a makefile has no way to spell");
    }
}

#[test]
fn a_long_rule_is_broken_into_lines() {
    let target = "t".repeat(54);
    let rule = project().rasm(&format!("-M a.asm -MT {target}")).succeeds();
    assert_eq!(rule, format!("{target} : a.asm \\\n  b.inc c.bin\n\n"));
}
