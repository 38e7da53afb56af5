//! Finds the bytes to underline in a faulty line.
//!
//! A fault knows its line but not its column. These functions search the line for the fault's node and parameter, and
//! for the names that its message quotes. They depend on no message's wording, and fall back to a wider underline.

use std::ops::Range;

/// These limits keep the search quick in a graph that is written on one huge line.
const MAX_QUOTED_NAMES: usize = 4;
const MAX_OCCURRENCES: usize = 1000;
const MAX_ENTRY_BYTES: usize = 1 << 16;

type Span = Range<usize>;

/// The line without the space around it.
fn whole(line: &str) -> Span {
    let end = line.trim_end().len();
    end - line[..end].trim_start().len()..end
}

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Each place within `scope` where `name` is a whole word or a whole string. A string's span includes its quotes.
fn occurrences<'a>(line: &'a str, scope: Span, name: &'a str) -> impl Iterator<Item = Span> + 'a {
    let matches = line[scope.clone()].match_indices(name).take(if name.is_empty() { 0 } else { MAX_OCCURRENCES });
    matches.filter_map(move |(offset, _)| {
        let (start, end) = (scope.start + offset, scope.start + offset + name.len());
        match (line[..start].ends_with('"'), line[end..].starts_with('"')) {
            (true, true) => Some(start - 1..end + 1),
            (false, false) if !line[..start].ends_with(is_word_letter) && !line[end..].starts_with(is_word_letter) => {
                Some(start..end)
            }
            _ => None,
        }
    })
}

/// A `key: value` pair.
struct Entry {
    key: Span,
    value: Span,
    /// Whether the value goes on past the end of the line, or of the part that was searched.
    is_open: bool,
}

impl Entry {
    /// The entry that starts with the word or string `key`, if a colon follows that.
    fn at(line: &str, key: Span) -> Option<Self> {
        let rest = line[key.end..].trim_start().strip_prefix(':')?;
        let (start, rest) = (line.len() - rest.len(), &rest[..rest.floor_char_boundary(MAX_ENTRY_BYTES)]);
        let (mut depth, mut is_in_string, mut is_escaped, mut length) = (0, false, false, rest.len());
        for (index, byte) in rest.bytes().enumerate() {
            let ends_value = (depth == 0 && b")]},".contains(&byte)) || rest.as_bytes()[index..].starts_with(b"//");
            match byte {
                _ if is_escaped => is_escaped = false,
                b'\\' if is_in_string => is_escaped = true,
                b'"' => is_in_string = !is_in_string,
                _ if is_in_string => {}
                _ if ends_value => {
                    length = index;
                    break;
                }
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth -= 1,
                _ => {}
            }
        }
        Some(Self { key, value: start..start + rest[..length].trim_end().len(), is_open: depth > 0 })
    }

    fn span(&self) -> Span {
        self.key.start..self.value.end
    }
}

fn entries<'a>(line: &'a str, scope: Span, name: &'a str) -> impl Iterator<Item = Entry> + 'a {
    occurrences(line, scope, name).filter_map(|key| Entry::at(line, key))
}

/// An input or a parameter can have the same name as a node, but only a node has a `kind`.
fn node_entry(line: &str, node: &str) -> Option<Entry> {
    entries(line, 0..line.len(), node)
        .find(|entry| entry.is_open || entries(line, entry.value.clone(), "kind").next().is_some())
}

/// The entry of a parameter. If the line has only the start of its node, the node's name.
pub fn parameter(line: &str, node: Option<&str>, parameter: &str) -> Option<Span> {
    let node = node.and_then(|node| node_entry(line, node));
    let scope = node.as_ref().map_or(0..line.len(), |node| node.value.clone());
    let params = node.as_ref().and_then(|_| entries(line, scope.clone(), "params").next());
    let scope = params.map_or(scope, |params| params.value);
    entries(line, scope, parameter).next().map(|entry| entry.span()).or(node.map(|node| node.key))
}

/// The names that a message puts in double quotes or backticks.
fn names_in(message: &str) -> impl Iterator<Item = &str> {
    message.split(['"', '`']).skip(1).step_by(2).take(MAX_QUOTED_NAMES)
}

/// Narrows `scope` to the entry of each name in turn, and stops at a name that is a value rather than a key.
fn narrow<'a>(line: &str, mut scope: Span, names: impl Iterator<Item = &'a str>) -> Option<Span> {
    let mut found = None;
    for name in names {
        if let Some(entry) = entries(line, scope.clone(), name).next() {
            (found, scope) = (Some(entry.span()), entry.value);
        } else if let Some(value) = occurrences(line, scope.clone(), name).next() {
            return Some(value);
        }
    }
    found
}

/// The part of a node that the message quotes, or else the node's name. Only names that are `in_file` count.
pub fn in_node(line: &str, node: &str, message: &str, in_file: impl Fn(&str) -> bool) -> Span {
    let node = node_entry(line, node);
    let scope = node.as_ref().map_or(0..line.len(), |node| node.value.clone());
    let quoted = narrow(line, scope, names_in(message).filter(|name| in_file(name)));
    quoted.or(node.map(|node| node.key)).unwrap_or_else(|| whole(line))
}

/// The part of the line that the `entries` lead to and the message quotes, or else all of it.
pub fn quoted_names<'a>(line: &str, entries: impl IntoIterator<Item = &'a str>, message: &'a str) -> Span {
    narrow(line, 0..line.len(), entries.into_iter().chain(names_in(message))).unwrap_or_else(|| whole(line))
}

/// The character in this column, counted from 1, or the end of the line.
pub fn at_column(line: &str, column: usize) -> Span {
    let found = line.char_indices().nth(column.saturating_sub(1));
    found.map_or(line.len()..line.len(), |(start, letter)| start..start + letter.len_utf8())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::cli::diagnostics::excerpt::Excerpt;

    const PARTS: [&str; 16] =
        ["\"a\"", "\"b\":", "a:", "kind:", "params:", "(", ")", ",", "\"", "\\", "//", " ", "\t", "山", "\x1b", "b"];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_span_is_a_valid_part_of_any_line(picks in vec(0..PARTS.len(), 0..90), column in 0..200usize) {
            let line: String = picks.into_iter().map(|pick| PARTS[pick]).collect();
            let message = "\"a\" `b` \"\" \"山\"";
            let spans =
                [in_node(&line, "b", message, |_| true), quoted_names(&line, ["b"], message), at_column(&line, column)];
            for span in spans.into_iter().chain(parameter(&line, Some("b"), "a")) {
                prop_assert!(line.get(span.clone()).is_some());
                if let Some(excerpt) = Excerpt::new(Path::new("g.ron"), 1, &line, span) {
                    prop_assert!(excerpt.text.get(excerpt.span).is_some() && !excerpt.text.contains('\x1b'));
                }
            }
        }
    }
}
