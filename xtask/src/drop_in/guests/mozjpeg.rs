mod picture;

fn main() -> std::io::Result<()> {
    let mut settings = mozjpeg::Compress::new(mozjpeg::ColorSpace::JCS_RGB);
    settings.set_size(picture::SIDE, picture::SIDE);
    settings.set_quality(95.0);
    let mut encoder = settings.start_compress(Vec::new())?;
    encoder.write_scanlines(&picture::pixels())?;
    let jpeg = encoder.finish()?;
    picture::assert_within(8, &mozjpeg::Decompress::new_mem(&jpeg)?.rgb()?.read_scanlines::<u8>()?);
    Ok(())
}
