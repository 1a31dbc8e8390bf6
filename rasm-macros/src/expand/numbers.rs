//! Writes late numbers and their checks as Rust, for rustc's `const` evaluation. Both back ends get theirs this way.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use rasm_core::embed::{Binary, Check, Logarithm, Node, NodeId, Number, Rule, Unary};

use super::{Runtime, located_at};
use crate::input::Operand;
use crate::program::Program;
use crate::wording::with_operands;

#[derive(Clone, Copy)]
pub struct Numbers<'a> {
    pub program: &'a Program,
    pub runtime: &'a Runtime,
}

fn variable(id: NodeId, span: Span) -> Ident {
    format_ident!("__rasm_{}", id.index(), span = span)
}

impl Numbers<'_> {
    /// The nodes that `numbers` need, each after its inputs. The assembler has refused those that need themselves.
    fn order(&self, numbers: impl IntoIterator<Item = Number>) -> Vec<NodeId> {
        self.program.template.graph.order(numbers).unwrap_or_default()
    }

    fn operand_at(&self, id: NodeId) -> Option<&Operand> {
        let &Node::Operand(index) = self.program.template.graph.node(id) else { return None };
        self.program.source.operands.get(index)
    }

    /// The `const` operands that `numbers` need.
    pub fn operands(&self, numbers: impl IntoIterator<Item = Number>) -> impl Iterator<Item = &Operand> {
        self.order(numbers).into_iter().filter_map(|id| self.operand_at(id))
    }

    /// The numbers that the checks are about.
    pub fn checked(&self) -> impl Iterator<Item = Number> {
        self.program.template.checks.iter().flat_map(|check| [check.guard, check.value])
    }

    /// The statements that work out `numbers`.
    pub fn declare(&self, numbers: impl IntoIterator<Item = Number>) -> TokenStream {
        let declare = |id| {
            let (name, value) = (variable(id, Span::call_site()), self.node(id));
            quote!(let #name = #value;)
        };
        self.order(numbers).into_iter().map(declare).collect()
    }

    /// An `i64`, after [`Numbers::declare`].
    pub fn get(&self, number: Number) -> TokenStream {
        match number.known() {
            Some(constant) => quote!(#constant),
            None => {
                let value = self.value(number);
                quote!(#value.get())
            }
        }
    }

    /// An expression of the run-time crate's type `Value`.
    fn value(&self, number: Number) -> TokenStream {
        self.value_at(number, Span::call_site())
    }

    fn value_at(&self, Number { constant, late }: Number, span: Span) -> TokenStream {
        match (late.map(|id| variable(id, span)), constant) {
            (Some(late), 0) => quote!(#late),
            (Some(late), _) => quote_spanned!(span=> #late.plus(#constant)),
            (None, _) => {
                let runtime = self.runtime.at(span);
                quote_spanned!(span=> #runtime::number(#constant))
            }
        }
    }

    /// The `Value` of a `const` operand.
    pub fn operand(&self, operand: &Operand) -> TokenStream {
        let (span, runtime, value) = (located_at(operand.span), self.runtime.at(operand.span), &operand.value);
        let annotation = operand.is_untyped().then(|| quote!(: i128));
        quote_spanned! {span=> {
            let __rasm_operand #annotation = #value;
            #runtime::operand(&__rasm_operand, __rasm_operand as i128)
        }}
    }

    fn node(&self, id: NodeId) -> TokenStream {
        let graph = &self.program.template.graph;
        let zero = || self.value(0.into());
        match *graph.node(id) {
            Node::Operand(index) => self.operand(&self.program.source.operands[index]),
            Node::Sum(ref terms) => terms.iter().fold(zero(), |sum, &(term, factor)| {
                let (term, factor) = (variable(term, Span::call_site()), self.value(factor.into()));
                quote!(#sum.sum(#term.product(#factor)))
            }),
            Node::Unary(operator, operand) => {
                let (operand, zero) = (self.value(operand), zero());
                match operator {
                    Unary::Negate => quote!(#zero.difference(#operand)),
                    Unary::Complement => quote!(#zero.plus(-1).xor(#operand)),
                    Unary::Not => quote!(#operand.equal(#zero)),
                    Unary::Logarithm(Logarithm::Exact) => quote!(#operand.exact_log2()),
                    Unary::Logarithm(Logarithm::Warn | Logarithm::Floor) => quote!(#operand.floor_log2()),
                    Unary::Logarithm(Logarithm::Ceiling) => quote!(#operand.ceiling_log2()),
                }
            }
            Node::Binary(operator, left, right) => {
                let (left, method, right) = (self.value(left), method_for(operator), self.value(right));
                quote!(#left.#method(#right))
            }
            Node::Select(condition, yes, no) => {
                let [condition, yes, no] = [condition, yes, no].map(|number| self.value(number));
                quote!(#condition.select(#yes, #no))
            }
            Node::Shift(block) => self.value(graph.shift(block)),
            // A number is that of the first copy, and its field adds the drift.
            Node::Drift(_) => zero(),
        }
    }

    /// The statements that refuse wrong numbers, after [`Numbers::declare`] of [`Numbers::checked`].
    pub fn checks(&self) -> TokenStream {
        self.program.template.checks.iter().map(|check| self.check(check)).collect()
    }

    fn check(&self, check: &Check) -> TokenStream {
        let mut location = self.program.source.locate(&check.path, check.line);
        let lone_operand = check.value.late.and_then(|id| self.operand_at(id));
        let inputs = check.value.late.map_or(Vec::new(), |id| self.program.template.graph.inputs(id));
        let mut nearest = lone_operand.into_iter().chain(inputs.into_iter().filter_map(|id| self.operand_at(id)));
        let is_on_line = |operand: &&Operand| operand.span.start().line == location.span.start().line;
        if let Some(operand) = lone_operand.or_else(|| nearest.find(is_on_line)) {
            location.span = operand.span;
        }
        let (span, note) = (located_at(location.span), location.note());
        let value = self.value_at(check.value, span);
        let call = match (&check.rule, lone_operand) {
            (Rule::Exists, _) => quote_spanned!(span=> #value.check(#note)),
            (&Rule::Fits(formula, width, branch_bits), Some(operand)) => {
                let (field, spelling) = (self.runtime.field(formula, width, branch_bits), operand.describe());
                let (alone, addend) = (self.value_at(check.value.late.into(), span), check.value.constant);
                quote_spanned!(span=> #alone.check_operand_fits(#addend, #field, #spelling, #note))
            }
            (&Rule::Fits(formula, width, branch_bits), None) => {
                let field = self.runtime.field(formula, width, branch_bits);
                quote_spanned!(span=> #value.check_fits(#field, #note))
            }
            (Rule::Counts(what), _) => quote_spanned!(span=> #value.check_count(#what, #note)),
            (Rule::Pads(what), _) => quote_spanned!(span=> #value.check_padding(#what, #note)),
            (Rule::Aligns, _) => quote_spanned!(span=> #value.check_alignment(#note)),
            (Rule::Holds(message), _) => {
                let message = with_operands(message.clone(), &self.program.source);
                quote_spanned!(span=> #value.check_holds(#message, #note))
            }
        };
        match check.guard {
            Number::TRUE => quote!(#call;),
            guard => {
                let guard = self.value(guard);
                quote!(if #guard.holds() { #call; })
            }
        }
    }
}

fn method_for(operator: Binary) -> TokenStream {
    match operator {
        Binary::LogicalOr => quote!(either),
        Binary::LogicalXor => quote!(just_one),
        Binary::LogicalAnd => quote!(both),
        Binary::Equal => quote!(equal),
        Binary::NotEqual => quote!(not_equal),
        Binary::Less => quote!(less),
        Binary::LessEqual => quote!(less_or_equal),
        Binary::Greater => quote!(greater),
        Binary::GreaterEqual => quote!(greater_or_equal),
        Binary::Compare => quote!(order),
        Binary::Or => quote!(or),
        Binary::Xor => quote!(xor),
        Binary::And => quote!(and),
        Binary::ShiftLeft => quote!(shifted_left),
        Binary::ShiftRight => quote!(shifted_right),
        Binary::SignedShiftRight => quote!(signed_shifted_right),
        Binary::Add => quote!(sum),
        Binary::Subtract => quote!(difference),
        Binary::Multiply => quote!(product),
        Binary::Divide => quote!(quotient),
        Binary::SignedDivide => quote!(signed_quotient),
        Binary::Modulo => quote!(remainder),
        Binary::SignedModulo => quote!(signed_remainder),
    }
}
