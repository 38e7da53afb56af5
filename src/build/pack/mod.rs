//! Gathers a graph and every file that it reads into one folder, which builds anywhere.

mod rights;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use self::rights::Rights;
use crate::base::text;
use crate::catalog::{Body, library};
use crate::formats::output::StagedFolder;
use crate::formats::{OutputFolder, read};
use crate::graph::free_name;
use crate::{Fault, Graph, Result, syntax};

/// What went into a pack.
#[derive(Default)]
pub struct Packed {
    /// The graph in it.
    pub graph: PathBuf,
    /// Each file that was taken, with its name in the pack.
    taken: Vec<(PathBuf, String)>,
    /// Files from elsewhere that the graph names but does not use.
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
            self.bypassed.iter().map(|node| format!("bypassed \"{node}\" in the pack, which lacks its file"));
        taken.chain(left_out).chain(bypassed)
    }

    /// The graph's path, and then the lines.
    pub fn summary(&self) -> String {
        self.lines().fold(format!("Packed as {}", self.graph.display()), |text, line| text + "\n" + &line)
    }
}

struct Packer<'a> {
    root: &'a OutputFolder,
    rights: &'a Rights,
    /// The name in the pack of each file that is there.
    packed: HashMap<PathBuf, String>,
    /// Those names and their companions', in small letters, since some file systems ignore case.
    taken: HashSet<String>,
    list: Packed,
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Packer<'_> {
    /// A folder like `wanted` in which all of `files` can keep their names, which may say what they hold.
    fn folder_for(&mut self, wanted: &str, files: &[PathBuf]) -> String {
        // A file's companions share the start of its name, so that is what must not be there twice.
        let claims = |folder: &str| -> Vec<_> {
            let start = |file: &PathBuf| name_of(file).split('.').next().unwrap_or_default().to_lowercase();
            files.iter().map(|file| format!("{folder}/{}", start(file))).collect()
        };
        let folder = free_name(wanted, |folder| claims(folder).iter().any(|claim| self.taken.contains(claim)));
        self.taken.extend(claims(&folder));
        folder
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        self.root.stage_bytes(name.as_ref(), text.as_bytes())?.put_in_place()
    }

    /// A link is listed by its target, which is what the pack gets.
    fn list(&mut self, file: &Path, name: &str) {
        let shown = file.canonicalize().ok().filter(|_| file.ancestors().any(Path::is_symlink));
        self.list.taken.push((shown.unwrap_or_else(|| file.to_owned()), name.to_owned()));
    }

    /// A file with its sidecar and the like, or a set of tiles. Gives its name in the pack.
    fn add_data(&mut self, path: &Path) -> Result<String> {
        // A default that every use of a recipe replaces need not exist, nor need a bypassed node's file.
        let tiles = read::files_named(path).unwrap_or_default();
        if !self.rights.may_take_all(path) {
            self.list.left_out.extend((!tiles.is_empty()).then(|| path.to_owned()));
            return Ok(format!("missing/{}", name_of(path)));
        }
        // A pattern would match its neighbours too.
        let is_set = tiles != [path];
        let folder = if is_set { self.folder_for("tiles", &["".into()]) } else { self.folder_for("files", &tiles) };
        for file in read::files_read_for(path) {
            if !self.rights.may_take(&file) {
                self.list.left_out.push(file);
                continue;
            }
            let name = format!("{folder}/{}", name_of(&file));
            let copy = self.root.stage(name.as_ref(), |out| std::io::copy(&mut fs::File::open(&file)?, out).map(drop));
            copy?.synced()?.put_in_place()?;
            self.list(&file, &name);
        }
        Ok(format!("{folder}/{}", name_of(path)))
    }

    /// A recipe with all that it reads, or a manifest with its shader.
    fn add_kind(&mut self, path: &Path) -> Result<String> {
        let kind = crate::graph::find_kind(&path.to_string_lossy(), Path::new(""))?;
        let shader_file = if let Body::Shader { path, .. } = &kind.body { Some(path.as_path()) } else { None };
        if let Some(file) = shader_file.into_iter().chain([path]).find(|file| !self.rights.may_take_kind(&kind, file)) {
            let message = "it is outside the graph's folder and the libraries, and only a node that is bypassed or \
                           leads to no export names it; remove that node, or move the file into the graph's folder";
            return Err(Fault::in_file(file, message).into());
        }
        let name = format!("{}/{}", self.folder_for("nodes", &[path.to_owned()]), name_of(path));
        self.packed.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned()), name.clone());
        self.list(path, &name);
        let Body::Shader { text: code, path: shader_file } = &kind.body else {
            return self.add_graph(Graph::load(path)?, &name).map(|()| name);
        };
        let (text, shader) = (text::read(path)?, Path::new(&name).with_extension("wgsl"));
        let written =
            syntax::parse(&text).ok().and_then(|root| syntax::Reader::new(None).text(root.peek("shader"), "shader"));
        self.write(&shader.to_string_lossy(), code)?;
        self.list(shader_file, &shader.to_string_lossy());
        let renamed = text.replace(&format!("{:?}", written.unwrap_or_default()), &format!("{:?}", name_of(&shader)));
        self.write(&name, &renamed).map(|()| name)
    }

    fn add_graph(&mut self, mut graph: Graph, name: &str) -> Result<()> {
        let (folder, up) = (graph.folder().to_owned(), if name.contains('/') { "../" } else { "" });
        graph.rename_files(|written, is_kind| -> Result<_> {
            let path = if is_kind { library::locate(written, &folder)? } else { folder.join(written) };
            let real = path.canonicalize().unwrap_or_else(|_| path.clone());
            let name = match self.packed.get(&real) {
                Some(known) => known.clone(),
                None if is_kind => self.add_kind(&path)?,
                None => self.add_data(&path)?,
            };
            self.packed.insert(real, name.clone());
            Ok(format!("{up}{name}"))
        })?;
        // Its kinds are looked up from there, and the way leads through its folder.
        graph.assume_file(Some(self.root.prepare(name.as_ref())?));
        self.write(name, &graph.to_brief_text())
    }
}

impl Graph {
    /// Makes the folder `out`, whole or not at all.
    pub(crate) fn pack(&self, out: &Path) -> Result<Packed> {
        let rights = Rights::of(self, &super::checked(self)?)?;
        let (staged, name) = (StagedFolder::new(out)?, self.file().map_or("terrain.ron".to_owned(), name_of));
        let (mut graph, mut list) = (self.clone(), Packed::default());
        for (name, node) in graph.nodes.iter_mut().filter(|(name, _)| rights.stranded.contains(*name)) {
            node.bypassed = true;
            list.bypassed.push(name.clone());
        }
        let mut packer =
            Packer { root: &staged.contents, rights: &rights, packed: HashMap::new(), taken: HashSet::new(), list };
        packer.add_graph(graph, &name)?;
        let list = packer.list;
        super::checked(&Self::load(staged.contents.path().join(&name))?)?;
        Ok(Packed { graph: staged.commit()?.join(name), ..list })
    }
}
