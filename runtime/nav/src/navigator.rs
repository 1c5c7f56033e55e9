//! The searches, and the caches behind them.

use ludic_kernels::tiles::{TileMap, Walls};

use crate::grid::{Grid, GridPath, JumpSearch};
use crate::ground::{BLOCKED, EVEN, Ground};
use crate::mesh::{Mesh, RegionId};
use crate::nearby::{self, Spot};
use crate::recent::Recent;
use crate::search::{Goal, Search};
use crate::taut::{Thread, way_round};
use crate::{Body, Point, distance};

/// Answers requests about any map. It keeps what it builds, and repairs that when the map changes.
#[derive(Default)]
pub struct Navigator {
    meshes: Meshes,
    fields: Recent<(u64, Ground, Body, Point), Search, 16>,
    grids: Recent<Walls, Grid, 4>,
    search: Search,
    jumps: JumpSearch,
    thread: Thread,
    path: Path,
}

/// Who wants to go where. Places are the body's centre, in pixels.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub ground: &'a Ground,
    pub body: Body,
    pub from: [i32; 2],
    pub to: [i32; 2],
    /// The most regions that the search may settle.
    pub limit: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path {
    pub status: Status,
    /// The body's centre at the start, at each corner and at the end.
    pub points: Vec<[i32; 2]>,
    /// The regions that a search from nothing settles to find it.
    pub work: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    Found,
    /// It ends at the reachable place nearest to the goal.
    Partial,
    /// The body cannot be at the start. There are no points.
    #[default]
    Blocked,
    /// The search reached its limit. There are no points.
    Unfinished,
    /// It is the first stretch of a longer way.
    Stretch,
}

impl Navigator {
    /// A short, taut path on which the body overlaps no wall. With no map, the straight line.
    pub fn path(&mut self, map: &TileMap, request: &Request) -> &Path {
        let Self { meshes, search, thread, path, .. } = self;
        if let Some(corner) = request.clipped_corner(map) {
            path.points.clear();
            path.points.extend([request.from, corner, request.to]);
            (path.status, path.work) = (Status::Found, 1);
            return path;
        }
        let Some(trip) = Trip::plan(meshes, map, request, path) else { return path };
        let Trip { mesh, start, end, .. } = trip;
        let inside = |(region, at): (RegionId, Point)| mesh.region(region).clamp(&request.body, at);
        search.begin(mesh, start.0, inside(start), Some(Goal { at: end.1, cheapest: request.ground.cheapest() }));
        if trip.search(search, end.0, path) {
            thread.corridor.clear();
            thread.corridor.extend(search.trail(mesh, end.0).map(|step| step.0));
            thread.corridor.reverse();
            trip.finish(thread, end.1, path);
        }
        path
    }

    /// The way through at most `regions` regions along the flow field that leads to the goal.
    /// Requests with one goal share the field, which grows only as far as they need it.
    pub fn flow(&mut self, map: &TileMap, request: &Request, regions: usize) -> &Path {
        let Self { meshes, fields, thread, path, .. } = self;
        let Some(trip) = Trip::plan(meshes, map, request, path) else { return path };
        let Trip { mesh, start, end, .. } = trip;
        let (field, is_new) = fields.get(&(map.hash(), request.ground.clone(), request.body, end.1));
        if is_new {
            field.begin(mesh, end.0, mesh.region(end.0).clamp(&request.body, end.1), None);
        }
        if trip.search(field, start.0, path) {
            thread.corridor.clear();
            let mut to = end.1;
            for (region, exit) in field.trail(mesh, start.0).take(regions.max(2)) {
                thread.corridor.push(region);
                to = if region == end.0 { end.1 } else { exit };
            }
            if thread.corridor.last() != Some(&end.0) {
                path.status = Status::Stretch;
            }
            trip.finish(thread, to, path);
        }
        path
    }

    /// A shortest 8-way path of tiles that cuts no corner, if there is one.
    pub fn grid_path(&mut self, map: &TileMap, walls: Walls, from: [i32; 2], to: [i32; 2]) -> Option<GridPath> {
        if map.width() == 0 {
            return Some(GridPath::through([from, to], 0));
        }
        let mesh = self.meshes.get(map, &Ground::even(walls), [1, 1]);
        let [start, end] = [from, to].map(|tile| Some(mesh.island(mesh.region_at(tile.map(i64::from))?)));
        if start? != end? {
            return None;
        }
        let grid = self.grids.get(&walls).0;
        grid.repair(map, walls);
        self.jumps.run(grid, from, to)
    }

