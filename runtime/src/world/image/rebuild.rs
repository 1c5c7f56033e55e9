//! Makes a new world from an image, matching by name. It runs none of the program's code.

use std::sync::Arc;

use ludic_compiler::ir::{FieldId, GlobalId, ModelId, PropertyId};
use ludic_kernels::spatial::SimdLevel;
use ludic_kernels::tiles::TileMap;
use rustc_hash::FxHashMap;

use super::convert::{Converter, GONE};
use super::{Image, Loss, runs};
use crate::fault::Outcome;
use crate::world::World;
use crate::{Entity, Program};

pub struct Rebuilt {
    pub world: World,
    pub losses: Vec<Loss>,
    /// They hold zero until the program's defaults and initialisers fill them.
    pub blanks: Vec<Blank>,
}

/// A place that the image has no value for.
#[derive(Clone, Copy)]
pub enum Blank {
    Global(GlobalId),
    InRow(FieldId, usize),
    InRecord(FieldId, u32),
}

struct Builder<'b> {
    image: &'b Image,
    program: &'b Program,
    world: World,
    converter: Converter<'b>,
}

impl Image {
    /// The image must be a world's own, or have been validated.
    pub(crate) fn rebuild(&self, program: &Program, simd: SimdLevel) -> Outcome<Rebuilt> {
        let world = World::new(program.0.shape.clone(), self.seed, simd)?;
        let mut builder = Builder { image: self, program, world, converter: Converter::new(self, program) };
        builder.entities();
        builder.globals()?;
        builder.properties()?;
        builder.new_members()?;
        let Builder { mut world, mut converter, .. } = builder;
        converter.fill_objects(&mut world.heap)?;
        world.header_mut().frame = self.frame;
        let height = (self.map.glyphs.len() as u32).checked_div(self.map.width).unwrap_or(0);
        world.set_map(Arc::new(TileMap::from_glyphs(self.map.width, height, self.map.glyphs.clone())));
        world.input.keys.clone_from(&self.keys);
        world.input.pointers.clone_from(&self.pointers);
        Ok(Rebuilt { world, losses: converter.losses.into_iter().collect(), blanks: converter.blanks })
    }
}

impl Builder<'_> {
    fn entities(&mut self) {
        let (image, ir, world) = (self.image, self.program.ir(), &mut self.world);
        let ids = by_name(ir.models.iter().map(|model| &model.name), ModelId);
        let models: Vec<_> = image.models.iter().map(|model| ids.get(&model.name).map(|&id| ir[id].kind)).collect();
        for (saved, id) in image.models.iter().zip(&models) {
            if let (true, Some(id)) = (saved.paused, id) {
                world.pause_model(*id, true);
            }
        }
        let owners: Vec<_> = (0..image.slots.len()).map(|slot| image.entity(slot)).collect();
        let living = image.slots.iter().zip(&owners).map(|(slot, &it)| if slot.alive { it } else { Entity::NONE });
        world.rewind_allocator(&living.collect::<Vec<_>>(), &owners, &image.free);
        world.memory.slice_mut(world.shape.layout.owner, owners.len()).copy_from_slice(&owners);
        world.header_mut().slots = owners.len() as u32;
        for (slot, &entity) in image.slots.iter().zip(&owners).filter(|(slot, _)| slot.alive) {
            let model = slot.model.map(|model| model as usize);
            if let Some(lost) = model.filter(|&model| models[model].is_none()) {
                self.converter.lose(format!("model `{}`", image.models[lost].name), GONE);
            }
            world.occupy(entity, model.and_then(|model| models[model]));
        }
    }

    fn globals(&mut self) -> Outcome {
        let (ir, layout) = (self.program.ir(), &self.program.0.shape.layout);
        let mut unfilled = by_name(ir.globals.iter().map(|global| &global.name), GlobalId);
        for saved in &self.image.globals {
            let id = unfilled.get(&saved.name).copied();
            let what = || format!("global `{}`", saved.name);
            if let (true, Some(id)) = (self.converter.carries(saved, id.map(|id| &ir[id].ty), what), id) {
                let value = self.converter.values(&mut self.world.heap, saved.ty, &ir[id].ty, &saved.rows)?;
                self.world.memory.slice_mut(layout.globals[id.0], value.len()).copy_from_slice(&value);
                unfilled.remove(&saved.name);
            }
        }
        self.converter.blanks.extend(unfilled.into_values().map(Blank::Global));
        Ok(())
    }

    fn properties(&mut self) -> Outcome {
        let (image, ir) = (self.image, self.program.ir());
        let ids = by_name(ir.properties.iter().map(|property| &property.name), PropertyId);
        for (from, saved) in image.properties.iter().enumerate().filter(|(_, saved)| !saved.slots.is_empty()) {
            let Some(&id) = ids.get(&saved.name) else {
                self.converter.lose(format!("property `{}`", saved.name), GONE);
                continue;
            };
            for &slot in &saved.slots {
                self.world.insert(image.entity(slot as usize), id)?;
            }
            for &slot in &saved.paused {
                self.world.pause(image.entity(slot as usize), id, true);
            }
            let runs = runs(&saved.slots);
            for (&field, source) in ir[id].fields.iter().zip(self.converter.field_sources(from, id)) {
                let Some(column) = source.map(|at| &saved.fields[at]) else {
                    self.converter.blanks.extend(saved.slots.iter().map(|&slot| Blank::InRow(field, slot as usize)));
                    continue;
                };
                let values = self.converter.values(&mut self.world.heap, column.ty, &ir[field].ty, &column.rows)?;
                let (place, mut rest) = (self.program.0.shape.layout.fields[field.0], values.as_slice());
                for run in &runs {
                    let rows = rest.split_off(..run.len() * place.size).expect("each slot has a row");
                    let start = place.column + run.start * place.size;
                    self.world.memory.slice_mut(start, rows.len()).copy_from_slice(rows);
                }
            }
        }
        Ok(())
    }

    /// Attaches the properties that a model has gained to the entities that it already has.
    fn new_members(&mut self) -> Outcome {
        let (image, ir) = (self.image, self.program.ir());
        for (slot, saved) in image.slots.iter().enumerate() {
            let entity = image.entity(slot);
            let (Some(saved), Some(kind)) = (saved.model, self.world.kind(entity)) else { continue };
            let members = &image.models[saved as usize].properties;
            let had = |id: PropertyId| members.iter().any(|&at| image.properties[at as usize].name == ir[id].name);
            for &id in &ir[kind].properties {
                if !self.world.has(entity, id) && !had(id) {
                    self.world.insert(entity, id)?;
                    self.converter.blanks.extend(ir[id].fields.iter().map(|&field| Blank::InRow(field, slot)));
                }
            }
        }
        Ok(())
    }
}

fn by_name<'n, Id>(names: impl Iterator<Item = &'n String>, id: fn(usize) -> Id) -> FxHashMap<&'n String, Id> {
    names.enumerate().map(|(at, name)| (name, id(at))).collect()
}
