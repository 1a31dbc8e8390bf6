//! A module's code as one list of steps, with what its labels and branches say about each.

use super::idioms;
use super::labels::{Labels, in_order};
use super::lower::lower;
use super::machine::{Convention, Reg, RegSet};
use super::map::Map;
use super::step::{Action, Callee, Step, StepFlow, StepId, StepOperand, Target};
use crate::layout::{Placed, Pointer, Spot};
use crate::module::{Binding, Module, Place, SectionId, SectionKind, Symbol, SymbolId};
use crate::sort::SortRarely;

/// How many no-ops are looked past, to tell code from data.
const MOST_PADDING: usize = 64;

/// How execution can come to a step, other than from the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Ways {
    pub by_jump: bool,
    pub by_call: bool,
    /// An instruction or a table takes its address.
    pub by_address: bool,
    /// An instruction does.
    pub by_operand: bool,
    /// It has a global name that is not part of another, as `blur.loop` is.
    pub as_function: bool,
    /// It has any global name.
    pub from_outside: bool,
}

impl Ways {
    #[inline(always)]
    pub fn any(self) -> bool {
        self.by_jump || self.by_call || self.by_address || self.from_outside
    }
}

pub(super) struct Code {
    pub convention: Convention,
    pub steps: Vec<Step>,
    /// One for each step.
    pub ways: Vec<Ways>,
    /// The names that a function could go by, the global ones first.
    pub names: Map<StepId, Vec<SymbolId>>,
    /// The first step, if the whole module is one function.
    pub start: Option<StepId>,
    /// Coming to one edge of a block that a late number repeats or leaves out is also coming to its other edge.
    pub detours: Map<StepId, Vec<StepId>>,
    /// The steps that ask for the depth of the stack, each with its statement's number.
    pub depth_uses: Map<StepId, u64>,
    /// The steps that are entered [`Ways::as_function`], in order.
    functions: Vec<StepId>,
    /// The module names a [`Callee::Private`], which any pointer may then lead to.
    pub has_private_callees: bool,
}

impl Code {
    pub fn new(
        module: &Module,
        mut instructions: Vec<Placed>,
        pointers: Vec<Pointer>,
        target: &super::Surroundings,
        is_one_function: bool,
    ) -> (Code, Labels) {
        // `align` puts no-ops among data too.
        let has_code = |placed: &&Placed| placed.instruction.mnemonic.name() != "nop";
        let mut is_code = vec![false; module.sections.len()];
        for placed in &instructions {
            let is_code = &mut is_code[placed.spot.section.index()];
            *is_code = *is_code || has_code(&placed);
        }
        instructions.retain(|placed| is_code[placed.spot.section.index()]);
        if !instructions.is_sorted_by_key(|placed| placed.spot) {
            instructions.sort_rarely(|placed| placed.spot);
        }
        let symbols = in_order(module.symbols.iter().filter_map(spot_of).collect());

        let (steps, ways, names, detours, depth_uses, functions) = Default::default();
        let (convention, has_private_callees) = (target.convention, target.externals.contains(&Callee::Private));
        let mut code =
            Code { convention, start: None, steps, ways, names, detours, depth_uses, functions, has_private_callees };
        let blocks = late_blocks(module);
        let breaks = in_order([&symbols, blocks.as_flattened()].concat());
        let ids = code.lay_out(module, &instructions, &breaks);
        code.ways = vec![Ways::default(); code.steps.len()];
        for pointer in &pointers {
            code.note(pointer.to, |ways| ways.by_address = true);
        }
        let mut labels = Labels::new(symbols, pointers);
        for (placed, id) in instructions.iter().zip(ids).rev() {
            code.add(id, placed, &target.externals, &mut labels);
            // Among blocks, a label's own address has a late part. Elsewhere that is an unknown distance from one.
            if let StepFlow::Jump(to) | StepFlow::Branch(to) | StepFlow::Call(to) = code[id].flow
                && matches!(to, Target::Step(_))
                && placed.instruction.immediate.late.is_some()
                && blocks.is_empty()
            {
                code.steps[id.index()].flow = StepFlow::Opaque;
            }
        }
        code.name(module);
        blocks.into_iter().for_each(|block| code.add_block(block));
        code.start = entry_section(module)
            .filter(|_| is_one_function)
            .and_then(|section| code.find(Spot { section, offset: 0 }));
        if let Some(ways) = code.start.map(|start| &mut code.ways[start.index()]) {
            (ways.as_function, ways.from_outside) = (true, true);
        }
        code.functions = code.ids().filter(|id| code.ways[id.index()].as_function).collect();
        (code, labels)
    }

