//! The builtins that Rust supplies. Each is one documented function in a `natives!` table, which gives both the
//! address that generated code calls and the declaration that the checker reads.

mod crowd;
mod entities;
mod input;
pub mod lanes;
mod map;
mod map_objects;
mod math;
mod navigator;
mod running;
mod screen;
mod search;
mod text;
mod trace;
mod word;

use std::fmt::Write;

pub use crowd::{Crowds, columns as crowd_columns};
pub use screen::Draw;
pub use text::offer;
pub use word::Word;

pub struct Native {
    /// Empty for a bare function.
    namespace: &'static str,
    name: &'static str,
    doc: &'static [&'static str],
    traits: &'static [&'static str],
    /// Name, type and default.
    params: &'static [(&'static str, &'static str, &'static [&'static str])],
    result: &'static str,
    /// The address of an `extern "C"` function that takes the context and a word for each parameter, and returns a
    /// word; and the same for one lane of a wide form.
    entries: fn() -> (usize, lanes::ByLane),
}

/// Only the prelude and the compiler call what is in this namespace.
const INTERNAL: &str = "Core";

const TABLES: &[&[Native]] = &[
    running::NATIVES,
    entities::NATIVES,
    math::NATIVES,
    text::NATIVES,
    search::NATIVES,
    crowd::NATIVES,
    map::NATIVES,
    map_objects::NATIVES,
    navigator::NATIVES,
    input::NATIVES,
    screen::NATIVES,
    trace::NATIVES,
];

/// Declares builtins: documentation, `[Traits]`, and a function whose first parameter is the context and whose body
/// gives an `Outcome`. A default is Ludic source in a string.
macro_rules! natives {
    ($(
        $(#[doc = $doc:literal])*
        [$($trait:ident),*] fn $name:ident $(in $namespace:ident)?
        ($context:pat_param $(, $param:ident: $ty:ty $(= $default:literal)?)* $(,)?) $(-> $result:ty)? $body:block
    )*) => {
        pub const NATIVES: &[super::Native] = &[$(super::Native {
            namespace: concat!($(stringify!($namespace))?),
            name: stringify!($name),
            doc: &[$($doc),*],
            traits: &[$(stringify!($trait)),*],
            params: &[$((stringify!($param), <$ty as super::Word>::TYPE, &[$($default)?])),*],
            result: <super::natives!(@result $($result)?) as super::Word>::TYPE,
            entries: || {
                #[inline(always)]
                #[allow(clippy::too_many_arguments)]
                fn body($context: &mut $crate::sim::Context $(, $param: $ty)*)
                    -> $crate::fault::Outcome<super::natives!(@result $($result)?)> $body
                #[inline(never)]
                extern "C" fn $name(context: &mut $crate::sim::Context $(, $param: u64)*) -> u64 {
                    let outcome = body(context $(, super::Word::from_word($param))*);
                    context.report(outcome.map(super::Word::into_word))
                }
                ($name as *const () as usize, |context, _lane| {
                    let (builtin, mut _nth) = ($name, 0);
                    $(let $param = context.lanes.argument(_nth, _lane); _nth += 1;)*
                    builtin(context $(, $param)*)
                })
            },
        }),*];
    };
    (@result $result:ty) => { $result };
    (@result) => { () };
}
use natives;

/// The address of the builtin with this name, such as `Math.sin`.
pub fn address(name: &str) -> Option<usize> {
    named(name).map(|native| (native.entries)().0)
}

/// The source of the prelude's `native.ludic`.
#[doc(hidden)]
pub fn native_declarations() -> String {
    let mut out =
        String::from("# The builtins that Rust supplies. Generated from the tables in `runtime/src/builtins`.\n");
    let namespaces: indexmap::IndexSet<_> = all().map(|native| native.namespace).collect();
    for namespace in namespaces {
        let members = all().filter(|native| native.namespace == namespace);
        let members = members.map(Native::declaration).collect::<Vec<_>>().join("\n");
        let _ = match namespace {
            "" => write!(out, "\n{members}"),
            _ => {
                let indented: String =
                    members.lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect();
                write!(out, "\nnamespace {namespace} {{\n{indented}}}\n")
            }
        };
    }
    out
}

fn named(name: &str) -> Option<&'static Native> {
    let (namespace, name) = name.split_once('.').unwrap_or(("", name));
    all().find(|native| native.namespace == namespace && native.name == name)
}

fn all() -> impl Iterator<Item = &'static Native> {
    TABLES.iter().copied().flatten()
}

impl Native {
    fn declaration(&self) -> String {
        let doc: String = self.doc.iter().flat_map(|line| ["#", line, "\n"]).collect();
        let traits = if self.traits.is_empty() { String::new() } else { format!("({})", self.traits.join(", ")) };
        let internal = if self.namespace == INTERNAL { "internal " } else { "" };
        let param = |(name, ty, default): &(&str, &str, &[&str])| match default {
            [default] => format!("{name}: {ty} = {default}"),
            _ => format!("{name}: {ty}"),
        };
        let params = self.params.iter().map(param).collect::<Vec<_>>().join(", ");
        let result = if self.result == <()>::TYPE { String::new() } else { format!(" -> {}", self.result) };
        format!("{doc}@Native{traits} {internal}extern function {}({params}){result}\n", self.name)
    }
}
