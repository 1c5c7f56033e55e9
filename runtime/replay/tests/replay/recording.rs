//! Whatever a host does to a recorded `Sim` plays back.

use ludic::{Bundle, Drops, Externs, MemorySlots, Part, Program, Settings, Sim, Source, Value};
use ludic_replay::{Error, Moment, Player, Recorder, Replay, check_program, rerecord};

use crate::support::{FIGHT, ZOO, after, compile, edited, options, player, record, record_with, unstarted, verified};

/// Records a run, then seeks forward and back to frames of it.
fn assert_seeks(source: &str, mut host: impl FnMut(i32, &mut Sim)) -> Replay {
    let mut checksums = Vec::new();
    let bytes = record_with(&compile(source), 700, |frame, sim| {
        checksums.push(sim.checksum());
        host(frame, sim);
    });
    let replay = Replay::from_bytes(bytes).unwrap();
    let mut player = verified(&replay);
    for frame in [699, 0, 1, 299, 300, 301, 650, 450, 451, 20] {
        player.seek(frame).unwrap();
        assert_eq!(player.sim_mut().checksum(), checksums[frame as usize], "frame {frame}");
    }
    replay
}

#[test]
fn keys_and_pointers_play_back() {
    let replay = assert_seeks(ZOO, |frame, sim| {
        sim.set_key(0, 'f' as i32, frame % 7 < 3);
        sim.set_pointer(1, frame / 50, -4);
    });
    assert_eq!(replay.frames(), 0..700);
    let error = player(&replay).seek(701).unwrap_err();
    assert_eq!(error.to_string(), "there is no frame 701: the replay holds frames 0 to 699");
}

#[test]
fn reloads_loads_and_rewinds_play_back() {
    let (mut save, mut snapshot) = (Vec::new(), None);
    assert_seeks(ZOO, |frame, sim| match frame {
        10 => save = sim.save().unwrap(),
        100 => snapshot = Some(sim.snapshot()),
        150 => sim.restore(snapshot.as_ref().unwrap()),
        310 => drop(sim.reload(&compile(&edited(ZOO, "hp + 1", "hp + 2"))).unwrap()),
        440 => drop(sim.load(&save, Drops::Refuse).unwrap()),
        _ => {}
    });
}

#[test]
fn slots_play_back_without_their_store() {
    let source = format!("{ZOO}handler Keep {{ if born == 5 {{ save(\"a\") }}; if born == 90 {{ load(\"a\") }} }}");
    assert_seeks(&source, |frame, sim| {
        if frame == 0 {
            sim.use_slots(MemorySlots::default());
        }
    });
}

#[test]
fn a_hosts_writes_events_and_externs_play_back_without_it() {
    let source = "property P { n: int }
        event Gift { amount: int }
        event Told { }
        extern function dice() -> int
        var total = 0
        @On(Gift) handler Take { total += amount + dice() }
        handler Sum { for (p) in query [P] { total += p.n * dice() } }";
    let listening = Source { events: vec!["Told".into()], ..compile(source).source().clone() };
    let (program, mut dice) = (listening.compile(&Settings::default()).unwrap(), fastrand::Rng::with_seed(1));
    let externs = Externs::default().with("dice", move |_| Ok(Value::Int(dice.i32(1..7))));
    let mut sim = Sim::with_externs(&program, options(), externs).unwrap();
    let recorder = Recorder::new(Vec::new(), &mut sim).unwrap();
    sim.start().unwrap();
    for frame in 0..20 {
        let entity = sim.spawn(None, &[Part::new("P")]).unwrap();
        sim.set(entity, sim.field("P", "n").unwrap(), frame).unwrap();
        sim.send("Gift", &[("amount", Value::Int(frame))]).unwrap();
        sim.step().unwrap();
    }
    let replay = Replay::from_bytes(recorder.finish(&mut sim).unwrap()).unwrap();
    assert_eq!(verified(&replay).sim_mut().checksum(), sim.checksum());

    let changed = compile(&edited(source, "amount + dice()", "amount + dice() + (amount == 9)"));
    assert_eq!(Player::with_program(&replay, &changed, options()).unwrap().sim().program().source().events, ["Told"]);
    let parting = check_program(&replay, &changed, &options()).unwrap().parting.unwrap();
    assert_eq!((parting.at, parting.differences[0].system.as_deref()), (Moment::During(9), Some("the host")));
}

