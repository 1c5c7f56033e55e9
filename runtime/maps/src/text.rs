//! Maps with a character for each tile: plain text, and the Moving AI benchmarks' format.

use ludic_kernels::tiles::TileMap;

use crate::source::Source;
use crate::{MapError, WALL, checked_size, glyph_of};

pub fn read_plain(source: &Source) -> Result<TileMap, MapError> {
    let rows = rows(source);
    // A space is a glyph too, so trailing ones count only where every row reaches that far.
    let shortest = rows.iter().map(|row| row.chars().count()).min().unwrap_or(0);
    let first = rows.first().map_or(0, |row| row.trim_end().chars().count());
    let size =
        checked_size(shortest.max(first) as i64, rows.len() as i64).map_err(|cause| source.error("line 1", cause))?;
    read_rows(source, &rows, 1, size, glyph_of)
}

pub fn has_moving_ai_header(source: &Source) -> bool {
    source.text.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("type"))
}

/// Whatever cannot be walked onto from open ground becomes a wall.
pub fn read_moving_ai(source: &Source) -> Result<TileMap, MapError> {
    let lines = rows(source);
    let header = lines.iter().position(|line| line.trim().eq_ignore_ascii_case("map"));
    let header = header.ok_or_else(|| source.error("header", "no line says `map`"))?;
    let side = |name: &str| {
        let mut words = lines[..header].iter().flat_map(|line| line.split_whitespace());
        let number = words.find(|word| word.eq_ignore_ascii_case(name)).and_then(|_| words.next()?.parse().ok());
        number.ok_or_else(|| source.error("header", format!("`{name}` and a number of tiles are missing")))
    };
    let size = checked_size(side("width")?, side("height")?).map_err(|cause| source.error("header", cause))?;
    let rows = &lines[header + 1..];
    if rows.len() != size[1] as usize {
        let cause = format!("the map has {} rows, but its header says {}", rows.len(), size[1]);
        return Err(source.error(format!("line {}", lines.len()), cause));
    }
    read_rows(source, rows, header + 2, size, |character| match character.to_ascii_uppercase() {
        '@' | 'O' | 'T' | 'W' | '#' => Ok(WALL),
        open @ ('.' | 'G' | 'S') => glyph_of(open),
        _ => Err(format!("`{character}` is not one of Moving AI's terrains, `.GS@OTW`")),
    })
}

/// The lines, without the blank ones at the end.
fn rows(source: &Source) -> Vec<&str> {
    let mut rows: Vec<&str> = source.text.lines().map(|line| line.trim_end_matches('\r')).collect();
    while rows.pop_if(|row| row.trim().is_empty()).is_some() {}
    rows
}

fn read_rows(
    source: &Source,
    rows: &[&str],
    first_line: usize,
    [width, height]: [u32; 2],
    glyph: impl Fn(char) -> Result<u16, String>,
) -> Result<TileMap, MapError> {
    let mut glyphs = Vec::new();
    for (row, line) in rows.iter().zip(first_line..) {
        let length = row.chars().count().min(row.trim_end().chars().count().max(width as usize));
        if length != width as usize {
            let cause = format!("the row has {length} tiles, but the map is {width} wide");
            return Err(source.error(format!("line {line}"), cause));
        }
        for (character, column) in row.chars().zip(1..=width) {
            glyphs
                .push(glyph(character).map_err(|cause| source.error(format!("line {line}, column {column}"), cause))?);
        }
    }
    Ok(TileMap::from_glyphs(width, height, glyphs))
}
