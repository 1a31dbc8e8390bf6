mod picture;

use picture::SIDE;
use turbojpeg::{Image, PixelFormat, Subsamp};

fn main() -> turbojpeg::Result<()> {
    let pixels = picture::pixels();
    let image = Image { pixels: &pixels[..], width: SIDE, pitch: 3 * SIDE, height: SIDE, format: PixelFormat::RGB };
    let jpeg = turbojpeg::compress(image, 95, Subsamp::Sub2x2)?;
    picture::assert_within(8, &turbojpeg::decompress(&jpeg, PixelFormat::RGB)?.pixels);
    Ok(())
}