    /// Makes a step for every instruction, for the bytes between them and for each section's end. Gives those of the
    /// instructions, which are still to be filled in.
    fn lay_out(&mut self, module: &Module, instructions: &[Placed], symbols: &[Spot]) -> Vec<StepId> {
        let mut ids = Vec::with_capacity(instructions.len());
        self.steps.reserve(instructions.len() + instructions.len() / 8);
        for run in instructions.chunk_by(|first, second| first.spot.section == second.spot.section) {
            let (mut before, mut here) = (&run[0], Spot { offset: 0, ..run[0].spot });
            let bytes = &module.sections[here.section.index()].bytes;
            for placed in run {
                self.fill(&mut here, placed.spot.offset, bytes, symbols, before);
                ids.push(StepId(self.steps.len() as u32));
                self.steps.push(Step::plain(here, StepFlow::Next, placed.origin, placed.sequence));
                here.offset += u64::from(placed.instruction.length);
                before = placed;
            }
            self.fill(&mut here, bytes.len() as u64, bytes, symbols, before);
            self.steps.push(Step::plain(here, StepFlow::End, before.origin, before.sequence));
        }
        ids
    }

    /// Adds steps for the bytes from `here` to `end`, one for each label among them.
    fn fill(&mut self, here: &mut Spot, end: u64, bytes: &[u8], symbols: &[Spot], before: &Placed) {
        while here.offset < end {
            let label = symbols.get(symbols.partition_point(|symbol| symbol <= here));
            let stop = label.filter(|label| label.section == here.section).map_or(end, |label| label.offset.min(end));
            let piece = bytes.get(here.offset as usize..stop as usize);
            let opaque =
                Step { is_off: before.is_off, ..Step::plain(*here, StepFlow::Opaque, before.origin, before.sequence) };
            match piece.and_then(|piece| idioms::recognise(piece, self.convention)) {
                None => self.steps.push(opaque),
                Some(idioms) => {
                    for (idiom, length) in idioms {
                        self.steps.push(idiom.to_step(Step { spot: *here, ..opaque }, self.convention));
                        here.offset += length as u64;
                    }
                }
            }
            here.offset = stop;
        }
    }

    /// Fills in the step of an instruction, once those after it are.
    fn add(&mut self, id: StepId, placed: &Placed, externals: &[Callee], labels: &mut Labels) {
        let label = placed.label.map(|label| labels.set_of(vec![label]));
        let mut step = lower(placed, label, self.convention, externals, &|spot| self.find(spot));
        match step.flow {
            // This is how code learns its own address. Without the `pop`, it runs a subroutine twice.
            StepFlow::Call(Target::Step(target))
                if target == id.next() && matches!(self[target].action, Action::Pop(_)) =>
            {
                let own_address = StepOperand::Label(labels.set_of(vec![self[target].spot]));
                (step.action, step.flow) = (Action::Push([Some(own_address), None]), StepFlow::Next);
            }
            StepFlow::Call(Target::Outside(Callee::StackProbe)) => {
                (step.action, step.flow, step.writes) = (Action::Compute, StepFlow::Next, RegSet::numbered(&[10, 11]));
                step.reads = RegSet::NONE;
            }
            StepFlow::Call(Target::Outside(Callee::StackAllocator)) => {
                (step.action, step.flow) = (Action::Subtract(Reg::SP, StepOperand::Register(Reg::AX)), StepFlow::Next);
            }
            StepFlow::Call(Target::Step(target)) => self.ways[target.index()].by_call = true,
            StepFlow::Jump(Target::Step(target)) | StepFlow::Branch(Target::Step(target)) => {
                self.ways[target.index()].by_jump = true;
            }
            _ => placed
                .label
                .into_iter()
                .for_each(|label| self.note(label, |ways| (ways.by_address, ways.by_operand) = (true, true))),
        }
        self.ways[id.index()].by_jump |= step.is_outermost;
        if let Some(statement) = placed.asks_depth {
            self.depth_uses.add(id, statement);
        }
        self.steps[id.index()] = step;
    }

