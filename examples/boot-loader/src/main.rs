//! Writes a disk image that holds a two-stage boot loader: `cargo run -p boot-loader -- disk.img`.

use std::error::Error;
use std::{env, fs};

mod stage1 {
    include!(concat!(env!("OUT_DIR"), "/stage1.rs"));
}

mod stage2 {
    include!(concat!(env!("OUT_DIR"), "/stage2.rs"));
}

// The first stage jumps to the entry of the second.
const _: () = assert!(stage2::labels::start == stage1::constants::STAGE2_ADDRESS as u64);

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("give the path of the image to write")?;
    Ok(fs::write(path, [&stage1::BYTES[..], &stage2::BYTES[..]].concat())?)
}
