//! The date and time macros, at moments that the host chooses.

use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rasm_core::{Format, Host, Options, assemble};

/// Seconds since 1970.
struct Clock(u64);

impl Host for Clock {
    fn read(&self, _path: &Path, _limit: u64) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(self.0)
    }
}

fn text(operands: &str, seconds: u64) -> String {
    let assembly = assemble("clock.asm", format!("db {operands}"), &Options::new(Format::Bin), &Clock(seconds));
    String::from_utf8(assembly.output().unwrap().into()).unwrap()
}

#[test]
fn dates_follow_the_leap_years() {
    for (seconds, expected) in [
        (0, "1970-01-01 00:00:00"),
        (951_868_799, "2000-02-29 23:59:59"),
        (1_735_689_599, "2024-12-31 23:59:59"),
        (4_107_542_400, "2100-03-01 00:00:00"),
    ] {
        assert_eq!(text("__?UTC_DATE?__, ' ', __?UTC_TIME?__", seconds), expected);
        assert_eq!(text("__?DATE?__, ' ', __?TIME?__", seconds), expected);
    }
}

#[test]
fn the_numeric_forms_keep_their_leading_zeros() {
    assert_eq!(text("%str(__?DATE_NUM?__ __?TIME_NUM?__ __?POSIX_TIME?__)", 3723), "19700101 010203 3723");
}
