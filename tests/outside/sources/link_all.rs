//! Prints each program as linked to each of its bases.

static ROWS: &[(rasm::Code, [u64; 4], u64)] = include!("rows.rs");

fn main() {
    let mut buffer = [0xAA; 4096];
    for (code, bases, other) in ROWS {
        for base in bases {
            let length = code.link_into(&mut buffer, *base, |_| Some(*other)).unwrap();
            println!("{:?}", &buffer[..length]);
        }
    }
}
