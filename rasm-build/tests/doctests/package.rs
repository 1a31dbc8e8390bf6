// What a doctest includes to run as a build script does: it makes a package with these files, and sets Cargo's variables.
|files: &[&str]| {
    let package = tempfile::tempdir().unwrap();
    for file in files {
        let path = package.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, "ret").unwrap();
    }
    // SAFETY: each doctest is a process of its own, with one thread.
    unsafe {
        std::env::set_var("CARGO_MANIFEST_DIR", package.path());
        std::env::set_var("OUT_DIR", package.path().join("out"));
        std::env::set_var("TARGET", "x86_64-unknown-linux-gnu");
    }
    package
}
