//! Searches by position, and the scratch stack that `for` loops read their results from.

use ludic_compiler::ir::PropertyId;

use crate::Entity;
use crate::fault::Outcome;
use crate::sim::Context;

/// About how many steps a search takes, apart from its results.
pub const SEARCH: usize = 400;

super::natives! {
    /// The entity with `property` whose `Position` is nearest, within `radius` pixels; or `none`. Ties go to the lower slot.
    [ReadsPositions] fn nearest in Query(context, property: PropertyId, x: i32, y: i32, radius: i32) -> Entity {
        prepare(context, property, radius)?;
        let world = context.world();
        let active = world.bitset(world.shape.layout.properties[property.0].active);
        Ok(world.index().nearest(x, y, radius, active).map_or(Entity::NONE, |slot| world.owner(slot as usize)))
    }

    /// Pushes entities on the scratch stack, and gives its height before.
    [ReadsPositions] fn gather_near in Core(context, property: PropertyId, x: i32, y: i32, radius: i32) -> i32 {
        prepare(context, property, radius)?;
        let (machine, gathered, _) = context.split();
        let (world, height) = (&machine.world, gathered.len());
        world.index().within(x, y, radius, world.bitset(world.shape.layout.properties[property.0].active), gathered);
        gathered[height..].iter_mut().for_each(|slot| *slot = world.owner(*slot as usize).0 as u32);
        charge_gathered(context, height)
    }

    [] fn gathered_height in Core(context) -> i32 {
        Ok(context.gathered.len() as i32)
    }

    [] fn gathered in Core(context, index: i32) -> Entity {
        Ok(Entity(context.gathered[index as usize] as i32))
    }

    [] fn release in Core(context, height: i32) {
        context.gathered.truncate(height as usize);
        Ok(())
    }
}

/// Pays for what was pushed above `height`, and gives that height.
pub fn charge_gathered(context: &mut Context, height: usize) -> Outcome<i32> {
    context.charge(40 * (context.gathered.len() - height)).map(|()| height as i32)
}

/// Threads find the index up to date: their loop saw to that, and moves nobody.
fn prepare(context: &mut Context, property: PropertyId, radius: i32) -> Outcome {
    if !context.shared {
        context.world_mut().update_index();
    }
    // A wide search for a rare property passes over many entities, or else reads the property's whole bitset.
    let world = context.world();
    let passed = (world.slots() / (world.count(property) as usize + 1)).min(2 * world.blocks());
    context.charge(SEARCH + passed.min((radius.unsigned_abs() as usize / 4).pow(2)))
}
