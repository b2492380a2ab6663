//! `number` and the statements of its forms. Their arithmetic is in [`sum`].

mod sum;

use std::collections::HashMap;

use super::Lowerer;
use crate::ast::{self, FieldValue, StatementKind};
use crate::check::orders;
use crate::check::report::{Lowering, Reported};
use crate::check::resolve::{Int, TypeKind};
use crate::diagnostic::Code;
use crate::ir::{
    ByteOrder, Endian, Expr, IntEncoding, IntWire, Number, NumberForm, NumberId, Piece, Prim, Range, Size,
    Spelling, Type, Word,
};
use crate::source::Span;
use sum::Sum;

/// The runtime keeps a form's integers on the stack.
const MOST_WORDS: usize = 32;
/// How many integers a number may have with those of the numbers in it, all of which the reader may try.
const MOST_TRIED: usize = 4096;

/// A form while its statements are lowered.
struct Form<'m> {
    words: Vec<Word>,
    /// Its fields, as yet with no weight.
    fields: Vec<(&'m ast::Name, Piece)>,
    names: HashMap<&'m str, Sum>,
    /// What the `assert`s say of `value`.
    range: Range,
    /// The order of the file that it is declared in.
    order: ByteOrder,
}

impl<'m> Lowerer<'m> {
    /// The declaration, and the type that its name means.
    pub fn number_type(
        &mut self,
        name: &ast::Name,
        doc: &str,
        written: &'m [ast::Arm],
    ) -> Lowering<(Number, Int)> {
        let order = ByteOrder::Declared(self.declared.endian_at(name.span).unwrap_or(Endian::Little));
        let forms = self.all(written, |this, form| this.form(form, order))?;
        let range = forms.iter().map(|form| form.range).reduce(Range::hull);
        let Some(Prim { bits: bits @ ..=64, signed }) = range.map(Prim::holding) else {
            let message = format!("`{}` needs forms, whose values all fit one integer of 64 bits", name.text);
            return Err(self.report.error(Code::Mismatch, name.span, message));
        };
        if self.tried(&forms) > MOST_TRIED {
            let message = format!("`{}` has too many forms in it", name.text);
            return Err(self.report.error(Code::TooDeep, name.span, message));
        }
        let size = |form: &NumberForm| {
            form.words.iter().fold(Size::exactly(0), |size, word| size.then(word.int.size()))
        };
        let size = forms.iter().map(size).reduce(Size::or).unwrap_or_default();
        let inherits = forms.iter().flat_map(|form| &form.words).any(|word| word.inherits);
        let spelling = Spelling::Forms(
            NumberId(self.spec.numbers.len()),
            if inherits { order } else { ByteOrder::LITTLE },
            size,
        );
        let number = Number { name: name.text.clone(), doc: doc.to_owned(), span: name.span, forms };
        Ok((number, Int { bits, signed, spelling: Some(spelling), endian: None }))
    }

    fn tried(&self, forms: &[NumberForm]) -> usize {
        let each = forms.iter().flat_map(|form| &form.words).map(|word| match word.int.encoding {
            IntEncoding::Spelled(Spelling::Forms(id, ..), _) => {
                MOST_TRIED / 64 + self.tried(&self.spec[id].forms)
            }
            _ => 1,
        });
        each.sum()
    }

    fn form(&mut self, written: &'m ast::Arm, order: ByteOrder) -> Lowering<NumberForm> {
        let (words, fields, names) = Default::default();
        let mut form = Form { words, fields, names, range: Range::ALL, order };
        written.body.iter().try_for_each(|statement| self.form_statement(&mut form, statement))?;
        if !(1..=MOST_WORDS).contains(&form.words.len()) {
            return Err(self.not_a_form(written.span, &format!("a form has from 1 to {MOST_WORDS} integers")));
        }
        let (pieces, offset, range) = self.value_of_form(&form, written.span)?;
        let text = written.body.iter().map(ast::Statement::on_one_line).collect::<Vec<_>>().join("; ");
        Ok(NumberForm { text, doc: written.doc.clone(), words: form.words, pieces, offset, range })
    }

