//! Calls from lanes to Rust. The arguments and results go through the context.

use std::mem::offset_of;

use ludic_compiler::ir::{Function, Type};

use super::ranges::Range;
use super::tape::{At, Base, Rows, Step};
use super::{Lanes, Val, Wide};
use crate::builtins::lanes::{self, LaneCall, MOST_LANES};
use crate::sim::Context;

impl Wide<'_> {
    pub fn call_builtin(&mut self, builtin: &Function, args: &[Val]) -> Option<Val> {
        let (function, argument) = lanes::entry(&builtin.name)?;
        let at =
            |offset: usize| At { base: Base::Context, via: None, offset: (offset_of!(Context, lanes) + offset) as i64 };
        let words = |nth: usize| at(offset_of!(LaneCall, words) + 4 * MOST_LANES * nth);
        for (nth, (&arg, param)) in args.iter().zip(&builtin.locals).enumerate() {
            let parts = match (arg, &param.ty) {
                (_, Type::Long) => self.words_of(arg).to_vec(),
                (_, Type::Bool) => vec![self.flag_of(arg.one())],
                (Val::Pair(pair), _) => pair.to_vec(),
                _ => vec![arg.one()],
            };
            for (half, part) in parts.into_iter().enumerate() {
                self.tape.act(Step::Store(words(2 * nth + half), Rows::Single, part.id));
            }
        }
        let mask = self.sound();
        self.tape.act(Step::Call { function, argument, mask });
        let steps = self.tape.act(Step::Fetch(at(offset_of!(LaneCall, steps))));
        self.charge(Lanes { id: steps, range: Range(0, lanes::FAILED.into()) });
        Some(self.typed(&builtin.result, |this, offset| Lanes::any(this.tape.act(Step::Fetch(words(offset / 4))))))
    }
}
