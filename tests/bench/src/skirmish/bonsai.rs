//! The skirmish on hecs and bonsai-bt. The tree is flat, since bonsai clones a nested branch on entering it.

use super::arena::{Arena, TILE};
use super::grid::Grid;
use super::rules::{self, Body, Mind, State};
use super::{Census, Fight};
use anyhow::Result;
use bonsai_bt::{BT, Behavior, Event, RUNNING, Status, UpdateArgs};
use hecs::{Entity, World};
use std::hint::black_box;

type Tree = BT<State, ()>;

/// One NPC in a snapshot.
pub struct Saved(Body, Mind, State, Tree);

pub struct Bonsai {
    world: World,
    npcs: Vec<Entity>,
    arena: Arena,
    grid: Grid,
    frame: u32,
}

impl Bonsai {
    pub fn new(arena: &Arena) -> Self {
        let tree = Tree::new(Behavior::MemorylessSelector(rules::PRIORITIES.map(Behavior::Action).into()), ());
        let mut world = World::new();
        let bundles = arena.spawns.iter().enumerate().map(|(index, spawn)| {
            let (body, mind, state) = rules::components(index, spawn);
            (body, mind, state, tree.clone())
        });
        let npcs = world.spawn_batch(bundles).collect();
        Self { world, npcs, arena: arena.clone(), grid: Grid::new(arena.side * TILE), frame: 0 }
    }

    /// Clones every component out and back in. Nobody spawns or dies, so the order of a query identifies an NPC.
    pub fn snapshot_and_restore(&mut self, buffer: &mut Vec<Saved>) {
        buffer.clear();
        let npcs = self.world.query_mut::<(&Body, &Mind, &State, &Tree)>().into_iter();
        buffer.extend(npcs.map(|(body, mind, state, tree)| Saved(*body, mind.clone(), *state, tree.clone())));

        let npcs = self.world.query_mut::<(&mut Body, &mut Mind, &mut State, &mut Tree)>().into_iter();
        for ((body, mind, state, tree), saved) in npcs.zip(black_box(&*buffer)) {
            (*body, *mind, *state) = (saved.0, saved.1.clone(), saved.2);
            tree.clone_from(&saved.3);
        }
    }
}

impl Fight for Bonsai {
    fn step(&mut self) -> Result<()> {
        let Self { world, npcs, arena, grid, frame } = self;
        for (index, place) in arena.scatter(*frame) {
            world.query_one_mut::<&mut Body>(npcs[index])?.place = place;
        }
        grid.rebuild(world.query_mut::<&Body>().into_iter().map(Body::member));

        let tick = Event::from(UpdateArgs { dt: 0.1 });
        for (body, mind, state, tree) in world.query_mut::<(&Body, &mut Mind, &mut State, &mut Tree)>() {
            if mind.is_due(*frame) {
                mind.scan(body, grid, arena);
                tree.tick(&tick, &mut |leaf, ()| {
                    if !mind.allows(*leaf.action, *state, body) {
                        return (Status::Failure, leaf.dt);
                    }
                    *state = *leaf.action;
                    RUNNING
                });
            }
        }
        for (body, mind, state) in world.query_mut::<(&mut Body, &mut Mind, &State)>() {
            body.advance(mind, *state, grid, arena);
        }
        *frame += 1;
        Ok(())
    }

    fn census(&mut self) -> Result<Census> {
        Ok(rules::census(self.world.query_mut::<&State>()))
    }
}
