//! Matches the columns of a `--vars` table to a build's name, its seed or a parameter.

use std::collections::BTreeMap;

use crate::base::error::unknown;
use crate::{Graph, syntax};

/// Far more than a table needs. It bounds the time spent looking for misspellings.
const MAX_COLUMNS: usize = 1000;

pub struct Columns<'a> {
    graph: &'a Graph,
    /// Every valid column name, keyed by its lower-case spelling.
    known: BTreeMap<String, Vec<String>>,
    /// Each header that has been looked up, and what it names.
    resolved: BTreeMap<String, Option<String>>,
}

/// The text in lower case, without punctuation, spaces, or a unit in brackets.
fn letters(text: &str) -> String {
    let bare = text.split(['(', '[']).next().unwrap_or_default();
    bare.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).take(200).collect()
}

impl<'a> Columns<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut names: Vec<_> = graph.parameters.keys().cloned().collect();
        for (name, node) in &graph.nodes {
            names.extend(
                graph.kind_of(node).iter().flat_map(|kind| &kind.params).map(|param| format!("{name}.{}", param.name)),
            );
        }
        let mut known = BTreeMap::<_, Vec<_>>::new();
        names.into_iter().for_each(|name| known.entry(name.to_lowercase()).or_default().push(name));
        for own in ["name", "seed"] {
            known.entry(own.to_owned()).or_insert_with(|| vec![own.to_owned()]);
        }
        Self { graph, known, resolved: BTreeMap::new() }
    }

    pub fn is_known(&self, header: &str) -> bool {
        self.known.contains_key(&header.to_lowercase())
    }

    /// The name that `header` stands for, as the graph spells it, or `None` if the column is to be ignored.
    pub fn resolve(&mut self, header: &str) -> Result<Option<String>, String> {
        if !self.resolved.contains_key(header) {
            if self.resolved.len() == MAX_COLUMNS {
                return Err(format!("the table is past the limit of {MAX_COLUMNS} columns"));
            }
            self.resolved.insert(header.to_owned(), self.look_up(header)?);
        }
        Ok(self.resolved[header].clone())
    }

    /// The headers seen so far that match nothing.
    pub fn ignored(&self) -> impl Iterator<Item = &str> {
        self.resolved.iter().filter(|(_, name)| name.is_none()).map(|(header, _)| header.as_str())
    }

    fn look_up(&self, header: &str) -> Result<Option<String>, String> {
        match self.known.get(&header.to_lowercase()).map(Vec::as_slice) {
            Some([only]) => Ok(Some(only.clone())),
            Some(names) if names.iter().any(|name| name == header) => Ok(Some(header.to_owned())),
            Some(names) => Err(format!("the column \"{header}\" may be {}; match its capitals", names.join(" or "))),
            None => self.misspelling(header).map_or(Ok(None), Err),
        }
    }

    /// The error message for a header that matches nothing but looks like a misspelt name.
    fn misspelling(&self, header: &str) -> Option<String> {
        let graph = self.graph;
        if let Some((node, param)) = header.split_once('.') {
            if let Some(found) = graph.nodes.iter().find(|(name, _)| name.eq_ignore_ascii_case(node)) {
                let kind = graph.kind_of(found.1);
                let params = kind.iter().flat_map(|kind| &kind.params).map(|param| &param.name);
                return Some(format!("node \"{}\": {}", found.0, unknown("parameter", param, params)));
            } else if syntax::check_name(node).and(syntax::check_name(param)).is_ok() {
                return Some(unknown("node", node, graph.nodes.keys()));
            }
        }
        let written = letters(header);
        let is_near = |name: &&String| {
            let (whole, param) = (letters(name), name.split_once('.').map(|(_, param)| letters(param)));
            let typos = [0, 1, 2][usize::from(whole.len() > 3) + usize::from(whole.len() > 6)];
            param.as_ref() == Some(&written)
                || whole.len().abs_diff(written.len()) <= typos && strsim::osa_distance(&written, &whole) <= typos
        };
        let meant = self.known.values().flatten().find(is_near)?;
        Some(format!("the column \"{header}\" names no parameter; did you mean \"{meant}\"?"))
    }
}
