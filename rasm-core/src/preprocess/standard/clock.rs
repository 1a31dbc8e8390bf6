//! The date and time macros. The host's clock has no zone, so local time is universal time.

use std::time::SystemTime;

pub(super) struct Moment {
    seconds: u64,
}

const DAY: u64 = 24 * 60 * 60;
/// The last second with a year of four digits.
const LATEST: u64 = 253_402_300_799;

impl Moment {
    /// The body of `__?STEM?__`, if it is one of these macros.
    pub fn macro_body(stem: &str, now: impl FnOnce() -> SystemTime) -> Option<String> {
        let spell: fn(Moment) -> String = match stem {
            "POSIX_TIME" => |moment| moment.seconds.to_string(),
            "DATE" | "UTC_DATE" => |moment| format!("\"{}\"", moment.date("-")),
            "TIME" | "UTC_TIME" => |moment| format!("\"{}\"", moment.time(":")),
            "DATE_NUM" | "UTC_DATE_NUM" => |moment| moment.date(""),
            "TIME_NUM" | "UTC_TIME_NUM" => |moment| moment.time(""),
            _ => return None,
        };
        let seconds = now().duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_secs().min(LATEST));
        Some(spell(Moment { seconds }))
    }

    fn time(&self, separator: &str) -> String {
        let seconds = self.seconds % DAY;
        format!("{:02}{separator}{:02}{separator}{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    }

    fn date(&self, separator: &str) -> String {
        let (mut days, mut year, mut month) = (self.seconds / DAY, 1970, 1);
        while days >= days_in(year, month) {
            days -= days_in(year, month);
            (year, month) = if month == 12 { (year + 1, 1) } else { (year, month + 1) };
        }
        format!("{year:04}{separator}{month:02}{separator}{:02}", days + 1)
    }
}

fn days_in(year: u32, month: u32) -> u64 {
    match month {
        2 if year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400)) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}
