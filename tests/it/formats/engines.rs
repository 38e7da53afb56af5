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
    let roughness = gdal_read(&folder, "out/godot/color.png").remove(3);
    assert_eq!([roughness.min(), roughness.max()], [128.0; 2]);
}

/// Builds a plane that rises by a quarter to the east and an eighth to the north, in `tiles` unless that is one.
fn plane_for(folder: &TempDir, engine: &str, size_m: [f64; 2], tiles: [u32; 2], samples: u32) {
    let _ = fs::remove_dir_all(folder.path().join("out"));
    let land = Node::new("formula").param("expression", "x / 4.0 + y / 8.0");
    let node = Node::new(format!("export_{engine}")).input("height", "land").param("size", samples);
    let options = BuildOptions::new(folder.path().join("out"));
    let options = if tiles == [1; 2] { options } else { options.tiles(tiles[0], tiles[1]) };
    let graph = graph(size_m, 33, [("land", land), ("it", node)]);
    with_engine(|engine| engine.build(&graph, &options, &Default::default())).unwrap();
}

#[test]
fn unreal_tiles_side_by_side_make_a_legal_landscape_with_no_doubled_row() {
    let folder = folder();
    for tiles in [[2, 2], [3, 2], [5, 1]] {
        plane_for(&folder, "unreal", [3000.0, 2000.0], tiles, 127);
        let get = |line, label| setting(&folder, "unreal", line, label);
        let read = |x, y| gdal_read(&folder, &format!("out/unreal/height_x{x}_y{y}.png")).remove(0);
        let set: Vec<Vec<_>> = (0..tiles[1]).map(|y| (0..tiles[0]).map(|x| read(x, y)).collect()).collect();
        let (width, height) = (set[0][0].width, set[0][0].height);
        assert!(set.iter().flatten().all(|tile| (tile.width, tile.height) == (width, height)));
        let total = [width * tiles[0] as usize, height * tiles[1] as usize];
        let (quads, sections) = (get("Section Size", ": "), get("Section Size", "Component: "));
        assert!([7.0, 15.0, 31.0, 63.0, 127.0, 255.0].contains(&quads) && [1.0, 2.0].contains(&sections));
        for (label, total) in [": ", " x "].into_iter().zip(total) {
            assert_eq!(get("Number of Components", label) * quads * sections + 1.0, total as f32);
            assert_eq!(get("Overall Resolution", label), total as f32);
        }
        let (z, scale) = (get("Location Z", ": "), ["X = ", "Y = ", "Z = "].map(|label| get("Scale", label)));
        let level = |x: usize, y: usize| set[y / height][x / width].at(x % width, y % height);
        let found = Map::from_fn(total[0], total[1], |x, y| (z + (level(x, y) - 32768.0) / 128.0 * scale[2]) / 100.0);
        let plane = |x: usize, y: usize| {
            (x as f32 * scale[0] / 100.0 - 1500.0) / 4.0 + (1000.0 - y as f32 * scale[1] / 100.0) / 8.0
        };
        // A doubled row or column would be off by more than 0.9 m.
        assert_within(&found, &Map::from_fn(total[0], total[1], plane), 0.4, &format!("{tiles:?}"));
    }
}

/// Terrain3D 1.0.2 takes whole metres within 8192, and puts an image in the region that holds that position.
#[test]
fn terrain3d_puts_each_tile_in_its_own_regions_around_the_origin() {
    let folder = folder();
    let cases = [
        ([1000.0, 1000.0], [1, 1], 256),
        ([3000.0, 2000.0], [3, 2], 256),
        ([40_000.0, 40_000.0], [1, 1], 256),
        ([40_000.0, 20_000.0], [2, 1], 256),
        ([34_000.0, 2000.0], [17, 1], 256),
        ([30.0, 30.0], [1, 1], 512),
        ([9000.0, 40.0], [1, 1], 8192),
    ];
    for (size_m, tiles, samples) in cases.into_iter().take(quick_or_full(3, cases.len())) {
        plane_for(&folder, "godot", size_m, tiles, samples);
        let text = fs::read_to_string(folder.path().join("out/godot/settings.txt")).unwrap();
        let get = |line, label| setting(&folder, "godot", line, label);
        let (region, spacing) = (get("Region Size", ": "), get("Vertex Spacing", ": "));
        let at_import = if text.contains("for the import") { get("Vertex Spacing", "but ") } else { spacing };
        assert!([spacing, at_import].iter().all(|metres| (0.25..=100.0).contains(metres)), "{text}");
        let (size, centre) = (
            ["of ", " x "].map(|label| get("Height File", label)),
            ["X = ", "Z = "].map(|label| get("The world", label)),
        );
        assert!(
            centre[0].abs() <= spacing * (region / 2.0 + 1.0)
                && (size_m[0] < 64.0 || tiles[0] > 8 || centre[0].abs() <= spacing),
            "{text}"
        );
        for (x, y) in (0..tiles[0]).flat_map(|x| (0..tiles[1]).map(move |y| (x, y))) {
            let name = if tiles == [1; 2] { "height.exr".to_owned() } else { format!("height_x{x}_y{y}.exr") };
            let line = if tiles == [1; 2] { "Import Position".to_owned() } else { format!("  {name}") };
            let position = [": ", ", "].map(|label| setting(&folder, "godot", &line, label));
            let corner = [0, 1].map(|axis| {
                let (metres, reach) = (position[axis], 16.0 * region);
                assert!(metres.fract() == 0.0 && metres.abs() <= 8192.0 && size[axis] % region == 0.0, "{text}");
                assert!(metres / at_import >= -reach && metres / at_import + size[axis] <= reach, "{text}");
                (metres / at_import / region).floor() * region * spacing - centre[axis]
            });
            let heights = exr_read(&folder, &format!("out/godot/{name}"), size.map(|side| side as usize)).remove(2);
            let expected = (corner[0] + 9.0 * spacing) / 4.0 - (corner[1] + 9.0 * spacing) / 8.0;
            assert!((heights.at(9, 9) - expected).abs() < spacing / 50.0, "{name} in {text}");
        }
    }
}
