//! Builtins called for all the lanes of a wide form at once.

use crate::sim::Context;

pub const MOST_LANES: usize = 16;
const MOST_PARAMS: usize = 12;

/// The steps of a call that has failed, or taken this many. Its lane is then left to the ordinary code.
pub const FAILED: i32 = 1 << 27;

#[derive(Default)]
#[repr(C, align(64))]
pub struct LaneCall {
    /// The low and high half of each argument, and afterwards of the result.
    pub words: [[i32; MOST_LANES]; 2 * MOST_PARAMS],
    /// What each lane's call would take from the step budget.
    pub steps: [i32; MOST_LANES],
}

/// A builtin that takes its arguments from one lane.
pub type ByLane = fn(&mut Context, usize) -> u64;

/// An `extern "C" fn(context, argument, lanes)` for the builtin with this name, and its argument.
pub fn entry(name: &str) -> Option<(usize, usize)> {
    // The prelude's own builtins keep state between calls, which a lost lane would leave behind.
    let native = super::named(name).filter(|native| native.namespace != super::INTERNAL)?;
    Some(match name {
        "Crowd.nearest" => (super::crowd::nearest_in_lanes as *const () as usize, 0),
        _ => (call_each as *const () as usize, (native.entries)().1 as usize),
    })
}

/// The lanes that a mask has bits for.
#[inline]
pub fn each(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize % MOST_LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

impl LaneCall {
    #[inline(always)]
    pub fn argument(&self, nth: usize, lane: usize) -> u64 {
        u64::from(self.words[2 * nth][lane] as u32) | (self.words[2 * nth + 1][lane] as u64) << 32
    }
}

#[expect(improper_ctypes_definitions, reason = "generated code only passes the pointer on")]
extern "C" fn call_each(context: &mut Context, builtin: ByLane, mask: u32) {
    let fuel = context.fuel;
    for lane in each(mask) {
        let result = builtin(context, lane);
        let steps = fuel - std::mem::replace(&mut context.fuel, fuel);
        let failed = std::mem::take(&mut context.halted) != 0 && context.fault.take().is_some();
        let call = &mut context.lanes;
        (call.words[0][lane], call.words[1][lane]) = (result as i32, (result >> 32) as i32);
        call.steps[lane] = if failed { FAILED } else { steps.min(FAILED.into()) as i32 };
    }
}
