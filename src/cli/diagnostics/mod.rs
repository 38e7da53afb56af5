//! Shows faults on stderr: the place and message, the faulty source line, and advice that names a command-line option.
//!
//! ```text
//! error: land.ron:5: node "hills", parameter "height": expected a number, found "tall"
//!  --> land.ron:5:35
//!   |
//! 5 | "hills": (kind: "noise", params: {"height": "tall"}),
//!   |                                   ^^^^^^^^^^^^^^^^
//! ```
//!
//! Scripts read the first line, so its form must not change.

mod excerpt;
mod locate;
mod sources;

use std::ops::Range;
use std::path::Path;
use std::time::SystemTime;

use annotate_snippets::renderer::DEFAULT_ERROR_STYLE;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use clap::ArgMatches;

use self::excerpt::{Excerpt, shortened};
use self::sources::Sources;
use super::terminal::{self, escape, escape_message};
use crate::world::RESOLUTIONS;
use crate::{Error, Fault, FaultKind};

/// Every fault is listed, but only this many of one error get a source line.
const MAX_EXCERPTS: usize = 20;
/// A longer name or message loses its middle. Only a damaged or generated file has one.
const MAX_NAME_BYTES: usize = 200;
const MAX_MESSAGE_BYTES: usize = 4000;

/// Shows errors. It knows which values come from options rather than from the graph file, so that it never underlines
/// a value that was not used.
#[derive(Clone)]
pub struct Reporter {
    /// Each overridden `NAME` or `NODE.PARAM`, with a description of where its value comes from.
    overrides: Vec<(String, String)>,
    /// Whether `--resolution` is out of range.
    has_invalid_resolution: bool,
    /// A file that was modified after this time may differ from the one that the fault was found in.
    started: SystemTime,
}

impl Reporter {
    /// A reporter for the command in `matches`, which starts now.
    pub fn new(matches: &ArgMatches) -> Self {
        let options = matches.subcommand().map_or(matches, |(_, options)| options);
        let settings = options.try_get_many::<(String, String)>("set").ok().flatten().into_iter().flatten();
        let resolution = options.try_get_one::<u32>("resolution").ok().flatten();
        Self {
            overrides: settings.map(|(name, value)| (name.clone(), format!("--set {name}={value}"))).collect(),
            has_invalid_resolution: resolution.is_some_and(|resolution| !RESOLUTIONS.contains(resolution)),
            started: SystemTime::now(),
        }
    }

    /// The same reporter, for work that reads its files again from now on.
    pub fn restarted(&self) -> Self {
        Self { started: SystemTime::now(), ..self.clone() }
    }

    /// The same reporter, for one build of a batch that sets these names to these values.
    pub fn with_batch_settings<'a>(&self, settings: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mut reporter = self.clone();
        reporter
            .overrides
            .extend(settings.map(|(name, value)| (name.to_owned(), format!("the batch ({name}={value})"))));
        reporter
    }

    pub fn report(&self, error: Error) {
        let error = match error {
            // A driver's message may have several lines. Indenting them marks them as one message.
            Error::Gpu(message) => Error::Gpu(message.trim_end().replace('\n', "\n  ")),
            other => other,
        };
        let (is_colored, mut sources) = (terminal::uses_color(), Sources::unchanged_since(self.started));
        let mut text = String::new();
        for (index, fault) in error.into_faults().iter().enumerate() {
            let excerpt = (index < MAX_EXCERPTS).then(|| self.excerpt(fault, &mut sources)).flatten();
            text += &self.render(fault, excerpt, is_colored);
            text.push('\n');
        }
        terminal::tell_escaped(&text);
    }

    /// Where the value of a node's parameter, or of a graph parameter, comes from, unless that is the file.
    fn origin_of(&self, node: Option<&str>, parameter: &str) -> Option<&str> {
        let is_it = |name: &str| match name.split_once('.') {
            Some((its_node, its_parameter)) => Some(its_node) == node && its_parameter == parameter,
            None => node.is_none() && name == parameter,
        };
        self.overrides.iter().rfind(|(name, _)| is_it(name)).map(|(_, origin)| origin.as_str())
    }

    fn origin_of_faulty_value(&self, fault: &Fault) -> Option<&str> {
        self.origin_of(fault.node.as_deref(), fault.parameter.as_deref()?)
    }

    fn excerpt<'a>(&self, fault: &'a Fault, sources: &mut Sources) -> Option<Excerpt<'a>> {
        let (file, number) = fault.faulty_line()?;
        let is_nested = (Some(file), Some(number)) != (fault.file.as_deref(), fault.line);
        if !is_nested && self.origin_of_faulty_value(fault).is_some() {
            return None;
        }
        let names_nothing = fault.node.is_none() && fault.parameter.is_none();
        let column = (is_nested || names_nothing).then(|| sources.syntax_error_column(file, number)).flatten();
        let line = sources.line(file, number, is_nested)?;
        let span = match column {
            Some(column) => locate::at_column(line, column),
            None if is_nested => locate::quoted_names(line, fault.inner_names(), fault.cause()),
            None => self.span_in_own_line(fault, line)?,
        };
        Excerpt::new(file, number, line, span)
    }

    /// The part of the fault's own line to underline. Returns `None` if the line does not contain the faulty value.
    fn span_in_own_line(&self, fault: &Fault, line: &str) -> Option<Range<usize>> {
        let node = fault.node.as_deref();
        match (node, fault.parameter.as_deref()) {
            (_, Some(parameter)) => locate::parameter(line, node, parameter),
            (Some(name), None) => {
                Some(locate::in_node(line, name, &fault.message, |quoted| self.origin_of(node, quoted).is_none()))
            }
            (None, None) if self.has_invalid_resolution && locate::parameter(line, None, "resolution").is_some() => {
                None
            }
            (None, None) => Some(locate::quoted_names(line, [], &fault.message)),
        }
    }

    fn render(&self, fault: &Fault, excerpt: Option<Excerpt<'_>>, is_colored: bool) -> String {
        let headline = headline(fault);
        let origin = self.origin_of_faulty_value(fault).map(|origin| escape(&shortened(origin, MAX_MESSAGE_BYTES)));
        let note = origin.map(|origin| Level::NOTE.message(format!("the value comes from {origin}")));
        let footers: Vec<_> =
            note.into_iter().chain(help(fault.kind()).map(|help| Level::HELP.message(help))).collect();
        // The renderer is too slow for the thousands of one-line faults that a generated graph can have.
        if excerpt.is_none() && footers.is_empty() {
            let style = if is_colored { DEFAULT_ERROR_STYLE } else { Default::default() };
            return format!("{style}error{style:#}: {headline}");
        }
        let mut group = Group::with_title(Level::ERROR.primary_title(headline));
        if let Some(Excerpt { file, number, keeps_columns, text, span }) = excerpt {
            // The renderer prints a column after the path, which would be wrong for a line that was cut or escaped.
            let snippet = Snippet::source(text).path(keeps_columns.then(|| escaped_path(file))).line_start(number);
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(span)));
        }
        let renderer = if is_colored { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group.elements(footers)])
    }
}

