//! Which nodes have faults, and which are stopped by them.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use crate::catalog::PortType;
use crate::graph::{Program, Wire};
use crate::{Fault, Graph};

#[derive(Clone, Default)]
pub struct Health {
    pub faults: Vec<Fault>,
    /// The nodes that can run, with the type of each of their outputs.
    runnable: HashMap<String, Vec<PortType>>,
    /// The nodes that have a fault or depend on one.
    stopped: BTreeSet<String>,
    pub files: BTreeSet<PathBuf>,
}

impl Health {
    pub fn of(graph: &Graph, program: &Program) -> Self {
        let types = |node: usize| {
            (0..program.nodes[node].kind.outputs.len()).map(|output| program.port_type(Wire { node, output })).collect()
        };
        let runnable =
            program.nodes.iter().enumerate().map(|(index, node)| (node.name.clone(), types(index))).collect();
        let mut health = Self { runnable, files: program.files.iter().cloned().collect(), ..Self::default() };
        health.add(graph, program.faults.clone());
        health
    }

    pub fn add(&mut self, graph: &Graph, faults: Vec<Fault>) {
        self.faults.extend(faults);
        // A fault that names no node and no parameter is in the world or the GPU, and stops every node.
        let stopped = if self.faults.iter().any(|fault| fault.node.is_none() && fault.parameter.is_none()) {
            graph.nodes.keys().map(String::as_str).collect()
        } else {
            graph.downstream(self.faults.iter().filter_map(|fault| fault.node.as_deref()))
        };
        self.runnable.retain(|name, _| !stopped.contains(name.as_str()));
        self.stopped = stopped.into_iter().map(str::to_owned).collect();
    }

    pub fn can_run(&self, node: &str) -> bool {
        self.runnable.contains_key(node)
    }

    pub fn is_stopped(&self, node: &str) -> bool {
        self.stopped.contains(node)
    }

    pub fn output_type(&self, node: &str, output: usize) -> Option<PortType> {
        self.runnable.get(node)?.get(output).copied()
    }

    pub fn faults_of<'a>(&'a self, node: &'a str) -> impl Iterator<Item = &'a Fault> {
        self.faults.iter().filter(move |fault| fault.node.as_deref() == Some(node))
    }

    /// The fault that stops `node`, without its file and line.
    pub fn cause(&self, graph: &Graph, node: &str) -> Option<Fault> {
        let upstream = self.is_stopped(node).then(|| graph.upstream([node]))?;
        let stops =
            |fault: &&Fault| fault.node.as_deref().map_or(fault.parameter.is_none(), |name| upstream.contains(name));
        self.faults.iter().find(stops).map(|fault| Fault { file: None, line: None, ..fault.clone() })
    }
}
