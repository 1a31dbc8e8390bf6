//! Error messages with numbers in them, in `const` code, where `format_args!` does not run.

pub(crate) struct Message {
    bytes: [u8; 1024],
    length: usize,
}

impl Message {
    pub const fn new(text: &str) -> Self {
        Message { bytes: [0; 1024], length: 0 }.text(text)
    }

    /// Leaves out a piece that does not fit, so that the message stays UTF-8.
    pub const fn text(mut self, text: &str) -> Self {
        if let Some((room, _)) = self.bytes.split_at_mut(self.length).1.split_at_mut_checked(text.len()) {
            room.copy_from_slice(text.as_bytes());
            self.length += text.len();
        }
        self
    }

    pub const fn number(self, number: i128) -> Self {
        self.text(if number < 0 { "-" } else { "" }).digits(number.unsigned_abs())
    }

    const fn digits(self, number: u128) -> Self {
        let leading = if number < 10 { self } else { self.digits(number / 10) };
        leading.text("0123456789".split_at((number % 10) as usize).1.split_at(1).0)
    }

    #[track_caller]
    pub const fn fail(self) -> ! {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) => panic!("{}", text),
            Err(_) => unreachable!(),
        }
    }
}
