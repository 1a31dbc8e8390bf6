//! Fuzzes the preprocessor alone.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    rasm_fuzz::exercise(input, |source, options, host| rasm_core::preprocess("fuzz.asm", source, options, host));
});
