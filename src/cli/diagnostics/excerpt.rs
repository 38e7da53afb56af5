//! Cuts a source line down to the part around a fault, and escapes it.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use crate::cli::terminal::escape;

/// A line up to this long is shown whole.
const MAX_LINE_BYTES: usize = 120;
/// Of a longer line, this much of the faulty text is shown, with this much context on each side.
const MAX_SPAN_BYTES: usize = 50;
const CONTEXT_BYTES: usize = 35;
/// An underline under the whole of a longer line would not help anyone to find the fault.
const MAX_UNLOCATED_BYTES: usize = 1000;

pub struct Excerpt<'a> {
    pub file: &'a Path,
    pub number: usize,
    /// Whether the faulty text is in the same column of `text` as in the file.
    pub keeps_columns: bool,
    /// The part of the line to show, escaped.
    pub text: String,
    /// The bytes of `text` to underline.
    pub span: Range<usize>,
}

impl<'a> Excerpt<'a> {
    /// Returns `None` if the line has nothing useful to show.
    pub fn new(file: &'a Path, number: u32, line: &str, span: Range<usize>) -> Option<Self> {
        if line.is_empty() || (span.len() > MAX_UNLOCATED_BYTES && span.len() == line.trim().len()) {
            return None;
        }
        let (shown, span) = if line.len() <= MAX_LINE_BYTES {
            (0..line.len(), span)
        } else {
            let span = span.start..line.floor_char_boundary(span.end.min(span.start + MAX_SPAN_BYTES));
            let first = line.floor_char_boundary(span.start.saturating_sub(CONTEXT_BYTES));
            (first..line.floor_char_boundary(span.end + CONTEXT_BYTES), span)
        };
        let ellipsis = |is_cut: bool| if is_cut { "..." } else { "" };
        let mut text = ellipsis(shown.start > 0).to_owned() + &escape(&line[shown.start..span.start]);
        let start = text.len();
        text += &escape(&line[span.clone()]);
        let end = text.len();
        text += &escape(&line[span.end..shown.end]);
        text += ellipsis(shown.end < line.len());
        let keeps_columns = text[..start] == line[..span.start];
        Some(Self { file, number: number as usize, keeps_columns, text, span: start..end })
    }
}

/// The text, with its middle left out if it is longer than `max_bytes`.
pub fn shortened(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    let [head, tail] = [max_bytes / 2, text.len() - max_bytes / 2].map(|index| text.floor_char_boundary(index));
    format!("{}...{}", &text[..head], &text[tail..]).into()
}
