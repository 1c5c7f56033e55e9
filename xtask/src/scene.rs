//! A world as its own packages sketch it: bodies, states, shapes and charts.

use ludic::image::Map;
use ludic::trace::{Mark, Shape};
use ludic::{Entity, Fixed, Sim};

#[derive(Default)]
pub struct Scene {
    pub map: Map,
    /// The side of a tile in pixels.
    pub tile: i32,
    /// Glyphs and their colours.
    pub tiles: Vec<(i32, i32)>,
    /// The world itself, and then every living entity by slot.
    pub figures: Vec<Figure>,
}

pub struct Figure {
    pub entity: Entity,
    /// Its model, or `entity`.
    pub kind: String,
    /// `x`, `y`, width and height. Both sides are 0 for a dot.
    pub body: Option<[i32; 4]>,
    pub color: i32,
    pub state: Option<String>,
    /// Layer, colour and shape.
    pub shapes: Vec<(String, i32, Shape)>,
    pub charts: Vec<(String, Fixed)>,
}

/// Okabe and Ito's colours, which colour-blind people can tell apart.
const PALETTE: [i32; 5] = [0x56b4e9, 0xe69f00, 0x009e73, 0xcc79a7, 0xf0e442];
/// For a game whose packages say nothing about the map.
const PLAIN_TILE: i32 = 16;
const PLAIN_WALL: (i32, i32) = ('#' as i32, 0x465072);

impl Scene {
    pub fn of(sim: &mut Sim) -> Self {
        let mut scene = Self::default();
        scene.update(sim);
        scene
    }

    /// Tells whether the map has changed.
    pub fn update(&mut self, sim: &mut Sim) -> bool {
        let everybody = [(Entity::NONE, Some("world"))].into_iter().chain(sim.roll_call());
        self.figures = everybody.map(|(entity, model)| Figure::new(entity, model.unwrap_or("entity"))).collect();
        (self.tile, self.tiles) = (PLAIN_TILE, Vec::new());
        for record in sim.sketch() {
            let Some(index) = self.index_of(record.entity) else { continue };
            let figure = &mut self.figures[index];
            match record.mark {
                Mark::Body(body) => figure.body = Some(body),
                Mark::Tint(color) => figure.color = color,
                Mark::State(state) => figure.state = Some(state),
                Mark::Shape { layer, color, shape } => figure.shapes.push((layer, color, shape)),
                Mark::Chart { name, value } => figure.charts.push((name, value)),
                Mark::Tiles { size, glyph, color } => {
                    self.tile = size.max(1);
                    self.tiles.push((glyph, color));
                }
                Mark::Note(_) | Mark::Event(_) => {}
            }
        }
        if self.tiles.is_empty() {
            self.tiles.push(PLAIN_WALL);
        }
        sim.map_if_changed(&self.map).map(|map| self.map = map).is_some()
    }

    pub fn figure(&self, entity: Entity) -> Option<&Figure> {
        Some(&self.figures[self.index_of(entity)?])
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u16]> {
        self.map.glyphs.chunks(self.map.width.max(1) as usize)
    }

    /// Left, top, right and bottom of the map, or without one, of the bodies and a margin.
    pub fn bounds(&self) -> [f64; 4] {
        if !self.map.glyphs.is_empty() {
            let tile = f64::from(self.tile);
            return [0.0, 0.0, f64::from(self.map.width) * tile, self.rows().count() as f64 * tile];
        }
        let around = |[x, y]: [f64; 2]| [x - 80.0, y - 60.0, x + 80.0, y + 60.0];
        self.figures.iter().filter_map(Figure::center).map(around).reduce(union).unwrap_or([0.0, 0.0, 320.0, 240.0])
    }

    fn index_of(&self, entity: Entity) -> Option<usize> {
        let rank = |entity: Entity| (entity != Entity::NONE).then(|| entity.slot());
        let index = self.figures.binary_search_by_key(&rank(entity), |figure| rank(figure.entity)).ok()?;
        (self.figures[index].entity == entity).then_some(index)
    }
}

impl Figure {
    fn new(entity: Entity, kind: &str) -> Self {
        let (kind, color) = (kind.to_owned(), color_for(kind));
        Self { entity, kind, body: None, color, state: None, shapes: Vec::new(), charts: Vec::new() }
    }

    /// Such as `Guard 4`.
    pub fn name(&self) -> String {
        format!("{} {}", self.kind, self.entity.0)
    }

    pub fn center(&self) -> Option<[f64; 2]> {
        let [x, y, width, height] = self.body?.map(f64::from);
        Some([x + width / 2.0, y + height / 2.0])
    }
}

/// A name always gets the same colour.
pub fn color_for(name: &str) -> i32 {
    PALETTE[name.bytes().map(usize::from).sum::<usize>() % PALETTE.len()]
}

/// The least bounds that hold both.
pub fn union(a: [f64; 4], b: [f64; 4]) -> [f64; 4] {
    [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
}
