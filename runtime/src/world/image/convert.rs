//! Turns an image's values into a program's. The program's own types lead, so whatever the image holds, the result is
//! one that generated code can trust.

use std::fmt;

use indexmap::IndexSet;
use ludic_compiler::ir::{self, FieldId, FunctionId, PropertyId};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Base, Blank, Column, Image, Type, index};
use crate::Program;
use crate::fault::Outcome;
use crate::world::heap::Heap;
use crate::world::word;

/// Something in a save that has no place in the program.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Loss {
    /// Such as "field `Stats.luck`".
    pub what: String,
    pub why: String,
}

pub(super) struct Converter<'c> {
    image: &'c Image,
    program: &'c Program,
    pub losses: IndexSet<Loss, FxBuildHasher>,
    pub blanks: Vec<Blank>,
    /// The handle of each of the image's strings, once it has been made.
    texts: Vec<Option<u32>>,
    /// The same for its lists and records, with the type that each was made as.
    objects: Vec<Option<(u32, &'c ir::Type)>>,
    /// Objects that have been made but not filled.
    empty: Vec<usize>,
    functions: FxHashMap<(usize, &'c ir::Signature), Option<FunctionId>>,
    /// For a property of the image's and one of the program's, which of the former's fields each of the latter's takes.
    sources: FxHashMap<(usize, PropertyId), Vec<Option<usize>>>,
}

pub(super) const GONE: &str = "the program no longer has it";

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.what, self.why)
    }
}

impl<'c> Converter<'c> {
    pub fn new(image: &'c Image, program: &'c Program) -> Self {
        let (losses, blanks, empty, functions, sources) = Default::default();
        let (texts, objects) = (vec![None; image.texts.len()], vec![None; image.objects.len()]);
        Self { image, program, losses, blanks, texts, objects, empty, functions, sources }
    }

    pub fn lose(&mut self, what: String, why: impl Into<String>) {
        self.losses.insert(Loss { what, why: why.into() });
    }

    /// Whether a column's values can be carried to a place of type `ty`. If not, it is lost under the name `what`.
    pub fn carries(&mut self, column: &Column, ty: Option<&ir::Type>, what: impl Fn() -> String) -> bool {
        let fits = ty.is_some_and(|ty| self.fits(column, ty));
        if !fits {
            let was = self.image.column_type_name(column);
            let changed = ty.map(|ty| format!("it was `{was}` and is now `{}`", self.program.ir().type_name(ty)));
            self.lose(what(), changed.unwrap_or(GONE.into()));
        }
        fits
    }

    /// For each field of the program's property `to`, the field of the image's property `from` that it takes.
    pub fn field_sources(&mut self, from: usize, to: PropertyId) -> Vec<Option<usize>> {
        if let Some(sources) = self.sources.get(&(from, to)) {
            return sources.clone();
        }
        let (ir, saved) = (self.program.ir(), &self.image.properties[from]);
        let fields = &ir[to].fields;
        let places: FxHashMap<_, _> = fields.iter().enumerate().map(|(at, &id)| (&ir[id].name, at)).collect();
        let mut sources = vec![None; fields.len()];
        for (source, column) in saved.fields.iter().enumerate() {
            let place = places.get(&column.name).copied();
            let what = || format!("field `{}.{}`", saved.name, column.name);
            if let (true, Some(at)) = (self.carries(column, place.map(|at| &ir[fields[at]].ty), what), place) {
                sources[at] = Some(source);
            }
        }
        self.sources.insert((from, to), sources.clone());
        sources
    }

    /// `values` are of type `from`, which [`Self::carries`] found to fit `to`.
    pub fn values(&mut self, heap: &mut Heap, from: Type, to: &'c ir::Type, values: &[u8]) -> Outcome<Vec<u8>> {
        let to = to.elements().0;
        let same_enum =
            |from: u32, to: ir::EnumId| self.image.enums[from as usize].variants == self.program.ir()[to].variants;
        if from.is_literal()
            || matches!((from.base, to), (Base::Enum(from), &ir::Type::Enum(to)) if same_enum(from, to))
        {
            return Ok(values.to_vec());
        }
        let mut out = Vec::with_capacity(values.len());
        for value in values.chunks(4) {
            let converted = match (to, from.base, index(value)) {
                (ir::Type::Enum(to), Base::Enum(from), _) => self.variant(from, *to, word(value) as i32) as u32,
                (_, _, None) => 0,
                (ir::Type::String, _, Some(at)) => self.text(heap, at)?,
                (ir::Type::Function(signature), _, Some(at)) => self.function(at, signature),
                (_, _, Some(at)) => self.object(heap, at, to)?,
            };
            out.extend(converted.to_le_bytes());
        }
        Ok(out)
    }

