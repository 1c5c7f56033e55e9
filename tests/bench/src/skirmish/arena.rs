//! The world that every side fights in. `skirmish.ludic` makes the same one from the same dice.

use glam::{IVec2, Vec2};

/// Pixels to a tile.
pub const TILE: i32 = 16;
/// In the scattered variant, a tenth of the NPCs move every this many frames.
const SCATTER_PERIOD: u32 = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variant {
    Settled,
    Scattered,
}

#[derive(Clone)]
pub struct Arena {
    pub variant: Variant,
    /// Tiles to a side.
    pub side: i32,
    /// Row by row.
    pub walls: Vec<bool>,
    pub spawns: Vec<Spawn>,
    dice: Dice,
}

#[derive(Clone, Copy)]
pub struct Spawn {
    pub place: IVec2,
    pub degrees: i32,
    pub faction: u8,
    pub hp: i32,
}

impl Arena {
    /// A tenth of the tiles are walls, there is an NPC to every nine tiles, and a tenth of the NPCs are badly hurt.
    pub fn generate(npcs: u32, variant: Variant) -> Self {
        let mut dice = Dice(2026);
        let side = (npcs as i32 * 9).isqrt();
        let walls = (0..side * side).map(|_| dice.below(10) == 0).collect();
        let mut arena = Self { variant, side, walls, spawns: Vec::new(), dice };
        arena.spawns = (0..npcs).map(|index| arena.roll_spawn(index)).collect();
        arena
    }

    /// Which NPCs, by index, go where at the start of `frame`.
    pub fn scatter(&mut self, frame: u32) -> impl Iterator<Item = (usize, Vec2)> {
        let due = self.variant == Variant::Scattered && frame > 0 && frame.is_multiple_of(SCATTER_PERIOD);
        let end = if due { self.spawns.len() } else { 0 };
        ((frame / SCATTER_PERIOD % 10) as usize..end).step_by(10).map(|index| (index, self.open_place().as_vec2()))
    }

    /// Whether a body cannot be at this pixel. Outside the map is wall.
    pub fn blocks(&self, place: Vec2) -> bool {
        let size = (self.side * TILE) as f32;
        place.x < 0.0 || place.y < 0.0 || place.x >= size || place.y >= size || self.is_wall(tile_of(place))
    }

    /// Whether Bresenham's line between the tiles of two pixels meets no wall.
    pub fn line_of_sight(&self, from: Vec2, to: Vec2) -> bool {
        let (mut tile, end) = (tile_of(from), tile_of(to));
        let (span, step) = ((end - tile).abs(), (end - tile).signum());
        let mut error = span.x - span.y;
        while tile != end {
            let doubled = error * 2;
            if doubled > -span.y {
                error -= span.y;
                tile.x += step.x;
            }
            if doubled < span.x {
                error += span.x;
                tile.y += step.y;
            }
            if self.is_wall(tile) {
                return false;
            }
        }
        true
    }

    fn is_wall(&self, tile: IVec2) -> bool {
        self.walls[(tile.y * self.side + tile.x) as usize]
    }

    fn roll_spawn(&mut self, index: u32) -> Spawn {
        Spawn {
            place: self.open_place(),
            degrees: self.dice.below(360),
            faction: (index % 2) as u8,
            hp: if self.dice.below(10) == 0 { 10 } else { 100 },
        }
    }

    fn open_place(&mut self) -> IVec2 {
        loop {
            let place = IVec2::new(self.dice.below(self.side * TILE), self.dice.below(self.side * TILE));
            if !self.is_wall(place / TILE) {
                return place;
            }
        }
    }
}

fn tile_of(place: Vec2) -> IVec2 {
    (place / TILE as f32).as_ivec2()
}

/// A linear congruential generator, small enough to repeat in Ludic.
#[derive(Clone)]
pub struct Dice(pub u32);

impl Dice {
    pub fn below(&mut self, limit: i32) -> i32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 >> 8) as i32 % limit
    }
}
