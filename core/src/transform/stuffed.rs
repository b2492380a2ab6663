//! `stuffed(plain, escaped, ...)`: some runs of bytes are spelled otherwise, so that they can mark an end.

use alloc::vec::Vec;

use crate::codec::CodecError;

/// The runs that are escaped.
#[derive(Clone)]
pub(crate) struct Stuffing(Vec<Escape>);

#[derive(Clone)]
struct Escape {
    plain: Vec<u8>,
    escaped: Vec<u8>,
    /// How many last bytes the two share. Those may start the next run, as in H.264's runs of zeros.
    shared: usize,
}

impl Escape {
    fn new(plain: &[u8], escaped: &[u8]) -> Option<Self> {
        let (tails, others) = (plain.get(1..)?.iter().rev(), escaped.get(1..)?.iter().rev());
        let shared = tails.zip(others).take_while(|(a, b)| a == b).count();
        Some(Self { plain: plain.to_vec(), escaped: escaped.to_vec(), shared })
    }

    fn head<'b>(&self, form: &'b [u8]) -> &'b [u8] {
        &form[..form.len() - self.shared]
    }
}

impl Stuffing {
    pub(super) fn new(forms: &[&[u8]]) -> Self {
        Self(forms.as_chunks().0.iter().filter_map(|[plain, escaped]| Escape::new(plain, escaped)).collect())
    }

    fn find(&self, bytes: &[u8], form: fn(&Escape) -> &[u8]) -> Option<&Escape> {
        self.0.iter().find(|escape| bytes.first() == form(escape).first() && bytes.starts_with(form(escape)))
    }

    /// Decodes all of `input` or, if it `stops`, what comes before the first run that is not escaped.
    /// Also says how many bytes that took.
    pub(super) fn decode(&self, input: &[u8], stops: bool) -> (Vec<u8>, usize) {
        let (mut bytes, mut used) = (Vec::new(), 0);
        while let Some(rest @ [first, ..]) = input.get(used..) {
            if let Some(escape) = self.find(rest, |escape| &escape.escaped) {
                bytes.extend_from_slice(escape.head(&escape.plain));
                used += escape.head(&escape.escaped).len();
            } else if stops && self.find(rest, |escape| &escape.plain).is_some() {
                break;
            } else {
                bytes.push(*first);
                used += 1;
            }
        }
        (bytes, used)
    }

    pub(super) fn encode(&self, whole: &[u8]) -> Result<Vec<u8>, CodecError> {
        let (mut packed, mut plain) = (Vec::with_capacity(whole.len()), whole);
        while !plain.is_empty() {
            let (taken, given) = match self.find(plain, |escape| &escape.plain) {
                Some(escape) => (escape.head(&escape.plain).len(), escape.head(&escape.escaped)),
                None => (1, &plain[..1]),
            };
            packed.extend_from_slice(given);
            plain = &plain[taken..];
        }
        match self.decode(&packed, true) {
            (back, used) if back == whole && used == packed.len() => Ok(packed),
            _ => Err(super::invalid("it has bytes that would be read as an escape or as its end")),
        }
    }

    /// Takes the bytes of a stream until they show where decoding stops, if they do.
    pub(super) fn pass_over(&self, next: &mut dyn FnMut() -> Option<u8>) -> Option<()> {
        let mut ahead = Vec::new();
        loop {
            let may_grow = |form: &[u8]| form.len() > ahead.len() && form.starts_with(&ahead);
            if self.0.iter().any(|escape| may_grow(&escape.escaped) || may_grow(&escape.plain)) {
                ahead.push(next()?);
            } else if let Some(escape) = self.find(&ahead, |escape| &escape.escaped) {
                ahead.drain(..escape.head(&escape.escaped).len());
            } else if self.find(&ahead, |escape| &escape.plain).is_some() {
                return Some(());
            } else {
                ahead.drain(..ahead.len().min(1));
            }
        }
    }

    /// Whether the first `size` bytes of `input` decode as they would with nothing after them.
    pub(crate) fn stops_after(&self, input: &[u8], size: usize) -> bool {
        let longest = self.0.iter().map(|escape| escape.plain.len().max(escape.escaped.len())).max();
        let up_to = |end: usize| self.decode(&input[..end.min(input.len())], true);
        up_to(size + longest.unwrap_or(0)) == up_to(size)
    }
}
