//! Writes a boot sector that prints a message: `cargo run -p boot-sector -- sector.img`.

use std::error::Error;
use std::{env, fs};

mod sector {
    include!(concat!(env!("OUT_DIR"), "/sector.rs"));
}

const MESSAGE: &[u8] = b"Hello from a boot sector!\r\n";
const _: () = assert!(MESSAGE.len() <= sector::constants::MESSAGE_SIZE as usize);

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("give the path of the image to write")?;
    let mut image: [u8; 512] = *sector::BYTES;
    let offset = (sector::labels::message - sector::ORIGIN) as usize;
    image[offset..][..MESSAGE.len()].copy_from_slice(MESSAGE);
    Ok(fs::write(path, image)?)
}
