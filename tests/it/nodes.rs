//! Generators, filters and masks against closed forms.

use cuesta::{Graph, Node};
use noise::{NoiseFn, Perlin};

use crate::support::*;

/// What `node` makes of `input`, on cells of 10 m.
fn through(input: &Map, port: &str, node: Node) -> Map {
    evaluate(&after_import(input, &folder(), node.input(port, "land")), "it")
}

fn assert_near(found: &Map, tolerance: f32, expected: impl Fn(f32, f32) -> f32) {
    let expected = Map::from_fn(found.width, found.height, |x, y| expected(x as f32, y as f32));
    let difference = found.greatest_difference(&expected);
    assert!(difference <= tolerance, "off by {difference}");
}

/// Rises 4 m a column and 3 m a row.
fn plane() -> Map {
    Map::from_fn(33, 25, |x, y| (4 * x + 3 * y) as f32)
}

#[test]
fn the_perlin_basis_agrees_with_the_noise_crate() {
    let folder = folder();
    write(
        &folder,
        "probe.ron",
        r#"Kind(version: 1, name: "probe", shader: "probe.wgsl", params: [(name: "seed", type: "seed", default: 5)],
        outputs: [(name: "value"), (name: "seed_low"), (name: "seed_high"), (name: "slope")])"#,
    );
    write(
        &folder,
        "probe.wgsl",
        "#import noise
        fn node(at: vec2i) -> Outputs {
            let noise = perlin(vec3f(vec3i(at.x * 613 - 9000, at.y * 389 - 7000, at.x * 45 - at.y * 77)) / 64.0);
            return Outputs(noise.w, f32(params.seed & 0xffffu), f32(params.seed >> 16u), noise.y);
        }",
    );
    let graph = Graph::load(write(&folder, "g.ron", graph_text(r#""p": (kind: "probe.ron")"#))).unwrap();
    let seed = evaluate(&graph, "p.seed_low").at(0, 0) as u32 | (evaluate(&graph, "p.seed_high").at(0, 0) as u32) << 16;
    let oracle = |x: f32, y: f32, nudge: f64| {
        let [x, y, z] =
            [x * 613.0 - 9000.0, y * 389.0 - 7000.0, x * 45.0 - y * 77.0].map(|part| f64::from(part) / 64.0);
        Perlin::new(seed).get([x, y + nudge, z])
    };
    let values = evaluate(&graph, "p.value");
    assert!(values.rms() > 0.2);
    assert_near(&values, 1e-4, |x, y| oracle(x, y, 0.0) as f32);
    assert_near(&evaluate(&graph, "p.slope"), 1e-3, |x, y| ((oracle(x, y, 1e-6) - oracle(x, y, -1e-6)) / 2e-6) as f32);
}

#[test]
fn noise_keeps_its_range_and_only_gains_detail_with_resolution() {
    let (bases, fractals) = (["perlin", "simplex", "cellular"], ["fbm", "ridged", "billow", "damped"]);
    for (&basis, &fractal) in sweep(3, pairs(&bases, &fractals)) {
        let node = Node::new("noise")
            .param("basis", basis)
            .param("fractal", fractal)
            .param("base", -200)
            .param("wavelength", 2500);
        let [coarse, fine] =
            [65, 129].map(|resolution| evaluate(&graph([8000.0; 2], resolution, [("n", node.clone())]), "n"));
        assert!(fine.min() >= -200.0 && fine.max() <= 800.0 && fine.max() - fine.min() > 500.0, "{basis} {fractal}");
        let added = fine.thinned(2).minus(&coarse);
        assert!(
            added.rms() > 0.5 && added.rms() < 25.0 && added.mean().abs() < 6.0,
            "{basis} {fractal}: {} {}",
            added.rms(),
            added.mean()
        );
    }
}

#[test]
fn noise_finer_than_the_grid_fades_out() {
    let flat = evaluate(&graph([6400.0; 2], 65, [("n", Node::new("noise").param("wavelength", 120))]), "n");
    assert_near(&flat, 0.0, |_, _| 500.0);
}

#[test]
fn one_octave_shows_no_lattice_and_no_repeat() {
    for basis in ["perlin", "simplex", "cellular"] {
        let node =
            Node::new("noise").param("basis", basis).param("octaves", 1).param("wavelength", 4).param("base", -500);
        let map = evaluate(&graph([1280.0, 128.0], 1281, [("n", node)]), "n");
        let (mean, rms) = (map.mean() as f32, map.rms());
        // Plain Perlin is zero on its lattice, and the same again after 256 wavelengths.
        assert!((map.thinned(4).rms() / rms - 1.0).abs() < 0.1, "{basis}");
        let again = Map::from_fn(256, map.height, |x, y| (map.at(x, y) - mean) * (map.at(x + 1024, y) - mean));
        assert!(again.mean().abs() < 0.1 * f64::from(rms * rms), "{basis}");
    }
}

#[test]
fn seeds_of_node_and_world_each_change_the_pattern() {
    let mut graph = graph(
        [8000.0; 2],
        17,
        [("a", Node::new("noise")), ("b", Node::new("noise").param("seed", 1)), ("c", Node::new("noise"))],
    );
    let first = evaluate(&graph, "a");
    assert_eq!(first, evaluate(&graph, "c"));
    assert!(first.minus(&evaluate(&graph, "b")).rms() > 50.0);
    graph.world_mut().seed = 1;
    assert!(first.minus(&evaluate(&graph, "a")).rms() > 50.0);
}

#[test]
fn gradients_follow_the_compass() {
    let made = |node: Node| evaluate(&graph([320.0, 160.0], 33, [("g", node)]), "g");
    let gradient = || Node::new("gradient").param("start", 0).param("end", 32);
    assert_near(&made(gradient()), 1e-3, |x, _| x);
    assert_near(&made(gradient().param("direction", 0)), 1e-3, |_, y| 32.0 - 2.0 * y);
    let cone = gradient().param("shape", "radial").param("centre", (50, 30)).param("length", 320);
    assert_near(&made(cone), 1e-3, |x, y| (x - 21.0).hypot(y - 5.0));
    assert_near(&made(Node::new("constant").param("value", -7.5)), 0.0, |_, _| -7.5);
}

#[test]
fn combine_does_its_arithmetic() {
    type Rule = fn(f32) -> f32;
    let rules: [(&str, Rule); 8] = [
        ("add", |a| a + 50.0),
        ("subtract", |a| a - 50.0),
        ("multiply", |a| a * 50.0),
        ("min", |a| a.min(50.0)),
        ("max", |a| a.max(50.0)),
        ("mix", |a| 0.75 * a + 12.5),
        ("smooth_min", |a| a.min(50.0) - (20.0 - (a - 50.0).abs()).max(0.0).powi(2) / 80.0),
        ("smooth_max", |a| a.max(50.0) + (20.0 - (a - 50.0).abs()).max(0.0).powi(2) / 80.0),
    ];
    for (mode, rule) in rules {
        let node =
            Node::new("combine").param("mode", mode).param("value", 50).param("ratio", 0.25).param("smoothness", 20);
        assert_near(&through(&plane(), "a", node), 1e-3, |x, y| rule(4.0 * x + 3.0 * y));
    }
    let constant = |value: f64| Node::new("constant").param("value", value);
    let sum = Node::new("combine").input("a", "a").input("b", "b").input("mask", "m");
    let masked =
        graph([10.0; 2], 3, [("a", constant(10.0)), ("b", constant(8.0)), ("m", constant(0.25)), ("sum", sum)]);
    assert_near(&evaluate(&masked, "sum"), 0.0, |_, _| 12.0);
}

#[test]
fn ranges_are_remapped_clamped_and_levelled() {
    let remap = Node::new("remap").param("from_range", (0, 100)).param("to_range", (10, -10));
    assert_near(&through(&plane(), "field", remap.clone()), 1e-4, |x, y| 10.0 - 0.8 * x - 0.6 * y);
    assert_near(&through(&plane(), "field", remap.param("clamp", true)), 1e-4, |x, y| {
        (10.0 - 0.8 * x - 0.6 * y).max(-10.0)
    });
    let clamp = Node::new("clamp").param("range", (20, 90));
    assert_near(&through(&plane(), "field", clamp), 0.0, |x, y| (4.0 * x + 3.0 * y).clamp(20.0, 90.0));
    let sunken = Map::from_fn(33, 25, |x, y| plane().at(x, y) - 150.0);
    assert_near(&through(&sunken, "field", Node::new("auto_level")), 1e-6, |x, y| (4.0 * x + 3.0 * y) / 200.0);
    assert_near(&through(&Map::from_fn(5, 5, |_, _| 3.0), "field", Node::new("auto_level")), 0.0, |_, _| 0.0);
}

#[test]
fn a_curve_passes_through_its_points_without_overshoot() {
    let ramp = Map::from_fn(101, 2, |x, _| x as f32);
    let points = vec![(0.0, 0.0), (0.3, 0.05), (0.4, 0.9), (1.0, 1.0)];
    let curved = through(&ramp, "field", Node::new("curve").param("range", (0, 100)).param("points", points));
    for (x, y) in [(0, 0.0), (30, 5.0), (40, 90.0), (100, 100.0)] {
        assert!((curved.at(x, 0) - y).abs() < 1e-3);
    }
    assert!(curved.values[..101].is_sorted());
}

#[test]
fn blur_damps_a_wave_as_a_gaussian_does_on_its_own_level_and_a_coarser_one() {
    for (radius, wavelength_cells) in [(60.0_f32, 24.0), (400.0, 128.0)] {
        let k = std::f32::consts::TAU / wavelength_cells;
        let wave = Map::from_fn(257, 257, |x, y| 100.0 * (k * (0.8 * x as f32 + 0.6 * y as f32)).sin());
        let blurred = through(&wave, "field", Node::new("blur").param("radius", radius));
        let gain = (-0.5 * (k * radius / 20.0).powi(2)).exp();
        let middle = Map::from_fn(90, 90, |x, y| blurred.at(x + 83, y + 83));
        assert_near(&middle, 0.5, |x, y| gain * wave.at(x as usize + 83, y as usize + 83));
    }
}

#[test]
fn transform_moves_turns_and_scales_about_its_centre() {
    let bump = |x: f32, y: f32| 100.0 * (-(x * x + y * y) / 18.0).exp();
    let east = Map::from_fn(65, 65, |x, y| bump(x as f32 - 42.0, y as f32 - 32.0));
    let made = |node: Node| through(&east, "field", node);
    assert!(made(Node::new("transform")).greatest_difference(&east) < f32::MIN_POSITIVE);
    assert_near(&made(Node::new("transform").param("offset", (-100, 55))), 0.3, |x, y| bump(x - 32.0, y - 26.5));
    assert_near(&made(Node::new("transform").param("angle", 90)), 1e-3, |x, y| bump(x - 32.0, y - 22.0));
    assert_near(&made(Node::new("transform").param("scale", 2)), 0.3, |x, y| bump((x - 52.0) / 2.0, (y - 32.0) / 2.0));
    assert_eq!(made(Node::new("transform").param("offset", (100, 0)).param("outside", -5)).at(3, 30), -5.0);
}

#[test]
fn warp_pushes_no_further_than_its_amount_and_follows_its_maps() {
    let ramp = Map::from_fn(65, 65, |x, _| x as f32 * 10.0);
    let pushed = through(&ramp, "field", Node::new("warp").param("amount", 50).param("wavelength", 200)).minus(&ramp);
    assert!(pushed.max() <= 50.0 && pushed.min() >= -50.0 && pushed.rms() > 10.0);
    // The ramp is far above 1, so as a map it pushes fully east.
    let shifted = through(&ramp, "field", Node::new("warp").param("amount", 25).input("east", "land"));
    assert_near(&shifted, 1e-3, |x, _| (x * 10.0 - 25.0).max(0.0));
}

#[test]
fn edge_fade_levels_the_border_and_keeps_the_middle() {
    for shape in ["square", "round"] {
        let faded = through(
            &plane(),
            "field",
            Node::new("edge_fade").param("level", -9).param("width", 40).param("shape", shape),
        );
        assert!(
            faded
                .points()
                .filter(|&(x, y)| x % 32 == 0 || y % 24 == 0)
                .all(|(x, y)| (faded.at(x, y) + 9.0).abs() < 1e-3)
        );
        assert_eq!(faded.at(14, 11), plane().at(14, 11));
    }
}

#[test]
fn masks_select_by_height_slope_and_aspect_up_to_the_border() {
    let on_plane = |node: Node| through(&plane(), "height", node);
    let by_height = on_plane(Node::new("height_mask").param("range", (40, 120)).param("softness", 16));
    assert_eq!([4, 10, 20, 30, 32].map(|x| by_height.at(x, 0)), [0.0, 0.5, 1.0, 0.5, 0.0]);
    // The plane's slope is atan(0.5), and it falls towards the north-west.
    let slope = |low: f64| Node::new("slope_mask").param("range", (low, 90));
    assert_near(&on_plane(slope(0.5f64.atan().to_degrees())), 1e-3, |_, _| 0.5);
    assert_near(&on_plane(slope(32.0)), 0.0, |_, _| 0.0);
    assert_near(&on_plane(slope(32.0).param("invert", true)), 0.0, |_, _| 1.0);
    assert_near(&through(&Map::from_fn(5, 5, |_, _| 1.0), "height", slope(0.0)), 0.0, |_, _| 1.0);
    let facing = |direction: i32| {
        Node::new("aspect_mask").param("direction", direction).param("spread", 10).param("softness", 2)
    };
    assert_near(&on_plane(facing(307)), 0.0, |_, _| 1.0);
    assert_near(&on_plane(facing(233)), 0.0, |_, _| 0.0);
}

#[test]
fn curvature_finds_ridges_and_valleys_but_not_plain_slopes() {
    let waves = Map::from_fn(65, 33, |x, _| 60.0 * (x as f32 * std::f32::consts::TAU / 32.0).cos());
    for (shape, expected) in [("convex", [0.0, 1.0]), ("concave", [1.0, 0.0])] {
        let mask = through(&waves, "height", Node::new("curvature_mask").param("shape", shape));
        assert_eq!([mask.at(16, 16), mask.at(32, 16)], expected);
        assert_near(&through(&plane(), "height", Node::new("curvature_mask").param("shape", shape)), 1e-5, |_, _| 0.0);
    }
}

#[test]
fn hillshade_is_lamberts_law() {
    let shade = through(&plane(), "height", Node::new("hillshade").param("ambient", 0));
    assert_near(&shade, 1e-3, |_, _| (0.4 * 0.5 + 0.3 * 0.5 + 0.5f32.sqrt()) / 1.25f32.sqrt());
}
