//! The objects of a map file, and what their properties mean to this program.

use ludic_compiler::ir::{self, FieldId, PropertyId, Type};
use ludic_maps::{MapError, MapFile, MapObject, Value};

use super::text::offer;
use super::word::{Entities, Ints, Text};
use crate::fault::{Outcome, fail};
use crate::world::{World, word};
use crate::{Entity, Fixed, Program};

super::natives! {
    /// The path of one of the program's maps.
    [Allocates] fn map_path in Core(context, index: i32) -> Text {
        context.world().heap.new_text(&context.machine().program.ir().maps[index as usize].0).map(Text)
    }

    /// The side of its tiles in pixels, or 0 when the file does not say.
    [] fn map_tile_size in Core(context, index: i32) -> i32 {
        Ok(context.machine().program.0.maps[index as usize].tile_size.map_or(0, |pixels| pixels as i32))
    }

    /// The model or prefab of each object in a map file; -1 for one that spawns nothing.
    [Allocates] fn object_models in Core(context, path: Text) -> Ints {
        let program = context.machine().program.clone();
        let level = Level::find(&program, context.world(), path)?;
        context.charge(8 * level.file.objects.len() * level.ir.models.len())?;
        let models = level.file.objects.iter().map(|object| level.model(object)).collect::<Outcome<Vec<_>>>()?;
        ints(context.world(), &models)
    }

    /// The properties of which an object sets a field.
    [Allocates] fn object_properties in Core(context, path: Text, index: i32) -> Ints {
        let program = context.machine().program.clone();
        let level = Level::find(&program, context.world(), path)?;
        let settings = level.settings(&level.file.objects[index as usize])?;
        context.charge(8 * settings.len() * level.ir.properties.len())?;
        let position = level.ir.position.map(|[x, _]| x);
        let fields = position.into_iter().chain(settings.iter().map(|setting| setting.0));
        ints(context.world(), &fields.map(|field| level.ir[field].property.0 as i32).collect::<Vec<_>>())
    }

    /// Writes an object's place and fields to the properties that its entity has. `spawned` is by object.
    [WritesByName, Allocates] fn shape_object in Core(context, path: Text, index: i32, spawned: Entities) {
        let program = context.machine().program.clone();
        let level = Level::find(&program, context.world(), path)?;
        let (object, world) = (&level.file.objects[index as usize], context.world_mut());
        let entity = entity_at(world, spawned, index as usize);
        let place = level.ir.position.into_iter().flatten().zip(object.corner);
        let mut words: Vec<_> = place.map(|(field, pixel)| (field, pixel as u64)).collect();
        for (field, value) in level.settings(object)? {
            let Some(bits) = level.convert(world, &level.ir[field].ty, value, spawned)? else {
                return level.refuse(object, level.misfit(field, value));
            };
            words.push((field, bits));
        }
        for (field, bits) in words {
            if world.has(entity, level.ir[field].property) {
                let row = world.row_mut(field, entity.slot());
                row.copy_from_slice(&bits.to_le_bytes()[..row.len()]);
            }
        }
        Ok(())
    }
}

struct Level<'a> {
    ir: &'a ir::Program,
    path: &'a str,
    file: &'a MapFile,
}

impl<'a> Level<'a> {
    fn find(program: &'a Program, world: &World, path: Text) -> Outcome<Self> {
        let (ir, wanted) = (program.ir(), world.heap.text(path.0));
        match ir.maps.iter().zip(&program.0.maps).find(|(known, _)| known.0 == wanted) {
            Some((known, file)) => Ok(Self { ir, path: &known.0, file }),
            None => fail!("there is no map file to take objects from; call `Map.load` first"),
        }
    }

    /// A line or polygon may have a class of the designer's own.
    fn model(&self, object: &MapObject) -> Outcome<i32> {
        let (class, names) = (&object.class, self.ir.models.iter().map(|model| model.name.as_str()));
        match named(class, names.clone()) {
            Some(model) => Ok(model as i32),
            None if class.is_empty() || !object.points.is_empty() => Ok(-1),
            None => {
                self.refuse(object, format!("there is no model or prefab called `{class}`; {}", offer(class, names)))
            }
        }
    }

    /// A name without a dot is the designer's own note.
    fn settings(&self, object: &'a MapObject) -> Outcome<Vec<(FieldId, &'a Value)>> {
        let dotted = object.properties.iter().filter_map(|(name, value)| Some((name.split_once('.')?, value)));
        dotted.map(|((property, field), value)| Ok((self.field(object, property, field)?, value))).collect()
    }

