//! Decodes tile layers and paints them into one map of glyphs.

use std::io::Read;

use base64::Engine;
use ludic_kernels::tiles::TileMap;

use super::Leaf;
use super::document::{Document, Layer};
use super::tilesets::{Tilesets, unflipped};
use crate::source::Source;
use crate::{MapError, WALL, checked_size};

/// The map, and the tile of Tiled's at which it starts: (0, 0) unless an infinite map has tiles
/// above or to the left of that. A wall stays a wall whatever other layers draw over it.
pub fn paint(
    source: &Source,
    map: &Document,
    leaves: &[Leaf],
    tilesets: &Tilesets,
) -> Result<(TileMap, [i64; 2]), MapError> {
    let (mut low, mut high) = ([0, 0], [map.width, map.height]);
    if map.infinite {
        high = high.map(|side| side.clamp(1, TileMap::MAX_SIDE.into()));
        each_tile(source, map, leaves, |_, at, _| {
            low = [low[0].min(at[0]), low[1].min(at[1])];
            high = [high[0].max(at[0] + 1), high[1].max(at[1] + 1)];
        })?;
    }
    let [width, height] =
        checked_size(high[0] - low[0], high[1] - low[1]).map_err(|cause| source.error("map size", cause))?;
    let mut glyphs = vec![u16::from(b' '); (width * height) as usize];
    each_tile(source, map, leaves, |leaf, [x, y], gid| {
        let painted = &mut glyphs[((y - low[1]) * i64::from(width) + x - low[0]) as usize];
        let (glyph, solid) = tilesets.meaning(gid).map_or((None, false), |meaning| (meaning.glyph, meaning.solid));
        if solid || leaf.is_walls {
            *painted = glyph.unwrap_or(WALL);
        } else if *painted != WALL {
            *painted = glyph.unwrap_or(*painted);
        }
    })?;
    Ok((TileMap::from_glyphs(width, height, glyphs), low))
}

/// Visits every tile that is not empty, bottom layer first.
fn each_tile(
    source: &Source,
    map: &Document,
    leaves: &[Leaf],
    mut visit: impl FnMut(&Leaf, [i64; 2], u32),
) -> Result<(), MapError> {
    for leaf in leaves {
        let layer = leaf.layer;
        let mut block = |data: &Option<String>, [x, y]: [i64; 2], width: i64, height: i64| {
            let Some(data) = data else { return Ok(()) };
            let gids = checked_size(width, height).and_then(|size| decode(layer, data, size));
            let gids = gids.map_err(|cause| source.error(format!("layer `{}`", layer.name), cause))?;
            for (&gid, index) in gids.iter().zip(0..).filter(|tile| unflipped(*tile.0) != 0) {
                visit(leaf, [x + index % width, y + index / width], gid);
            }
            Ok(())
        };
        if map.infinite && (!layer.chunks.is_empty() || layer.data.as_ref().is_none_or(|data| data.trim().is_empty())) {
            for chunk in &layer.chunks {
                block(&chunk.data, [chunk.x.into(), chunk.y.into()], chunk.width.into(), chunk.height.into())?;
            }
        } else if layer.chunks.is_empty() {
            block(&layer.data, [0, 0], map.width, map.height)?;
        } else {
            return Err(source.error(format!("layer `{}`", layer.name), "it has chunks, but the map is not infinite"));
        }
    }
    Ok(())
}

fn decode(layer: &Layer, data: &str, [width, height]: [u32; 2]) -> Result<Vec<u32>, String> {
    let wanted = (width * height) as usize;
    let gids: Vec<u32> = match layer.encoding.to_ascii_lowercase().as_str() {
        "" | "csv" => {
            let numbers = data.split([',', '\n']).map(str::trim).filter(|number| !number.is_empty());
            let gid = |number: &str| number.parse().map_err(|_| format!("`{number}` is not a tile's number"));
            numbers.take(wanted + 1).map(gid).collect::<Result<_, _>>()?
        }
        "base64" => {
            let text: String = data.split_whitespace().collect();
            let packed = base64::prelude::BASE64_STANDARD.decode(text);
            let packed = packed.map_err(|error| format!("its base64 is damaged: {error}"))?;
            let bytes = unpack(&layer.compression, &packed, 4 * (wanted as u64 + 1))?;
            bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
        }
        other => return Err(format!("`{other}` is not one of Tiled's encodings")),
    };
    match gids.len() {
        found if found < wanted => Err(format!("it has {found} tiles, but {width} × {height} needs {wanted}")),
        found if found > wanted => Err(format!("it has more tiles than the {wanted} of {width} × {height}")),
        _ => Ok(gids),
    }
}

fn unpack(compression: &str, packed: &[u8], most: u64) -> Result<Vec<u8>, String> {
    let damaged = |error| format!("its {compression} data is damaged: {error}");
    let reader: Box<dyn Read> = match compression.to_ascii_lowercase().as_str() {
        "" => Box::new(packed),
        "gzip" => Box::new(flate2::bufread::GzDecoder::new(packed)),
        "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        "zstd" => Box::new(zstd::Decoder::with_buffer(packed).map_err(damaged)?),
        _ => return Err(format!("`{compression}` is not one of Tiled's compressions")),
    };
    let mut bytes = Vec::new();
    reader.take(most).read_to_end(&mut bytes).map_err(damaged)?;
    Ok(bytes)
}
