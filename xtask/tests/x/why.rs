//! `x why`, and the traces behind it.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, repository};

fn recorded(source: &str, frames: u32) -> (Sandbox, String) {
    let sandbox = Sandbox::game(&format!("import \"ludic.npcai\"\nimport \"ludic.shooter\"\n{source}"));
    let run = sandbox.x(&["run", "game.ludic", "--frames", &frames.to_string(), "--record", "a.replay"]).exits(0);
    (sandbox, run.stdout)
}

fn why(sandbox: &Sandbox, entity: i32, frame: i32, more: &[&str]) -> Run {
    sandbox.x(&[&["why", "a.replay", "--entity", &entity.to_string(), "--frame", &frame.to_string()], more].concat())
}

fn notes<'a>(answer: &'a Value, topic: &str) -> &'a [Value] {
    let found = answer["topics"].as_array().unwrap().iter().find(|it| it["topic"] == topic);
    found.unwrap_or_else(|| panic!("no topic {topic} in {answer:#}"))["notes"].as_array().unwrap()
}

/// A guard patrols, spots an intruder, closes in, fights, and is then hurt badly enough to flee.
fn agrees_with_what_happened(model: &str, topic: &str) {
    let (sandbox, log) = recorded(
        &format!(
            "handler Begin phase Start {{
              spawn {{ TopDown, Faction {{ id: 1 }}, Stats, Vision, Brain {{ model: BrainModel.{model}, flee_pct: 20 }} }}
            }}
            handler Script {{
              if Time.frame() == 20 {{ spawn {{ Position {{ x: Position.of(0).x + 120 }}, Faction {{ id: 2 }} }} }}
              if Time.frame() == 110 {{ Stats.of(0).hp = 10 }}
            }}
            handler Tell phase LateUpdate {{ print(Ai.state_name(0)) }}"
        ),
        125,
    );
    let states: Vec<_> = log.lines().collect();
    let turns: Vec<_> = (7..states.len()).filter(|&frame| states[frame] != states[frame - 1]).collect();
    assert_eq!(turns.iter().map(|&frame| states[frame]).collect::<Vec<_>>(), ["chase", "attack", "flee"]);
    for frame in turns.into_iter().chain([19, 105]) {
        let answer = why(&sandbox, 0, frame as i32, &["--json"]).exits(0).json();
        assert_eq!(answer["state"], states[frame]);
        let choice = notes(&answer, topic).iter().rfind(|note| note["tone"] == "active").unwrap();
        assert!(choice["text"].as_str().unwrap().contains(states[frame]), "frame {frame}: {answer:#}");
        assert!(notes(&answer, "action")[0]["text"].as_str().unwrap().starts_with(states[frame]));
        let knew = notes(&answer, "knew")[0]["text"].as_str().unwrap();
        assert_eq!(knew.starts_with("sees its target 1"), states[frame] != "patrol", "frame {frame}: {knew}");
    }
}

#[test]
fn it_agrees_with_the_state_machine() {
    agrees_with_what_happened("Fsm", "state machine");
}

#[test]
fn it_agrees_with_the_tree() {
    agrees_with_what_happened("Tree", "tree");
}

#[test]
fn it_agrees_with_utility() {
    agrees_with_what_happened("Utility", "utility");
}

#[test]
fn it_agrees_with_the_planner() {
    agrees_with_what_happened("Planner", "plan");
}

#[test]
fn it_says_why_each_one_nearby_went_unseen() {
    let (sandbox, _) = recorded(
        "handler Begin phase Start {
          Map.size(30, 30); Map.set(13, 12, '#')
          spawn { Position { x: 168, y: 168 }, Faction { id: 1 }, Vision { range: 100, fov: 90 } }
          spawn { Position { x: 288, y: 168 }, Faction { id: 2 } }
          spawn { Position { x: 168, y: 118 }, Faction { id: 2 } }
          spawn { Position { x: 232, y: 216 }, Faction { id: 2 } }
          spawn { Position { x: 200, y: 168 }, Faction { id: 2 } }
          spawn { Position { x: 190, y: 160 }, Faction { id: 3 } }
          Faction.set(1, 3, Relation.Neutral)
        }
        @On(Noticing) handler Disguise {
          cancel
        }",
        20,
    );
    why(&sandbox, 0, 19, &[])
        .exits(0)
        .says("cannot see 1: out of range (120 px; Vision.range is 100)")
        .says("cannot see 2: outside the cone (90 degrees off; Vision.fov allows 45)")
        .says("cannot see 3: a wall or cover is in the way")
        .says("can see 4, 32 px away")
        .says("Noticing(e: 0, target: 4) was vetoed by Disguise at game.ludic:14")
        .says("ignores 5: faction 3 is Neutral to faction 1");
}

