mod picture;

use isal::{Codec, CompressionLevel};

fn main() {
    for level in [CompressionLevel::Zero, CompressionLevel::One, CompressionLevel::Three] {
        let packed = isal::compress(&picture::pixels()[..], level, Codec::Gzip).unwrap();
        picture::assert_within(0, &isal::decompress(&packed[..], Codec::Gzip).unwrap());
    }
}
