//! Reads the source lines that faults point at.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::base::{embedded, text};

/// No more lines are looked up once this many bytes have been searched, so a huge file cannot make reporting slow.
const MAX_SEARCHED_BYTES: usize = 64 << 20;
/// A larger file is not parsed a second time just to find a column.
const MAX_REPARSED_BYTES: usize = 4 << 20;

/// The files of one error's faults. Each is read once.
pub struct Sources {
    started: SystemTime,
    texts: HashMap<PathBuf, Option<String>>,
    /// The line and column at which a file stops being valid RON.
    syntax_errors: HashMap<PathBuf, Option<(usize, usize)>>,
    searched_bytes: usize,
}

impl Sources {
    /// Files that were modified after `started` are treated as missing, since their lines may have moved.
    pub fn unchanged_since(started: SystemTime) -> Self {
        Self { started, texts: HashMap::new(), syntax_errors: HashMap::new(), searched_bytes: 0 }
    }

    /// The file, decoded as the graph loader decodes it, so that line numbers agree.
    fn text(&mut self, file: &Path) -> Option<&str> {
        let read = || {
            let (text, modified) = (text::read(file).ok()?, file.metadata().and_then(|file| file.modified()));
            // A time in the future comes from another machine's clock, and says nothing about a change.
            let has_changed = modified.is_ok_and(|time| self.started < time && time <= SystemTime::now());
            (!has_changed).then_some(text)
        };
        self.texts.entry(file.to_owned()).or_insert_with(read).as_deref()
    }

    /// The line with this number, counted from 1. If it `may_be_built_in`, a file that is not on disk is looked for
    /// among the recipes and shaders in the program.
    pub fn line(&mut self, file: &Path, number: u32, may_be_built_in: bool) -> Option<&str> {
        if self.searched_bytes > MAX_SEARCHED_BYTES {
            return None;
        }
        let text = match self.text(file).is_some() {
            true => self.texts[file].as_deref()?,
            false if may_be_built_in && !file.exists() => {
                embedded::below("").find(|(name, _)| Path::new(name) == file)?.1
            }
            false => return None,
        };
        let mut lines = text.split('\n').inspect(|line| self.searched_bytes += line.len() + 1);
        lines.nth((number as usize).checked_sub(1)?)
    }

    /// The column of the file's RON syntax error, in characters from 1, if that error is on this line.
    pub fn syntax_error_column(&mut self, file: &Path, number: u32) -> Option<usize> {
        if !self.syntax_errors.contains_key(file) {
            let is_ron = crate::formats::ending(file) == "ron";
            let text = self.text(file).filter(|text| is_ron && text.len() <= MAX_REPARSED_BYTES);
            let error = text.and_then(|text| ron::from_str::<serde::de::IgnoredAny>(text).err());
            self.syntax_errors.insert(file.to_owned(), error.map(|error| (error.span.end.line, error.span.end.col)));
        }
        self.syntax_errors[file].filter(|(line, _)| *line == number as usize).map(|(_, column)| column)
    }
}
