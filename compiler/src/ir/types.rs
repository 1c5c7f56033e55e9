//! The types of values.

use std::sync::Arc;

use super::{EnumId, Program, PropertyId};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Type {
    #[default]
    Void,
    Int,
    Long,
    Fixed,
    Bool,
    Entity,
    String,
    Enum(EnumId),
    Vector,
    IVec2,
    List(Arc<Type>),
    /// A property made with `new`.
    Record(PropertyId),
    /// A property of an entity. The value is the entity's handle.
    View(PropertyId),
    Array(Arc<Type>, u32),
    Function(Arc<Signature>),
    Snapshot,
    Crowd,
    /// A property's name given to a builtin. The value is its id.
    Property,
    /// The literal `null`, before it meets a type.
    Null,
    /// A generic builtin's type parameter, before a call fills it in.
    Parameter(usize),
    /// Whatever has already been reported. It fits everywhere, so that one mistake is one error.
    Error,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Signature {
    pub params: Vec<Type>,
    pub result: Type,
}

impl Type {
    pub fn list(element: Type) -> Type {
        Type::List(Arc::new(element))
    }

    /// Whether the value is a handle into the heap.
    pub fn is_reference(&self) -> bool {
        matches!(self, Type::String | Type::List(_) | Type::Record(_))
    }

    pub fn is_nullable(&self) -> bool {
        matches!(self, Type::List(_) | Type::Record(_) | Type::Function(_) | Type::Null)
    }

    /// Whether the value is no world state, and so lives only in locals.
    pub fn is_transient(&self) -> bool {
        matches!(self, Type::View(_) | Type::Snapshot | Type::Crowd | Type::Property)
    }

    /// The type in which arithmetic on it is done.
    pub fn as_number(&self) -> Option<Type> {
        match self {
            Type::Int | Type::Bool | Type::Entity | Type::Enum(_) => Some(Type::Int),
            Type::Long | Type::Fixed => Some(self.clone()),
            _ => None,
        }
    }

    /// Whether this is a view of the property that `record` is a record of.
    pub fn is_view_of(&self, record: &Type) -> bool {
        matches!((self, record), (Type::View(a), Type::Record(b)) if a == b)
    }

    /// Whether it, or any type inside it, passes `test`.
    pub(crate) fn contains(&self, test: &impl Fn(&Type) -> bool) -> bool {
        match self {
            Type::List(element) | Type::Array(element, _) => element.contains(test),
            Type::Function(signature) => signature.params.iter().chain([&signature.result]).any(|ty| ty.contains(test)),
            _ => test(self),
        }
    }

    pub(crate) fn is_generic(&self) -> bool {
        self.contains(&|ty| matches!(ty, Type::Parameter(_)))
    }

    /// The type with each parameter replaced by its entry in `types`, where there is one.
    pub(crate) fn filled(&self, types: &[Type]) -> Type {
        match self {
            _ if types.is_empty() => self.clone(),
            Type::Parameter(index) => types.get(*index).unwrap_or(self).clone(),
            Type::List(element) => Type::list(element.filled(types)),
            Type::Function(signature) => {
                let params = signature.params.iter().map(|param| param.filled(types)).collect();
                Type::Function(Arc::new(Signature { params, result: signature.result.filled(types) }))
            }
            _ => self.clone(),
        }
    }

    /// The type of `.x` and `.y`.
    pub fn lane(&self) -> Option<Type> {
        match self {
            Type::Vector => Some(Type::Fixed),
            Type::IVec2 => Some(Type::Int),
            _ => None,
        }
    }

    /// An inline array's element type and length; any other type is one of itself.
    pub fn elements(&self) -> (&Type, usize) {
        match self {
            Type::Array(element, length) => (element, *length as usize),
            _ => (self, 1),
        }
    }

    /// The bytes that one stored value takes.
    pub fn size(&self) -> usize {
        match self {
            Type::Void => 0,
            Type::Bool => 1,
            Type::Long | Type::Vector | Type::IVec2 | Type::Crowd => 8,
            Type::Array(element, length) => element.size() * *length as usize,
            _ => 4,
        }
    }
}

impl Program {
    /// The type as source text spells it.
    pub fn type_name(&self, ty: &Type) -> String {
        match ty {
            Type::Enum(id) => self[*id].name.clone(),
            Type::Record(id) | Type::View(id) => self[*id].name.clone(),
            Type::List(element) => format!("[]{}", self.type_name(element)),
            Type::Array(element, length) => format!("[{}; {length}]", self.type_name(element)),
            Type::Function(signature) => {
                let params: Vec<_> = signature.params.iter().map(|param| self.type_name(param)).collect();
                match &signature.result {
                    Type::Void => format!("fn({})", params.join(", ")),
                    result => format!("fn({}) -> {}", params.join(", "), self.type_name(result)),
                }
            }
            Type::Parameter(index) => ["T", "K"].get(*index).unwrap_or(&"_").to_string(),
            Type::Error => "_".into(),
            Type::Vector | Type::IVec2 | Type::Snapshot | Type::Crowd | Type::Property => format!("{ty:?}"),
            _ => format!("{ty:?}").to_lowercase(),
        }
    }
}
