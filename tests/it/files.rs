//! Import and export, against bytes made and read here.

use std::fs;
use std::io::Write;
use std::path::Path;

use cuesta::{BuildOptions, Graph, Node, Report};
use tempfile::TempDir;

use crate::support::*;

fn png_file(size: [u32; 2], colour: png::ColorType, depth: png::BitDepth, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size[0], size[1]);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.set_source_gamma(png::ScaledFloat::new(0.45));
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

fn imported(node: Node, size: [f64; 2], resolution: u32) -> Map {
    evaluate(&graph(size, resolution, [("in", node)]), "in")
}

fn export(graph: &mut Graph, folder: &TempDir, node: Node) -> Report {
    graph.add("out", node);
    with_engine(|engine| engine.build(graph, &BuildOptions::new(folder.path()), &Default::default())).unwrap()
}

fn export_to(path: &str, source: &str) -> Node {
    Node::new("export").input("field", source).param("path", path)
}

fn words(path: &Path) -> Vec<u16> {
    fs::read(path).unwrap().as_chunks().0.iter().copied().map(u16::from_le_bytes).collect()
}

#[test]
fn each_format_reads_with_its_corners_in_place() {
    use png::{BitDepth::*, ColorType::*};
    let folder = folder();
    let levels: Vec<u8> = (0..15).map(|index| index * 17).collect();
    let wide =
        |bytes: fn(u16) -> [u8; 2]| levels.iter().flat_map(|&level| bytes(u16::from(level) * 257)).collect::<Vec<_>>();
    let files = [
        ("a.png", png_file([5, 3], Grayscale, Eight, &levels)),
        ("b.PNG", png_file([5, 3], Grayscale, Sixteen, &wide(u16::to_be_bytes))),
        (
            "c.png",
            png_file(
                [5, 3],
                Rgba,
                Eight,
                &levels.iter().flat_map(|&level| [level, level, level, 9]).collect::<Vec<_>>(),
            ),
        ),
        ("d.r16", wide(u16::to_le_bytes)),
        ("e.r32", levels.iter().flat_map(|&level| (f32::from(level) / 255.0).to_le_bytes()).collect()),
    ];
    let expected = Map::from_fn(5, 3, |x, y| f32::from(levels[y * 5 + x]) - 55.0);
    for (name, bytes) in files {
        let node = import(&write(&folder, name, bytes)).param("size", (5, 3)).param("range", (-55, 200));
        assert!(imported(node, [40.0, 20.0], 5).greatest_difference(&expected) < 1e-4, "{name}");
    }
    assert!((imported(import(&folder.path().join("a.png")), [40.0, 20.0], 5).max() - 238.0 / 0.255).abs() < 1e-3);
}

#[test]
fn an_srtm_tile_keeps_its_metres_and_has_its_voids_filled_zipped_or_not() {
    let folder = folder();
    let plane = Map::from_fn(41, 41, |x, y| 3.0 * x as f32 - 2.0 * y as f32);
    let sample = |(x, y)| if (10..22).contains(&x) && (15..30).contains(&y) { i16::MIN } else { plane.at(x, y) as i16 };
    let bytes: Vec<u8> = plane.points().flat_map(|point| sample(point).to_be_bytes()).collect();
    let mut zipped = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zipped.start_file("N59E010.hgt", zip::write::SimpleFileOptions::default()).unwrap();
    zipped.write_all(&bytes).unwrap();
    for path in [
        write(&folder, "N59E010.hgt", &bytes),
        write(&folder, "N59E010.hgt.zip", zipped.finish().unwrap().into_inner()),
    ] {
        assert!(imported(import(&path), [400.0; 2], 41).greatest_difference(&plane) < 1.0);
        // At 59.5° north a degree is 56.5 km from west to east, and 111.1 km from north to south.
        let to_scale = imported(import(&path).param("fit", "true_scale"), [2000.0; 2], 3);
        assert!((to_scale.at(2, 0) - to_scale.at(0, 0) - 120.0 * 2.0 / 56.5).abs() < 0.3, "{to_scale:?}");
        assert!((to_scale.at(2, 0) - to_scale.at(2, 2) - 80.0 * 2.0 / 111.1).abs() < 0.3, "{to_scale:?}");
    }
}

