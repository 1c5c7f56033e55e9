//! Stepping, snapshots, and what a game hands to its host.

use super::word::{Saved, Text};
use crate::Output;
use crate::fault::{Fault, Outcome, fail};
use crate::sim::Context;

super::natives! {
    /// Ends the frame loop after this frame, or an `entry` or test at once.
    [Quits] fn quit(context) {
        let machine = context.machine_mut();
        machine.has_quit = true;
        if machine.in_script { Err(Fault::quit()) } else { Ok(()) }
    }

    /// Runs phase `Start`. For `entry` and tests, which otherwise skip it.
    [Steps] fn start(context) {
        context.outside_frame("start")?;
        context.charge(1000)?;
        context.start()
    }

    /// Runs whole frames, from `Input` to `LateUpdate`. For `entry` and tests.
    [Steps] fn tick_fixed(context, frames: i32 = "1") {
        context.outside_frame("tick_fixed")?;
        if frames < 0 {
            fail!("`tick_fixed` cannot run {frames} frames");
        }
        (0..frames).try_for_each(|_| context.tick())
    }

    /// Runs phase `Render`. For `entry` and tests.
    [Steps] fn tick_render(context) {
        context.outside_frame("tick_render")?;
        context.render()
    }

    /// A hash of the whole world, the same on every machine.
    [ReadsByName, Exclusive] fn world_checksum(context) -> i64 {
        charge_for_world(context)?;
        Ok(context.world().checksum())
    }

    /// A copy of the whole world. For `entry` and tests.
    [Steps] fn world_save(context) -> Saved {
        context.outside_frame("world_save")?;
        charge_for_world(context)?;
        let machine = context.machine_mut();
        machine.roots.save(&machine.world).map(Saved)
    }

    /// Puts the world back as it was. Locals keep their values. For `entry` and tests.
    [Steps] fn world_load(context, snapshot: Saved) {
        context.outside_frame("world_load")?;
        let machine = context.machine_mut();
        machine.roots.load(&mut machine.world, snapshot.0)?;
        charge_for_world(context)
    }

    [Prints] fn print in Core(context, text: Text) {
        send(context, text, |frame, text| Output::Print { frame, text })
    }

    [CallsHost] fn save in Core(context, slot: Text) {
        context.request(context.world().heap.text(slot.0).into_owned(), |frame, slot| Output::Save { frame, slot })
    }

    [CallsHost] fn load in Core(context, slot: Text) {
        context.request(context.world().heap.text(slot.0).into_owned(), |frame, slot| Output::Load { frame, slot })
    }

    /// The seed that the host gave.
    [] fn seed in Core(context) -> i64 {
        Ok(context.world().seed as i64)
    }
}

fn send(context: &mut Context, text: Text, output: impl FnOnce(i32, String) -> Output) -> Outcome {
    let text = context.world().heap.text(text.0).into_owned();
    context.charge(2000 + 16 * text.len())?;
    let frame = context.world().header().frame;
    context.machine_mut().send(output(frame, text));
    Ok(())
}

/// Garbage is left out, because how much there is depends on when it was last collected.
fn charge_for_world(context: &mut Context) -> Outcome {
    let world = context.world();
    context.charge(50_000 + 16 * world.slots() + world.header().row_bytes as usize)
}
