//! Copies a graph and every file that it reads into one folder, which can be built on any machine.

mod names;
mod rights;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use self::names::{Names, name_of, respelled};
use self::rights::Rights;
use crate::catalog::{Body, library};
use crate::formats::output::StagedFolder;
use crate::formats::{OutputFolder, read};
use crate::graph::find_kind;
use crate::syntax::{self, Breaks, Form, Group, Source};
use crate::{Fault, Graph, Result};

/// What went into a pack.
#[derive(Default)]
pub struct Packed {
    /// The path of the packed graph.
    pub graph: PathBuf,
    /// Each file that was copied, with its name in the pack.
    taken: Vec<(PathBuf, String)>,
    /// Files outside the graph's folder that the graph names but does not use.
    left_out: Vec<PathBuf>,
    /// The nodes that are bypassed in the pack, since their files were left out.
    bypassed: Vec<String>,
}

impl Packed {
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let taken = self.taken.iter().map(|(file, name)| format!("packed {} as {name}", file.display()));
        let left_out = self
            .left_out
            .iter()
            .map(|file| format!("left out {}, which is outside the graph's folder and is not used", file.display()));
        let bypassed =
            self.bypassed.iter().map(|node| format!("bypassed \"{node}\" in the pack, because its file was left out"));
        taken.chain(left_out).chain(bypassed)
    }

    /// The packed graph's path, followed by [`Packed::lines`].
    pub fn summary(&self) -> String {
        self.lines().fold(format!("Packed as {}", self.graph.display()), |text, line| text + "\n" + &line)
    }
}

struct Packer<'a> {
    root: &'a OutputFolder,
    rights: &'a Rights,
    /// The name in the pack of each file that has been copied.
    packed: HashMap<PathBuf, String>,
    names: Names,
    list: Packed,
}

/// A manifest with its `shader` field changed, and nothing else. `name` and `shader` are names in the pack.
fn with_shader(manifest: &Source, name: &str, shader: &str) -> Source {
    let root = syntax::parse(&manifest.normalized()).ok();
    let written = root.and_then(|root| syntax::Reader::new(None).text(root.peek("shader"), "shader"));
    let form = |path: Option<String>| Form::Group(Group::record(Breaks::Never, [("shader", path.map(Form::value))]));
    let shader = respelled(written.as_deref().unwrap_or_default(), name, shader);
    manifest.patched(&form(written), &form(Some(shader)))
}

