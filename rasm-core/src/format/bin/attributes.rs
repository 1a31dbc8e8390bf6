//! The attributes with which a source says where a section goes.

use super::error::BinError;
use crate::diagnostic::Problem;
use crate::format::Environment;
use crate::format::error::{ignored_attribute, power_of_two, show, warning};
use crate::format::words::{split_attribute, split_outside_parentheses};
use crate::module::{Section, SectionKind};
use crate::source::Origin;

/// A section has two addresses: where it is loaded, and where it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Space {
    Real,
    Virtual,
}

/// What the source has said about one of a section's addresses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct AddressRequest {
    pub start: Option<u64>,
    pub follows: Option<Vec<u8>>,
    pub alignment: Option<u64>,
}

impl AddressRequest {
    /// Whether the address is given, rather than left to the order of the sections.
    pub fn is_fixed(&self) -> bool {
        self.start.is_some() || self.follows.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Key {
    Start,
    Follows,
    Align,
}

const KEYS: [(&str, Space, Key); 6] = [
    ("start", Space::Real, Key::Start),
    ("follows", Space::Real, Key::Follows),
    ("align", Space::Real, Key::Align),
    ("vstart", Space::Virtual, Key::Start),
    ("vfollows", Space::Virtual, Key::Follows),
    ("valign", Space::Virtual, Key::Align),
];

/// An attribute whose value names a symbol that is defined further down.
struct Postponed {
    key: (&'static str, Space, Key),
    expression: Vec<u8>,
    origin: Origin,
}

#[derive(Default)]
pub(super) struct SectionAttributes {
    pub real: AddressRequest,
    pub r#virtual: AddressRequest,
    /// Whether it is too late for `nobits` or `progbits` to change the section's type.
    pub type_is_settled: bool,
    postponed: Vec<Postponed>,
}

impl SectionAttributes {
    /// Applies the attributes of one `section` line.
    pub fn apply(
        &mut self,
        mut text: &[u8],
        section: &mut Section,
        environment: &mut dyn Environment,
    ) -> Result<(), Problem> {
        while !text.is_empty() {
            let word;
            (word, text) = split_outside_parentheses(text);
            let (name, value) = split_attribute(word);
            match (name.as_str(), KEYS.into_iter().find(|key| key.0 == name).zip(value)) {
                ("nobits", _) => self.set_kind(section, SectionKind::Zeroed)?,
                ("progbits", _) => self.set_kind(section, SectionKind::Code)?,
                (_, Some((key, value))) => self.assign(key, value, environment)?,
                (_, None) => {
                    let known = KEYS.iter().map(|key| key.0).chain(["nobits", "progbits"]);
                    environment.report(environment.origin(), ignored_attribute(word, known));
                }
            }
        }
        self.type_is_settled = true;
        Ok(())
    }

    /// Applies the attributes that had to wait for the rest of the source.
    pub fn settle(&mut self, environment: &mut dyn Environment) {
        for Postponed { key, expression, origin } in std::mem::take(&mut self.postponed) {
            if let Err(problem) = environment.constant(&expression).and_then(|value| self.set(key, value as u64)) {
                environment.report(origin, problem);
            }
        }
    }

    pub fn is_placed(&self) -> bool {
        let places = |it: &Postponed| (it.key.1, it.key.2) != (Space::Real, Key::Align);
        self.real.is_fixed() || self.r#virtual != AddressRequest::default() || self.postponed.iter().any(places)
    }

    fn set_kind(&mut self, section: &mut Section, kind: SectionKind) -> Result<(), Problem> {
        let is_nobits = section.kind == SectionKind::Zeroed;
        if is_nobits != (kind == SectionKind::Zeroed) {
            if self.type_is_settled {
                let earlier = if is_nobits { "nobits" } else { "progbits" };
                return Err(Problem::error(BinError::TypeChanged { name: show(&section.name), earlier }));
            }
            section.kind = kind;
        }
        self.type_is_settled = true;
        Ok(())
    }

    fn assign(
        &mut self,
        key: (&'static str, Space, Key),
        value: &[u8],
        environment: &mut dyn Environment,
    ) -> Result<(), Problem> {
        let (attribute, space, kind) = key;
        match (kind, value) {
            (Key::Follows, []) => return Err(Problem::error(BinError::MissingValue { attribute })),
            (_, []) => environment.report(environment.origin(), warning(BinError::MissingValue { attribute })),
            (Key::Follows, _) => {
                self.position(space).follows = Some(value.into());
                self.check(space)?;
            }
            _ => match environment.constant(value) {
                Ok(value) => self.set(key, value as u64)?,
                Err(_) => {
                    self.postponed.push(Postponed { key, expression: value.into(), origin: environment.origin() })
                }
            },
        }
        Ok(())
    }

    fn set(&mut self, (attribute, space, key): (&'static str, Space, Key), value: u64) -> Result<(), Problem> {
        let position = self.position(space);
        if key == Key::Align {
            position.alignment = position.alignment.max(Some(power_of_two(value)?));
        } else if let Some(earlier) = position.start.replace(value).filter(|&earlier| earlier != value) {
            return Err(Problem::error(BinError::Changed { attribute, earlier }));
        }
        self.check(space)
    }

    fn position(&mut self, space: Space) -> &mut AddressRequest {
        match space {
            Space::Real => &mut self.real,
            Space::Virtual => &mut self.r#virtual,
        }
    }

    fn check(&mut self, space: Space) -> Result<(), Problem> {
        let prefix = if space == Space::Virtual { "v" } else { "" };
        match *self.position(space) {
            AddressRequest { start: Some(_), follows: Some(_), .. } => {
                Err(Problem::error(BinError::Exclusive { prefix }))
            }
            AddressRequest { start: Some(start), alignment: Some(alignment), .. } if start % alignment != 0 => {
                Err(Problem::error(BinError::Misaligned { prefix, start, alignment }))
            }
            _ => Ok(()),
        }
    }
}
