//! `x schedule`

use serde_json::json;

use crate::support::Sandbox;

const GAME: &str = "property Cell { n: int, step: int }
var total = 0
handler Sum phase LateUpdate { for (cell) in query [Cell] { total += cell.n } }
@EngineSystem(Cell, Update) function esys_grow() { for (cell) in query [Cell] { cell.n += cell.step } }
@EngineSystem(Cell, Update) function esys_unused() { }
handler Seed phase Start { spawn { Cell { step: Random.int(3) } } }
disable system esys_unused";

#[test]
fn it_lists_items_in_run_order_with_their_loops() {
    insta::assert_snapshot!(Sandbox::game(GAME).x(&["schedule", "game.ludic"]).exits(0).stdout);
}

#[test]
fn json_has_the_same_facts() {
    let items = Sandbox::game(GAME).x(&["schedule", "game.ludic", "--json"]).exits(0).json();
    assert_eq!(items[1]["name"], "esys_grow");
    assert_eq!((&items[1]["reads"], &items[1]["writes"]), (&json!(["Cell.n", "Cell.step"]), &json!(["Cell.n"])));
    assert_eq!((&items[1]["loops"][0]["parallel"], &items[2]["loops"][0]["parallel"]), (&json!(true), &json!(false)));
    assert!(items[2]["loops"][0]["why_not"]["reason"].as_str().unwrap().contains("total"));
}
