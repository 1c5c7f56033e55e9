//! Numbers. `int` and `long` wrap; `fixed` is checked.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use ludic_compiler::Span;
use ludic_compiler::ir::{BinaryOp, Expr, Type, UnaryOp};

use super::problems::Problem;
use super::translator::{Translator, machine_type};

const FRACTION_BITS: i64 = 16;

impl Translator<'_> {
    /// Folds constants, so that the branches which depend on them are never translated.
    pub fn compare(&mut self, test: IntCC, left: Value, right: Value) -> Value {
        let (Some(a), Some(b)) = (self.constant(left), self.constant(right)) else {
            return self.b.ins().icmp(test, left, right);
        };
        self.int(I8, holds(test, a, b).into())
    }

    pub fn compare_with(&mut self, test: IntCC, left: Value, right: i64) -> Value {
        let right = self.int(self.type_of(left), right);
        self.compare(test, left, right)
    }

    pub fn comparison(&mut self, op: BinaryOp, left: &[Value], right: &[Value]) -> Value {
        let [left, right] = [left, right].map(|side| if side.len() == 2 { self.pack(side) } else { side[0] });
        self.compare(test_of(op), left, right)
    }

    pub fn unary(&mut self, op: UnaryOp, value: Value, expr: &Expr) -> Value {
        match op {
            UnaryOp::Not => self.compare_with(IntCC::Equal, value, 0),
            UnaryOp::Complement => self.b.ins().bnot(value),
            UnaryOp::Negate => {
                if expr.ty == Type::Fixed {
                    let least = self.compare_with(IntCC::Equal, value, i32::MIN.into());
                    self.fail_if(least, Problem::Overflow("-"), expr.span, &[]);
                }
                self.b.ins().ineg(value)
            }
        }
    }

    pub fn binary(&mut self, op: BinaryOp, [left, right]: [Value; 2], operands: &[Expr], span: Span) -> Value {
        let fixed = [0, 1].map(|side| operands[side].ty == Type::Fixed);
        match op {
            BinaryOp::Add | BinaryOp::Sub if fixed[0] => {
                let (sign, ins) = (if op == BinaryOp::Add { "+" } else { "-" }, self.b.ins());
                let (result, overflow) =
                    if op == BinaryOp::Add { ins.sadd_overflow(left, right) } else { ins.ssub_overflow(left, right) };
                self.fail_if(overflow, Problem::Overflow(sign), span, &[]);
                result
            }
            BinaryOp::Mul | BinaryOp::Div if fixed.contains(&true) => self.scale(op, [left, right], fixed, span),
            BinaryOp::Div | BinaryOp::Rem => self.divide(op, left, right, span),
            BinaryOp::Add => self.b.ins().iadd(left, right),
            BinaryOp::Sub => self.b.ins().isub(left, right),
            BinaryOp::Mul => self.b.ins().imul(left, right),
            BinaryOp::Shl => self.b.ins().ishl(left, right),
            BinaryOp::Shr => self.b.ins().ushr(left, right),
            BinaryOp::BitAnd => self.b.ins().band(left, right),
            BinaryOp::BitOr => self.b.ins().bor(left, right),
            BinaryOp::BitXor => self.b.ins().bxor(left, right),
            _ => unreachable!("comparisons and logic are translated elsewhere"),
        }
    }

    pub fn convert(&mut self, value: Value, from: &Type, to: &Type, span: Span) -> Value {
        let value = match (from, to) {
            (Type::Fixed, Type::Fixed) => value,
            (Type::Fixed, _) => self.b.ins().sshr_imm_u(value, FRACTION_BITS),
            (Type::Bool, Type::Fixed) | (Type::Int | Type::Long | Type::Enum(_) | Type::Entity, Type::Fixed) => {
                self.check_fits_fixed(value, span);
                let whole = self.resize(value, I32, false);
                match self.constant(whole) {
                    Some(known) => self.int(I32, known << FRACTION_BITS),
                    None => self.b.ins().ishl_imm_u(whole, FRACTION_BITS),
                }
            }
            (_, Type::Bool) => self.compare_with(IntCC::NotEqual, value, 0),
            _ => value,
        };
        self.resize(value, machine_type(to), true)
    }

    /// The hardware's root, rounded to nearest, is the answer or one more.
    pub fn root(&mut self, square: Value, ty: &Type) -> Value {
        let square = self.resize(square, I64, false);
        let real = self.b.ins().fcvt_from_uint(F64, square);
        let real = self.b.ins().sqrt(real);
        // Adding 2^52 leaves the nearest whole number in the low bits.
        let shifter = self.b.ins().f64const((1u64 << 52) as f64);
        let shifted = self.b.ins().fadd(real, shifter);
        let bits = self.b.ins().bitcast(I64, MemFlagsData::new(), shifted);
        let (guess, most) = (self.b.ins().band_imm_u(bits, (1 << 33) - 1), self.int(I64, u32::MAX.into()));
        let guess = self.b.ins().umin(guess, most);
        let squared = self.b.ins().imul(guess, guess);
        let over = self.compare(IntCC::UnsignedGreaterThan, squared, square);
        let over = self.resize(over, I64, false);
        let root = self.b.ins().isub(guess, over);
        self.resize(root, machine_type(ty), false)
    }

    /// `*` and `/` with a `fixed` on at least one side. An `int` beside it need not be converted, but must fit.
    fn scale(&mut self, op: BinaryOp, sides: [Value; 2], fixed: [bool; 2], span: Span) -> Value {
        sides.iter().zip(fixed).filter(|(_, fixed)| !fixed).for_each(|(&int, _)| self.check_fits_fixed(int, span));
        if op == BinaryOp::Div && !fixed[1] && self.constant(sides[1]).is_some_and(|divisor| divisor > 0) {
            return self.b.ins().sdiv(sides[0], sides[1]);
        }
        let [left, right] = sides.map(|side| self.resize(side, I64, true));
        let (wide, sign) = if op == BinaryOp::Mul {
            let product = self.b.ins().imul(left, right);
            (if fixed == [true; 2] { self.b.ins().sshr_imm_u(product, FRACTION_BITS) } else { product }, "*")
        } else {
            self.check_divisor(right, span);
            let shift = FRACTION_BITS * (1 + i64::from(fixed[1]) - i64::from(fixed[0]));
            let dividend = self.b.ins().ishl_imm_u(left, shift);
            (self.b.ins().sdiv(dividend, right), "/")
        };
        let result = self.resize(wide, I32, true);
        let widened = self.resize(result, I64, true);
        let lost = self.compare(IntCC::NotEqual, widened, wide);
        self.fail_if(lost, Problem::Overflow(sign), span, &[]);
        result
    }

    fn divide(&mut self, op: BinaryOp, mut left: Value, mut right: Value, span: Span) -> Value {
        self.check_divisor(right, span);
        if op == BinaryOp::Rem {
            return self.b.ins().srem(left, right);
        }
        // The hardware traps on the least number over -1, where the language wraps.
        if self.constant(right).is_none_or(|divisor| divisor == -1) {
            let minus_one = self.compare_with(IntCC::Equal, right, -1);
            let (negated, one) = (self.b.ins().ineg(left), self.int(self.type_of(right), 1));
            (left, right) = (self.b.ins().select(minus_one, negated, left), self.b.ins().select(minus_one, one, right));
        }
        self.b.ins().sdiv(left, right)
    }

    fn check_divisor(&mut self, divisor: Value, span: Span) {
        let zero = self.compare_with(IntCC::Equal, divisor, 0);
        self.fail_if(zero, Problem::DivisionByZero, span, &[]);
    }

    fn check_fits_fixed(&mut self, whole: Value, span: Span) {
        if self.type_of(whole) == I8 || self.constant(whole).is_some_and(|known| i16::try_from(known).is_ok()) {
            return;
        }
        let from_least = self.b.ins().iadd_imm_u(whole, 1 << 15);
        let outside = self.compare_with(IntCC::UnsignedGreaterThan, from_least, u16::MAX.into());
        match self.type_of(whole) {
            I32 => self.fail_if(outside, Problem::TooLargeForFixed, span, &[whole]),
            _ => self.fail_if(outside, Problem::Overflow("fixed"), span, &[]),
        }
    }
}

pub fn test_of(comparison: BinaryOp) -> IntCC {
    match comparison {
        BinaryOp::Eq => IntCC::Equal,
        BinaryOp::Ne => IntCC::NotEqual,
        BinaryOp::Lt => IntCC::SignedLessThan,
        BinaryOp::Le => IntCC::SignedLessThanOrEqual,
        BinaryOp::Gt => IntCC::SignedGreaterThan,
        _ => IntCC::SignedGreaterThanOrEqual,
    }
}

pub fn holds(test: IntCC, left: i64, right: i64) -> bool {
    let order = if test == test.unsigned() { (left as u64).cmp(&(right as u64)) } else { left.cmp(&right) };
    match test.unsigned() {
        IntCC::Equal => order.is_eq(),
        IntCC::NotEqual => order.is_ne(),
        IntCC::UnsignedLessThan => order.is_lt(),
        IntCC::UnsignedLessThanOrEqual => order.is_le(),
        IntCC::UnsignedGreaterThan => order.is_gt(),
        _ => order.is_ge(),
    }
}
