//! Keys and pointers.

use crate::fault::Outcome;
use crate::sim::Context;
use crate::world::Input;

super::natives! {
    /// Bit 1 is down, 2 is pressed this frame, and 4 is released this frame.
    [] fn key in Core(context, key: i32, player: i32) -> i32 {
        Ok(context.world().input.key(player, key).into())
    }

    /// Holds a key down, as a player would. For tests.
    [WritesInput] fn press in Input(context, key: i32, player: i32 = "0") {
        inject(context, |input| input.set_key(player, key, true))
    }

    /// Lets a key go. For tests.
    [WritesInput] fn release in Input(context, key: i32, player: i32 = "0") {
        inject(context, |input| input.set_key(player, key, false))
    }

    /// Moves the pointer to a place in world pixels. For tests.
    [WritesInput] fn point in Input(context, x: i32, y: i32, player: i32 = "0") {
        inject(context, |input| input.set_pointer(player, [x, y]))
    }

    /// The pointer's x, in world pixels.
    [] fn mouse_x in Input(context, player: i32 = "0") -> i32 {
        Ok(context.world().input.pointer(player)[0])
    }

    /// The pointer's y, in world pixels.
    [] fn mouse_y in Input(context, player: i32 = "0") -> i32 {
        Ok(context.world().input.pointer(player)[1])
    }
}

fn inject(context: &mut Context, change: impl FnOnce(&mut Input)) -> Outcome {
    change(&mut context.world_mut().input);
    context.charge(100 + 8 * context.world().input.len())
}
