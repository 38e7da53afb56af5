//! Finds the kind that a node names: a built-in one, or a file beside the graph or in a library.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::recipe::{MAX_DEPTH, Recipe, read_recipe, too_deep};
use crate::base::error::unknown;
use crate::base::{embedded, text};
use crate::catalog::search::Offer;
use crate::catalog::{Kind, library, manifest, reference};
use crate::{Fault, Result, syntax};

/// A kind, with its graph if it is a recipe.
#[derive(Debug, Clone)]
pub struct Found {
    pub kind: Arc<Kind>,
    pub recipe: Option<Arc<Recipe>>,
}

static BUILT_IN: LazyLock<Vec<Found>> = LazyLock::new(|| {
    let shader =
        |name: &str| Ok((Path::new("shaders").join(name), embedded::shader(name).unwrap_or_default().to_owned()));
    let mut files: Vec<_> = embedded::below("nodes/").collect();
    // Built-in recipes are made of the other kinds, and so come last.
    files.sort_by_key(|(_, text)| text.contains("\nGraph("));
    let mut kinds: Vec<Found> = Vec::new();
    for (path, text) in files {
        let kind = Finder::among(&kinds).read(Path::new(path), text, true, shader);
        kinds.push(kind.unwrap_or_else(|error| panic!("a built-in kind is broken: {error}")));
    }
    kinds.sort_by(|a, b| a.kind.name.cmp(&b.kind.name));
    kinds
});

/// The built-in kinds, by name.
pub fn built_in_kinds() -> &'static [Arc<Kind>] {
    static KINDS: LazyLock<Vec<Arc<Kind>>> =
        LazyLock::new(|| BUILT_IN.iter().map(|found| found.kind.clone()).collect());
    &KINDS
}

/// The built-in kinds, those in the libraries and those named in `also`, by category and then by name. A file that is
/// not a valid kind is left out.
pub fn available_kinds(folder: &Path, also: impl IntoIterator<Item = String>) -> Vec<Offer> {
    let built_in = built_in_kinds().iter().map(|kind| kind.name.clone());
    let (names, mut finder) = (BTreeSet::from_iter(built_in.chain(library::names()).chain(also)), Finder::default());
    let offer = |called: String| Some(Offer { kind: finder.find(&called, folder).ok()?.kind, called });
    let mut offers: Vec<_> = names.into_iter().filter_map(offer).collect();
    offers.sort_by_key(|offer| reference::category_rank(&offer.kind.category));
    offers
}

/// The kind that `name` means in a graph in `folder`.
pub fn find_kind(name: &str, folder: &Path) -> Result<Arc<Kind>> {
    Finder::default().find(name, folder).map(|found| found.kind)
}

/// Reads each file once, however many nodes and recipes name it.
pub struct Finder<'a> {
    built_in: &'a [Found],
    /// Every file that was tried.
    pub files: Vec<PathBuf>,
    /// The recipes that are being read, the outermost first.
    open: Vec<PathBuf>,
    known: HashMap<PathBuf, Result<Found>>,
}

impl Default for Finder<'_> {
    fn default() -> Self {
        Self::among(&BUILT_IN)
    }
}

impl<'a> Finder<'a> {
    fn among(built_in: &'a [Found]) -> Self {
        Self { built_in, files: Vec::new(), open: Vec::new(), known: HashMap::new() }
    }

    pub fn find(&mut self, name: &str, folder: &Path) -> Result<Found> {
        if !name.ends_with(".ron") {
            let names = || self.built_in.iter().map(|found| found.kind.name.clone()).chain(library::names());
            let beside = Some(format!("{name}.ron")).filter(|file| folder.join(file).is_file());
            let names = || beside.into_iter().chain(names());
            let found = self.built_in.iter().find(|found| found.kind.name == name).cloned();
            return Ok(found.ok_or_else(|| Fault::new(unknown("kind", name, names())))?);
        }
        self.files.push(folder.join(name));
        let path = library::locate(name, folder)?;
        self.files.push(path.clone());
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        if let Some(first) = self.open.iter().position(|open| *open == real) {
            let circle = self.open[first..].iter().chain([&real]);
            let names: Vec<_> = circle.map(|file| file.file_name().unwrap_or_default().to_string_lossy()).collect();
            return Err(Fault::new(format!("this recipe is circular: {}", names.join(" uses "))).into());
        }
        if self.open.len() == MAX_DEPTH {
            return Err(Fault::new(too_deep()).into());
        }
        if !self.known.contains_key(&real) {
            let mut shaders = Vec::new();
            let shader = |name: &str| {
                let shader = path.parent().unwrap_or(folder).join(name);
                shaders.push(shader.clone());
                Ok((shader.clone(), text::read(&shader)?))
            };
            self.open.push(real.clone());
            let kind = text::read(&path).and_then(|text| self.read(&path, &text, false, shader));
            self.open.pop();
            self.files.extend(shaders);
            self.known.insert(real.clone(), kind);
        }
        self.known[&real].clone()
    }

    fn read(
        &mut self,
        path: &Path,
        text: &str,
        built_in: bool,
        shader: impl FnOnce(&str) -> Result<(PathBuf, String)>,
    ) -> Result<Found> {
        let root = syntax::parse(text).map_err(|fault| Fault { file: Some(path.to_owned()), ..fault })?;
        match root.peek("nodes") {
            Some(_) => read_recipe(path, text, &root, built_in, self),
            None => Ok(Found { kind: manifest::read(path, text, &root, built_in, shader)?.into(), recipe: None }),
        }
    }
}
