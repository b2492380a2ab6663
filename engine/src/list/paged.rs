//! A long list, most of whose items are read again from the input when they are wanted.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;

use crate::Value;
use crate::read::Replay;

/// A list in pages, of which it has at least one.
#[derive(Clone, Default)]
pub struct Paged {
    pub(super) pages: Vec<Page>,
    /// The pages that `item` has used last, the latest first.
    recent: RefCell<[Loaded; 2]>,
    last_index: Cell<usize>,
}

/// The items of a page, after the index of the first.
type Loaded = (usize, Option<Rc<Vec<Value>>>);

/// Some neighbouring items.
#[derive(Clone)]
pub(super) struct Page {
    /// The index after its last.
    end: usize,
    content: Content,
}

#[derive(Clone)]
pub(crate) enum Content {
    /// A list that is not paged.
    Held(Value),
    /// Items that were read, checked and dropped.
    Dropped(Rc<Replay>),
    /// The same, without their layouts.
    Bare(Rc<Replay>),
}

impl Content {
    fn count(&self) -> usize {
        match self {
            Self::Held(items) => items.count(),
            Self::Dropped(replay) | Self::Bare(replay) => replay.items().len(),
        }
    }
}

impl Page {
    pub(super) fn load(&self) -> Rc<Vec<Value>> {
        match &self.content {
            Content::Held(Value::List(items)) => items.clone(),
            Content::Held(numbers) => Rc::new(numbers.elements().collect()),
            Content::Dropped(replay) => replay.values(),
            Content::Bare(replay) => Rc::new(replay.values().iter().map(Value::without_layout).collect()),
        }
    }

    fn replay(&self) -> Option<&Replay> {
        match &self.content {
            Content::Held(_) => None,
            Content::Dropped(replay) | Content::Bare(replay) => Some(replay),
        }
    }

    fn start(&self) -> usize {
        self.end - self.content.count()
    }
}

impl Paged {
    pub(crate) fn of(contents: impl IntoIterator<Item = Content>) -> Self {
        let mut end = 0;
        let page = |content: Content| {
            end += content.count();
            Page { end, content }
        };
        Self { pages: contents.into_iter().map(page).collect(), ..Self::default() }
    }

    pub(super) fn count(&self) -> usize {
        self.pages.last().map_or(0, |page| page.end)
    }

    fn page_of(&self, index: usize) -> Option<&Page> {
        self.pages.get(self.pages.partition_point(|page| page.end <= index))
    }

    pub(super) fn item(&self, index: usize) -> Option<Value> {
        let is_in_order = self.last_index.replace(index).abs_diff(index) <= 1;
        let found = |(start, items): &Loaded| items.as_ref()?.get(index.checked_sub(*start)?).cloned();
        if let Some(item) = self.recent.borrow().iter().find_map(found) {
            return Some(item);
        }
        let page = self.page_of(index)?;
        if let Content::Held(items) = &page.content {
            return Some(items.item(index - page.start()));
        }
        page.replay().into_iter().filter(|_| !is_in_order).for_each(Replay::note_jump);
        let loaded = (page.start(), Some(page.load()));
        let mut recent = self.recent.borrow_mut();
        recent[1] = std::mem::replace(&mut recent[0], loaded);
        found(&recent[0])
    }

    /// About what an item takes that is not held.
    pub(crate) fn weight_of(&self, index: usize) -> Option<usize> {
        self.page_of(index)?.replay().map(|replay| replay.weight / replay.items().len())
    }

    /// How many items a page has that starts at `index`, or else ends with it, if that of `other` has the same.
    pub(super) fn same_page(&self, index: usize, other: &Self, theirs: usize, starts: bool) -> Option<usize> {
        let pages = [(self.page_of(index)?, index), (other.page_of(theirs)?, theirs)];
        let is_edge =
            |(page, index): &(&Page, usize)| *index == if starts { page.start() } else { page.end - 1 };
        let [(a, _), (b, _)] = Some(pages).filter(|pages| pages.iter().all(is_edge))?;
        a.replay()?.is_same(b.replay()?).then(|| a.content.count())
    }

    pub(super) fn change_around<T>(
        &mut self,
        index: usize,
        change: impl FnOnce(&mut Vec<Value>, usize) -> T,
    ) -> T {
        let place = self.pages.partition_point(|page| page.end <= index).min(self.pages.len() - 1);
        let mut items = Rc::unwrap_or_clone(self.pages[place].load());
        let result = change(&mut items, index - self.pages[place].start());
        self.pages[place].content = Content::Held(Value::list(items));
        *self = Self::of(self.pages.drain(..).map(|page| page.content));
        result
    }

    pub(super) fn change_each<E>(
        &mut self,
        mut change: impl FnMut(usize, &mut Value) -> Result<(), E>,
    ) -> Result<(), E> {
        self.recent.take();
        for page in &mut self.pages {
            let old = page.load();
            let mut new = old.to_vec();
            (page.start()..).zip(&mut new).try_for_each(|(index, item)| change(index, item))?;
            if new != *old {
                page.content = Content::Held(Value::list(new));
            }
        }
        Ok(())
    }

    pub(crate) fn without_layout(&self) -> Self {
        Self::of(self.pages.iter().map(|page| match &page.content {
            Content::Held(items) => Content::Held(items.without_layout()),
            Content::Dropped(replay) | Content::Bare(replay) => Content::Bare(replay.clone()),
        }))
    }
}

impl fmt::Debug for Paged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.pages.iter().flat_map(|page| page.load().to_vec())).finish()
    }
}
