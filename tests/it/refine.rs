//! `refine`: what it keeps, what it adds, and how near that is to real land.

use cuesta::{Node, Wrap};

use crate::levels::{after, formula};
use crate::realism::measures::{agreement, blurred, ponded};
use crate::support::*;

/// Rough hills, as 17 × 17 samples that are 40 m apart.
fn hills() -> Map {
    let noise = Node::new("noise").param("height", 260).param("wavelength", 500);
    evaluate(&graph([640.0; 2], 17, [("it", noise)]), "it")
}

fn refined(land: &Map, resolution: u32, node: Node) -> [Map; 2] {
    let folder = folder();
    let graph =
        graph([640.0; 2], resolution, [("land", land.import(&folder, "land")), ("it", node.input("height", "land"))]);
    ["land", "it"].map(|output| evaluate(&graph, output))
}

fn roughness(land: &Map) -> f32 {
    land.minus(&blurred(land, 1.0)).window([4, 4], [land.width as u32 - 8, land.height as u32 - 8]).rms()
}

#[test]
fn an_import_gains_detail_below_its_own_spacing_and_keeps_the_rest() {
    let land = hills();
    let [own, same] = refined(&land, 17, Node::new("refine"));
    assert_eq!(own.bits(), same.bits());
    let [plain, build] = refined(&land, 129, Node::new("refine"));
    assert!(roughness(&build) > 1.5 * roughness(&plain), "{} {}", roughness(&build), roughness(&plain));
    let drift = blurred(&build, 3.2).thinned(8).minus(&land).window([1, 1], [15, 15]).rms();
    assert!(drift < 0.005 * (land.max() - land.min()), "{drift} m");
    let [_, preview] = refined(&land, 65, Node::new("refine"));
    assert!(agreement(&preview, &build).correlation > 0.98);
    // A crease would bend the land at the border more than it bends anywhere else.
    let bend =
        |row: usize| Map::from_fn(129, 1, |x, _| build.at(x, row - 1) - 2.0 * build.at(x, row) + build.at(x, row + 1));
    let usual = (10..119).map(|row| bend(row).rms()).sum::<f32>() / 109.0;
    assert!([1, 2, 126, 127].into_iter().all(|row| bend(row).rms() < 2.5 * usual));

    let [_, half] = refined(&land, 65, Node::new("refine").param("amount", 0.5));
    let [plain, other] = refined(&land, 65, Node::new("refine").param("seed", 1));
    assert!((half.minus(&plain).rms() / preview.minus(&plain).rms() - 0.5).abs() < 1e-3 && other != preview);
}

#[test]
fn a_lake_in_the_data_stays_level_and_no_land_sinks_into_the_sea() {
    let land = hills();
    let level = land.mean() as f32;
    let flooded = Map::from_fn(17, 17, |x, y| land.at(x, y).max(level));
    let [plain, build] = refined(&flooded, 65, Node::new("refine"));
    let on_lake =
        |&(x, y): &(usize, usize)| plain.neighbours(x, y).chain([(x, y)]).all(|(x, y)| plain.at(x, y) == level);
    let lake: Vec<_> = plain.points().filter(on_lake).collect();
    assert!(lake.len() > 300 && lake.into_iter().all(|(x, y)| build.at(x, y) == level));

    let nodes =
        [("land", formula("60.0 * noise(here, 300.0, 6, 1)")), ("it", after("land", "refine").param("spacing", 40))];
    let mut graph = graph([640.0; 2], 65, nodes);
    graph.world_mut().sea_level = Some(0.0);
    let [before, now] = ["land", "it"].map(|output| evaluate(&graph, output));
    assert!(before != now && before.points().all(|(x, y)| now.at(x, y).min(0.0) == before.at(x, y).min(0.0)));
}

#[test]
fn the_dams_of_coarse_valleys_are_opened_and_a_crater_stays() {
    let [valleys, crater] = [
        "0.01 * y + 30.0 * abs(sin(0.01 * x + noise(here, 200.0, 4, 1)))",
        "60.0 * exp(-pow(length(here) / 70.0 - 2.0, 2.0))",
    ]
    .map(|shape| evaluate(&graph([640.0; 2], 17, [("it", formula(&format!("100.0 + {shape}")))]), "it"));
    let [plain, build] = refined(&valleys, 129, Node::new("refine"));
    assert!(ponded(&build) < 0.5 * ponded(&plain), "{} {}", ponded(&build), ponded(&plain));
    let [plain, build] = refined(&crater, 129, Node::new("refine"));
    assert!(ponded(&plain) > 0.1 && ponded(&build) > 0.7 * ponded(&plain), "{} {}", ponded(&build), ponded(&plain));
}

