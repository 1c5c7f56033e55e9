//! What a failed check means, in words.

use ludic_compiler::ir::PropertyId;

use crate::Entity;
use crate::sim::OVER_BUDGET;
use crate::world::World;

/// A variant's comment names the two numbers that the check hands over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Problem {
    /// A callee failed.
    InCallee,
    /// A loop that runs as a body of its own failed, and has already said where.
    InLoop,
    /// The message.
    Raised,
    DivisionByZero,
    Overflow(&'static str),
    /// The number.
    TooLargeForFixed,
    /// The index and the list.
    ListIndex,
    /// The index and the string.
    TextIndex,
    /// The index and the length.
    ArrayIndex,
    NullList,
    NullRecord(PropertyId),
    NullFunction,
    /// The entity.
    NoView(PropertyId),
    /// The entity.
    StaleView(PropertyId),
    CallDepth,
    EventDepth,
    Budget,
    /// The entity.
    DeadCrowdMember,
    /// The group.
    CrowdGroup,
    CrowdAlreadyAsked,
    CrowdNotSummed(&'static str),
}

const FIXED_RANGE: &str = "a `fixed` holds -32768 to just under 32768";

impl Problem {
    pub fn describe(self, world: &World, [first, second]: [i64; 2]) -> String {
        let name = |property: PropertyId| &world.shape.ir[property].name;
        let bad_index = |what, len| format!("index {first} is outside {what} of length {len}");
        match self {
            Problem::InCallee | Problem::InLoop => unreachable!("these pass on another problem's words"),
            Problem::Raised => world.heap.text(first as u32).into_owned(),
            Problem::DivisionByZero => "division by zero".into(),
            Problem::Overflow(operator) => format!("`fixed` overflow in `{operator}`: {FIXED_RANGE}"),
            Problem::TooLargeForFixed => format!("`fixed` overflow in converting {first}: {FIXED_RANGE}"),
            Problem::ListIndex if second != 0 => bad_index("a list", world.heap.len(second as u32)),
            Problem::ListIndex | Problem::NullList => "this list is `null`".into(),
            Problem::TextIndex => bad_index("a string", world.heap.len(second as u32)),
            Problem::ArrayIndex => bad_index("an array", second as usize),
            Problem::NullRecord(property) => format!("this `{}` is `null`", name(property)),
            Problem::NullFunction => "this function is `null`".into(),
            Problem::NoView(property) => world.why_no_view(Entity(first as i32), property),
            Problem::StaleView(property) => {
                format!(
                    "this `{}` belongs to entity {first}, which was despawned, and its slot has been reused",
                    name(property)
                )
            }
            Problem::CallDepth => "recursion went past 1,000 calls".into(),
            Problem::EventDepth => "events are nested more than 64 deep".into(),
            Problem::Budget => OVER_BUDGET.into(),
            Problem::DeadCrowdMember => format!("only a living entity can be in a crowd, and {first} is not one"),
            Problem::CrowdGroup => format!("a crowd's groups are from 0 to 63, not {first}"),
            Problem::CrowdAlreadyAsked => "this crowd has been asked already; add every member first".into(),
            Problem::CrowdNotSummed(sum) => format!("this crowd has no such result until `Crowd.{sum}` is called"),
        }
    }
}
