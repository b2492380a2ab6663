//! A file as canonical sniff text, which parses back to the same tree.

use std::fmt::{self, Display, Formatter};

use super::display::Commas;
use super::{
    Arm, Call, Declaration, DeclarationKind, Endian, Field, FieldValue, File, LoopKind, Name, Pattern,
    Position, Statement, StatementKind,
};

impl Display for File {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut printer = Printer::default();
        printer.comment("//!", &self.doc);
        if let Some(name) = &self.format {
            printer.line(format_args!("format {name}{}", if self.plain { " plain" } else { "" }));
        }
        if let Some(endian) = self.endian {
            printer.line(if endian == Endian::Big { "endian big" } else { "endian little" });
        }
        if !self.root.is_empty() {
            printer.gap();
            self.root.iter().for_each(|statement| printer.statement(statement));
        }
        self.declarations.iter().for_each(|declaration| printer.declaration(declaration));
        f.write_str(&printer.text)
    }
}

impl Statement {
    /// Its text, with any block in braces. That is only valid where no block lies in another.
    pub(crate) fn on_one_line(&self) -> String {
        let mut printer = Printer::default();
        printer.statement(self);
        let lines: Vec<_> =
            printer.text.lines().map(str::trim).filter(|line| !line.starts_with("//")).collect();
        match lines[0].strip_suffix(':') {
            Some(header) => format!("{header} {{ {} }}", lines[1..].join("; ")),
            None => lines.concat(),
        }
    }
}

#[derive(Default)]
struct Printer {
    text: String,
    depth: usize,
}

impl Printer {
    fn line(&mut self, line: impl Display) {
        self.text += format!("{}{line}", "    ".repeat(self.depth)).trim_end();
        self.text.push('\n');
    }

