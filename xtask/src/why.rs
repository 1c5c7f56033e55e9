//! `x why`: re-simulates up to one frame of a replay, and prints what one entity's packages say about it.

use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;

use anstyle::{AnsiColor, Style};
use anyhow::{Result, bail};
use indexmap::IndexMap;
use ludic::trace::{Event, Note, Tone, Traced};
use ludic::{Entity, RuntimeError, Settings};
use ludic_replay::{Error, Player};
use serde_json::{Value, json};

use crate::scene::{Figure, Scene};
use crate::simulate::EngineArgs;
use crate::story::{self, Chapter, Repeats, Stories};
use crate::terminal::{self, BAD, GOOD, HEADING, Stream};
use crate::{json, replay};

#[derive(clap::Args)]
pub struct Args {
    /// A file made by `--record`
    replay: PathBuf,
    /// The entity's number, as `print` and `x view` show it
    #[arg(long, value_name = "E", allow_negative_numbers = true)]
    entity: i32,
    /// The frame, counted from 0
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    frame: i32,
    /// How many frames to look back for its last think and its events
    #[arg(long, value_name = "FRAMES", default_value_t = 60)]
    back: u16,
    #[command(flatten)]
    engine: EngineArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

struct Answer {
    scene: Scene,
    chapters: Vec<Rc<Chapter>>,
    /// Each with its frame.
    events: Vec<(i32, Event)>,
    /// The last frame that the entity was there at the start of.
    last_seen: Option<i32>,
    error: Option<RuntimeError>,
}

const BAR_WIDTH: f32 = 10.0;
/// A refusal names this many entities.
const MOST_LISTED: usize = 12;

pub fn run(args: &Args) -> Result<ExitCode> {
    let replay = replay::open(&args.replay)?;
    let player = Player::new(&replay, &Settings { trace: true, ..Settings::default() }, args.engine.options());
    let answer =
        player.and_then(|player| ask(args, player)).map_err(|error| replay::unplayable(&args.replay, error))?;
    let Some(figure) = answer.scene.figure(Entity(args.entity)).filter(|figure| figure.entity != Entity::NONE) else {
        bail!(answer.absence(args));
    };
    if args.json {
        terminal::try_say(answer.json(args, figure));
    } else {
        answer.print(args, figure);
    }
    Ok(ExitCode::SUCCESS)
}

fn ask(args: &Args, mut player: Player) -> Result<Answer, Error> {
    let (frames, entity) = (player.replay().frames(), Entity(args.entity));
    if !frames.contains(&args.frame) {
        return Err(Error::NoSuchFrame { frame: args.frame, frames });
    }
    player.seek(args.frame.saturating_sub(args.back.into()).max(frames.start))?;
    // A first sketch teaches the tracer the names of the game's own actions.
    let mut scene = Scene::of(player.sim_mut());
    player.sim_mut().trace(Traced::Only(vec![entity]));
    let (mut stories, mut repeats, mut events) = (Stories::default(), Repeats::default(), Vec::new());
    let (mut last_seen, mut error) = (None, None);
    for frame in player.frame()..=args.frame {
        last_seen = player.sim().roll_call().iter().any(|living| living.0 == entity).then_some(frame).or(last_seen);
        error = player.step()?.and_then(|played| played.error);
        let news = stories.add(frame, player.sim_mut().take_trace()).into_iter();
        events
            .extend(news.filter(|(subject, event)| repeats.is_news(*subject, event)).map(|(_, event)| (frame, event)));
    }
    scene.update(player.sim_mut());
    let mut chapters: Vec<_> = stories.of(entity, args.frame).cloned().collect();
    if scene.figure(entity).is_some() {
        chapters.insert(0, Rc::new(Chapter::inspected(args.frame, player.sim_mut().inspect(entity))));
    }
    Ok(Answer { scene, chapters, events, last_seen, error })
}

impl Answer {
    fn topics(&self) -> impl Iterator<Item = (i32, &String, &Vec<Note>)> {
        self.chapters
            .iter()
            .flat_map(|chapter| chapter.explanations().map(|(name, notes)| (chapter.frame, name, notes)))
    }

