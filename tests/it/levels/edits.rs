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
        let changed = joined.minus(&new).values.iter().filter(|change| change.abs() > 0.01).count();
        assert!(changed < joined.values.len() / 2 && kept.minus(&new).rms() > 50.0);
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
