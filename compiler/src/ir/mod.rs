//! A checked program: its data definitions, its schedule, and its code as typed trees.
//!
//! Events, hooks, machines and prefabs are gone by now; each became ordinary functions.

mod code;
mod types;
mod walk;

use std::fmt;

use indexmap::IndexSet;
use ludic_syntax::Span;

pub use code::*;
pub use types::{Signature, Type};
pub use walk::Node;

use crate::effects::{Effects, Trait, Verdict};

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident $(=> $table:ident: $item:ty)?;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub usize);
        $(
            impl std::ops::Index<$id> for Program {
                type Output = $item;
                fn index(&self, id: $id) -> &$item {
                    &self.$table[id.0]
                }
            }
            impl std::ops::IndexMut<$id> for Program {
                fn index_mut(&mut self, id: $id) -> &mut $item {
                    &mut self.$table[id.0]
                }
            }
        )?
    )*};
}

ids! {
    PropertyId => properties: Property;
    FieldId => fields: Field;
    ModelId => models: Model;
    EnumId => enums: Enum;
    GlobalId => globals: Global;
    EventId => events: Event;
    FunctionId => functions: Function;
    LoopId => loops: QueryLoop;
    /// An index into [`Program::texts`].
    TextId;
    /// An index into [`Function::locals`].
    LocalId;
}

#[derive(Debug, Default)]
pub struct Program {
    pub properties: Vec<Property>,
    pub fields: Vec<Field>,
    pub models: Vec<Model>,
    pub enums: Vec<Enum>,
    pub globals: Vec<Global>,
    pub events: Vec<Event>,
    pub functions: Vec<Function>,
    pub loops: Vec<QueryLoop>,
    /// String literals.
    pub texts: IndexSet<String>,
    /// The paths given to `Map.load`, as [`crate::Files`] knows them.
    pub maps: Vec<(String, Span)>,
    /// In run order.
    pub schedule: Vec<Scheduled>,
    pub initialisers: Vec<FunctionId>,
    pub on_load: Vec<FunctionId>,
    pub on_quit: Vec<FunctionId>,
    pub entry: Option<FunctionId>,
    pub tests: Vec<Test>,
    /// The `x` and `y` that the spatial index follows.
    pub position: Option<[FieldId; 2]>,
    pub host: Host,
    /// Functions that may only read, with the place that asks for it and a phrase for what they are there.
    pub read_only: Vec<(FunctionId, Span, String)>,
}

/// The functions that a host's changes are made of. Models and properties are passed as their ids; -1 is no model.
#[derive(Debug, Default)]
pub struct Host {
    /// Takes a model, and gives an entity whose hooks have not run.
    pub make: FunctionId,
    /// Takes an entity and a property, adds it with its defaults and no hooks, and gives false if it was there.
    pub insert: FunctionId,
    /// Takes an entity and a property, and runs its `@OnAttach` hooks.
    pub attached: FunctionId,
    /// Takes an entity and a model, and runs its `@OnSpawn` hooks.
    pub spawned: FunctionId,
    /// Takes an entity.
    pub despawn: FunctionId,
    /// Takes an entity and a property.
    pub detach: FunctionId,
}

#[derive(Debug)]
pub struct Property {
    pub name: String,
    pub span: Span,
    /// Hidden outside its package.
    pub internal: bool,
    pub fields: Vec<FieldId>,
    /// All that it requires, and then itself.
    pub brings: Vec<PropertyId>,
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub span: Span,
    pub property: PropertyId,
    pub ty: Type,
    pub countdown: bool,
    /// Hidden outside its package.
    pub internal: bool,
    /// A constant, or a call without arguments. For an inline array, the default of each element.
    pub default: Expr,
}

/// A model or a prefab.
#[derive(Debug)]
pub struct Model {
    pub name: String,
    pub span: Span,
    /// The model that its entities count as: itself, unless it is a prefab.
    pub kind: ModelId,
    /// Everything that it attaches, requirements included.
    pub properties: Vec<PropertyId>,
}

#[derive(Debug)]
pub struct Enum {
    pub name: String,
    pub variants: Vec<(String, i32)>,
}

#[derive(Debug)]
pub struct Global {
    /// Unique in the program: a package's private names start with the package's.
    pub name: String,
    pub span: Span,
    /// Hidden outside its package.
    pub internal: bool,
    pub ty: Type,
}

#[derive(Debug)]
pub struct Event {
    pub name: String,
    pub cancellable: bool,
    /// Takes the fields, calls the listeners, and returns whether one vetoed.
    pub emit: FunctionId,
    pub listeners: Vec<FunctionId>,
    /// Whether the host listens too.
    pub for_host: bool,
    /// For each field, a constant or a call without arguments.
    pub defaults: Vec<Expr>,
}

impl Event {
    pub fn is_heard(&self) -> bool {
        self.for_host || !self.listeners.is_empty()
    }
}

#[derive(Debug, Default)]
pub struct Function {
    /// For one that can be a value, unique in the program.
    pub name: String,
    pub span: Span,
    pub role: Role,
    /// The parameters come first.
    pub locals: Vec<Local>,
    pub params: usize,
    pub result: Type,
    pub body: Vec<Stmt>,
    /// The local that `self()` means outside any query loop.
    pub entity: Option<LocalId>,
    pub effects: Effects,
    /// Whether a call to it can lead to another before it returns.
    pub recursive: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Written,
    /// Made by the compiler, and left out of call stacks.
    Generated,
    Emitter(EventId),
    /// Supplied by the host. The body, if there is one, stands in.
    Extern {
        has_body: bool,
    },
    /// The entry of the runtime's table of builtins that has its name.
    Native {
        traits: Vec<Trait>,
    },
}

#[derive(Debug, Clone)]
pub struct Local {
    pub name: String,
    pub ty: Type,
}

/// What is known about a query loop apart from its code.
#[derive(Debug)]
pub struct QueryLoop {
    pub span: Span,
    pub function: FunctionId,
    pub must_be_parallel: bool,
    pub verdict: Verdict,
    /// Those of its filters and body. Its own entity is the query's local.
    pub effects: Effects,
}

#[derive(Debug)]
pub struct Scheduled {
    pub name: String,
    pub span: Span,
    pub kind: ItemKind,
    pub phase: Phase,
    pub function: FunctionId,
    /// It has nothing to do while no entity carries this.
    pub needs: Option<PropertyId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    Handler,
    Machine,
    System,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Start,
    Input,
    FixedUpdate,
    Update,
    LateUpdate,
    Render,
}

#[derive(Debug)]
pub struct Test {
    pub name: String,
    pub span: Span,
    pub function: FunctionId,
}

impl Program {
    pub fn text(&self, id: TextId) -> &str {
        &self.texts[id.0]
    }

    /// `Property.field`
    pub fn field_name(&self, id: FieldId) -> String {
        format!("{}.{}", self[self[id].property].name, self[id].name)
    }
}

impl Function {
    pub fn signature(&self) -> Signature {
        let params = self.locals[..self.params].iter().map(|param| param.ty.clone()).collect();
        Signature { params, result: self.result.clone() }
    }
}

impl Enum {
    pub fn variant_name(&self, value: i32) -> Option<&str> {
        self.variants.iter().find(|variant| variant.1 == value).map(|variant| variant.0.as_str())
    }
}

impl Phase {
    pub const ALL: [Self; 6] =
        [Self::Start, Self::Input, Self::FixedUpdate, Self::Update, Self::LateUpdate, Self::Render];
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}"))
    }
}

impl fmt::Display for ItemKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
