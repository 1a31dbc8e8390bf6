//! Encodes an instruction for the last time, once for each copy whose bytes may differ.

use super::{Emitter, Payload, VALUES};
use crate::encode::{self, Recorded};
use crate::expr::{Number, Value};
use crate::layout::InstructionItem;
use crate::layout::blocks::Copies;
use crate::layout::field::{FieldSite, Filling};
use crate::limits::Limit;
use crate::parse::instruction::ResolvedInstruction;

impl Emitter<'_, '_> {
    pub fn instruction(&mut self, instruction: &InstructionItem) {
        self.origin = instruction.origin;
        let count = instruction.times.map_or(Number::from(1), |count| self.checked_count(count));
        let copies = count.known().unwrap_or(1) as u64;
        let (mut warnings, mut is_complete) = (Vec::new(), true);
        let mut label = None;
        let mut evaluate = |expression| {
            label = label.or_else(|| self.added_label(expression));
            let value = self.evaluate(expression, None);
            is_complete &= value.is_some();
            Ok(value.unwrap_or_else(Value::unknown))
        };
        let mut resolved = ResolvedInstruction::default();
        if let Err(problem) = instruction.syntax.resolve_into(&mut resolved, &mut evaluate, &mut warnings) {
            return self.report(problem);
        }
        if count.late.is_some() {
            self.sweep.open_block(Copies::Any(count));
        }
        let mut encoded = std::mem::take(&mut self.sweep.encoded);
        for copy in 0..copies {
            let setting = self.sweep.setting(instruction);
            if let Err(problem) = encode::encode(&resolved, &setting, &mut encoded) {
                warnings.push(problem);
                break;
            }
            if copy == 0 {
                warnings.append(&mut encoded.warnings);
            }
            if self.tracker.is_some()
                && let Some(recorded) = Recorded::new(&resolved, instruction.mode.bits, &encoded)
            {
                self.track_instruction(
                    recorded,
                    label,
                    copy..if encoded.fields().is_empty() { copies } else { copy + 1 },
                );
            }
            let length = encoded.bytes().len() as u64;
            // Where the bytes are dropped, each copy of a jump still has its own size and must reach its target.
            let keeper = self.claim(length, Payload { is_later_copy: copy > 0, ..VALUES });
            let Some(section) = self.sweep.cursor.section.filter(|_| !self.cx.reporter.is_stopped()) else {
                self.claim(length * (copies - copy - 1), VALUES);
                break;
            };
            if keeper.is_some() {
                self.sections[section.index()].bytes.extend_from_slice(encoded.bytes());
            }
            let mut dropped = if keeper.is_some() { Vec::new() } else { encoded.bytes().to_vec() };
            for field in encoded.fields().iter().filter(|_| is_complete) {
                let (offset, to_end) = (i64::from(field.offset), length as i64 - i64::from(field.offset));
                let site = FieldSite {
                    section,
                    offset: setting.offset + offset,
                    width: field.width,
                    kind: field.kind,
                    to_end,
                };
                if keeper.is_some() {
                    self.fill(&site, &field.address, field.is_branch.then_some(instruction.mode.bits));
                } else if let Filling::Number { value, problem } = site.fill(&field.address, &self.subsections) {
                    let width = usize::from(field.width);
                    dropped[offset as usize..][..width].copy_from_slice(&value.to_le_bytes()[..width]);
                    warnings.extend(problem.filter(|_| warnings.is_empty()));
                }
            }
            if copy == 0 {
                match keeper {
                    Some(_) => self.list_written(setting.offset as u64, length),
                    None => self.list_bytes(setting.offset as u64, &dropped),
                }
                self.list_copies(setting.offset as u64, copies);
            }
            let (rest, is_constant) = (length * (copies - copy - 1), encoded.fields().is_empty());
            if is_constant || rest > self.cx.limits.get(Limit::Bytes) {
                if let Some(section) = self.claim(rest, VALUES) {
                    self.sections[section.index()].bytes.extend(encoded.bytes().repeat((copies - copy - 1) as usize));
                }
                break;
            }
        }
        self.sweep.encoded = encoded;
        if count.late.is_some() {
            self.close_block();
        }
        for problem in warnings {
            self.report(problem);
        }
    }
}
