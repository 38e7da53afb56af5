//! Typed heights hold through later nodes, and those that cannot are reported.

use super::*;

const PLAN: &str = r#"[
    {"role": "summit", "points": [(-900, 800)], "height": 700},
    {"role": "summit", "points": [(1300, 900)], "height": 450},
    {"role": "pass", "points": [(400, 850)], "height": 260},
    {"role": "lake", "height": 40, "points": [(-1000, -900), (-500, -700), (-400, -1200), (-900, -1300)]},
    {"role": "site", "height": 85, "points": [(300, -300), (1000, -300), (1000, -1000), (750, -1000), (750, -550), (300, -550)]}
]"#;

#[test]
fn summits_passes_sites_and_lakes_keep_their_heights() {
    let nodes = [
        ("plan", curves(PLAN).param("height", 500)),
        ("eroded", after("plan", "erode").param("feature_size", 2500)),
        ("slid", after("eroded", "thermal").param("angle", 25)),
        ("terraced", after("slid", "terrace")),
        ("water", after("terraced", "rivers").param("spacing", 60)),
    ];
    let graph = graph([4000.0; 2], 129, nodes);
    let drawn = shapes(&graph, "plan.shapes");
    for name in quick_or_full(&["plan", "slid"][..], &["plan", "eroded", "slid", "terraced", "water"]) {
        let land = Land::of(&graph, name);
        for point in drawn[..3].iter().map(Shape::last) {
            assert!(
                (land.at(point.xy()) - point.z).abs() < 0.005 * 700.0,
                "{name}: {} at {point}",
                land.at(point.xy())
            );
        }
        assert!(land.map.max() < 1.005 * 700.0 && land.miss_within(&drawn[4], 85.0) < 0.05, "{name}");
        let is_shore = |place: Vec2| drawn[3].every(10.0).iter().any(|shore| shore.xy().distance(place) < 40.0);
        // The beds of the lake's rivers lie below it too.
        let holds_water =
            |place, height| if drawn[3].contains(place) { height < 40.0 } else { height >= 40.0 || *name == "water" };
        let mut near = land.samples().filter(|(place, _)| place.x < 0.0 && place.y < -400.0 && is_shore(*place));
        assert!(near.all(|(place, height)| holds_water(place, height)), "{name}");
        if ["terraced", "water"].contains(name) {
            continue;
        }
        // The pass is a saddle.
        let around = |offset: Vec2| land.at(Vec2::new(400.0, 850.0) + offset) - 260.0;
        let crest =
            |east: f32| (-5..=5).map(|step| around(Vec2::new(east, 40.0 * step as f32))).fold(f32::MIN, f32::max);
        assert!([-400.0, -200.0, 200.0, 400.0].iter().all(|east| crest(*east) > 0.0), "{name}");
        assert!([-1.0, 1.0].iter().all(|side| around(side * 400.0 * Vec2::Y) < 0.0), "{name}");
        // There is no wall round the site.
        let slope = |edge: &Vec3, way: Vec2| (land.at(edge.xy() + 60.0 * way) - 85.0).abs() / 60.0;
        assert!(drawn[4].every(40.0).iter().all(|edge| Vec2::AXES.iter().all(|way| slope(edge, *way) < 0.7)), "{name}");
    }
    assert!(Land::of(&graph, "water.surface").miss_within(&drawn[3], 40.0) < 0.05);
}

#[test]
fn heights_that_cannot_all_hold_are_reported_with_their_place() {
    let plan = r#"[
        {"role": "summit", "name": "Peak", "points": [(0, 100)], "height": 900},
        {"role": "site", "name": "Town", "height": 60, "points": [(-200, 0), (200, 0), (200, -300), (-200, -300)]},
        {"role": "river", "points": [(900, 900), (900, 0), (900, -900)], "heights": [20, 50, 0]}
    ]"#;
    let (_, warnings) = shapes_and_warnings(&graph([4000.0; 2], 33, [("plan", curves(plan))]), "plan.shapes");
    assert_mentions(&warnings, &["\"Peak\" at 900 m", "\"Town\" at 60 m", "100 m apart", "(900, 0)", "climb"]);
}

#[test]
fn shapes_move_with_the_land() {
    let nodes = [
        ("plan", curves(r#"[{"role": "summit", "points": [(500, 0)], "height": 300}]"#)),
        ("moved", Node::new("transform").input("field", "plan").param("angle", 90).param("offset", (250, 0))),
        ("held", after("moved", "hold")),
        ("it", after("held", "roads")),
    ];
    let graph = graph([4000.0; 2], 65, nodes);
    let (summit, land) = (shapes(&graph, "it.shapes")[0].last(), Land::of(&graph, "moved"));
    let (top, _) = land.samples().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    assert!(summit.distance(Vec3::new(250.0, 500.0, 300.0)) < 0.01 && top.distance(summit.xy()) < 70.0, "{summit}");
}
