//! Plays a stretch of a replay with tracing on, and keeps what the page shows of it.

use std::collections::BTreeMap;
use std::ops::Range;

use ludic::trace::{Event, Note, Shape, Traced};
use ludic::{Entity, Sim};
use ludic_replay::{Error, Player};
use serde_json::{Value, json};

use super::tracks::Tracks;
use crate::run::printed;
use crate::scene::{Figure, Scene};
use crate::story::{self, Chapter, Repeats, Stories};
use crate::terminal::Progress;

pub struct Reel {
    tracks: Tracks,
    /// The frames that it holds, which end early if they would make too large a page.
    pub frames: Range<i32>,
    /// The most frames from one sample of fields and explanations to the next.
    pub stride: i32,
    error: Option<String>,
    /// Every entity, if it is empty.
    chosen: Vec<Entity>,
    scene: Scene,
    stories: Stories,
    repeats: Repeats,
    /// How each entity that was there on the last frame looked.
    figures: BTreeMap<i32, Figure>,
}

/// A page holds at most this many frames of single entities.
const MOST_ENTITY_FRAMES: usize = 3_000_000;
/// And about this many samples of an entity's fields and explanations.
const SAMPLES: usize = 40_000;
/// Frames played before the first, so that everybody has thought by then.
const LEAD_IN: i32 = 30;
const WORLD: i32 = Entity::NONE.0;

impl Reel {
    pub fn film(player: &mut Player, frames: Range<i32>, chosen: &[Entity]) -> Result<Self, Error> {
        let mut reel = Self {
            tracks: Tracks::default(),
            frames: frames.clone(),
            stride: 1,
            error: None,
            chosen: chosen.to_vec(),
            scene: Scene::default(),
            stories: Stories::default(),
            repeats: Repeats::default(),
            figures: BTreeMap::new(),
        };
        player.seek((frames.start - LEAD_IN).max(player.replay().frames().start))?;
        player.sim_mut().sketch();
        player.sim_mut().trace(if chosen.is_empty() { Traced::Everybody } else { Traced::Only(chosen.to_vec()) });
        let (progress, mut entity_frames, mut sampled_at) = (Progress::new(frames.len(), "frames"), 0, None);
        for frame in player.frame()..frames.end {
            reel.error = player.step()?.and_then(|played| played.error).map(|error| error.render(false));
            let sim = player.sim_mut();
            let (events, output) = (reel.stories.add(frame, sim.take_trace()), sim.take_output());
            if frame < frames.start {
                continue;
            }
            reel.log(frame, events, output.into_iter().filter_map(printed));
            let count = if chosen.is_empty() { sim.roll_call().len() } else { chosen.len() };
            let stride = (count * frames.len()).min(MOST_ENTITY_FRAMES).div_ceil(SAMPLES).max(1) as i32;
            entity_frames += count + 1;
            let is_last = frame + 1 == frames.end || entity_frames > MOST_ENTITY_FRAMES;
            let samples = is_last || sampled_at.is_none_or(|last| frame - last >= stride);
            (reel.stride, sampled_at) = (reel.stride.max(stride), if samples { Some(frame) } else { sampled_at });
            reel.shoot(sim, frame, samples);
            progress.advance();
            if is_last {
                reel.frames.end = frame + 1;
                break;
            }
        }
        Ok(reel)
    }

    /// Whether the entity was there on any frame.
    pub fn has_seen(&self, entity: Entity) -> bool {
        self.tracks.has(entity.0, "kind")
    }

    pub fn finish(self, name: String, bytes: &mut Vec<u8>) -> Value {
        json!({ "name": name, "end": self.frames.end, "error": self.error, "tracks": self.tracks.finish(bytes) })
    }

    fn log(&mut self, frame: i32, events: Vec<(Entity, Event)>, prints: impl Iterator<Item = String>) {
        for (subject, event) in events.into_iter().filter(|(subject, event)| self.repeats.is_news(*subject, event)) {
            let others: Vec<_> = event.entities.iter().filter(|&&it| it != subject).map(|it| it.0).collect();
            self.tracks.push(subject.0, "events", frame, (story::event_text(&event), others, !event.vetoes.is_empty()));
        }
        prints.for_each(|text| self.tracks.push(WORLD, "events", frame, (format!("print: {text}"), [0; 0], false)));
    }

