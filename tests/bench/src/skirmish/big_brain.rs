//! The skirmish on Bevy and big-brain, on one thread. big-brain thinks on every frame, for 10 ms at most, so in the
//! largest world some of its NPCs wait a frame or two for their turn.

use super::arena::{Arena, TILE};
use super::grid::Grid;
use super::rules::{self, Body, Mind, State};
use super::{Census, Fight};
use bevy::prelude::{App, Component, Entity, IntoSystemConfigs, Query, Res, ResMut, Resource, Update};
use big_brain::prelude::*;

pub struct BigBrain(App);

impl BigBrain {
    pub fn new(arena: &Arena) -> Self {
        let mut app = App::new();
        let thinker = rules::PRIORITIES
            .into_iter()
            .fold(Thinker::build(), |thinker, state| thinker.when(Allowed(state), Enter(state)))
            .picker(FirstToScore { threshold: 0.5 });
        let spawns = arena.spawns.iter().enumerate();
        let bundles = spawns.map(|(index, spawn)| (rules::components(index, spawn), thinker.clone()));
        let npcs = app.world_mut().spawn_batch(bundles).collect();
        app.insert_resource(Field { npcs, arena: arena.clone(), grid: Grid::new(arena.side * TILE), frame: 0 })
            .add_plugins(BigBrainPlugin::new(Update))
            .add_systems(Update, (index, perceive).chain().before(BigBrainSet::Scorers))
            .add_systems(Update, (score.in_set(BigBrainSet::Scorers), act.in_set(BigBrainSet::Actions)))
            .add_systems(Update, advance.after(BigBrainSet::Actions));
        Self(app)
    }
}

impl Fight for BigBrain {
    fn step(&mut self) -> anyhow::Result<()> {
        self.0.update();
        self.0.world_mut().resource_mut::<Field>().frame += 1;
        Ok(())
    }

    fn census(&mut self) -> anyhow::Result<Census> {
        let world = self.0.world_mut();
        Ok(rules::census(world.query::<&State>().iter(world)))
    }
}

#[derive(Resource)]
struct Field {
    npcs: Vec<Entity>,
    arena: Arena,
    grid: Grid,
    frame: u32,
}

#[derive(Clone, Debug, Component, ScorerBuilder)]
struct Allowed(State);

#[derive(Clone, Debug, Component, ActionBuilder)]
struct Enter(State);

fn index(field: ResMut<Field>, mut bodies: Query<&mut Body>) {
    let Field { npcs, arena, grid, frame } = field.into_inner();
    for (index, place) in arena.scatter(*frame) {
        bodies.get_mut(npcs[index]).expect("nobody dies").place = place;
    }
    grid.rebuild(bodies.iter().map(Body::member));
}

fn perceive(field: Res<Field>, mut npcs: Query<(&Body, &mut Mind)>) {
    npcs.iter_mut().for_each(|(body, mut mind)| {
        if mind.is_due(field.frame) {
            mind.scan(body, &field.grid, &field.arena);
        }
    });
}

fn score(npcs: Query<(&Body, &Mind, &State)>, mut scorers: Query<(&Actor, &Allowed, &mut Score)>) {
    scorers.iter_mut().for_each(|(Actor(npc), Allowed(choice), mut score)| {
        let (body, mind, state) = npcs.get(*npc).expect("nobody dies");
        score.set(f32::from(mind.allows(*choice, *state, body)));
    });
}

fn act(mut states: Query<&mut State>, mut actions: Query<(&Actor, &Enter, &mut ActionState)>) {
    actions.iter_mut().for_each(|(Actor(npc), Enter(state), mut progress)| match *progress {
        ActionState::Requested => {
            *states.get_mut(*npc).expect("nobody dies") = *state;
            *progress = ActionState::Executing;
        }
        ActionState::Cancelled => *progress = ActionState::Failure,
        _ => {}
    });
}

fn advance(field: Res<Field>, mut npcs: Query<(&mut Body, &mut Mind, &State)>) {
    npcs.iter_mut().for_each(|(mut body, mut mind, state)| body.advance(&mut mind, *state, &field.grid, &field.arena));
}
