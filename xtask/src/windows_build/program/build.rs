//! Links one file whole, and another on demand.

fn main() {
    rasm_build::compile("greet.asm");
    // The linker finds this one only through the library's index.
    rasm_build::Build::new().file("triple.asm").keep_unused(false).platform_underscore(true).compile("triple");
}
