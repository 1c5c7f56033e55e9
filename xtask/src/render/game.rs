//! A game's own draw list, pixel for pixel.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use ludic::Draw;
use tiny_skia::{Pixmap, PixmapPaint, Transform};

use super::canvas::{Canvas, SMALL};
use crate::scene::color_for;

/// The pictures that `Screen.sprite` names: PNG files in the game's folder.
pub struct Sprites {
    folder: PathBuf,
    loaded: HashMap<String, Option<Pixmap>>,
}

/// The side of the box that stands in for a missing picture.
const STAND_IN: i64 = 16;

pub fn draw(draws: &[Draw], size: [u32; 2], sprites: &mut Sprites) -> Canvas {
    let (mut canvas, mut camera) = (Canvas::new(size, 0), [0, 0]);
    for draw in draws {
        let at = |x: i32, y: i32| [i64::from(x) - camera[0], i64::from(y) - camera[1]];
        match *draw {
            Draw::Clear { color } => canvas.clear(color),
            Draw::Camera { x, y } => camera = [x.into(), y.into()],
            Draw::Rectangle { x, y, width, height, color, filled } => {
                let area = [at(x, y)[0], at(x, y)[1], width.into(), height.into()];
                if filled { canvas.fill_rectangle(area, color) } else { canvas.outline_rectangle(area, color) }
            }
            Draw::Line { x0, y0, x1, y1, color } => line(&mut canvas, at(x0, y0), at(x1, y1), color),
            Draw::Circle { x, y, radius, color, filled } => circle(&mut canvas, at(x, y), radius.into(), color, filled),
            Draw::Text { x, y, ref text, color, scale } => canvas.text(at(x, y), text, SMALL, color, scale.into()),
            Draw::Sprite { ref name, x, y } => sprites.draw(&mut canvas, name, at(x, y)),
        }
    }
    canvas
}

/// Where the screen is in the world. A game that also draws a score does that with the camera back at (0, 0).
pub fn camera(draws: &[Draw]) -> [f64; 2] {
    let moved = |draw: &Draw| match *draw {
        Draw::Camera { x, y } if [x, y] != [0, 0] => Some([x.into(), y.into()]),
        _ => None,
    };
    draws.iter().find_map(moved).unwrap_or_default()
}

impl Sprites {
    pub fn beside(game: &Path) -> Self {
        Self { folder: game.parent().unwrap_or(game).to_owned(), loaded: HashMap::new() }
    }

    fn draw(&mut self, canvas: &mut Canvas, name: &str, [x, y]: [i64; 2]) {
        let load = || {
            let path = PathBuf::from(format!("{}.png", name.trim_end_matches(".png")));
            let stays_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
            stays_inside.then(|| Pixmap::load_png(self.folder.join(path)).ok())?
        };
        match self.loaded.entry(name.to_owned()).or_insert_with(load) {
            Some(picture) => {
                if let (Ok(x), Ok(y)) = (i16::try_from(x), i16::try_from(y)) {
                    let (paint, in_place) = (PixmapPaint::default(), Transform::identity());
                    canvas.0.draw_pixmap(x.into(), y.into(), picture.as_ref(), &paint, in_place, None);
                }
            }
            None => {
                canvas.fill_rectangle([x, y, STAND_IN, STAND_IN], color_for(name));
                canvas.text([x + 2, y + 3], &name.chars().take(2).collect::<String>(), SMALL, 0, 1);
            }
        }
    }
}

/// Both ends are drawn. It walks only the part of its longer axis that is on the screen.
fn line(canvas: &mut Canvas, from: [i64; 2], to: [i64; 2], color: i32) {
    let long = usize::from((to[1] - from[1]).abs() > (to[0] - from[0]).abs());
    let (from, to) = if from[long] <= to[long] { (from, to) } else { (to, from) };
    let slope = (to[1 - long] - from[1 - long]) as f64 / (to[long] - from[long]).max(1) as f64;
    for along in from[long].max(0)..=to[long].min(canvas.size()[long].into()) {
        let mut dot = [1; 4];
        (dot[long], dot[1 - long]) = (along, from[1 - long] + ((along - from[long]) as f64 * slope).round() as i64);
        canvas.fill_rectangle(dot, color);
    }
}

fn circle(canvas: &mut Canvas, [x, y]: [i64; 2], radius: i64, color: i32, filled: bool) {
    // Half the width of the row this far from the middle, or -1 outside.
    let half = |down: i64| if down > radius { -1 } else { (radius * radius + radius - down * down).isqrt() };
    for row in (y - radius).max(0)..=(y + radius).min(canvas.size()[1].into()) {
        let outer = half((row - y).abs());
        let inner = if filled { 0 } else { (half((row - y).abs() + 1) + 1).min(outer) };
        for left in [x - outer, x + inner] {
            canvas.fill_rectangle([left, row, outer - inner + 1, 1], color);
        }
    }
}
