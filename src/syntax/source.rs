//! The exact text of a RON file, with its encoding, byte-order mark and line endings.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use super::excerpt::{self, Excerpt};
use super::form::{Form, Printer};
use super::patch::{self, Splice};
use super::tokens;
use crate::base::{files, text};
use crate::{Fault, Result};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf16Le,
    Utf16Be,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Source {
    /// A byte-order mark is kept as the first character.
    pub text: String,
    pub encoding: Encoding,
}

/// Leaves out the text, which may be many megabytes and is shared by every node of a graph.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({} bytes, {:?})", self.text.len(), self.encoding)
    }
}

impl Source {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), encoding: Encoding::Utf8 }
    }

    /// The text of a new file that contains `form`.
    pub fn printed(form: &Form) -> Self {
        Self::new(Printer::default().print(form, "") + "\n")
    }

    /// Reads UTF-8, or UTF-16 with a byte-order mark.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read_file(path, text::MAX_FILE_BYTES)?;
        let (encoding, decoder) = match bytes[..] {
            [0xff, 0xfe, ..] => (Encoding::Utf16Le, encoding_rs::UTF_16LE),
            [0xfe, 0xff, ..] => (Encoding::Utf16Be, encoding_rs::UTF_16BE),
            _ => (Encoding::Utf8, encoding_rs::UTF_8),
        };
        let text = decoder.decode_without_bom_handling_and_without_replacement(&bytes);
        let text = text.ok_or_else(|| Fault::in_file(path, "this is not UTF-8 text; save it as UTF-8"))?;
        Ok(Self { text: text.into_owned(), encoding })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        match self.encoding {
            Encoding::Utf8 => self.text.as_bytes().to_vec(),
            Encoding::Utf16Le => self.text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => self.text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    /// The text as the parser takes it: without a byte-order mark, and with line feeds as line endings.
    pub fn normalized(&self) -> String {
        text::normalized(&self.text)
    }

    pub fn comments(&self) -> Vec<String> {
        let text = self.normalized();
        tokens::comments(&text, 0..text.len()).map(str::to_owned).collect()
    }

    /// The text of each entry of the map in the top-level field `field`, by key.
    pub fn excerpts(&self, field: &str) -> HashMap<String, Excerpt> {
        excerpt::of_field(&self.normalized(), field).unwrap_or_default()
    }

    /// The text changed only where `new` differs from `old`, which describes what the text means now.
    ///
    /// A field that is in the text but in neither form is left alone.
    pub fn patched(&self, old: &Form, new: &Form) -> Self {
        self.spliced(patch::splices(&self.normalized(), old, new))
    }

    /// Other text, in this file's encoding and with its byte-order mark and line endings.
    pub fn replaced(&self, text: String) -> Self {
        self.spliced(vec![(0..self.normalized().len(), text)])
    }

    /// Applies splices whose positions count in the normalized text. Every untouched line keeps its own ending, and
    /// new lines get the ending of the first line.
    fn spliced(&self, splices: Vec<Splice>) -> Self {
        let body = self.text.trim_start_matches('\u{feff}');
        let first_ending = body.find(['\r', '\n']).map_or("\n", |position| &body[position..]);
        let newline = if first_ending.starts_with("\r\n") { "\r\n" } else { &first_ending[..1] };
        let pairs: Vec<_> = body.match_indices("\r\n").zip(0..).map(|((start, _), earlier)| start - earlier).collect();
        let mark_length = self.text.len() - body.len();
        let original = |position: usize| mark_length + position + pairs.partition_point(|pair| *pair < position);
        let splices = splices
            .into_iter()
            .map(|(range, text)| (original(range.start)..original(range.end), text.replace('\n', newline)));
        Self { text: patch::apply(&self.text, splices.collect()), encoding: self.encoding }
    }
}
