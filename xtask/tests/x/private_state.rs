//! Between different sources, what a package keeps to itself is not behaviour.

use crate::support::Sandbox;

const KIT: &str = "var calls = 0
var kept: []int = null
let ids = Dict.new()
internal property Mark { }
property Gear { worn: int, internal secret: int }
export function keep(list: []int) { kept = list }
export function count() { calls += 1 }
export function enrol(name: string) { Dict.set(ids, name, 7) }
export function mark(e: entity) { attach Mark on e }
export function hide(gear: Gear) { gear.secret += 1 }
export function hide_on(e: entity) { Gear.of(e).secret += 1 }
";

const GAME: &str = "import \"kit\"
property Own { internal mine: int }
model Cart { Gear, Own }
let cart = spawn Cart { }
let spare = new Gear { }
let list = [1]
let stock = Dict.new()
handler Setup phase Start { keep(list); Dict.set(stock, \"a\", 1); Dict.set(stock, \"b\", 2) }
handler Early phase Input { if Time.frame() == 2 or Input.down(\"go\") { EARLY } }
handler Late { if Time.frame() == 5 { LATE } }
@OnLoad handler Keys { Input.bind(\"go\", Key.Left) }
";

const BOOKKEEPING: &str = "count(); enrol(\"t\"); mark(cart); hide(spare); hide_on(cart)";

fn game(early: &str, late: &str) -> String {
    GAME.replace("EARLY", early).replace("LATE", late)
}

fn recorded(source: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[
        ("package.ludic", "package \"game\"\nversion \"1.0.0\"\n"),
        (".packages/kit/kit.ludic", KIT),
        ("game.ludic", source),
    ]);
    record(&sandbox, "game", &[]);
    sandbox
}

fn record(sandbox: &Sandbox, name: &str, flags: &[&str]) {
    let (replay, save) = (format!("{name}.replay"), format!("{name}.save"));
    sandbox
        .x(&[&["run", "game.ludic", "--frames", "9", "--record", &replay, "--save", &save], flags].concat())
        .exits(0);
}

/// The differences that a change makes on frame 5.
fn told(sandbox: &Sandbox, early: &str, late: &str) -> Vec<String> {
    sandbox.write("game.ludic", game(early, late));
    let report = sandbox.x(&["replay", "game.replay", "--program", "game.ludic", "--json"]).exits(1).json();
    assert_eq!(report["frame"], 5, "{report}");
    let line = |it: &serde_json::Value| {
        let [place, a, b] = ["place", "a", "b"].map(|key| it[key].as_str().unwrap());
        format!("{place}: {a} | {b}{}", if it["private"] == true { " (private)" } else { "" })
    };
    report["differences"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn an_unused_tree_leaves_a_new_game_alike() {
    let sandbox = Sandbox::new(&[]);
    sandbox.x(&["new", "g"]).exits(0);
    sandbox.x(&["run", "g/main.ludic", "--record", "g/main.replay"]).exits(0);
    let tree = "@OnLoad handler Z { Ai.tree(\"t\", Bt.leaf(\"idle\")) }\n";
    sandbox.write("g/main.ludic", sandbox.read("g/main.ludic") + tree);
    sandbox.x(&["test", "g", "--filter", ".replay"]).exits(0).says("main.replay: behaves alike");
}

#[test]
fn bookkeeping_alone_is_a_note_but_saves_are_exact() {
    let sandbox = recorded(&game("", ""));
    sandbox.write("game.ludic", game(BOOKKEEPING, ""));
    record(&sandbox, "new", &[]);
    let note = "They behave alike in 9 frames: only packages' private state differs, first on frame 2.";
    sandbox.x(&["diff", "game.replay", "new.replay"]).exits(0).ends(note);
    sandbox.x(&["diff", "game.save", "new.save"]).exits(1).says("in 5 places").says("kit.ids[\"t\"]");
}

#[test]
fn runs_of_one_source_are_exact() {
    let sandbox = recorded(&game("count()", ""));
    sandbox.write("keys.txt", "4 tap Left");
    record(&sandbox, "new", &["--input", "keys.txt"]);
    sandbox.x(&["diff", "game.replay", "new.replay"]).exits(1).says("first differ on frame 4").says("kit.calls");
}

#[test]
fn public_differences_come_first() {
    let expected = [
        "Gear.worn: 0 | 1",
        "kit.calls: 0 | 1 (private)",
        "kit.ids[\"t\"]: absent | 7 (private)",
        "Mark: absent | attached (private)",
        "Gear.secret: 0 | 1 (private)",
        "spare.secret: 0 | 1 (private)",
    ];
    assert_eq!(told(&recorded(&game("", "")), BOOKKEEPING, "Gear.of(cart).worn = 1"), expected);
}

#[test]
fn whatever_the_game_holds_is_public() {
    let sandbox = recorded(&game("", ""));
    for (deed, expected) in [
        ("list[0] = 2", "list[0]: 1 | 2"),
        ("Own.of(cart).mine = 1", "Own.mine: 0 | 1"),
        ("Dict.set(stock, \"b\", 3)", "stock[\"b\"]: 2 | 3"),
        ("Dict.remove(stock, \"a\")", "stock[\"a\"]: 1 | absent"),
        ("Dict.remove(stock, \"a\"); Dict.set(stock, \"a\", 1)", "Dict.keys(stock)[0]: \"a\" | \"b\""),
    ] {
        assert_eq!(told(&sandbox, "", deed), [expected]);
    }
    assert!(told(&sandbox, "", "let roll = Random.int(9)")[0].starts_with("Random.state"));
}
