//! Finds the byte ranges of the entries of a struct, map or list, and of the comments that belong to each.
//!
//! `ron` reports no positions, so they are found from the tokens. One level of brackets is scanned at a time, so
//! the parts of a file that did not change are only skipped over.

use std::ops::Range;

use super::parse_value;
use super::tokens::{Token, tokens};

/// A struct, map, list or tuple in the text.
pub struct Brackets {
    pub open: usize,
    pub close: usize,
    pub entries: Vec<Span>,
}

/// One entry between brackets.
#[derive(Default)]
pub struct Span {
    pub key: Option<Range<usize>>,
    pub value: Range<usize>,
    pub comma: Option<usize>,
    /// The entry's start, including block comments before it on its line.
    pub start: usize,
    /// The position after its comma. Without a comma, the position after its value and any comments that separate
    /// the value from a closing bracket on the same line.
    pub end: usize,
    /// If the entry begins a line: the start of the comment lines directly above it, or else of its own line.
    pub lines_start: Option<usize>,
    /// If only comments follow the entry on its last line: the position of that line's line feed.
    pub line_end: Option<usize>,
}

/// The range of the one value in a file, without the comments and `#![…]` attributes around it.
pub fn root(text: &str) -> Option<Range<usize>> {
    let mut start = 0;
    loop {
        let is_code = |token: Token| !matches!(token, Token::Space | Token::Newline | Token::Comment);
        let mut code = tokens(text, start..text.len()).filter(|(token, _)| is_code(*token)).map(|(_, range)| range);
        let first = code.next()?;
        if !text[first.clone()].starts_with('#') {
            return Some(first.start..code.last().map_or(first.end, |last| last.end));
        }
        start = code.find(|range| &text[range.clone()] == "]")?.end;
    }
}

impl Span {
    /// The key without its quotes or escapes. It is empty in a list.
    pub fn name(&self, text: &str) -> String {
        let written = &text[self.key.clone().unwrap_or_default()];
        let plain = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        match plain.filter(|name| !name.contains('\\')) {
            Some(name) => name.to_owned(),
            None if !written.ends_with(['"', '#', '\'']) => written.trim_start_matches("r#").to_owned(),
            None => parse_value(written).and_then(|name| name.text().map(str::to_owned)).unwrap_or_default(),
        }
    }

    /// Scans the entry whose first token starts `range`. The caller fills in what depends on the surrounding lines.
    fn scan(text: &str, range: Range<usize>) -> Self {
        let (mut span, mut value, mut depth) = (Self::default(), None::<Range<usize>>, 0);
        for (token, range) in tokens(text, range) {
            match token {
                Token::Space | Token::Newline | Token::Comment => {}
                Token::Colon if depth == 0 => span.key = value.take(),
                Token::Comma if depth == 0 => {
                    span.comma = Some(range.start);
                    break;
                }
                _ => {
                    depth += i32::from(token == Token::Open) - i32::from(token == Token::Close);
                    value = Some(value.map_or(range.start, |value| value.start)..range.end);
                }
            }
        }
        span.value = value.unwrap_or_default();
        span.end = span.comma.map_or(span.value.end, |comma| comma + 1);
        span
    }
}

impl Brackets {
    /// Scans the value at `range`. Returns `None` if the value has no brackets.
    pub fn scan(text: &str, range: Range<usize>) -> Option<Self> {
        let open = tokens(text, range.clone()).find(|(token, _)| *token == Token::Open)?.1.start;
        let (close, mut position) = (range.end - 1, open + 1);
        let mut entries: Vec<Span> = Vec::new();
        // These describe the gap since the last entry: where the next entry's lines would start, and the comments on
        // the current line.
        let (mut lines_start, mut comments) = (None, None::<Range<usize>>);
        while let Some((token, range)) = tokens(text, position..close).next() {
            position = range.end;
            match token {
                Token::Space => {}
                Token::Comment => comments = Some(comments.map_or(range.start, |first| first.start)..range.end),
                Token::Newline => {
                    if let Some(last) = entries.last_mut().filter(|_| lines_start.is_none()) {
                        last.line_end = Some(range.start);
                    }
                    // Comments above a blank line are headings, which belong to no entry.
                    if comments.take().is_none() || lines_start.is_none() {
                        lines_start = Some(range.end);
                    }
                }
                _ => {
                    let start = comments.take().map_or(range.start, |comments| comments.start);
                    let span = Span { start, lines_start: lines_start.take(), ..Span::scan(text, range.start..close) };
                    position = position.max(span.end);
                    entries.push(span);
                }
            }
        }
        let last = entries.last_mut().filter(|last| last.comma.is_none() && last.line_end.is_none());
        if let Some((last, comments)) = last.zip(comments) {
            last.end = comments.end;
        }
        Some(Self { open, close, entries })
    }

    /// The opening bracket.
    pub fn bracket(&self, text: &str) -> char {
        text.as_bytes()[self.open].into()
    }

    /// Whether the entries have keys, as in a struct or a map.
    pub fn has_keys(&self, text: &str) -> bool {
        self.entries.first().map_or(self.bracket(text) == '{', |first| first.key.is_some())
    }

    /// Whether the first entry starts a new line.
    pub fn is_multiline(&self) -> bool {
        self.entries.first().is_some_and(|first| first.lines_start.is_some())
    }
}

/// The lines of a text, indexed so that a very long line is not searched again for each of its entries.
pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, starts: [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect() }
    }

    pub fn line_start(&self, position: usize) -> usize {
        self.starts[self.starts.partition_point(|start| *start <= position) - 1]
    }

    /// The indentation of the line that contains `position`.
    pub fn indent(&self, position: usize) -> &'a str {
        let line = &self.text[self.line_start(position)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }
}
