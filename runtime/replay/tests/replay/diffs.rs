//! A change is named by frame, entity, field and system, and what is no change is not.

use ludic::container::{self, Format, Reader, Writer};
use ludic::{Ending, Options, Sim, Source, Step};
use ludic_replay::{Comparison, Error, Moment, Recorder, Replay, check_program, compare, differences};

use crate::support::{FIGHT, ZOO, after, compile, edited, options, player, record, record_with, verified};

fn between(left: &Replay, right: &Replay) -> Comparison {
    compare(&mut player(left), &mut player(right)).unwrap()
}

/// Each difference as a line, under the step where they part.
fn told(comparison: &Comparison) -> Vec<String> {
    let Some(parting) = &comparison.parting else { return Vec::new() };
    let lines = parting.differences.iter().map(|it| {
        format!("{}: {} | {} by {}", it.subject(), it.values[0], it.values[1], it.system.as_deref().unwrap_or("?"))
    });
    std::iter::once(parting.at.to_string()).chain(lines).collect()
}

fn change(old: &str, new: &str, frames: i32) -> Vec<String> {
    let (recorded, program) = (record(&compile(old), frames), compile(new));
    let found = told(&check_program(&recorded, &program, &options()).unwrap());
    assert_eq!(found, told(&between(&recorded, &record(&program, frames))));
    found
}

#[test]
fn one_field_on_one_frame_of_a_long_fight() {
    let game = format!(
        "{FIGHT}model Statue {{ Stats }}
         let statue = spawn Statue {{ Stats {{ hp: 50 }} }}
         handler Chip {{ if Time.frame() == 1234 {{ Stats.of(statue).hp -= 1 }} }}"
    );
    let found = change(&game, &edited(&game, "hp -= 1", "hp -= 2"), 1500);
    assert_eq!(found, ["on frame 1234", "entity 0 (Statue) Stats.hp: 49 | 48 by Chip"]);
}

#[test]
fn edits_that_change_no_behaviour_are_no_difference() {
    let mut new = format!("# A comment.\nvar unread = 1\nfunction unused() {{ }}\n{}", ZOO.replace("roll", "dice"));
    new = edited(&new, "hp: int = 10", "luck: []int = [1]\n  hp: int = 10");
    new = edited(&new, "weight: int = 1", "label: string = \"x\", weight: int = 1");
    new = edited(&new, "Calm, Wary, Angry", "Calm, Angry, Wary");
    new = edited(&new, "handler Live", "handler Exist");
    assert_eq!(change(ZOO, &new, 60), [""; 0]);
}

#[test]
fn the_first_writer_comes_first() {
    let game = "var a = 0\nvar b = 0\nvar c = 0
        handler Third phase LateUpdate { a = b + 1 }
        handler Idle { c += 1 }
        handler Second { if Time.frame() == 2 { b = 1 } }";
    let found = change(game, &edited(game, "b = 1", "b = 5"), 9);
    assert_eq!(found, ["on frame 2", "b: 1 | 5 by Second", "a: 2 | 6 by Third"]);
    let found = change(game, &format!("{game}\nhandler Added phase Input {{ c = 7 }}"), 9);
    assert_eq!(found, ["on frame 0", "c: 1 | 8 by Added"]);
    assert_eq!(
        change(game, &edited(game, "var c = 0", "var c = 3"), 9),
        ["before frame 0", "c: 0 | 3 by initialisers"]
    );
}

#[test]
fn quitting_and_failing_are_differences() {
    let game = "handler Go { if Time.frame() == 3 { print(1) } }";
    assert_eq!(change(game, &edited(game, "print(1)", "quit()"), 4), ["on frame 3", "the game: goes on | quits by ?"]);
    let found = change(game, &edited(game, "print(1)", "panic(\"no\")"), 4);
    assert_eq!(found, ["on frame 3", "the game: goes on | fails with \"no\" by ?"]);
}

#[test]
fn input_is_told_apart_from_its_effect() {
    let program = compile(ZOO);
    let pressed = record_with(&program, 20, |frame, sim| match frame {
        4 => sim.set_key(0, 'x' as i32, true),
        9 => sim.set_key(0, 'f' as i32, true),
        _ => {}
    });
    let comparison = between(&record(&program, 20), &Replay::from_bytes(pressed).unwrap());
    let (inputs, parting) = (comparison.inputs.unwrap(), comparison.parting.unwrap());
    assert_eq!((inputs.at, &*inputs.differences[0].place), (Moment::During(4), "player 0's key 'x'"));
    assert_eq!((parting.at, &*parting.differences[0].place), (Moment::During(9), "Beast.fed"));
}

