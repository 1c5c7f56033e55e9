//! The whole world described by names, apart from any program. A save is one of these in a file.
//!
//! Values are little-endian bytes, as in memory, but a string, list, record or function is a number into one of the
//! image's own tables, counted from 1. These types are the save format: change none without a new format version.

mod capture;
mod convert;
mod rebuild;
mod show;
mod validate;

use serde::{Deserialize, Serialize};

pub use convert::Loss;
pub(crate) use rebuild::{Blank, Rebuilt};

use crate::container::{self, Format, FormatError, Reader, Writer};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    /// A hash of the source that made it.
    pub source: u64,
    /// The frame that runs next.
    pub frame: i32,
    pub seed: u64,
    pub enums: Vec<Enum>,
    pub models: Vec<Model>,
    /// Every slot that has ever been used.
    pub slots: Vec<Slot>,
    /// The slots that wait for reuse; the last goes first.
    pub free: Vec<u32>,
    pub properties: Vec<Property>,
    /// Each has one row.
    pub globals: Vec<Column>,
    pub functions: Vec<String>,
    pub texts: Vec<String>,
    pub objects: Vec<Object>,
    pub map: Map,
    /// Player and key, with flags: 1 is held, 2 pressed, 4 released, and 8 and 16 are those two for the next frame.
    pub keys: Vec<((i32, i32), u8)>,
    /// Each player's pointer, in world pixels.
    pub pointers: Vec<(i32, [i32; 2])>,
    /// What the game last gave to `Screen.size`.
    pub screen: Option<[i32; 2]>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enum {
    pub name: String,
    pub variants: Vec<(String, i32)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Model {
    pub name: String,
    pub paused: bool,
    /// The properties that spawning it attaches, as indexes.
    pub properties: Vec<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    /// Of the entity that has, or last had, the slot.
    pub generation: u16,
    pub alive: bool,
    pub model: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Property {
    pub name: String,
    /// The slots that have it, ascending. Each field has a row for each.
    pub slots: Vec<u32>,
    /// The slots on which it is disabled, ascending.
    pub paused: Vec<u32>,
    pub fields: Vec<Column>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub ty: Type,
    /// The length of an inline array, whose elements are of `ty`.
    pub array: Option<u32>,
    #[serde(with = "serde_bytes")]
    pub rows: Vec<u8>,
}

/// `base` inside this many lists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Type {
    pub lists: u16,
    pub base: Base,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Base {
    Int,
    Long,
    Fixed,
    Bool,
    Entity,
    String,
    Vector,
    IVec2,
    Function,
    /// An index into the enums.
    Enum(u32),
    /// An index into the properties.
    Record(u32),
}

/// A list's elements, or a record's fields, one after another.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Object {
    pub ty: Type,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Map {
    /// In tiles.
    pub width: u32,
    /// Row by row.
    pub glyphs: Vec<u16>,
}

const WORLD_CHUNK: u8 = b'W';

impl Image {
    /// The bytes of a save file.
    pub fn to_save(&self) -> Vec<u8> {
        let write = || {
            let mut writer = Writer::new(Vec::new(), Format::Save)?;
            writer.chunk(WORLD_CHUNK, &container::pack(self))?;
            std::io::Result::Ok(writer.into_inner())
        };
        write().expect("a world is small enough for one chunk")
    }

    /// Reads a save file, and checks that every number in it that stands for something does.
    pub fn from_save(save: &[u8]) -> Result<Self, FormatError> {
        let mut reader = Reader::new(save, Format::Save)?;
        let chunk = reader.chunk()?;
        reader.end()?;
        if chunk.kind != WORLD_CHUNK {
            return Err(FormatError::Damaged("it holds no world".into()));
        }
        let image: Self = container::unpack(&chunk.bytes)?;
        image.validate().map_err(FormatError::Damaged)?;
        Ok(image)
    }

    /// The entity that has, or last had, a slot.
    pub fn entity(&self, slot: usize) -> crate::Entity {
        crate::Entity(i32::from(self.slots[slot].generation) << super::layout::SLOT_BITS | slot as i32)
    }

    /// The name of the model of the entity in a slot.
    pub fn model_name(&self, slot: usize) -> Option<&str> {
        Some(&self.models[self.slots.get(slot)?.model? as usize].name)
    }

    /// The string that a value stands for.
    pub fn text(&self, value: &[u8]) -> &str {
        index(value).map_or("", |index| &self.texts[index])
    }

    /// The name of the variant that a value of an enum is, if it is one.
    pub fn variant(&self, of: u32, value: &[u8]) -> Option<&str> {
        self.enums[of as usize].variant_name(super::word(value) as i32)
    }

    /// The name of the function that a value stands for, unless it is `null`.
    pub fn function(&self, value: &[u8]) -> Option<&str> {
        index(value).map(|index| self.functions[index].as_str())
    }

    /// Each field of a record, with its bytes.
    pub fn fields<'i>(&'i self, record: &'i Object) -> impl Iterator<Item = (&'i Column, &'i [u8])> {
        let mut rest = record.bytes.as_slice();
        let fields = record.ty.record().into_iter().flat_map(|property| &self.properties[property].fields);
        fields.map(move |field| (field, rest.split_off(..field.size()).expect("a record holds all its fields")))
    }

    /// The keys and values of a record that is a `Dict`, oldest first.
    pub fn entries<'i>(&'i self, record: &'i Object) -> Option<impl Iterator<Item = (&'i str, i32)>> {
        if !self.properties[record.ty.record()?].is_dict() {
            return None;
        }
        let list = |name: &str, base| {
            let ty = Type { lists: 1, base };
            let (_, row) = self.fields(record).find(|(it, _)| it.name == name && it.ty == ty && it.array.is_none())?;
            Some(&self.objects[index(row)?].bytes)
        };
        let keys = list("names", Base::String)?.chunks(4).map(|key| self.text(key));
        let values = list("values", Base::Int)?.chunks(4).map(|value| super::word(value) as i32);
        let entries = keys.zip(values).zip(list("removed", Base::Bool)?);
        Some(entries.filter(|(_, removed)| **removed == 0).map(|(entry, _)| entry))
    }
}

