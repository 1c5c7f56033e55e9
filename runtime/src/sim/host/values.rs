//! Between a host's values and the game's words.

use ludic_compiler::ir::{self, Type};

use super::super::{Part, Value};
use crate::builtins::{Word, offer};
use crate::fault::Outcome;
use crate::world::World;
use crate::{Entity, Fixed};

/// A value that is known to fit its place. Text has yet to be put in the heap.
#[derive(Clone, Copy)]
pub enum Fitted<'v> {
    Word(u64),
    Text(&'v str),
}

impl Fitted<'_> {
    pub fn into_word(self, world: &World) -> Outcome<u64> {
        match self {
            Fitted::Word(word) => Ok(word),
            Fitted::Text(text) => world.heap.new_text(text).map(u64::from),
        }
    }
}

impl Value {
    /// Lists, records and functions come as the text that `print` would show.
    pub(super) fn from_word(world: &World, ty: &Type, word: u64) -> Self {
        let low = word as i32;
        match ty {
            Type::Void => Value::Void,
            Type::Bool => Value::Bool(bool::from_word(word)),
            Type::Enum(id) if let Some(name) = world.shape.ir[*id].variant_name(low) => Value::Variant(name.into()),
            Type::Int | Type::Enum(_) => Value::Int(low),
            Type::Long => Value::Long(word as i64),
            Type::Fixed => Value::Fixed(low),
            Type::Entity | Type::View(_) => Value::Entity(low),
            Type::Vector => Value::Vector(Word::from_word(word)),
            Type::IVec2 => Value::IVec2(Word::from_word(word)),
            _ => {
                let mut text = String::new();
                world.show(&mut text, ty, word, false);
                Value::Text(text)
            }
        }
    }

    /// It converts as the language does. `place` names what is being given the value.
    pub(super) fn fit(
        &self,
        program: &ir::Program,
        ty: &Type,
        place: impl Fn() -> String,
    ) -> Result<Fitted<'_>, String> {
        Ok(Fitted::Word(match (self, ty) {
            (Value::Text(text), Type::String) => return Ok(Fitted::Text(text)),
            (_, Type::Void) => 0,
            (&Value::Bool(flag), Type::Bool | Type::Int) => flag.into(),
            (&Value::Int(int), Type::Int | Type::Entity | Type::Enum(_))
            | (&Value::Entity(int), Type::Entity | Type::Int)
            | (&Value::Fixed(int), Type::Fixed) => int.into_word(),
            (&Value::Int(int), Type::Long) => i64::from(int).into_word(),
            (&Value::Int(int), Type::Fixed) if let Some(fixed) = Fixed::checked_from_num(int) => fixed.into_word(),
            (&Value::Long(long), Type::Long) => long.into_word(),
            (&Value::Vector(pair), Type::Vector) | (&Value::IVec2(pair), Type::IVec2) => pair.into_word(),
            (Value::Variant(name) | Value::Text(name), Type::Enum(id)) => {
                let (known, variants) = (&program[*id].name, &program[*id].variants);
                let names = variants.iter().map(|variant| variant.0.as_str());
                let unknown = || format!("`{known}` has no variant `{name}`; {}", offer(name, names));
                variants.iter().find(|variant| variant.0 == *name).ok_or_else(unknown)?.1.into_word()
            }
            _ => return Err(format!("{} is of type `{}`, and cannot take {self:?}", place(), program.type_name(ty))),
        }))
    }
}

macro_rules! conversions {
    ($($ty:ty: $variant:ident, $getter:ident, |$from:ident| $wrap:expr, |$into:ident| $unwrap:expr;)*) => {
        $(impl From<$ty> for Value {
            fn from($from: $ty) -> Self {
                Value::$variant($wrap)
            }
        })*

        impl Value {$(
            #[doc = concat!("`None` unless it is a [`Value::", stringify!($variant), "`].")]
            pub fn $getter(&self) -> Option<$ty> {
                if let &Value::$variant($into) = self { Some($unwrap) } else { None }
            }
        )*}
    };
}

conversions! {
    bool: Bool, as_bool, |flag| flag, |flag| flag;
    i32: Int, as_int, |int| int, |int| int;
    i64: Long, as_long, |long| long, |long| long;
    Fixed: Fixed, as_fixed, |fixed| fixed.to_bits(), |bits| Fixed::from_bits(bits);
    Entity: Entity, as_entity, |entity| entity.0, |handle| Entity(handle);
    [i32; 2]: IVec2, as_ivec2, |pair| pair, |pair| pair;
    [Fixed; 2]: Vector, as_vector, |pair| pair.map(Fixed::to_bits), |bits| bits.map(Fixed::from_bits);
}

impl Value {
    /// A string, or the name of an enum's variant.
    pub fn as_text(&self) -> Option<&str> {
        if let Value::Text(text) | Value::Variant(text) = self { Some(text) } else { None }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Value::Text(text.into())
    }
}

impl Part {
    /// A property with its defaults.
    pub fn new(property: &str) -> Self {
        Self { property: property.into(), fields: Vec::new() }
    }

    #[must_use]
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.fields.push((field.into(), value.into()));
        self
    }
}
