//! Gathers a graph and every file that it reads into one folder, which builds anywhere.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::catalog::{self, Body, library};
use crate::formats::{self, Staged, read};
use crate::graph::free_name;
use crate::{Fault, Graph, Result, syntax};

struct Packer<'a> {
    root: &'a Path,
    /// The name in the pack of each file that is there.
    packed: HashMap<PathBuf, String>,
    /// Those names and their companions', in small letters, since some file systems ignore case.
    taken: HashSet<String>,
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
        formats::make_folder_of(&self.root.join(name))?;
        formats::write_whole(&self.root.join(name), text.as_bytes())
    }

    /// A file with its sidecar and the like, or a set of tiles. Gives its name in the pack.
    fn add_data(&mut self, path: &Path) -> Result<String> {
        // A default that every use of a recipe replaces need not exist.
        let Ok(tiles) = read::files_named(path) else { return Ok(format!("missing/{}", name_of(path))) };
        // A pattern would match its neighbours too.
        let is_set = tiles != [path];
        let folder = if is_set { self.folder_for("tiles", &["".into()]) } else { self.folder_for("files", &tiles) };
        for file in tiles.iter().flat_map(|tile| read::companions_of(tile).chain([tile.clone()])) {
            let copy = self.root.join(&folder).join(name_of(&file));
            formats::make_folder_of(&copy)?;
            Staged::write(&copy, |out| std::io::copy(&mut fs::File::open(&file)?, out).map(drop))?
                .synced()?
                .commit()?;
        }
        Ok(format!("{folder}/{}", name_of(path)))
    }

    /// A recipe with all that it reads, or a manifest with its shader.
    fn add_kind(&mut self, path: &Path) -> Result<String> {
        let kind = catalog::find(&path.to_string_lossy(), Path::new(""))?;
        let name = format!("{}/{}", self.folder_for("nodes", &[path.to_owned()]), name_of(path));
        self.packed.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned()), name.clone());
        let Body::Shader { text: code, .. } = &kind.body else {
            return self.add_graph(Graph::load(path)?, &name).map(|()| name);
        };
        let (text, shader) = (syntax::read_text(path)?, Path::new(&name).with_extension("wgsl"));
        let written =
            syntax::parse(&text).ok().and_then(|root| syntax::Reader::new(None).text(root.peek("shader"), "shader"));
        self.write(&shader.to_string_lossy(), code)?;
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
        formats::make_folder_of(&self.root.join(name))?;
        graph.assume_file(Some(self.root.join(name)));
        self.write(name, &graph.to_brief_text())
    }
}

impl Graph {
    /// Makes the folder `out`, whole or not at all, and gives the path of the graph in it.
    pub(crate) fn pack(&self, out: &Path) -> Result<PathBuf> {
        self.check()?;
        let failed = |error: std::io::Error| Fault::in_file(out, format!("cannot make this folder: {error}"));
        let out = &std::path::absolute(out).map_err(failed)?.components().collect::<PathBuf>();
        if out.symlink_metadata().is_ok() && !fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(Fault::in_file(out, "it exists already; pack into a new or empty folder").into());
        }
        formats::make_folder_of(out)?;
        let staging =
            tempfile::Builder::new().prefix(Staged::PREFIX).tempdir_in(out.parent().unwrap_or(out)).map_err(failed)?;
        let (root, name) = (staging.path().join("pack"), self.file().map_or("terrain.ron".to_owned(), name_of));
        Packer { root: &root, packed: HashMap::new(), taken: HashSet::new() }.add_graph(self.clone(), &name)?;
        Self::load(root.join(&name))?.check()?;
        // An empty folder stays the one that it is, since a shell may be in it.
        let moved = match out.is_dir() {
            true => fs::read_dir(&root).and_then(|mut entries| {
                entries
                    .try_for_each(|entry| entry.and_then(|entry| fs::rename(entry.path(), out.join(entry.file_name()))))
            }),
            false => fs::rename(&root, out),
        };
        Ok(moved.map(|()| out.join(name)).map_err(failed)?)
    }
}
