//! The sync test passes a sound game, and fails each kind of planted fault.

use ludic::MemorySlots;
use ludic_replay::{Desync, Moment, SyncTest, Trial};

use crate::support::{FIGHT, ZOO, compile, options, unstarted};

fn first_desync(source: &str, frames: i32, fault: Option<Trial>) -> Option<Desync> {
    let mut sim = unstarted(&compile(source));
    sim.use_slots(MemorySlots::default());
    let mut test = SyncTest::new(&mut sim, options()).unwrap();
    fault.into_iter().for_each(|trial| test.plant_fault(trial, 6));
    sim.start().unwrap();
    (0..frames).find_map(|frame| {
        let desync = test.check(&mut sim).unwrap();
        sim.set_key(0, 'f' as i32, frame % 3 == 0);
        sim.step().unwrap();
        desync
    })
}

#[test]
fn sound_games_pass() {
    let slots = format!("{ZOO}handler Keep {{ if born == 5 {{ save(\"a\") }}; if born == 9 {{ load(\"a\") }} }}");
    for source in [&slots, FIGHT] {
        assert_eq!(first_desync(source, 120, None).map(|desync| desync.differences), None);
    }
}

#[test]
fn each_trial_can_fail() {
    for trial in [Trial::Rollback, Trial::Save, Trial::Threads] {
        let desync = first_desync(ZOO, 20, Some(trial)).unwrap();
        assert_eq!((desync.trial, desync.at), (trial, Moment::During(6)));
        assert_eq!(desync.differences[0].place, "player 99's key '!'");
    }
}
