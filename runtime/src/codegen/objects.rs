//! Strings, lists and records. Reading them is inline; making them calls Rust.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use ludic_compiler::Span;
use ludic_compiler::ir::{BinaryOp, Expr, Type};

use super::arithmetic::test_of;
use super::flow::{Fact, Label};
use super::memory::{Address, Area};
use super::problems::Problem;
use super::support;
use super::translator::{Translator, Val};
use crate::world::heap::{BUFFER, CAPACITY, LENGTH, PAYLOAD};

impl<'t> Translator<'t> {
    pub fn check_not_null(&mut self, handle: Value, problem: Problem, span: Span) {
        if !self.knows(Fact::NotNull(handle)) {
            let null = self.compare_with(IntCC::Equal, handle, 0);
            self.fail_if(null, problem, span, &[]);
            self.learn(Fact::NotNull(handle));
        }
    }

    pub fn length(&mut self, handle: Value, operand: &Expr) -> Value {
        if operand.ty == Type::String {
            return self.text_header(handle, LENGTH);
        }
        self.check_not_null(handle, Problem::NullList, operand.span);
        self.object_header(handle, LENGTH)
    }

    /// `null` reads as an empty list, so the bounds check catches it too.
    pub fn element(&mut self, list: Value, index: Value, ty: &Type, span: Span) -> Address {
        let length = self.object_header(list, LENGTH);
        self.check_index([list, length], index, Problem::ListIndex, span);
        self.unchecked_element(list, index, ty)
    }

    pub fn char_at(&mut self, text: Value, index: Value, span: Span) -> Value {
        let length = self.text_header(text, LENGTH);
        self.check_index([text, length], index, Problem::TextIndex, span);
        let (kind, start) = (self.text_header(text, 0), self.in_heap(text, PAYLOAD, Area::Other));
        // The kind is 0 for a byte a character, and 1 for four.
        let (index, shift) = (self.resize(index, I64, false), self.b.ins().ishl_imm_u(kind, 1));
        let offset = self.b.ins().ishl(index, shift);
        let at = self.indexed(start, offset, 1);
        let (bytes, wide) = (self.load(I32, at), self.b.ins().ineg(kind));
        let mask = self.b.ins().bor_imm_u(wide, 0xff);
        self.b.ins().band(bytes, mask)
    }

