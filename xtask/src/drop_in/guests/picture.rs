//! A smooth picture, which survives lossy compression almost unchanged.

pub const SIDE: usize = 128;

/// Three bytes for each pixel.
pub fn pixels() -> Vec<u8> {
    (0..SIDE * SIDE)
        .flat_map(|at| [at % SIDE * 2, at / SIDE * 2, at % SIDE + at / SIDE].map(|level| level as u8))
        .collect()
}

pub fn assert_within(tolerance: u8, decoded: &[u8]) {
    assert_eq!(decoded.len(), pixels().len());
    let worst = decoded.iter().zip(pixels()).map(|(after, before)| after.abs_diff(before)).max().unwrap();
    assert!(worst <= tolerance, "a colour is off by {worst}");
}
