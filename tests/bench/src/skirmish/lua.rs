//! The skirmish in LuaJIT: Rust hands `skirmish.lua` the world, and then makes one call a frame.

use super::{Arena, Census, Fight};
use anyhow::Result;
use mlua::{Function, Lua, ObjectLike, Table};

#[derive(PartialEq)]
pub enum Storage {
    Ffi,
    Tables,
}

pub struct LuaJit {
    step: Function,
    place: Function,
    game: Table,
    arena: Arena,
    frame: u32,
    _lua: Lua,
}

impl LuaJit {
    pub fn new(arena: &Arena, storage: Storage) -> Result<Self> {
        // SAFETY: this only makes the `ffi` library available, and the script indexes its arrays within their bounds.
        let lua = unsafe { Lua::unsafe_new() };
        let chunk = lua.load(include_str!("skirmish.lua")).set_name("skirmish.lua");
        let game: Table =
            chunk.call((arena.spawns.len(), arena.side, arena.walls.as_slice(), storage == Storage::Ffi))?;
        let spawn: Function = game.get("spawn")?;
        for (index, npc) in arena.spawns.iter().enumerate() {
            spawn.call::<()>((index, npc.place.x, npc.place.y, npc.degrees, npc.faction, npc.hp))?;
        }
        Ok(Self { step: game.get("step")?, place: game.get("place")?, game, arena: arena.clone(), frame: 0, _lua: lua })
    }
}

impl Fight for LuaJit {
    fn step(&mut self) -> Result<()> {
        for (index, place) in self.arena.scatter(self.frame) {
            self.place.call::<()>((index, place.x, place.y))?;
        }
        self.step.call::<()>(self.frame)?;
        self.frame += 1;
        Ok(())
    }

    fn census(&mut self) -> Result<Census> {
        Ok(self.game.call_function("census", ())?)
    }
}
