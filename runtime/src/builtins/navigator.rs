//! Paths for boxes over the tile map, and 8-way paths of tiles.

use ludic_kernels::math::Fixed;
use ludic_kernels::tiles::Walls;
use ludic_nav::{Body, GridPath, Ground, Request, Terrain};

use super::map::points;
use super::word::{Ints, Points};
use crate::fault::{Outcome, fail};
use crate::sim::{Context, Machine};

/// About how many steps it takes to settle a region or a jump point.
const SETTLING: usize = 60;

super::natives! {
    /// Whether a box of `size` pixels slides between two centres over no wall and no dear ground. `walls` is the two
    /// glyphs that block. `terrain` is a glyph, a cost in 256ths and flags for each kind; `avoid` masks the flags.
    [] fn slides in Navigator(
        context, from: [i32; 2], to: [i32; 2], size: [i32; 2], tile: i32, walls: [i32; 2], terrain: Ints, avoid: i32,
    ) -> bool {
        let (body, ground) = (body_of(tile, size)?, ground(context, walls, terrain, avoid)?);
        let map = context.world().map();
        let slides = body.slides(map, &ground, from, to);
        let far = from[0].abs_diff(to[0]).max(from[1].abs_diff(to[1])) / tile as u32;
        let steps = far.min(map.width().max(map.height())) as usize * (10 + (size[0].max(size[1]).max(0) / tile) as usize);
        context.charge(30 + steps).map(|()| slides)
    }

    /// The corners of a taut path, then one more pair: its status (found, partial, blocked, unfinished or a stretch,
    /// from 0) and the regions searched, which `limit` caps. With `stretch` above 0 it follows the shared flow field to
    /// `to` through that many regions. The other parameters are those of `Navigator.slides`.
    [Allocates, Exclusive] fn search in Navigator(
        context, from: [i32; 2], to: [i32; 2], size: [i32; 2], tile: i32, walls: [i32; 2], terrain: Ints, avoid: i32,
        limit: i32, stretch: i32,
    ) -> Points {
        let (body, ground) = (body_of(tile, size)?, ground(context, walls, terrain, avoid)?);
        let request = Request { ground: &ground, body, from, to, limit: limit.max(0) as u32 };
        let Machine { navigator, world, .. } = context.machine_mut();
        let path = match stretch {
            ..=0 => navigator.path(world.map(), &request),
            regions => navigator.flow(world.map(), &request, regions as usize),
        };
        let summary = [path.status as i32, path.work as i32];
        let list = world.heap.new_list_of(false, 8, path.points.len() + 1, bytemuck::cast_slice(&path.points))?;
        world.heap.elements_mut(list, 8)[8 * path.points.len()..].copy_from_slice(bytemuck::bytes_of(&summary));
        // A field is searched once for all who share it, so each pays a small part.
        let searching = path.work as usize * if stretch > 0 { 1 } else { SETTLING };
        let steps = searching + SETTLING * (5 + path.points.len());
        context.charge(steps).map(|()| Points(list))
    }

    /// Two pairs for each tile within a walk of `range` pixels along the axes, nearest first: the box's centre there,
    /// then the walk's length and 0. The other parameters are those of `Navigator.slides`.
    [Allocates, Exclusive] fn spots in Navigator(
        context, from: [i32; 2], range: i32, size: [i32; 2], tile: i32, walls: [i32; 2], terrain: Ints, avoid: i32,
    ) -> Points {
        let (body, ground) = (body_of(tile, size)?, ground(context, walls, terrain, avoid)?);
        let Machine { navigator, world, .. } = context.machine_mut();
        let spots = navigator.spots(world.map(), &ground, body, from, range);
        points(context, &spots.iter().flat_map(|spot| [spot.at, [spot.walk, 0]]).collect::<Vec<_>>())
    }

    /// Builds now the mesh that the first search for such a box would. It changes no result.
    [Exclusive] fn prepare in Navigator(context, size: [i32; 2], tile: i32, walls: [i32; 2], terrain: Ints, avoid: i32) {
        let (body, ground) = (body_of(tile, size)?, ground(context, walls, terrain, avoid)?);
        let Machine { navigator, world, .. } = context.machine_mut();
        navigator.prepare(world.map(), &ground, body);
        let tiles = world.map().glyphs().len();
        context.charge(tiles)
    }

    /// The tiles of a shortest 8-way path that cuts no corner, both ends included. Empty when there is none.
    [Allocates, Exclusive] fn grid_path in Navigator(context, from: [i32; 2], to: [i32; 2], walls: [i32; 2]) -> Points {
        let Some(path) = find_grid_path(context, from, to, walls)? else { return points(context, &[]) };
        context.world().heap.ensure_room(8 * path.steps().iter().sum::<u64>() as usize)?;
        points(context, &path.tiles().collect::<Vec<_>>())
    }

    /// That path's length in tiles, or -1.
    [Exclusive] fn grid_length in Navigator(context, from: [i32; 2], to: [i32; 2], walls: [i32; 2]) -> Fixed {
        let Some(path) = find_grid_path(context, from, to, walls)? else { return Ok(Fixed::NEG_ONE) };
        match i32::try_from(path.length()) {
            Ok(bits) => Ok(Fixed::from_bits(bits)),
            Err(_) => fail!("the path is {} tiles long, and a `fixed` ends at 32,767; use `Nav.grid_path`", path.length() >> 16),
        }
    }
}

fn find_grid_path(
    context: &mut Context,
    from: [i32; 2],
    to: [i32; 2],
    [wall, also]: [i32; 2],
) -> Outcome<Option<GridPath>> {
    let Machine { navigator, world, .. } = context.machine_mut();
    let path = navigator.grid_path(world.map(), Walls { wall, also }, from, to);
    context.charge(SETTLING * (1 + path.as_ref().map_or(0, GridPath::work))).map(|()| path)
}

#[inline(always)]
fn body_of(tile: i32, size: [i32; 2]) -> Outcome<Body> {
    let [width, height] = size;
    match Body::new(tile, size) {
        Some(body) => Ok(body),
        None if (1..=Body::MAX_TILE).contains(&tile) => {
            fail!(
                "paths are for bodies of up to 64 tiles a side, and {width} by {height} pixels is more at {tile} to a tile"
            )
        }
        None => fail!("paths need tiles of 1 to 4,096 pixels, not {tile}"),
    }
}

#[inline(always)]
fn ground(context: &mut Context, [wall, also]: [i32; 2], terrain: Ints, avoid: i32) -> Outcome<Ground> {
    let walls = Walls { wall, also };
    if terrain.0 == 0 {
        return Ok(Ground::even(walls));
    }
    let kinds = context.world().heap.elements(terrain.0, 4).as_chunks::<12>().0;
    let terrain = kinds.iter().map(|&kind| {
        let [glyph, cost, flags]: [i32; 3] = bytemuck::cast(kind);
        Terrain { glyph: glyph as u16, cost: cost.clamp(0, u16::MAX.into()) as u16, flags: flags as u32 }
    });
    let (ground, steps) = (Ground::new(walls, terrain, avoid as u32), 20 * kinds.len());
    context.charge(steps).map(|()| ground)
}
