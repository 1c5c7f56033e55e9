//! Values as C holds them.

use std::ffi::{CString, c_char};

use ludic::Value;

use crate::arguments::text;
use crate::error::{Done, LudicError, c_text};

pub const LUDIC_VOID: u32 = 0;
pub const LUDIC_BOOL: u32 = 1;
pub const LUDIC_INT: u32 = 2;
pub const LUDIC_LONG: u32 = 3;
/// 65536 is 1.0.
pub const LUDIC_FIXED: u32 = 4;
pub const LUDIC_ENTITY: u32 = 5;
pub const LUDIC_TEXT: u32 = 6;
/// A variant of an enum, by name.
pub const LUDIC_VARIANT: u32 = 7;
/// Two `fixed`.
pub const LUDIC_VECTOR: u32 = 8;
pub const LUDIC_IVEC2: u32 = 9;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct LudicValue {
    /// `LUDIC_INT`, `LUDIC_TEXT` and so on.
    pub kind: u32,
    /// Of every kind that is one number.
    pub number: i64,
    /// Of a pair.
    pub x: i32,
    pub y: i32,
    /// Of text or a variant.
    pub text: *const c_char,
}

/// A field of an event.
#[repr(C)]
pub struct LudicNamed {
    pub name: *const c_char,
    pub value: LudicValue,
}

/// Keeps text alive for as long as C may read it.
#[derive(Default)]
pub struct Texts(Vec<CString>);

impl Texts {
    pub fn keep(&mut self, text: &str) -> *const c_char {
        self.0.push_mut(c_text(text)).as_ptr()
    }

    pub fn lend(&mut self, value: &Value) -> LudicValue {
        let number = |kind, number| LudicValue { kind, number, ..LudicValue::VOID };
        match value {
            Value::Void => LudicValue::VOID,
            &Value::Bool(flag) => number(LUDIC_BOOL, flag.into()),
            &Value::Int(int) => number(LUDIC_INT, int.into()),
            &Value::Long(long) => number(LUDIC_LONG, long),
            &Value::Fixed(bits) => number(LUDIC_FIXED, bits.into()),
            &Value::Entity(handle) => number(LUDIC_ENTITY, handle.into()),
            Value::Text(text) => LudicValue { text: self.keep(text), ..number(LUDIC_TEXT, 0) },
            Value::Variant(name) => LudicValue { text: self.keep(name), ..number(LUDIC_VARIANT, 0) },
            &Value::Vector([x, y]) => LudicValue { x, y, ..number(LUDIC_VECTOR, 0) },
            &Value::IVec2([x, y]) => LudicValue { x, y, ..number(LUDIC_IVEC2, 0) },
        }
    }
}

impl LudicValue {
    pub(crate) const VOID: Self = Self { kind: LUDIC_VOID, number: 0, x: 0, y: 0, text: std::ptr::null() };

    pub fn read(&self) -> Done<Value> {
        let int = || {
            i32::try_from(self.number).map_err(|_| LudicError::usage(format!("{} does not fit 32 bits", self.number)))
        };
        Ok(match self.kind {
            LUDIC_VOID => Value::Void,
            LUDIC_BOOL => Value::Bool(self.number != 0),
            LUDIC_INT => Value::Int(int()?),
            LUDIC_LONG => Value::Long(self.number),
            LUDIC_FIXED => Value::Fixed(int()?),
            LUDIC_ENTITY => Value::Entity(int()?),
            LUDIC_TEXT => Value::Text(text(self.text, "text")?.into()),
            LUDIC_VARIANT => Value::Variant(text(self.text, "text")?.into()),
            LUDIC_VECTOR => Value::Vector([self.x, self.y]),
            LUDIC_IVEC2 => Value::IVec2([self.x, self.y]),
            other => return Err(LudicError::usage(format!("{other} is no kind of value"))),
        })
    }
}