impl Enum {
    pub fn variant_name(&self, value: i32) -> Option<&str> {
        self.variants.iter().find(|variant| variant.1 == value).map(|variant| variant.0.as_str())
    }
}

impl Property {
    /// The prelude's takes a prefix when a game has a `Dict` of its own.
    fn is_dict(&self) -> bool {
        matches!(self.name.as_str(), "Dict" | "ludic.prelude.Dict")
    }

    /// Which row a slot has in this property's columns.
    pub fn row_of(&self, slot: usize) -> Option<usize> {
        self.slots.binary_search(&(slot as u32)).ok()
    }
}

impl Column {
    /// The bytes of one row.
    pub fn size(&self) -> usize {
        self.ty.size() * self.array.map_or(1, |length| length as usize)
    }

    pub fn row(&self, row: usize) -> &[u8] {
        &self.rows[row * self.size()..][..self.size()]
    }
}

impl Type {
    /// The bytes of one value.
    pub fn size(self) -> usize {
        match self.plain() {
            Some(Base::Bool) => 1,
            Some(Base::Long | Base::Vector | Base::IVec2) => 8,
            _ => 4,
        }
    }

    /// The base, unless this is a list.
    pub fn plain(self) -> Option<Base> {
        (self.lists == 0).then_some(self.base)
    }

    /// The type of a list's elements.
    pub fn element(self) -> Option<Self> {
        Some(Self { lists: self.lists.checked_sub(1)?, ..self })
    }

    /// The index of a record's property.
    pub fn record(self) -> Option<usize> {
        if let Some(Base::Record(property)) = self.plain() { Some(property as usize) } else { None }
    }

    /// Whether equal bytes mean equal values in any two images.
    pub fn is_literal(self) -> bool {
        !matches!(self.plain(), None | Some(Base::String | Base::Function | Base::Enum(_) | Base::Record(_)))
    }
}

/// The place in its table of the string, function or object that a value stands for. `None` is `""` or `null`.
pub fn index(value: &[u8]) -> Option<usize> {
    (super::word(value) as usize).checked_sub(1)
}

/// Ascending slots as ranges without gaps.
fn runs(slots: &[u32]) -> Vec<std::ops::Range<usize>> {
    slots.chunk_by(|a, b| a + 1 == *b).map(|run| run[0] as usize..run[0] as usize + run.len()).collect()
}
