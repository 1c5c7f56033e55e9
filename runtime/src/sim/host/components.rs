//! The host's own Rust components, which live in `hecs` on the game's entities.

use std::any::{Any, TypeId};
use std::sync::Arc;

use hecs::{Component, DynamicBundle, Query};

use super::super::Sim;
use super::{Done, unfit};
use crate::Entity;

/// The rows of one type: a `Vec<(hecs::Entity, T)>`.
type Rows = Arc<dyn Any + Send + Sync>;

pub type SavedComponents = Vec<(TypeId, Rows)>;

/// The types that roll back with the world.
#[derive(Default)]
pub struct Rollback(Vec<Kind>);

struct Kind {
    id: TypeId,
    save: fn(&hecs::World) -> Rows,
    restore: fn(&mut hecs::World, Option<&Rows>),
}

impl Sim {
    /// Puts components on an entity. They go when it is despawned, and never reach a checksum, a save or a replay.
    pub fn insert(&mut self, entity: Entity, components: impl DynamicBundle) -> Done {
        if !self.is_alive(entity) {
            return unfit(format!("entity {entity} is not alive"));
        }
        self.context.world_mut().entities.insert(entity.to_hecs(), components).expect("hecs has every living entity");
        Ok(())
    }

    pub fn remove<T: Component>(&mut self, entity: Entity) -> Option<T> {
        self.is_alive(entity).then(|| self.context.world_mut().entities.remove_one(entity.to_hecs()).ok())?
    }

    pub fn component<T: Component>(&self, entity: Entity) -> Option<hecs::Ref<'_, T>> {
        self.is_alive(entity).then(|| self.context.world().entities.get::<&T>(entity.to_hecs()).ok())?
    }

    /// A `hecs` query, in no particular order. [`Entity::from_hecs`] gives the game's handles.
    pub fn query<Q: Query>(&self) -> hecs::QueryBorrow<'_, Q> {
        self.context.world().entities.query()
    }

    /// From now on, snapshots hold this type of component too.
    pub fn roll_back<T: Component + Clone>(&mut self) {
        let kinds = &mut self.context.machine_mut().rollback.0;
        kinds.retain(|kind| kind.id != TypeId::of::<T>());
        kinds.push(Kind { id: TypeId::of::<T>(), save: save::<T>, restore: restore::<T> });
    }
}

impl Rollback {
    pub fn save(&self, entities: &hecs::World, into: &mut SavedComponents) {
        into.clear();
        into.extend(self.0.iter().map(|kind| (kind.id, (kind.save)(entities))));
    }

    pub fn restore(&self, entities: &mut hecs::World, from: &SavedComponents) {
        for kind in &self.0 {
            (kind.restore)(entities, from.iter().find(|saved| saved.0 == kind.id).map(|saved| &saved.1));
        }
    }
}

fn save<T: Component + Clone>(entities: &hecs::World) -> Rows {
    Arc::new(
        entities
            .query::<(hecs::Entity, &T)>()
            .iter()
            .map(|(entity, value)| (entity, value.clone()))
            .collect::<Vec<_>>(),
    )
}

fn restore<T: Component + Clone>(entities: &mut hecs::World, rows: Option<&Rows>) {
    let Some(rows) = rows.and_then(|rows| rows.downcast_ref::<Vec<(hecs::Entity, T)>>()) else { return };
    let saved: rustc_hash::FxHashSet<_> = rows.iter().map(|row| row.0).collect();
    let carriers = entities.query_mut::<hecs::Entity>().with::<&T>().into_iter();
    for gained_since in carriers.filter(|entity| !saved.contains(entity)).collect::<Vec<_>>() {
        let _ = entities.remove_one::<T>(gained_since);
    }
    for (entity, value) in rows {
        entities.insert_one(*entity, value.clone()).expect("the restore revived every saved entity");
    }
}
