//! Far paths on 512 × 512 maps beside the `pathfinding` crate, and crowds that cross such a map.

mod crowds;
mod levels;

use crate::Settings;
use crate::report::{self, Row};
use crate::targets::{Goal, Target};
use crate::timing::{take_turns, timed};
use anyhow::{Context, Result, ensure};
use levels::{Level, SIDE, Tile};
use ludic_kernels::tiles::{TileMap, Walls};
use ludic_nav::{Body, Ground, Navigator, Request, Status};

const PATHS: usize = 100;
const TILE: i32 = 16;
const WALLS: Walls = Walls { wall: '#' as i32, also: -1 };
const PEER: &str = "pathfinding A*";

/// Gives a path's length in tiles.
type Search = fn(&mut Side, [Tile; 2]) -> Option<f64>;

/// The tiles along all the paths, and the milliseconds.
type Round = (f64, f64);

const SIDES: [(&str, Search); 3] = [("Ludic grid", grid), ("Ludic mesh", mesh), (PEER, peer)];

struct Side<'a> {
    name: &'static str,
    search: Search,
    level: &'a Level,
    map: &'a TileMap,
    navigator: Navigator,
}

pub fn run(settings: &Settings) -> Result<Vec<Target>> {
    let mut targets = Vec::new();
    let levels =
        [("rooms", Level::rooms(), 10.0), ("a maze", Level::maze(), 10.0), ("20% walls", Level::scattered(), 2.0)];
    for (name, level, least) in levels {
        let title = format!("{PATHS} far paths, {name}");
        let rows = compare(settings, &level)?;
        report::print(&title, &["paths/s", "mean tiles", "preparation ms", "KiB"], &rows);
        targets.extend(
            SIDES[..2].iter().filter_map(|(side, _)| Target::ratio(&title, &rows, [PEER, side], Goal::AtLeast(least))),
        );
    }
    targets.extend(crowds::run(settings)?);
    Ok(targets)
}

fn compare(settings: &Settings, level: &Level) -> Result<Vec<Row>> {
    let map =
        &TileMap::from_glyphs(SIDE as u32, SIDE as u32, level.text().lines().flat_map(str::encode_utf16).collect());
    let side = |(name, search)| Side { name, search, level, map, navigator: Navigator::default() };
    let mut referee = side(SIDES[0]);
    let trips: Vec<_> = level.far_pairs().filter(|&trip| grid(&mut referee, trip).is_some()).take(PATHS).collect();

    let mut sides: Vec<_> = SIDES.into_iter().filter(|(name, _)| settings.includes(name)).map(side).collect();
    let prepare = |side: &mut Side| Ok(timed(|| (side.search)(side, [trips[0][0]; 2]).context("no path"))?.1);
    let preparations = sides.iter_mut().map(prepare).collect::<Result<Vec<_>>>()?;
    let rounds = take_turns(&mut sides, settings.rounds(), |side| {
        timed(|| trips.iter().map(|&trip| (side.search)(side, trip)).sum::<Option<f64>>().context("no path"))
    })?;

    let shortest: f64 = trips.iter().filter_map(|&trip| grid(&mut referee, trip)).sum();
    let row = |((side, rounds), preparation): ((&Side, Vec<Round>), f64)| {
        let tiles = rounds[0].0;
        ensure!(side.name != PEER || (tiles / shortest - 1.0).abs() < 1e-4, "the grid and its peer disagree");
        let times: crate::timing::Samples = rounds.iter().map(|round| round.1).collect();
        let details = vec![
            format!("{:.0}", PATHS as f64 * 1e3 / times.median()),
            format!("{:.1}", tiles / PATHS as f64),
            format!("{preparation:.1}"),
            (side.navigator.bytes() / 1024).to_string(),
        ];
        Ok(Row { side: side.name, times, details })
    };
    sides.iter().zip(rounds).zip(preparations).map(row).collect()
}

fn grid(side: &mut Side, [from, to]: [Tile; 2]) -> Option<f64> {
    let path = side.navigator.grid_path(side.map, WALLS, from, to)?;
    std::hint::black_box(path.tiles().collect::<Vec<_>>());
    Some(path.length() as f64 / 65536.0)
}

fn mesh(side: &mut Side, trip: [Tile; 2]) -> Option<f64> {
    let [from, to] = trip.map(|tile| tile.map(|at| at * TILE + TILE / 2));
    let request = Request { ground: &Ground::even(WALLS), body: Body::new(TILE, [12, 12])?, from, to, limit: u32::MAX };
    let path = side.navigator.path(side.map, &request);
    let legs =
        path.points.windows(2).map(|leg| f64::from(leg[0][0] - leg[1][0]).hypot(f64::from(leg[0][1] - leg[1][1])));
    (path.status == Status::Found).then(|| legs.sum::<f64>() / f64::from(TILE))
}

/// The same moves as the grid's, with the exact estimate for open ground and no allocation for each node.
fn peer(side: &mut Side, [from, to]: [Tile; 2]) -> Option<f64> {
    const STRAIGHT: u32 = 2378;
    const DIAGONAL: u32 = 3363;
    const STEPS: [Tile; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];
    let level = side.level;
    let successors = |&(x, y): &(i32, i32)| {
        STEPS.into_iter().filter_map(move |[right, down]| {
            let slants = right != 0 && down != 0;
            let beside = || level.is_open([x + right, y]) && level.is_open([x, y + down]);
            let open = level.is_open([x + right, y + down]) && (!slants || beside());
            open.then_some(((x + right, y + down), if slants { DIAGONAL } else { STRAIGHT }))
        })
    };
    let estimate = |&(x, y): &(i32, i32)| {
        let (across, down) = (x.abs_diff(to[0]), y.abs_diff(to[1]));
        across.abs_diff(down) * STRAIGHT + across.min(down) * DIAGONAL
    };
    let (_, cost) = pathfinding::prelude::astar(&from.into(), successors, estimate, |&at| at == to.into())?;
    Some(f64::from(cost) / f64::from(STRAIGHT))
}
