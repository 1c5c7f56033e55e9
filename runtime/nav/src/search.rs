//! Best-first search over regions: A* toward a goal, or Dijkstra's outward for a flow field.
//! It can stop at a limit and carry on later, settling regions in the same order either way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::mesh::{Link, Mesh, REGION_ID_BITS, RegionId};
use crate::{Body, Point, distance};

#[derive(Default)]
pub struct Search {
    /// By [`Mesh::index`]. An entry counts only if that node names the region, so none is ever wiped.
    slots: Vec<u32>,
    nodes: Vec<Node>,
    /// An estimate above a node's index.
    open: BinaryHeap<Reverse<u64>>,
    settled: u32,
    goal: Option<Goal>,
}

#[derive(Clone, Copy)]
pub struct Goal {
    pub at: Point,
    /// The least that any ground costs.
    pub cheapest: u16,
}

#[derive(Clone, Copy)]
struct Node {
    region: RegionId,
    parent: u32,
    /// Where the best way so far enters the region.
    entry: [i32; 2],
    /// The cost of that way until the region is settled. Then [`SETTLED`] plus its rank, which is 1 for the first.
    score: u64,
}

const SETTLED: u64 = 1 << 63;

impl Node {
    #[inline]
    fn rank(&self) -> Option<u32> {
        (self.score >= SETTLED).then_some(self.score as u32)
    }
}

impl Search {
    pub fn begin(&mut self, mesh: &Mesh, region: RegionId, at: Point, goal: Option<Goal>) {
        if self.slots.len() < mesh.len() {
            self.slots = vec![0; mesh.len() + mesh.len() / 8];
        }
        self.nodes.clear();
        self.open.clear();
        (self.settled, self.goal) = (0, goal);
        self.slots[mesh.index(region)] = 0;
        self.nodes.push(Node { region, parent: 0, entry: at.map(|pixel| pixel as i32), score: 0 });
        self.open.push(Reverse(0));
    }

    /// How many regions the search settles up to and including `wanted`, unless that is past `limit`.
    pub fn reach(&mut self, mesh: &Mesh, body: &Body, wanted: RegionId, limit: u32) -> Option<u32> {
        if let Some(rank) = self.find(mesh, wanted).and_then(|node| self.nodes[node].rank()) {
            return (rank <= limit).then_some(rank);
        }
        while self.settled < limit {
            let node = (self.open.pop()?.0 % (1 << REGION_ID_BITS)) as usize;
            if self.nodes[node].rank().is_none() {
                self.settle(mesh, body, node);
                if self.nodes[node].region == wanted {
                    return Some(self.settled);
                }
            }
        }
        None
    }

    /// The regions from a settled one back to the first, each with the place where it was entered.
    pub fn trail(&self, mesh: &Mesh, from: RegionId) -> impl Iterator<Item = (RegionId, Point)> {
        let back = |&node: &usize| (node != 0).then(|| self.nodes[node].parent as usize);
        let nodes = std::iter::successors(self.find(mesh, from), back).map(|node| &self.nodes[node]);
        nodes.map(|node| (node.region, node.entry.map(i64::from)))
    }

    pub fn bytes(&self) -> usize {
        4 * self.slots.len() + size_of::<Node>() * self.nodes.capacity() + 8 * self.open.capacity()
    }

    #[inline]
    fn find(&self, mesh: &Mesh, region: RegionId) -> Option<usize> {
        let slot = self.slots[mesh.index(region)] as usize;
        self.nodes.get(slot).is_some_and(|node| node.region == region).then_some(slot)
    }

    fn settle(&mut self, mesh: &Mesh, body: &Body, index: usize) {
        self.settled += 1;
        let node = self.nodes[index];
        self.nodes[index].score = SETTLED + u64::from(self.settled);
        let (region, from) = (mesh.region(node.region), node.entry.map(i64::from));
        for link in mesh.links(node.region) {
            let known = self.find(mesh, link.to());
            if known.is_some_and(|other| self.nodes[other].rank().is_some()) {
                continue;
            }
            let entry = self.crossing(body, link, from, region.threshold(body, link)[1]);
            let cost = node.score + weigh(distance(from, entry), region.cost);
            let left = |at| self.goal.map_or(0, |goal| weigh(distance(at, goal.at), goal.cheapest));
            let estimate = cost + left(entry);
            let next =
                Node { region: link.to(), parent: index as u32, entry: entry.map(|pixel| pixel as i32), score: cost };
            let slot = known.unwrap_or(self.nodes.len());
            match self.nodes.get(slot) {
                Some(old) if old.score + left(old.entry.map(i64::from)) <= estimate => continue,
                Some(_) => self.nodes[slot] = next,
                None => {
                    self.slots[mesh.index(link.to())] = slot as u32;
                    self.nodes.push(next);
                }
            }
            self.open.push(Reverse(estimate.min(u64::MAX >> REGION_ID_BITS) << REGION_ID_BITS | slot as u64));
        }
    }

    /// The point of a link that makes the shortest way from `from` on to the goal.
    #[inline]
    fn crossing(&self, body: &Body, link: &Link, from: Point, across: i64) -> Point {
        let (axis, along) = (link.axis(), 1 - link.axis());
        let [low, high] = link.opening(body);
        let aim = self.goal.map_or(from[along], |Goal { at, .. }| {
            let (before, after) = ((across - from[axis]).abs(), (at[axis] - across).abs());
            from[along] + (at[along] - from[along]) * before / (before + after).max(1)
        });
        link.point(across, aim.max(low).min(high))
    }
}

#[inline]
fn weigh(length: u64, cost: u16) -> u64 {
    (length * u64::from(cost)) >> 8
}
