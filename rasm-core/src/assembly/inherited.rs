//! NASM does not reset these settings between passes, so a source starts with those that it ends with.

use super::unit::TranslationUnit;
use crate::encode::EncodingMode;
use crate::expr::FloatMode;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct CarriedSettings {
    pub default_rel: bool,
    pub default_bnd: bool,
    pub has_subsections: bool,
    pub float_mode: FloatMode,
}

impl TranslationUnit {
    pub fn settings(&self) -> CarriedSettings {
        let EncodingMode { default_rel, default_bnd, has_subsections, .. } = self.reading.mode;
        CarriedSettings { default_rel, default_bnd, has_subsections, float_mode: self.scope.floats.mode }
    }

    /// Notes whether a directive changed a setting that earlier lines may have used. Most come before any such line.
    pub fn note_change(&mut self, before: CarriedSettings) {
        let (now, modes) = (self.settings(), &self.reading.modes_used);
        let affects_jumps = now.default_bnd != before.default_bnd || now.has_subsections != before.has_subsections;
        self.reading.has_late_setting |= now.default_rel != before.default_rel && modes.contains(&64)
            || affects_jumps && !modes.is_empty()
            || now.float_mode != before.float_mode && self.scope.floats.are_used;
    }

    /// Keeps the present settings for later runs of the front end, and says whether that calls for one.
    pub fn inherit_settings(&mut self) -> bool {
        self.inherited = self.settings();
        self.reading.has_late_setting && self.inherited != CarriedSettings::default()
    }
}
