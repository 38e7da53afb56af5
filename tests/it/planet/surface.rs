//! Nodes on the faces of the cube, and across its edges.

use std::collections::HashMap;

use glam::I64Vec3;

use super::*;

/// The way out of each face, and those of its columns and rows, as `World::faces` orders them.
fn axes(face: usize) -> [I64Vec3; 3] {
    let [x, y, z] = I64Vec3::AXES;
    [[x, y, -z], [y, -x, -z], [-x, -y, -z], [-y, x, -z], [z, y, x], [-z, y, -x]][face]
}

/// A sample's place on a cube that reaches `cells` each way.
fn point(face: usize, (x, y): (usize, usize), cells: usize) -> I64Vec3 {
    let ([out, right, down], cells) = (axes(face), cells as i64);
    out * cells + right * (2 * x as i64 - cells) + down * (2 * y as i64 - cells)
}

fn on_sphere(point: I64Vec3) -> DVec3 {
    let plain = point.as_dvec3() / point.abs().max_element() as f64;
    (plain * (0.75 + 0.25 * plain * plain)).normalize()
}

/// Every sample of the planet. Checks that faces agree, bit for bit, on the samples that they share.
fn whole(graph: &Graph, output: &str) -> HashMap<I64Vec3, f32> {
    let (mut samples, mut shared, resolution) = (HashMap::new(), 0, graph.world().resolution as usize);
    for (face, grid) in graph.world().faces(resolution as u32).into_iter().enumerate() {
        let map = with_engine(|engine| read_on(engine, graph, output, grid));
        for (x, y) in map.points() {
            if let Some(other) = samples.insert(point(face, (x, y), resolution - 1), map.at(x, y)) {
                assert_eq!(other.to_bits(), map.at(x, y).to_bits(), "{output} on face {face} at {x},{y}");
                shared += 1;
            }
        }
    }
    assert_eq!(shared, 12 * (resolution - 2) + 8 * 2, "twelve edges and eight corners");
    samples
}

fn mountains() -> Node {
    Node::new("noise").param("height", 3000).param("wavelength", 3000).param("octaves", 6)
}

/// A node of each kind that reads neighbouring samples or makes a pattern, and the output to test.
fn cases() -> Vec<(Node, &'static str)> {
    let of = |kind: &str, input: &str| Node::new(kind).input(input, "land");
    let masks = ["aspect_mask", "curvature_mask", "occlusion", "rock_mask", "soil_mask", "texture_mask", "sunlight"];
    let mut cases: Vec<_> = masks.map(|kind| (of(kind, "height"), "it")).into();
    cases.extend(["gullies", "outcrops", "strata", "terrace"].map(|kind| (of(kind, "height"), "it")));
    cases.extend([
        (
            mountains()
                .param("basis", "simplex")
                .param("fractal", "damped")
                .param("warp", 0.3)
                .param("offset", (50, 70)),
            "it",
        ),
        (mountains().param("basis", "cellular").param("fractal", "ridged"), "it"),
        (of("warp", "field"), "it"),
        (of("blur", "field"), "it"),
        (of("grow_shrink", "field").param("level", 1500), "it"),
        (of("crater", "ground").param("others", 1), "it"),
        (of("auto_level", "field"), "it"),
        (of("biome", "height").param("preset", "farmland"), "it.rock"),
        (of("erode", "height").param("feature_size", 1e8), "it"),
    ]);
    cases
}

/// The step from the edge into each of its two faces, on a level with cells of `cell_m`, is like those within them.
#[test]
fn no_kind_has_a_seam_at_the_edges_of_the_cube_from_afar_or_from_near() {
    for (node, output) in sweep(5, cases()) {
        let graph = planet(40_000.0, 9, [("land", mountains()), ("it", node.clone())]);
        assert!(whole(&graph, output).values().all(|value| value.is_finite()));
        // The south edge of the north face, from its corner on, is the north edge of the first.
        let [side, pole] = [0, 4].map(|face| graph.world().faces((1 << 16) + 1)[face]);
        for column in [0, 21_000] {
            let strip = |face: cuesta::Grid, row: u32| {
                with_engine(|engine| {
                    read_on(
                        engine,
                        &graph,
                        output,
                        face.window([face.origin()[0] + column, face.origin()[1] + row], [64, 4]),
                    )
                })
            };
            let (south, north) = (strip(side, 0), strip(pole, (1 << 16) - 3));
            assert_eq!(south.window([0, 0], [64, 1]), north.window([0, 3], [64, 1]), "{node:?}");
            let bend = |map: &Map, rows: [usize; 3]| {
                (0..64)
                    .map(|x| (map.at(x, rows[0]) - 2.0 * map.at(x, rows[1]) + map.at(x, rows[2])).abs())
                    .fold(0.0, f32::max)
            };
            let (at_edge, within) = (bend(&north, [1, 2, 3]), bend(&north, [0, 1, 2]).max(bend(&south, [1, 2, 3])));
            assert!(
                at_edge <= 4.0 * within + 1e-5 * north.max().max(100.0),
                "{node:?} at {column}: {at_edge} against {within}"
            );
        }
    }
}

