// Prints what a program came to.
#![allow(dead_code)]

fn linked(code: rasm::Code, base: u64) -> String {
    let mut buffer = vec![0; 1 << 16];
    let length = code.link_into(&mut buffer, base, |_| None).unwrap();
    format!("{:?}", &buffer[..length])
}

/// The start and end of `.text` and of `.data`, and the start of `.bss`.
type Bounds = [usize; 5];

fn placed(&[text, text_end, data, data_end, zeroed]: &Bounds) -> String {
    let bytes = |start: usize, end: usize| unsafe { std::slice::from_raw_parts(start as *const u8, end - start) };
    format!("{text} {data} {zeroed};{:?}", [bytes(text, text_end), bytes(data, data_end)])
}
