//! Edits that stay local.

use super::*;

#[test]
fn a_moved_landform_is_the_same_landform() {
    let [home, moved] = [(0, 0), (500, -250)].map(|centre| {
        let peak = Node::new("mountain").param("radius", 1200).param("valley_size", 4000).param("centre", centre);
        Land::of(&graph([4000.0; 2], 65, [("it", peak)]), "it")
    });
    let near = home.samples().filter(|(place, _)| place.length() < 1200.0);
    let misses = near.map(|(place, height)| (moved.at(place + Vec2::new(500.0, -250.0)) - height).abs());
    let miss = misses.fold(0.0, f32::max);
    assert!(miss < 0.5 && home.map.max() > 500.0, "{miss} m");
}

#[test]
fn a_locked_region_keeps_its_own_shapes_and_layers() {
    let sites = |name: &str, height: u32| {
        let site = |x: i32| {
            format!(
                r#"{{"role": "site", "name": "{name}", "height": {height}, "points": [({x}, 0), ({}, 0), ({x}, 300)]}}"#,
                x + 300
            )
        };
        curves(&format!("[{}, {}]", site(-1500), site(1000)))
    };
    let nodes = [
        ("kept", sites("old", 50)),
        ("new", sites("new", 80)),
        ("region", formula("f32(x < 0.0)")),
        ("it", after("new", "lock").input("kept", "kept").input("region", "region")),
        ("held", after("it", "hold")),
        ("colors", after("it", "biome").param("woodland", 1)),
    ];
    let graph = graph([4000.0; 2], 65, nodes);
    let found: Vec<_> = shapes(&graph, "it.shapes").iter().map(|site| (site.name.clone(), site.points[0].x)).collect();
    assert_eq!(found, [("new".to_owned(), 1000.0), ("old".to_owned(), -1500.0)]);
    let (land, trees) = (Land::of(&graph, "held"), Land::of(&graph, "colors.trees"));
    for (east, height) in [(-1437.5, 50.0), (1062.5, 80.0)] {
        assert!((land.at(Vec2::new(east, 62.5)) - height).abs() < 0.05 && trees.at(Vec2::new(east, 62.5)) == 0.0);
    }
}

#[test]
fn a_locked_region_stays_while_the_rest_is_reseeded_and_still_drains() {
    for seed in quick_or_full(2..3, 2..6) {
        let noise = |seed: u32| Node::new("noise").param("wavelength", 2500).param("height", 600).param("seed", seed);
        let nodes = [
            ("first", noise(1)),
            ("second", noise(seed)),
            ("kept", after("first", "drain")),
            ("new", after("second", "drain")),
            ("region", formula("f32(length(here.xy - vec2f(300.0, 0.0)) < 700.0)")),
            ("it", after("new", "lock").input("kept", "kept").input("region", "region")),
        ];
        let graph = graph([4000.0; 2], 129, nodes);
        let [kept, new, region, joined] = ["kept", "new", "region", "it"].map(|output| evaluate(&graph, output));
        assert!(region.points().all(|(x, y)| region.at(x, y) == 0.0 || joined.at(x, y) == kept.at(x, y)));
        // The band is at most 1,400 m wide. Beyond it, only valleys are cut.
        let far = Land { map: joined.minus(&new), cell: 31.25 };
        let far: Vec<_> = far.samples().filter(|(place, _)| place.distance(Vec2::new(300.0, 0.0)) > 2150.0).collect();
        assert!(far.iter().filter(|(_, change)| change.abs() > 0.01).count() < far.len() / 4);
        assert!(kept.minus(&new).rms() > 50.0);
        let pond = priority_flood(&joined, f32::MIN).minus(&joined).max();
        let steepest = |map: &Map| {
            let rises =
                map.points().flat_map(|(x, y)| map.neighbours(x, y).map(move |at| map.at(at.0, at.1) - map.at(x, y)));
            rises.fold(0.0, f32::max)
        };
        assert!(pond < 0.5, "seed {seed}: water ponds {pond} m deep");
        assert!(steepest(&joined) < 2.0 * steepest(&kept).max(steepest(&new)), "seed {seed}: {}", steepest(&joined));
    }
}
