//! A record as lowering leaves it: its statements with their names and types resolved, and what is known of them.
//!
//! It has no roles, slots or paths. Later passes decide those, and `plan` joins them with it into the IR.

mod path;
mod statement;
mod uses;

use std::collections::{BTreeMap, HashMap, HashSet};

pub use path::{AccessPath, Step, Sum};
pub use statement::{
    ANY_UNION, Branching, Choice, Construct, Field, Given, Repeat, Statement, UNKNOWN, UNKNOWN_TYPE,
};
pub use uses::{Linear, Pick, Target, Use, UseKind};

use super::logic::{Formula, Term};
use super::scope::{Changes, DefId, Key, ReachingDefs};
use crate::ast;
use crate::ir::{
    Action, CellId, Expr, IntEncoding, Prim, Record, RecordId, StatementId, StatementKind, Type, Wire,
    indexes,
};
use crate::source::Span;

pub struct Body {
    /// Its name, inputs, cells and outermost block. The statements are here instead.
    pub record: Record,
    /// Whether it has a mistake.
    pub broken: bool,
    /// In the order of the text.
    pub statements: Vec<Statement>,
    /// For each deferred field, where it is settled and its value there.
    pub settled: HashMap<StatementId, (BranchId, Expr)>,
    pub branches: Vec<Branch>,
    pub loops: BTreeMap<StatementId, LoopFacts>,
    pub defs: Vec<Def>,
    /// In the order of the text.
    pub uses: Vec<Use>,
    /// The statements that each checksum covers.
    pub sums: Vec<Covered>,
    /// Which computed field or `let` reads which.
    pub dependencies: Vec<(StatementId, StatementId)>,
    /// The export of the record in a field that each import takes.
    pub imported: HashMap<(DefId, Vec<Step>), (RecordId, usize)>,
    /// The stored fields that other records can reach, by the names that mean them at its end.
    pub members: Members,
    /// Each path in an expression: its names, and what the first can mean in this record.
    pub reads: Vec<(Vec<ast::Name>, ReachingDefs)>,
    /// The names that statements with mistakes mention or may have meant, and so might derive.
    pub doubted: HashSet<String>,
    /// What derivation takes for granted.
    pub granted: Vec<Formula>,
}

pub type Members = BTreeMap<String, Member>;

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// None if no one stored field has the value.
    pub ty: Option<Type>,
    pub statements: Vec<StatementId>,
    /// For a `match`, or a list of them: the label of each arm, and the type of its one value if it has one.
    pub arms: Vec<(String, Option<Type>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BranchId(pub usize);

/// Statements that all run if one does: a record's own, or those of an `if` branch, an arm or a pass.
#[derive(Clone)]
pub struct Branch {
    pub parent: Option<BranchId>,
    /// What holds when it runs.
    pub guard: Formula,
    /// The loops around it, outermost first.
    pub loops: Vec<StatementId>,
    pub home: Home,
}

/// The shape that a statement's slot is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Record,
    Item(StatementId),
    Arm(BranchId),
}

/// The first value of a counter, and the value after its last.
pub type Extent = (Term, Term);

pub struct LoopFacts {
    pub extent: Option<Extent>,
    pub counter: Option<CellId>,
    /// That it makes a pass.
    pub entered: Formula,
    /// A term made just before its statements. Only later ones can differ from one iteration to the next.
    pub last_outer_term: Term,
    /// The counter's first value, which stays the same after the loop.
    pub first: Expr,
    /// An earlier loop whose list it continues, or itself.
    pub continues: StatementId,
    /// The name that its count gives its list.
    pub counted_name: Option<String>,
    /// What its passes define.
    pub fields: Changes,
    /// What `list[i]` means to `startof` and the like.
    pub pass: Option<DefId>,
    /// Set if it holds a `piece`, but not the `through joined` of that.
    pub pieces: Option<crate::ir::Pieces>,
    pub each_before: Vec<Action>,
    pub each_after: Vec<Action>,
}