#[test]
fn the_steps_of_an_8_bit_heightmap_are_taken_out() {
    let folder = folder();
    let truth = Map::from_fn(65, 65, |x, y| 100.0 + 0.04 * y as f32 + 3.0 * (0.07 * x as f32 + 0.03 * y as f32).sin());
    let picture = image::GrayImage::from_fn(65, 65, |x, y| [truth.at(x as usize, y as usize).round() as u8].into());
    picture.save(folder.path().join("steps.png")).unwrap();
    let steps = import(&folder.path().join("steps.png")).param("range", (0, 255));
    let mut graph = graph([640.0; 2], 65, [("land", steps), ("it", after("land", "refine"))]);
    let [before, now] = ["land", "it"].map(|output| evaluate(&graph, output));
    let errors = [&before, &now].map(|land| land.minus(&truth).rms());
    assert!(now.greatest_difference(&before) <= 0.501 && errors[1] < 0.5 * errors[0], "{errors:?}");
    graph.world_mut().resolution = 129;
    let [before, now] = ["land", "it"].map(|output| evaluate(&graph, output));
    assert!(roughness(&now) < 0.25 * roughness(&before), "{} {}", roughness(&now), roughness(&before));
}

#[test]
fn an_imported_mask_is_not_taken_for_elevation_data() {
    let (folder, land) = (folder(), hills());
    image::GrayImage::from_pixel(200, 200, [255].into()).save(folder.path().join("mask.png")).unwrap();
    let nodes = [
        ("land", land.import(&folder, "land")),
        ("white", import(&folder.path().join("mask.png")).param("range", (0, 1))),
        ("it", after("land", "refine").input("mask", "white")),
    ];
    let masked = evaluate(&graph([640.0; 2], 33, nodes), "it");
    assert!(masked.greatest_difference(&refined(&land, 33, Node::new("refine"))[1]) < 1e-3);
}

#[test]
fn a_made_mesa_keeps_its_level_top_and_grows_no_rim() {
    let land = formula("select(20.0 * noise(here, 200.0, 4, 1), 100.0, length(here) < 150.0)");
    let graph = graph([640.0; 2], 65, [("land", land), ("it", after("land", "refine").param("spacing", 40))]);
    let [before, now] = ["land", "it"].map(|output| evaluate(&graph, output));
    assert!(before != now && now.max() < 105.0 && now.min() > before.min() - 15.0, "{} {}", now.max(), now.min());
    assert!(now.window([24, 24], [17, 17]).values.iter().all(|height| *height == 100.0));
}

#[test]
fn a_cliff_between_uneven_plains_grows_no_rim_and_no_moat() {
    let land = formula("select(0.0, 100.0, length(here) < 180.0) + 4.0 * noise(here, 200.0, 3, 1)");
    let graph = graph([640.0; 2], 129, [("land", land), ("it", after("land", "refine").param("spacing", 40))]);
    let [before, now] = ["land", "it"].map(|output| evaluate(&graph, output));
    assert!(now.max() < before.max() + 5.0 && now.min() > before.min() - 5.0, "{} {}", now.max(), now.min());
}

#[test]
fn a_window_equals_the_whole_beyond_the_reach_of_the_network_and_across_a_seam() {
    let nodes =
        [("land", Node::new("noise").param("wavelength", 900)), ("it", after("land", "refine").param("spacing", 20))];
    let mut graph = graph([5120.0, 160.0], 513, nodes);
    for wrap in [Wrap::Off, Wrap::EastWest] {
        graph.world_mut().wrap = wrap;
        let whole = evaluate(&graph, "it");
        for origin in [[0, 0], [251, 3], [504, 9]] {
            let window = evaluate_uncached(&graph, "it", graph.world().grid(513).window(origin, [9, 8]));
            assert_eq!(window.bits(), whole.window(origin, [9, 8]).bits(), "{wrap:?} {origin:?}");
        }
        assert!(wrap == Wrap::Off || (0..17).all(|y| whole.at(0, y) == whole.at(512, y)));
    }
}

#[test]
fn a_file_of_weights_is_used_and_any_other_file_is_refused_with_its_cause() {
    let (folder, land) = (folder(), hills());
    let mut bytes = std::fs::read(project_file("src/solvers/refine/land.safetensors")).unwrap();
    let with =
        |name: &str, bytes: &[u8]| Node::new("refine").param("weights", write(&folder, name, bytes).to_str().unwrap());
    let usual = &refined(&land, 33, Node::new("refine"))[1];
    assert_eq!(&refined(&land, 33, with("same.safetensors", &bytes))[1], usual);
    let end = bytes.len();
    bytes[end - 4000..].fill(0);
    assert_ne!(&refined(&land, 33, with("other.safetensors", &bytes))[1], usual);
    bytes[end - 4..].copy_from_slice(&f32::NAN.to_le_bytes());
    let empty = [&2u64.to_le_bytes()[..], b"{}"].concat();
    for (bytes, cause) in [(&bytes[..], "NaN"), (&bytes[..900], "not a safetensors file"), (&empty, "no tensor")] {
        let graph =
            graph([640.0; 2], 33, [("land", Node::new("noise")), ("it", with("bad", bytes).input("height", "land"))]);
        assert_mentions(&graph.check().unwrap_err().to_string(), &["bad", cause]);
    }
}