impl Packer<'_> {
    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.root.stage_bytes(name.as_ref(), bytes)?.put_in_place()
    }

    /// Records a copied file. A symbolic link is listed by its target, because the pack contains the target.
    fn list(&mut self, file: &Path, name: &str) {
        let shown = file.canonicalize().ok().filter(|_| file.ancestors().any(Path::is_symlink));
        self.list.taken.push((shown.unwrap_or_else(|| file.to_owned()), name.to_owned()));
    }

    /// Copies a file with its sidecars, or a set of tiles. Returns its name in the pack.
    fn add_data(&mut self, path: &Path) -> Result<String> {
        // The file may be missing if it belongs to a bypassed node, or is a recipe's default that every use overrides.
        let tiles = read::files_named(path).unwrap_or_default();
        if !self.rights.may_copy_all(path) {
            self.list.left_out.extend((!tiles.is_empty()).then(|| path.to_owned()));
            return Ok(format!("missing/{}", name_of(path)));
        }
        let files = read::files_read_for(path);
        // A set of tiles gets a folder to itself, because its pattern could match other files.
        let (wanted, claims) = if tiles == [path] { ("files", tiles) } else { ("tiles", vec!["".into()]) };
        let folder = self.names.own_folder(&files).unwrap_or_else(|| self.names.new_folder(wanted, &claims));
        for file in files {
            if !self.rights.may_copy(&file) {
                self.list.left_out.push(file);
                continue;
            }
            let name = format!("{folder}{}", name_of(&file));
            let copy = self.root.stage(name.as_ref(), |out| std::io::copy(&mut fs::File::open(&file)?, out).map(drop));
            copy?.synced()?.put_in_place()?;
            self.list(&file, &name);
        }
        Ok(format!("{folder}{}", name_of(path)))
    }

    /// Copies a recipe with every file that it reads, or a manifest with its shader. Returns its name in the pack.
    fn add_kind(&mut self, path: &Path) -> Result<String> {
        let kind = find_kind(&path.to_string_lossy(), Path::new(""))?;
        let shader_file = if let Body::Shader { path, .. } = &kind.body { Some(path.as_path()) } else { None };
        if let Some(file) = shader_file.into_iter().chain([path]).find(|file| !self.rights.may_copy_kind(&kind, file)) {
            let message = "it is outside the graph's folder and the libraries, and only a node that is bypassed or \
                           leads to no export names it; remove that node, or move the file into the graph's folder";
            return Err(Fault::in_file(file, message).into());
        }
        let name = self.name_for_kind(path);
        self.packed.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned()), name.clone());
        self.list(path, &name);
        let Some(shader_file) = shader_file else {
            return self.add_graph(Graph::load(path)?, &name).map(|()| name);
        };
        let shader = self.name_for_shader(shader_file, &name);
        self.write(&shader, &Source::read(shader_file)?.to_bytes())?;
        self.list(shader_file, &shader);
        self.write(&name, &with_shader(&Source::read(path)?, &name, &shader).to_bytes()).map(|()| name)
    }

    fn name_for_kind(&mut self, file: &Path) -> String {
        let files = [file.to_owned()];
        self.names.own_folder(&files).unwrap_or_else(|| self.names.new_folder("nodes", &files)) + &name_of(file)
    }

    /// A shader that is beside its manifest stays beside it if it can, so that the manifest need not change.
    fn name_for_shader(&mut self, file: &Path, manifest: &str) -> String {
        let files = [file.to_owned()];
        let folder = self.names.own_folder(&files).or_else(|| self.names.beside(manifest, file));
        folder.unwrap_or_else(|| self.names.new_folder("shaders", &files)) + &name_of(file)
    }

    fn add_graph(&mut self, mut graph: Graph, name: &str) -> Result<()> {
        let folder = graph.folder().to_owned();
        graph.rename_files(|written, is_kind| -> Result<_> {
            let path = if is_kind { library::locate(written, &folder)? } else { folder.join(written) };
            let real = path.canonicalize().unwrap_or_else(|_| path.clone());
            let packed = match self.packed.get(&real) {
                Some(known) => known.clone(),
                None if is_kind => self.add_kind(&path)?,
                None => self.add_data(&path)?,
            };
            self.packed.insert(real, packed.clone());
            Ok(respelled(written, name, &packed))
        })?;
        // The graph's kinds are now looked up from its folder in the pack, so that folder must exist.
        let file = self.root.prepare(name.as_ref())?;
        graph.assume_file(Some(file.clone()));
        self.write(name, &graph.bytes_at(&file)?)
    }
}

/// Packs `graph` into the folder `out`. The folder appears only once it is complete.
pub fn pack(graph: &Graph, out: &Path) -> Result<Packed> {
    let rights = Rights::of(graph, &super::checked(graph)?)?;
    let (staged, name) = (StagedFolder::new(out)?, graph.file().map_or("terrain.ron".to_owned(), name_of));
    let (mut graph, mut list) = (graph.clone(), Packed::default());
    for (name, node) in graph.nodes.iter_mut().filter(|(name, _)| rights.nodes_to_bypass.contains(*name)) {
        node.bypassed = true;
        list.bypassed.push(name.clone());
    }
    let names = Names::new(graph.folder(), &name);
    let mut packer = Packer { root: &staged.contents, rights: &rights, packed: HashMap::new(), names, list };
    packer.add_graph(graph, &name)?;
    let list = packer.list;
    super::checked(&Graph::load(staged.contents.path().join(&name))?)?;
    Ok(Packed { graph: staged.commit()?.join(name), ..list })
}
