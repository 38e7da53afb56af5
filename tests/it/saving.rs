//! Saving changes only the lines that were edited.
