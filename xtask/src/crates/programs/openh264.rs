//! Encodes and decodes a clip, and fails unless each frame comes back close to what went in.

use openh264::decoder::Decoder;
use openh264::encoder::Encoder;
use openh264::formats::{YUVBuffer, YUVSource};

const SIDE: usize = 128;

fn main() {
    let (mut encoder, mut decoder) = (Encoder::new().unwrap(), Decoder::new().unwrap());
    for time in 0..4 {
        let luma: Vec<u8> = (0..SIDE * SIDE).map(|index| (index % SIDE + index / SIDE / 2 + 3 * time) as u8).collect();
        let frame = YUVBuffer::from_vec([luma.clone(), vec![128; SIDE * SIDE / 2]].concat(), SIDE, SIDE);
        let packet = encoder.encode(&frame).unwrap().to_vec();
        let picture = decoder.decode(&packet).unwrap().expect("a picture for each packet");
        let decoded = picture.y().chunks(picture.strides().0).flat_map(|row| &row[..SIDE]);
        let error: usize = decoded.zip(&luma).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        assert!(error < 3 * luma.len(), "frame {time} is off by {error} in all");
    }
}
