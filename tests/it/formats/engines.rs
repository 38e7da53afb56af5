//! The engines' files, turned back into metres by each engine's own formula and the numbers in `settings.txt`.

use super::export::{add_layers, assert_total_255};
use super::*;

/// The number that follows `label` on the line that begins with `line`.
fn setting(folder: &TempDir, engine: &str, line: &str, label: &str) -> f32 {
    let text = fs::read_to_string(folder.path().join(format!("out/{engine}/settings.txt"))).unwrap();
    let rest = text.lines().find_map(|found| found.strip_prefix(line)).unwrap_or_else(|| panic!("{line} in {text}"));
    rest.split_once(label).unwrap().1.split([',', ';', ' ']).next().unwrap().parse().unwrap()
}

/// The ground by shares of the way east and south: a tilted plane with an L-shaped ridge, smooth enough to resample.
fn ground(east: f32, south: f32) -> f32 {
    let arms = [
        (east - 0.2).hypot((south - 0.75).max(0.2 - south).max(0.0)),
        (south - 0.75).hypot((east - 0.6).max(0.2 - east).max(0.0)),
    ];
    let [upright, foot] = arms.map(|away| (-(away / 0.1).powi(2)).exp());
    300.0 + 200.0 * east - 420.0 * south + 150.0 * (upright + foot - upright * foot)
}

fn sampled(width: usize, height: usize) -> Map {
    Map::from_fn(width, height, |x, y| ground(x as f32 / (width - 1) as f32, y as f32 / (height - 1) as f32))
}

/// Builds a world of 2,520 by 1,400 m with five layers.
fn built(folder: &TempDir, engine: &str, size: u32) -> Report {
    let node =
        Node::new(format!("export_{engine}")).input("height", "land").input("weights", "layers").param("size", size);
    let mut graph = after_import(&sampled(253, 141), folder, node.input("color", "layers"));
    graph.world_mut().sea_level = Some(12.5);
    add_layers(&mut graph, 4);
    build(folder, &graph)
}

/// The plane rises to the north, so its normal leans south; the ridge's west side faces west.
fn assert_normals(folder: &TempDir, engine: &str, is_green_up: bool) {
    let bands = gdal_read(folder, &format!("out/{engine}/normals.png"));
    let (x, y) = (bands[0].width, bands[0].height);
    assert!(bands[0].at(x / 8, y / 4) < 100.0 && (bands[1].at(x * 9 / 10, y / 10) < 128.0) == is_green_up);
}

#[test]
fn unreal_gets_true_centimetres_and_whole_components() {
    let folder = folder();
    let report = built(&folder, "unreal", 253);
    let (levels, get) =
        (gdal_read(&folder, "out/unreal/height.png").remove(0), |line, label| setting(&folder, "unreal", line, label));
    let (z, scale) = (get("Location Z", ": "), get("Scale", "Z = "));
    assert_within(
        &mapped(&levels, |level| (z + (level - 32768.0) / 128.0 * scale) / 100.0),
        &sampled(253, 127),
        0.5,
        "heights",
    );
    assert!(
        (get("Scale", "X = ") * 252.0 - 252_000.0).abs() < 0.1
            && (get("Scale", "Y = ") * 126.0 - 140_000.0).abs() < 0.1
    );
    assert_eq!((get("Sea level", "= "), levels.max()), (1250.0, 65535.0));
    assert_mentions(&report.notes.concat(), &["Number of Components: 2 x 1", "63 x 63", "layer-3, Grass"]);
    let names = ["layer-0", "layer-1", "layer-2", "layer-3", "Grass"];
    let layers = names.map(|name| gdal_read(&folder, &format!("out/unreal/weights/{name}.png")).remove(0));
    assert_total_255(&layers);
    assert!(layers[0].at(252, 0) > 200.0 && layers[4].at(0, 126) > 200.0);
    assert_normals(&folder, "unreal", false);
}

#[test]
fn unity_gets_a_square_from_the_south_with_no_repeated_edge() {
    let folder = folder();
    built(&folder, "unity", 129);
    let levels = gdal_read(&folder, &describe_raw(&folder, "out/unity/height.raw", [129, 129], "UInt16", 0)).remove(0);
    let get = |line, label| setting(&folder, "unity", line, label);
    let metres = mapped(&levels, |level| get("Position", "Y = ") + level / 65536.0 * get("Terrain Size", "Y = "));
    assert_within(&upside_down(&metres), &sampled(129, 129), 2.0, "heights");
    assert_eq!(
        [get("Terrain Size", "X = "), get("Terrain Size", "Z = "), get("Sea level", "= ")],
        [2520.0, 1400.0, 12.5]
    );
    assert!(
        (0..129)
            .all(|along| levels.at(along, 128) != levels.at(along, 127)
                && levels.at(128, along) != levels.at(127, along))
    );
    assert_within(&converted(&folder, "out/unity/height.raw"), &upside_down(&metres), 1e-3, "by its sidecar");
    let layers: Vec<_> =
        (0..2).flat_map(|number| gdal_read(&folder, &format!("out/unity/splat_{number}.png"))).collect();
    assert_total_255(&layers);
    assert!((layers.len(), layers[0].width) == (8, 128) && layers[0].at(127, 0) > 200.0);
    assert_normals(&folder, "unity", true);

    let slope = Map::from_fn(32, 32, |x, y| (x + 2 * y) as f32);
    build(&folder, &after_import(&slope, &folder, Node::new("export_unity").input("height", "land")));
    let levels = gdal_read(&folder, &describe_raw(&folder, "out/unity/height.raw", [33, 33], "UInt16", 0)).remove(0);
    assert_within(
        &levels,
        &Map::from_fn(33, 33, |x, y| (x + 2 * (32 - y)) as f32 * 65535.0 / 96.0),
        2.0,
        "a slope of 32 x 32",
    );
}

#[test]
fn godot_gets_metres_in_whole_regions_and_a_control_map() {
    let folder = folder();
    built(&folder, "godot", 256);
    let (heights, spacing) =
        (exr_read(&folder, "out/godot/height.exr", [256, 256]), setting(&folder, "godot", "Vertex Spacing", ": "));
    let expected =
        Map::from_fn(256, 256, |x, y| ground(x as f32 * spacing / 2520.0, (y as f32 * spacing / 1400.0).min(1.0)));
    assert_eq!(heights.len(), 3);
    assert_within(&heights[2], &expected, 1.5, "heights");
    let control = exr_read(&folder, "out/godot/control.exr", [256, 256]).remove(2);
    let layers = ["layer-0", "layer-1", "layer-2", "layer-3", "Grass"]
        .map(|name| gdal_read(&folder, &format!("out/godot/weights/{name}.png")).remove(0));
    for (x, y) in control.points() {
        let word = control.at(x, y).to_bits() as usize;
        let [base, overlay] = [word >> 27, word >> 22 & 31].map(|layer| layers[layer].at(x, y));
        let blend = if word >> 27 == word >> 22 & 31 { 0.0 } else { 255.0 * overlay / (base + overlay) };
        assert!(
            layers.iter().all(|layer| layer.at(x, y) <= base)
                && ((word >> 14 & 255) as f32 - blend).abs() <= 0.51
                && word & 0x3fff == 0
        );
    }
    assert_normals(&folder, "godot", true);
}
