//! A call of a multi-line macro whose lines are being read.

use std::rc::Rc;

use crate::lex::{Name, Token};
use crate::preprocess::arguments::{Argument, ArgumentList};
use crate::preprocess::line::Line;
use crate::preprocess::serial::Serial;
use crate::preprocess::table::{MultiMacro, Overload};
use crate::preprocess::token::Lexeme;

pub(in crate::preprocess) struct Call {
    definition: Rc<MultiMacro>,
    /// The macro's name as the call spells it.
    name: Name,
    label: Option<Token>,
    written: Box<ArgumentList>,
    may_fuse: bool,
    /// How many arguments there are, with the defaults.
    count: usize,
    /// The defaults count, but are empty.
    has_blank_defaults: bool,
    /// Less than `count`, unless that is 0.
    rotation: usize,
    serial: Serial,
}

impl Call {
    /// Fits the arguments to the macro that was chosen for them, which is disabled until the call's end.
    #[inline(always)]
    pub fn begin(
        overload: Overload,
        name: Name,
        label: Option<Token>,
        mut written: Box<ArgumentList>,
        serial: Serial,
    ) -> Self {
        let Overload { definition, drops_last, takes_defaults, has_blank_defaults } = overload;
        let (arity, with_defaults) = (definition.arity(), definition.count_with_defaults());
        let mut keeps_comma = false;
        if drops_last {
            written.drop_empty_last();
            // The comma goes along, unless the argument before it is empty too, or in braces. Then a greedy macro
            // finds the comma in its last argument, even if that is not the greedy one.
            if written.is_last_empty_or_braced() {
                keeps_comma = arity.is_greedy && !(takes_defaults && written.len() < with_defaults);
            } else {
                written.drop_last_comma();
            }
        }
        if written.len() > arity.most || keeps_comma {
            written.merge_into(written.len().min(arity.most));
        }
        written.trim();
        let count = if takes_defaults && with_defaults > written.len() { with_defaults } else { written.len() };
        definition.begin_call();
        let may_fuse = written.may_fuse() || definition.defaults_may_fuse();
        Call { definition, name, label, written, may_fuse, count, has_blank_defaults, rotation: 0, serial }
    }

    #[inline(always)]
    pub fn end(self) -> Box<ArgumentList> {
        self.definition.end_call();
        self.written
    }

    pub fn definition(&self) -> &MultiMacro {
        &self.definition
    }

    #[inline(always)]
    pub fn name(&self) -> Name {
        self.name
    }

    pub fn label(&self) -> Option<Token> {
        self.label
    }

    #[inline(always)]
    pub fn serial(&self) -> Serial {
        self.serial
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.written.size()
    }

    /// Where the argument is that has this index after the rotations so far, unless it is nothing at all.
    #[inline(always)]
    fn locate(&self, index: usize) -> Option<(&ArgumentList, usize)> {
        if index >= self.count {
            return None;
        }
        let index = if self.rotation == 0 { index } else { (index + self.rotation) % self.count };
        if index < self.written.len() {
            Some((&self.written, index))
        } else if self.has_blank_defaults {
            None
        } else {
            Some(self.definition.default_of(index))
        }
    }

    #[inline(always)]
    pub fn argument(&self, index: usize) -> Argument<'_> {
        match self.locate(index) {
            Some((list, index)) => list.get(index),
            None => Argument { tokens: &[], ends_in_space: false },
        }
    }

    /// False only if no two tokens of an argument touch that could lex as one.
    #[inline(always)]
    pub fn may_fuse(&self) -> bool {
        self.may_fuse
    }

    /// The argument, if it is one token for the assembler with no white space around it.
    #[inline]
    pub fn lone_token(&self, index: usize) -> Option<Lexeme> {
        match self.locate(index) {
            Some((list, index)) => list.lone_token(index),
            None => None,
        }
    }

    #[inline(always)]
    pub fn append_argument(&self, index: usize, line: &mut Line) {
        let argument = self.argument(index);
        line.extend(argument.tokens);
        line.add_space(argument.ends_in_space);
    }

    /// `%rotate`. False if there are no arguments.
    pub fn rotate(&mut self, places: i64) -> bool {
        if self.count > 0 {
            self.rotation = (self.rotation + places.rem_euclid(self.count as i64) as usize) % self.count;
        }
        self.count > 0
    }
}
