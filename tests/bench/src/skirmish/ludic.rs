//! The skirmish in Ludic: `skirmish.ludic`, on the shipped `ludic.npcai`.

use super::{Arena, Census, Fight, Variant};
use crate::product::{Product, with_constants};
use anyhow::{Result, bail, ensure};

pub struct Ludic {
    pub product: Product,
    npcs: usize,
}

/// The program for one world. `model` is a variant of `BrainModel`.
pub fn source(npcs: u32, model: &str, variant: Variant) -> Result<String> {
    let (model, scattered) = (format!("BrainModel.{model}"), variant == Variant::Scattered);
    with_constants(include_str!("skirmish.ludic"), &[("NPCS", &npcs), ("MODEL", &model), ("SCATTERED", &scattered)])
}

impl Ludic {
    pub fn new(arena: &Arena, model: &str, threads: usize) -> Result<Self> {
        let npcs = arena.spawns.len();
        let product = Product::start("skirmish.ludic", &source(npcs as u32, model, arena.variant)?, threads)?;

        let (x, y, hp) =
            (product.column("Position", "x")?, product.column("Position", "y")?, product.column("Stats", "hp")?);
        let same =
            arena.spawns.iter().enumerate().all(|(i, npc)| (x[i], y[i], hp[i]) == (npc.place.x, npc.place.y, npc.hp));
        ensure!(same, "skirmish.ludic made a different world from the peers'");
        Ok(Self { product, npcs })
    }
}

impl Fight for Ludic {
    fn step(&mut self) -> Result<()> {
        self.product.step()
    }

    fn census(&mut self) -> Result<Census> {
        let mut census = Census::default();
        for &action in &self.product.column("Brain", "state")?[..self.npcs] {
            // The peers go to a last seen place by chasing, and wander whenever they have no target.
            census[match action {
                PATROL | IDLE | WANDER => 0,
                CHASE | SEARCH | INVESTIGATE => 1,
                ATTACK => 2,
                FLEE => 3,
                _ => bail!("action {action} has no place in the skirmish"),
            }] += 1;
        }
        Ok(census)
    }

    fn checksum(&mut self) -> Option<i64> {
        Some(self.product.checksum())
    }
}

// The fixed ids of `Action`.
const PATROL: i32 = 0;
const CHASE: i32 = 1;
const ATTACK: i32 = 2;
const FLEE: i32 = 3;
const SEARCH: i32 = 5;
const INVESTIGATE: i32 = 6;
const IDLE: i32 = 7;
const WANDER: i32 = 8;