    fn absence(&self, args: &Args) -> String {
        let Args { entity, frame, .. } = args;
        if let Some(last) = self.last_seen {
            return format!("entity {entity} was despawned on frame {last}; ask about frame {} or earlier", last - 1);
        }
        let mut living: Vec<_> = self.scene.figures.iter().skip(1).collect();
        living.sort_by_key(|figure| figure.state.is_none());
        let names: Vec<_> = living.iter().take(MOST_LISTED).map(|figure| figure.name()).collect();
        let others = match living.len() - names.len() {
            _ if names.is_empty() => "no entities".into(),
            0 => names.join(", "),
            more => format!("{} and {more} more", names.join(", ")),
        };
        format!("there is no entity {entity} on frame {frame}; the world has {others}")
    }

    fn print(&self, args: &Args, figure: &Figure) {
        let heading = |text: String| Stream::Out.paint(HEADING, plain(&text));
        let place = figure.center().map_or_else(String::new, |[x, y]| format!(" at ({}, {})", x.floor(), y.floor()));
        let state = figure.state.as_ref().map_or_else(String::new, |state| format!(": {state}"));
        say!("{}", heading(format!("{}{place} after frame {}{state}", figure.name(), args.frame)));
        for (frame, name, notes) in self.topics() {
            let when = if frame == args.frame { String::new() } else { format!(" (frame {frame})") };
            say!("\n{}{when}", heading(name.clone()));
            notes.iter().for_each(|note| terminal::say(line(notes, note)));
        }
        if self.topics().next().is_none() {
            say!("\nNothing explained it in the last {}.", terminal::count(usize::from(args.back) + 1, "frame"));
        }
        if !self.events.is_empty() {
            say!("\n{} (the latest of each kind)", heading("events".into()));
        }
        let kind = |event: &Event| (story::event_name(event).to_owned(), event.vetoes.is_empty());
        let mut latest = IndexMap::new();
        for (frame, event) in &self.events {
            let earlier = latest.shift_remove(&kind(event)).map_or(0, |(_, _, earlier)| earlier + 1);
            latest.insert(kind(event), (frame, event, earlier));
        }
        for (frame, event, earlier) in latest.into_values() {
            let more = if earlier == 0 { String::new() } else { format!(", and {earlier} earlier") };
            say!("  {frame}  {}{more}", plain(&story::event_text(event)));
        }
        self.error.iter().for_each(|error| terminal::report(&error.render(Stream::Err.has_color())));
    }

    fn json(&self, args: &Args, figure: &Figure) -> Value {
        let note = |note: &Note| {
            json!({
                "text": note.text,
                "value": note.value.map(|value| value.to_num::<f64>()),
                "depth": note.depth,
                "tone": story::tone_name(note.tone),
                "by": note.place.as_ref().map(story::place_json),
            })
        };
        let topic = |(frame, name, notes): (_, _, &Vec<Note>)| json!({ "topic": name, "frame": frame, "notes": notes.iter().map(note).collect::<Vec<_>>() });
        let event = |(frame, event): &(i32, Event)| {
            let vetoes: Vec<_> = event.vetoes.iter().map(story::place_json).collect();
            json!({ "frame": frame, "text": event.text, "vetoed_by": vetoes })
        };
        json!({
            "entity": args.entity,
            "model": figure.kind,
            "frame": args.frame,
            "state": figure.state,
            "topics": self.topics().map(topic).collect::<Vec<_>>(),
            "events": self.events.iter().map(event).collect::<Vec<_>>(),
            "errors": self.error.iter().map(json::runtime_error).collect::<Vec<_>>(),
        })
    }
}

fn line(notes: &[Note], note: &Note) -> String {
    let bar = note.value.map_or_else(String::new, |value| {
        let filled = if note.depth == 0 { (story::bar_share(notes, value) * BAR_WIDTH).round() as usize } else { 0 };
        format!("{:.2} {:<2$} ", value.to_num::<f64>(), "#".repeat(filled), BAR_WIDTH as usize)
    });
    let indent = "  ".repeat(note.depth as usize);
    let text = format!("{} {bar}{indent}{}", story::tone_sign(note.tone), plain(&story::note_text(note)));
    let style = match note.tone {
        Tone::Plain => Style::new(),
        Tone::Active => AnsiColor::Cyan.on_default().bold(),
        Tone::Good => GOOD,
        Tone::Bad => BAD,
        Tone::Faint => Style::new().dimmed(),
    };
    Stream::Out.paint(style, text)
}

/// A replay can come from anybody, so its text does not get to control the terminal.
fn plain(text: &str) -> String {
    text.chars()
        .map(|char| if char.is_control() { char.escape_default().collect() } else { char.to_string() })
        .collect()
}
