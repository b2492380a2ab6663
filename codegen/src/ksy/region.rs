//! `within` and `at`. Kaitai needs a type for each, whose fields the type around it then repeats.

use sniff_spec::ir::{At, Block, CodecKind, Constant, Position, Within};

use super::code::{Code, Part};
use super::frame::{Filling, Frame, Stream};
use super::model::{AttrId, ClassId, Place};
use super::value::{Access, Said};

impl<'a> Frame<'a, '_> {
    pub fn within(&mut self, region: &'a Within, doc: &str) -> Said<()> {
        let name = self.block_name(&region.body).unwrap_or_default();
        let Some(length) = &region.size else {
            if region.codec.as_ref().is_some_and(|codec| codec.is_joined()) {
                return Err(self.gap("join pieces"));
            }
            let codec = region.codec.as_ref().map_or("", |codec| &codec.text);
            return Err(self.gap(format!("find the end of a `{codec}` stream that has no size")));
        };
        let size = self.count(length, &format!("len_{name}_region"))?;
        let base = self.state.stream.base.clone().op("+", self.mark());
        let attr = self.read(&name);
        self.model()[attr].add_doc(doc);
        match size {
            Some(size) => self.model()[attr].set("size", size),
            None => self.model()[attr].set("size-eos", true),
        };
        match &region.codec {
            None => {
                let file = self.state.stream.file.clone();
                self.region(attr, &region.body, |class| Stream { io: Part::Io(class).into(), file, base });
            }
            Some(codec) if codec.is_piece() => {}
            Some(codec) if codec.kind == CodecKind::Builtin("zlib") => {
                self.model()[attr].set("process", "zlib");
                self.region(attr, &region.body, Stream::whole);
            }
            Some(codec) => {
                let gap = self.gap(format!("decode `{}`", codec.text));
                self.keep_as_bytes(attr, &gap);
                self.forget(&region.body, &gap);
            }
        }
        Ok(())
    }

    pub fn placed(&mut self, placed: &'a At, doc: &str) {
        let (offset, size) = match self.extent(placed) {
            Ok(extent) => extent,
            Err(gap) => {
                self.builder.warn(&gap, "the `at` block that needs that is left out");
                return self.forget(&placed.body, &gap);
            }
        };
        let attr = self.spare(Place::Instance, &self.block_name(&placed.body).unwrap_or_default());
        let Stream { io, file, .. } = self.state.stream.clone();
        let holder = &mut self.model()[attr];
        holder.keys.extend((io != file).then(|| ("io", file.clone())));
        holder.set("pos", offset.clone()).keys.extend(size.clone().map(|size| ("size", size)));
        (holder.live, holder.doc) = (true, doc.into());
        self.region(attr, &placed.body, |class| match size {
            Some(_) => Stream { io: Part::Io(class).into(), file, base: offset },
            None => Stream { io: file.clone(), file, base: 0.into() },
        });
    }

    fn extent(&mut self, placed: &At) -> Said<(Code, Option<Code>)> {
        let offset = match &placed.position {
            Position::Offset(amount) => self.code(&amount.value)?,
            Position::Last(needles) => self.search(needles),
        };
        Ok((offset, placed.length.as_ref().map(|length| self.code(length)).transpose()?))
    }

    /// Where some bytes last occur, found by trying each offset from the end.
    fn search(&mut self, needles: &[Vec<u8>]) -> Code {
        let length = needles.iter().map(Vec::len).max().unwrap_or(0) as i128;
        let file = self.state.stream.file.clone();
        let tries = self.spare(Place::Seq, "search");
        self.enter("search", None);
        let index = self.parameter("index", "u4".into(), "_index".into());
        let offset = self.named("offset", file.clone().then(".size").op("-", length).op("-", index));
        let mut is_found = Code::from(false);
        for needle in needles {
            let found = self.spare(Place::Instance, "found");
            self.model()[found]
                .set("io", file.clone())
                .set("pos", offset.clone())
                .set("size", needle.len() as i128);
            is_found =
                is_found.or(Code::from(found).op("==", Code::constant(&Constant::Bytes(needle.clone()))));
        }
        let class = self.leave().class;
        let done = self.access(class, "_").code(&is_found);
        self.model()[tries].set("type", Part::Call(class)).set("repeat", "until").set("repeat-until", done);
        self.access(class, Code::from(tries).then(".last")).code(&offset)
    }

    /// Has `attr` read a block, which fills the slots of the current shape.
    fn region(&mut self, attr: AttrId, body: &'a Block, stream: impl FnOnce(ClassId) -> Stream) {
        let name = format!("{}_region", self.model()[attr].name);
        self.enter(&name, Some(attr));
        self.state.stream = stream(self.state.class);
        self.block(body);
        let inner = self.leave();
        self.model()[attr].set("type", Part::Call(inner.class)).name = name;
        let (guard, class) = (self.active(), self.state.class);
        let access = Access { model: &self.builder.model, class: inner.class, object: attr.into() };
        for filling in self.fillings.iter_mut().rev().take_while(|filling| filling.class == inner.class) {
            let (guard, value) =
                (guard.clone().and(access.code(&filling.guard)), access.value(&filling.value));
            *filling = Filling { guard, value, class, ..*filling };
        }
        self.state.variables.extend(inner.variables.iter().map(|(name, value)| (*name, access.value(value))));
        if let Some((_, gap)) = inner.stop {
            self.forget(body, &gap);
        }
    }
}