    fn add_block(&mut self, edges: [Spot; 2]) {
        let [Some(start), Some(end)] = edges.map(|edge| self.find(edge)) else { return };
        if !self.steps[start.index()..end.index()].iter().all(|step| step.is_padding) {
            for (from, to) in [(start, end), (end, start)] {
                self.ways[from.index()].by_jump = true;
                self.detours.entry(from, Vec::new()).push(to);
            }
        }
    }

    fn note(&mut self, spot: Spot, change: fn(&mut Ways)) {
        if let Some(id) = self.find(spot) {
            change(&mut self.ways[id.index()]);
        }
    }

    fn name<'m>(&mut self, module: &'m Module) {
        let mut all = Map::default();
        for symbol in &module.symbols {
            all.add(symbol.name(), ());
        }
        let is_inner =
            |name: &'m [u8]| (0..name.len()).any(|end| name[end] == b'.' && (end == 0 || all.contains(&&name[..end])));
        for binding in [Binding::Global, Binding::Local] {
            for (symbol, index) in module.symbols.iter().zip(0..).filter(|(symbol, _)| symbol.binding == binding) {
                let Some(id) = spot_of(symbol).and_then(|spot| self.find(spot)) else { continue };
                // A label before an `align` names whatever follows that.
                let first = self.steps[id.index()..].iter().take(MOST_PADDING).find(|step| !step.is_padding);
                if first.is_some_and(|step| !step.is_code()) || is_declared_data(symbol) {
                    continue;
                }
                let (is_global, is_inner) = (binding == Binding::Global, is_inner(&symbol.name));
                self.ways[id.index()].from_outside |= is_global;
                self.ways[id.index()].as_function |= is_global && !is_inner;
                // The system starts a program here with no return address.
                self.steps[id.index()].is_outermost |= is_global && symbol.name == b"_start";
                if is_global || !is_inner {
                    self.names.entry(id, Vec::new()).push(SymbolId(index));
                }
            }
        }
    }

    /// The step that starts at `spot`.
    pub fn find(&self, spot: Spot) -> Option<StepId> {
        self.steps.binary_search_by_key(&spot, |step| step.spot).ok().map(|index| StepId(index as u32))
    }

    /// The first step from `id` on that is not padding, or that something else leads to.
    pub fn after_padding(&self, mut id: StepId) -> StepId {
        while self[id].is_padding && !self.ways[id.index()].any() {
            id = id.next();
        }
        id
    }

    /// Whether the step has a name of its own, and only its address is used.
    pub fn may_start_callback(&self, id: StepId) -> bool {
        let ways = self.ways[id.index()];
        ways.by_address && !ways.by_jump && !ways.from_outside && self.names.contains(&id)
    }

    /// The last global function that starts at or before `id`.
    pub fn function_around(&self, id: StepId) -> Option<StepId> {
        self.functions[..self.functions.partition_point(|&start| start <= id)].last().copied()
    }

    pub fn ids(&self) -> impl Iterator<Item = StepId> + use<> {
        (0..self.steps.len() as u32).map(StepId)
    }
}

impl std::ops::Index<StepId> for Code {
    type Output = Step;

    #[inline(always)]
    fn index(&self, id: StepId) -> &Step {
        &self.steps[id.index()]
    }
}

fn late_blocks(module: &Module) -> Vec<[Spot; 2]> {
    let mut edges = Vec::new();
    for (index, late) in module.template.as_ref().map_or(&[][..], |template| &template.sections).iter().enumerate() {
        let section = SectionId(index as u32);
        for block in &late.blocks {
            edges.push([Spot { section, offset: block.start }, Spot { section, offset: block.end }]);
        }
    }
    edges
}

/// Where a module that is one function starts.
fn entry_section(module: &Module) -> Option<SectionId> {
    let code = (0..).map(SectionId).zip(&module.sections).filter(|(_, it)| it.kind == SectionKind::Code && it.size > 0);
    code.min_by_key(|(_, section)| section.name != b".text").map(|(id, _)| id)
}

fn spot_of(symbol: &Symbol) -> Option<Spot> {
    let Place::Section(section, offset) = symbol.place else { return None };
    Some(Spot { section, offset: offset as u64 })
}

/// Whether the source says that a name among the code is no function, as in `global trampoline:data`.
fn is_declared_data(symbol: &Symbol) -> bool {
    let words = symbol.attributes.iter().flat_map(|attributes| attributes.text.split(u8::is_ascii_whitespace));
    words.into_iter().any(|word| word.eq_ignore_ascii_case(b"data") || word.eq_ignore_ascii_case(b"object"))
}
