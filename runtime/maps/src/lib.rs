//! Reads map files: plain text, Moving AI `.map`, and Tiled's `.tmx` and `.tmj`. It does no I/O.

mod source;
mod text;
mod tiled;

use ludic_kernels::tiles::TileMap;
use source::Source;

/// The glyph of a wall in a Tiled or Moving AI map.
pub const WALL: u16 = b'#' as u16;

/// Gives a file's bytes, `None` when there is no such file, or the reason why it cannot be read.
pub type Open<'a> = &'a dyn Fn(&str) -> Result<Option<Vec<u8>>, String>;

/// Reads the map at `path`, and the tilesets and templates that it names. Paths are `/`-separated.
pub fn read(path: &str, open: Open) -> Result<MapFile, MapError> {
    let source = Source::open(path, open).map_err(|cause| MapError::new(path, "", cause))?;
    let tiles = match source.extension().as_str() {
        "tmx" | "tmj" | "xml" | "json" => return tiled::read(&source, open),
        "map" if text::has_moving_ai_header(&source) => text::read_moving_ai(&source)?,
        _ => text::read_plain(&source)?,
    };
    Ok(MapFile { tiles, tile_size: None, objects: Vec::new() })
}

/// What a map file holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MapFile {
    pub tiles: TileMap,
    /// The side of a tile in pixels, when the format has one.
    pub tile_size: Option<u32>,
    /// In the order of the file.
    pub objects: Vec<MapObject>,
}

/// An object of a Tiled map, with what its template and its tile give it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MapObject {
    /// Tiled's number for it.
    pub id: u32,
    pub name: String,
    /// Its `class` or `type`; empty when it has none.
    pub class: String,
    /// The top-left corner, in pixels from the map's.
    pub corner: [i32; 2],
    /// In pixels.
    pub size: [i32; 2],
    /// The vertices of a polyline or polygon, in pixels from the map's top-left corner.
    pub points: Vec<[i32; 2]>,
    /// Sorted by name. The members of a class property are named `Property.member`.
    pub properties: Vec<(String, Value)>,
}

impl MapObject {
    /// How an error names it.
    pub fn place(&self) -> String {
        object_place(self.id, &self.name)
    }
}

/// The value of a custom property.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Number(f64),
    Text(String),
    /// An index into [`MapFile::objects`]. A reference that is unset is left out.
    Object(usize),
}

/// Why a map cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}{place}: {cause}", if place.is_empty() { "" } else { ", " })]
pub struct MapError {
    pub file: String,
    /// A line, a layer or an object; empty when the cause is the file as a whole.
    pub place: String,
    pub cause: String,
}

impl MapError {
    pub fn new(file: &str, place: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { file: file.to_owned(), place: place.into(), cause: cause.into() }
    }
}

fn object_place(id: u32, name: &str) -> String {
    if name.is_empty() { format!("object {id}") } else { format!("object {id} `{name}`") }
}

/// The sides of a map, or why no map has them.
fn checked_size(width: i64, height: i64) -> Result<[u32; 2], String> {
    let most = TileMap::MAX_SIDE;
    if width < 1 || height < 1 {
        Err(format!("the map is {width} × {height} tiles, and needs at least one"))
    } else if width.max(height) > i64::from(most) {
        Err(format!("the map is {width} × {height} tiles, past the limit of {most} × {most}"))
    } else {
        Ok([width as u32, height as u32])
    }
}

fn glyph_of(character: char) -> Result<u16, String> {
    u16::try_from(u32::from(character)).map_err(|_| format!("`{character}` cannot be a glyph: glyphs end at U+FFFF"))
}
