//! An engine's loop around a Ludic game: components of its own, an `extern` function, and events coming out.

use anyhow::{Context, Result, ensure};
use ludic::{Entity, Externs, Fixed, Options, Output, Part, Program, Settings, Sim, Value, hecs};

/// The engine's own component. The game never sees it.
#[derive(Clone)]
struct Sprite {
    name: &'static str,
    at: [i32; 2],
}

/// West of here it is pitch dark.
const LAMP_POST: i32 = -60;

fn main() -> Result<()> {
    let settings = Settings { events: vec!["TargetSpotted".into()], ..Settings::default() };
    let program = Program::from_source_with("watchpost.ludic", include_str!("../../watchpost.ludic"), &settings)?;
    let light_at = |args: &[Value]| Ok(Fixed::from_num(args[0].as_int() >= Some(LAMP_POST)).into());
    let mut sim = Sim::with_externs(&program, Options::default(), Externs::default().with("light_at", light_at))?;
    sim.roll_back::<Sprite>();
    sim.start()?;

    let side = |id| Part::new("Faction").with("id", id);
    let guard = sim.spawn(Some("Guard"), &[side(2), Part::new("TopDown").with("move_speed", 0)])?;
    let thief = sim.spawn(Some("Thief"), &[side(1)])?;
    sim.insert(guard, (Sprite { name: "the guard", at: [0; 2] },))?;
    sim.insert(thief, (Sprite { name: "the thief", at: [0; 2] },))?;

    let (x, y) = (sim.field("Position", "x")?, sim.field("Position", "y")?);
    for step in 0..100 {
        sim.set(thief, x, step - 120)?;
        sim.step()?;

        let (xs, ys) = (sim.column::<i32>(x), sim.column::<i32>(y));
        for (entity, sprite) in sim.query::<(hecs::Entity, &mut Sprite)>().iter() {
            let slot = Entity::from_hecs(entity).slot();
            sprite.at = [xs[slot], ys[slot]];
        }

        for output in sim.take_output() {
            let Output::Event(event) = output else { continue };
            let sprite = |field| sim.component::<Sprite>(event.field(field)?.as_entity()?);
            let (watcher, seen) = sprite("e").zip(sprite("target")).context("both have sprites")?;
            println!("frame {}: {} spotted {} at {:?}", event.frame, watcher.name, seen.name, seen.at);
            ensure!(seen.at[0] >= LAMP_POST, "the thief was seen in the dark");
        }
    }
    Ok(())
}
