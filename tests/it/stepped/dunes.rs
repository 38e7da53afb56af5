//! The size, the shapes and the patterns of dunes.

use cuesta::Wrap;

use super::*;
use crate::levels::formula;
use crate::realism::measures::{agreement, median};

/// A wind whose cells are those of the tests' maps.
fn wind() -> Node {
    Node::new("wind").param("dune_size", 60.0 * f64::from(CELL_M))
}

#[test]
fn a_lone_heap_becomes_a_barchan_with_its_horns_downwind() {
    let folder = folder();
    for degrees in [90f32, 215.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let heap = shaped(65, |east, north| (70.0 - 0.55 * (east + 130.0 * sin).hypot(north + 130.0 * cos)).max(0.0));
        let node = wind().param("supply", 0).param("direction", f64::from(degrees)).param("duration", 0.4);
        let sand = evaluate(&on(&heap, &folder, node.input("soil", "land")), "it.sand");
        assert_balanced("heap");
        // The farthest that sand reaches downwind, within a strip along the wind.
        let tip = |strip: std::ops::Range<f32>| {
            let places =
                sand.points().filter(|&(x, y)| sand.at(x, y) > 3.0).map(|(x, y)| (x as f32 - 32.0, 32.0 - y as f32));
            let within = places.filter(|(east, north)| strip.contains(&(east * cos - north * sin)));
            within.map(|(east, north)| east * sin + north * cos).fold(f32::MIN, f32::max)
        };
        let (middle, horns) = (tip(-2.0..2.0), [tip(-30.0..-6.0), tip(6.0..30.0)]);
        assert!(middle > 3.0 && horns.iter().all(|horn| *horn > middle + 3.0), "{degrees}°: {middle}, {horns:?}");
    }
}

#[test]
fn much_sand_forms_ridges_across_the_wind_with_lee_faces_near_33_degrees() {
    let land = evaluate(&graph([1280.0, 400.0], 129, [("it", wind().param("supply", 1))]), "it");
    assert_balanced("ridges");
    let slope = |(x, y): (usize, usize)| {
        [land.at(x + 1, y) - land.at(x - 1, y), land.at(x, y + 1) - land.at(x, y - 1)].map(|rise| rise / 20.0)
    };
    let slopes: Vec<_> = land.inner_points().map(slope).collect();
    let [along, across] = [0, 1].map(|axis| slopes.iter().map(|slope| slope[axis].powi(2)).sum::<f32>());
    assert!(along > 3.0 * across, "{along} {across}");
    let median_degrees = |sign: f32| {
        let faces = slopes.iter().filter(|slope| sign * slope[0] > 0.15);
        let mut degrees: Vec<_> = faces.map(|slope| slope[0].hypot(slope[1]).atan().to_degrees()).collect();
        degrees.sort_by(f32::total_cmp);
        degrees[degrees.len() / 2]
    };
    let (lee, windward) = (median_degrees(-1.0), median_degrees(1.0));
    assert!((lee - 33.0).abs() < 3.0 && windward < lee - 7.0, "{lee} {windward}");
}

#[test]
fn little_sand_leaves_bare_ground_and_plants_catch_it() {
    let (folder, level) = (folder(), shaped(33, |_, _| 0.0));
    let mut graph = on(
        &level,
        &folder,
        wind().param("supply", 0).param("duration", 0.1).input("soil", "sheet").input("vegetation", "hedge"),
    );
    graph.add("sheet", Node::new("constant").param("value", 2));
    graph.add("hedge", shaped(33, |east, _| f32::from(east.abs() < 45.0)).import(&folder, "hedge"));
    let sand = evaluate(&graph, "it.sand");
    assert!(sand.at(13, 16) > 4.0 && sand.at(25, 16) < 0.5, "{} {}", sand.at(13, 16), sand.at(25, 16));
}

/// The median distance between crests along the rows, and the median height of a crest above the trough before it.
fn spacing_and_height(land: &Map, cell_m: f64) -> [f64; 2] {
    let (mean, mut dunes) = (land.mean() as f32, Vec::new());
    for row in land.values.chunks(land.width) {
        let rising: Vec<_> = (1..row.len()).filter(|&x| row[x - 1] < mean && row[x] >= mean).collect();
        for ends in rising.windows(2) {
            let dune = Map { width: ends[1] - ends[0], height: 1, values: row[ends[0]..ends[1]].to_vec() };
            dunes.push([dune.width as f64 * cell_m, f64::from(dune.max() - dune.min())]);
        }
    }
    [0, 1].map(|figure| median(dunes.iter().map(|dune| dune[figure]).collect()))
}

