//! What `scripts/fuzz` feeds to each parser, and a test of the cases that it found.
//!
//! A case is one or more files, each below a line `==> NAME <==`, as `tail -v` prints them. The first file is the one
//! that is read. Any error is acceptable; a panic, a hang or a failed assertion is a bug.

use std::fs;
use std::path::{Path, PathBuf};

use glam::Vec2;

use crate::base::text;
use crate::drawing::{Mode, Placement, Reading, Role, Sheet};
use crate::formats::frozen;
use crate::formats::read::SourceFile;
use crate::{Graph, Node, Result, World, cli};

/// Writes the files of `case` into `folder`, and returns the path of the first.
fn unpack(case: &[u8], folder: &Path) -> Option<PathBuf> {
    let find = |bytes: &[u8], mark: &[u8]| bytes.windows(mark.len()).position(|window| window == mark);
    let (mut rest, mut first) = (case, None);
    while let Some(named) = rest.strip_prefix(b"==> ") {
        let (name, body) = named.split_at(find(named, b" <==\n")?);
        let is_plain = name.iter().all(|letter| letter.is_ascii_alphanumeric() || b"._-".contains(letter));
        let (path, body) = (folder.join(str::from_utf8(name).ok().filter(|_| is_plain)?), &body[5..]);
        let end = find(body, b"\n==> ").unwrap_or(body.len());
        fs::write(&path, &body[..end]).ok()?;
        (rest, first) = (body.get(end + 1..).unwrap_or_default(), first.or(Some(path)));
    }
    first
}

/// A valid graph is still valid after saving, and saving it again changes nothing.
fn graph(file: &Path) -> Result<()> {
    let graph = Graph::load(file)?;
    let (checked, text) = (graph.check(), graph.to_text());
    if checked.is_ok() {
        fs::write(file, &text).expect("the folder is the case's own");
        let again = Graph::load(file).expect("a saved graph opens");
        again.check().expect("a saved graph stays valid");
        assert_eq!(again.to_text(), text);
    }
    checked
}

fn check_of(node: Node) -> Result<()> {
    Graph::new(World::new([1000.0; 2], 65)).add("it", node).check()
}

fn vars(file: &Path) -> Result<()> {
    let graph = Graph::load(file.with_file_name("graph.ron"))?;
    cli::read_vars(file, &graph)?.iter().take(4).try_for_each(|variant| variant.of(&graph)?.check())
}

fn heightmap(file: &Path) -> Result<()> {
    let file = SourceFile::read(file)?;
    if let Ok(levels) = frozen::read(&file) {
        assert!(
            levels
                .iter()
                .flat_map(|level| &level.planes)
                .all(|plane| is_complete_and_finite(plane.size, &plane.samples))
        );
    }
    let heights = file.decode(&Default::default())?;
    assert!(is_complete_and_finite(heights.raster.size, &heights.raster.samples));
    let cell_m = heights.georef.map(|georef| georef.cell_m(heights.raster.size)).or(heights.cell_m);
    assert!(cell_m.iter().flatten().all(|side| side.is_finite() && *side > 0.0), "cells of {cell_m:?}");
    Ok(())
}

fn is_complete_and_finite([width, height]: [u32; 2], samples: &[f32]) -> bool {
    samples.len() == width as usize * height as usize && samples.iter().all(|sample| sample.is_finite())
}

fn sketch(file: &Path) -> Result<()> {
    let file = SourceFile::read(file)?;
    let corners = [None; 4];
    let legend =
        Role::SKETCHED.iter().zip(0..).map(|(&(_, role), n)| (role, [1, 2, 4].map(|bit| 200 * (n & bit) / bit)));
    let (mode, legend) = (Mode::Strokes, legend.map(|(role, rgb)| (role, rgb.map(|part: u32| part as u8))));
    let reading = Reading { mode, corners, legend: legend.collect(), gap: 0.02, sensitivity: 0.5, paper: None };
    let placement = Placement { world: Vec2::splat(1e3), fit: "fit", centre: Vec2::ZERO, scale: 1.0, degrees: 0.0 };
    let sheet = Sheet::of(file.hash, &file.bytes()?, &reading, &[]).map_err(crate::Fault::new)?;
    assert!(sheet.lines.iter().flat_map(|line| &line.points).all(|point| point.is_finite()));
    assert_eq!(sheet.curves(&placement).len(), sheet.lines.iter().filter(|line| line.role.is_some()).count());
    Ok(())
}

/// Reads `case` with the `parser` of that name in `scripts/fuzz`. Returns `None` if the case contains no files.
pub fn run(parser: &str, case: &[u8]) -> Option<Result<()>> {
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let file = unpack(case, folder.path())?;
    Some(match parser {
        "graph" => graph(&file),
        "kind" => check_of(Node::new(file.to_string_lossy())),
        "formula" => text::read(&file).and_then(|text| check_of(Node::new("formula").param("expression", text))),
        "vars" => vars(&file),
        "ascii" | "raw" | "tiff" | "picture" | "mesh" => heightmap(&file),
        "shapes" => check_of(Node::new("import_shapes").param("path", &*file.to_string_lossy()).param("role", "road")),
        "svg" => sketch(&file),
        _ => panic!("there is no parser {parser}"),
    })
}

#[test]
fn every_case_that_once_failed_is_now_read_or_refused_in_good_time() {
    let cases = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz")).unwrap();
    for path in cases.map(|case| case.unwrap().path()) {
        let (name, started) = (path.file_name().unwrap().to_string_lossy(), std::time::Instant::now());
        println!("{name}");
        let outcome =
            run(name.split('-').next().unwrap(), &fs::read(&path).unwrap()).expect("the case contains a file");
        let faults = outcome.err().map(crate::Error::into_faults).unwrap_or_default();
        assert!(faults.iter().all(|fault| fault.kind() != crate::FaultKind::DecoderPanicked), "{name}");
        assert!(started.elapsed().as_secs() < 10, "{name}");
    }
}