    /// A place on each tile that the body reaches by walking at most `range` pixels along the axes,
    /// nearest first. Empty with no map.
    pub fn spots(&mut self, map: &TileMap, ground: &Ground, body: Body, from: [i32; 2], range: i32) -> Vec<Spot> {
        nearby::spots(self.meshes.get(map, ground, body.span), &body, from, range)
    }

    /// Builds now the mesh that this body's first request would.
    pub fn prepare(&mut self, map: &TileMap, ground: &Ground, body: Body) {
        self.meshes.get(map, ground, body.span);
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        let searches = self.fields.values().chain([&self.search]).map(Search::bytes);
        let meshes = self.meshes.0.values().map(Mesh::bytes);
        searches.chain(meshes).chain(self.grids.values().map(Grid::bytes)).sum::<usize>() + self.jumps.bytes()
    }
}

impl Request<'_> {
    /// Most short trips only clip one wall. Going round its corner needs no mesh, which is seldom in the cache.
    fn clipped_corner(&self, map: &TileMap) -> Option<[i32; 2]> {
        let Self { ground, body, .. } = self;
        let ends @ [from, to] = [self.from, self.to].map(|center| body.corner(center));
        let (straight, stops) = (distance(from, to), ground.dearer_than(EVEN, map));
        if !ground.is_even() || map.width() == 0 || straight > 16 * SHORT_TRIP * body.tile as u64 || self.limit == 0 {
            return None;
        }
        let obstacle = |a, b| body.obstacle(map, a, b, stops);
        way_round(body, obstacle(from, to)?, ends, straight + straight / 8, obstacle).map(|corner| body.center(corner))
    }
}

/// In tiles.
const SHORT_TRIP: u64 = 12;

#[derive(Default)]
struct Meshes(Recent<(Ground, [i64; 2]), Mesh, 12>);

impl Meshes {
    fn get(&mut self, map: &TileMap, ground: &Ground, span: [i64; 2]) -> &Mesh {
        let mesh = self.0.get(&(ground.clone(), span)).0;
        mesh.repair(map, ground, span);
        mesh
    }
}

/// A request whose ends are known to be joined.
#[derive(Clone, Copy)]
struct Trip<'a> {
    map: &'a TileMap,
    request: &'a Request<'a>,
    mesh: &'a Mesh,
    start: (RegionId, Point),
    end: (RegionId, Point),
}

impl<'a> Trip<'a> {
    /// `None` when `path` already holds the whole answer.
    fn plan(meshes: &'a mut Meshes, map: &'a TileMap, request: &'a Request, path: &mut Path) -> Option<Self> {
        let Request { ground, body, .. } = request;
        path.points.clear();
        (path.status, path.work) = (Status::Blocked, 0);
        if map.width() == 0 {
            path.status = Status::Found;
            path.points.extend([request.from, request.to]);
            path.points.dedup();
            return None;
        }
        let mesh = meshes.get(map, ground, body.span);
        let (from, goal) = (body.corner(request.from), body.corner(request.to));
        let start = mesh.locate(body, from)?;
        let located = mesh.locate(body, goal).filter(|&region| mesh.island(region) == mesh.island(start));
        let end = located.unwrap_or_else(|| mesh.nearest(body, start, goal, &mut path.work));
        // Between two regions a body is wholly inside neither, so the goal may lie a little outside.
        let inside = mesh.region(end).clamp(body, goal);
        let slides = |&to: &Point| body.obstacle(map, inside, to, ground.dearer_than(BLOCKED - 1, map)).is_none();
        let to = [goal, [goal[0], inside[1]], [inside[0], goal[1]]].into_iter().find(slides).unwrap_or(inside);
        path.status = if to == goal { Status::Found } else { Status::Partial };
        Some(Self { map, request, mesh, start: (start, from), end: (end, to) })
    }

    fn search(&self, search: &mut Search, wanted: RegionId, path: &mut Path) -> bool {
        let settled = search.reach(self.mesh, &self.request.body, wanted, self.request.limit);
        path.work = path.work.saturating_add(settled.unwrap_or(self.request.limit));
        if settled.is_none() {
            path.status = Status::Unfinished;
        }
        settled.is_some()
    }

    fn finish(&self, thread: &mut Thread, to: Point, path: &mut Path) {
        let Request { ground, body, .. } = self.request;
        thread.pull(self.map, ground, self.mesh, body, self.start.1, to);
        path.points.extend(thread.corners.iter().map(|&corner| body.center(corner)));
    }
}
