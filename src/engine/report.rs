//! What an evaluation did.

use std::path::PathBuf;

use crate::Ledger;

/// What an evaluation or a build did. As JSON, this is what `cuesta build --report` writes.
#[derive(Debug, Clone, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The adapter, its back end and its driver.
    pub adapter: String,
    /// The time from start to end, without opening the device.
    pub seconds: f64,
    /// The most memory that fields and working buffers took at once, cached ones included.
    pub peak_gpu_bytes: u64,
    /// The files that a build wrote. A sidecar comes right after its file.
    pub files: Vec<PathBuf>,
    /// A row for each node and resolution.
    pub nodes: Vec<NodeReport>,
    /// What the user should know although nothing failed.
    pub warnings: Vec<String>,
    /// What was guessed about imported files, and facts about exports, such as the scale to enter in an engine.
    pub notes: Vec<String>,
}

impl Report {
    /// Adds notes and warnings, leaving out those that the report has already.
    pub(crate) fn remark(&mut self, notes: Vec<String>, warnings: Vec<String>) {
        for (known, new) in [(&mut self.notes, notes), (&mut self.warnings, warnings)] {
            for remark in new {
                known.extend((!known.contains(&remark)).then_some(remark));
            }
        }
    }

    /// A row for a node and resolution that the report already has is merged into that one.
    pub(crate) fn add_rows(&mut self, rows: impl Iterator<Item = NodeReport>) {
        let earlier = self.nodes.len();
        for row in rows {
            match self.nodes[..earlier]
                .iter_mut()
                .find(|known| (&known.name, known.resolution) == (&row.name, row.resolution))
            {
                Some(known) => known.add(row),
                None => self.nodes.push(row),
            }
        }
    }

    /// Appends the report of a later build.
    pub(crate) fn add(&mut self, later: Self) {
        (self.adapter, self.peak_gpu_bytes) = (later.adapter, self.peak_gpu_bytes.max(later.peak_gpu_bytes));
        self.seconds += later.seconds;
        self.files.extend(later.files);
        self.nodes.extend(later.nodes);
        self.warnings.extend(later.warnings);
        self.notes.extend(later.notes);
    }
}

/// What one node did at one resolution.
#[derive(Debug, Clone, serde::Serialize)]
#[non_exhaustive]
pub struct NodeReport {
    /// The node's name.
    pub name: String,
    /// The name of the node's kind.
    pub kind: String,
    /// Samples along the world's longer side.
    pub resolution: u32,
    /// Whether it had to run. An export has the status of its input.
    pub status: Status,
    /// Milliseconds on the GPU.
    pub gpu_ms: f64,
    /// A simulation's account of its material.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ledger: Option<Ledger>,
    /// The account of the water in a `water` node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub water_ledger: Option<Ledger>,
}

impl NodeReport {
    /// Adds more work of the same node at the same resolution.
    pub(crate) fn add(&mut self, more: Self) {
        self.gpu_ms += more.gpu_ms;
        self.status = if more.status == Status::Ran { Status::Ran } else { self.status };
        (self.ledger, self.water_ledger) = (self.ledger.or(more.ledger), self.water_ledger.or(more.water_ledger));
    }
}

/// Whether a node had to run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// It was computed.
    Ran,
    /// Its result, or that of everything after it, was in the cache.
    Cached,
}
