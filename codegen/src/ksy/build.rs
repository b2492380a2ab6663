//! Turns each record into a class.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sniff_spec::diagnostic::{self, Diagnostic};
use sniff_spec::ir::{Encoding, Origin, RecordId, Spec, TableId, Type};
use sniff_spec::source::Span;

use super::code::{Code, Part};
use super::facts::{Facts, Variable};
use super::frame::{Filling, Frame, Stream};
use super::model::{AttrId, Class, ClassId, Model, Place, Rank};
use super::value::{Gap, Value};

pub struct Builder<'a> {
    pub spec: &'a Spec,
    pub facts: &'a Facts,
    pub model: Model,
    pub warnings: BTreeSet<(Span, String)>,
    /// For each class that is the shape of a value, what fills its slots.
    pub fillings: HashMap<ClassId, Vec<Filling>>,
    /// For a record and a table, the instance that says whether the table has started after the record.
    pub started: HashMap<(RecordId, TableId), AttrId>,
    pub outcomes: HashMap<RecordId, Outcome>,
    /// Records that were used before they were built, in the hope that they read all their bytes.
    pub trusted: BTreeSet<RecordId>,
    /// Those for which that hope has proved false.
    pub distrusted: &'a BTreeMap<RecordId, Gap>,
}

/// What a record tells the field that holds it.
#[derive(Clone)]
pub struct Outcome {
    pub exports: Vec<Value>,
    /// When it has taken the rest of its stream as bytes, and why.
    pub stop: Option<(Code, Gap)>,
}

pub fn build(spec: &Spec) -> (Model, Vec<Diagnostic>) {
    let facts = Facts::of(spec);
    let mut distrusted = BTreeMap::new();
    loop {
        let mut builder = Builder::new(spec, &facts, &distrusted);
        facts.order.iter().for_each(|&id| builder.record(id));
        let stop = |id: &RecordId| Some((*id, builder.outcomes[id].stop.clone()?.1));
        let failed: Vec<_> = builder.trusted.iter().filter_map(stop).collect();
        if failed.is_empty() {
            let warning = |(span, message)| Diagnostic::new(diagnostic::Code::NotExported, span, message);
            return (builder.model, builder.warnings.into_iter().map(warning).collect());
        }
        distrusted.extend(failed);
    }
}

impl<'a> Builder<'a> {
    fn new(spec: &'a Spec, facts: &'a Facts, distrusted: &'a BTreeMap<RecordId, Gap>) -> Self {
        let mut model = Model::default();
        let mut started = HashMap::new();
        for (id, record) in spec.records.iter().enumerate() {
            let (name, doc) = (record.full_name(), record.doc.clone());
            let live = record.generics.iter().all(|generic| generic.argument.is_some());
            let class =
                model.class(Class { original: Some(name.clone()), name, doc, live, ..Class::default() });
            for &table in &facts.tables[id] {
                let name = format!("{}_started_after", spec[table].name);
                started.insert((RecordId(id), table), model.attr(class, Place::Instance, &name, true.into()));
            }
        }
        let (warnings, fillings, outcomes, trusted) = Default::default();
        Self { spec, facts, model, warnings, fillings, started, outcomes, trusted, distrusted }
    }

    pub fn warn(&mut self, gap: &Gap, instead: &str) {
        self.warnings.insert((gap.span, format!("Kaitai cannot {}, so {instead}", gap.what)));
    }

    fn record(&mut self, id: RecordId) {
        let (record, class) = (&self.spec[id], ClassId(id.0));
        let warnings = (!self.model[class].live).then(|| self.warnings.clone());
        let mut frame = Frame::new(self, record, class);
        frame.parameters(id);
        frame.actions(&record.before);
        frame.block(&record.body);
        frame.actions(&record.after);
        frame.finish(record.shape);
        let outcome = frame.outcome(id);
        self.outcomes.insert(id, outcome);
        // A generic record that is used nowhere is not exported.
        self.warnings = warnings.unwrap_or(std::mem::take(&mut self.warnings));
    }
}

