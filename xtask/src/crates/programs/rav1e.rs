//! Encodes a clip of the given bit depth. Writes each packet after its length, and the luma that a decoder must show.

use rav1e::prelude::*;

const WIDTH: usize = 128;
const HEIGHT: usize = 64;
const FRAMES: usize = 4;

fn encode<T: Pixel>(bit_depth: usize) -> (Vec<u8>, Vec<u8>) {
    let encoder = EncoderConfig {
        width: WIDTH,
        height: HEIGHT,
        bit_depth,
        low_latency: true,
        ..EncoderConfig::with_speed_preset(6)
    };
    let mut context: Context<T> = Config::new().with_encoder_config(encoder).new_context().unwrap();
    for time in 0..FRAMES {
        let mut frame = context.new_frame();
        for plane in &mut frame.planes {
            for (y, row) in plane.rows_iter_mut().enumerate() {
                for (x, pixel) in row.iter_mut().enumerate() {
                    let x = x + 3 * time;
                    let value = (x * x / 24 + y * 2 + (x / 16 + y / 8) % 2 * 60 + (x * y + time) % 7) % 256;
                    *pixel = T::cast_from((value << (bit_depth - 8)) as u16);
                }
            }
        }
        context.send_frame(frame).unwrap();
    }
    context.flush();

    let (mut clip, mut luma) = (Vec::new(), Vec::new());
    loop {
        match context.receive_packet() {
            Ok(packet) => {
                clip.extend((packet.data.len() as u32).to_le_bytes());
                clip.extend(packet.data);
                for row in packet.rec.unwrap().planes[0].rows_iter().take(HEIGHT) {
                    for &pixel in &row[..WIDTH] {
                        luma.extend(&u16::cast_from(pixel).to_le_bytes()[..size_of::<T>()]);
                    }
                }
            }
            Err(EncoderStatus::Encoded) => {}
            Err(EncoderStatus::LimitReached) => return (clip, luma),
            Err(error) => panic!("{error}"),
        }
    }
}

fn main() {
    let [_, depth, clip_path, luma_path] = &std::env::args().collect::<Vec<_>>()[..] else { panic!("three arguments") };
    let (clip, luma) = if depth == "8" { encode::<u8>(8) } else { encode::<u16>(depth.parse().unwrap()) };
    std::fs::write(clip_path, clip).unwrap();
    std::fs::write(luma_path, luma).unwrap();
}
