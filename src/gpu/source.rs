//! Assembles a shader's text from whole files, and traces errors back to a file and line.
//!
//! WGSL lets declarations appear in any order, so an import only appends a library file. No text
//! is rewritten or moved, and a line in an error is the line in the file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};

use crate::base::embedded;
use crate::base::error::unknown;
use crate::{Fault, Result};

/// The libraries whose names are kept stable for users' shaders.
const PUBLIC_LIBRARIES: [&str; 2] = ["hash", "noise"];

/// Editing a shader leaves old texts behind, so the cache of assembled texts is emptied when it has this many.
const MAX_ASSEMBLED: usize = 1024;

/// The surface that a shader's samples lie on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Surface {
    Flat,
    Wrapping,
    /// A window of one face of a planet.
    Face,
    /// All the faces of a planet.
    Stack,
    /// The pixels of a picture. Such a shader has no grid.
    Screen,
}

/// A shader's text. It is cheap to create again and to clone, since a planet runs thousands of small passes a second.
#[derive(Clone)]
pub struct Source {
    files: Arc<Files>,
    generated: String,
}

/// A shader's own file and its libraries.
pub struct Files {
    text: String,
    hash: blake3::Hash,
    /// Each file, and the byte of `text` at which it starts. Generated code has no path.
    parts: Vec<(Option<PathBuf>, usize)>,
    pub built_in: bool,
    pub surface: Surface,
    pub imports: Vec<String>,
    /// The fields named by `#input` lines, which a solver's shader reads.
    pub inputs: Vec<String>,
    /// The fields named by `#output` lines, which a solver's shader writes.
    pub outputs: Vec<String>,
}

impl std::ops::Deref for Source {
    type Target = Files;

    fn deref(&self) -> &Files {
        &self.files
    }
}

impl Source {
    pub fn new(path: &Path, text: &str, built_in: bool, surface: Surface) -> Result<Self> {
        static ASSEMBLED: Mutex<BTreeMap<[u8; 32], Arc<Files>>> = Mutex::new(BTreeMap::new());
        let hash = hash_of([path.as_os_str().as_encoded_bytes(), &[built_in.into(), surface as u8], text.as_bytes()]);
        let mut assembled = ASSEMBLED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(files) = assembled.get(hash.as_bytes()) {
            return Ok(Self { files: files.clone(), generated: String::new() });
        }
        let [imports, inputs, outputs] = Default::default();
        let mut files =
            Files { text: String::new(), hash, parts: Vec::new(), built_in, surface, imports, inputs, outputs };
        files.add_file(path, text, built_in)?;
        let on_planet = matches!(surface, Surface::Face | Surface::Stack);
        ["grid", if on_planet { "planet" } else { "flat" }]
            .into_iter()
            .filter(|_| surface != Surface::Screen)
            .try_for_each(|library| files.import(library))?;
        files.parts.push((None, files.text.len()));
        for (name, value) in
            [("wraps", surface == Surface::Wrapping), ("on_planet", on_planet), ("is_stack", surface == Surface::Stack)]
        {
            files.text += &format!("const cuesta_{name} = {value};\n");
        }
        if assembled.len() == MAX_ASSEMBLED {
            assembled.clear();
        }
        Ok(Self { files: assembled.entry(hash.into()).or_insert(Arc::new(files)).clone(), generated: String::new() })
    }

    /// An embedded shader, by its path below `shaders/`.
    pub fn embedded(name: &str, surface: Surface) -> Result<Self> {
        let (path, text) = find(name)?;
        Self::new(&path, text, true, surface)
    }

    /// The path of its file, without the extension or the folder of the built-in shaders.
    pub fn name(&self) -> String {
        let path = self.parts[0].0.clone().unwrap_or_default().with_extension("");
        path.strip_prefix("shaders").unwrap_or(&path).display().to_string()
    }

    /// The cache key of the module. `variant` identifies any code that is still to be added.
    pub fn key(&self, variant: &[u8]) -> blake3::Hash {
        hash_of([self.hash.as_bytes(), self.generated.as_bytes(), variant])
    }

    pub fn add_generated(&mut self, text: &str) {
        self.generated.push_str(text);
    }

    /// Parses and validates the text, numbering every resource's binding. Needs no GPU.
    pub fn compile(&self) -> Result<(naga::Module, ModuleInfo)> {
        self.compile_with(|error| {
            let causes = std::iter::successors(Some(error as &dyn std::error::Error), |cause| cause.source());
            causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
        })
    }

    /// Like [`compile`](Self::compile), and `describe` words the message if validation fails.
    pub fn compile_with(&self, describe: fn(&ValidationError) -> String) -> Result<(naga::Module, ModuleInfo)> {
        let compiled = self.files.compile(&self.generated, describe)?;
        #[cfg(test)]
        super::translation::keep(&self.name(), &[&*self.text, &self.generated].concat());
        Ok(compiled)
    }
}

