//! What the user's keys and clicks do, and the picture that results.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use ludic::Entity;
use ludic::trace::Note;
use minifb::Key;

use super::panel::{self, ACTIVE, BAD, FAINT, MARK, Row, TEXT};
use super::session::Session;
use super::window::{Input, button_code, key_code};
use crate::render::canvas::Canvas;
use crate::render::{self, Frame, Lens, Renderer};
use crate::scene::{Figure, Scene};
use crate::story::Chapter;

pub struct Controls {
    pub has_quit: bool,
    is_paused: bool,
    is_rewinding: bool,
    /// Frames asked for while paused; below 0 is backward.
    nudges: i32,
    shows_overlay: bool,
    shows_panel: bool,
    shows_fields: bool,
    /// The line being typed.
    editing: Option<String>,
    /// With its colour and the ticks that it has left.
    message: (String, i32, u32),
    /// Whether each key that the game has heard of is down, and the changes that it has yet to hear.
    held: BTreeMap<i32, bool>,
    unsent: Vec<(i32, bool)>,
    pointer: Option<[f32; 2]>,
    /// What the last picture was made of, with the version of the world that `scene` is from.
    renderer: Renderer,
    scene: (Scene, Option<u64>),
    lens: Lens,
    size: [u32; 2],
    rows: Vec<Row>,
    scrolled: usize,
}

const KEYS: [(&str, &str); 9] = [
    ("F1", "show or hide the panel"),
    ("F2", "overlay: cones, targets and paths"),
    ("F3", "select the next NPC; or Ctrl-click one"),
    ("F4", "switch between Why and Fields"),
    ("F5", "pause; a click then selects"),
    ("F6", "rewind, for as long as it is held"),
    ("F7 F8", "one frame back, one frame on"),
    ("F9", "edit: type `Stats.hp = 50`, or click a field"),
    ("Ctrl-Q", "quit"),
];

/// The game's picture starts as the largest whole multiple of its size that fits in this.
const ROOM: [u32; 2] = [1000, 720];
const CONTROL: i32 = 261;
const MESSAGE_TICKS: u32 = 300;
/// Window pixels within which a click picks a body.
const REACH: f32 = 24.0;

pub fn help() -> String {
    KEYS.iter().fold("Keys:".into(), |help, (key, job)| format!("{help}\n  {key:<7} {job}"))
}

impl Controls {
    pub fn new(game: &Path) -> Self {
        Self {
            has_quit: false,
            is_paused: false,
            is_rewinding: false,
            nudges: 0,
            shows_overlay: false,
            shows_panel: true,
            shows_fields: false,
            editing: None,
            message: Default::default(),
            held: BTreeMap::new(),
            unsent: Vec::new(),
            pointer: None,
            renderer: Renderer::new(game),
            scene: Default::default(),
            lens: Lens { origin: [0.0; 2], zoom: 1.0 },
            size: [0; 2],
            rows: Vec::new(),
            scrolled: 0,
        }
    }

    pub fn natural_size(&mut self, session: &mut Session) -> [u32; 2] {
        self.sketch(session);
        let size = frame(session, &self.scene.0, false).natural_size().map(|side| side.max(1));
        let zoom = (ROOM[0] as f32 / size[0] as f32).min(ROOM[1] as f32 / size[1] as f32);
        let [width, height] = size.map(|side| (side as f32 * if zoom < 1.0 { zoom } else { zoom.floor() }) as u32);
        [width + panel::WIDTH, height.max(480) + panel::STATUS_HEIGHT]
    }

    /// One sixtieth of a second.
    pub fn tick(&mut self, session: &mut Session) -> Result<()> {
        self.message.2 = self.message.2.saturating_sub(1);
        let way = if self.is_rewinding {
            -1
        } else if self.is_paused {
            self.nudges.signum()
        } else {
            1
        };
        self.nudges -= self.nudges.signum();
        if way < 0 {
            session.rewind();
        }
        if way <= 0 || session.failure.is_some() {
            self.unsent.clear();
            return Ok(());
        }
        // A rewind brings back the keys of the past, so every key is told again.
        for (key, down) in self.unsent.drain(..).chain(self.held.clone()) {
            session.sim.set_key(0, key, down);
        }
        if let Some(pointer) = self.pointer.filter(|_| self.pointed_row().is_none()) {
            let [x, y] =
                [0, 1].map(|axis| (self.lens.origin[axis] + f64::from(pointer[axis]) / self.lens.zoom).floor() as i32);
            session.sim.set_pointer(0, x, y);
        }
        session.step()
    }