    pub fn compare_texts(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Value {
        let (same, end) = (self.label(), self.label_with(I32, 1));
        let equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        if equality && [left, right].iter().any(|&text| self.constant(text) == Some(0)) {
            // Every empty string is handle 0.
            return self.compare(test_of(op), left, right);
        }
        let identical = self.compare(IntCC::Equal, left, right);
        self.jump_if(identical, true, same);
        if equality {
            self.compare_starts([left, right], same, end);
        }
        let order = self.call_support(support::compare_texts as *const (), &[left, right], span);
        self.jump(end, &[order]);
        self.resume(same);
        let equal = self.int(I32, 0);
        self.jump(end, &[equal]);
        let order = self.resume(end)[0];
        self.compare_with(test_of(op), order, 0)
    }

    pub fn join(&mut self, values: &[Val], operands: &[Expr], quoted: bool, span: Span) -> Value {
        let types = self.notes.joins.push_mut(operands.iter().map(|operand| operand.ty.clone()).collect()).as_ptr();
        let [types, count, quoted] =
            [types as i64, values.len() as i64, quoted.into()].map(|number| self.int(I64, number));
        let words = self.spill(values);
        self.call_support(support::join as *const (), &[types, words, count, quoted], span)
    }

    pub fn new_record(&mut self, expr: &Expr) -> Value {
        let Type::Record(property) = expr.ty else { unreachable!("`new` gives a record") };
        let numbers = [property.0, self.layout.properties[property.0].bytes].map(|number| self.int(I64, number as i64));
        let record = self.call_support(support::new_record as *const (), &numbers, expr.span);
        self.learn(Fact::NotNull(record));
        record
    }

    pub fn new_list(&mut self, elements: &'t [Expr], expr: &Expr) -> Value {
        let (values, element) = (self.operands(elements), element_type(&expr.ty));
        let numbers =
            [element.is_reference().into(), element.size(), values.len()].map(|number| self.int(I64, number as i64));
        let list = self.call_support(support::new_list as *const (), &numbers, expr.span);
        self.learn(Fact::NotNull(list));
        let buffer = self.object_header(list, BUFFER);
        let first = self.in_heap(buffer, PAYLOAD, Area::Elements);
        values
            .iter()
            .enumerate()
            .for_each(|(index, value)| self.store_value(first.plus(index * element.size()), value));
        list
    }

    pub fn push(&mut self, list: Value, value: &[Value], operand: &Expr) -> Value {
        let (full, roomy) = (self.label(), self.label());
        let (length, capacity) = (self.object_header(list, LENGTH), self.object_header(list, CAPACITY));
        let fits = self.compare(IntCC::NotEqual, length, capacity);
        self.branch(fits, roomy, full);
        self.mark_cold(full);
        self.resume(full);
        // `null` reads as a full list.
        self.check_not_null(list, Problem::NullList, operand.span);
        let size = self.int(I64, element_type(&operand.ty).size() as i64);
        self.call_support(support::grow_list as *const (), &[list, size], operand.span);
        self.resume(roomy);
        let at = self.unchecked_element(list, length, &operand.ty);
        self.store_value(at, value);
        let longer = self.b.ins().iadd_imm_u(length, 1);
        self.truncate(list, longer)
    }

    pub fn truncate(&mut self, list: Value, length: Value) -> Value {
        let at = self.in_heap(list, LENGTH, Area::Header(LENGTH));
        self.store(at, length);
        length
    }

    /// Settles equality without a call where the header and the first eight bytes can.
    fn compare_starts(&mut self, texts: [Value; 2], same: Label, end: Label) {
        let [[header, start], [other_header, other_start]] = texts.map(|text| {
            let at = self.in_heap(text, 0, Area::Other);
            [at, at.plus(PAYLOAD)].map(|at| self.load(I64, at))
        });
        let gaps = [self.b.ins().bxor(header, other_header), self.b.ins().bxor(start, other_start)];
        let (gap, alike, differ) = (self.b.ins().bor(gaps[0], gaps[1]), self.label(), self.label());
        self.branch(gap, differ, alike);
        self.resume(differ);
        let unequal = self.int(I32, 1);
        self.jump(end, &[unequal]);
        self.resume(alike);
        let kind_over_length = self.b.ins().rotl_imm_u(header, 32);
        let is_all = self.compare_with(IntCC::UnsignedLessThanOrEqual, kind_over_length, 8);
        self.jump_if(is_all, true, same);
    }

    fn check_index(&mut self, [handle, length]: [Value; 2], index: Value, problem: Problem, span: Span) {
        let outside = self.compare(IntCC::UnsignedGreaterThanOrEqual, index, length);
        self.fail_if(outside, problem, span, &[index, handle]);
    }

    fn unchecked_element(&mut self, list: Value, index: Value, ty: &Type) -> Address {
        let buffer = self.object_header(list, BUFFER);
        let first = self.in_heap(buffer, PAYLOAD, Area::Elements);
        self.indexed(first, index, element_type(ty).size())
    }

    fn object_header(&mut self, handle: Value, offset: usize) -> Value {
        let at = self.in_heap(handle, offset, Area::Header(offset));
        self.load(I32, at)
    }

    /// A string never changes, and only moves under a function that steps.
    fn text_header(&mut self, text: Value, offset: usize) -> Value {
        let at = self.in_heap(text, offset, Area::Header(offset));
        if self.roots.is_none() { self.load_constant(I32, at) } else { self.load(I32, at) }
    }

    fn call_support(&mut self, function: *const (), args: &[Value], span: Span) -> Value {
        let words: Vec<_> = args.iter().map(|&arg| self.pack(&[arg])).collect();
        let word = self.call_rust(function, &words);
        self.pass_on_failure(Problem::InCallee, span);
        self.resize(word, I32, false)
    }
}

fn element_type(list: &Type) -> &Type {
    if let Type::List(element) = list { element } else { unreachable!("only a list has elements") }
}