    fn field(&self, object: &MapObject, property: &str, field: &str) -> Outcome<FieldId> {
        let names = self.ir.properties.iter().map(|known| known.name.as_str());
        let Some(known) = named(property, names.clone()).map(|id| &self.ir[PropertyId(id)]) else {
            return self
                .refuse(object, format!("there is no property called `{property}`; {}", offer(property, names)));
        };
        let names = known.fields.iter().map(|&id| if self.ir[id].internal { "" } else { self.ir[id].name.as_str() });
        match named(field, names.clone()) {
            Some(index) => Ok(known.fields[index]),
            None => self.refuse(object, format!("`{}` has no field `{field}`; {}", known.name, offer(field, names))),
        }
    }

    /// The bits of `value` as a `ty`, if it is one. Tiled's default type is text, so text may hold any plain value.
    fn convert(&self, world: &World, ty: &Type, value: &Value, spawned: Entities) -> Outcome<Option<u64>> {
        if let &Value::Object(index) = value {
            let other = &self.file.objects[index];
            let center = [0, 1].map(|axis| other.corner[axis] + other.size[axis] / 2);
            let points = if other.points.is_empty() { &[center] } else { &other.points[..] };
            return Ok(match ty {
                Type::Entity => {
                    Some(entity_at(world, spawned, index)).filter(|&e| e != Entity::NONE).map(|e| e.0 as u64)
                }
                Type::IVec2 => Some(super::Word::into_word(points[0])),
                Type::List(item) if **item == Type::IVec2 => {
                    Some(world.heap.new_list(false, 8, bytemuck::cast_slice(points))?.into())
                }
                _ => None,
            });
        }
        let written = self.show(value);
        let text = written.trim();
        let flag = named(text, ["false", "true"].into_iter()).map(|truth| truth as i64);
        let whole = text.parse::<i64>().ok().or(flag);
        let int = whole.and_then(|whole| i32::try_from(whole).ok());
        Ok(match ty {
            Type::String => Some(world.heap.new_text(&written)?.into()),
            Type::Int => int.map(|int| int as u64),
            Type::Long => whole.map(|long| long as u64),
            Type::Bool => whole.filter(|bit| matches!(bit, 0 | 1)).map(|bit| bit as u64),
            Type::Fixed => text.parse::<Fixed>().ok().map(|fixed| fixed.to_bits() as u64),
            &Type::Enum(id) => {
                let variants = &self.ir[id].variants;
                let name = text.rsplit('.').next().unwrap_or(text);
                let variant = named(name, variants.iter().map(|variant| variant.0.as_str()));
                variant.map(|index| variants[index].1).or(int).map(|number| number as u64)
            }
            _ => None,
        })
    }

    fn misfit(&self, field: FieldId, value: &Value) -> String {
        let (ty, shown) = (&self.ir[field].ty, self.show(value));
        let hint = match ty {
            &Type::Enum(id) => {
                format!("; {}", offer(&shown, self.ir[id].variants.iter().map(|variant| variant.0.as_str())))
            }
            Type::Entity => "; refer to an object that spawns".to_owned(),
            Type::List(item) if **item == Type::IVec2 => {
                "; refer to a polyline with a property of type object".to_owned()
            }
            _ => String::new(),
        };
        format!("`{}` is of type `{}`, and cannot be `{shown}`{hint}", self.ir.field_name(field), self.ir.type_name(ty))
    }

    fn show(&self, value: &Value) -> String {
        match value {
            Value::Bool(flag) => flag.to_string(),
            Value::Number(number) => number.to_string(),
            Value::Text(text) => text.clone(),
            Value::Object(index) => format!("object {}", self.file.objects[*index].id),
        }
    }

    fn refuse<T>(&self, object: &MapObject, cause: String) -> Outcome<T> {
        fail!("{}", MapError::new(self.path, object.place(), cause))
    }
}

/// Letter case counts only when it tells two names apart.
fn named<'n>(name: &str, mut names: impl Iterator<Item = &'n str> + Clone) -> Option<usize> {
    let exact = names.clone().position(|known| known == name);
    exact.or_else(|| names.position(|known| known.eq_ignore_ascii_case(name))).filter(|_| !name.is_empty())
}

fn entity_at(world: &World, list: Entities, index: usize) -> Entity {
    Entity(word(&world.heap.elements(list.0, 4)[4 * index..][..4]) as i32)
}

fn ints(world: &World, ints: &[i32]) -> Outcome<Ints> {
    world.heap.new_list(false, 4, bytemuck::cast_slice(ints)).map(Ints)
}
