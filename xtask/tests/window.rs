//! `x play` in a real window, on an Xvfb of its own, with keys and clicks from xdotool.

#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "x/support.rs"]
mod support;

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use support::{Sandbox, command};

/// It prints only when something changes, so the tests wait for what happens and never for a time.
const GAME: &str = r#"
import "ludic.npcai"
var presses = 0
var known_hp = 100
@OnLoad handler Define {
  Input.bind("go", Key.W); Input.bind("go", Key.Left); Input.bind("shoot", Key.MouseLeft); Input.bind("crash", Key.Num0)
  Ai.utility("u", [Ai.consider("idle", [], 0.5), Ai.consider("wander", [], 0.1)])
}
handler Begin phase Start { spawn { Position { x: 150, y: 90 }, Stats, Brain { model: BrainModel.Utility, profile: "u" } } }
@On(StateEntered) handler Tell { print(`does {Ai.state_name(e)}`) }
handler Keys {
  if Input.pressed("go") { presses += 1; print(`old code, press {presses}`) }
  if Input.pressed("shoot") { print(`shot at {Input.mouse_x()} {Input.mouse_y()}`) }
  if Input.pressed("crash") { panic("ouch") }
  if Stats.of(0).hp != known_hp { known_hp = Stats.of(0).hp; print(`hp {known_hp}`) }
}
handler Draw phase Render { Screen.size(300, 180); Screen.clear(0x123400 + presses) }
"#;

/// The game is shown at three times its size, beside the panel, and the window fills the screen.
const SCREEN: &str = "1300x563x24";
const ERROR_COLOR: u32 = 0x2b1810;

struct Desk {
    sandbox: Sandbox,
    display: String,
    /// The game, and then its display.
    processes: [Child; 2],
}

impl Desk {
    fn new() -> Self {
        let sandbox = Sandbox::game(GAME);
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-noreset", "-screen", "0", SCREEN, "-fbdir"]).arg(sandbox.path(""));
        let mut xvfb = xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("these tests need Xvfb");
        let display = format!(":{}", BufReader::new(xvfb.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let log = File::create(sandbox.path("log")).unwrap();
        let mut play = command(&sandbox.path(""), &["play", "game.ludic", "--record", "a.replay"]);
        let play = play.env("DISPLAY", &display).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        let desk = Self { sandbox, display, processes: [play, xvfb] };
        desk.shows(0x123400, true);
        desk.act("mousemove 301 151");
        desk
    }

    fn act(&self, words: &str) {
        let done = Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).status();
        assert!(done.expect("these tests need xdotool").success());
    }

    #[track_caller]
    fn wait(&self, what: &str, mut holds: impl FnMut() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !holds() {
            assert!(Instant::now() < deadline, "never saw {what}:\n{}", self.sandbox.read("log"));
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    #[track_caller]
    fn says(&self, text: &str) {
        self.wait(text, || self.sandbox.read("log").contains(text));
    }

    /// Waits until a colour is, or is not, on the screen.
    #[track_caller]
    fn shows(&self, color: u32, wanted: bool) {
        let has_color =
            |screen: Vec<u8>| screen.chunks(4).step_by(7).any(|pixel| pixel[..3] == color.to_le_bytes()[..3]);
        self.wait(&format!("{color:06x}"), || {
            fs::read(self.sandbox.path("Xvfb_screen0")).is_ok_and(has_color) == wanted
        });
    }

    /// Waits for the game to end well, and gives what its replay prints.
    fn replayed(&mut self) -> String {
        assert!(self.processes[0].wait().unwrap().success(), "{}", self.sandbox.read("log"));
        self.sandbox.x(&["replay", "a.replay", "--print"]).exits(0).says("verified").stdout
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        for process in &mut self.processes {
            // Xvfb removes its lock and socket only if it is asked to stop.
            if process.try_wait().is_ok_and(|ended| ended.is_none()) {
                interrupt(process);
                let _ = process.wait();
            }
        }
    }
}

fn interrupt(process: &Child) {
    let _ = Command::new("sh").args(["-c", &format!("kill -INT {}", process.id())]).status();
}

#[test]
fn keys_clicks_reloads_and_edits_reach_the_game_and_its_replay() {
    let mut desk = Desk::new();
    desk.act("key w");
    desk.says("old code, press 1");
    desk.act("mousedown 1");
    desk.says("shot at 100 50");
    desk.act("mouseup 1");

    desk.sandbox.write("game.ludic", GAME.replace("presses += 1", "presses += one"));
    desk.shows(ERROR_COLOR, true);
    desk.act("key Left");
    desk.says("old code, press 2");
    desk.sandbox.write("game.ludic", GAME.replace("old code", "new code"));
    desk.shows(ERROR_COLOR, false);
    desk.act("key w");
    desk.says("new code, press 3");

    desk.act("key F3 F9 type Stats.hp=42\r");
    desk.says("hp 42");
    desk.act("key F9 type wander=0.9\r");
    desk.says("does wander");
    desk.act("key ctrl+q");
    let printed =
        "does idle\nold code, press 1\nshot at 100 50\nold code, press 2\nnew code, press 3\nhp 42\ndoes wander\n";
    let replayed = desk.replayed();
    assert!(replayed.replace("does idle\n", "").starts_with(&printed.replace("does idle\n", "")), "{replayed}");
}

#[test]
fn a_rewind_takes_back_frames_and_errors_and_leaves_no_trace_in_the_replay() {
    let mut desk = Desk::new();
    desk.act("key w");
    desk.shows(0x123401, true);
    desk.act("keydown F6");
    desk.shows(0x123400, true);
    desk.act("keyup F6 key F5 0");
    desk.says("ouch");
    desk.shows(ERROR_COLOR, true);
    desk.act("key F7");
    desk.shows(ERROR_COLOR, false);

    // While it is paused, a held key reaches the game only with a step.
    desk.act("keydown w key F8");
    desk.shows(0x123401, true);
    desk.act("keyup w key F7");
    desk.shows(0x123400, true);
    interrupt(&desk.processes[0]);
    assert!(!desk.replayed().contains("press"));
}