    fn shoot(&mut self, sim: &mut Sim, frame: i32, samples: bool) {
        let mut scene = std::mem::take(&mut self.scene);
        if scene.update(sim) {
            self.tracks.set(WORLD, "rows", frame, scene.rows().count());
            for (y, row) in scene.rows().enumerate() {
                self.tracks.set(WORLD, &format!("row {y}"), frame, String::from_utf16_lossy(row));
            }
        }
        self.tracks.set(WORLD, "tiles", frame, (scene.tile, &scene.tiles));
        let mut before = std::mem::take(&mut self.figures);
        for figure in scene.figures.drain(..) {
            let entity = figure.entity;
            if entity == Entity::NONE || self.chosen.is_empty() || self.chosen.contains(&entity) {
                let old = before.remove(&entity.0);
                self.draw(&figure, old.as_ref(), frame);
                // The frame on which an entity turns to something else is the one that people ask about.
                let has_turned = old.is_none_or(|old| old.state != figure.state);
                if entity != Entity::NONE && (samples || has_turned) {
                    self.sample(
                        sim,
                        entity,
                        frame,
                        samples || self.stride == 1 || !self.tracks.has(entity.0, "sampled"),
                    );
                }
                self.figures.insert(entity.0, figure);
            }
        }
        for &gone in before.keys() {
            ["kind", "state", "chart "]
                .into_iter()
                .for_each(|prefix| self.tracks.clear_others(gone, prefix, &[], frame));
        }
        self.stories.retain(|entity| self.figures.contains_key(&entity.0));
        self.scene = scene;
    }

    /// What is as it was in `old` is skipped, which is most of it.
    fn draw(&mut self, figure: &Figure, old: Option<&Figure>, frame: i32) {
        let (tracks, entity) = (&mut self.tracks, figure.entity.0);
        if old.is_none_or(|old| (old.color, &old.state) != (figure.color, &figure.state)) {
            tracks.set(entity, "kind", frame, (&figure.kind, figure.color));
            tracks.set(entity, "state", frame, &figure.state);
        }
        if old.is_none_or(|old| old.body != figure.body) {
            tracks.set(entity, "body", frame, figure.body);
        }
        if old.is_none_or(|old| old.shapes != figure.shapes) {
            set_group(tracks, entity, "layer ", frame, layers(figure));
        }
        if old.is_none_or(|old| old.charts != figure.charts) {
            let charts = figure.charts.iter().map(|(name, value)| (format!("chart {name}"), value.to_num::<f32>()));
            set_group(tracks, entity, "chart ", frame, charts);
        }
    }

    fn sample(&mut self, sim: &mut Sim, entity: Entity, frame: i32, with_fields: bool) {
        let told = |chapter: &Chapter| {
            (format!("notes {:05}", chapter.system.map_or(0, |it| it + 1)), (chapter.frame, topics(chapter)))
        };
        let inspected = Chapter::inspected(frame, sim.inspect(entity));
        let chapters = self.stories.of(entity, frame).map(|chapter| told(chapter));
        set_group(&mut self.tracks, entity.0, "notes ", frame, chapters);
        self.tracks.set(entity.0, "inspected", frame, topics(&inspected));
        if with_fields {
            let ir = sim.program().ir();
            let properties = sim.show_fields(entity).into_iter().map(|(property, fields)| {
                let fields: Vec<_> = fields.into_iter().map(|it| (&ir[it.field].name, it.text)).collect();
                (format!("fields {}", ir[property].name), fields)
            });
            set_group(&mut self.tracks, entity.0, "fields ", frame, properties);
            self.tracks.set(entity.0, "sampled", frame, frame);
        }
    }
}

/// Sets some of the tracks that start with `prefix`, and clears the rest.
fn set_group<T: serde::Serialize>(
    tracks: &mut Tracks,
    entity: i32,
    prefix: &str,
    frame: i32,
    values: impl IntoIterator<Item = (String, T)>,
) {
    let mut names = Vec::new();
    for (name, value) in values {
        tracks.set(entity, &name, frame, value);
        names.push(name);
    }
    tracks.clear_others(entity, prefix, &names, frame);
}

/// The kind, colour and numbers of each shape, by the name of its layer's track.
fn layers(figure: &Figure) -> BTreeMap<String, Vec<impl serde::Serialize>> {
    let mut layers = BTreeMap::<_, Vec<_>>::new();
    for (layer, color, shape) in &figure.shapes {
        let (kind, numbers) = match *shape {
            Shape::Cone { range, angle, width } => ("cone", vec![range, angle, width]),
            Shape::Circle { center: [x, y], radius } => ("circle", vec![x, y, radius]),
            Shape::Path(ref points) => ("path", points.concat()),
        };
        layers.entry(format!("layer {layer}")).or_default().push((kind, format!("{color:x}"), numbers));
    }
    layers
}

/// Each topic's name, and for each of its notes the text, depth, tone and value.
fn topics(chapter: &Chapter) -> Value {
    let note = |note: &Note| {
        let value = note.value.map(|value| format!("{:.2}", value.to_num::<f64>()));
        json!([story::note_text(note), note.depth, story::tone_name(note.tone), value])
    };
    chapter.explanations().map(|(name, notes)| json!([name, notes.iter().map(note).collect::<Value>()])).collect()
}