    /// Filling one object can make more.
    pub fn fill_objects(&mut self, heap: &mut Heap) -> Outcome {
        while let Some(at) = self.empty.pop() {
            let (object, (handle, ty)) = (&self.image.objects[at], self.objects[at].expect("it was made"));
            match (ty, object.ty.element(), object.ty.record()) {
                (ir::Type::List(to), Some(from), _) => {
                    let values = self.values(heap, from, to, &object.bytes)?;
                    heap.elements_mut(handle, to.size()).copy_from_slice(&values);
                }
                (ir::Type::Record(to), _, Some(from)) => {
                    let saved: Vec<_> = self.image.fields(object).collect();
                    for (&field, source) in self.program.ir()[*to].fields.iter().zip(self.field_sources(from, *to)) {
                        self.fill_field(heap, handle, field, source.map(|at| saved[at]))?;
                    }
                }
                _ => unreachable!("the types were found to fit"),
            }
        }
        Ok(())
    }

    fn fill_field(&mut self, heap: &mut Heap, record: u32, id: FieldId, saved: Option<(&Column, &[u8])>) -> Outcome {
        let Some((column, row)) = saved else {
            self.blanks.push(Blank::InRecord(id, record));
            return Ok(());
        };
        let values = self.values(heap, column.ty, &self.program.ir()[id].ty, row)?;
        let field = self.program.0.shape.layout.fields[id.0];
        heap.record_mut(record)[field.in_record..][..field.size].copy_from_slice(&values);
        Ok(())
    }

    fn fits(&self, column: &Column, ty: &ir::Type) -> bool {
        let (image, ir, wanted) = (self.image, self.program.ir(), Type::of(ty));
        let same_base = match (column.ty.base, wanted.base) {
            (Base::Enum(from), Base::Enum(to)) => image.enums[from as usize].name == ir.enums[to as usize].name,
            (Base::Record(from), Base::Record(to)) => {
                image.properties[from as usize].name == ir.properties[to as usize].name
            }
            (from, to) => from == to,
        };
        same_base && column.ty.lists == wanted.lists && column.size() == ty.size()
    }

    /// A number that is no variant stays as it is. A variant that has gone becomes the first.
    fn variant(&mut self, from: u32, to: ir::EnumId, value: i32) -> i32 {
        let (from, to) = (&self.image.enums[from as usize], &self.program.ir()[to]);
        let Some(name) = from.variant_name(value) else { return value };
        to.variants.iter().find(|variant| variant.0 == name).map(|variant| variant.1).unwrap_or_else(|| {
            self.lose(format!("variant `{}.{name}`", from.name), GONE);
            to.variants.first().map_or(0, |variant| variant.1)
        })
    }

    fn text(&mut self, heap: &Heap, at: usize) -> Outcome<u32> {
        let handle = self.texts[at].map_or_else(|| heap.new_text(&self.image.texts[at]), Ok)?;
        Ok(*self.texts[at].insert(handle))
    }

    /// Only a function that the program itself makes a value of will do: the proofs about its loops count on that.
    fn function(&mut self, at: usize, signature: &'c ir::Signature) -> u32 {
        let (program, name) = (self.program, &self.image.functions[at]);
        let find = || program.0.code.values(signature).find(|&id| program.ir()[id].name == *name);
        self.functions.entry((at, signature)).or_insert_with(find).map(|id| id.0 as u32 + 1).unwrap_or_else(|| {
            self.lose(format!("function value `{name}`"), format!("the program has no `fn {name}` of its type"));
            0
        })
    }

    fn object(&mut self, heap: &Heap, at: usize, ty: &'c ir::Type) -> Outcome<u32> {
        let handle = match (self.objects[at], ty) {
            (Some((handle, made_as)), _) if made_as == ty => return Ok(handle),
            (Some(_), _) => {
                let what = format!("a shared `{}`", self.image.type_name(self.image.objects[at].ty));
                self.lose(what, "the places that share it now have different types");
                return Ok(0);
            }
            (None, ir::Type::Record(id)) => {
                heap.new_record(id.0, self.program.0.shape.layout.properties[id.0].bytes)?
            }
            (None, ir::Type::List(element)) => {
                let len = self.image.objects[at].bytes.len() / element.size();
                heap.new_list_of(element.is_reference(), element.size(), len, &[])?
            }
            _ => unreachable!("the types were found to fit"),
        };
        self.objects[at] = Some((handle, ty));
        self.empty.push(at);
        Ok(handle)
    }
}