/// Shows an error that does not stop the command. `context` comes before each of its faults.
pub fn warn(context: &str, error: Error) {
    for fault in error.into_faults() {
        let help = help(fault.kind()).map(|help| format!("  = help: {help}\n")).unwrap_or_default();
        terminal::tell_escaped(&format!("warning: {context}{}\n{help}", headline(&fault)));
    }
}

fn escaped_path(path: &Path) -> String {
    escape(&shortened(&path.to_string_lossy(), MAX_MESSAGE_BYTES))
}

/// The fault's place and message, made safe to print.
fn headline(fault: &Fault) -> String {
    let name = |name: &String| escape(&shortened(name, MAX_NAME_BYTES));
    let printable = Fault {
        file: fault.file.as_deref().map(|file| escaped_path(file).into()),
        line: fault.line,
        node: fault.node.as_ref().map(name),
        parameter: fault.parameter.as_ref().map(name),
        ..Fault::new(escape_message(&shortened(&fault.message, MAX_MESSAGE_BYTES)))
    };
    printable.to_string()
}

/// What a user of the command line can do about a fault of this kind.
fn help(kind: FaultKind) -> Option<String> {
    Some(match kind {
        FaultKind::OverwritesInput => "to replace the input file, pass --overwrite-inputs".to_owned(),
        FaultKind::NotFrozen => "run `cuesta freeze` on the graph to write this file".to_owned(),
        FaultKind::OverBudget { needed_bytes } => {
            format!("raise the budget with --memory {}", size_argument(needed_bytes))
        }
        FaultKind::OutOfMemory => "lower the resolution, or set --memory to what is free on the GPU".to_owned(),
        FaultKind::OtherAdapter => "to prepare the build on this adapter, run it with --prepare".to_owned(),
        FaultKind::Invalid | FaultKind::DecoderPanicked | FaultKind::HasProvidedData => return None,
    })
}

/// A value for `--memory` that is at least `bytes`.
fn size_argument(bytes: u64) -> String {
    if bytes < 8 << 20 { format!("{}K", bytes.div_ceil(1 << 10)) } else { format!("{}M", bytes.div_ceil(1 << 20)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advised_budget_parses_and_is_just_enough() {
        for needed_bytes in [1, 1024, 1025, (8 << 20) - 1, 8 << 20, (8 << 20) + 1, (70 << 30) + 5] {
            let advice = help(FaultKind::OverBudget { needed_bytes }).unwrap();
            let advised = crate::cli::args::size(advice.split_once("--memory ").unwrap().1).unwrap();
            assert!(advised >= needed_bytes && advised - needed_bytes <= (needed_bytes / 8).max(1024), "{advice}");
        }
    }
}
