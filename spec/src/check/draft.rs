//! A record between the passes: its IR so far, and what lowering has learnt about it.

mod route;
mod uses;

use std::collections::{BTreeMap, HashMap};

pub use route::{Route, Step, Sum};
pub use uses::{Linear, Pick, Target, Use, UseKind};

use super::logic::{Formula, Term};
use super::scope::Changes;
use crate::ast;
use crate::ir::{
    Action, Cell, CellId, Expr, Field, Note, Path, Record, RecordId, Role, ShapeId, StatementId,
    StatementKind, Type,
};

/// Stands for a note until notes are numbered.
pub const NOTE: Note = Note { shape: ShapeId(0), site: 0 };

pub struct Draft {
    pub record: Record,
    /// Whether it has a mistake, so that placeholders stand in it.
    pub broken: bool,
    /// For each statement, where it stands.
    pub sites: Vec<Site>,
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
}

/// What the text says about a match.
pub struct Choice {
    /// The type of its subject.
    pub ty: Type,
    /// The label that each arm is given, with its comments.
    pub arms: Vec<(Option<ast::Name>, String)>,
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

/// Where a statement stands.
pub struct Site {
    pub parent: Option<StatementId>,
    pub branch: BranchId,
    /// The number of the first statement that is neither it nor in it.
    pub end: usize,
    /// The nearest `at`, decoded region or shared entry around it.
    pub space: Option<StatementId>,
    /// What follows `as`.
    pub name: Option<String>,
    /// What a field defines.
    pub def: Option<DefId>,
    /// The type of a field as [`Slot::declared`](crate::ir::Slot::declared) gives it.
    pub declared: Type,
    /// Whether a field must stay stored.
    pub keep: bool,
    /// The uses that derive a field, by their place.
    pub setters: Vec<usize>,
    /// Where a deferred field is settled.
    pub settled_in: BranchId,
    /// The condition of an `if`; for a match, that one of its arms is taken.
    pub condition: Formula,
    /// The fields that the condition of an `if` reads.
    pub tested: Vec<(Term, Expr)>,
    pub choice: Option<Choice>,
    /// Whether it is a match that stands for a keyed `ref`.
    pub is_ref: bool,
    /// The slot that it fills.
    pub slot: Option<usize>,
    /// The current shape, and the path to it.
    pub shape: ShapeId,
    pub base: Path,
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
    pub each_before: Vec<Action>,
    pub each_after: Vec<Action>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefId(pub usize);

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

impl Draft {
    pub fn new(record: Record) -> Self {
        let outermost = Branch { parent: None, guard: Formula::TRUE, loops: Vec::new(), home: Home::Record };
        Self {
            record,
            broken: false,
            sites: Vec::new(),
            branches: vec![outermost],
            loops: BTreeMap::new(),
            defs: Vec::new(),
            uses: Vec::new(),
            sums: Vec::new(),
            dependencies: Vec::new(),
            imported: HashMap::new(),
            members: Members::new(),
        }
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = StatementId> + use<> {
        (0..self.sites.len()).map(StatementId)
    }

    pub fn cell(&mut self, name: impl Into<String>, ty: Type) -> CellId {
        self.record.cells.push(Cell { name: name.into(), ty, late: false, single: false, read: false });
        CellId(self.record.cells.len() - 1)
    }

    pub fn def(&self, id: DefId) -> &Def {
        &self.defs[id.0]
    }

    pub fn site(&self, id: StatementId) -> &Site {
        &self.sites[id.0]
    }

    pub fn branch(&self, id: BranchId) -> &Branch {
        &self.branches[id.0]
    }

    pub fn branch_of(&self, id: StatementId) -> &Branch {
        self.branch(self.site(id).branch)
    }

    pub fn branch_of_def(&self, id: DefId) -> &Branch {
        self.branch(self.def(id).branch)
    }

    pub fn facts(&mut self, id: StatementId) -> &mut LoopFacts {
        self.loops.get_mut(&id).expect("every loop has its facts")
    }

    pub fn choice(&self, id: StatementId) -> &Choice {
        self.site(id).choice.as_ref().expect("every match has its labels")
    }

    pub fn field(&self, id: StatementId) -> Option<&Field> {
        match &self.record[id].kind {
            StatementKind::Field(field) => Some(field),
            _ => None,
        }
    }

    pub fn field_mut(&mut self, id: StatementId) -> &mut Field {
        match &mut self.record[id].kind {
            StatementKind::Field(field) => field,
            _ => unreachable!("the statement is a field"),
        }
    }

    /// Whether `inner` is `outer` or stands in it.
    pub fn holds(&self, outer: StatementId, inner: StatementId) -> bool {
        (outer.0..self.site(outer).end).contains(&inner.0)
    }

    /// Whether `inner` is `outer` or runs only inside it.
    pub fn encloses(&self, outer: BranchId, inner: BranchId) -> bool {
        std::iter::successors(Some(inner), |&id| self.branch(id).parent).any(|id| id == outer)
    }

    /// The statements around one, innermost first.
    pub fn ancestors(&self, id: StatementId) -> impl Iterator<Item = StatementId> {
        std::iter::successors(self.site(id).parent, |&id| self.site(id).parent)
    }

    /// Whether a statement, or one in it, fills a slot.
    pub fn stores(&self, id: StatementId) -> bool {
        (id.0..self.site(id).end).map(StatementId).any(|id| match &self.record[id].kind {
            StatementKind::Field(_) => self.is_stored(id),
            StatementKind::Match(_) => !self.site(id).is_ref,
            _ => false,
        })
    }

    /// Whether a field has a slot.
    pub fn is_stored(&self, id: StatementId) -> bool {
        self.field(id).is_some_and(|field| match field.role {
            Role::Stored(_) => self.site(id).setters.is_empty(),
            _ => field.role.is_default(),
        })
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
}
