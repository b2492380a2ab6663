//! What a type asks of the types around it: a byte order, and a place for the gaps between its regions.
//!
//! A constant cannot depend on itself, and a type can hold itself through the heap. So `NEEDS` covers only what a
//! type holds in place, and `ALL_NEEDS` adds the `NEEDS` of what it holds on the heap. Beyond that, a type is taken
//! to need a byte order, and gaps with no place are found when they are read.

/// Where a type's byte order comes from.
#[derive(Clone, Copy)]
pub enum Ordering {
    /// It is not derived, so nothing is known.
    Unknown,
    /// It states its own.
    Stated,
    /// It takes the one in force where it is used.
    Inherited,
    /// It states none, and so is little-endian.
    Unstated,
}

/// Where the gaps around a part's regions would be kept.
#[derive(Clone, Copy)]
pub enum Home {
    /// With the decoded region that it lies in, so not with the file.
    Decoded,
    /// In the `layout` field beside it.
    Beside,
    /// In the part itself, which is always there.
    Itself,
    /// Nowhere: it may be removed, and no `layout` field is beside it.
    None,
}

/// What a type asks of the types around it.
#[derive(Clone, Copy)]
pub struct Needs {
    /// Where its byte order comes from.
    pub ordering: Ordering,
    /// Whether that makes a difference to its bytes.
    pub ordered: bool,
    /// Whether it places regions.
    pub places: bool,
    /// Whether, as a whole file, it has no field for the gaps between them.
    pub homeless: bool,
    /// Whether it, or a type in it, is `lossy`.
    pub lossy: bool,
}

impl Needs {
    /// Those of a type that is not derived.
    pub const UNKNOWN: Self = Self::new(Ordering::Unknown, false, false, false);

    /// Those of a generated type that places regions.
    pub const PLACING: Self = Self { places: true, ..Self::UNKNOWN };

    /// Those of a derived type, without the types in it.
    pub const fn new(ordering: Ordering, ordered: bool, places: bool, lossy: bool) -> Self {
        Self { ordering, ordered, places, homeless: false, lossy }
    }

    /// With a part, which `follows` this type's order unless its field gives one.
    #[must_use]
    pub const fn and(mut self, part: Self, home: Home, follows: bool) -> Self {
        self.ordered |= follows && (part.takes_order() || part.lacks_order());
        self.places |= part.places && !matches!(home, Home::Decoded);
        self.lossy |= part.lossy;
        self.homeless |= match home {
            Home::Decoded | Home::Beside => false,
            Home::Itself => part.homeless,
            Home::None => part.places,
        };
        self
    }

    /// Those of a type that may drop gaps, and so asks no place for them.
    #[must_use]
    pub const fn dropping(self) -> Self {
        Self { places: false, homeless: false, ..self }
    }

    /// With parts that are out of sight.
    #[must_use]
    pub const fn and_unseen(self) -> Self {
        Self { ordered: true, ..self }
    }

    /// Whether the order in force changes its bytes.
    pub const fn takes_order(self) -> bool {
        matches!(self.ordering, Ordering::Inherited) && self.ordered
    }

    /// Whether it is told the order in force. A type that is not derived may hold one that inherits it.
    pub const fn is_told(self) -> bool {
        matches!(self.ordering, Ordering::Inherited | Ordering::Unknown)
    }

    /// Whether it needs an order, and states none.
    pub const fn lacks_order(self) -> bool {
        matches!(self.ordering, Ordering::Unstated) && self.ordered
    }
}
