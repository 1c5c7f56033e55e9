//! Describes a world by names.

use indexmap::IndexSet;
use ludic_compiler::ir::{self, FunctionId, GlobalId, ModelId, PropertyId};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Base, Column, Enum, Image, Map, Model, Object, Property, Slot, Type, runs};
use crate::world::region::set_bits;
use crate::world::{World, word};

impl World {
    /// Equal worlds give equal images: the tables are in the order of first use, and hold no garbage.
    pub fn image(&self) -> Image {
        let ir = &self.shape.ir;
        let mut tables = Tables::new(self);
        let globals = (0..).map(GlobalId).zip(&ir.globals);
        let globals = globals.map(|(id, global)| tables.column(&global.name, &global.ty, [self.global(id)])).collect();
        let properties = (0..ir.properties.len()).map(|id| tables.property(PropertyId(id))).collect();
        let objects = tables.objects();
        let model = |(id, model): (usize, &ir::Model)| Model {
            name: model.name.clone(),
            paused: self.is_model_paused(ModelId(id)),
            properties: model.properties.iter().map(|property| property.0 as u32).collect(),
        };
        let slot = |entity: crate::Entity| Slot {
            generation: entity.generation() as u16,
            alive: self.is_alive(entity),
            model: self.kind(entity).map(|model| model.0 as u32),
        };
        Image {
            frame: self.header().frame,
            seed: self.seed,
            enums: ir.enums.iter().map(|it| Enum { name: it.name.clone(), variants: it.variants.clone() }).collect(),
            models: ir.models.iter().enumerate().map(model).collect(),
            slots: (0..self.slots()).map(|at| slot(self.owner(at))).collect(),
            free: self.free_slots().collect(),
            properties,
            globals,
            functions: tables.functions.iter().map(|&id| ir[id].name.clone()).collect(),
            texts: tables.texts.into_iter().collect(),
            objects,
            map: Map { width: self.map.width(), glyphs: self.map.glyphs().to_vec() },
            keys: self.input.keys.clone(),
            pointers: self.input.pointers.clone(),
            ..Image::default()
        }
    }
}

impl Type {
    /// For an inline array, the type of its elements.
    pub(super) fn of(mut ty: &ir::Type) -> Self {
        let mut lists = 0;
        ty = ty.elements().0;
        while let ir::Type::List(element) = ty {
            (ty, lists) = (element, lists + 1);
        }
        let base = match ty {
            ir::Type::Long => Base::Long,
            ir::Type::Fixed => Base::Fixed,
            ir::Type::Bool => Base::Bool,
            ir::Type::Entity => Base::Entity,
            ir::Type::String => Base::String,
            ir::Type::Vector => Base::Vector,
            ir::Type::IVec2 => Base::IVec2,
            ir::Type::Function(_) => Base::Function,
            ir::Type::Enum(id) => Base::Enum(id.0 as u32),
            ir::Type::Record(id) => Base::Record(id.0 as u32),
            _ => Base::Int,
        };
        Self { lists, base }
    }
}

struct Tables<'w> {
    world: &'w World,
    functions: IndexSet<FunctionId, FxBuildHasher>,
    texts: IndexSet<String, FxBuildHasher>,
    /// The number that each handle of the heap has been given.
    numbers: FxHashMap<u32, u32>,
    objects: Vec<(u32, &'w ir::Type)>,
}

impl<'w> Tables<'w> {
    fn new(world: &'w World) -> Self {
        let (functions, texts, numbers, objects) = Default::default();
        Self { world, functions, texts, numbers, objects }
    }

    fn property(&mut self, id: PropertyId) -> Property {
        let (world, ir) = (self.world, &self.world.shape.ir);
        let layout = &world.shape.layout.properties[id.0];
        let bitset = |offset| if world.count(id) == 0 { &[] } else { world.bitset(offset) };
        let [slots, paused]: [Vec<_>; 2] =
            [layout.present, layout.paused].map(|offset| set_bits(bitset(offset)).map(|slot| slot as u32).collect());
        let runs = runs(&slots);
        let column = |&field: &ir::FieldId| {
            self.column(&ir[field].name, &ir[field].ty, runs.iter().map(|slots| world.rows(field, slots.clone())))
        };
        Property { name: ir[id].name.clone(), slots, paused, fields: ir[id].fields.iter().map(column).collect() }
    }

    fn column(&mut self, name: &str, ty: &'w ir::Type, pieces: impl IntoIterator<Item = &'w [u8]>) -> Column {
        let mut rows = Vec::new();
        pieces.into_iter().for_each(|piece| self.append(&mut rows, ty.elements().0, piece));
        let array = if let ir::Type::Array(_, length) = ty { Some(*length) } else { None };
        Column { name: name.to_owned(), ty: Type::of(ty), array, rows }
    }

    /// Describing one object can find more, which join the queue.
    fn objects(&mut self) -> Vec<Object> {
        let (world, mut objects) = (self.world, Vec::new());
        while let Some(&(handle, ty)) = self.objects.get(objects.len()) {
            let mut bytes = Vec::new();
            world.each_part(handle, ty, |ty, values| self.append(&mut bytes, ty, values));
            objects.push(Object { ty: Type::of(ty), bytes });
        }
        objects
    }

    fn append(&mut self, out: &mut Vec<u8>, ty: &'w ir::Type, values: &[u8]) {
        if !ty.is_reference() && !matches!(ty, ir::Type::Function(_)) {
            return out.extend_from_slice(values);
        }
        for value in values.as_chunks::<4>().0 {
            out.extend(self.number(word(value) as u32, ty).to_le_bytes());
        }
    }

    fn number(&mut self, value: u32, ty: &'w ir::Type) -> u32 {
        match ty {
            _ if value == 0 => 0,
            ir::Type::Function(_) => self.functions.insert_full(FunctionId(value as usize - 1)).0 as u32 + 1,
            _ => *self.numbers.entry(value).or_insert_with(|| {
                if *ty == ir::Type::String {
                    return self.texts.insert_full(self.world.heap.text(value).into_owned()).0 as u32 + 1;
                }
                self.objects.push((value, ty));
                self.objects.len() as u32
            }),
        }
    }
}
