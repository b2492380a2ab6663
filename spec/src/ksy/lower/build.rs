//! Short ways to make nodes of the syntax tree.

use crate::ast::{
    Arm, BinaryOp, Block, Expr, ExprKind, Field, Fill, Length, Name, Pattern, Statement, StatementKind, Type,
    TypeKind, UnaryOp,
};
use crate::source::Span;

/// Makes nodes that stand at one place of the `.ksy` file.
#[derive(Clone, Copy)]
pub struct At(pub Span);

impl At {
    pub fn name(self, text: &str) -> Name {
        Name { text: text.to_owned(), span: self.0 }
    }

    pub fn expr(self, kind: ExprKind) -> Expr {
        Expr { kind, span: self.0 }
    }

    pub fn var(self, name: &str) -> Expr {
        self.expr(ExprKind::Name(name.to_owned()))
    }

    pub fn int(self, value: i128) -> Expr {
        let size = self.expr(ExprKind::Int(value.unsigned_abs()));
        if value < 0 { self.expr(ExprKind::Unary(UnaryOp::Negate, Box::new(size))) } else { size }
    }

    pub fn truth(self, value: bool) -> Expr {
        self.expr(ExprKind::Bool(value))
    }

    pub fn bytes(self, bytes: &[u8]) -> Expr {
        self.expr(ExprKind::Bytes(bytes.to_vec()))
    }

    pub fn call(self, function: &str, arguments: impl Into<Vec<Expr>>) -> Expr {
        self.expr(ExprKind::Call(self.name(function), arguments.into()))
    }

    pub fn position(self) -> Expr {
        self.call("position", [])
    }

    /// The offset where the current region ends.
    pub fn end(self) -> Expr {
        self.binary(self.position(), BinaryOp::Add, self.call("remaining", []))
    }

    pub fn member(self, base: Expr, name: &str) -> Expr {
        self.expr(ExprKind::Member(Box::new(base), self.name(name)))
    }

    pub fn not(self, operand: Expr) -> Expr {
        self.expr(ExprKind::Unary(UnaryOp::Not, Box::new(operand)))
    }

    pub fn binary(self, left: Expr, op: BinaryOp, right: Expr) -> Expr {
        match (&left.kind, op, &right.kind) {
            (ExprKind::Int(0), BinaryOp::Add, _) => right,
            (_, BinaryOp::Add | BinaryOp::Sub, ExprKind::Int(0)) => left,
            _ => self.expr(ExprKind::Binary(op, Box::new(left), Box::new(right))),
        }
    }

    pub fn ty(self, name: &str) -> Type {
        self.applied(name, Vec::new(), Vec::new())
    }

    pub fn applied(self, name: &str, generics: Vec<Type>, arguments: Vec<Expr>) -> Type {
        Type { kind: TypeKind::Named { name: self.name(name), generics, arguments }, span: self.0 }
    }

    pub fn array(self, element: Type, length: Length, fill: Option<Fill>) -> Type {
        Type { kind: TypeKind::Array { element: Box::new(element), length, fill }, span: self.0 }
    }

    pub fn statement(self, kind: StatementKind) -> Statement {
        Statement { kind, span: self.0, doc: String::new() }
    }

    pub fn field(self, ty: Type, name: &str) -> Field {
        Field {
            ty,
            name: Some(self.name(name)),
            origin: None,
            value: None,
            uses: Vec::new(),
            keep: false,
            derive: false,
        }
    }

    /// Bytes that mean nothing here, and are kept as layout.
    pub fn unread(self, length: Length) -> Statement {
        let field = self.field(self.array(self.ty("unread"), length, None), "");
        self.statement(StatementKind::Field(Field { name: None, ..field }))
    }

    /// An arm of a `match`. With no pattern it is the `else`.
    pub fn arm(self, patterns: Vec<Pattern>, label: &str, body: Block) -> Arm {
        Arm { patterns, label: Some(self.name(label)), body, span: self.0, doc: String::new() }
    }

    pub fn define(self, name: &str, value: Expr) -> Statement {
        self.statement(StatementKind::Let(self.name(name), value))
    }

    pub fn assert(self, condition: Expr) -> Statement {
        self.statement(StatementKind::Assert(condition))
    }

    /// `if`, or just the block that a constant condition picks.
    pub fn branch(self, condition: Expr, then: Block, otherwise: Block) -> Block {
        if condition.kind == ExprKind::Bool(true) {
            return then;
        }
        let otherwise = (!otherwise.is_empty()).then_some((self.0, otherwise));
        vec![self.statement(StatementKind::If { condition, then, otherwise })]
    }

    /// Appends statements that only the reader runs.
    pub fn push_for_reader(self, block: &mut Block, statements: Block) {
        let reading = self.call("reading", []);
        match block.last_mut().map(|last| &mut last.kind) {
            Some(StatementKind::If { condition, then, .. })
                if condition.to_string() == reading.to_string() =>
            {
                then.extend(statements);
            }
            _ => block.extend(self.branch(reading, statements, Block::new())),
        }
    }
}