#[test]
fn resampling_is_smooth_when_enlarging_and_does_not_alias_when_shrinking() {
    let folder = folder();
    let wave = |x: f32, y: f32| 100.0 * (x * 5.0).sin() * (y * 4.0).cos();
    let coarse = Map::from_fn(40, 23, |x, y| wave(x as f32 / 39.0, y as f32 / 22.0));
    let enlarged = imported(coarse.import(&folder, "coarse"), [100.0; 2], 151);
    assert!(
        enlarged.greatest_difference(&Map::from_fn(151, 151, |x, y| wave(x as f32 / 150.0, y as f32 / 150.0))) < 0.5
    );
    let stripes = Map::from_fn(300, 300, |x, y| y as f32 + 50.0 * (x % 2) as f32 - 25.0);
    let shrunk = imported(stripes.import(&folder, "stripes"), [100.0; 2], 18);
    assert!(
        shrunk
            .points()
            .filter(|(x, _)| (2..16).contains(x))
            .all(|(x, y)| (shrunk.at(x, y) - y as f32 * 299.0 / 17.0).abs() < 0.5)
    );
}

#[test]
fn fit_and_fill_keep_the_proportions() {
    let folder = folder();
    let wide = Map::from_fn(21, 11, |x, y| (x + 100 * y) as f32).import(&folder, "wide");
    let fitted = imported(wide.clone().param("fit", "fit"), [200.0; 2], 21);
    assert_eq!([fitted.at(0, 0), fitted.at(3, 7), fitted.at(20, 20)], [0.0, 203.0, 1020.0]);
    let filled = imported(wide.param("fit", "fill"), [200.0; 2], 11);
    assert_eq!([filled.at(0, 0), filled.at(10, 10)], [5.0, 1015.0]);
}

#[test]
fn exports_hold_the_right_bytes_and_read_back_through_their_sidecars() {
    let folder = folder();
    let land = Map::from_fn(1024, 4, |x, y| x as f32 - 100.0 + 0.25 * y as f32);
    let mut graph = graph([1023.0, 3.0], 1024, [("land", land.import(&folder, "land"))]);
    for name in ["h.png", "deep/h.r16", "h.r32"] {
        assert_eq!(export(&mut graph, &folder, export_to(name, "land")).warnings, [""; 0]);
        let back = imported(import(&folder.path().join(name)), [1023.0, 3.0], 1024);
        assert!(
            back.greatest_difference(&land) <= if name == "h.r32" { 0.0 } else { 1023.75 / 65535.0 / 1.9 },
            "{name}"
        );
    }
    let expected: Vec<u16> =
        land.values.iter().map(|&height| (f64::from(height + 100.0) / 1023.75 * 65535.0).round() as u16).collect();
    assert_eq!(words(&folder.path().join("deep/h.r16")), expected);
    assert_eq!(fs::read(folder.path().join("h.r32")).unwrap(), fs::read(folder.path().join("land.r32")).unwrap());
    let mut picture =
        png::Decoder::new(std::io::Cursor::new(fs::read(folder.path().join("h.png")).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; 8192];
    picture.next_frame(&mut pixels).unwrap();
    assert_eq!(pixels, expected.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>());
    let sidecar: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.path().join("h.png.json")).unwrap()).unwrap();
    let facts = serde_json::json!([sidecar["width"], sidecar["height"], sidecar["cell"], sidecar["range"]]);
    assert_eq!(facts, serde_json::json!([1024, 4, 1.0, [-100.0, 923.75]]));
}

#[test]
fn an_export_returns_to_its_own_world_unmoved_although_the_short_side_is_no_whole_number_of_cells() {
    let folder = folder();
    let mut graph = graph([1000.0, 600.0], 33, [("land", Node::new("noise").param("wavelength", 300))]);
    export(&mut graph, &folder, export_to("h.r32", "land"));
    assert_eq!(imported(import(&folder.path().join("h.r32")), [1000.0, 600.0], 33), evaluate(&graph, "land"));
}

