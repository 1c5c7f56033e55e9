//! Checksums, snapshots, saves and hot reload.

use std::ffi::c_char;

use ludic::{Drops, Loss, Snapshot};

use crate::arguments::{array, given, place};
use crate::error::LudicError;
use crate::program::LudicProgram;
use crate::sim::{LudicSim, with};

/// The whole state of a sim, in memory.
pub struct LudicSnapshot(Snapshot);

/// A hash of the whole world, the same on every machine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_checksum(sim: Option<&mut LudicSim>, checksum: *mut i64) -> Option<Box<LudicError>> {
    with(sim, |sim| place(checksum, "checksum").map(|out| _ = out.write(sim.sim.checksum())))
}

/// An empty snapshot. Taking one again reuses its memory.
#[unsafe(no_mangle)]
pub extern "C" fn ludic_snapshot_new() -> Box<LudicSnapshot> {
    Box::new(LudicSnapshot(Snapshot::default()))
}

#[unsafe(no_mangle)]
pub extern "C" fn ludic_snapshot_free(_snapshot: Option<Box<LudicSnapshot>>) {}

#[unsafe(no_mangle)]
pub extern "C" fn ludic_sim_snapshot(
    sim: Option<&mut LudicSim>,
    into: Option<&mut LudicSnapshot>,
) -> Option<Box<LudicError>> {
    with(sim, |sim| given(into, "into").map(|into| sim.sim.snapshot_into(&mut into.0)))
}

/// Goes back, or forward, to a snapshot of the same program.
#[unsafe(no_mangle)]
pub extern "C" fn ludic_sim_restore(
    sim: Option<&mut LudicSim>,
    from: Option<&LudicSnapshot>,
) -> Option<Box<LudicError>> {
    with(sim, |sim| {
        let from = &given(from, "from")?.0;
        if !from.fits(sim.sim.program()) {
            return Err(LudicError::usage("the snapshot is empty, or of another program"));
        }
        sim.sim.restore(from);
        sim.outputs.retain(|output| output.frame() < from.frame());
        Ok(())
    })
}

/// The bytes of a save file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_save(
    sim: Option<&mut LudicSim>,
    bytes: *mut *const u8,
    size: *mut usize,
) -> Option<Box<LudicError>> {
    with(sim, |sim| {
        sim.lent.bytes = sim.sim.save()?;
        place(bytes, "bytes")?.write(sim.lent.bytes.as_ptr());
        place(size, "size")?.write(sim.lent.bytes.len());
        Ok(())
    })
}

/// Replaces the world with a saved one; a new sim needs no `ludic_sim_start` after it. When `dropped` is NULL, a save
/// that changed source cannot hold whole is refused. Otherwise it gets what was dropped, a line each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_load(
    sim: Option<&mut LudicSim>,
    bytes: *const u8,
    size: usize,
    dropped: *mut *const c_char,
) -> Option<Box<LudicError>> {
    with(sim, |sim| {
        let drops = if dropped.is_null() { Drops::Refuse } else { Drops::Allow };
        let losses = sim.sim.load(array(bytes, size, "bytes")?, drops)?;
        report(sim, &losses, dropped);
        Ok(())
    })
}

/// Carries the world over to changed source. `dropped` may be NULL, or gets what was dropped, a line each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_reload(
    sim: Option<&mut LudicSim>,
    program: Option<&LudicProgram>,
    dropped: *mut *const c_char,
) -> Option<Box<LudicError>> {
    with(sim, |sim| {
        let losses = sim.sim.reload(&given(program, "program")?.0)?;
        report(sim, &losses, dropped);
        Ok(())
    })
}

fn report(sim: &mut LudicSim, losses: &[Loss], dropped: *mut *const c_char) {
    if let Ok(out) = place(dropped, "dropped") {
        out.write(
            sim.lent.texts.keep(&losses.iter().flat_map(|loss| [loss.to_string(), "\n".into()]).collect::<String>()),
        );
    }
}