#[test]
fn latitudes_slopes_distances_and_bearings_are_true_on_every_face() {
    let graph = planet(
        1000.0,
        33,
        [
            // Height is 400 z, on the unit sphere.
            ("land", Node::new("gradient").param("direction", 0).param("start", -400).param("end", 400)),
            ("slope", formula("slope").input("a", "land")),
            ("southward", Node::new("aspect_mask").input("height", "land").param("direction", 180)),
            ("belt", Node::new("latitude_mask").param("range", (20, 50)).param("softness", 0)),
            ("north", Node::new("distance").input("field", "land").param("level", 200)),
            ("round", Node::new("gradient").param("shape", "radial").param("start", 0).param("end", 180)),
        ],
    );
    let [land, slope, southward, belt, round] =
        ["land", "slope", "southward", "belt", "round"].map(|output| whole(&graph, output));
    let from_thirty_north = whole(&graph, "north.signed");
    for (point, height) in &land {
        let (at, latitude) = (on_sphere(*point), on_sphere(*point).z.asin().to_degrees());
        assert!((f64::from(*height) - 400.0 * at.z).abs() < 0.01);
        assert!(
            (f64::from(slope[point]) - (0.4 * latitude.to_radians().cos()).atan().to_degrees()).abs() < 0.3,
            "{point}"
        );
        assert!(
            (f64::from(from_thirty_north[point]) - 1000.0 * (30.0 - latitude).to_radians()).abs() < 15.0,
            "{point}"
        );
        assert!(latitude.abs() > 60.0 || southward[point] > 0.99, "{point}");
        assert_eq!(belt[point], f32::from((20.0..50.0).contains(&latitude.abs())), "{latitude}");
        assert!((f64::from(round[point]) - at.x.acos().to_degrees()).abs() < 0.05 || at.x == -1.0, "{point}");
    }
}

#[test]
fn patterns_are_not_pinched_at_the_poles() {
    let gullies = Node::new("gullies").input("height", "land").param("size", 400).param("angle", 0);
    let graph = planet(
        EARTH_M,
        9,
        [("land", mountains().param("wavelength", 900)), ("it", gullies), ("slope", formula("slope").input("a", "it"))],
    );
    let steepness = |face: usize| {
        let grid = graph.world().faces((1 << 17) + 1)[face];
        with_engine(|engine| {
            read_on(engine, &graph, "slope", grid.window(grid.origin().map(|first| first + (1 << 16) - 48), [97, 97]))
        })
    };
    let equator = steepness(0).mean();
    for pole in [4, 5].map(steepness) {
        assert!((pole.mean() / equator - 1.0).abs() < 0.1, "{} against {equator}", pole.mean());
        assert!((pole.window([40, 40], [17, 17]).mean() / equator - 1.0).abs() < 0.25);
    }
}

#[test]
fn a_window_of_a_face_equals_that_part_of_the_whole() {
    let gullies = Node::new("gullies").input("height", "land").param("size", 9000);
    let graph = planet(40_000.0, 129, [("land", mountains().param("wavelength", 30_000)), ("it", gullies)]);
    let face = graph.world().faces(257)[5];
    let all = with_engine(|engine| read_on(engine, &graph, "it", face));
    for (origin, size) in [([0, 0], [9, 5]), ([120, 100], [3, 11]), ([250, 90], [7, 2])] {
        let window = face.window([0, 1].map(|axis| face.origin()[axis] + origin[axis]), size);
        assert_eq!(evaluate_uncached(&graph, "it", window).bits(), all.window(origin, size).bits());
    }
}

