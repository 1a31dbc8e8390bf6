//! Decodes a clip that `rav1e.rs` wrote, and prints the luma of each frame.

use std::io::Write;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use rav1d::include::dav1d::data::Dav1dData;
use rav1d::include::dav1d::dav1d::Dav1dSettings;
use rav1d::include::dav1d::picture::Dav1dPicture;
use rav1d::src::lib::*;

fn main() {
    let clip = std::fs::read(std::env::args().nth(1).unwrap()).unwrap();
    let mut rest = &clip[..];
    // SAFETY: the calls follow dav1d's C API, which is the only one that rav1d has.
    unsafe {
        let mut settings = MaybeUninit::<Dav1dSettings>::uninit();
        dav1d_default_settings(NonNull::from(&mut settings).cast());
        let mut settings = Dav1dSettings { n_threads: 1, ..settings.assume_init() };
        let mut context = None;
        assert_eq!(dav1d_open(Some((&mut context).into()), Some((&mut settings).into())).0, 0);

        while let Some((length, tail)) = rest.split_first_chunk() {
            let packet;
            (packet, rest) = tail.split_at(u32::from_le_bytes(*length) as usize);
            let mut data = Dav1dData::default();
            dav1d_data_create(Some((&mut data).into()), packet.len()).copy_from(packet.as_ptr(), packet.len());
            assert_eq!(dav1d_send_data(context, Some((&mut data).into())).0, 0);

            let mut picture = Dav1dPicture::default();
            assert_eq!(dav1d_get_picture(context, Some((&mut picture).into())).0, 0);
            let row_size = picture.p.w as usize * (picture.p.bpc as usize).div_ceil(8);
            for y in 0..picture.p.h as isize {
                let row = picture.data[0].unwrap().cast::<u8>().offset(y * picture.stride[0]);
                std::io::stdout().write_all(std::slice::from_raw_parts(row.as_ptr(), row_size)).unwrap();
            }
            dav1d_picture_unref(Some((&mut picture).into()));
        }
    }
}
