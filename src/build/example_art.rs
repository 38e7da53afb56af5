//! Copies the drawings of an example graph next to a new graph file.

use std::path::Path;

use crate::base::embedded::below;
use crate::{Result, formats};

/// Writes the pictures that an example's `text` refers to, next to its `file`. Existing files are kept.
pub fn write_art(text: &str, file: &Path) -> Result<()> {
    let named = below("graphs/art/")
        .map(|(path, picture)| (&path["graphs/".len()..], picture))
        .filter(|(name, _)| text.contains(name));
    let (folder, _) = formats::Gate::default().beside(file)?;
    let mut missing = named.filter(|(name, _)| !file.with_file_name(name).exists());
    missing
        .try_for_each(|(name, picture)| folder.write(name.as_ref(), |out| out.write_all(picture.as_bytes())).map(drop))
}