#[test]
fn only_confirmed_frames_are_written() {
    let program = compile(ZOO);
    let straight = record_with(&program, 320, |frame, sim| sim.set_key(0, 'f' as i32, frame % 5 == 0));
    let mut sim = unstarted(&program);
    let mut recorder = Recorder::new(Vec::new(), &mut sim).unwrap();
    sim.start().unwrap();
    for frame in 0..320 {
        let confirmed = sim.snapshot();
        sim.set_key(0, 'x' as i32, true);
        (0..3).for_each(|_| sim.step().unwrap());
        recorder.write_confirmed(&mut sim, frame).unwrap();
        sim.restore(&confirmed);
        sim.set_key(0, 'f' as i32, frame % 5 == 0);
        sim.step().unwrap();
    }
    assert!(recorder.finish(&mut sim).unwrap() == straight);
}

#[test]
fn recording_can_begin_at_any_frame() {
    let mut sim = after(&compile(ZOO), 25);
    let recorder = Recorder::new(Vec::new(), &mut sim).unwrap();
    (0..5).for_each(|_| sim.step().unwrap());
    let replay = Replay::from_bytes(recorder.finish(&mut sim).unwrap()).unwrap();
    assert_eq!((replay.frames(), verified(&replay).sim_mut().checksum()), (25..30, sim.checksum()));
    let again = Replay::from_bytes(rerecord(&replay, sim.program(), options()).unwrap()).unwrap();
    assert_eq!((again.frames(), verified(&again).sim_mut().checksum()), (25..30, sim.checksum()));
}

#[test]
fn a_runtime_error_replays() {
    let replay = record(&compile("handler Divide { print(1 / (4 - Time.frame())) }"), 10);
    let mut player = player(&replay);
    player.seek(4).unwrap();
    let played = player.step().unwrap().unwrap();
    assert_eq!((played.at, played.error.unwrap().system.as_deref()), (Moment::During(4), Some("Divide")));
    assert!(player.step().unwrap().is_none());
}

#[test]
fn a_replay_carries_its_imports_packages_and_maps() {
    let files = [
        ("game.ludic", "import \"parts/*.ludic\"\nimport \"kit\"\nhandler Go { n += step() + Map.get(1, 0) }"),
        ("parts/n.ludic", "var n = 0\n@OnLoad handler Level { Map.load(\"level.txt\") }"),
        ("parts/level.txt", ".#\n"),
        ("@kit/kit.ludic", "export function step() -> int { return 2 }"),
    ];
    let bundle = Bundle { files: files.map(|(path, text)| (path.to_owned(), text.into())).into() };
    let program = Program::compile("game.ludic", &bundle, &Settings::default()).unwrap();
    assert_eq!(verified(&record(&program, 3)).sim_mut().checksum(), after(&program, 3).checksum());
    assert!(compile(FIGHT).source().files.contains_key("@ludic.npcai/npcai.ludic"));
}

#[test]
fn tracing_plays_the_same_fight() {
    let replay = record(&compile(FIGHT), 320);
    let mut player = Player::new(&replay, &Settings { trace: true, ..Settings::default() }, options()).unwrap();
    player.seek(310).unwrap();
    player.seek(40).unwrap();
    assert!(!player.checks_only_keyframes());
}

#[test]
fn recording_again_gives_the_same_bytes_and_refuses_a_new_error() {
    let program = compile(ZOO);
    let bytes = record_with(&program, 20, |frame, sim| sim.set_key(0, 'f' as i32, frame == 3));
    let replay = Replay::from_bytes(bytes.clone()).unwrap();
    assert!(rerecord(&replay, &program, options()).unwrap() == bytes);
    let changed = compile(&edited(ZOO, "hp + 1", "hp + 2"));
    let blessed = Replay::from_bytes(rerecord(&replay, &changed, options()).unwrap()).unwrap();
    assert!(check_program(&blessed, &changed, &options()).unwrap().is_same());
    let broken = compile(&edited(ZOO, "hp + 1", "1 / (hp - hp)"));
    assert!(matches!(rerecord(&replay, &broken, options()), Err(Error::Runtime(_))));
}