    pub fn take(&mut self, input: Input, session: &mut Session) {
        let with_control = self.held.get(&CONTROL) == Some(&true);
        match input {
            Input::Key(Key::Q, true) if with_control => self.has_quit = true,
            Input::Key(Key::F6, down) => (self.is_rewinding, self.is_paused) = (down, true),
            Input::Key(key, true) if (Key::F1..=Key::F9).contains(&key) => self.command(key, session),
            Input::Key(key, true) if self.editing.is_some() => self.edit(key, session),
            Input::Key(key, down) => key_code(key).into_iter().for_each(|code| self.press(code, down)),
            Input::Typed(char) => self.editing.iter_mut().for_each(|line| line.push(char)),
            Input::Pointer(place) => self.pointer = Some(place),
            Input::Button(_, true) if let Some(row) = self.pointed_row() => self.click_panel(row),
            Input::Button(0, true) if self.is_paused || with_control => self.pick(session),
            Input::Button(button, down) => self.press(button_code(button), down),
            Input::Wheel(up) => self.scrolled = self.scrolled.saturating_add_signed(-3 * up.signum() as isize),
            Input::Unfocused => {
                self.held.values_mut().for_each(|down| *down = false);
                self.is_rewinding = false;
            }
        }
    }

    pub fn draw(&mut self, session: &mut Session, size: [u32; 2]) -> Canvas {
        self.size = size;
        if self.shows_overlay || session.selected.is_some() || render::screen_of(&session.sim).is_none() {
            self.sketch(session);
        }
        let width = size[0].saturating_sub(if self.shows_panel { panel::WIDTH } else { 0 });
        let room = [width, size[1].saturating_sub(panel::STATUS_HEIGHT)].map(|side| side.max(1));
        let (picture, lens) = self.renderer.draw(&frame(session, &self.scene.0, self.shows_overlay), room);
        let corner = [0, 1].map(|axis| room[axis].saturating_sub(picture.size()[axis]) / 2);
        self.lens = Lens { origin: [0, 1].map(|axis| lens.origin[axis] - f64::from(corner[axis]) / lens.zoom), ..lens };
        let mut canvas = Canvas::new(size, panel::BACK);
        canvas.paste(&picture, corner, picture.size());
        if let Some(refusal) = &session.refusal {
            panel::draw_error(&mut canvas, width, "The saved source is not in use; the old code plays on.", refusal);
        } else if let Some(error) = &session.failure {
            panel::draw_error(
                &mut canvas,
                width,
                "The game has stopped. Save a fix to go on, or rewind with F6.",
                &error.render(false),
            );
        }
        if self.shows_panel {
            self.rows = self.panel_rows(session);
            let fitting = room[1].saturating_sub(panel::TOP) / panel::LINE;
            self.scrolled = self.scrolled.min(self.rows.len().saturating_sub(fitting as usize));
            let tabs = [("Why", !self.shows_fields), ("Fields", self.shows_fields)];
            panel::draw_panel(&mut canvas, tabs, &self.rows[self.scrolled..], self.pointed_row().flatten());
        }
        session.news.take().into_iter().for_each(|news| self.say(news, MARK));
        panel::draw_status(&mut canvas, &self.status(session));
        canvas
    }

    fn command(&mut self, key: Key, session: &mut Session) {
        match key {
            Key::F1 => self.shows_panel ^= true,
            Key::F2 => self.shows_overlay ^= true,
            Key::F3 => {
                self.sketch(session);
                let figures = &self.scene.0.figures[1..];
                let any_state = figures.iter().any(|figure| figure.state.is_some());
                let choices =
                    figures.iter().filter(|figure| figure.state.is_some() || !any_state).map(|figure| figure.entity);
                let next = choices.clone().skip_while(|&entity| Some(entity) != session.selected).nth(1);
                session.selected = next.or(choices.clone().next());
            }
            Key::F4 => (self.shows_fields, self.scrolled) = (!self.shows_fields, 0),
            Key::F5 => self.is_paused ^= true,
            Key::F7 | Key::F8 => {
                (self.is_paused, self.nudges) = (true, self.nudges + if key == Key::F7 { -1 } else { 1 })
            }
            _ if session.selected.is_none() => self.say("Select an entity first: F3, or Ctrl-click".into(), BAD),
            _ => self.editing = Some(String::new()),
        }
    }

    fn edit(&mut self, key: Key, session: &mut Session) {
        let (Some(line), Some(entity)) = (&mut self.editing, session.selected) else { return self.editing = None };
        match key {
            Key::Backspace => drop(line.pop()),
            Key::Escape => self.editing = None,
            Key::Enter | Key::NumPadEnter => {
                let (line, inspected) = (line.clone(), inspect(session, entity));
                let action = super::edit::parse(&line, entity, &session.sim, &knobs(&inspected));
                match action.and_then(|action| session.edit(&action)) {
                    Ok(()) => {
                        self.editing = None;
                        self.say(format!("set {line}"), MARK);
                    }
                    Err(message) => self.say(message, BAD),
                }
            }
            _ => {}
        }
    }