#[test]
fn another_seed_is_input_until_it_shows() {
    let program = compile("var roll = 0\nhandler Roll { if Time.frame() == 5 { roll = Random.int(1_000_000) } }");
    let mut sim = Sim::new(&program, Options { seed: 8, ..options() }).unwrap();
    let recorder = Recorder::new(Vec::new(), &mut sim).unwrap();
    sim.start().unwrap();
    (0..9).for_each(|_| sim.step().unwrap());
    let comparison = between(&record(&program, 9), &Replay::from_bytes(recorder.finish(&mut sim).unwrap()).unwrap());
    let parting = comparison.parting.unwrap();
    assert_eq!(comparison.inputs.unwrap().at, Moment::Before(0));
    assert_eq!((parting.at, parting.differences.len(), &*parting.differences[0].place), (Moment::During(5), 1, "roll"));
}

#[test]
fn a_shorter_replay_is_not_the_same() {
    let program = compile(ZOO);
    let comparison = between(&record(&program, 5), &record(&program, 9));
    assert!(comparison.parting.is_none() && !comparison.is_same());
}

#[test]
fn globals_heap_map_and_entities_are_all_covered() {
    let world = |deed: &str| {
        let base = "property P { items: []string, next: P }\nproperty Q { }\nmodel M { P }
            let it = spawn M { P { items: [\"a\"], next: new P { items: [] } } }
            var twin = [1]\nvar other = [1]
            handler Setup phase Start { Map.size(2, 2); DEED }";
        after(&compile(&base.replace("DEED", deed)), 0).image()
    };
    let plain = world("");
    for (deed, subject, values) in [
        ("twin[0] = 2", "twin[0]", ["1", "2"]),
        ("other = twin", "other", ["[1]", "[1], but shared with other places"]),
        ("P.of(it).items[0] = \"b\"", "entity 0 (M) P.items[0]", ["\"a\"", "\"b\""]),
        ("push(P.of(it).next.items, \"\")", "entity 0 (M) P.next.items length", ["0", "1"]),
        ("P.of(it).next = null", "entity 0 (M) P.next", ["P { items: [], next: null }", "null"]),
        ("attach Q on it", "entity 0 (M) Q", ["absent", "attached"]),
        ("disable P on it", "entity 0 (M) P", ["enabled", "disabled"]),
        ("disable M", "model M", ["enabled", "disabled"]),
        ("spawn M { }", "entity 1 (M)", ["does not exist", "exists"]),
        ("despawn it", "entity 0 (M)", ["exists", "does not exist"]),
        ("despawn spawn M { }", "the slot for spawn 1 from now", ["a new one", "entity 1's"]),
        ("Map.set(1, 0, '#')", "map tile (1, 0)", ["' '", "'#'"]),
    ] {
        let found = differences(&plain, &world(deed));
        let found: Vec<_> = found.iter().map(|it| (it.subject(), it.values.clone())).collect();
        assert_eq!(found, [(subject.to_owned(), values.map(String::from))]);
    }
}

/// The replay as if another release had recorded it: other checksums, and perhaps source that now means something else.
fn from_another_release(bytes: &[u8], source: &str) -> Replay {
    let mut reader = Reader::new(bytes, Format::Replay).unwrap();
    let mut writer = Writer::new(Vec::new(), Format::Replay).unwrap();
    while let Ok(mut chunk) = reader.chunk() {
        if chunk.kind == b'H' {
            let (_, rules, seed, frame, _): (String, u64, u64, i32, Source) = container::unpack(&chunk.bytes).unwrap();
            let mut source_then = compile("").source().clone();
            source_then.files.insert("game.ludic".into(), source.as_bytes().to_vec().into());
            chunk.bytes = container::pack(&("0.0.1", !rules, seed, frame, source_then));
        } else if chunk.kind == b'S' {
            let step: Step = container::decode(&chunk.bytes).unwrap();
            chunk.bytes = container::encode(&Step { ending: Ending::Done { checksum: 0, quit: false }, ..step });
        }
        writer.chunk(chunk.kind, &chunk.bytes).unwrap();
    }
    Replay::from_bytes(writer.into_inner()).unwrap()
}

#[test]
fn another_releases_replay_is_checked_at_its_keyframes() {
    let program = compile(ZOO);
    let (bytes, drifted) = (record_with(&program, 9, |_, _| {}), edited(ZOO, "weight += 1", "weight += 2"));
    assert!(verified(&from_another_release(&bytes, ZOO)).checks_only_keyframes());

    let mut player = player(&from_another_release(&bytes, &drifted));
    let error = std::iter::from_fn(|| player.step().transpose()).find_map(Result::err).unwrap();
    assert!(matches!(&error, Error::Diverged { detail, .. } if detail == "by now ring.next.weight is 19, not 10"));

    let unreadable = from_another_release(&bytes, "syntax that has been retired");
    assert!(check_program(&unreadable, &program, &options()).unwrap().is_same());
    let comparison = check_program(&unreadable, &compile(&drifted), &options()).unwrap();
    assert!(comparison.only_keyframes);
    assert_eq!(told(&comparison), ["on frame 8", "ring.next.weight: 10 | 19 by ?"]);
}
