//! Saves and hot reloads under source that has changed.

use ludic::{Drops, LoadError, Sim};

use crate::support::{FIGHT, ZOO, after, compile, edited, printed, unstarted};

/// Carries a world of `old`, after three frames, to `new`.
fn carried(old: &str, new: &str, drops: Drops) -> Result<(Sim, Vec<String>), LoadError> {
    let mut sim = unstarted(&compile(new));
    let losses = sim.load(&after(&compile(old), 3).save().unwrap(), drops)?;
    Ok((sim, losses.into_iter().map(|loss| loss.what).collect()))
}

fn shows(old: &str, new: &str) -> Vec<String> {
    printed(&mut carried(old, new, Drops::Refuse).unwrap().0)
}

#[test]
fn new_fields_and_globals_get_their_first_values() {
    let old = "property P { a: int }
        let hero = spawn { P { a: 5 } }
        let kept = new P { a: 6 }";
    let new = "property P { text: string = \"hi\", list: []int = [base], a: int, row: [int; 2] = 9, foe: entity }
        let base = 40
        let hero = spawn { P { } }
        let kept = new P { }
        let pet = spawn { P { a: P.of(hero).a + base } }
        handler Show {
          push(P.of(hero).list, 1)
          print(`{P.of(hero).a} {P.of(hero).text} {P.of(hero).list} {P.of(hero).row[1]} {P.of(hero).foe == none}`)
          print(`{kept.a} {kept.list} {P.of(pet).a} {P.count()}`)
        }";
    assert_eq!(shows(old, new), ["5 hi [40, 1] 9 true", "6 [40] 45 2"]);
}

#[test]
fn variants_functions_and_models_go_by_name() {
    let old = "enum Mood { Calm, Angry }
        property P { moods: []Mood, act: fn() -> int }
        model Cat { P }
        model Dog { P }
        function one() -> int { return 1 }
        let dog = spawn Dog { P { moods: [Mood.Angry, 77], act: fn one } }";
    let new = "enum Mood { Angry, Sad, Calm }
        property Tail { length: int = 3 }
        property P { act: fn() -> int = fn two, moods: []Mood }
        model Dog { Tail, P }
        model Cat { P }
        function two() -> int { return 2 }
        function one() -> int { return 11 }
        let dog = spawn Dog { P { act: fn one } }
        handler Show { for (p, tail) in query [P, Tail, {Dog}] { print(`{p.moods} {p.act()} {tail.length}`) } }";
    assert_eq!(shows(old, new), ["[Angry, 77] 11 3"]);
}

#[test]
fn a_machine_stays_in_its_state_when_the_states_move() {
    let game = |states: [&str; 2]| {
        format!(
            "property Post {{ mode: Sentry }}
             let guard = spawn {{ Post {{ }} }}
             machine Sentry on Post.mode {{ {} }}",
            states.join("\n")
        )
    };
    let (watch, fight) = ("state Watch { become Fight }", "state Fight { on enter { print(\"in\") }\n print(\"on\") }");
    assert_eq!(shows(&game([watch, fight]), &game([fight, watch])), ["on"]);
}

#[test]
fn on_load_runs_again_only_for_other_source() {
    let game = "var loads = 0\n@OnLoad handler Count { loads += 1 }\nhandler Show { print(loads) }\n";
    assert_eq!(shows(game, game), ["1"]);
    assert_eq!(shows(game, &format!("\u{feff}{}", game.replace('\n', "\r\n"))), ["1"]);
    assert_eq!(shows(game, &format!("{game}# changed")), ["2"]);
}

#[test]
fn every_loss_is_named_and_refused_unless_allowed() {
    let old = "enum Mood { Calm, Angry }
        property P { gone: int, kind: int = 4, mood: Mood = Mood.Angry, act: fn() -> int = fn one }
        property Q { }
        property Unused { }
        model M { P, Q }
        function one() -> int { return 1 }
        let it = spawn M { }
        var score = 1";
    let new = "enum Mood { Calm }
        property P { kind: string = \"new\", mood: Mood, act: fn() -> int }
        function one(x: int) -> int { return x }
        let it = none
        handler Show { print(`{P.of(it).kind} {P.of(it).mood} {P.of(it).act == null}`) }";
    let Err(refusal @ LoadError::Losses(_)) = carried(old, new, Drops::Refuse) else { panic!("it was not refused") };
    assert!(refusal.to_string().contains("field `P.kind`: it was `int` and is now `string`"), "{refusal}");
    let (mut sim, losses) = carried(old, new, Drops::Allow).unwrap();
    let expected = [
        "model `M`",
        "global `score`",
        "field `P.gone`",
        "field `P.kind`",
        "variant `Mood.Angry`",
        "function value `one`",
        "property `Q`",
    ];
    assert_eq!(losses, expected);
    assert_eq!(printed(&mut sim), ["new Calm true"]);
}

#[test]
fn a_shared_list_never_gets_two_types() {
    let old = "function f() { }\nlet a = [fn f]\nlet b = a";
    let new = "function f() { }\nlet a = [fn f]\nlet b: []fn(string) = null\nhandler Show { print(b == null) }";
    let (mut sim, losses) = carried(old, new, Drops::Allow).unwrap();
    assert_eq!((losses, printed(&mut sim)), (vec!["a shared `[]fn`".to_owned()], vec!["true".to_owned()]));
}

#[test]
fn a_reload_with_a_new_comment_changes_nothing() {
    for source in [ZOO, FIGHT] {
        let program = compile(source);
        let (mut reloaded, mut untouched) = (after(&program, 90), after(&program, 90));
        assert_eq!(reloaded.reload(&compile(&format!("{source}# A comment.\n"))).unwrap(), []);
        for _ in 0..60 {
            [&mut reloaded, &mut untouched].into_iter().for_each(|sim| sim.step().unwrap());
        }
        assert_eq!(ludic_replay::differences(&reloaded.image(), &untouched.image()), []);
    }
}

#[test]
fn a_failed_reload_or_load_leaves_the_old_game_playing() {
    let program = compile(ZOO);
    let broken = compile(&edited(ZOO, "var born", "@OnLoad handler Fail { spawn Wolf { }; panic(\"no\") }\nvar born"));
    let (mut sim, mut untouched) = (after(&program, 20), after(&program, 20));
    assert!(matches!(sim.reload(&broken), Err(LoadError::Runtime(error)) if error.message == "no"));
    for _ in 0..20 {
        [&mut sim, &mut untouched].into_iter().for_each(|sim| sim.step().unwrap());
        assert_eq!(sim.checksum(), untouched.checksum());
    }
    let mut other = unstarted(&broken);
    let before = other.checksum();
    assert!(matches!(other.load(&sim.save().unwrap(), Drops::Allow), Err(LoadError::Runtime(_))));
    assert_eq!(other.checksum(), before);
}
