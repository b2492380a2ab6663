//! Small types for what Kaitai has no word for. An export holds those that it uses.

use sniff_spec::ir::{Endian, Varint};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    Position,
    NoSuchCase,
    RegionEnd,
    Leb128,
    Leb128Group,
    Vlq,
    VlqGroup,
    Lacing,
    Wide { big: bool, signed: bool },
}

impl Helper {
    pub fn wide(endian: Endian, signed: bool) -> Self {
        Self::Wide { big: endian == Endian::Big, signed }
    }

    /// The type that reads a varint, the type of its groups, and the member that has its value.
    pub fn of_varint(varint: Varint) -> ([Self; 2], &'static str) {
        match varint {
            Varint::Uleb128 => ([Self::Leb128, Self::Leb128Group], ".value"),
            Varint::Sleb128 => ([Self::Leb128, Self::Leb128Group], ".signed_value"),
            Varint::Zigzag => ([Self::Leb128, Self::Leb128Group], ".zigzag_value"),
            Varint::Lacing => ([Self::Lacing; 2], ".value"),
            Varint::Vlq => ([Self::Vlq, Self::VlqGroup], ".value"),
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Position => "stream_position".into(),
            Self::NoSuchCase => "no_such_case".into(),
            Self::RegionEnd => "region_end".into(),
            Self::Leb128 => "leb128".into(),
            Self::Leb128Group => "leb128_group".into(),
            Self::Lacing => "lacing".into(),
            Self::Vlq => "vlq".into(),
            Self::VlqGroup => "vlq_group".into(),
            Self::Wide { big, signed } => {
                format!("{}int128_{}", if signed { "" } else { "u" }, if big { "be" } else { "le" })
            }
        }
    }

    /// Itself, or the helper that alone uses it.
    pub fn used_by(self) -> Self {
        let mut pairs = Varint::ALL.iter().map(|&varint| Self::of_varint(varint).0);
        pairs.find(|[_, group]| *group == self).map_or(self, |[whole, _]| whole)
    }

    /// Its YAML.
    pub fn body(self) -> String {
        match self {
            Self::Position => POSITION.into(),
            Self::NoSuchCase => NO_SUCH_CASE.into(),
            Self::RegionEnd => REGION_END.into(),
            Self::Leb128 => LEB128.into(),
            Self::Leb128Group => LEB128_GROUP.into(),
            Self::Lacing => LACING.into(),
            Self::Vlq => VLQ.into(),
            Self::VlqGroup => VLQ_GROUP.into(),
            Self::Wide { big, signed } => {
                let (order, sign) = (if big { "be" } else { "le" }, if signed { 's' } else { 'u' });
                let low = format!("  - id: low\n    type: u8{order}\n");
                let high = format!("  - id: high\n    type: {sign}8{order}\n");
                format!("seq:\n{}{WIDE}", if big { high + &low } else { low + &high })
            }
        }
    }
}

const POSITION: &str = "\
doc: Reads nothing, and remembers where the stream was.
params:
  - id: value
    type: u8
";

const NO_SUCH_CASE: &str = "\
doc: Refuses a value that the format has no case for.
seq:
  - id: nothing
    size: 0
    valid:
      expr: 'false'
";

const REGION_END: &str = "\
doc: One step in the search for the next higher offset of a table.
params:
  - id: start
    type: s8
  - id: other
    type: s8
  - id: other_is_later
    type: bool
  - id: so_far
    type: s8
instances:
  value:
    value: '(other > start or other == start and other_is_later) and other < so_far ? other : so_far'
";

const LEB128: &str = "\
doc: An integer in groups of seven bits, lowest first.
seq:
  - id: groups
    type: 'leb128_group(_index, _index == 0 ? 0 : groups[_index - 1].total)'
    repeat: until
    repeat-until: not _.has_next
instances:
  value:
    value: groups.last.total
  signed_value:
    value: 'groups.last.bits < 64 ? value : value - (128.as<s8> << (7 * (groups.size - 1)))'
  zigzag_value:
    value: 'value % 2 == 0 ? (value / 2).as<s8> : -(value / 2).as<s8> - 1'
";

const LEB128_GROUP: &str = "\
params:
  - id: index
    type: u4
  - id: lower
    type: u8
seq:
  - id: has_next
    type: b1
  - id: bits
    type: b7
instances:
  total:
    value: (lower + (bits.as<u8> << (7 * index))).as<u8>
";

const LACING: &str = "\
doc: The sum of the bytes up to the first below 255.
seq:
  - id: parts
    type: u1
    repeat: until
    repeat-until: _ != 255
instances:
  value:
    value: (parts.size - 1) * 255 + parts.last
";

const VLQ: &str = "\
doc: An integer in groups of seven bits, highest first.
seq:
  - id: groups
    type: 'vlq_group(_index == 0 ? 0 : groups[_index - 1].total)'
    repeat: until
    repeat-until: not _.has_next
instances:
  value:
    value: groups.last.total
";

const VLQ_GROUP: &str = "\
params:
  - id: higher
    type: u8
seq:
  - id: has_next
    type: b1
  - id: bits
    type: b7
instances:
  total:
    value: ((higher << 7) + bits).as<u8>
";

const WIDE: &str = "\
instances:
  value:
    value: (high << 64) | low
    doc: Right only in languages whose integers have no limit. Elsewhere, use `high` and `low`.
";