impl Files {
    pub fn has_import(&self, library: &str) -> bool {
        self.imports.iter().any(|known| known == library)
    }

    fn import(&mut self, library: &str) -> Result<()> {
        if self.has_import(library) {
            return Ok(());
        }
        self.imports.push(library.to_owned());
        let (path, text) =
            find(&if library.contains('/') { format!("{library}.wgsl") } else { format!("lib/{library}.wgsl") })?;
        self.add_file(&path, text, true)
    }

    fn add_file(&mut self, path: &Path, text: &str, built_in: bool) -> Result<()> {
        self.parts.push((Some(path.to_owned()), self.text.len()));
        let mut libraries = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let code = line.split("//").next().unwrap_or_default().trim();
            let fault = |message| Err(Fault { line: Some(number), ..Fault::in_file(path, message) }.into());
            let names = code.split([' ', '\t', ',']).skip(1).filter(|name| !name.is_empty());
            match code.split_whitespace().next() {
                Some("#import") => match names.clone().find(|name| !built_in && !PUBLIC_LIBRARIES.contains(name)) {
                    Some(name) => return fault(unknown("library", name, PUBLIC_LIBRARIES)),
                    None => libraries.extend(names),
                },
                Some("#input") if built_in => self.inputs.extend(names.map(str::to_owned)),
                Some("#output") if built_in => self.outputs.extend(names.map(str::to_owned)),
                _ => self.text.push_str(line),
            }
            self.text.push('\n');
        }
        libraries.into_iter().try_for_each(|library| self.import(library))
    }

    fn compile(&self, generated: &str, describe: fn(&ValidationError) -> String) -> Result<(naga::Module, ModuleInfo)> {
        let mut module = naga::front::wgsl::parse_str(&[&self.text, generated].concat())
            .map_err(|error| self.fault(error.labels().map(|(span, _)| span), error.message()))?;
        if let Some((handle, _)) = module.overrides.iter().next() {
            return Err(self
                .fault(
                    [module.overrides.get_span(handle)],
                    "nothing sets an override; use a const, or a parameter in the manifest",
                )
                .into());
        }
        let spans: Vec<_> =
            module.global_variables.iter().map(|(handle, _)| module.global_variables.get_span(handle)).collect();
        for (((_, variable), span), binding) in module.global_variables.iter_mut().zip(spans).zip(0..) {
            if matches!(variable.space, naga::AddressSpace::Private | naga::AddressSpace::WorkGroup) {
                continue;
            }
            if !self.built_in && self.part_of(span) == Some(0) {
                return Err(self
                    .fault([span], "a node's shader declares no bindings; list inputs and parameters in the manifest")
                    .into());
            }
            variable.binding = Some(naga::ResourceBinding { group: 0, binding });
        }
        let info =
            Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).map_err(|error| {
                let spans: Vec<_> = error.spans().map(|(span, _)| *span).collect();
                // Spans run from the enclosing function inwards.
                self.fault(spans.into_iter().rev(), &describe(error.as_inner()))
            })?;
        Ok((module, info))
    }

    fn part_of(&self, span: naga::Span) -> Option<usize> {
        let start = span.to_range()?.start;
        self.parts.iter().rposition(|(_, first)| *first <= start)
    }

    /// A fault at one of `spans`, preferring the shader's own file to its libraries.
    fn fault(&self, spans: impl IntoIterator<Item = naga::Span>, message: &str) -> Fault {
        let placed = spans.into_iter().filter_map(|span| Some((self.part_of(span)?, span.to_range()?.start)));
        match placed.min_by_key(|(part, _)| *part).map(|(part, offset)| (&self.parts[part], offset)) {
            // The libraries have no errors, so something in the user's file was left open.
            Some(((Some(_), first), _)) if !self.built_in && *first > 0 => Fault {
                file: self.parts[0].0.clone(),
                line: Some(self.text[..self.parts[1].1].lines().count() as u32),
                ..Fault::new("the file ends in the middle of something; a closing brace or semicolon may be missing")
            },
            Some(((Some(path), first), offset)) => {
                let line =
                    self.text.as_bytes()[*first..offset].iter().filter(|byte| **byte == b'\n').count() as u32 + 1;
                Fault { line: Some(line), ..Fault::in_file(path, message) }
            }
            _ => Fault {
                file: self.parts[0].0.clone(),
                ..Fault::new(format!(
                    "{message}; the shader must define `fn node(at: vec2i) -> f32` (`-> Outputs` for several outputs), \
                     and no name in the manifest may be a word that WGSL reserves"
                ))
            },
        }
    }
}

/// Each part is hashed with its length, so that moving bytes from one part to the next changes the hash.
fn hash_of(parts: [&[u8]; 3]) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    hasher.finalize()
}

fn find(name: &str) -> Result<(PathBuf, &'static str)> {
    let path = Path::new("shaders").join(name);
    let text = embedded::shader(name).ok_or_else(|| Fault::in_file(&path, "there is no such built-in shader"))?;
    Ok((path, text))
}
