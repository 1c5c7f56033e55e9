//! Statements and expressions. Operands are evaluated left to right.

use ludic_syntax::Span;
pub use ludic_syntax::ast::{BinaryOp, UnaryOp};

use super::{FieldId, FunctionId, GlobalId, LocalId, LoopId, ModelId, PropertyId, TextId, Type};

#[derive(Debug, Clone)]
pub enum Stmt {
    /// Gives a local its first value.
    Let(LocalId, Expr),
    /// The place's operands are evaluated first, then the value; the place is checked last.
    Assign(Place, Expr, Span),
    Eval(Expr),
    /// The first branch whose condition holds, or else the last block.
    If(Vec<(Expr, Vec<Stmt>)>, Vec<Stmt>),
    Switch {
        value: Expr,
        arms: Vec<(Vec<i32>, Vec<Stmt>)>,
        otherwise: Vec<Stmt>,
    },
    While(Expr, Vec<Stmt>),
    /// Counts from `from` up to, but not including, `to`.
    Range {
        counter: LocalId,
        from: Expr,
        to: Expr,
        body: Vec<Stmt>,
    },
    Query(Box<Query>),
    Break(Span),
    Continue,
    Return(Option<Expr>, Span),
    /// A runtime error with this message.
    Fail(Expr, Span),
}

#[derive(Debug, Clone)]
pub struct Query {
    pub id: LoopId,
    pub entity: LocalId,
    pub with: Vec<Set>,
    pub without: Vec<Set>,
    /// All must hold.
    pub filters: Vec<Expr>,
    pub body: Vec<Stmt>,
}

/// A set of entities that a query can ask for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Set {
    Property(PropertyId),
    Model(ModelId),
}

#[derive(Debug, Clone)]
pub enum Place {
    Local(LocalId),
    Global(GlobalId),
    /// A field of a view or a record, with the index when it is an inline array.
    Field {
        owner: Box<Expr>,
        field: FieldId,
        index: Option<Box<Expr>>,
    },
    Element {
        list: Box<Expr>,
        index: Box<Expr>,
    },
    /// `.x` (0) or `.y` (1)
    Lane(Box<Place>, usize),
}

#[derive(Debug, Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub enum ExprKind {
    /// 32-bit values are sign-extended. A pair has `x` in the low half. Zero is also `null` and `""`.
    Const(i64),
    Text(TextId),
    Function(FunctionId),
    Read(Place),
    Op(Op, Vec<Expr>),
    Call(FunctionId, Vec<Expr>),
    /// The function value comes first, then its arguments.
    CallValue(Vec<Expr>),
    /// Runs the statements, then gives the expression.
    After(Vec<Stmt>, Box<Expr>),
}

/// What a back end does in place. The operands' types pick the variant: `Add` on `fixed` checks for overflow.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    Unary(UnaryOp),
    /// `And` and `Or` short-circuit. Pairs only meet `Eq` and `Ne` here.
    Binary(BinaryOp),
    /// Keeps the number, rounding down. Only a conversion to `fixed` can fail.
    Convert,
    /// Keeps the bits.
    Retype,
    Min,
    Max,
    /// The exact square root of a `long` taken as unsigned, rounded down.
    Root,
    /// Missing lanes are zero.
    Pair,
    Lane(usize),
    /// The operands as one string. With `quoted`, strings show as literals.
    Join {
        quoted: bool,
    },
    /// Of a string or a list.
    Len,
    CharAt,
    NewList,
    Push,
    /// Shortens a list to a length that the caller has checked.
    Truncate,
    /// A record with every byte zero.
    NewRecord,
    Alive,
    Has(PropertyId),
    View(PropertyId),
    Frame,
    /// Whether it is an entity's turn: the period, then the entity. A period below 2 is always due.
    Due,
    /// The same, with neighbouring slots of a large world taking their turns together.
    DueInRuns,
    /// How many entities have the property with this id.
    Count,
    MapWidth,
    MapHeight,
    /// The glyph at `x`, `y`: -1 outside the map, a space when there is none.
    Tile,
    /// The crowd, the entity, `x`, `y`, group, scale and radius.
    CrowdAdd,
    /// The crowd, the entity and a `Vector`.
    CrowdCarry,
    /// The crowd, the entity and a constant: 0 for its push, 1 for its group's centre, 2 for their mean.
    CrowdRead,
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        Self { kind, ty, span }
    }

    pub fn constant(bits: i64, ty: Type, span: Span) -> Self {
        Self::new(ExprKind::Const(bits), ty, span)
    }

    pub fn int(value: usize, span: Span) -> Self {
        Self::constant(value as i64, Type::Int, span)
    }

    pub fn bool(value: bool, span: Span) -> Self {
        Self::constant(value.into(), Type::Bool, span)
    }

    /// What a field of this type holds when it has no default.
    pub fn zero(ty: &Type, span: Span) -> Self {
        Self::constant(if *ty == Type::Entity { -1 } else { 0 }, ty.clone(), span)
    }

    pub fn op(op: Op, operands: Vec<Expr>, ty: Type, span: Span) -> Self {
        Self::new(ExprKind::Op(op, operands), ty, span)
    }

    pub fn read(place: Place, ty: Type, span: Span) -> Self {
        Self::new(ExprKind::Read(place), ty, span)
    }

    pub fn after(stmts: Vec<Stmt>, value: Expr) -> Self {
        if stmts.is_empty() {
            return value;
        }
        let (ty, span) = (value.ty.clone(), value.span);
        Self::new(ExprKind::After(stmts, Box::new(value)), ty, span)
    }

    pub fn retype(self, ty: Type) -> Self {
        let span = self.span;
        match self.kind {
            ExprKind::Const(bits) => Self::constant(bits, ty, span),
            _ => Self::op(Op::Retype, vec![self], ty, span),
        }
    }

    /// A comparison, `and` or `or`.
    pub fn test(self, op: BinaryOp, right: Expr) -> Self {
        let span = self.span;
        Self::op(Op::Binary(op), vec![self, right], Type::Bool, span)
    }

    pub fn negated(self) -> Self {
        let span = self.span;
        Self::op(Op::Unary(UnaryOp::Not), vec![self], Type::Bool, span)
    }

    pub fn has(self, property: PropertyId) -> Self {
        let span = self.span;
        Self::op(Op::Has(property), vec![self], Type::Bool, span)
    }

    pub fn bits(&self) -> Option<i64> {
        match self.kind {
            ExprKind::Const(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.kind, ExprKind::Const(_) | ExprKind::Text(_) | ExprKind::Function(_))
    }
}

impl Stmt {
    pub fn when(condition: Expr, body: Vec<Stmt>) -> Self {
        Stmt::If(vec![(condition, body)], Vec::new())
    }
}

impl Place {
    pub fn field(owner: Expr, field: FieldId) -> Self {
        Place::Field { owner: Box::new(owner), field, index: None }
    }

    /// The expressions that say which place this is.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let (first, second) = match self.whole() {
            Place::Field { owner, index, .. } => (Some(owner), index.as_ref()),
            Place::Element { list, index } => (Some(list), Some(index)),
            _ => (None, None),
        };
        first.into_iter().chain(second).map(Box::as_ref)
    }

    /// The pair that a lane belongs to, or else the place itself.
    pub fn whole(&self) -> &Place {
        match self {
            Place::Lane(pair, _) => pair,
            _ => self,
        }
    }
}
