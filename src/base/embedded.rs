//! The example graphs, manifests and shaders that are compiled into the program.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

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

/// The folders that [`SOURCE_HASH`] leaves out, separated by spaces.
pub const UNHASHED_FOLDERS: &str = env!("CUESTA_UNHASHED_FOLDERS");

/// A hash of all the code that a result can depend on. `build.rs` leaves out the editor, the view and the command line.
pub static SOURCE_HASH: LazyLock<blake3::Hash> = LazyLock::new(|| {
    let mut hasher = blake3::Hasher::new();
    hasher.update(env!("CUESTA_SOURCE_HASH").as_bytes());
    // A debug build may have reloaded these shaders. One that a manifest names is already in its nodes' keys.
    let is_named = |path: &str| {
        below("nodes/").any(|(_, text)| text.contains(&format!("shader: {:?}", &path["shaders/".len()..])))
    };
    let is_hashed = |path: &str| !UNHASHED_FOLDERS.split(' ').any(|folder| Path::new(path).starts_with(folder));
    for (_, text) in below("shaders/").filter(|(path, _)| cfg!(debug_assertions) && is_hashed(path) && !is_named(path))
    {
        hasher.update(text.as_bytes());
    }
    hasher.finalize()
});
