//! The host's side of a game.

use ludic::{Entity, Externs, Fixed, Options, Output, Part, Program, Settings, Sim, Value};

const GAME: &str = r#"
enum Mood { Calm, Angry }
property Position { x: int, y: int }
@Requires(Position) property Mind { mood: Mood, speed: fixed = 1.5, name: string, awake: bool, belt: [int; 3] }
property Mark { n: int = 7 }
model Guard { Mind }
event cancellable Knock { e: entity, force: int = 1 }
event Rang { times: int }

var log = ""
var rolled = 0
var nearest = none

extern function roll(sides: int) -> int { return -1 }

@OnAttach(Mark) handler Marked { log += `mark{Mark.n} ` }
@OnSpawn(Guard) handler Spawned { log += `guard@{Position.x} ` }
@OnDespawn(Guard) handler Gone { log += "gone " }
@On(Knock) handler Door { emit Rang(times: force); if force > 5 { cancel } }

handler Frame {
  rolled = roll(6)
  nearest = Query.nearest(Mind, 100, 0, 5)
  if Time.frame() == 1 { emit Knock(force: 9) }
}
"#;

fn program() -> Program {
    let settings = Settings { events: vec!["Rang".into(), "Knock".into()], ..Settings::default() };
    Program::from_source_with("game.ludic", GAME, &settings).unwrap()
}

fn started(externs: Externs) -> Sim {
    let mut sim = Sim::with_externs(&program(), Options::default(), externs).unwrap();
    sim.start().unwrap();
    sim
}

fn guard(sim: &mut Sim, x: i32) -> Entity {
    sim.spawn(Some("Guard"), &[Part::new("Position").with("x", x)]).unwrap()
}

fn refusal<T>(result: Result<T, impl ToString>) -> String {
    result.err().expect("it should be refused").to_string()
}

#[test]
fn hooks_see_what_the_host_spawned() {
    let mut sim = started(Externs::default());
    let e = sim.spawn(Some("Guard"), &[Part::new("Position").with("x", 4), Part::new("Mark").with("n", 2)]).unwrap();
    sim.detach(e, "Mark").unwrap();
    sim.attach(e, &Part::new("Mark")).unwrap();
    sim.attach(e, &Part::new("Mark").with("n", 9)).unwrap();
    sim.despawn(e).unwrap();
    assert_eq!(sim.global("log").unwrap(), "mark2 guard@4 mark7 gone ".into());
    let bare = sim.spawn(None, &[Part::new("Mind")]).unwrap();
    assert!(sim.has(bare, "Position").unwrap() && !sim.is_alive(e));
    assert_eq!(sim.entities_with("Mind").unwrap().collect::<Vec<_>>(), [bare]);
}

#[test]
fn values_convert_as_in_the_language() {
    let mut sim = started(Externs::default());
    let e = guard(&mut sim, 0);
    let cases = [
        ("mood", "Angry".into(), Value::Variant("Angry".into())),
        ("speed", 3.into(), Fixed::from_num(3).into()),
        ("name", "Zoë".into(), "Zoë".into()),
        ("awake", true.into(), true.into()),
    ];
    for (name, given, wanted) in cases {
        let (field, given): (_, Value) = (sim.field("Mind", name).unwrap(), given);
        sim.set(e, field, given).unwrap();
        assert_eq!(sim.get(e, field).unwrap(), wanted);
    }
    let belt = sim.field("Mind", "belt").unwrap();
    sim.set_element(e, belt, 2, 8.into()).unwrap();
    assert_eq!(sim.column::<[i32; 3]>(belt), [[0, 0, 8]]);
}

#[test]
fn a_refused_change_names_the_cause_and_changes_nothing() {
    let mut sim = started(Externs::default());
    let e = guard(&mut sim, 0);
    let [speed, name, awake, belt] = ["speed", "name", "awake", "belt"].map(|name| sim.field("Mind", name).unwrap());
    let before = sim.checksum();
    let refusals = [
        (refusal(sim.spawn(Some("Gaurd"), &[])), "did you mean `Guard`?"),
        (refusal(sim.spawn(Some("Guard"), &[Part::new("Mind").with("mood", "Angyr")])), "did you mean `Angry`"),
        (refusal(sim.field("Mind", "sped")), "did you mean `speed`"),
        (refusal(sim.set(e, speed, 40_000)), "`Mind.speed` is of type `fixed`"),
        (refusal(sim.set(Entity::NONE, speed, 1)), "`none`"),
        (refusal(sim.set_element(e, belt, 3, 1.into())), "index 3"),
        (refusal(sim.write_column(name, &[64u32])), "references"),
        (refusal(sim.write_column(awake, &[2u8])), "only 0 and 1"),
        (refusal(sim.write_column(speed, &[0i32; 2])), "4 bytes, not 8"),
        (refusal(sim.send("Knock", &[("forse", 1.into())])), "did you mean `force`"),
        (refusal(Sim::new(&program(), Options::default()).unwrap().spawn(None, &[])), "has not started"),
    ];
    for (message, wanted) in refusals {
        assert!(message.contains(wanted), "{message}");
    }
    assert_eq!(sim.checksum(), before);
}

#[test]
fn searches_follow_a_written_column() {
    let mut sim = started(Externs::default());
    let guards: Vec<_> = (0..70).map(|_| guard(&mut sim, 0)).collect();
    sim.step().unwrap();
    let xs: Vec<i32> = (0..70).map(|slot| if slot == 66 { 100 } else { 0 }).collect();
    sim.write_column(sim.field("Position", "x").unwrap(), &xs).unwrap();
    sim.step().unwrap();
    assert_eq!(sim.global("nearest").unwrap(), guards[66].into());
}