    fn gap(&mut self) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
    }

    /// A lone carriage return ends a line too, so no part of a comment may follow one.
    fn comment(&mut self, marker: &str, doc: &str) {
        doc.lines()
            .flat_map(|line| line.split('\r'))
            .for_each(|line| self.line(format_args!("{marker} {line}")));
    }

    fn block<T>(&mut self, header: impl Display, items: &[T], print: fn(&mut Self, &T)) {
        self.line(format_args!("{header}{}", if items.is_empty() { " {}" } else { ":" }));
        self.depth += 1;
        items.iter().for_each(|item| print(self, item));
        self.depth -= 1;
    }

    fn body(&mut self, header: impl Display, body: &[Statement]) {
        self.block(header, body, Self::statement);
    }

    fn declaration(&mut self, Declaration { name, doc, kind }: &Declaration) {
        self.gap();
        self.comment("//", doc);
        match kind {
            DeclarationKind::Record { generics, parameters, body } => {
                let parameters: Vec<String> =
                    parameters.iter().map(|(ty, name)| format!("{ty} {name}")).collect();
                self.body(format!("{name}{}{}", list("<", generics, ">"), list("(", &parameters, ")")), body);
            }
            DeclarationKind::Alias { generics, target } => {
                self.line(format!("type {name}{} = {target}", list("<", generics, ">")));
            }
            DeclarationKind::Enum { base, members, is_flags } => {
                let word = if *is_flags { "flags" } else { "enum" };
                self.block(format!("{word} {name}: {base}"), members, |printer, member| {
                    printer.comment("//", &member.doc);
                    printer.line(format!("{}{}", member.name, after("=", &member.value)));
                });
            }
            DeclarationKind::Extern { borrows } => {
                self.line(format!("extern {name}{}", if *borrows { "<'a>" } else { "" }));
            }
            DeclarationKind::Const(value) => self.line(format!("const {name} = {value}")),
            DeclarationKind::Number(forms) => self.block(format!("number {name}"), forms, |printer, form| {
                printer.comment("//", &form.doc);
                printer.body("form", &form.body);
            }),
            DeclarationKind::ExternFn => self.line(format!("extern fn {name}")),
            DeclarationKind::Table { first, new } => {
                self.line(format!("table {name}{}{}", after("from", first), after("new", new)));
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        self.comment("//", &statement.doc);
        match &statement.kind {
            StatementKind::Field(field) => self.line(field),
            StatementKind::Magic(bytes) => self.line(format!("b\"{}\"", bytes.escape_ascii())),
            StatementKind::If { .. } => self.if_chain(statement),
            StatementKind::Loop { kind, name, body } => {
                self.body(format!("{kind}{}", after("as", name)), body)
            }
            StatementKind::Match { subject, name, arms } => {
                self.block(format!("match {subject}{}", after("as", name)), arms, Self::arm);
            }
            StatementKind::Try { subject: Some(subject), name, arms } => {
                self.block(format!("try match {subject}{}", after("as", name)), arms, Self::arm);
            }
            StatementKind::Try { subject: None, name, arms } => {
                self.block(format!("try{}", after("as", name)), arms, |this, arm| {
                    this.comment("//", &arm.doc);
                    this.body(after("as", &arm.label).trim_start(), &arm.body);
                });
            }
            StatementKind::Within { size, codec, body } => {
                self.body(format!("{}{}", after("within", size), after("through", codec)).trim_start(), body);
            }
            StatementKind::At { position, body } => self.body(format!("at {position}"), body),
            StatementKind::Bits { lsb, container, body } => {
                let container = container.as_ref().map_or(String::new(), |ty| format!(" {ty}"));
                self.body(format!("bits{}{container}", if *lsb { " lsb" } else { "" }), body);
            }
            StatementKind::Align { to, fill } => self.line(format!("align {to}{}", after("fill", fill))),
            StatementKind::Let(name, value) => self.line(format!("let {name} = {value}")),
            StatementKind::Endian(order) => self.line(format!("endian {order}")),
            StatementKind::Remember { table, key, value } => {
                self.line(format!("let {table}[{key}] = {value}"))
            }
            StatementKind::Assert(condition) => self.line(format!("assert {condition}")),
            StatementKind::Once(table, body) => self.body(format!("once {table}"), body),
            StatementKind::Scope(tables, body) => self.body(format!("scope {}", Commas(tables)), body),
            StatementKind::Ref { table, key, by, name, body } => {
                self.body(format!("ref {table}[{key}]{}{}", list(" by ", by, ""), after("as", name)), body);
            }
        }
    }

    fn if_chain(&mut self, mut statement: &Statement) {
        let mut keyword = "if";
        while let StatementKind::If { condition, then, otherwise } = &statement.kind {
            self.body(format!("{keyword} {condition}"), then);
            match otherwise.as_ref().map(|(_, block)| &block[..]) {
                None => return,
                Some([next @ Statement { kind: StatementKind::If { .. }, .. }]) => statement = next,
                Some(block) => return self.body("else", block),
            }
            self.comment("//", &statement.doc);
            keyword = "else if";
        }
    }

    fn arm(&mut self, arm: &Arm) {
        self.comment("//", &arm.doc);
        let patterns = if arm.patterns.is_empty() { "else".to_owned() } else { list("", &arm.patterns, "") };
        self.body(format!("{patterns}{}", after("as", &arm.label)), &arm.body);
    }
}

/// The items between two marks, or nothing if there are none.
fn list(open: &str, items: &[impl Display], close: &str) -> String {
    if items.is_empty() { String::new() } else { format!("{open}{}{close}", Commas(items)) }
}

/// An optional clause, with a space before it.
fn after(word: &str, item: &Option<impl Display>) -> String {
    item.as_ref().map_or(String::new(), |item| format!(" {word} {item}"))
}

impl Display for Name {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.ty.print_around(self.name.as_ref(), f)?;
        f.write_str(&after("from", &self.origin))?;
        match &self.value {
            Some(FieldValue::Computed(value)) => write!(f, " = {value}")?,
            Some(FieldValue::Initial(value)) => write!(f, " initial {value}")?,
            Some(FieldValue::Default(value)) => write!(f, " default {value}")?,
            None => {}
        }
        write!(
            f,
            "{}{}",
            if self.keep {
                " keep"
            } else if self.derive {
                " derive"
            } else {
                ""
            },
            list(" uses ", &self.uses, "")
        )
    }
}

impl Display for LoopKind {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Range { counter, start, end } => write!(f, "for {counter} in {start}..{end}"),
            Self::Each(item) => write!(f, "for each {item}"),
            Self::ToEnd => f.write_str("loop"),
            Self::Until(condition) => write!(f, "loop until {condition}"),
            Self::While(condition) => write!(f, "while {condition}"),
        }
    }
}

impl Display for Pattern {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}", self.first)?;
        self.last.iter().try_for_each(|last| write!(f, "..={last}"))
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}{}", self.name, list("(", &self.arguments, ")"))
    }
}

impl Display for Position {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Offset(offset) => write!(f, "{offset}"),
            Self::Constrained { offset, inside, align } => {
                match (&offset.kind, inside.as_deref()) {
                    (super::ExprKind::Binary(_, _, own), Some([place, ..])) => write!(f, "{own} in {place}")?,
                    _ => write!(f, "{offset}")?,
                }
                align.iter().try_for_each(|multiple| write!(f, " align {multiple}"))
            }
            Self::UntilNext(offset) => write!(f, "{offset} until next"),
            Self::Last(marker) => write!(f, "last b\"{}\"", marker.escape_ascii()),
        }
    }
}
