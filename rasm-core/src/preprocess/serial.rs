//! Numbers the calls, the contexts and the late blocks. The number is the `N` of their local names, `..@N.name`.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Serial(u64);

impl Serial {
    #[inline(always)]
    pub fn number(self) -> u64 {
        self.0
    }

    /// The number in a local name.
    pub fn of(name: &[u8]) -> Option<Serial> {
        let digits = name.strip_prefix(b"..@")?.split(|&byte| byte == b'.').next()?;
        std::str::from_utf8(digits).ok()?.parse().ok().map(Serial)
    }
}

#[derive(Default)]
pub(super) struct SerialCounter(u64);

impl SerialCounter {
    /// A number above all that came before.
    #[inline(always)]
    pub fn next(&mut self) -> Serial {
        self.0 += 1;
        Serial(self.0 - 1)
    }
}
