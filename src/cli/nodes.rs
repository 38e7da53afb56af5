//! `cuesta nodes`: lists the kinds, searches them, or describes one.

use std::path::Path;

use super::{print, print_json};
use crate::Result;
use crate::catalog::search::{self, Offer};
use crate::catalog::{Kind, reference};
use crate::graph::{available_kinds, built_in_kinds, find_kind};

#[derive(clap::Args)]
pub struct NodesArgs {
    /// A built-in kind, a recipe or manifest file, or words to search for
    #[arg(value_name = "KIND")]
    words: Vec<String>,
    /// Print a JSON list
    #[arg(long)]
    json: bool,
    /// Print the reference page
    #[arg(long, conflicts_with_all = ["json", "words"])]
    markdown: bool,
}

#[derive(serde::Serialize)]
struct JsonKind<'a> {
    /// What a graph writes to use it.
    kind: &'a str,
    #[serde(flatten)]
    declared: &'a Kind,
}

fn list(offers: &[&Offer], as_json: bool) -> Result<()> {
    if !as_json {
        return print(&reference::list(offers));
    }
    print_json(&offers.iter().map(|offer| JsonKind { kind: &offer.called, declared: &offer.kind }).collect::<Vec<_>>())
}

pub fn run(args: &NodesArgs) -> Result<()> {
    if args.markdown {
        return print(&reference::markdown(built_in_kinds()));
    }
    let (query, here) = (args.words.join(" "), Path::new(""));
    match find_kind(&query, here) {
        Ok(kind) if args.json => list(&[&Offer { called: query, kind }], true),
        Ok(kind) => print(&reference::describe(&kind)),
        Err(error) if query.ends_with(".ron") => Err(error),
        Err(error) => {
            let offers = available_kinds(here, []);
            let found = search::find(&offers, &query);
            if found.is_empty() { Err(error) } else { list(&found, args.json) }
        }
    }
}