#[test]
fn dunes_have_their_size_and_proportion_in_a_world_too_large_to_simulate_and_do_not_repeat() {
    let land = evaluate(&graph([5120.0, 2560.0], 129, [("it", Node::new("wind").param("dune_size", 400))]), "it");
    let notes = with_engine(|engine| engine.report().notes.join("\n"));
    assert_mentions(&notes, &["draft", "257"]);
    let [spacing, height] = spacing_and_height(&land, 40.0);
    assert!((340.0..480.0).contains(&spacing) && (11.0..21.0).contains(&(400.0 / height)), "{spacing} {height}");
    let part = |x: u32, y: u32| {
        let part = land.window([x, y], [60, 32]);
        Map::from_fn(60, 32, |x, y| part.at(x, y) - land.mean() as f32)
    };
    let shifts = (15..69).flat_map(|x| (0..33).map(move |y| (x, y)));
    let nearest = shifts.map(|(x, y)| part(x, y).minus(&part(0, 0)).rms()).fold(f32::MAX, f32::min);
    assert!(nearest > 0.8 * part(0, 0).rms(), "{nearest}");
}

#[test]
fn slow_dunes_are_the_same_in_any_world_and_at_any_resolution() {
    let (sides, fine): (&[f64], _) = if is_software() { (&[500.0], 513) } else { (&[700.0, 2000.0, 5000.0], 2049) };
    for &side in sides {
        let [preview, build] =
            [257, fine].map(|samples| evaluate(&graph([side; 2], samples, [("it", Node::new("wind"))]), "it"));
        let [spacing, height] = spacing_and_height(&build, side / f64::from(fine - 1));
        assert!(
            (105.0..140.0).contains(&spacing) && (12.0..18.0).contains(&(120.0 / height)),
            "{side}: {spacing} {height}"
        );
        assert!(agreement(&preview, &build).correlation > 0.95, "{side}");
    }
}

/// The mean squared slope along the rows and along the columns.
fn squared_slopes(land: &Map) -> [f32; 2] {
    let rises = |(x, y): (usize, usize)| [land.at(x + 1, y) - land.at(x, y), land.at(x, y + 1) - land.at(x, y)];
    [0, 1].map(|axis| land.inner_points().map(|at| rises(at)[axis].powi(2)).sum())
}

#[test]
fn two_winds_draw_dunes_out_along_their_mean_and_many_winds_favour_no_direction() {
    let [linear, star] = ["linear", "star"].map(|preset| {
        let node = wind().param("preset", preset).param("duration", 0.3);
        let [along, across] = squared_slopes(&evaluate(&graph([1600.0; 2], 129, [("it", node)]), "it"));
        along / across
    });
    assert!(linear < 0.35 && (0.55..1.8).contains(&star), "{linear} {star}");
}

#[test]
fn sand_and_snow_cross_the_seam_of_a_world_that_wraps() {
    let moved = |node: Node, land: &str, output: &str| {
        let mut graph = graph([640.0; 2], 65, [("land", formula(land)), ("it", node)]);
        graph.world_mut().wrap = Wrap::Both;
        let depth = evaluate(&graph, output);
        assert_balanced(output);
        depth
    };
    // A heap in the middle and one on the seam must come to the same shape.
    let near = |east: f32| format!("(cos((x - {east:.1}) * 0.009817477) + cos(y * 0.009817477) - 1.5)");
    let snow = Node::new("snow").param("snow_line", -500).param("fade", 1).input("height", "land");
    let sand = wind().param("supply", 0).param("duration", 0.3).input("height", "land").input("soil", "land");
    for (node, height, output) in [(snow, 600.0, "it.depth"), (sand, 80.0, "it.sand")] {
        let heap = |east: f32| moved(node.clone(), &format!("{height:.1} * max({}, 0.0)", near(east)), output);
        let (middle, on_seam) = (heap(-30.0), heap(290.0));
        let gap = Map::from_fn(65, 65, |x, y| on_seam.at((x + 32) % 64, y)).minus(&middle).rms();
        assert!(gap < 0.02 * middle.rms(), "{output}: {gap} of {}", middle.rms());
    }
}

#[test]
fn sand_buries_ground_that_is_rougher_than_its_cells() {
    let (folder, rough) =
        (folder(), Map::from_fn(65, 65, |x, y| scattered_fraction((x * x + 977 * y * y) as u32) as f32));
    let graph = on(&rough, &folder, Node::new("wind").param("dune_size", 2400).param("duration", 0.05));
    let [height, sand] = ["it", "it.sand"].map(|output| evaluate(&graph, output));
    assert!(height.minus(&rough).minus(&sand).rms() < 1e-3 && sand.min() >= 0.0);
    let bend = |map: &Map, (x, y): (usize, usize)| map.at(x - 1, y) + map.at(x + 1, y) - 2.0 * map.at(x, y);
    let buried: Vec<_> = sand.inner_points().filter(|&(x, y)| sand.at(x, y) > 5.0).collect();
    let sum_with_rough = |map: &Map| buried.iter().map(|at| bend(map, *at) * bend(&rough, *at)).sum::<f32>();
    assert!(buried.len() > 500, "{}", buried.len());
    let kept = sum_with_rough(&height) / sum_with_rough(&rough);
    assert!(kept.abs() < 0.2, "{kept} of the roughness shows through");
}
