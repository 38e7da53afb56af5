//! The text of one entry with its comments, for writing the entry somewhere else.

use std::collections::HashMap;

use super::spans::{self, Brackets, LineIndex};
use super::tokens::{Token, comments, tokens};

#[derive(Debug, Clone, PartialEq)]
pub struct Excerpt {
    pub(super) comments_before: Vec<String>,
    /// Lines after the first are indented relative to the entry.
    pub(super) value: String,
    pub(super) comments_after: Vec<String>,
}

impl Excerpt {
    pub fn comments(&self) -> impl Iterator<Item = &str> {
        let inside = comments(&self.value, 0..self.value.len());
        let [before, after] = [&self.comments_before, &self.comments_after].map(|list| list.iter().map(String::as_str));
        before.chain(inside).chain(after)
    }
}

/// Replaces the indentation `old` by `new` on every line but the first. Line breaks inside strings and comments are
/// part of their text, and are left alone.
pub fn reindented(text: &str, old: &str, new: &str) -> String {
    let (mut result, mut starts_line) = (String::new(), false);
    for (token, range) in tokens(text, 0..text.len()) {
        let mut piece = &text[range];
        if starts_line && token != Token::Newline {
            result += new;
            piece = piece.strip_prefix(old).unwrap_or(piece);
        }
        result += piece;
        starts_line = token == Token::Newline;
    }
    result
}

/// The entries of the map in the top-level field `field`, by key.
pub fn of_field(text: &str, field: &str) -> Option<HashMap<String, Excerpt>> {
    let (root, lines) = (Brackets::scan(text, spans::root(text)?)?, LineIndex::new(text));
    let map = Brackets::scan(text, root.entries.iter().find(|span| span.name(text) == field)?.value.clone())?;
    let excerpts = map.entries.iter().map(|span| {
        let [before, after] = [
            span.lines_start.unwrap_or(span.start)..span.value.start,
            span.value.end..span.line_end.unwrap_or(span.end),
        ]
        .map(|range| comments(text, range).map(str::to_owned).collect());
        let value = reindented(&text[span.value.clone()], lines.indent(span.start), "");
        (span.name(text), Excerpt { comments_before: before, value, comments_after: after })
    });
    Some(excerpts.collect())
}
