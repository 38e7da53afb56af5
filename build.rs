//! Embeds the example graphs, the editor's pictures, manifests, shaders and Windows icon, and hashes the engine's source
//! for cache keys.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// No result depends on these folders, so editing them invalidates no cache. A manifest is hashed into its own nodes' keys.
const UNHASHED_FOLDERS: [&str; 11] = [
    "graphs",
    "nodes",
    "shaders/view",
    "src/bin",
    "src/capture",
    "src/checks",
    "src/cli",
    "src/editor",
    "src/planet",
    "src/still",
    "src/view",
];

/// Every file below `folder`, sorted so that the hash does not depend on the file system.
fn files_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(files_below(&path)?);
        } else if path
            .extension()
            .is_some_and(|end| ["rs", "ron", "wgsl", "svg", "jpg"].iter().any(|known| end == *known))
        {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// An expression for the file `name`, which still holds when the project's folder has moved.
fn found(name: &str) -> String {
    format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {name:?})")
}

/// Gives the programs their icon in Windows Explorer. A program that uses the library gets nothing.
fn add_windows_icon() -> io::Result<()> {
    println!("cargo::rerun-if-changed=packaging/cuesta.ico");
    let mut resource = winresource::WindowsResource::new();
    resource.set_icon("packaging/cuesta.ico").set("ProductName", "Cuesta").set("FileDescription", "Cuesta");
    ["cuesta", "cuesta-editor"].into_iter().try_for_each(|program| resource.compile_for(program))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    if env::var_os("CARGO_CFG_WINDOWS").is_some()
        && env::var_os("CARGO_FEATURE_EDITOR").is_some()
        && let Err(error) = add_windows_icon()
    {
        println!("cargo::warning=the programs get no icon, because the resource compiler failed: {error}");
    }
    let mut hasher = blake3::Hasher::new();
    let mut table = String::from("&[\n");
    for folder in ["graphs", "nodes", "shaders", "src"] {
        println!("cargo::rerun-if-changed={folder}");
        for path in files_below(&root.join(folder))? {
            let name = path.strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
            if !UNHASHED_FOLDERS.iter().any(|folder| Path::new(&name).starts_with(folder)) {
                hasher.update(name.as_bytes()).update(&fs::read(&path)?);
            }
            if folder != "src" {
                writeln!(table, "({name:?}, include_str!({})),", found(&name))?;
            }
        }
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("embedded.rs"), table + "]")?;
    let mut pictures = String::from("&[\n");
    for folder in ["docs/gallery", "docs/nodes", "docs/presets"] {
        println!("cargo::rerun-if-changed={folder}");
        for path in files_below(&root.join(folder))? {
            let name = path.strip_prefix(root.join("docs"))?.with_extension("").to_string_lossy().replace('\\', "/");
            writeln!(pictures, "({name:?}, include_bytes!({})),", found(&format!("docs/{name}.jpg")))?;
        }
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("pictures.rs"), pictures + "]")?;
    // Another version of a decoder or of the shader compiler may give other results.
    println!("cargo::rerun-if-changed=Cargo.lock");
    hasher.update(&fs::read(root.join("Cargo.lock")).unwrap_or_default());
    println!("cargo::rustc-env=CUESTA_UNHASHED_FOLDERS={}", UNHASHED_FOLDERS.join(" "));
    println!("cargo::rustc-env=CUESTA_SOURCE_HASH={}", hasher.finalize());
    Ok(())
}