/// Something that a name can mean.
pub struct Def {
    pub name: String,
    pub kind: DefKind,
    pub branch: BranchId,
    /// Its value, and the type that the spec gives it.
    pub value: Option<(CellId, Type)>,
    /// For an array, the range of its indexes.
    pub extent: Option<Extent>,
    /// How many statements there were each time an expression read it, other than to derive it.
    pub mentions: Vec<usize>,
    /// The places of the uses that can mean it.
    pub uses: Vec<usize>,
    /// Whether an array is read other than by its elements and its length.
    pub read_whole: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DefKind {
    Field(StatementId),
    Let(StatementId),
    Parameter,
    Counter(StatementId),
    /// The list of a loop.
    List(StatementId),
    /// The statements from the first to the last: a `match` or a pass.
    Run(StatementId, StatementId),
    /// `self`
    Whole,
    /// A definition with a mistake, which is not reported again.
    Broken,
}

impl Def {
    pub fn key(&self) -> Key {
        Key { name: self.name.clone(), is_group: matches!(self.kind, DefKind::List(_) | DefKind::Run(..)) }
    }
}

impl DefKind {
    /// The first and the last statement of its bytes.
    pub fn statements(self) -> Option<(StatementId, StatementId)> {
        match self {
            Self::Field(id) | Self::List(id) => Some((id, id)),
            Self::Run(first, last) => Some((first, last)),
            _ => None,
        }
    }
}

/// The statements under a checksum.
pub struct Covered {
    pub statements: std::ops::Range<usize>,
    pub field: Option<StatementId>,
}

impl Body {
    pub fn new(record: Record) -> Self {
        let outermost = Branch { parent: None, guard: Formula::TRUE, loops: Vec::new(), home: Home::Record };
        Self {
            record,
            broken: false,
            statements: Vec::new(),
            settled: HashMap::new(),
            branches: vec![outermost],
            loops: BTreeMap::new(),
            defs: Vec::new(),
            uses: Vec::new(),
            sums: Vec::new(),
            dependencies: Vec::new(),
            imported: HashMap::new(),
            members: Members::new(),
            reads: Vec::new(),
            doubted: HashSet::new(),
            granted: Vec::new(),
        }
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = StatementId> + use<> {
        (0..self.statements.len()).map(StatementId)
    }

    pub fn cell(&mut self, name: impl Into<String>, ty: Type) -> CellId {
        self.record.add_cell(name.into(), ty)
    }

    pub fn def(&self, id: DefId) -> &Def {
        &self.defs[id.0]
    }

    pub fn branch(&self, id: BranchId) -> &Branch {
        &self.branches[id.0]
    }

    pub fn branch_of(&self, id: StatementId) -> &Branch {
        self.branch(self[id].branch)
    }

    pub fn branch_of_def(&self, id: DefId) -> &Branch {
        self.branch(self.def(id).branch)
    }

    pub fn facts(&mut self, id: StatementId) -> &mut LoopFacts {
        self.loops.get_mut(&id).expect("every loop has its facts")
    }

    pub fn field(&self, id: StatementId) -> Option<&Field> {
        if let Construct::Field(field) = &self[id].kind { Some(field) } else { None }
    }

    pub fn choice(&self, id: StatementId) -> Option<&Choice> {
        if let Construct::Match(choice) = &self[id].kind { Some(choice) } else { None }
    }

    pub fn type_of(&self, expr: &Expr) -> Type {
        self.record.type_of(expr)
    }

    pub fn field_mut(&mut self, id: StatementId) -> &mut Field {
        match &mut self[id].kind {
            Construct::Field(field) => field,
            _ => unreachable!("the statement is a field"),
        }
    }

    /// Whether `inner` is `outer` or stands in it.
    pub fn holds(&self, outer: StatementId, inner: StatementId) -> bool {
        (outer.0..self[outer].end).contains(&inner.0)
    }

    /// Whether `inner` is `outer` or runs only inside it.
    pub fn encloses(&self, outer: BranchId, inner: BranchId) -> bool {
        std::iter::successors(Some(inner), |&id| self.branch(id).parent).any(|id| id == outer)
    }

    /// The statements around one, innermost first.
    pub fn ancestors(&self, id: StatementId) -> impl Iterator<Item = StatementId> {
        std::iter::successors(self[id].parent, |&id| self[id].parent)
    }

    /// The first of the loops that share this one's list.
    pub fn first_of_list(&self, mut id: StatementId) -> StatementId {
        while self.loops[&id].continues != id {
            id = self.loops[&id].continues;
        }
        id
    }

    /// The loops of each list, by the first of them.
    pub fn lists(&self) -> HashMap<StatementId, Vec<StatementId>> {
        let mut lists = HashMap::<_, Vec<_>>::new();
        for &id in self.loops.keys() {
            lists.entry(self.first_of_list(id)).or_default().push(id);
        }
        lists
    }

    pub fn home(&self, id: StatementId) -> Home {
        match self.branch_of(id).home {
            Home::Item(of) => Home::Item(self.first_of_list(of)),
            home => home,
        }
    }

    pub fn is_u128(&self, expr: &Expr) -> bool {
        self.type_of(expr) == Type::Int(Prim::U128)
    }

    /// An integer that arithmetic can take.
    pub fn narrowed(&self, expr: Expr) -> Expr {
        if self.is_u128(&expr) { Expr::Fit(Box::new(expr), Prim::I128) } else { expr }
    }

    /// The loops around the latest definition.
    pub fn loops_of(&self, reach: &ReachingDefs) -> &[StatementId] {
        reach.defs.last().map_or(&[], |&def| &self.branch_of_def(def).loops)
    }

    /// A bit field lies where its `bits` statement does.
    pub fn in_bytes(&self, id: StatementId) -> StatementId {
        self.ancestors(id)
            .find(|&outer| matches!(self[outer].kind, Construct::Ready(StatementKind::Bits(_))))
            .unwrap_or(id)
    }

    pub fn is_bit_field(&self, id: StatementId) -> bool {
        self.field(id)
            .and_then(|field| field.wire.leaf().int())
            .is_some_and(|int| int.encoding == IntEncoding::Bits)
    }

    /// The statements and arms of which the later passes can say nothing for sure, for a mistake in or after them.
    pub fn doubtful_spans(&self) -> Vec<Span> {
        let is_doubted = |id: StatementId| {
            self[id].is_unknown || self.field(id).is_some_and(|field| self.doubted.contains(&field.name))
        };
        let holds_doubt = |id: &StatementId| (id.0..self[*id].end).map(StatementId).any(is_doubted);
        let last_unknown_loop = self.loops.keys().copied().rfind(|&id| self[id].is_unknown);
        let (mut spans, has_unknown) = (Vec::new(), self.ids().any(|id| self[id].is_unknown));
        for id in self.ids().filter(|_| self.broken) {
            let is_doubtful = match &self[id].kind {
                Construct::Loop(_) => Some(id) < last_unknown_loop,
                Construct::Ready(StatementKind::Shared(_)) => has_unknown,
                Construct::Field(field) => field.declared == UNKNOWN_TYPE,
                _ => false,
            };
            spans.extend((is_doubtful || holds_doubt(&id)).then_some(self[id].span));
            let arms = self.choice(id).into_iter().flat_map(|choice| &choice.arms);
            spans.extend(arms.filter(|arm| arm.body.iter().any(holds_doubt)).map(|arm| arm.span));
        }
        spans
    }

    /// The fields that hold records.
    pub fn held(&self) -> impl Iterator<Item = (StatementId, RecordId)> {
        self.ids().filter_map(|id| match self.field(id)?.wire.leaf() {
            Wire::Record(inner, _) => Some((id, *inner)),
            _ => None,
        })
    }
}

indexes!(Body.statements[StatementId] -> Statement);