#[test]
fn events_go_both_ways_and_a_restore_drops_later_ones() {
    let mut sim = started(Externs::default());
    assert!(!sim.send("Knock", &[("e", Entity::NONE.into())]).unwrap());
    sim.step().unwrap();
    let before = sim.snapshot();
    sim.step().unwrap();
    sim.restore(&before);
    sim.step().unwrap();
    let told = |output| match output {
        Output::Event(event) => {
            format!("{} {} {:?} {}", event.frame, event.name, event.fields.last().unwrap().1, event.vetoed)
        }
        other => panic!("{other:?}"),
    };
    let events: Vec<_> = sim.take_output().into_iter().map(told).collect();
    assert_eq!(events, ["0 Rang Int(1) false", "1 Rang Int(9) false", "1 Knock Int(9) true"]);
    let unknown = Settings { events: vec!["Rung".into()], ..Settings::default() };
    assert!(refusal(Program::from_source_with("game.ludic", GAME, &unknown)).contains("did you mean `Rang`?"));
}

#[test]
fn an_extern_is_answered_by_the_host_or_else_its_body() {
    let rolled = |externs| {
        let mut sim = started(externs);
        sim.step().map(|()| sim.global("rolled").unwrap())
    };
    let roll = |function: fn(&[Value]) -> Result<Value, String>| Externs::default().with("roll", function);
    assert_eq!(rolled(Externs::default()).unwrap(), (-1).into());
    assert_eq!(rolled(roll(|args| Ok(args[0].clone()))).unwrap(), 6.into());
    assert!(refusal(rolled(roll(|_| Err("no dice".into())))).contains("`roll` failed: no dice"));
    assert!(refusal(rolled(roll(|_| panic!("lost the dice")))).contains("it panicked"));
    assert!(refusal(rolled(roll(|_| Ok("six".into())))).contains("the result of `roll` is of type `int`"));
    let misspelt = Externs::default().with("rol", |_| Ok(Value::Void));
    assert!(refusal(Sim::with_externs(&program(), Options::default(), misspelt)).contains("did you mean `roll`?"));
}

#[test]
fn a_journal_repeats_all_that_the_host_did() {
    let mut next = 0;
    let externs = Externs::default().with("roll", move |_| Ok(Value::Int((next += 3, next).1)));
    let mut sim = Sim::with_externs(&program(), Options::default(), externs).unwrap();
    sim.open_journal(0).unwrap();
    sim.start().unwrap();
    for frame in 0..4 {
        let e = guard(&mut sim, frame);
        sim.set(e, sim.field("Mind", "name").unwrap(), "x").unwrap();
        sim.write_column(sim.field("Position", "y").unwrap(), &vec![frame; e.slot() + 1]).unwrap();
        sim.attach(e, &Part::new("Mark")).unwrap();
        sim.detach(Entity(0), "Mark").unwrap();
        sim.set_global("log", "").unwrap();
        sim.send("Knock", &[("force", frame.into())]).unwrap();
        sim.step().unwrap();
    }
    let again = sim.program().source().compile(&Settings::default()).unwrap();
    let mut again = Sim::with_externs(&again, Options::default(), Externs::recorded()).unwrap();
    for entry in sim.close_journal() {
        assert!(again.replay(&entry.step).unwrap().is_none());
        assert_eq!(again.ending(), entry.step.ending);
    }
    assert_eq!(again.global("rolled").unwrap(), 12.into());
}

#[test]
fn registered_components_roll_back() {
    #[derive(Clone, Debug, PartialEq)]
    struct Sprite(u32);

    let mut sim = started(Externs::default());
    sim.roll_back::<Sprite>();
    let [changed, despawned, gained] = [0, 1, 2].map(|x| guard(&mut sim, x));
    sim.insert(changed, (Sprite(1),)).unwrap();
    sim.insert(despawned, (Sprite(2),)).unwrap();
    let before = sim.snapshot();
    sim.query::<&mut Sprite>().iter().for_each(|sprite| sprite.0 += 10);
    sim.despawn(despawned).unwrap();
    sim.insert(gained, (Sprite(3),)).unwrap();
    let heir = guard(&mut sim, 3);
    assert!(heir.slot() == despawned.slot() && sim.component::<Sprite>(heir).is_none());
    sim.restore(&before);
    let sprites = [changed, despawned, gained].map(|e| sim.component::<Sprite>(e).map(|sprite| sprite.0));
    assert_eq!(sprites, [Some(1), Some(2), None]);
}

/// This holds the use of `hecs::World::set_freelist`, which goes beyond what that function documents.
#[test]
fn handles_repeat_after_any_rollback() {
    let churn = |sim: &mut Sim, seed: u64| -> Vec<Entity> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut turn = || {
            let living: Vec<_> = sim.entities_with("Mark").unwrap().collect();
            if let Some(&e) = living.last().filter(|_| living.len() > 3 || rng.bool()) {
                sim.despawn(if rng.u8(..8) == 0 { living[rng.usize(..living.len())] } else { e }).unwrap();
            }
            rng.bool().then(|| sim.spawn(None, &[Part::new("Mark")]).unwrap())
        };
        let made = (0..120).filter_map(|_| turn()).collect();
        sim.set_global("log", "").unwrap();
        made
    };
    let (mut straight, mut rolled) = (started(Externs::default()), started(Externs::default()));
    let mut seen = std::collections::BTreeSet::new();
    for round in 0..150 {
        let before = rolled.snapshot();
        churn(&mut rolled, 1000 + round);
        rolled.restore(&before);
        let made = churn(&mut straight, round);
        assert_eq!(churn(&mut rolled, round), made);
        assert!(made.into_iter().all(|handle| seen.insert(handle)), "a handle came twice");
    }
    assert!(seen.iter().any(|handle| handle.0 >> 20 == 2047), "no slot ran out of generations");
}