    fn press(&mut self, code: i32, down: bool) {
        if self.held.insert(code, down).unwrap_or(false) != down {
            self.unsent.push((code, down));
        }
    }

    fn pick(&mut self, session: &mut Session) {
        self.sketch(session);
        let distance = |figure: &Figure| {
            let ([x, y], pointer) = (self.lens.to_screen(figure.center()?), self.pointer?);
            Some(((x - pointer[0]).hypot(y - pointer[1]), figure.entity)).filter(|found| found.0 <= REACH)
        };
        session.selected =
            self.scene.0.figures.iter().filter_map(distance).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1);
    }

    fn click_panel(&mut self, row: Option<usize>) {
        match row {
            Some(row) => self.editing = self.rows.get(self.scrolled + row).and_then(|row| row.edit.clone()),
            None => self.shows_fields = self.pointer.is_some_and(|[x, _]| x as u32 + panel::WIDTH / 2 >= self.size[0]),
        }
    }

    /// When the pointer is over the panel: which of the rows in sight, or `None` for the tabs.
    fn pointed_row(&self) -> Option<Option<usize>> {
        let [x, y] = self.pointer?.map(|it| it as u32);
        (self.shows_panel && x + panel::WIDTH >= self.size[0])
            .then(|| Some((y.checked_sub(panel::TOP)? / panel::LINE) as usize))
    }

    fn sketch(&mut self, session: &mut Session) {
        if self.scene.1.replace(session.version) != Some(session.version) {
            self.scene.0.update(&mut session.sim);
        }
    }

    fn panel_rows(&self, session: &mut Session) -> Vec<Row> {
        let Some(entity) = session.selected else {
            let keys = KEYS.iter().map(|(key, job)| Row::new(format!("{key:<7} {job}"), TEXT));
            return keys
                .chain([Row::default(), Row::new("Saving a source file or a map reloads the game.", FAINT)])
                .collect();
        };
        let Some(figure) = self.scene.0.figure(entity) else {
            return vec![Row::new(format!("Entity {} does not exist now. F3 selects another.", entity.0), FAINT)];
        };
        let state = figure.state.as_ref().map_or_else(String::new, |state| format!(": {state}"));
        let (mut rows, inspected) = (vec![Row::new(figure.name() + &state, MARK)], inspect(session, entity));
        if self.shows_fields {
            rows.extend(panel::field_rows(&session.sim, entity, &knobs(&inspected)));
        } else {
            let chapters = session.present().stories.of(entity, inspected.frame).map(AsRef::as_ref);
            rows.extend(
                [&inspected].into_iter().chain(chapters).flat_map(|chapter| panel::note_rows(chapter, inspected.frame)),
            );
        }
        rows
    }

    fn say(&mut self, text: String, color: i32) {
        self.message = (text, color, MESSAGE_TICKS);
    }

    fn status(&self, session: &Session) -> Vec<(String, i32)> {
        let message = (if self.message.2 > 0 { self.message.0.clone() } else { String::new() }, self.message.1);
        if let Some(line) = &self.editing {
            let hint = ("Enter sets it; Escape cancels".into(), FAINT);
            return vec![
                (format!("> {line}_"), TEXT),
                if message.1 == BAD && self.message.2 > 0 { message } else { hint },
            ];
        }
        let mode = match () {
            _ if session.failure.is_some() => ("stopped", BAD),
            _ if self.is_rewinding => ("rewinding", MARK),
            _ if self.is_paused => ("paused", MARK),
            _ => (if session.is_recording() { "recording" } else { "playing" }, ACTIVE),
        };
        let hint = ("F1 panel  F2 overlay  F3 select  F4 tab  F5 pause  F6 rewind  F7/F8 step  F9 edit".into(), FAINT);
        let frame = (format!("frame {:<5}", session.frame - 1), TEXT);
        vec![(format!("{:<9}", mode.0), mode.1), frame, if self.message.2 > 0 { message } else { hint }]
    }
}

fn frame<'f>(session: &'f Session, scene: &'f Scene, overlay: bool) -> Frame<'f> {
    let drawn = render::screen_of(&session.sim).map(|size| (session.present().draws.as_slice(), size));
    Frame { drawn, scene, overlay, selected: session.selected }
}

fn inspect(session: &mut Session, entity: Entity) -> Chapter {
    Chapter::inspected(session.frame - 1, session.sim.inspect(entity))
}

fn knobs(inspected: &Chapter) -> Vec<&Note> {
    inspected.topics.values().flatten().filter(|note| note.is_knob).collect()
}
