//! Reading and writing locals, globals, fields and elements.

use cranelift_codegen::ir::Value;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use ludic_compiler::Span;
use ludic_compiler::ir::{Expr, FieldId, Place, Type};

use super::memory::{Address, Area};
use super::problems::Problem;
use super::translator::{Translator, Val, one};
use crate::world::heap::PAYLOAD;

impl<'t> Translator<'t> {
    pub fn read(&mut self, place: &'t Place, expr: &Expr) -> Val {
        if let Place::Local(local) = place.whole() {
            let whole = self.read_local(*local);
            return lane(place).map_or(whole.clone(), |lane| one(whole[lane]));
        }
        let operands = self.operands(place.operands());
        let at = self.address(place, &operands, expr.span);
        self.load_value(&expr.ty, at)
    }

    pub fn assign(&mut self, place: &'t Place, value: &'t Expr, span: Span) {
        let mut operands = self.operands(place.operands().chain([value]));
        let value = operands.pop().expect("the value is the last operand");
        if let Place::Local(local) = place.whole() {
            return self.write_local(*local, lane(place).unwrap_or(0), &value);
        }
        let at = self.address(place, &operands, span);
        self.store_value(at, &value);
        if let Place::Field { owner, field, .. } = place
            && self.plan.searches
            && matches!(owner.ty, Type::View(_))
            && self.ir.position.is_some_and(|position| position.contains(field))
        {
            self.mark_moved(operands[0][0]);
        }
    }

    fn address(&mut self, place: &Place, operands: &[Val], span: Span) -> Address {
        match place {
            Place::Global(global) => self.in_world(self.layout.globals[global.0]),
            Place::Lane(pair, lane) => self.address(pair, operands, span).plus(4 * lane),
            Place::Element { list, .. } => self.element(operands[0][0], operands[1][0], &list.ty, span),
            Place::Field { owner, field, .. } => {
                let start = self.field(operands[0][0], owner, *field, span);
                let Some(index) = operands.get(1).map(|index| index[0]) else { return start };
                let (element, length) = self.ir[*field].ty.elements();
                let length = self.int(I32, length as i64);
                let outside = self.compare(IntCC::UnsignedGreaterThanOrEqual, index, length);
                self.fail_if(outside, Problem::ArrayIndex, span, &[index, length]);
                self.indexed(start, index, element.size())
            }
            Place::Local(_) => unreachable!("a local has no address"),
        }
    }

    fn field(&mut self, handle: Value, owner: &Expr, field: FieldId, span: Span) -> Address {
        let (layout, property) = (self.layout.fields[field.0], self.ir[field].property);
        if matches!(owner.ty, Type::View(_)) {
            self.check_owner(handle, property, span);
            return self.row(layout.column, handle, layout.size);
        }
        self.check_not_null(handle, Problem::NullRecord(property), owner.span);
        self.in_heap(handle, PAYLOAD + layout.in_record, Area::Record(field))
    }
}

fn lane(place: &Place) -> Option<usize> {
    if let Place::Lane(_, lane) = place { Some(*lane) } else { None }
}
