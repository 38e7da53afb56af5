//! The editor's Build.
