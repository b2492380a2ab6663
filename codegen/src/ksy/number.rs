//! Integers and floats.

use sniff_spec::ir::{ByteOrder, Endian, Expr, IntEncoding, IntWire, Spelling, Wire};

use super::code::{Code, Part};
use super::frame::Frame;
use super::library::Helper;
use super::model::{AttrId, Place};
use super::value::{Said, Value};

impl Frame<'_, '_> {
    pub fn number(&mut self, attr: AttrId, wire: &Wire, int: IntWire) -> Said<Value> {
        let code = self.integer(attr, int)?;
        Ok(match wire {
            Wire::Bool(_) if int.bits == 1 => Value::Plain(attr.into()),
            Wire::Bool(_) => {
                if code.is(attr) {
                    self.model()[attr].set("valid/max", 1);
                }
                Value::Plain(code.op("!=", 0))
            }
            Wire::Enum(id, _) if self.builder.spec[*id].is_flags => {
                let masks = self.builder.spec[*id]
                    .masks()
                    .into_iter()
                    .map(|(name, mask)| format!("{mask:#x} `{name}`"));
                let listed = masks.collect::<Vec<_>>().join(", ");
                self.model()[attr].add_doc(&format!("Flags: {listed}."));
                Value::Plain(code)
            }
            Wire::Enum(id, _) => {
                let named = if code.is(attr) { attr } else { self.spare(Place::Instance, "member") };
                if named != attr {
                    self.model()[named].set("value", code);
                }
                self.model()[named].set("enum", Part::Enum(*id));
                Value::Enum(named.into(), *id)
            }
            _ => Value::Plain(code),
        })
    }

    /// Has an attribute read an integer, and gives the integer.
    pub fn integer(&mut self, attr: AttrId, int: IntWire) -> Said<Code> {
        let (bits, own, sign) = (int.bits, Code::from(attr), if int.signed { 's' } else { 'u' });
        let bit_field = |lowest_first| {
            let (unsigned, top) =
                (if bits == 1 { own.clone().then(".to_i") } else { own.clone() }, 1i128 << (bits - 1));
            let value = if int.signed { unsigned.op("^", top).op("-", top) } else { unsigned };
            (format!("b{bits}{}", if lowest_first { "le" } else { "" }).into(), value)
        };
        let (ty, value) = match int.encoding {
            IntEncoding::Spelled(Spelling::Varint(varint), _) => {
                let (helpers, member) = Helper::of_varint(varint);
                (helpers.map(|helper| self.helper(helper))[0].clone(), own.then(member))
            }
            IntEncoding::From(offset) => {
                let gap = self.gap("count an offset from a mark");
                self.builder.warn(&gap, "it is exported as the file has it");
                return self.integer(attr, offset.absolute());
            }
            IntEncoding::Spelled(Spelling::Digits(_), _) => {
                return Err(self.gap("read a number from padded digits"));
            }
            IntEncoding::Spelled(Spelling::Forms(id, ..), _) => {
                return Err(self.gap(format!("choose among the forms of `{}`", self.builder.spec[id].name)));
            }
            IntEncoding::Bytes(order) if bits == 128 => {
                let (endian, gap) =
                    (self.fixed(order, "128 bits")?, self.gap("hold a 128-bit integer in most languages"));
                self.builder.warn(&gap, "it is also exported as two halves");
                (self.helper(Helper::wide(endian, int.signed)), own.then(".value"))
            }
            IntEncoding::Bytes(_) if bits == 8 => (format!("{sign}1").into(), own),
            IntEncoding::Bytes(order) if bits.is_power_of_two() => {
                return self.ordered(attr, &format!("{sign}{}", bits / 8), order);
            }
            IntEncoding::Bytes(order) => {
                bit_field(self.fixed(order, &format!("{bits} bits"))? == Endian::Little)
            }
            IntEncoding::SizedBits(_) => return Err(self.gap("read a bit field of a varying width")),
            IntEncoding::Bits => bit_field(self.state.lowest_first),
        };
        self.model()[attr].set("type", ty);
        Ok(value)
    }

    /// Has an attribute read one of Kaitai's own numbers. The first fixed order becomes the file's default.
    pub fn ordered(&mut self, attr: AttrId, name: &str, order: ByteOrder) -> Said<Code> {
        match order {
            ByteOrder::Fixed(endian) | ByteOrder::Declared(endian) => {
                let is_usual = *self.model().endian.get_or_insert(endian) == endian;
                let suffix = if is_usual {
                    ""
                } else if endian == Endian::Big {
                    "be"
                } else {
                    "le"
                };
                self.model()[attr].set("type", format!("{name}{suffix}"));
                Ok(attr.into())
            }
            ByteOrder::Cell(cell) => {
                let is_big = self.code(&Expr::Cell(cell))?;
                let cases = [(true, "be"), (false, "le")]
                    .map(|(big, suffix)| (big.into(), format!("{name}{suffix}").into()));
                self.model()[attr].set("switch-on", is_big).cases = cases.into();
                Ok(Code::from(attr).then(format!(".as<{name}>")))
            }
        }
    }

    /// The byte order of `what`, for which Kaitai has no way to choose one.
    pub fn fixed(&self, order: ByteOrder, what: &str) -> Said<Endian> {
        order.fixed().ok_or_else(|| self.gap(format!("choose the byte order of {what}")))
    }
}
