//! What a tile's number stands for.

use std::collections::BTreeMap;

use super::document::{Document, Tile, values};
use super::follow;
use crate::{MapError, Open, Value, glyph_of};

/// The tilesets of one map or template.
#[derive(Default)]
pub struct Tilesets {
    /// By global number. Only tiles with a class or properties are listed.
    tiles: BTreeMap<u32, Meaning>,
    /// By each tileset's first global number.
    anchors: BTreeMap<u32, [f64; 2]>,
}

pub struct Meaning {
    pub tile: Tile,
    pub glyph: Option<u16>,
    pub solid: bool,
}

/// A tile's number without the four bits that flip and turn it.
pub fn unflipped(gid: u32) -> u32 {
    gid & 0x0fff_ffff
}

impl Tilesets {
    pub fn load<'a>(from: &str, list: impl IntoIterator<Item = &'a Document>, open: Open) -> Result<Self, MapError> {
        let mut tilesets = Self::default();
        for (entry, number) in list.into_iter().zip(1..) {
            let place = format!("tileset {number}");
            let external = entry.source.as_ref().map(|source| follow(from, &place, source, open)).transpose()?;
            let (path, tileset) = external.as_ref().map_or((from, entry), |(path, tileset)| (path, tileset));
            tilesets.anchors.insert(entry.firstgid, anchor(&tileset.objectalignment));
            for tile in &tileset.tiles {
                let meaning = meaning(tile).map_err(|cause| MapError::new(path, format!("tile {}", tile.id), cause))?;
                tilesets.tiles.insert(entry.firstgid.saturating_add(tile.id), meaning);
            }
        }
        Ok(tilesets)
    }

    pub fn meaning(&self, gid: u32) -> Option<&Meaning> {
        self.tiles.get(&unflipped(gid))
    }

    /// The point of a tile object that its `x` and `y` give, in fractions of its size.
    pub fn anchor(&self, gid: u32) -> [f64; 2] {
        self.anchors.range(..=unflipped(gid)).next_back().map_or(anchor(""), |entry| *entry.1)
    }
}

fn meaning(tile: &Tile) -> Result<Meaning, String> {
    let mut meaning = Meaning { tile: tile.clone(), glyph: None, solid: false };
    for (name, value) in values(&tile.properties) {
        match (name.to_ascii_lowercase().as_str(), value) {
            ("glyph", value) => meaning.glyph = glyph(value)?,
            ("solid", Value::Bool(solid)) => meaning.solid = solid,
            ("solid", Value::Number(number)) => meaning.solid = number != 0.0,
            ("solid", Value::Text(text)) => meaning.solid = text == "1" || text.trim().eq_ignore_ascii_case("true"),
            _ => {}
        }
    }
    Ok(meaning)
}

fn glyph(value: Value) -> Result<Option<u16>, String> {
    match value {
        Value::Text(text) if text.chars().count() <= 1 => text.chars().next().map(glyph_of).transpose(),
        Value::Text(text) => Err(format!("its `glyph` is `{text}`, and must be one character")),
        Value::Number(code) if f64::from(code as u16) == code => Ok(Some(code as u16)),
        _ => Err("its `glyph` must be one character, or the number of one".to_owned()),
    }
}

fn anchor(alignment: &str) -> [f64; 2] {
    let along = |low: &str, high: &str| match () {
        () if alignment.contains(low) => 0.0,
        () if alignment.contains(high) => 1.0,
        () => 0.5,
    };
    match alignment {
        "" | "unspecified" => [0.0, 1.0],
        _ => [along("left", "right"), along("top", "bottom")],
    }
}
