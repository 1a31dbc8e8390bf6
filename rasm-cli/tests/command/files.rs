//! No run damages a file.

use std::fs;

use crate::folder::Folder;

#[test]
fn a_failed_run_leaves_the_earlier_output_and_makes_no_new_one() {
    let folder = Folder::with(&[("a.asm", "db 1\ndb missing"), ("old", "earlier")]);
    folder.rasm("a.asm -o old").fails_with("missing");
    folder.rasm("a.asm -o new -MD new.d").fails_with("missing");
    assert_eq!((folder.names().as_str(), folder.read("old").as_str()), ("a.asm old", "earlier"));
}

#[test]
fn no_output_replaces_an_input_under_any_name() {
    let source = "%include 'b.inc'\nincbin 'c.bin'";
    let folder = Folder::with(&[("a.asm", source), ("b.inc", "db 1"), ("c.bin", "c")]);
    fs::hard_link(folder.path("a.asm"), folder.path("twin")).unwrap();
    for flag in ["-o", "-E -o", "-l", "-MD", "-M -MF", "-Z"] {
        for input in ["a.asm", "./a.asm", "twin", "b.inc", "c.bin"] {
            folder.rasm(&format!("a.asm {flag} {input}")).fails_with("is an input of this run");
        }
    }
    assert_eq!(["a.asm", "b.inc", "c.bin"].map(|name| folder.read(name)), [source, "db 1", "c"]);
    assert_eq!(folder.names(), "a.asm b.inc c.bin twin");
}

#[test]
fn two_outputs_do_not_share_a_file() {
    let folder = Folder::with(&[("a.asm", "db 1")]);
    for flags in ["-o x -l x", "-o x -MD ./x", "-o x -Z x"] {
        folder.rasm(&format!("a.asm {flags}")).fails_with("two different outputs");
    }
    assert_eq!(folder.names(), "a.asm");
}

#[test]
fn an_output_that_cannot_be_written_is_an_error() {
    let folder = Folder::with(&[("a.asm", "db 1"), ("folder/file", "")]);
    folder.rasm("a.asm -o nowhere/a").fails_with("cannot write `nowhere/a`");
    folder.rasm("a.asm -o folder").fails_with("cannot write `folder`");
    folder.rasm("a.asm -Z nowhere/log").fails_with("cannot write `nowhere/log`");
}

#[test]
fn a_read_only_output_is_not_replaced() {
    let folder = Folder::with(&[("a.asm", "db 1"), ("a", "earlier")]);
    let mut permissions = fs::metadata(folder.path("a")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("a"), permissions).unwrap();
    folder.rasm("a.asm").fails_with("cannot write `a`: the file is read-only");
    assert_eq!(folder.read("a"), "earlier");
}

#[test]
fn a_listing_after_an_error_shows_no_bytes() {
    let folder = Folder::with(&[("a.asm", "db 0xAB\nmov ax, missing\n")]);
    folder.rasm("a.asm -l a.lst").fails_with("missing");
    let listing = folder.read("a.lst");
    assert!(listing.contains("mov ax, missing") && !listing.contains("0000"), "{listing}");
}

#[test]
fn debug_information_names_the_working_directory_unless_a_flag_replaces_it() {
    let folder = Folder::with(&[("a.asm", "ret")]);
    let directory = folder.path("").canonicalize().unwrap();
    let name = directory.file_name().unwrap().to_str().unwrap();
    for format in ["elf64", "macho64", "win64"] {
        let object = |flags: &str| {
            folder.rasm(&format!("a.asm -g -f {format} -o a.o {flags}")).succeeds();
            folder.read("a.o")
        };
        assert!(object("").contains(name) && !object("--reproducible").contains(name), "{format}");
        #[cfg(unix)]
        {
            let mapped = object(&format!("--debug-prefix-map /=/no --debug-prefix-map={}=/src", directory.display()));
            assert!(mapped.contains("/src") && !mapped.contains(name), "{format}");
        }
    }
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;

    use crate::folder::{Folder, RASM, Run};

    fn in_shell(folder: &Folder, script: &str) -> Run {
        Run::of(folder.command("sh").args(["-c", script, RASM]))
    }

    #[test]
    fn a_pipe_is_written_in_place() {
        let folder = Folder::with(&[("a.asm", "db 'x'")]);
        assert_eq!(in_shell(&folder, r#"mkfifo pipe; cat pipe & "$0" a.asm -o pipe; wait"#).succeeds(), "x");
        assert!(fs::metadata(folder.path("pipe")).unwrap().file_type().is_fifo());
    }

    #[test]
    fn open_descriptors_serve_as_input_and_output() {
        let folder = Folder::with(&[("log", "first ")]);
        in_shell(&folder, r#"echo "db 'x'" | "$0" /dev/stdin -o /dev/stdout >> log"#).succeeds();
        assert_eq!(folder.read("log"), "first x");
    }

    #[test]
    fn a_link_is_followed_and_permissions_are_kept() {
        let folder = Folder::with(&[("a.asm", "db 'x'"), ("bin/real", "earlier")]);
        fs::set_permissions(folder.path("bin/real"), fs::Permissions::from_mode(0o751)).unwrap();
        symlink("real", folder.path("bin/link")).unwrap();
        symlink("cycle", folder.path("cycle")).unwrap();
        folder.rasm("a.asm -o bin/link").succeeds();
        assert!(folder.path("bin/link").is_symlink() && folder.read("bin/real") == "x");
        assert_eq!(fs::metadata(folder.path("bin/real")).unwrap().permissions().mode() & 0o777, 0o751);
        folder.rasm("a.asm -o cycle").fails_with("cannot write `cycle`");
    }

    #[test]
    fn running_out_of_room_is_an_error_that_keeps_the_earlier_output() {
        let folder = Folder::with(&[("a.asm", "times 100000 db 1"), ("a", "earlier")]);
        in_shell(&folder, r#"trap '' XFSZ; ulimit -f 8; exec "$0" a.asm"#).fails_with("cannot write `a`");
        assert_eq!((folder.names().as_str(), folder.read("a").as_str()), ("a a.asm", "earlier"));
    }

    #[test]
    fn a_run_that_is_killed_while_it_writes_keeps_the_earlier_output() {
        let folder = Folder::with(&[("a.asm", "times 100000 db 1"), ("a", "earlier")]);
        assert_eq!(in_shell(&folder, r#"ulimit -c 0; ulimit -f 8; exec "$0" a.asm"#).code, None);
        assert_eq!((folder.names().as_str(), folder.read("a").as_str()), ("a a.asm", "earlier"));
    }

    #[test]
    fn a_writable_output_in_a_read_only_folder_is_written_in_place() {
        const NOBODY: u32 = 65534;
        let folder = Folder::with(&[("a.asm", "times COUNT db 'x'"), ("a", "earlier")]);
        // Another user may not reach the build's folder. A copy by this process could still be open in a forked test.
        in_shell(&folder, r#"cp "$0" rasm && chmod 755 rasm && chmod 666 a a.asm && chmod 555 ."#).succeeds();
        for count in [20, 3] {
            let mut command = folder.command("./rasm");
            if fs::metadata(folder.path("a")).unwrap().uid() == 0 {
                command.uid(NOBODY);
            }
            Run::of(command.args(["a.asm", &format!("-DCOUNT={count}")])).succeeds();
            assert_eq!(folder.read("a"), "x".repeat(count));
        }
        in_shell(&folder, "chmod 755 .").succeeds();
    }
}
