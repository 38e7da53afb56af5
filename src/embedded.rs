//! The example graphs, manifests and shaders that are compiled into the program.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use crate::{Result, formats};

static COMPILED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// A debug build takes the files from the checkout named by `CUESTA_SOURCE`, if that is set,
/// so that a shader can be tuned without compiling Rust.
static FILES: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    let checkout = std::env::var_os("CUESTA_SOURCE").filter(|_| cfg!(debug_assertions));
    let reload = |name| std::fs::read_to_string(Path::new(checkout.as_ref()?).join(name)).ok();
    COMPILED.iter().map(|&(name, text)| (name, reload(name).map_or(text, |fresh| fresh.leak()))).collect()
});

/// The path and text of every embedded file whose path starts with `prefix`.
pub fn below(prefix: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.iter().copied().filter(move |(name, _)| name.starts_with(prefix))
}

/// The text of a shader, by its path below `shaders/`.
pub fn shader(name: &str) -> Option<&'static str> {
    static SHADERS: LazyLock<HashMap<&str, &str>> =
        LazyLock::new(|| below("shaders/").map(|(path, text)| (&path["shaders/".len()..], text)).collect());
    SHADERS.get(name).copied()
}

/// The name and text of each example graph.
pub fn examples() -> impl Iterator<Item = (&'static str, &'static str)> {
    below("graphs/").filter_map(|(path, text)| Some((path.strip_prefix("graphs/")?.strip_suffix(".ron")?, text)))
}

/// Writes the pictures that an example's `text` names beside its `file`. One that is there already is left alone.
pub fn write_art(text: &str, file: &Path) -> Result<()> {
    let named = below("graphs/art/")
        .map(|(path, picture)| (&path["graphs/".len()..], picture))
        .filter(|(name, _)| text.contains(name));
    let (folder, _) = formats::Gate::default().beside(file)?;
    let mut missing = named.filter(|(name, _)| !file.with_file_name(name).exists());
    missing
        .try_for_each(|(name, picture)| folder.write(name.as_ref(), |out| out.write_all(picture.as_bytes())).map(drop))
}

/// Stands for all the code that a result can depend on.
pub static SOURCE_HASH: LazyLock<blake3::Hash> = LazyLock::new(|| {
    let mut hasher = blake3::Hasher::new();
    hasher.update(env!("CUESTA_SOURCE_HASH").as_bytes());
    // These may have been reloaded. A manifest and the shader that it names are in their own nodes' keys.
    let is_named = |path: &str| {
        below("nodes/").any(|(_, text)| text.contains(&format!("shader: {:?}", &path["shaders/".len()..])))
    };
    for (_, text) in
        below("shaders/").filter(|(path, _)| cfg!(debug_assertions) && !path.contains("/view/") && !is_named(path))
    {
        hasher.update(text.as_bytes());
    }
    hasher.finalize()
});