/// The samples one step away on the cube, straight or slantwise, also round an edge.
fn neighbours(point: I64Vec3) -> impl Iterator<Item = I64Vec3> {
    (0..27)
        .map(move |way| point + 2 * (I64Vec3::new(way % 3, way / 3 % 3, way / 9) - 1))
        .filter(move |other| *other != point)
}

#[test]
fn rivers_cross_the_edges_of_the_cube_and_all_land_drains() {
    // The land falls from longitude 0 to a small sea on the far side.
    let fall = Node::new("gradient").param("shape", "radial").param("start", 6000).param("end", -500);
    let land = formula("a + 300.0 * noise(here, 2000000.0, 3, 1)").input("a", "fall");
    let mut graph = planet(
        EARTH_M,
        33,
        [("fall", fall), ("land", land), ("it", Node::new("erode").input("height", "land").param("feature_size", 6e6))],
    );
    graph.world_mut().sea_level = Some(0.0);
    let [before, after, flow] = ["land", "it", "it.flow"].map(|output| whole(&graph, output));
    assert_balanced("a planet");
    let is_pit = |heights: &HashMap<I64Vec3, f32>, point: I64Vec3| {
        heights[&point] > 0.0
            && neighbours(point).all(|other| heights.get(&other).is_none_or(|height| *height >= heights[&point]))
    };
    assert!(before.keys().any(|point| is_pit(&before, *point)));
    assert_eq!(after.keys().filter(|point| is_pit(&after, **point)).count(), 0);
    // Flow is the logarithm of the catchment, and 1 for a whole face. The far face's border takes all the other five's rain.
    let entering = flow.iter().filter(|(point, _)| point.x == -32 && point.y.abs().max(point.z.abs()) == 30);
    let faces: f32 = entering.map(|(_, flow)| 1e5f32.powf(flow - 1.0)).sum();
    assert!(faces > 4.5, "{faces}");

    // With no sea there is no border for the water to leave by either.
    graph.world_mut().sea_level = None;
    assert!(whole(&graph, "it.flow").values().any(|flow| *flow > 0.9));
    assert_balanced("a dry planet");
}

#[test]
fn finer_levels_add_to_the_eroded_one_and_do_not_erode_again() {
    let land = mountains().param("wavelength", 3e6).param("octaves", 12);
    let graph = planet(EARTH_M, 17, [("land", land), ("it", Node::new("erode").input("height", "land"))]);
    let change = |resolution| {
        let face = graph.world().faces(resolution)[3];
        let land = with_engine(|engine| read_on(engine, &graph, "land", face));
        (with_engine(|engine| read_on(engine, &graph, "it", face)).minus(&land), land)
    };
    let ((coarse, smooth), (fine, rough)) = (change(17), change(129));
    let solved = with_engine(|engine| {
        engine.report().nodes.iter().filter(|row| row.ledger.is_some()).map(|row| row.resolution).max()
    });
    assert_eq!(solved, Some(17));
    assert!(
        coarse.rms() > 5.0
            && fine.thinned(8).greatest_difference(&coarse) < 0.01
            && rough.thinned(8).minus(&smooth).rms() > 5.0
    );
}

#[test]
fn continents_cover_about_the_share_that_is_asked_for() {
    for share in [0.2, 0.6] {
        let heights = whole(
            &planet(EARTH_M, 129, [("it", Node::new("continents").param("land", share).param("size", 1e6))]),
            "it",
        );
        let found = heights.values().filter(|height| **height > 0.0).count() as f64 / heights.len() as f64;
        assert!((found - share).abs() < 0.08, "{found}");
    }
}

#[test]
fn auto_level_finds_relief_that_is_too_small_to_see_from_orbit() {
    let levelled = Node::new("auto_level").input("field", "land").param("range", (0, 1)).param("clamp", false);
    let graph = planet(EARTH_M, 9, [("land", mountains()), ("it", levelled)]);
    let face = graph.world().faces((1 << 15) + 1)[2];
    let map = with_engine(|engine| {
        read_on(engine, &graph, "it", face.window(face.origin().map(|first| first + 5000), [64, 64]))
    });
    assert!((-0.1..0.2).contains(&map.min()) && (0.8..1.1).contains(&map.max()), "{} to {}", map.min(), map.max());
}
