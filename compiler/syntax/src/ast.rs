//! The syntax tree. It says what was written and where, and nothing about what it means.

use crate::Span;

/// One parsed source file. An optional `program Name { … }` wrapper leaves only its name.
#[derive(Debug, Default)]
pub struct File {
    pub program: Option<Name>,
    pub items: Vec<Item>,
    /// Every `#` comment in source order, without its line ending.
    pub comments: Vec<Span>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Item {
    /// The comment lines directly above, without their `#`.
    pub doc: String,
    pub annotations: Vec<Annotation>,
    pub visibility: Visibility,
    pub kind: ItemKind,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Default,
    Export,
    Internal,
}

#[derive(Debug)]
pub enum ItemKind {
    /// The name holds the path without its quotes.
    Import(Name),
    Property {
        name: Name,
        fields: Vec<Field>,
    },
    Model {
        name: Name,
        parts: Vec<Part>,
    },
    Prefab {
        name: Name,
        base: Name,
        parts: Vec<Part>,
    },
    Enum {
        name: Name,
        variants: Vec<Variant>,
    },
    Binding(Binding),
    Function(Function),
    Namespace {
        name: Name,
        items: Vec<Item>,
    },
    Event {
        name: Name,
        cancellable: bool,
        fields: Vec<Field>,
    },
    Handler {
        name: Name,
        phase: Option<Name>,
        body: Block,
    },
    /// `machine Name on Property.field phase Update { … }`
    Machine {
        name: Name,
        property: Name,
        field: Name,
        phase: Option<Name>,
        states: Vec<State>,
    },
    DisableSystem(Name),
    Entry(Block),
    Test {
        name: Name,
        body: Block,
    },
    /// A declaration that did not parse. Its name, when known, spares its users a second error.
    Error(Option<Name>),
}

#[derive(Debug)]
pub struct Annotation {
    pub name: Name,
    pub args: AnnotationArgs,
    pub span: Span,
}

#[derive(Debug)]
pub enum AnnotationArgs {
    /// `@Name` or `@Name(a, b)`
    List(Vec<Expr>),
    /// `@Queries(these: [A{x > 0}, B], on: Model)`
    Queries { these: Vec<Term>, on: Option<Name> },
}

/// A field of a property or event, or a function's parameter. It has a type, a default, or both.
#[derive(Debug)]
pub struct Field {
    pub doc: String,
    pub annotations: Vec<Annotation>,
    pub internal: bool,
    pub name: Name,
    pub ty: Option<Type>,
    pub default: Option<Expr>,
}

#[derive(Debug)]
pub struct Variant {
    pub doc: String,
    pub name: Name,
    pub value: Option<Expr>,
}

/// `Property { field: value }` in a model, prefab or `spawn`. The braces are optional.
#[derive(Debug)]
pub struct Part {
    pub property: Name,
    pub values: Vec<FieldValue>,
}

#[derive(Debug)]
pub struct FieldValue {
    pub name: Name,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Binding {
    pub kind: BindingKind,
    pub name: Name,
    pub ty: Option<Type>,
    /// Only `var x: T` may leave it out.
    pub value: Option<Expr>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BindingKind {
    Const,
    Let,
    Var,
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub is_extern: bool,
    pub params: Vec<Field>,
    pub result: Option<Type>,
    /// Only an `extern` function may leave it out.
    pub body: Option<Block>,
}

#[derive(Debug)]
pub struct State {
    pub doc: String,
    pub name: Name,
    pub on_enter: Option<Block>,
    pub on_exit: Option<Block>,
    /// The state's statements, without its hooks.
    pub body: Block,
}

#[derive(Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum TypeKind {
    /// Built-in types and `void` too.
    Named(Name),
    List(Box<Type>),
    Array(Box<Type>, Box<Expr>),
    Function {
        params: Vec<Type>,
        result: Option<Box<Type>>,
    },
}

#[derive(Debug)]
pub struct Block {
    pub stmts: Vec<Stmt>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StmtKind {
    Binding(Binding),
    /// `op` is the operator of a compound assignment.
    Assign {
        place: Expr,
        op: Option<BinaryOp>,
        value: Expr,
    },
    Expr(Expr),
    /// An `else if` chain is one flat list, so that a long chain is not a deep tree.
    If {
        branches: Vec<(Expr, Block)>,
        otherwise: Option<Block>,
    },
    While {
        condition: Expr,
        body: Block,
    },
    ForRange {
        name: Name,
        from: Expr,
        to: Expr,
        body: Block,
    },
    ForEach {
        name: Name,
        list: Expr,
        body: Block,
    },
    /// `for (a, b) in query […]`; also `for a in query […]` and `for () in query […]`.
    ForQuery {
        annotations: Vec<Annotation>,
        names: Vec<Name>,
        terms: Vec<Term>,
        filter: Option<Expr>,
        body: Block,
    },
    Match {
        value: Expr,
        arms: Vec<Arm>,
    },
    Machine {
        place: Expr,
        states: Vec<State>,
    },
    Become(Name),
    Break,
    Continue,
    Return(Option<Expr>),
    Cancel,
    Despawn(Expr),
    Attach {
        property: Name,
        entity: Expr,
        values: Vec<FieldValue>,
    },
    Detach {
        property: Name,
        entity: Expr,
    },
    /// `enable` or `disable` of a model or handler, or of a property `on` an entity.
    Switch {
        enable: bool,
        name: Name,
        entity: Option<Expr>,
    },
    DisableSystem(Name),
    Block(Block),
    /// A statement that did not parse, with the name it was binding when that is known.
    Error(Option<Name>),
}

#[derive(Debug)]
pub struct Arm {
    /// Empty for `_`.
    pub patterns: Vec<Expr>,
    /// An unbraced arm is a block of one statement.
    pub body: Block,
    pub span: Span,
}

/// One term of a query: `A`, `A{x > 0}`, `{Tag}` or `not C`.
#[derive(Debug)]
pub struct Term {
    pub kind: TermKind,
    pub name: Name,
    pub filter: Option<Expr>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TermKind {
    Bare,
    Braced,
    Not,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    /// Never negative: the sign is a `Unary`. The checker decides whether it fits.
    Int {
        value: u64,
        hex: bool,
    },
    /// Q16.16 bits, rounded to nearest and never negative. The checker decides whether it fits.
    Fixed(u64),
    Char(char),
    Bool(bool),
    String(String),
    /// Literal pieces are `String` expressions.
    Template(Vec<Expr>),
    Null,
    None,
    /// `self` is an ordinary name.
    Name(Name),
    List(Vec<Expr>),
    Paren(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// The name is empty after a dot with nothing behind it, which is also reported.
    Member(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Slice {
        value: Box<Expr>,
        from: Box<Expr>,
        to: Box<Expr>,
    },
    Call(Box<Expr>, Vec<Arg>),
    /// `fn name` or `fn Space.name`: a `Name` or a `Member`.
    FunctionValue(Box<Expr>),
    /// `new []T`, `new P` or `new P { … }`
    New(Type, Vec<FieldValue>),
    Spawn {
        model: Option<Name>,
        parts: Vec<Part>,
    },
    Emit(Name, Vec<Arg>),
    /// An expression that did not parse.
    Error,
}

#[derive(Debug)]
pub struct Arg {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Complement,
    Not,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BinaryOp {
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    BitAnd,
    Add,
    Sub,
    BitOr,
    BitXor,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Mul => "*",
            Self::Div => "/",
            Self::Rem => "%",
            Self::Shl => "<<",
            Self::Shr => ">>",
            Self::BitAnd => "&",
            Self::Add => "+",
            Self::Sub => "-",
            Self::BitOr => "|",
            Self::BitXor => "^",
            Self::Eq => "==",
            Self::Ne => "!=",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
            Self::And => "and",
            Self::Or => "or",
        }
    }
}
