//! Reads text files as editors save them.

use std::path::Path;

use super::files;
use crate::{Fault, Result};

pub const MAX_FILE_BYTES: u64 = 64 << 20;

pub fn read(path: &Path) -> Result<String> {
    let text = decode(files::read_file(path, MAX_FILE_BYTES)?);
    Ok(text.ok_or_else(|| Fault::in_file(path, "this is not UTF-8 text; save it as UTF-8"))?)
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark, and normalizes the line endings.
pub fn decode(bytes: Vec<u8>) -> Option<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    (!is_malformed).then(|| normalized(&text))
}

/// The text without a byte-order mark, and with every line ending in a line feed.
pub fn normalized(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}
