//! The references that an `entry` or test holds while frames run beneath it, and the snapshots that it has taken.

use crate::Snapshot;
use crate::fault::{Outcome, fail};
use crate::limits::MAX_MEMORY;
use crate::world::World;

/// A root is a value and a tag. With this tag the value numbers a snapshot; without, it is a heap handle.
pub const SNAPSHOT_ROOT: u32 = 1;

#[derive(Default)]
pub struct Roots {
    /// One for each running function that can step. Generated code holds their addresses.
    frames: Vec<Box<[[u32; 2]]>>,
    snapshots: Vec<Snapshot>,
}

impl Roots {
    pub fn enter(&mut self, count: usize) -> *mut [u32; 2] {
        self.frames.push_mut(vec![[0; 2]; count].into()).as_mut_ptr()
    }

    pub fn leave(&mut self) {
        self.frames.pop();
    }

    pub fn clear(&mut self) {
        self.frames.clear();
        self.snapshots.clear();
    }

    pub fn handles(&mut self) -> impl Iterator<Item = &mut u32> {
        handles(&mut self.frames)
    }

    /// Gives the snapshot's number, from 1. It takes the place of one that no local holds any more.
    pub fn save(&mut self, world: &World) -> Outcome<u32> {
        let mut held = vec![false; self.snapshots.len() + 1];
        let roots = self.frames.iter().flatten().filter(|[_, tag]| *tag == SNAPSHOT_ROOT);
        roots.for_each(|&[number, _]| held[number as usize] = true);
        let index = held[1..].iter().position(|held| !held).unwrap_or(self.snapshots.len());
        if index == self.snapshots.len() {
            if self.snapshots.iter().map(Snapshot::size).sum::<usize>() > MAX_MEMORY {
                fail!("more than 1 GiB of snapshots is live");
            }
            self.snapshots.push(Snapshot::default());
        }
        world.save(&mut self.snapshots[index]);
        Ok(index as u32 + 1)
    }

    pub fn load(&mut self, world: &mut World, number: u32) -> Outcome {
        let Some(snapshot) = self.snapshots.get((number as usize).wrapping_sub(1)) else {
            fail!("this snapshot was never taken");
        };
        world.restore(snapshot, handles(&mut self.frames))
    }
}

fn handles(frames: &mut [Box<[[u32; 2]]>]) -> impl Iterator<Item = &mut u32> {
    frames.iter_mut().flatten().filter(|[_, tag]| *tag != SNAPSHOT_ROOT).map(|[handle, _]| handle)
}
