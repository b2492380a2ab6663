//! The stable codes of diagnostics. A released code is never given another meaning.

macro_rules! codes {
    ($($name:ident = $code:literal: $meaning:literal,)*) => {
        /// The kind of a diagnostic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $(#[doc = $meaning] $name,)*
        }

        impl Code {
            /// Every code, in order.
            pub const ALL: &[Code] = &[$(Code::$name),*];

            /// The code as it is shown, such as `E101`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Code::$name => $code,)*
                }
            }

            /// What it means, in one line.
            pub fn meaning(self) -> &'static str {
                match self {
                    $(Code::$name => $meaning,)*
                }
            }
        }
    };
}

codes! {
    Syntax = "E001": "A line is not a statement or a declaration.",
    Indentation = "E002": "A line is indented to a depth that no open block has.",
    Unclosed = "E003": "A brace, bracket, quote or comment is never closed, or closes nothing.",
    Prose = "E004": "A line is prose or wiki markup.",
    BadLiteral = "E005": "A number or a text literal is malformed or too large.",
    Misplaced = "E006": "A statement or a declaration stands where it has no meaning.",
    TooDeep = "E007": "Blocks, expressions or types nest too deeply, or never end.",
    Unreadable = "E008": "A spec or an import cannot be found or read.",
    Unsupported = "E009": "A `.ksy` file uses something that sniff does not support.",
    Kaitai = "E010": "A `.ksy` file breaks a rule of Kaitai Struct.",
    NoSpec = "E011": "A page holds no spec.",
    UnknownName = "E101": "A name means no field that has been read.",
    UnknownType = "E102": "A name means no type, table, function or codec.",
    AmbiguousType = "E103": "A type name differs between formats, and has no alias.",
    Duplicate = "E104": "A name or an arm is given twice.",
    Arguments = "E105": "A type or a function has the wrong number of arguments.",
    NoCount = "E106": "`for each` finds no count, or several.",
    NoName = "E107": "A list, a match or an arm needs a name.",
    MissingContext = "E108": "A record needs a name that is not read before it is used.",
    Mismatch = "E201": "An expression has the wrong type.",
    OutOfRange = "E202": "A constant does not fit where it is used.",
    BitsDoNotFill = "E203": "Bit fields do not fill their integer.",
    Infinite = "E204": "A record always holds itself, or a loop can never end.",
    Cycle = "E205": "Computed fields or aliases depend on one another.",
    NotStored = "E206": "An expression reaches for a value that is not kept.",
    Unwritable = "E207": "The writer could not produce what a statement asks for.",
    NoEndian = "W001": "The byte order matters and is not given.",
    NeverTaken = "W002": "A branch or an arm can never be taken.",
    MaybeUnread = "W003": "A name may be used where no field of that name was read.",
    NotExported = "W004": "Kaitai Struct cannot say something, so `export` leaves it out.",
    LeftOut = "W005": "sniff cannot work out an instance of a `.ksy` file, so values lack it.",
    LeadingZero = "W006": "A number has a leading zero, and is read as decimal all the same.",
    OtherEndian = "W007": "A remark names one byte order, and the field is read in the other.",
    LoopComment = "W008": "A comment reads like a loop, and repeats nothing.",
    CPadding = "W019": "A record is written as a C `struct`, which a compiler would pad.",
    NotConverted = "W020": "`import` cannot convert something, and keeps it as a comment.",
    Assumed = "W021": "`import` assumes something that the description leaves open.",
    Disagrees = "W022": "A description states an offset or a size that its other figures contradict.",
}
