//! From the text that says what Kaitai would, to what a person would have written.

use std::collections::{BTreeMap, HashMap, HashSet};

use regex::Captures;

use crate::outline::{Line, Role};

fn each(line: &mut Line, visit: &mut dyn FnMut(&mut Line)) {
    visit(line);
    line.block.iter_mut().flatten().for_each(|inner| each(inner, visit));
}

/// Changes each word of a line and its block that is outside quotes.
fn each_word(line: &mut Line, change: &mut dyn FnMut(&str) -> Option<String>) {
    each(line, &mut |line| {
        let word = |found: &Captures| {
            found.get(1).and_then(|word| change(word.as_str())).unwrap_or_else(|| found[0].to_owned())
        };
        line.code =
            regex!(r#"b?"(?:\\.|[^"\\])*"|\bas \w+$|::\w+|(\w+)"#).replace_all(&line.code, word).into_owned();
    });
}

fn words(line: &mut Line) -> HashSet<String> {
    let mut words = HashSet::new();
    each_word(line, &mut |word| words.insert(word.to_owned()).then_some(()).and(None));
    each(line, &mut |line| {
        words.extend(
            regex!(r"^(?:loop|for|while|match).* as (\w+)$")
                .captures(&line.code)
                .map(|list| list[1].to_owned()),
        )
    });
    words
}

/// Makes one word of each parameter that the front end names by a path, such as `_root.flags`.
pub fn dotted(record: &mut Line) {
    let path = regex!(r#"b?"(?:\\.|[^"\\])*"|\b_\w*(?:\.\w+)+"#);
    let mut paths: Vec<_> = path.find_iter(&record.code).map(|found| found.as_str().to_owned()).collect();
    paths.sort_by_key(|path| std::cmp::Reverse(path.len()));
    let mut taken = words(record);
    let mut fresh = |path: &String| {
        let mut names = (0..).map(|more| path.replace('.', "_") + &"_".repeat(more));
        names.find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    let names: Vec<_> = paths.iter().map(&mut fresh).collect();
    let renamed = |found: &Captures| {
        let rests =
            paths.iter().zip(&names).filter_map(|(path, name)| Some((name, found[0].strip_prefix(path)?)));
        let mut whole = rests.filter(|(_, rest)| rest.is_empty() || rest.starts_with('.'));
        whole.next().map_or(found[0].to_owned(), |(name, rest)| format!("{name}{rest}"))
    };
    each(record, &mut |line| line.code = path.replace_all(&line.code, renamed).into_owned());
}

/// Makes a `let` of each instance that is only worked out, which Kaitai shows among the fields.
pub fn views(record: &mut Line) -> bool {
    fn only_computes(line: &Line) -> bool {
        regex!(r"^(?:computed<|let |if |else\b)").is_match(&line.code)
            && line.children().iter().all(only_computes)
    }
    let mut docs = HashMap::new();
    let mut has_changed = false;
    each(record, &mut |outer| {
        let known = outer.code.strip_prefix("if ").map(|test| format!("let {test} = true"));
        let Some(block) = outer.block.as_mut() else { return };
        block.retain(|line| Some(&line.code) != known.as_ref());
        for mut line in std::mem::take(block) {
            if line.code != "if reading()" || !only_computes(&line) {
                block.push(line);
                continue;
            }
            has_changed = true;
            each(&mut line, &mut |inner| {
                let Some(found) = regex!(r"^computed<.*?>\((.*)\) (\w+)(?: keep)?$").captures(&inner.code)
                else {
                    return;
                };
                let (value, name) = (found[1].to_owned(), found[2].to_owned());
                // One that other fields use has its `let` already.
                inner.role = Role::Statement;
                inner.code =
                    if value == format!("_{name}") { String::new() } else { format!("let {name} = {value}") };
                docs.extend(
                    inner.code.is_empty().then(|| (format!("let {value}"), std::mem::take(&mut inner.doc))),
                );
            });
            let is_left = |inner: &Line| !inner.code.is_empty();
            block.extend(line.block.into_iter().flatten().filter(is_left));
        }
    });
    each(record, &mut |line| {
        if let Some(doc) = line.code.split_once(" = ").and_then(|(head, _)| docs.get(head)) {
            line.doc.clone_from(doc);
        }
    });
    has_changed
}

/// Leaves counts, offsets and tags to the writer.
pub fn derived(record: &mut Line) -> bool {
    let mut has_changed = false;
    each(record, &mut |line| {
        if let Some(code) =
            line.code.strip_suffix(" keep").filter(|code| line.role == Role::Field && code.contains(' '))
        {
            (line.code, has_changed) = (code.to_owned(), true);
        }
    });
    has_changed
}

/// Gives a plain name to all that the front end named for itself.
pub fn names(lines: &mut Vec<Line>) {
    let is_enum = |line: &Line| line.code.starts_with("enum ");
    let mut records: Vec<_> = lines.iter_mut().filter(|line| !is_enum(line)).map(words).collect();
    let mut wanted = BTreeMap::new();
    for word in records.iter().flatten() {
        let plain = regex!(r"^_+(?:\d+_)?|_+$").replace_all(word, "");
        let plain = regex!(r"^(?:io|my)_").replace(&plain, "stream_").replace("unnamed", "unknown_");
        wanted.extend((word.starts_with('_') || word.ends_with('_')).then(|| (word.clone(), plain)));
    }
    for line in lines.iter_mut() {
        each(line, &mut |arm| {
            let label = arm.code.rsplit_once(" as ").map(|(_, label)| label).unwrap_or_default();
            let suffix = format!("_as_{label}");
            let own = records.iter().flatten().filter(|word| !label.is_empty() && word.ends_with(&suffix));
            wanted.extend(own.map(|word| (word.clone(), label.to_owned())));
        });
    }
    let mut renamed = HashMap::new();
    for (old, plain) in
        wanted.into_iter().filter(|(_, plain)| plain.starts_with(|c: char| c.is_ascii_lowercase()))
    {
        let is_free = |new: &String| {
            !regex!(
                r"^(?:self|true|false|if|else|not|and|or|as|until|byte|char|bool|word|float|double|[uif]\d+)$"
            )
            .is_match(new)
                && !records.iter().any(|words| words.contains(&old) && words.contains(new))
        };
        let new = [plain.clone()]
            .into_iter()
            .chain((2..).map(|n| format!("{plain}_{n}")))
            .find(is_free)
            .unwrap_or(plain);
        records
            .iter_mut()
            .filter(|words| words.contains(&old))
            .for_each(|words| _ = words.insert(new.clone()));
        renamed.insert(old, new);
    }
    for line in lines.iter_mut().filter(|line| !is_enum(line)) {
        each_word(line, &mut |word| renamed.get(word).cloned());
        each(line, &mut |line| {
            if let Some((head, new)) =
                line.code.rsplit_once(" as ").and_then(|(head, label)| Some((head, renamed.get(label)?)))
            {
                line.code = format!("{head} as {new}");
            }
        });
    }
    let uses_item = lines.iter().any(|line| line.block.is_some() && holds(line, "item<"));
    lines.retain(|line| uses_item || !line.code.starts_with("type item<"));
}

fn holds(line: &Line, text: &str) -> bool {
    line.code.contains(text) || line.children().iter().any(|inner| holds(inner, text))
}

/// Makes an instance that does not read an error, since a spec cannot always tell whether it is there.
pub fn required(line: &mut Line) {
    let Some(block) = &mut line.block else { return };
    block.iter_mut().for_each(required);
    let unwrapped =
        |line: Line| if line.code == "if readable()" { line.block.unwrap_or_default() } else { vec![line] };
    *block = std::mem::take(block).into_iter().flat_map(unwrapped).collect();
}

/// States the usual byte order once.
pub fn order(lines: &mut [Line]) {
    let number = regex!(r"(^|<|: |bits |lsb |peek\()([uif](?:16|24|32|40|48|56|64)|utf16)(le|be)?\b");
    let mut votes = 0_i64;
    for line in lines.iter_mut() {
        each(line, &mut |line| {
            let suffixes = number.captures_iter(&line.code).filter_map(|found| found.get(3));
            votes += suffixes.map(|suffix| if suffix.as_str() == "be" { 1 } else { -1 }).sum::<i64>();
        });
    }
    // A number with no suffix is inside `bits` or takes no bytes, so the declaration does not bear on it.
    let (usual, word) = if votes > 0 { ("be", "big") } else { ("le", "little") };
    let plain = |found: &Captures| match found.get(3) {
        Some(suffix) if suffix.as_str() == usual => format!("{}{}", &found[1], &found[2]),
        _ => found[0].to_owned(),
    };
    for line in lines.iter_mut() {
        if line.code == "endian little" {
            line.code = format!("endian {word}");
        }
        each(line, &mut |line| {
            line.code = number.replace_all(&line.code, plain).into_owned();
            line.code = regex!(r"^uint([35679]|\d\d) ").replace(&line.code, "u$1 ").into_owned();
        });
    }
}

/// Puts the statements of the first record at the margin, where a spec has those of its root.
pub fn root(lines: &mut Vec<Line>) {
    let Some(at) = lines.iter().position(|line| line.block.is_some()) else { return };
    let name = lines[at].code.clone();
    let is_held = lines
        .iter_mut()
        .flat_map(|line| line.block.iter_mut().flatten())
        .any(|line| words(line).contains(&name));
    if crate::names::is_identifier(&name) && !is_held && !lines[at].children().is_empty() {
        let body = lines[at].block.take().unwrap_or_default();
        lines.splice(at..=at, body);
    }
}
