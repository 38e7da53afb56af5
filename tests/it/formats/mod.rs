//! Files in and out, against other people's programs: GDAL, OpenEXR's own tools and the Khronos validator.

mod brought;
mod engines;
mod export;
mod import;
pub mod mesh;
mod mesh_import;
mod oracle;
mod raw;
mod real_land;
mod samples;
mod sidecars;

use std::fs;
use std::path::Path;
use std::process::Command;

use assert_cmd::prelude::*;

use cuesta::{BuildOptions, Graph, Node, Report};
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::support::*;

/// Smooth land with a raised L whose corner is in the south-west, so that any mirroring or turning shows.
fn marked(width: usize, height: usize) -> Map {
    Map::from_fn(width, height, |x, y| {
        let (east, south) = (x as f32 / (width - 1) as f32, y as f32 / (height - 1) as f32);
        let is_marked = ((0.1..0.25).contains(&east) && (0.15..0.85).contains(&south))
            || ((0.1..0.6).contains(&east) && (0.65..0.85).contains(&south));
        (300.0 + 200.0 * east - 420.0 * south + 40.0 * (7.0 * east).sin() * (5.0 * south).cos()).round()
            + 150.0 * f32::from(is_marked)
    })
}

/// The output of a program that must succeed.
pub fn tool(folder: &TempDir, line: &str) -> String {
    let mut words = line.split(' ');
    let output = Command::new(words.next().unwrap()).args(words).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("{line}: {error}; `scripts/setup --tests` installs it"));
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn inspect(folder: &TempDir, arguments: &str) -> Json {
    serde_json::from_str(&cuesta(folder, &format!("inspect --json {arguments}"), 0).0).unwrap()
}

/// A file as Cuesta reads it, through `cuesta convert`.
fn converted(folder: &TempDir, arguments: &str) -> Map {
    cuesta(folder, &format!("convert {arguments} converted.r32"), 0);
    let values = floats(&fs::read(folder.path().join("converted.r32")).unwrap());
    let sidecar: Json = serde_json::from_slice(&fs::read(folder.path().join("converted.r32.json")).unwrap()).unwrap();
    let width = sidecar["width"].as_u64().unwrap() as usize;
    Map { width, height: values.len() / width, values }
}

pub fn gdal_info(folder: &TempDir, name: &str) -> Json {
    serde_json::from_str(&tool(folder, &format!("gdalinfo -json {name}"))).unwrap()
}

/// The bands of a file as GDAL reads them.
pub fn gdal_read(folder: &TempDir, arguments: &str) -> Vec<Map> {
    tool(folder, &format!("gdal_translate -q -of ENVI -ot Float32 -co INTERLEAVE=BSQ {arguments} gdal.bin"));
    let header = fs::read_to_string(folder.path().join("gdal.hdr")).unwrap();
    let side = |name: &str| {
        header.lines().find_map(|line| line.strip_prefix(name)?.split('=').nth(1)?.trim().parse().ok()).unwrap()
    };
    let (width, height, values): (usize, usize, _) =
        (side("samples"), side("lines"), floats(&fs::read(folder.path().join("gdal.bin")).unwrap()));
    values.chunks(width * height).map(|band| Map { width, height, values: band.to_vec() }).collect()
}

/// Writes `name.vrt`, by which GDAL reads little-endian samples of a type from `offset` on.
fn describe_raw(folder: &TempDir, name: &str, [width, height]: [usize; 2], kind: &str, offset: usize) -> String {
    let source = format!(
        "<SourceFilename relativeToVRT=\"0\">{name}</SourceFilename><ImageOffset>{offset}</ImageOffset><ByteOrder>LSB</ByteOrder>"
    );
    let band =
        format!("<VRTRasterBand dataType=\"{kind}\" band=\"1\" subClass=\"VRTRawRasterBand\">{source}</VRTRasterBand>");
    write(
        folder,
        &format!("{name}.vrt"),
        format!("<VRTDataset rasterXSize=\"{width}\" rasterYSize=\"{height}\">{band}</VRTDataset>"),
    );
    format!("{name}.vrt")
}

/// Has GDAL write `map` as `name`.
fn gdal_write(folder: &TempDir, map: &Map, name: &str, options: &str) {
    write(folder, "plain.bin", bytemuck::cast_slice::<f32, u8>(&map.values));
    let plain = describe_raw(folder, "plain.bin", [map.width, map.height], "Float32", 0);
    tool(folder, &format!("gdal_translate -q {options} {plain} {name}"));
}

/// The channels of a float EXR, in order of name. OpenEXR's own tool unpacks it to one plain tile, which ends the file.
fn exr_read(folder: &TempDir, name: &str, [width, height]: [usize; 2]) -> Vec<Map> {
    let header = tool(folder, &format!("exrheader {name}"));
    assert_mentions(&header, &[&format!("(0 0) - ({} {})", width - 1, height - 1)]);
    tool(folder, &format!("exrmaketiled -o -t {width} {height} -z none {name} tile.exr"));
    let (bytes, count) =
        (fs::read(folder.path().join("tile.exr")).unwrap(), header.matches("32-bit floating-point").count());
    let values = floats(&bytes[bytes.len() - 4 * width * height * count..]);
    (0..count).map(|channel| Map::from_fn(width, height, |x, y| values[(y * count + channel) * width + x])).collect()
}

/// Builds into `out` within the folder.
fn build(folder: &TempDir, graph: &Graph) -> Report {
    with_engine(|engine| engine.build(graph, &BuildOptions::new(folder.path().join("out")), &Default::default()))
        .unwrap()
}

fn export(source: &str, path: &str) -> Node {
    Node::new("export").input("field", source).param("path", path)
}

#[track_caller]
fn assert_within(found: &Map, expected: &Map, slack: f32, context: &str) {
    let difference = found.greatest_difference(expected);
    assert!(difference <= slack, "{context}: off by {difference}, past {slack}");
}

fn mapped(map: &Map, change: impl Fn(f32) -> f32) -> Map {
    Map::from_fn(map.width, map.height, |x, y| change(map.at(x, y)))
}

fn upside_down(map: &Map) -> Map {
    Map::from_fn(map.width, map.height, |x, y| map.at(x, map.height - 1 - y))
}

fn words(map: &Map, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    map.values.iter().flat_map(|value| bytes(*value as u16)).collect()
}

fn number(json: &Json) -> f64 {
    json.as_f64().unwrap_or_else(|| panic!("{json} is no number"))
}

fn path(folder: &TempDir, name: &str) -> Node {
    import(&folder.path().join(Path::new(name)))
}
