//! Expressions: picks the module that knows each kind.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use ludic_compiler::ir::{BinaryOp, Expr, ExprKind, Op, Type};
use ludic_compiler::with_stack;

use super::memory::{Address, Area};
use super::translator::{Translator, Val, lanes, machine_type, one};
use crate::world::Header;

impl<'t> Translator<'t> {
    pub fn expr(&mut self, expr: &'t Expr) -> Val {
        if !self.reachable() {
            return self.literal(&expr.ty, 0);
        }
        with_stack(|| match &expr.kind {
            ExprKind::Const(bits) => self.literal(&expr.ty, *bits),
            ExprKind::Text(id) => self.literal(&expr.ty, self.layout.texts[id.0].into()),
            // Zero is `null`.
            ExprKind::Function(id) => self.literal(&expr.ty, id.0 as i64 + 1),
            ExprKind::Read(place) => self.read(place, expr),
            ExprKind::Op(Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), operands) => {
                one(self.logic(expr, *op, operands))
            }
            ExprKind::Op(Op::Alive | Op::Has(_), _) => one(self.truth(expr)),
            ExprKind::Op(Op::NewList, elements) => one(self.new_list(elements, expr)),
            ExprKind::Op(op, operands) => {
                let values = self.operands(operands);
                self.operation(*op, values, operands, expr)
            }
            ExprKind::Call(id, args) => self.call(*id, args, expr.span),
            ExprKind::CallValue(operands) => self.call_value(operands, expr),
            ExprKind::After(stmts, value) => {
                stmts.iter().for_each(|stmt| self.stmt(stmt));
                self.expr(value)
            }
        })
    }

    pub fn header(&mut self, offset: usize) -> Value {
        self.load(I32, self.in_world(offset))
    }

    fn operation(&mut self, op: Op, values: Vec<Val>, operands: &'t [Expr], expr: &'t Expr) -> Val {
        let (span, arg) = (expr.span, |index: usize| values[index][0]);
        one(match op {
            Op::Unary(op) => self.unary(op, arg(0), expr),
            Op::Binary(op) if operands[0].ty == Type::String => self.compare_texts(op, arg(0), arg(1), span),
            Op::Binary(op) if op.is_comparison() => self.comparison(op, &values[0], &values[1]),
            Op::Binary(op) => self.binary(op, [arg(0), arg(1)], operands, span),
            Op::Convert => self.convert(arg(0), &operands[0].ty, &expr.ty, span),
            Op::Retype => {
                let word = (values[0].len() != lanes(&expr.ty)).then(|| self.pack(&values[0]));
                return match word {
                    Some(word) => self.unpack(word, &expr.ty),
                    None => values[0].iter().map(|&lane| self.resize(lane, machine_type(&expr.ty), false)).collect(),
                };
            }
            Op::Min => self.b.ins().smin(arg(0), arg(1)),
            Op::Max => self.b.ins().smax(arg(0), arg(1)),
            Op::Root => self.root(arg(0), &expr.ty),
            Op::Pair => {
                return (0..2)
                    .map(|lane| values.get(lane).map_or_else(|| self.int(I32, 0), |value| value[0]))
                    .collect();
            }
            Op::Lane(lane) => values[0][lane],
            Op::Join { quoted } => self.join(&values, operands, quoted, span),
            Op::Len => self.length(arg(0), &operands[0]),
            Op::CharAt => self.char_at(arg(0), arg(1), span),
            Op::Push => self.push(arg(0), &values[1], &operands[0]),
            Op::Truncate => self.truncate(arg(0), arg(1)),
            Op::NewRecord => self.new_record(expr),
            Op::View(property) => self.view(arg(0), property, span),
            Op::Frame => self.header(offset_of!(Header, frame)),
            Op::Due | Op::DueInRuns => self.due(op == Op::DueInRuns, arg(0), arg(1)),
            Op::Count => {
                let count = self.indexed(self.in_world(self.layout.counts), arg(0), 4);
                self.load(I32, count)
            }
            Op::MapWidth => self.header(offset_of!(Header, map_width)),
            Op::MapHeight => self.header(offset_of!(Header, map_height)),
            Op::Tile => self.tile(arg(0), arg(1)),
            Op::CrowdAdd => self.crowd_add(std::array::from_fn(arg), span),
            Op::CrowdCarry => self.crowd_carry(arg(0), arg(1), &values[2], span),
            Op::CrowdRead => return self.crowd_read(arg(0), arg(1), arg(2), span),
            Op::NewList | Op::Alive | Op::Has(_) => unreachable!("`expr` takes these"),
        })
    }

    fn tile(&mut self, x: Value, y: Value) -> Value {
        let (outside, end) = (self.label(), self.label_with(I32, 1));
        let [width, height] =
            [offset_of!(Header, map_width), offset_of!(Header, map_height)].map(|side| self.header(side));
        for (place, side) in [(x, width), (y, height)] {
            let within = self.compare(IntCC::UnsignedLessThan, place, side);
            self.jump_if(within, false, outside);
        }
        let row = self.b.ins().imul(y, width);
        let index = self.b.ins().iadd(row, x);
        let glyphs = self.load(I64, self.in_world(offset_of!(Header, map_glyphs)));
        let at = self.indexed(Address { pointer: glyphs, offset: 0, area: Area::Other }, index, 2);
        let glyph = self.load(I16, at);
        let glyph = self.resize(glyph, I32, false);
        self.jump(end, &[glyph]);
        self.mark_cold(outside);
        self.resume(outside);
        let beyond = self.header(offset_of!(Header, map_outside));
        self.jump(end, &[beyond]);
        self.resume(end)[0]
    }
}
