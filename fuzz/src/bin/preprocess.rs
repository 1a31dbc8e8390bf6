//! Fuzzes the preprocessor alone.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    rasm_fuzz::exercise(input, |source, options, host| rasm_core::preprocess("fuzz.asm", source, options, host));
});

libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, room: usize, seed: u32| {
    rasm_fuzz::mutate(input, size, room, seed)
});
