//! What expressions and names are lowered to.

use crate::check::body::Step;
use crate::check::scope::ReachingDefs;
use crate::ir::{Constant, Encoding, Expr, Prim, StatementId, Type};
use crate::types::Kind;

/// An expression, with its type as the spec has it: an enum is still one.
#[derive(Clone, Debug)]
pub struct Value {
    pub expr: Expr,
    pub ty: Type,
}

impl Value {
    pub fn int(expr: Expr) -> Self {
        Self { expr, ty: Type::Int(Prim::I128) }
    }

    pub fn bool(expr: Expr) -> Self {
        Self { expr, ty: Type::Bool }
    }
}

/// The value at the start of a path.
#[derive(Clone)]
pub struct Found {
    /// It has a level of lists for each of `firsts`.
    pub expr: Expr,
    /// The type inside those lists.
    pub ty: Type,
    /// How many steps it stands for.
    pub taken: usize,
    /// For each [`Step::Each`] among them, the index of the first element.
    pub firsts: Vec<Expr>,
    /// The loops whose passes the first of those picks.
    pub loops: Vec<StatementId>,
    /// The definitions that it comes from.
    pub reach: ReachingDefs,
    /// The steps from those to the value.
    pub steps: Vec<Step>,
    /// Whether it is all of a field, or what an export says.
    pub is_field: bool,
    /// Whether one of its definitions has surely been read.
    pub is_sure: bool,
}

impl Found {
    pub fn plain(Value { expr, ty }: Value, taken: usize) -> Self {
        let (firsts, loops, steps, reach) = Default::default();
        Self { expr, ty, taken, firsts, loops, reach, steps, is_field: false, is_sure: true }
    }
}

/// A constant as the sort of text or bytes that `ty` is, where it can be.
pub fn like_text(value: Value, ty: &Type) -> Value {
    let Expr::Const(constant) = &value.expr else { return value };
    let character = |code: &i128| u32::try_from(*code).ok().and_then(char::from_u32);
    let converted = match (Kind::of(ty), constant) {
        (Kind::Raw, Constant::Text(text)) => Some(Constant::Bytes(text.clone().into_bytes())),
        (Kind::Raw, Constant::Int(code)) if *ty == Type::Text(Encoding::Char) => {
            u8::try_from(*code).ok().map(|byte| Constant::Bytes(vec![byte]))
        }
        (Kind::Unicode, Constant::Bytes(bytes)) => String::from_utf8(bytes.clone()).ok().map(Constant::Text),
        (Kind::Unicode, Constant::Int(code)) => {
            character(code).map(|character| Constant::Text(character.into()))
        }
        _ => None,
    };
    converted.map_or(value, |constant| Value { expr: Expr::Const(constant), ty: ty.clone() })
}
