//! A test that changes the working directory, and so needs a process of its own.

use std::{env, fs};

#[test]
fn sources_are_found_from_the_package_and_all_else_from_the_working_directory() {
    let (package, folder) = (env::current_dir().unwrap(), tempfile::tempdir().unwrap());
    env::set_current_dir(&folder).unwrap();
    fs::create_dir("include").unwrap();
    for (name, text) in [("first.inc", "db 1"), ("here.inc", "db 2"), ("include/searched.inc", "db 3")] {
        fs::write(name, text).unwrap();
    }
    let mut build = nasm_rs::Build::new();
    build.file("tests/includes.asm").include("include").flag("-Pfirst.inc").flag("-fbin");
    build.out_dir("out").target("x86_64-unknown-linux-gnu").compile_objects().unwrap();
    assert_eq!(fs::read("out/includes.o").unwrap(), [1, 2, 3]);
    env::set_current_dir(package).unwrap();
}
