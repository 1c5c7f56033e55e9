//! An image's types and values as short text.

use std::fmt::Write;

use super::{Base, Column, Image, Type, index};
use crate::world::show::show_fixed;
use crate::world::word;

/// Once a text is this long, what is left of each open list or record shows as `…`.
const LONGEST: usize = 100;

impl Image {
    /// As source text spells it, but that every function is `fn`.
    pub fn type_name(&self, ty: Type) -> String {
        let base = match ty.base {
            Base::Enum(id) => self.enums[id as usize].name.clone(),
            Base::Record(id) => self.properties[id as usize].name.clone(),
            Base::Function => "fn".into(),
            Base::Vector | Base::IVec2 => format!("{:?}", ty.base),
            _ => format!("{:?}", ty.base).to_lowercase(),
        };
        "[]".repeat(ty.lists.into()) + &base
    }

    pub fn column_type_name(&self, column: &Column) -> String {
        let name = self.type_name(column.ty);
        column.array.map_or(name.clone(), |length| format!("[{name}; {length}]"))
    }

    /// One value, much as `print` shows it. Long lists and records are cut short.
    pub fn show(&self, ty: Type, value: &[u8]) -> String {
        let mut out = String::new();
        self.write_value(&mut out, ty, value);
        out
    }

    /// One row of a column, which may be an inline array.
    pub fn show_row(&self, column: &Column, row: &[u8]) -> String {
        let mut out = String::new();
        self.write_row(&mut out, column, row);
        out
    }

    fn write_row(&self, out: &mut String, column: &Column, row: &[u8]) {
        match column.array {
            Some(_) => self.write_list(out, column.ty, row),
            None => self.write_value(out, column.ty, row),
        }
    }

    fn write_value(&self, out: &mut String, ty: Type, value: &[u8]) {
        let [low, high] = [word(value) as i32, (word(value) >> 32) as i32];
        let _ = match ty.plain() {
            None | Some(Base::Record(_) | Base::Function) if low == 0 => write!(out, "null"),
            None | Some(Base::Record(_)) => return self.write_object(out, value),
            Some(Base::Function) => write!(out, "fn {}", self.function(value).unwrap_or_default()),
            Some(Base::String) => write!(out, "{:?}", self.text(value)),
            Some(Base::Bool) => write!(out, "{}", low != 0),
            Some(Base::Long) => write!(out, "{}", word(value) as i64),
            Some(Base::Fixed) => write!(out, "{}", show_fixed(low)),
            Some(Base::Vector) => write!(out, "({}, {})", show_fixed(low), show_fixed(high)),
            Some(Base::IVec2) => write!(out, "({low}, {high})"),
            Some(Base::Entity) if low == -1 => write!(out, "none"),
            Some(Base::Enum(id)) if let Some(name) = self.enums[id as usize].variant_name(low) => out.write_str(name),
            Some(Base::Int | Base::Entity | Base::Enum(_)) => write!(out, "{low}"),
        };
    }

    fn write_object(&self, out: &mut String, value: &[u8]) {
        let object = &self.objects[index(value).expect("it is not null")];
        if let Some(element) = object.ty.element() {
            return self.write_list(out, element, &object.bytes);
        }
        out.push_str(&self.type_name(object.ty));
        if let Some(entries) = self.entries(object) {
            return write_all(out, [" { ", " }"], entries, |out, (key, value)| {
                let _ = write!(out, "{key:?}: {value}");
            });
        }
        write_all(out, [" { ", " }"], self.fields(object), |out, (field, row)| {
            let _ = write!(out, "{}: ", field.name);
            self.write_row(out, field, row);
        });
    }

    fn write_list(&self, out: &mut String, ty: Type, values: &[u8]) {
        write_all(out, ["[", "]"], values.chunks(ty.size()), |out, value| self.write_value(out, ty, value));
    }
}

fn write_all<T>(out: &mut String, ends: [&str; 2], items: impl Iterator<Item = T>, write: impl Fn(&mut String, T)) {
    out.push_str(ends[0]);
    for (count, item) in items.enumerate() {
        out.push_str(if count == 0 { "" } else { ", " });
        if out.len() > LONGEST {
            out.push('…');
            break;
        }
        write(out, item);
    }
    out.push_str(ends[1]);
}
