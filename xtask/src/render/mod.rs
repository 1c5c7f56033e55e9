//! Turns a frame into pixels, for `x run --png` and for the window.

pub mod canvas;
mod game;
mod sketch;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ludic::{Draw, Drops, Entity, Options, Program, Settings, Sim};
use ludic_compiler::ir::Phase;

use crate::scene::{self, Scene};
use crate::{discover, disk};
use canvas::Canvas;
use game::Sprites;

#[derive(clap::Args)]
pub struct PngArgs {
    /// Write a picture of the last frame
    #[arg(long, value_name = "OUT")]
    png: Option<PathBuf>,
    /// Draw cones, targets, paths and states on that picture, at twice the size
    #[arg(long, requires = "png")]
    overlay: bool,
}

pub struct Renderer {
    sprites: Sprites,
    /// All that a game without a map has covered so far, so that the picture holds still.
    bounds: Option<[f64; 4]>,
}

/// What there is to draw of one frame.
pub struct Frame<'f> {
    /// The game's own drawing and its screen size, if it has a `Render` handler.
    pub drawn: Option<(&'f [Draw], [u32; 2])>,
    pub scene: &'f Scene,
    pub overlay: bool,
    pub selected: Option<Entity>,
}

/// From world pixels to those of a picture.
#[derive(Clone, Copy)]
pub struct Lens {
    /// The world position of the picture's top-left corner.
    pub origin: [f64; 2],
    pub zoom: f64,
}

/// For a game that draws, but never calls `Screen.size`.
const PLAIN_SCREEN: [i32; 2] = [640, 480];
/// The longest side at which a world that draws nothing is shown.
const LONGEST_SIDE: f64 = 2048.0;

impl PngArgs {
    /// Writes the picture, if one was asked for. `game` is its main file.
    pub fn write(&self, game: &Path, sim: &mut Sim) -> Result<()> {
        let Some(path) = &self.png else { return Ok(()) };
        discover::refuse_source(sim.program(), path)?;
        let draws = sim.draw_list().to_vec();
        let drawn = screen_of(sim).filter(|_| !draws.is_empty()).map(|size| (draws.as_slice(), size));
        let scene = if drawn.is_none() || self.overlay { Scene::of(&mut traced_twin(sim)?) } else { Scene::default() };
        let frame = Frame { drawn, scene: &scene, overlay: self.overlay, selected: None };
        let size = frame.natural_size().map(|side| side << u8::from(self.overlay));
        let (picture, _) = Renderer::new(game).draw(&frame, size);
        disk::replace_file(path, picture.0.encode_png()?)
    }
}

impl Renderer {
    pub fn new(game: &Path) -> Self {
        Self { sprites: Sprites::beside(game), bounds: None }
    }

    /// The largest picture of the frame's own shape that fits in `room`.
    pub fn draw(&mut self, frame: &Frame, room: [u32; 2]) -> (Canvas, Lens) {
        let fit = |size: [f64; 2]| {
            let zoom = (f64::from(room[0]) / size[0]).min(f64::from(room[1]) / size[1]);
            (Canvas::new(size.map(|side| (side * zoom).round() as u32), sketch::FLOOR), zoom)
        };
        let (mut canvas, lens);
        if let Some((draws, size)) = frame.drawn {
            let (blank, zoom) = fit(size.map(f64::from));
            (canvas, lens) = (blank, Lens { origin: game::camera(draws), zoom });
            canvas.paste(&game::draw(draws, size, &mut self.sprites), [0, 0], canvas.size());
        } else {
            let (now, so_far) = (frame.scene.bounds(), self.bounds.filter(|_| frame.scene.map.glyphs.is_empty()));
            let [left, top, right, bottom] = *self.bounds.insert(scene::union(now, so_far.unwrap_or(now)));
            let (blank, zoom) = fit([right - left, bottom - top]);
            (canvas, lens) = (blank, Lens { origin: [left, top], zoom });
            sketch::world(&mut canvas, frame.scene, lens);
        }
        if frame.overlay {
            sketch::overlay(&mut canvas, frame.scene, lens, frame.selected);
        }
        if let Some(figure) = frame.selected.and_then(|entity| frame.scene.figure(entity)) {
            sketch::highlight(&mut canvas, figure, lens);
        }
        (canvas, lens)
    }
}

impl Frame<'_> {
    pub fn natural_size(&self) -> [u32; 2] {
        let [left, top, right, bottom] = self.scene.bounds();
        let zoom = (LONGEST_SIDE / (right - left).max(bottom - top)).min(1.0);
        self.drawn.map_or([right - left, bottom - top].map(|side| (side * zoom).ceil() as u32), |(_, size)| size)
    }
}

impl Lens {
    pub fn to_screen(self, point: [f64; 2]) -> [f32; 2] {
        [0, 1].map(|axis| ((point[axis] - self.origin[axis]) * self.zoom) as f32)
    }

    /// A box on the screen, grown about its middle to at least `least` pixels a side.
    fn area(self, [x, y, width, height]: [f64; 4], least: i64) -> [i64; 4] {
        let [[left, top], [right, bottom]] =
            [[x, y], [x + width, y + height]].map(|at| self.to_screen(at).map(|it| it.round() as i64));
        let [more_x, more_y] = [right - left, bottom - top].map(|side| (least - side).max(0));
        [left - more_x / 2, top - more_y / 2, right - left + more_x, bottom - top + more_y]
    }
}

/// The size of the game's screen, if it has anything in phase `Render`.
pub fn screen_of(sim: &Sim) -> Option<[u32; 2]> {
    let draws = sim.program().ir().schedule.iter().any(|item| item.phase == Phase::Render);
    draws.then(|| sim.screen_size().unwrap_or(PLAIN_SCREEN).map(i32::unsigned_abs))
}

/// The same world under a program that can sketch it, so that the run itself pays nothing for tracing.
fn traced_twin(sim: &mut Sim) -> Result<Sim> {
    let program: Program = sim.program().source().compile(&Settings { trace: true, ..Settings::default() })?;
    let mut twin = Sim::new(&program, Options::default())?;
    twin.load(&sim.save()?, Drops::Allow).context("cannot draw the world")?;
    Ok(twin)
}
