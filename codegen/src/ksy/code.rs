//! Expressions in Kaitai's language, with names left open until all of them are known.

use sniff_spec::ir::{Constant, EnumId};

use super::model::{AttrId, ClassId};

#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    pub parts: Vec<Part>,
    pub binding: Binding,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    /// An attribute of the class that the code stands in, or of one around it.
    Attr(AttrId),
    /// `.name`
    Member(AttrId),
    /// The stream of such a class.
    Io(ClassId),
    /// A class's name.
    Class(ClassId),
    /// A nested class's name, with its arguments.
    Call(ClassId),
    Enum(EnumId),
    /// A member of an enum, by its place.
    Variant(EnumId, usize),
}

/// How tightly code holds together, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Choice,
    Or,
    And,
    Not,
    Comparison,
    Bitwise,
    Sum,
    Product,
    Sign,
    Atom,
}

impl From<Part> for Code {
    fn from(part: Part) -> Self {
        Self { parts: vec![part], binding: Binding::Atom }
    }
}

impl From<AttrId> for Code {
    fn from(id: AttrId) -> Self {
        Part::Attr(id).into()
    }
}

impl From<&str> for Code {
    fn from(text: &str) -> Self {
        Part::Text(text.into()).into()
    }
}

impl From<String> for Code {
    fn from(text: String) -> Self {
        Part::Text(text).into()
    }
}

impl From<bool> for Code {
    fn from(value: bool) -> Self {
        value.to_string().into()
    }
}

impl From<i128> for Code {
    fn from(value: i128) -> Self {
        let text = if value > 0xFFFF { format!("{value:#x}") } else { value.to_string() };
        Self { binding: if value < 0 { Binding::Sign } else { Binding::Atom }, ..text.into() }
    }
}

impl Code {
    pub fn constant(constant: &Constant) -> Self {
        match constant {
            Constant::Int(value) => (*value).into(),
            Constant::Bool(value) => (*value).into(),
            Constant::Float(bits) => {
                Self { binding: Binding::Sign, ..format!("{:?}", f64::from_bits(*bits)).into() }
            }
            Constant::Text(text) => {
                let escaped = text.chars().map(|c| match c {
                    '"' | '\\' => format!("\\{c}"),
                    _ if c.is_control() => format!("\\u{:04x}", u32::from(c)),
                    _ => c.to_string(),
                });
                format!("\"{}\"", escaped.collect::<String>()).into()
            }
            Constant::Bytes(bytes) if bytes.is_empty() => "[].as<bytes>".into(),
            Constant::Bytes(bytes) => format!(
                "[{}]",
                bytes.iter().map(|byte| format!("{byte:#04x}")).collect::<Vec<_>>().join(", ")
            )
            .into(),
        }
    }

    pub fn is(&self, other: impl Into<Self>) -> bool {
        *self == other.into()
    }

    /// In parentheses, unless it binds at least this tightly.
    fn bound(self, least: Binding) -> Vec<Part> {
        if self.binding >= least {
            return self.parts;
        }
        joined(vec![Part::Text("(".into())], [self.parts, vec![Part::Text(")".into())]])
    }

    /// With more after it, such as `.size`.
    pub fn then(self, suffix: impl Into<Self>) -> Self {
        Self { parts: joined(self.bound(Binding::Atom), [suffix.into().parts]), binding: Binding::Atom }
    }

    pub fn index(self, index: impl Into<Self>) -> Self {
        self.then("[").then(index).then("]")
    }

    pub fn call(self, arguments: impl IntoIterator<Item = Self>) -> Self {
        let arguments: Vec<_> = arguments.into_iter().map(|argument| argument.parts).collect();
        if arguments.is_empty() {
            return self;
        }
        let parts = arguments.join(&Part::Text(", ".into()));
        self.then("(").then(Self { parts, binding: Binding::Atom }).then(")")
    }

    pub fn op(self, symbol: &str, right: impl Into<Self>) -> Self {
        use Binding::{And, Bitwise, Comparison, Not, Or, Product, Sign, Sum};
        let right = right.into();
        let (binding, left_least, right_least) = match symbol {
            "+" if self.is(0) => return right,
            "+" | "-" if right.is(0) => return self,
            "*" | "/" if right.is(1) => return self,
            "or" => (Or, Or, Or),
            "and" => (And, And, Not),
            "&" | "|" | "^" | "<<" | ">>" => (Bitwise, Sign, Sign),
            "+" | "-" => (Sum, Sum, Product),
            "*" | "/" | "%" => (Product, Product, Sign),
            _ => (Comparison, Sum, Sum),
        };
        let symbol = vec![Part::Text(format!(" {symbol} "))];
        Self { parts: joined(self.bound(left_least), [symbol, right.bound(right_least)]), binding }
    }

    /// `-` or `~`
    pub fn sign(self, symbol: &str) -> Self {
        Self { binding: Binding::Sign, ..Self::from(symbol).then(Self::atom(self)) }
    }

    pub fn atom(self) -> Self {
        Self { parts: self.bound(Binding::Atom), binding: Binding::Atom }
    }

    pub fn and(self, right: Self) -> Self {
        match () {
            () if self.is(false) || right.is(true) => self,
            () if self.is(true) || right.is(false) => right,
            () => self.op("and", right),
        }
    }

    pub fn or(self, right: Self) -> Self {
        match () {
            () if self.is(true) || right.is(false) => self,
            () if self.is(false) || right.is(true) => right,
            () => self.op("or", right),
        }
    }

    pub fn negated(self) -> Self {
        if self.is(true) || self.is(false) {
            return self.is(false).into();
        }
        Self { binding: Binding::Not, ..Self::from("not ").then(self.atom()) }
    }

    /// `self ? a : b`
    pub fn choose(self, a: Self, b: Self) -> Self {
        match () {
            () if self.is(true) || a == b => a,
            () if self.is(false) => b,
            () if a.is(true) => self.or(b),
            () if b.is(false) => self.and(a),
            () => {
                let [ask, or] = [" ? ", " : "].map(|text| vec![Part::Text(text.into())]);
                let mut parts = b.parts;
                parts.splice(..0, joined(self.bound(Binding::Or), [ask, a.bound(Binding::Or), or]));
                Self { parts, binding: Binding::Choice }
            }
        }
    }
}

/// Appends in place, so that a long chain of operators is not copied at each link.
fn joined<const N: usize>(mut first: Vec<Part>, rest: [Vec<Part>; N]) -> Vec<Part> {
    first.extend(rest.into_iter().flatten());
    first
}
