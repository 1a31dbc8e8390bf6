//! The expansion of `x86!` and `include_x86!`: a constant expression of the type `Code`.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use rasm_core::embed::{Contents, Field, FieldKind, Number, Piece, Referent, Role, SectionTemplate};
use rasm_core::{Section, SectionId};

use super::{Numbers, Runtime, dependencies, located_at, option};
use crate::input::{Operand, OperandKind};
use crate::program::{Aim, Program, is_macro_local};
use crate::report::Reports;

/// The bytes and relocations that generic code is given room for. It keeps only the first that is enough.
const CAPACITIES: [(usize, usize); 5] = [(1 << 6, 16), (1 << 9, 128), (1 << 12, 512), (1 << 16, 1024), (1 << 20, 1024)];

pub fn code(program: Option<Program>, reports: Reports, runtime: &Runtime) -> TokenStream {
    let Some(program) = program.filter(|_| !reports.has_errors()) else {
        let errors = reports.into_items();
        return quote!({ #errors });
    };
    let items = TokenStream::from_iter([reports.into_items(), dependencies(&program.source)]);
    let expansion = Expansion::new(&program, runtime);
    let code = expansion.plain_text().unwrap_or_else(|| expansion.planned());
    if items.is_empty() { code } else { quote!({ #items #code }) }
}

struct Label<'a> {
    name: &'a [u8],
    section: SectionId,
    offset: Number,
    exists: Number,
}

struct Expansion<'a> {
    program: &'a Program,
    runtime: &'a Runtime,
    numbers: Numbers<'a>,
    /// The late numbers that the plan has used so far.
    used: Vec<Number>,
    labels: Vec<Label<'a>>,
    /// The indices of the labels, by section and offset.
    label_order: Vec<usize>,
    constants: Vec<(&'a [u8], Number)>,
    /// For each of the module's sections, its index in the `Code`.
    ranks: Vec<usize>,
}

fn text(bytes: &[u8]) -> Literal {
    Literal::string(&String::from_utf8_lossy(bytes))
}

impl<'a> Expansion<'a> {
    fn new(program: &'a Program, runtime: &'a Runtime) -> Self {
        let (mut labels, mut constants) = (Vec::new(), Vec::new());
        for (symbol, late) in program.module.symbols().iter().zip(&program.template.symbols) {
            let (name, exists) = (symbol.name(), late.exists);
            match (Referent::of_symbol(symbol, &program.module).0, late.offset.filter(|_| !is_macro_local(name))) {
                (Referent::Section(section), Some(offset)) => labels.push(Label { name, section, offset, exists }),
                (Referent::Zero, Some(value)) => constants.push((name, value)),
                (Referent::External(_), _) | (_, None) => {}
            }
        }
        let mut label_order: Vec<usize> = (0..labels.len()).collect();
        label_order.sort_by_key(|&index| (labels[index].section, labels[index].offset.constant));
        let mut ranks = vec![0; program.template.order.len()];
        for (rank, id) in program.template.order.iter().enumerate() {
            ranks[id.index()] = rank;
        }
        let numbers = Numbers { program, runtime };
        Expansion { program, runtime, numbers, used: Vec::new(), labels, label_order, constants, ranks }
    }

    /// Most calls are one small section of code, and each expression less makes a crate of them quicker to check.
    fn plain_text(&self) -> Option<TokenStream> {
        let Program { module, template, source } = self.program;
        let ([section], [late], [], []) =
            (module.sections(), &template.sections[..], &self.constants[..], &source.operands[..])
        else {
            return None;
        };
        let is_movable_code = Contents::of(section) == Contents::Code && late.address.is_none();
        if !is_movable_code || late.alignment != 1.into() || !late.fields.is_empty() {
            return None;
        }
        let (runtime, bytes) = (self.runtime, Literal::byte_string(section.bytes()));
        let (names, offsets) =
            (self.labels.iter().map(|it| text(it.name)), self.labels.iter().map(|it| it.offset.constant));
        Some(match self.labels.is_empty() {
            true => quote!(#runtime::text(#bytes)),
            false => quote!(#runtime::labelled_text(#bytes, const { &[#(#runtime::label(#names, 0, #offsets)),*] })),
        })
    }

    fn planned(mut self) -> TokenStream {
        let (runtime, plan, labels) = (self.runtime, self.plan(), self.labels.len());
        let is_generic = |it: &Operand| (it.kind == OperandKind::Const || it.names_function()) && it.may_be_generic();
        if !self.program.source.operands.iter().any(is_generic) {
            // Items, unlike `const` blocks, show their errors to `cargo check` too.
            return quote!({
                #[allow(long_running_const_eval)]
                const __RASM_PLAN: #runtime::Plan = #plan;
                #[allow(long_running_const_eval)]
                const __RASM_CODE: #runtime::Code = #runtime::first_code(&[#runtime::code_in(const {
                    &__RASM_PLAN.carry_out::<{ __RASM_PLAN.length() }, { __RASM_PLAN.relocation_count() }, #labels>()
                })]);
                __RASM_CODE
            });
        }
        let (bytes, relocations): (Vec<usize>, Vec<usize>) = self.capacities().into_iter().unzip();
        quote!(const {
            #runtime::first_code(&[#(#runtime::code_in(const { &const #plan.carry_out::<#bytes, #relocations, #labels>() })),*])
        })
    }

    /// The sizes of tables to try, where they cannot be worked out from the plan.
    fn capacities(&self) -> Vec<(usize, usize)> {
        let with_bytes = self.program.sections().filter(|(_, section, _)| !section.bytes().is_empty());
        let mut ends = with_bytes.map(|(_, _, late)| Some(late.offset.known()? + late.size.known()?));
        let length = ends.try_fold(0, |length, end| Some(length.max(end? as usize)));
        let sections = || self.program.template.sections.iter();
        let relocations = || sections().flat_map(|late| &late.fields).filter(|field| field.role == Role::Addend);
        let count = relocations().all(|field| field.guard == Number::TRUE).then(|| relocations().count());
        match length.zip(count) {
            Some(exact) => vec![exact],
            None => CAPACITIES.map(|(bytes, relocations)| (bytes, count.unwrap_or(relocations))).into(),
        }
    }

    fn get(&mut self, number: Number) -> TokenStream {
        self.used.push(number);
        self.numbers.get(number)
    }

    fn address(&mut self, address: Option<Number>) -> TokenStream {
        let runtime = self.runtime;
        address
            .map(|address| self.get(address))
            .map_or(option(None::<u64>), |address| quote!(#runtime::address(#address)))
    }

    /// A block that gives the run-time crate's `Plan`.
    fn plan(&mut self) -> TokenStream {
        let (program, runtime) = (self.program, self.runtime);
        let origin = self.address(program.template.origin);
        let (sections, contents): (Vec<_>, Vec<_>) = program
            .sections()
            .map(|(_, section, late)| (self.section(section, late), self.contents(section, late)))
            .unzip();
        let labels: Vec<_> = (0..self.labels.len()).map(|index| self.label(index)).collect();
        let (names, values): (Vec<_>, Vec<_>) =
            self.constants.clone().into_iter().map(|(name, value)| (text(name), self.get(value))).unzip();

        self.used.extend(self.numbers.checked());
        let (declarations, checks) = (self.numbers.declare(self.used.clone()), self.numbers.checks());
        let used: Vec<&Operand> = self.numbers.operands(self.used.clone()).collect();
        let operands = program.source.operands.iter().enumerate().map(|(index, operand)| match operand.kind {
            OperandKind::Sym => self.declare_item(index, operand),
            OperandKind::Const if used.iter().any(|used| std::ptr::eq(*used, operand)) => TokenStream::new(),
            // It is still the user's Rust, and what it names counts as used.
            OperandKind::Const => self.numbers.operand(operand).into_iter().chain(quote!(;)).collect(),
        });
        quote!({
            #(#operands)*
            #declarations
            #checks
            #runtime::Plan {
                origin: #origin,
                sections: &[#(#sections),*],
                contents: &[#(&[#contents]),*],
                labels: &[#(#labels),*],
                constants: &[#(#runtime::constant(#names, #values)),*],
            }
        })
    }

    fn declare_item(&self, index: usize, operand: &Operand) -> TokenStream {
        let (name, root, path) = (format_ident!("__rasm_item_{index}"), &self.runtime.root, &operand.value);
        let keyword = operand.names_function().then(|| quote!(fn));
        quote_spanned!(located_at(operand.span)=> let #name = #root::__address_of!(#keyword #path);)
    }

    fn section(&mut self, section: &Section, late: &SectionTemplate) -> TokenStream {
        let kind = match Contents::of(section) {
            Contents::Code => quote!(Code),
            Contents::Constants => quote!(Constants),
            Contents::Variables => quote!(Variables),
            Contents::Zeroed => quote!(Zeroed),
        };
        let (runtime, name, address) = (self.runtime, text(section.name()), self.address(late.address));
        let [alignment, offset, size] = [late.alignment, late.offset, late.size].map(|number| self.get(number));
        quote!(#runtime::section(#name, #runtime::SectionKind::#kind, #alignment, #offset, #size, #address))
    }

    fn label(&mut self, index: usize) -> TokenStream {
        let Label { name, section, offset, exists } = self.labels[index];
        let (runtime, name, rank) = (self.runtime, text(name), self.ranks[section.index()]);
        let start = self.program.template.sections[section.index()].offset;
        let [start, offset, exists] = [start, offset, exists].map(|number| self.get(number));
        quote!(#runtime::label_if(#exists != 0, #runtime::label(#name, #rank, i64::wrapping_add(#start, #offset))))
    }

    /// The pieces of a section, each with a comma.
    fn contents(&mut self, section: &Section, late: &SectionTemplate) -> TokenStream {
        let (runtime, mut current, mut outer) = (self.runtime, TokenStream::new(), Vec::new());
        for piece in late.pieces(section.bytes()) {
            let piece = match piece {
                Piece::Bytes(_, bytes) => {
                    let bytes = Literal::byte_string(bytes);
                    quote!(Bytes(#bytes))
                }
                Piece::Field(field) => self.field(field),
                Piece::Open(_) => {
                    outer.push(std::mem::take(&mut current));
                    continue;
                }
                Piece::Close(block) => {
                    let body = std::mem::replace(&mut current, outer.pop().unwrap_or_default());
                    let (id, count) = (block.id.index(), self.get(block.count));
                    quote!(Block { id: #id, count: #count, body: &[#body] })
                }
            };
            current.extend(quote!(#runtime::Piece::#piece,));
        }
        current
    }

    fn field(&mut self, field: &Field) -> TokenStream {
        let (runtime, relocation, value) = (self.runtime, &field.relocation, self.get(field.value));
        let shape = runtime.field(FieldKind::of(relocation), relocation.width(), relocation.branch_bits());
        let (blocks, factors): (Vec<_>, Vec<_>) =
            field.drifts.iter().map(|&(block, factor)| (block.index(), factor)).unzip();
        let drifts = quote!(&[#((#blocks, #factors)),*]);
        if field.role == Role::Number {
            return quote!(Number { field: #shape, value: #value, drifts: #drifts });
        }
        let (mut item, mut name) = (
            quote!(#runtime::Address::NULL),
            Referent::of(relocation, &self.program.module).name(&self.program.module),
        );
        let target = match self.program.aim(field) {
            Aim::Zero => quote!(Address),
            Aim::Section(id) => {
                name = self.label_for(id, field).unwrap_or(name);
                let rank = self.ranks[id.index()];
                quote!(Section(#rank))
            }
            Aim::External(name) => {
                let name = text(name);
                quote!(External(#name))
            }
            Aim::Item(index) => {
                let (variable, path) =
                    (format_ident!("__rasm_item_{index}"), &self.program.source.operands[index].text);
                (item, name) = (quote!(#variable), path.as_bytes());
                quote!(Item(#path))
            }
        };
        let (name, location) = (text(name), self.program.locate(field));
        let (file, line) = (location.file, location.line);
        quote!(Relocation {
            relocation: #runtime::relocation(#shape, (#runtime::Target::#target, #item, #name), #value, (#file, #line)),
            drifts: #drifts,
        })
    }

    /// The label that a field points at or into. The assembler keeps only the section and the offset.
    fn label_for(&self, section: SectionId, field: &Field) -> Option<&'a [u8]> {
        let width = if FieldKind::of(&field.relocation) == FieldKind::Relative { field.relocation.width() } else { 0 };
        let place = (section, field.relocation.addend().wrapping_add(width.into()));
        let is_before = |&index: &usize| (self.labels[index].section, self.labels[index].offset.constant) <= place;
        let (before, after) = self.label_order.split_at(self.label_order.partition_point(is_before));
        let nearest = before.last().into_iter().chain(after.first()).map(|&index| &self.labels[index]);
        nearest.into_iter().find(|label| label.section == section).map(|label| label.name)
    }
}
