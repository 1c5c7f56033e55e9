//! Tiled's maps. XML and JSON are read into one [`Document`], so a map of either kind can use
//! tilesets and templates of the other, and what a document means is written once.

mod document;
mod layers;
mod objects;
mod tilesets;
mod xml;

use document::{Document, Layer};
use tilesets::Tilesets;

use crate::source::{Source, beside};
use crate::{MapError, MapFile, Open};

pub fn read(source: &Source, open: Open) -> Result<MapFile, MapError> {
    let map = parse(source)?;
    if !map.orientation.eq_ignore_ascii_case("orthogonal") {
        let cause = match map.orientation.as_str() {
            "" => "it is missing, so this is not a Tiled map".to_owned(),
            other => format!("the map is {other}, and only orthogonal maps can be loaded"),
        };
        return Err(source.error("orientation", cause));
    }
    if map.tilewidth != map.tileheight || map.tilewidth == 0 {
        let cause = format!("tiles are {} × {} pixels, and must be square", map.tilewidth, map.tileheight);
        return Err(source.error("tile size", cause));
    }
    let tilesets = Tilesets::load(&source.path, &map.tilesets, open)?;
    let mut leaves = Vec::new();
    flatten(&map.layers, false, [0.0; 2], &mut leaves);
    let (tiles, origin) = layers::paint(source, &map, &leaves, &tilesets)?;
    let origin = origin.map(|tiles| tiles as f64 * f64::from(map.tilewidth));
    let objects = objects::collect(source, &leaves, &tilesets, origin, open)?;
    Ok(MapFile { tiles, tile_size: Some(map.tilewidth), objects })
}

/// A layer, with what the groups around it add.
struct Leaf<'a> {
    layer: &'a Layer,
    is_walls: bool,
    offset: [f64; 2],
}

fn flatten<'a>(layers: &'a [Layer], is_walls: bool, [x, y]: [f64; 2], leaves: &mut Vec<Leaf<'a>>) {
    for layer in layers {
        let is_walls = is_walls || layer.name.trim().eq_ignore_ascii_case("walls");
        let offset = [x + layer.offsetx, y + layer.offsety];
        leaves.push(Leaf { layer, is_walls, offset });
        flatten(&layer.layers, is_walls, offset, leaves);
    }
}

fn parse(source: &Source) -> Result<Document, MapError> {
    if source.text.trim_start().starts_with('<') {
        return xml::parse(source);
    }
    serde_json::from_str(&source.text).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        let cause = error.to_string().replace(&format!(" at line {line} column {column}"), "");
        source.error(format!("line {line}, column {column}"), cause)
    })
}

/// Reads the tileset or template that the file at `from` names at `place`, and gives its path too.
fn follow(from: &str, place: &str, relative: &str, open: Open) -> Result<(String, Document), MapError> {
    let path = beside(from, relative);
    let source = Source::open(&path, open)
        .map_err(|cause| MapError::new(from, place, format!("cannot read `{path}`: {cause}")))?;
    Ok((path, parse(&source)?))
}
