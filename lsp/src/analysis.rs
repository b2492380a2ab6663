//! One spec with its imports, checked.

use std::cell::OnceCell;
use std::path::Path;

use serde_json::{Value, json};
use sniff_codegen::rust::{ApiType, Names, api};
use sniff_spec::diagnostic::Diagnostic;
use sniff_spec::index::{FieldFacts, Index, Symbol};
use sniff_spec::ir::Spec;
use sniff_spec::source::Span;

use crate::document::File;

pub struct Analysis {
    /// By [`Span::file`].
    pub files: Vec<File>,
    /// None if there is an error.
    pub spec: Option<Spec>,
    pub diagnostics: Vec<Diagnostic>,
    pub index: Index,
    pub rust: OnceCell<(Names, Vec<ApiType>)>,
}

/// Whether a cursor at `offset` is in or at the edge of a span.
pub fn touches(span: Span, file: u32, offset: usize) -> bool {
    span.file == file && (span.start as usize..=span.end as usize).contains(&offset)
}

impl Analysis {
    pub fn number_of(&self, identity: &Path) -> Option<u32> {
        self.files.iter().position(|file| file.identity == identity).map(|file| file as u32)
    }

    pub fn file(&self, span: Span) -> &File {
        &self.files[span.file as usize]
    }

    pub fn location(&self, span: Span) -> Value {
        json!({"uri": self.file(span).uri, "range": self.file(span).range(span.range())})
    }

    /// The name at a place, and the symbols that it defines or can mean.
    pub fn name_at(&self, file: u32, offset: usize) -> Option<(Span, Vec<usize>)> {
        let Index { symbols, references, .. } = &self.index;
        let defined = symbols.iter().position(|symbol| touches(symbol.span, file, offset));
        let used = || references.iter().find(|reference| touches(reference.span, file, offset));
        defined
            .map(|place| (symbols[place].span, vec![place]))
            .or_else(|| used().map(|found| (found.span, found.symbols.clone())))
    }

    /// What is known of the field that a symbol names.
    pub fn field(&self, symbol: &Symbol) -> Option<&FieldFacts> {
        let fields =
            &self.index.fields[self.index.fields.partition_point(|field| field.span < symbol.statement)..];
        fields
            .iter()
            .take_while(|field| field.span == symbol.statement)
            .find(|field| field.name == symbol.name)
    }

    /// The declaration that a symbol stands in; none at a file's root.
    pub fn declaration_around(&self, place: usize) -> Option<usize> {
        let outermost =
            std::iter::successors(Some(place), |&inner| self.index.symbols[inner].parent).last()?;
        self.index.symbols[outermost].kind.is_declaration().then_some(outermost)
    }

    /// The spec with its Rust names and types.
    pub fn rust(&self) -> Option<(&Spec, &Names, &[ApiType])> {
        let spec = self.spec.as_ref()?;
        let (names, types) = self.rust.get_or_init(|| (Names::new(spec), api(spec)));
        Some((spec, names, types))
    }
}
