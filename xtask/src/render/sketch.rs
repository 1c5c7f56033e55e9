//! A scene: the map and bodies of a game that draws nothing, and the overlay on any game.

use ludic::Entity;
use ludic::trace::Shape;
use tiny_skia::{Path, PathBuilder};

use super::Lens;
use super::canvas::{Canvas, SMALL, paint};
use crate::scene::{Figure, Scene};

pub const FLOOR: i32 = 0x14161f;
/// For glyphs that no package has given a meaning.
const MARKED_FLOOR: i32 = 0x232738;
/// Past this many figures on the screen, only the selected one has its cone and label.
const MOST_DETAILED: usize = 40;

pub fn world(canvas: &mut Canvas, scene: &Scene, lens: Lens) {
    let tile = f64::from(scene.tile);
    for (y, row) in (0..).map(f64::from).zip(scene.rows()) {
        for (x, &glyph) in (0..).map(f64::from).zip(row).filter(|(_, glyph)| !b" .".map(u16::from).contains(glyph)) {
            let color =
                scene.tiles.iter().find(|known| known.0 == i32::from(glyph)).map_or(MARKED_FLOOR, |known| known.1);
            canvas.fill_rectangle(lens.area([x * tile, y * tile, tile, tile], 1), color);
        }
    }
    for figure in &scene.figures {
        figure.body.into_iter().for_each(|body| canvas.fill_rectangle(lens.area(body.map(f64::from), 4), figure.color));
    }
}

pub fn overlay(canvas: &mut Canvas, scene: &Scene, lens: Lens, selected: Option<Entity>) {
    let [width, height] = canvas.size().map(|side| side as f32);
    let is_shown = |[x, y]: [f32; 2]| (0.0..width).contains(&x) && (0.0..height).contains(&y);
    let shown = || scene.figures.iter().filter(|figure| figure.center().is_none_or(|at| is_shown(lens.to_screen(at))));
    let is_crowded = shown().filter(|figure| figure.state.is_some()).count() > MOST_DETAILED;
    for figure in shown() {
        let is_selected = Some(figure.entity) == selected;
        let strength = if is_selected { 1.0 } else { 0.5 };
        for (_, color, shape) in &figure.shapes {
            let is_cone = matches!(shape, Shape::Cone { .. });
            if is_cone && is_crowded && !is_selected {
                continue;
            }
            let path = outline(figure, shape, lens);
            if is_cone && is_selected {
                canvas.fill(path.as_ref(), &paint(*color, 0.12));
            }
            canvas.stroke(path.as_ref(), &paint(*color, strength * if is_cone { 0.6 } else { 1.0 }), strength + 0.5);
        }
    }
    let mut labelled: Vec<_> = shown().filter(|figure| !is_crowded || Some(figure.entity) == selected).collect();
    labelled.sort_by_key(|figure| Some(figure.entity) != selected);
    let mut taken = Vec::new();
    for figure in labelled {
        label(canvas, figure, lens, &mut taken);
    }
}

pub fn highlight(canvas: &mut Canvas, figure: &Figure, lens: Lens) {
    if let Some([x, y, width, height]) = figure.body.map(|body| lens.area(body.map(f64::from), 4)) {
        for gap in [3, 4] {
            canvas.outline_rectangle([x - gap, y - gap, width + 2 * gap, height + 2 * gap], 0xffffff);
        }
    }
}

/// It is left out if it would cover one of those that are `taken`.
fn label(canvas: &mut Canvas, figure: &Figure, lens: Lens, taken: &mut Vec<[i64; 4]>) {
    let (Some(body), Some(state)) = (figure.body, &figure.state) else { return };
    let ([x, y, width, _], text) = (lens.area(body.map(f64::from), 4), format!("{} {state}", figure.entity.0));
    let length = text.chars().count() as i64 * i64::from(SMALL.character_size.width);
    let area = [x + (width - length) / 2 - 2, y - 18, length + 4, 12];
    let meets =
        |other: &[i64; 4]| (0..2).all(|i| area[i] < other[i] + other[i + 2] && other[i] < area[i] + area[i + 2]);
    if !taken.iter().any(meets) {
        taken.push(area);
        canvas.fill_rectangle(area, 0x0b0c12);
        canvas.text([area[0] + 2, area[1] + 1], &text, SMALL, 0xe8e8f0, 1);
    }
}

fn outline(figure: &Figure, shape: &Shape, lens: Lens) -> Option<Path> {
    let circle = |center, radius: i32| {
        let [x, y] = lens.to_screen(center);
        PathBuilder::from_circle(x, y, (f64::from(radius) * lens.zoom) as f32)
    };
    let through = |points: &mut dyn Iterator<Item = [f64; 2]>| {
        let (mut path, [x, y]) = (PathBuilder::new(), lens.to_screen(figure.center().or_else(|| points.next())?));
        path.move_to(x, y);
        points.map(|point| lens.to_screen(point)).for_each(|[x, y]| path.line_to(x, y));
        path.finish()
    };
    match *shape {
        Shape::Circle { center, radius } => circle(center.map(f64::from), radius),
        Shape::Path(ref points) => through(&mut points.iter().map(|point| point.map(f64::from))),
        Shape::Cone { range, width: 360.., .. } => circle(figure.center()?, range),
        Shape::Cone { range, angle, width } => {
            let ([x, y], range) = (figure.center()?, f64::from(range));
            let turns =
                (-16..=16).map(|step| (f64::from(angle) + f64::from(width) * f64::from(step) / 32.0).to_radians());
            through(&mut turns.map(|turn| [x + range * turn.cos(), y + range * turn.sin()]).chain([[x, y]]))
        }
    }
}
