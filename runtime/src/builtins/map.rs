//! The tile map, and lines and searches over it.

use std::sync::Arc;

use ludic_kernels::tiles::{self, TileMap, Walls};

use super::word::{Points, Text};
use crate::fault::{Outcome, fail};
use crate::sim::Context;

super::natives! {
    /// Starts a new map of spaces, with sides in tiles.
    [WritesMap] fn blank_map in Core(context, width: i32, height: i32) {
        if width as u32 > TileMap::MAX_SIDE || height as u32 > TileMap::MAX_SIDE {
            fail!("a map's sides are from 0 to 8,192 tiles, not {width} by {height}");
        }
        context.charge(8 * width as usize * height as usize)?;
        context.world_mut().set_map(Arc::new(TileMap::new(width as u32, height as u32, b' '.into())));
        Ok(())
    }

    /// Writes a row from its left end, a glyph for each character.
    [WritesMap] fn row in Map(context, y: i32, text: Text) {
        let world = context.world();
        let glyphs = world.heap.text(text.0).chars().map(|char| tile_glyph(char as i32)).collect::<Outcome<Vec<_>>>()?;
        let (width, height) = (world.map().width(), world.map().height());
        if y as u32 >= height || glyphs.len() > width as usize {
            fail!("row {y}, of {} tiles, does not fit a map of {width} by {height}; `Map.size` sets that", glyphs.len());
        }
        context.charge(20 * glyphs.len())?;
        context.world_mut().edit_map(|map| (0..).zip(glyphs).for_each(|(x, glyph)| _ = map.set(x, y, glyph)));
        Ok(())
    }

    /// Writes one tile. Outside the map it does nothing.
    [WritesMap] fn set in Map(context, x: i32, y: i32, glyph: i32) {
        let glyph = tile_glyph(glyph)?;
        context.world_mut().edit_map(|map| _ = map.set(x, y, glyph));
        Ok(())
    }

    /// Fills the part of a rectangle of tiles that is inside the map.
    [WritesMap] fn rect in Map(context, x: i32, y: i32, width: i32, height: i32, glyph: i32) {
        let (glyph, map) = (tile_glyph(glyph)?, context.world().map());
        context.charge(12 * width.clamp(0, map.width() as i32) as usize * height.clamp(0, map.height() as i32) as usize)?;
        context.world_mut().edit_map(|map| map.fill_rect(x, y, width, height, glyph));
        Ok(())
    }

    /// A number that is the same exactly when the map's content is.
    [] fn version in Map(context) -> i64 {
        Ok(context.world().map().hash() as i64)
    }

    /// Takes an index into the program's maps.
    [WritesMap] fn load_tiles in Core(context, index: i32) {
        let map = Arc::new(context.machine().program.0.maps[index as usize].tiles.clone());
        context.charge(map.glyphs().len())?;
        context.world_mut().set_map(map);
        Ok(())
    }

    /// Whether two tiles see each other. It is symmetric, and never passes between two diagonal walls.
    [] fn line_of_sight in Grid(context, x0: i32, y0: i32, x1: i32, y1: i32, wall: i32, also: i32 = "-1") -> bool {
        context.charge(10 * span([x0, y0], [x1, y1]).min(2 * TileMap::MAX_SIDE as usize))?;
        Ok(context.world().map().line_of_sight([x0, y0], [x1, y1], Walls { wall, also }))
    }

    /// Whether no tile blocks in the rectangle from (x0, y0) to (x1, y1), both included.
    [] fn is_clear in Grid(context, x0: i32, y0: i32, x1: i32, y1: i32, wall: i32, also: i32 = "-1") -> bool {
        let side = |from: i32, to: i32| (from.abs_diff(to).min(TileMap::MAX_SIDE) / 8 + 1) as usize;
        context.charge(10 * side(x0, x1) * side(y0, y1))?;
        Ok(context.world().map().is_clear([x0, y0], [x1, y1], Walls { wall, also }))
    }

    /// The tiles on a straight line, both ends included. With a `wall` glyph, it stops before the first that blocks.
    [Allocates] fn line in Grid(context, x0: i32, y0: i32, x1: i32, y1: i32, wall: i32 = "-1") -> Points {
        context.world().heap.ensure_room(8 * span([x0, y0], [x1, y1]))?;
        let open = |&[x, y]: &[i32; 2]| wall == -1 || !context.world().map().blocked(x, y, Walls { wall, also: -1 });
        let tiles: Vec<_> = tiles::line([x0, y0], [x1, y1]).take_while(open).collect();
        points(context, &tiles)
    }

    /// Every open tile that 4-way steps reach, nearest first.
    [Allocates] fn flood in Grid(context, x: i32, y: i32, wall: i32, also: i32 = "-1") -> Points {
        let reached = context.world().map().flood([x, y], Walls { wall, also });
        points(context, &reached)
    }

    /// A shortest 4-way path with both ends, or an empty list when there is none.
    [Allocates] fn a_star in Grid(context, x0: i32, y0: i32, x1: i32, y1: i32, wall: i32, also: i32 = "-1") -> Points {
        let (path, expanded) = context.world().map().a_star([x0, y0], [x1, y1], Walls { wall, also });
        context.charge(100 * expanded as usize)?;
        points(context, &path)
    }
}

pub fn points(context: &mut Context, points: &[[i32; 2]]) -> Outcome<Points> {
    context.charge(30 * points.len())?;
    context.world().heap.new_list(false, 8, bytemuck::cast_slice(points)).map(Points)
}

fn tile_glyph(glyph: i32) -> Outcome<u16> {
    glyph.try_into().map_err(|_| format!("a glyph is a character from 0 to 65,535, not {glyph}").into())
}

fn span(from: [i32; 2], to: [i32; 2]) -> usize {
    from[0].abs_diff(to[0]) as usize + from[1].abs_diff(to[1]) as usize
}