    fn form_statement(&mut self, form: &mut Form<'m>, written: &'m ast::Statement) -> Lowering<()> {
        match &written.kind {
            StatementKind::Field(field) => {
                let (int, _) = self.form_integer(field)?;
                let int = self.int_wire(int, field.ty.span)?;
                form.push(int);
                let range = match int.encoding {
                    IntEncoding::Spelled(Spelling::Forms(id, ..), _) => self.spec[id]
                        .forms
                        .iter()
                        .map(|form| form.range)
                        .reduce(Range::hull)
                        .unwrap_or(Range::ALL),
                    IntEncoding::Spelled(Spelling::Digits(digits), _) => {
                        Range { min: 0, max: digits.with_no_ending().most().into() }
                    }
                    _ => int.range(),
                };
                self.form_field(form, field, (0, int.bits), range)
            }
            StatementKind::Magic(bytes) => {
                let word = |&byte: &u8| Word {
                    int: IntWire::BYTE,
                    inherits: false,
                    mask: 0xFF,
                    literal: byte.into(),
                };
                form.words.extend(bytes.iter().map(word));
                Ok(())
            }
            StatementKind::Bits { lsb, container, body } => {
                self.form_bits(form, *lsb, container.as_ref(), body, written.span)
            }
            StatementKind::Let(name, value) => {
                let sum = self.sum_of(form, value)?;
                form.names.insert(&name.text, sum);
                Ok(())
            }
            StatementKind::Assert(test) => self.narrow(form, test),
            _ => Err(self
                .not_a_form(written.span, "a form has only literals, integers, `bits`, `let` and `assert`")),
        }
    }

    fn form_bits(
        &mut self,
        form: &mut Form<'m>,
        lsb: bool,
        container: Option<&'m ast::Type>,
        body: &'m [ast::Statement],
        span: Span,
    ) -> Lowering<()> {
        let fields = self.all(body, |this, statement| {
            if let StatementKind::Field(field) = &statement.kind
                && let (int @ Int { spelling: None, .. }, is_bool) = this.form_integer(field)?
            {
                return Ok((field, if is_bool { 1 } else { int.bits }, int.signed));
            }
            Err(this.not_a_form(statement.span, "the `bits` of a form hold only fields of a fixed width"))
        })?;
        let filled: usize = fields.iter().map(|&(_, bits, _)| usize::from(bits)).sum();
        let stream = IntWire::unsigned(
            filled.clamp(1, 64).next_multiple_of(8) as u8,
            if lsb { ByteOrder::LITTLE } else { ByteOrder::BIG },
        );
        let int = container.map_or(Ok(stream), |ty| self.container(ty))?;
        if filled != usize::from(int.bits) {
            let message = format!("these fields take {filled} bits, but their integer has {}", int.bits);
            return Err(self.report.error(Code::BitsDoNotFill, span, message));
        }
        form.push(int);
        let mut taken = 0;
        fields.into_iter().try_for_each(|(field, bits, signed)| {
            taken += bits;
            self.form_field(
                form,
                field,
                (if lsb { taken - bits } else { int.bits - taken }, bits),
                Range::of_bits(bits, signed),
            )
        })
    }

    /// The integer of a field, and whether it is a `bool`.
    fn form_integer(&mut self, field: &'m ast::Field) -> Lowering<(Int, bool)> {
        match self.resolve(&field.ty)?.kind {
            TypeKind::Int(int) if int.bits <= 64 => Ok((int, false)),
            // Any other byte than 0 and 1 would be lost.
            TypeKind::Bool(int) if field.value.is_some() => Ok((int, true)),
            _ => Err(self.not_a_form(field.ty.span, "the fields of a form are integers of at most 64 bits")),
        }
    }

    /// Adds a field, which is some bits of the last word.
    fn form_field(
        &mut self,
        form: &mut Form<'m>,
        field: &'m ast::Field,
        (shift, bits): (u8, u8),
        range: Range,
    ) -> Lowering<()> {
        let word = form.words.len() - 1;
        let sum = match (&field.value, &field.name) {
            (Some(FieldValue::Computed(written)), _) => {
                let Expr::Const(value) = self.converted(written, &Type::Int(Prim::I128))? else {
                    return Err(self.report.not_constant(written));
                };
                let Some(value) = Expr::Const(value).as_int().filter(|&value| range.contains(value)) else {
                    let message = format!("`{written}` does not fit this field");
                    return Err(self.report.error(Code::OutOfRange, written.span, message));
                };
                let mask = ((1 << bits) - 1) << shift;
                form.words[word].mask |= mask;
                form.words[word].literal |= value << shift & mask;
                Sum::constant(value)
            }
            (None, Some(name)) => {
                form.fields.push((name, Piece { word, shift, bits, range, weight: 0 }));
                Sum::field(form.fields.len() - 1)
            }
            _ => {
                return Err(
                    self.not_a_form(field.ty.span, "a field of a form is a literal or a part of `value`")
                );
            }
        };
        form.names.extend(field.name.as_ref().map(|name| (&*name.text, sum)));
        Ok(())
    }

    fn not_a_form(&mut self, span: Span, message: &str) -> Reported {
        self.report.error(Code::Unwritable, span, message)
    }
}

impl Form<'_> {
    fn push(&mut self, mut int: IntWire) {
        let inherits = int.order_mut().is_some_and(|order| *order == self.order);
        int.order_mut().into_iter().for_each(|order| *order = orders::usual(*order));
        self.words.push(Word { int, inherits, mask: 0, literal: 0 });
    }
}
