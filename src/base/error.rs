//! What can go wrong, as values: a kind, a place and a message. Each front end adds its own advice by the kind.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a graph could not be read, evaluated or built.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something is wrong with a graph, one of its nodes or a file. Holds every fault found.
    #[error("{}", .0.iter().map(Fault::to_string).collect::<Vec<_>>().join("\n"))]
    Faults(Vec<Fault>),
    /// No GPU could be started, or it failed outside any node.
    #[error("{0}")]
    Gpu(String),
    /// The work was stopped through [`Control::cancel`](crate::Control::cancel).
    #[error("cancelled")]
    Cancelled,
}

/// One thing that is wrong, with its location as far as that is known.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The file that holds the fault.
    pub file: Option<PathBuf>,
    /// The line in that file, counted from 1.
    pub line: Option<u32>,
    /// The node at fault.
    pub node: Option<String>,
    /// The parameter at fault: the node's, or the graph's if there is no node.
    pub parameter: Option<String>,
    /// The cause, and the remedy if it is the same in every front end.
    pub message: String,
    /// Boxed to keep a `Result` small.
    pub(crate) details: Box<Details>,
}

/// What sort of thing is wrong, for a program that reacts to a fault or words its own advice.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// A graph, a setting or a file is wrong in the way that the message says.
    #[default]
    Invalid,
    /// An export would replace a file that the graph reads. [`BuildOptions::overwrite_inputs`](crate::BuildOptions::overwrite_inputs) allows it.
    OverwritesInput,
    /// A `freeze` node names a file that has not been written.
    NotFrozen,
    /// The work does not fit the budget set with [`EngineOptions::memory`](crate::EngineOptions::memory).
    OverBudget {
        /// The work needs at least this much GPU memory.
        needed_bytes: u64,
    },
    /// The GPU refused to allocate memory, although the budget allowed it.
    OutOfMemory,
    /// A render farm's worker has a different adapter or driver than the process that prepared the build.
    OtherAdapter,
    /// A file is damaged in a way that made its decoder panic.
    DecoderPanicked,
    /// A graph cannot be saved while it has [provided data](crate::Graph::provide).
    HasProvidedData,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Details {
    kind: FaultKind,
    /// The path from the node into its recipe. The message starts with it.
    within: String,
    /// The innermost place with a line, if the fault lies in a recipe, manifest or shader that the node uses.
    inner: Option<InnerPlace>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct InnerPlace {
    file: PathBuf,
    line: u32,
    node: Option<String>,
    parameter: Option<String>,
}

impl Fault {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub(crate) fn in_file(path: &Path, message: impl fmt::Display) -> Self {
        Self { file: Some(path.to_owned()), ..Self::new(message.to_string()) }
    }

    /// What sort of thing is wrong.
    pub fn kind(&self) -> FaultKind {
        self.details.kind
    }

    pub(crate) fn with_kind(mut self, kind: FaultKind) -> Self {
        self.details.kind = kind;
        self
    }

    /// The file and line of the faulty text itself, which may be in a recipe or shader that [`file`](Self::file) uses.
    pub(crate) fn faulty_line(&self) -> Option<(&Path, u32)> {
        let inner = self.details.inner.as_ref().map(|inner| (inner.file.as_path(), inner.line));
        inner.or(self.file.as_deref().zip(self.line))
    }

    /// For a fault in a recipe, the names of the recipe's node and parameter that are at fault.
    pub(crate) fn inner_names(&self) -> impl Iterator<Item = &str> {
        self.details.inner.iter().flat_map(|inner| inner.node.iter().chain(&inner.parameter)).map(String::as_str)
    }

    /// The message without the places that lead to a nested fault.
    pub(crate) fn cause(&self) -> &str {
        self.message.strip_prefix(&self.details.within).unwrap_or(&self.message)
    }

    /// The same place with another message.
    pub(crate) fn with_message(&self, message: impl Into<String>) -> Self {
        Self { message: self.details.within.clone() + &message.into(), ..self.clone() }
    }

    /// This fault or place, reported on the `outer` node that led to it. Its own place moves into the message.
    pub(crate) fn nested_in(&self, outer: &Self) -> Self {
        let own_place = Self { message: self.details.within.clone(), ..self.clone() };
        let own_line = || {
            let (node, parameter) = (self.node.clone(), self.parameter.clone());
            Some(InnerPlace { file: self.file.clone()?, line: self.line?, node, parameter })
        };
        let details = Details {
            kind: self.kind(),
            within: format!("{}{own_place}", outer.details.within),
            inner: self.details.inner.clone().or_else(own_line).or_else(|| outer.details.inner.clone()),
        };
        Self { message: format!("{}{self}", outer.details.within), details: details.into(), ..outer.clone() }
    }

    /// The same place, narrowed to a parameter of its node.
    pub(crate) fn in_parameter(&self, name: &str) -> Self {
        let mut narrowed = self.clone();
        match self.details.within.strip_suffix(": ") {
            Some(node) => narrowed.details.within = format!("{node}, parameter \"{name}\": "),
            None => narrowed.parameter = Some(name.to_owned()),
        }
        if let Some(inner) = &mut narrowed.details.inner {
            inner.parameter = Some(name.to_owned());
        }
        narrowed
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        match (&self.node, &self.parameter) {
            (Some(node), Some(name)) => write!(f, "node \"{node}\", parameter \"{name}\": ")?,
            (Some(node), None) => write!(f, "node \"{node}\": ")?,
            (None, Some(name)) => write!(f, "parameter \"{name}\": ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Faults(vec![fault])
    }
}

impl Error {
    /// Reports the error on the node at `place`, keeping its own file and line in the message.
    pub(crate) fn at(self, place: &Fault) -> Self {
        match self {
            Self::Faults(faults) => Self::Faults(faults.iter().map(|fault| fault.nested_in(place)).collect()),
            Self::Gpu(message) => place.with_message(message).into(),
            Self::Cancelled => self,
        }
    }

    /// The kind of its first fault.
    pub(crate) fn kind(&self) -> Option<FaultKind> {
        if let Self::Faults(faults) = self { faults.first().map(Fault::kind) } else { None }
    }

    pub(crate) fn into_faults(self) -> Vec<Fault> {
        match self {
            Self::Faults(faults) => faults,
            other => vec![Fault::new(other.to_string())],
        }
    }

    /// Returns `value` if there are no faults, and otherwise all the faults in the order of their lines.
    pub(crate) fn unless<T>(mut faults: Vec<Fault>, value: T) -> Result<T> {
        faults.sort_by_key(|fault| fault.line);
        faults.dedup();
        if faults.is_empty() { Ok(value) } else { Err(Self::Faults(faults)) }
    }
}

/// A message that `name` is not a known `what`. It suggests the nearest known name, or lists them if they are few.
pub(crate) fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> String {
    /// More names than this are not worth reading in a message.
    const LISTED: usize = 16;
    /// Bounds the time spent on each fault of a very large graph.
    const COMPARED: usize = 500;
    let known: Vec<S> = known.into_iter().take(COMPARED).collect();
    let known: Vec<&str> = known.iter().map(S::as_ref).collect();
    let name: String = name.chars().take(80).collect();
    let lower = name.to_lowercase();
    let nearest = known
        .iter()
        .map(|right| {
            let shares_start = lower.len() > 2 && (right.starts_with(&lower) || lower.starts_with(*right));
            let likeness = strsim::normalized_damerau_levenshtein(&lower, &right.to_lowercase());
            (likeness + if shares_start { 0.3 } else { 0.0 }, right)
        })
        .filter(|(likeness, _)| *likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = match nearest {
        Some((_, right)) => format!("; did you mean \"{right}\"?"),
        None if known.is_empty() => "; there are none".to_owned(),
        None if known.len() <= LISTED => format!("; choose from: {}", known.join(", ")),
        None => String::new(),
    };
    format!("unknown {what} \"{name}\"{hint}")
}

/// A byte count as people read it, such as `1.5 GiB`.
pub(crate) fn bytes(count: u64) -> String {
    match count {
        0..1024 => format!("{count} bytes"),
        1024..0x10_0000 => format!("{:.1} KiB", count as f64 / 1024.0),
        0x10_0000..0x4000_0000 => format!("{:.1} MiB", count as f64 / f64::from(1 << 20)),
        _ => format!("{:.1} GiB", count as f64 / f64::from(1 << 30)),
    }
}