#[test]
fn one_side_in_a_sidecar_is_enough_and_the_lowest_float_is_a_void() {
    let folder = folder();
    write(&folder, "a.r32.json", r#"{"width": 9.0, "made_by": "another tool", "bits": "many"}"#);
    let land = Map::from_fn(9, 4, |x, y| if (x, y) == (4, 2) { f32::MIN } else { x as f32 });
    let path = write(&folder, "a.r32", bytemuck::cast_slice::<f32, u8>(&land.values));
    assert_eq!(imported(import(&path), [80.0, 30.0], 9), Map::from_fn(9, 4, |x, _| x as f32));
}

#[test]
fn a_mask_is_not_stretched_and_clipping_is_reported() {
    let folder = folder();
    let half = Node::new("height_mask").input("height", "land").param("range", (7, 900));
    let nodes = [
        ("land", Node::new("constant").param("value", 7)),
        ("half", half),
        ("soft", Node::new("blur").input("field", "half")),
    ];
    let mut graph = graph([10.0; 2], 2, nodes);
    export(&mut graph, &folder, export_to("m.r16", "soft"));
    assert_eq!(words(&folder.path().join("m.r16")), [32768; 4]);
    let report = export(&mut graph, &folder, export_to("c.r16", "land").param("range", (0, 5)));
    assert_mentions(&report.warnings[0], &["4 samples (100.00%)", "clipped"]);
    assert_eq!(words(&folder.path().join("c.r16")), [65535; 4]);
    export(&mut graph, &folder, export_to("flat.png", "land"));
    assert_eq!(imported(import(&folder.path().join("flat.png")), [10.0; 2], 2).values, [7.0; 4]);
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let folder = folder();
    let good = png_file(
        [64, 64],
        png::ColorType::Grayscale,
        png::BitDepth::Eight,
        &(0..4096u32).map(|n| (n * n / 7) as u8).collect::<Vec<_>>(),
    );
    let header_only = |width, height| {
        let mut bytes = Vec::new();
        drop(png::Encoder::new(&mut bytes, width, height).write_header().unwrap());
        bytes
    };
    write(&folder, "lying.r16.json", r#"{"width": 9, "height": 9}"#);
    write(&folder, "side.r16.json", "{");
    write(&folder, "slip.r16.json", r#"{"rnage": [0, 9]}"#);
    write(&folder, "vast.r32.json", r#"{"range": [0, 1e39]}"#);
    write(&folder, "long.r16.json", r#"{"width": 40000}"#);
    let cases = [
        ("cut.png", good[..good.len() / 2].to_vec(), "cut short"),
        ("wide.png", header_only(40_000, 1), "32769"),
        ("bomb.png", header_only(30_000, 30_000), "too short"),
        ("text.png", b"not a picture at all".to_vec(), "damaged"),
        ("empty.r32", vec![], "empty"),
        ("odd.r16", vec![0; 30], "set `size`"),
        ("lying.r16", vec![0; 32], "162 bytes"),
        ("side.r16", vec![0; 32], "sidecar"),
        ("void.r32", f32::NAN.to_le_bytes().repeat(4), "void"),
        ("cut.hgt", vec![0; 1000], "SRTM"),
        ("round.hgt", vec![0; 1 << 19], "cut short"),
        ("slip.r16", vec![0; 32], "did you mean \"range\""),
        ("vast.r32", vec![0; 4], "1e12"),
        ("long.r16", vec![0; 32], "32769"),
        ("cut.hgt.zip", b"PK\x03\x04 and no more".to_vec(), "zip"),
        ("other.abc", vec![1; 8], "unknown format"),
    ];
    for (name, bytes, cause) in cases {
        let graph = graph([10.0; 2], 5, [("in", import(&write(&folder, name, bytes)))]);
        assert_mentions(
            &with_engine(|engine| engine.evaluate(&graph, "in")).unwrap_err().to_string(),
            &["node \"in\"", name, cause],
        );
    }
}
