//! All writing to stdout and stderr.
//!
//! Names, paths and messages can come from someone else's files. Control characters in them could recolour, overwrite
//! or reorder text on a terminal, so they are printed as escapes such as `\u{1b}`.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use crate::{Fault, Result};

/// Whether a terminal would act on the character instead of showing it. A tab is harmless.
fn needs_escape(letter: char) -> bool {
    let is_bidi =
        matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_line_separator = matches!(letter, '\u{2028}' | '\u{2029}');
    (letter.is_control() && letter != '\t') || is_bidi || is_line_separator
}

/// The text with its control characters escaped, including line breaks.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if needs_escape(letter) {
            escaped.extend(letter.escape_default());
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

/// Like [`escape`], but keeps a line break before an indented line, which is how a long message continues. A line
/// break in a name can therefore never start what looks like another message.
pub fn escape_message(text: &str) -> String {
    text.split("\n  ").map(escape).collect::<Vec<_>>().join("\n  ")
}

fn escape_lines(text: &str) -> String {
    text.split('\n').map(escape).collect::<Vec<_>>().join("\n")
}

/// Whether stderr is a terminal that shows colours, and `NO_COLOR` does not turn them off.
pub fn uses_color() -> bool {
    io::stderr().is_terminal() && anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never
}

/// Writes text that is already escaped, and may be coloured, to stderr. A failure has nowhere to be reported.
pub fn tell_escaped(text: &str) {
    // On Windows, `anstream` makes the console understand the colour codes.
    let _ = if uses_color() {
        anstream::stderr().write_all(text.as_bytes())
    } else {
        io::stderr().write_all(text.as_bytes())
    };
}

/// Writes one message to stderr.
pub fn tell(message: impl Display) {
    tell_escaped(&(escape_message(&message.to_string()) + "\n"));
}

pub fn tell_remarks(notes: &[String], warnings: &[String]) {
    notes.iter().for_each(|note| tell(format!("note: {note}")));
    warnings.iter().for_each(|warning| tell(format!("warning: {warning}")));
}

/// A closed pipe is not an error: the reader, such as `head`, has all that it needs.
fn write_stdout(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Fault::new(format!("cannot write to stdout: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// Writes text for a person to stdout.
pub fn print(text: &str) -> Result<()> {
    write_stdout(&escape_lines(text))
}

/// Writes text for another program to stdout. It is escaped only on a terminal, since a pipe needs the exact bytes.
pub fn print_data(text: &str) -> Result<()> {
    if io::stdout().is_terminal() { print(text) } else { write_stdout(text) }
}

/// Lists the files that a command wrote, one on each line.
pub fn print_paths(paths: &[impl AsRef<Path>]) -> Result<()> {
    print_data(&paths.iter().map(|path| format!("{}\n", path.as_ref().display())).collect::<String>())
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print_data(&super::json(value)?)
}
