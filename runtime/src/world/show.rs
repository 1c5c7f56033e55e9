//! Values as `print` and interpolation show them.

use std::fmt::Write;

use ludic_compiler::ir::{FunctionId, Type};
use ludic_kernels::math::Fixed;

use super::{World, word};

/// A record or list this deep shows as `…`, which also ends cycles.
const DEEPEST: usize = 6;
/// Once a text is this long, the elements of lists show as `…`.
const LONGEST: usize = 16 << 20;

/// A whole number keeps its point.
pub(super) fn show_fixed(bits: i32) -> impl std::fmt::Display {
    std::fmt::from_fn(move |f| write!(f, "{}{}", Fixed::from_bits(bits), if bits as u16 == 0 { ".0" } else { "" }))
}

impl World {
    /// With `quoted`, a string shows as a literal.
    pub fn show(&self, out: &mut String, ty: &Type, value: u64, quoted: bool) {
        self.show_at(out, ty, value, quoted, 0).expect("writing to a string cannot fail");
    }

    fn show_at(&self, out: &mut String, ty: &Type, value: u64, quoted: bool, depth: usize) -> std::fmt::Result {
        let (ir, low) = (&self.shape.ir, value as i32);
        match ty {
            Type::String if quoted => write!(out, "{:?}", self.heap.text(low as u32)),
            Type::String => out.write_str(&self.heap.text(low as u32)),
            Type::Bool => write!(out, "{}", value as u8 != 0),
            Type::Long => out.write_str(itoa::Buffer::new().format(value as i64)),
            Type::Fixed => write!(out, "{}", show_fixed(low)),
            Type::Enum(id) if let Some(name) = ir[*id].variant_name(low) => out.write_str(name),
            Type::Vector | Type::IVec2 => {
                let lane = ty.lane().expect("pairs have lanes");
                self.show_all(out, ["(", ")"], &lane, &value.to_le_bytes(), 0)
            }
            _ if ty.is_nullable() && low == 0 => out.write_str("null"),
            Type::Function(_) => write!(out, "fn {}", ir[FunctionId(low as usize - 1)].name),
            Type::List(element) => {
                self.show_all(out, ["[", "]"], element, self.heap.elements(low as u32, element.size()), depth)
            }
            Type::Record(id) if depth >= DEEPEST => write!(out, "{} {{ … }}", ir[*id].name),
            Type::Record(id) => {
                write!(out, "{} {{", ir[*id].name)?;
                for (count, &id) in ir[*id].fields.iter().filter(|&&id| !ir[id].internal).enumerate() {
                    write!(out, "{} {}: ", if count == 0 { "" } else { "," }, ir[id].name)?;
                    let field = self.shape.layout.fields[id.0];
                    let bytes = &self.heap.record(low as u32)[field.in_record..][..field.size];
                    let brackets = if matches!(ir[id].ty, Type::Array(..)) { ["[", "]"] } else { ["", ""] };
                    self.show_all(out, brackets, ir[id].ty.elements().0, bytes, depth)?;
                }
                out.write_str(" }")
            }
            _ => out.write_str(itoa::Buffer::new().format(low)),
        }
    }

    fn show_all(
        &self,
        out: &mut String,
        [open, close]: [&str; 2],
        ty: &Type,
        bytes: &[u8],
        depth: usize,
    ) -> std::fmt::Result {
        out.push_str(open);
        for (count, value) in bytes.chunks(ty.size()).enumerate() {
            out.push_str(if count == 0 { "" } else { ", " });
            if depth >= DEEPEST || out.len() > LONGEST {
                out.push('…');
                break;
            }
            self.show_at(out, ty, word(value), true, depth + 1)?;
        }
        out.write_str(close)
    }
}
