//! Running on from a save is the same as never having stopped.

use std::fmt::Write;

use ludic::{Drops, MemorySlots, Output, Program};

use crate::support::{FIGHT, ZOO, after, compile, printed, unstarted};

/// Saves on every frame. A second compilation and a new `Sim` stand in for a new process.
fn assert_any_frame_resumes(source: &str, frames: usize, onward: usize) {
    let mut sim = after(&compile(source), 0);
    let (mut saves, mut checksums) = (Vec::new(), Vec::new());
    for _ in 0..=frames + onward {
        saves.push(sim.save().unwrap());
        checksums.push(sim.checksum());
        sim.step().unwrap();
    }
    let elsewhere = compile(source);
    for (frame, save) in saves[..frames].iter().enumerate() {
        let mut resumed = unstarted(&elsewhere);
        assert_eq!(resumed.load(save, Drops::Refuse).unwrap(), []);
        for (later, &checksum) in checksums.iter().enumerate().skip(frame).take(onward) {
            assert_eq!(resumed.checksum(), checksum, "from frame {frame}, on frame {later}, of\n{source}");
            resumed.step().unwrap();
        }
        // A save holds every entity's handle, and the order in which slots will be reused.
        assert!(resumed.save().unwrap() == saves[frame + onward], "from frame {frame} of\n{source}");
    }
}

#[test]
fn every_kind_of_state_resumes() {
    assert_any_frame_resumes(ZOO, 30, 12);
}

#[test]
fn a_fight_resumes() {
    assert_any_frame_resumes(FIGHT, 150, 8);
}

#[test]
fn random_programs_resume() {
    (0..12).for_each(|seed| assert_any_frame_resumes(&random_program(seed), 20, 6));
}

fn random_program(seed: u64) -> String {
    let deeds = [
        "push(all, spawn Thing { A { n: N } })",
        "push(all, spawn { B { text: `b{N}é` } })",
        "despawn pick()",
        "let e = pick(); if World.alive(e) { attach A on e { items: [N, 2] } }",
        "let e = pick(); if World.alive(e) { attach B on e { text: log, friend: pick() } }",
        "detach A on pick()",
        "let e = pick(); if B.has(e) { disable B on e }",
        "let e = pick(); if B.has(e) { enable B on e }",
        "disable Thing",
        "enable Thing",
        "for (a) in query [A] where a.items != null { push(a.items, a.n); a.n += len(a.items) }",
        "let e = pick(); if A.has(e) { A.of(e).items = shared }",
        "push(shared, N); if len(shared) > 9 { shared = [] }",
        "for (b) in query [B] { log = log + b.text; if len(log) > 30 { log = log[20..len(log)] } }",
        "let e = pick(); if B.has(e) { B.of(e).kept = new A { n: N, items: shared } }",
    ];
    let mut random = fastrand::Rng::with_seed(seed);
    let mut source = String::from(
        "property A { n: int, items: []int }
         property B { text: string, friend: entity, kept: A }
         model Thing { A }
         var all: []entity = [spawn Thing { A { } }]
         var shared: []int = []
         var log = \"\"
         function pick() -> entity { return all[Random.int(len(all))] }
         handler Churn {\n",
    );
    for deed in
        deeds[..3].iter().copied().chain((0..14).map(|_| deeds[random.usize(..deeds.len())])).collect::<Vec<_>>()
    {
        let (chance, deed) = (random.u32(30..100), deed.replace('N', &random.u32(..99).to_string()));
        writeln!(source, "  if Random.chance({chance}) {{ {deed} }}").unwrap();
    }
    source + "}\n"
}

#[test]
fn a_save_replaces_a_running_world() {
    let program = compile(ZOO);
    let (mut early, mut late) = (after(&program, 4), after(&program, 40));
    late.load(&early.save().unwrap(), Drops::Refuse).unwrap();
    for _ in 0..40 {
        [&mut early, &mut late].into_iter().for_each(|sim| sim.step().unwrap());
        assert_eq!(early.checksum(), late.checksum());
    }
}

#[test]
fn a_retired_slot_stays_retired() {
    let program = compile(
        "property P { }
         handler Wear phase Start { for i in 0 .. 2048 { despawn spawn { P { } } } }
         handler Next { print(spawn { P { } }) }",
    );
    let mut loaded = unstarted(&program);
    loaded.load(&after(&program, 0).save().unwrap(), Drops::Refuse).unwrap();
    assert_eq!(printed(&mut loaded), ["1"]);
}

#[test]
fn a_failed_sim_refuses_to_save_and_a_load_mends_it() {
    let mut sim = after(&compile("var n = 2\nhandler Divide { n -= 1; print(6 / n) }"), 0);
    let save = sim.save().unwrap();
    sim.step().unwrap();
    let error = sim.step().unwrap_err();
    assert_eq!(sim.save().unwrap_err().message, error.message);
    sim.load(&save, Drops::Refuse).unwrap();
    sim.take_output();
    assert_eq!(printed(&mut sim), ["6"]);
}

fn counter(body: &str) -> Program {
    compile(&format!("var n = 0\nhandler Count {{ {body}; n += 1; print(n) }}"))
}

#[test]
fn slots_are_served_at_the_end_of_the_frame() {
    let mut sim = after(&counter("if n == 1 { save(\"a\") }; if n == 3 { load(\"a\") }; load(\"empty\")"), 0);
    sim.use_slots(MemorySlots::default());
    assert_eq!((0..6).flat_map(|_| printed(&mut sim)).collect::<Vec<_>>(), ["1", "2", "3", "4", "3", "4"]);
}

#[test]
fn without_slots_the_host_is_asked() {
    let mut sim = after(&counter("save(\"a\")"), 0);
    sim.step().unwrap();
    assert_eq!(sim.take_output()[0], Output::Save { frame: 0, slot: "a".into() });
}

#[test]
fn a_slots_name_is_never_a_path() {
    for name in ["", "..", "../up", "/root", "a/b", "a\\\\b", "c:", "a.b", "a\\nb", &"x".repeat(65)] {
        let message = after(&counter(&format!("save(\"{name}\")")), 0).step().unwrap_err().message;
        assert!(message.contains("cannot name a save slot"), "{name}: {message}");
    }
}