#[test]
fn it_names_the_lines_that_vetoed_and_redirected() {
    let (sandbox, _) = recorded(
        "function dance(e: entity) -> Status { return Status.Running }
        @OnLoad handler Define {
          Ai.action(\"dance\", fn dance)
          Ai.utility(\"u\", [Ai.consider(\"wander\", [Ai.input(\"health\")]), Ai.consider(\"idle\", [], weight: 0.25)])
        }
        @On(DecisionMade) handler Bystander { if action == Action.Flee { cancel } }
        @On(DecisionMade) handler Meddle {
          if action == Action.Wander { cancel }
          if action == Action.Idle { Ai.redirect(e, Ai.action_id(\"dance\")) }
        }
        handler Begin phase Start { spawn { Stats { hp: 50 }, Brain { model: BrainModel.Utility, profile: \"u\" } } }",
        20,
    );
    let answer = why(&sandbox, 0, 19, &["--json"]).exits(0).json();
    let by = |line| json!({ "listener": "Meddle", "file": "game.ludic", "line": line });
    let said = |topic, key| notes(&answer, topic).iter().map(|note| note[key].clone()).collect::<Value>();
    assert_eq!(
        said("listeners", "text"),
        json!(["DecisionMade(e: 0, action: Wander) was vetoed", "idle was redirected to dance"])
    );
    assert_eq!(said("listeners", "by"), json!([by(10), by(11)]));
    assert_eq!(
        said("utility", "text"),
        json!(["wander (weight 1.00): refused", "health = 0.50", "idle (weight 0.25): chosen"])
    );
    assert_eq!(said("utility", "value"), json!([0.5, 0.5, 0.25]));
    why(&sandbox, 0, 19, &[]).says("StateEntered(e: 0, state: dance)");
}

/// The hunt that the manual walks through.
#[test]
fn it_tells_an_aborted_leaf_and_a_branch_that_sits_out() {
    let page = std::fs::read_to_string(repository().join("docs/debugging.md")).unwrap();
    let block = |opening: &str| page.split_once(opening).unwrap().1.split_once("```").unwrap().0;
    let sandbox = Sandbox::game(block("```ludic\n"));
    sandbox.x(&["run", "game.ludic", "--frames", "300", "--record", "a.replay"]).exits(0);
    for frame in [90, 78] {
        let said = why(&sandbox, 0, frame, &[]).exits(0).stdout;
        let quoted = block(&format!("--frame {frame}\n"));
        assert!(quoted.lines().all(|line| line == "…" || said.lines().any(|it| it == line)), "{said}");
    }
}

#[test]
fn a_games_own_model_explains_itself_and_its_text_stays_text() {
    let sandbox = Sandbox::new(&[(
        "game.ludic",
        "property Mood { joy: int }
        @Trace function explain(e: entity, mood: Mood, way: Vector, big: long, yes: bool, a: int, b: int) {
          Trace.bar(e, \"mood\", `\u{1b}[2J {way} {big} {yes} {a} {b}`, fixed(mood.joy) / 10)
        }
        handler Begin phase Start { spawn { Mood } }
        handler Cheer {
          for (mood) in query [Mood] {
            mood.joy += 1
            explain(self(), mood, Vector.make(-1.5, 2), long(1) << 40, true, -6, 7)
          }
        }",
    )]);
    sandbox.x(&["run", "game.ludic", "--frames", "9", "--record", "a.replay"]).exits(0);
    why(&sandbox, 0, 4, &[]).exits(0).says("0.50 #####      \\u{1b}[2J (-1.5, 2.0) 1099511627776 true -6 7");
}

/// `x why` checks the checksum of each frame that it traces, so an answer shows that tracing changed nothing.
#[test]
fn what_only_a_trace_works_out_cannot_change_the_game() {
    let (sandbox, _) = recorded(
        "event Unheard { e: entity, hp: int, luck: int }
        function frailty(e: entity) -> fixed { print(\"asked\"); return Stats.of(Ai.target(e)).hp }
        @OnLoad handler Define {
          Ai.measure(\"frailty\", fn frailty)
          Ai.utility(\"u\", [Ai.consider(\"chase\", [Ai.input(\"has_target\"), Ai.input(\"frailty\")]), Ai.consider(\"idle\", [], 0.1)])
        }
        handler Begin phase Start { spawn { Brain { model: BrainModel.Utility, profile: \"u\" } } }
        handler Shout { emit Unheard(e: 0, hp: Stats.of(0).hp, luck: Random.range(7, 7)) }",
        20,
    );
    let run = why(&sandbox, 0, 19, &[]).exits(0).says("explain_input` failed").says("idle (weight 0.10): chosen");
    assert!(!run.says("Unheard(e: 0, luck: 7)").stdout.contains("asked"));
}

#[test]
fn a_sketch_may_only_read() {
    let sandbox = Sandbox::game("var drawn = 0\n@On(Sketching) handler Count { drawn += 1 }");
    sandbox.x(&["check", "game.ludic"]).exits(1).warns("a listener of `Sketching` may only read");
}

#[test]
fn a_bad_question_gets_a_clear_refusal() {
    let source = "model Imp { Brain }\nhandler Begin phase Start { spawn Imp; spawn Imp }
        handler End { if Time.frame() == 5 { despawn 0 } }";
    let (sandbox, _) = recorded(source, 10);
    why(&sandbox, 0, 4, &[]).exits(0).says("Imp 0");
    why(&sandbox, 0, 8, &[]).exits(2).warns("entity 0 was despawned on frame 5");
    why(&sandbox, 7, 8, &[]).exits(2).warns("there is no entity 7 on frame 8; the world has Imp 1");
    why(&sandbox, -1, 8, &[]).exits(2).warns("there is no entity -1");
    for frame in [10, -1] {
        why(&sandbox, 1, frame, &[]).exits(2).warns("the replay holds frames 0 to 9");
    }
    let mut bytes = std::fs::read(sandbox.path("a.replay")).unwrap();
    bytes[200] ^= 1;
    sandbox.write("a.replay", bytes);
    why(&sandbox, 1, 8, &[]).exits(2).warns("damaged");
}
