//! All that the page can ask for. `page/src/protocol.ts` has the same, with the answers.

use serde::Deserialize;

/// The first five are answered with what they ask for, and the others with the new state.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase")]
pub enum Request {
    Rows {
        from: usize,
        count: usize,
    },
    Bytes {
        space: u32,
        from: usize,
        count: usize,
    },
    /// The text of a file of the spec.
    Text {
        file: usize,
    },
    Json {
        path: String,
    },
    /// The bytes that the selection holds.
    Content,
    /// Looks for changes on the disk.
    Poll,
    Select(Target),
    /// Opens or closes a row. With none, it is the selected one, and if that is so already the selection moves in or out.
    Fold {
        row: Option<usize>,
        open: bool,
    },
    Spec {
        file: usize,
        text: String,
    },
    Edit(Edit),
    Undo,
    Redo,
    /// Renews checksums.
    Fix,
    Search {
        by: SearchBy,
        query: String,
    },
    /// The other file is attached.
    Compare {
        name: String,
        derived: bool,
    },
    Save {
        name: Option<String>,
        overwrite: bool,
    },
    SaveSpec {
        file: usize,
    },
    Reload,
    ReloadSpec {
        file: usize,
    },
}

/// What to select.
#[derive(Clone, Deserialize, serde::Serialize)]
#[serde(tag = "at", rename_all = "camelCase")]
pub enum Target {
    Row {
        row: usize,
    },
    /// So many rows on from the selected one.
    Rows {
        by: i64,
    },
    Byte {
        space: u32,
        offset: usize,
    },
    /// So many bytes on from the cursor.
    Bytes {
        by: i64,
    },
    Path {
        path: String,
    },
    /// A line of the spec, from 0.
    Line {
        file: u32,
        line: usize,
    },
    /// The start of what the selected bytes decode to.
    Inside,
    /// The packed bytes of the present region.
    Outside,
}

/// A change of the value.
#[derive(Clone, Deserialize)]
#[serde(tag = "how", rename_all = "camelCase")]
pub enum Edit {
    Set {
        path: String,
        value: String,
    },
    /// The bytes are attached.
    Bytes {
        path: String,
    },
    /// Takes another arm of a match, with its initial value.
    Arm {
        path: String,
        label: String,
    },
    /// Adds an item with its initial value.
    Insert {
        list: String,
        index: usize,
    },
    Duplicate {
        list: String,
        index: usize,
    },
    Remove {
        list: String,
        index: usize,
    },
    Move {
        list: String,
        index: usize,
        to: usize,
    },
    /// Takes out an optional field.
    Omit {
        path: String,
    },
    Conform,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SearchBy {
    Name,
    Value,
    Bytes,
}