impl Frame<'_, '_> {
    fn parameters(&mut self, id: RecordId) {
        for input in &self.record.inputs {
            let value = self.input(&input.name, &self.record[input.cell].ty);
            self.state.variables.insert(Variable::Cell(input.cell), value);
        }
        // A record that is only ever read alone starts its tables.
        let facts = self.builder.facts;
        for &table in facts.tables[id.0].iter().filter(|_| facts.held.contains(&id)) {
            let name = format!("{}_started", self.builder.spec[table].name);
            let started = self.record_parameter(&name, "bool".into());
            self.model()[started].add_doc("Whether the table has been used before. Start with false.");
            self.state.variables.insert(Variable::Started(table), Value::Plain(started.into()));
        }
        if self.builder.facts.needs_origin[id.0] {
            let file = self.record_parameter("file_io", "io".into());
            let base = self.record_parameter("io_start", "u8".into());
            self.model()[file].add_doc("The stream in which offsets count.");
            self.model()[base].add_doc("Where this type's own stream starts in that one.");
            self.state.stream = Stream { file: file.into(), base: base.into(), ..self.state.stream.clone() };
        }
    }

    fn record_parameter(&mut self, name: &str, ty: Code) -> AttrId {
        let id = self.builder.model.attr(self.state.class, Place::Param(None), name, true.into());
        self.model()[id].set("type", ty).live = true;
        id
    }

    fn input(&mut self, name: &str, ty: &Type) -> Value {
        let Some(declared) = self.parameter_type(ty) else {
            return Value::Unknown(self.gap(format!("take `{name}` as a parameter")));
        };
        let id = self.record_parameter(name, declared);
        self.model()[id].rank = Rank::Named;
        self.typed(id.into(), ty)
    }

    /// How a parameter of this type is declared, if Kaitai has such parameters.
    pub fn parameter_type(&self, ty: &Type) -> Option<Code> {
        Some(match ty {
            Type::Bool => "bool".into(),
            Type::Int(prim) => {
                format!("{}{}", if prim.signed { 's' } else { 'u' }, prim.bits.min(64) / 8).into()
            }
            Type::Float(bits) => format!("f{}", bits / 8).into(),
            Type::Bytes(_) | Type::Text(Encoding::Char) => "bytes".into(),
            Type::Text(_) => "str".into(),
            Type::Struct(shape) if self.builder.spec[*shape].origin == Origin::Record => {
                Part::Class(ClassId(self.builder.spec[*shape].record.0)).into()
            }
            Type::List(element) | Type::Array(element, _)
                if matches!(**element, Type::Int(_) | Type::Struct(_)) =>
            {
                self.parameter_type(element)?.then("[]")
            }
            _ => return None,
        })
    }

    /// The value of a parameter.
    pub fn typed(&mut self, code: Code, ty: &Type) -> Value {
        match ty {
            Type::Text(encoding) if !encoding.is_raw() => Value::Text(code, None),
            Type::Struct(shape) => Value::Object(code, ClassId(self.builder.spec[*shape].record.0)),
            Type::List(element) | Type::Array(element, _) => {
                let item = self.model().class(Class { inlined: true, ..Class::default() });
                let only = self.model().attr(item, Place::Seq, "value", true.into());
                Value::list(code, item, self.typed(only.into(), element))
            }
            _ => Value::Plain(code),
        }
    }

    fn outcome(&mut self, id: RecordId) -> Outcome {
        for &table in &self.builder.facts.tables[id.0] {
            let value = self.variable(Variable::Started(table)).operand(&Type::Bool).unwrap_or(true.into());
            // The compiler cannot work out the type of a value that leads back to itself.
            let value = if self.record.recursive { value.then(".as<bool>") } else { value };
            let instance = self.builder.started[&(id, table)];
            self.model()[instance].set("value", value);
        }
        let exports = self.record.exports.iter().map(|&cell| self.variable(Variable::Cell(cell)));
        Outcome { exports: exports.collect(), stop: self.state.stop.clone() }
    }
}
