//! The components and rules that the two Rust peers share: all of the skirmish but storage and deciding.

use super::arena::{Arena, Dice, Spawn};
use super::grid::{Grid, Member};
use glam::Vec2;

const SCAN_PERIOD: u32 = 6;
const SIGHT: f32 = 140.0;
/// The cosine of half the 120° cone.
const CONE: f32 = 0.5;
/// How many scans a target stays in memory after it was last seen: 120 frames.
const MEMORY_SCANS: u8 = 20;
const ATTACK_RANGE: f32 = 40.0;
/// An attack goes on out to here.
const BREAK_OFF_RANGE: f32 = ATTACK_RANGE * 1.3;
const FLEE_HP: i32 = 25;
const SEPARATION: f32 = 24.0;
/// Makes one neighbour's push peak at 1.
const PUSH: f32 = 2.6 / SEPARATION;
const SPEED: f32 = 2.0;
/// The share of the gap to the wanted velocity that closes in a frame.
const ACCELERATION: f32 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "bevy", derive(bevy::prelude::Component))]
pub enum State {
    Wander,
    Chase,
    Attack,
    Flee,
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "bevy", derive(bevy::prelude::Component))]
pub struct Body {
    pub place: Vec2,
    velocity: Vec2,
    /// A unit vector.
    facing: Vec2,
    faction: u8,
}

#[derive(Clone)]
#[cfg_attr(feature = "bevy", derive(bevy::prelude::Component))]
pub struct Mind {
    last_seen: Vec2,
    /// Scans left until the target is forgotten; 0 without one.
    memory: u8,
    /// The frame within the period on which this NPC scans.
    turn: u8,
    hp: i32,
    /// The unit vector that it wanders along.
    heading: Vec2,
    dice: Dice,
}

pub fn components(index: usize, spawn: &Spawn) -> (Body, Mind, State) {
    let facing = Vec2::from_angle((spawn.degrees as f32).to_radians());
    let body = Body { place: spawn.place.as_vec2(), velocity: Vec2::ZERO, facing, faction: spawn.faction };
    let turn = (index as u32 % SCAN_PERIOD) as u8;
    let dice = Dice(index as u32);
    (body, Mind { last_seen: Vec2::ZERO, memory: 0, turn, hp: spawn.hp, heading: facing, dice }, State::Wander)
}

impl Body {
    pub fn member(&self) -> Member {
        Member { place: self.place, faction: self.faction }
    }

    /// Steers by `state` and away from neighbours, then moves, sliding along walls.
    #[inline]
    pub fn advance(&mut self, mind: &mut Mind, state: State, grid: &Grid, arena: &Arena) {
        let goal = if state == State::Wander {
            self.facing = mind.heading;
            mind.heading * 0.5
        } else {
            self.facing = (mind.last_seen - self.place).normalize_or(self.facing);
            match state {
                State::Chase => self.facing,
                State::Flee => -self.facing,
                _ => Vec2::ZERO,
            }
        };
        let wanted = (goal + self.separation(grid)).clamp_length_max(1.0) * SPEED;
        self.velocity += (wanted - self.velocity) * ACCELERATION;
        // Left to decay, a resting body's velocity turns subnormal, and arithmetic on those is slow.
        if self.velocity.length_squared() < 1e-6 {
            self.velocity = Vec2::ZERO;
            return;
        }
        for axis in 0..2 {
            let mut next = self.place;
            next[axis] += self.velocity[axis];
            if arena.blocks(next) {
                self.velocity[axis] = 0.0;
                mind.heading[axis] = -mind.heading[axis];
            } else {
                self.place = next;
            }
        }
    }

    /// Needs no branch, root or division for a pair; the body's own entry adds zero.
    #[inline]
    fn separation(&self, grid: &Grid) -> Vec2 {
        let mut push = Vec2::ZERO;
        grid.around(self.place, SEPARATION, |other| {
            let away = self.place - other.place;
            push += away * (SEPARATION * SEPARATION - away.length_squared()).max(0.0);
        });
        push * (PUSH / (SEPARATION * SEPARATION))
    }

    fn nearest_hostile(&self, range: f32, grid: &Grid, arena: &Arena) -> Option<Vec2> {
        let (mut nearest, mut least) = (None, range * range);
        grid.around(self.place, range, |other| {
            let offset = other.place - self.place;
            let (squared, ahead) = (offset.length_squared(), offset.dot(self.facing));
            // `&` leaves one branch that is rarely taken, where `&&` would make three that are hard to predict.
            let candidate =
                (other.faction != self.faction) & (squared < least) & (ahead * ahead.abs() >= CONE * CONE * squared);
            if candidate && arena.line_of_sight(self.place, other.place) {
                (nearest, least) = (Some(other.place), squared);
            }
        });
        nearest
    }
}

impl Mind {
    pub fn is_due(&self, frame: u32) -> bool {
        frame % SCAN_PERIOD == u32::from(self.turn)
    }

    pub fn scan(&mut self, body: &Body, grid: &Grid, arena: &Arena) {
        // In a fight someone is usually close, so a look at the nearby cells mostly spares the far ones.
        if let Some(place) = [BREAK_OFF_RANGE, SIGHT].iter().find_map(|&range| body.nearest_hostile(range, grid, arena))
        {
            (self.last_seen, self.memory) = (place, MEMORY_SCANS);
        } else if self.memory > 0 {
            self.memory -= 1;
        } else {
            let veer = (self.dice.below(101) - 50) as f32 / 100.0;
            self.heading = (self.heading + self.heading.perp() * veer).normalize();
        }
    }

    /// Whether `choice` is open to an NPC that is now in `current`. The first open one of `PRIORITIES` is taken.
    #[inline]
    pub fn allows(&self, choice: State, current: State, body: &Body) -> bool {
        match choice {
            State::Flee => self.memory > 0 && self.hp <= FLEE_HP,
            State::Attack => {
                let range = if current == State::Attack { BREAK_OFF_RANGE } else { ATTACK_RANGE };
                self.memory == MEMORY_SCANS && body.place.distance_squared(self.last_seen) <= range * range
            }
            State::Chase => self.memory > 0,
            State::Wander => true,
        }
    }
}

pub const PRIORITIES: [State; 4] = [State::Flee, State::Attack, State::Chase, State::Wander];

pub fn census<'a>(states: impl IntoIterator<Item = &'a State>) -> super::Census {
    let mut census = super::Census::default();
    states.into_iter().for_each(|&state| census[state as usize] += 1);
    census
}
