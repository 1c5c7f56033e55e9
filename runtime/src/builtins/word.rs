//! Values as they cross between generated code and Rust: each is one 64-bit word.

use ludic_compiler::ir::PropertyId;
use ludic_kernels::math::Fixed;

use crate::Entity;

pub trait Word: Sized {
    /// The type as Ludic spells it.
    const TYPE: &'static str;
    fn from_word(word: u64) -> Self;
    fn into_word(self) -> u64;
}

/// A handle to a string.
#[derive(Clone, Copy)]
pub struct Text(pub u32);
/// A handle to a list of strings.
#[derive(Clone, Copy)]
pub struct Texts(pub u32);
/// A handle to a list of `IVec2`.
#[derive(Clone, Copy)]
pub struct Points(pub u32);
/// A handle to a list of `int`.
#[derive(Clone, Copy)]
pub struct Ints(pub u32);
/// A handle to a list of entities.
#[derive(Clone, Copy)]
pub struct Entities(pub u32);
/// The number of a snapshot that a script took.
#[derive(Clone, Copy)]
pub struct Saved(pub u32);
/// The address of a crowd's columns.
#[derive(Clone, Copy)]
pub struct CrowdAddress(pub usize);

macro_rules! words {
    ($($ty:ty = $name:literal: |$word:ident| $from:expr, |$value:ident| $into:expr;)*) => {$(
        impl Word for $ty {
            const TYPE: &'static str = $name;

            #[inline(always)]
            fn from_word($word: u64) -> Self {
                $from
            }

            #[inline(always)]
            fn into_word(self) -> u64 {
                let $value = self;
                $into
            }
        }
    )*};
}

words! {
    () = "void": |_word| (), |_nothing| 0;
    i32 = "int": |word| word as i32, |int| (int as u32).into();
    i64 = "long": |word| word as i64, |long| long as u64;
    bool = "bool": |word| word as u8 != 0, |flag| flag.into();
    Fixed = "fixed": |word| Fixed::from_bits(word as i32), |fixed| fixed.to_bits().into_word();
    Entity = "entity": |word| Entity(word as i32), |entity| entity.0.into_word();
    [i32; 2] = "IVec2": |word| [word as i32, (word >> 32) as i32], |pair| pair[0].into_word() | pair[1].into_word() << 32;
    [Fixed; 2] = "Vector": |word| <[i32; 2]>::from_word(word).map(Fixed::from_bits), |pair| pair.map(Fixed::to_bits).into_word();
    PropertyId = "Property": |word| PropertyId(word as u32 as usize), |id| id.0 as u64;
    Text = "string": |word| Text(word as u32), |text| text.0.into();
    Texts = "[]string": |word| Texts(word as u32), |list| list.0.into();
    Points = "[]IVec2": |word| Points(word as u32), |list| list.0.into();
    Ints = "[]int": |word| Ints(word as u32), |list| list.0.into();
    Entities = "[]entity": |word| Entities(word as u32), |list| list.0.into();
    Saved = "Snapshot": |word| Saved(word as u32), |saved| saved.0.into();
    CrowdAddress = "Crowd": |word| CrowdAddress(word as usize), |crowd| crowd.0 as u64;
}
