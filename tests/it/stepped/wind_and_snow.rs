//! The shapes of dunes, and where snow lies.

use super::*;

#[test]
fn a_lone_heap_becomes_a_barchan_with_its_horns_downwind() {
    let folder = folder();
    for degrees in [90f32, 215.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let heap = shaped(65, |east, north| (70.0 - 0.55 * (east + 130.0 * sin).hypot(north + 130.0 * cos)).max(0.0));
        let node = Node::new("wind").param("supply", 0).param("direction", f64::from(degrees)).param("duration", 0.4);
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
    let land = evaluate(&graph([1280.0, 400.0], 129, [("it", Node::new("wind").param("supply", 1))]), "it");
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
        Node::new("wind").param("supply", 0).param("duration", 0.1).input("soil", "sheet").input("vegetation", "hedge"),
    );
    graph.add("sheet", Node::new("constant").param("value", 2));
    graph.add("hedge", shaped(33, |east, _| f32::from(east.abs() < 45.0)).import(&folder, "hedge"));
    let sand = evaluate(&graph, "it.sand");
    assert!(sand.at(13, 16) > 4.0 && sand.at(25, 16) < 0.5, "{} {}", sand.at(13, 16), sand.at(25, 16));
}

fn snow_on(land: &Map, node: Node) -> Map {
    let folder = folder();
    let graph = on(land, &folder, node);
    let depth = evaluate(&graph, "it.depth");
    assert!(evaluate(&graph, "it").minus(land).greatest_difference(&depth) < 1e-3);
    assert_balanced("snow");
    depth
}

/// A snow node with the same snowfall everywhere, and no sun or wind.
fn even_snow() -> Node {
    Node::new("snow")
        .param("snow_line", -500)
        .param("fade", 1)
        .param("melt", 0)
        .param("drifting", 0)
        .param("snowfall", 2)
}

#[test]
fn snow_falls_by_height_and_melts_on_the_sunny_side() {
    let ramp = snow_on(&shaped(33, |east, _| 0.2 * east), even_snow().param("snow_line", 0).param("fade", 10));
    assert!(ramp.at(5, 16) == 0.0 && (ramp.at(16, 16) - 1.0).abs() < 0.01 && (ramp.at(27, 16) - 2.0).abs() < 0.01);
    let roof = shaped(33, |_, north| -0.45 * north.abs());
    for (bearing, sunny, shady) in [(180, 24, 8), (0, 8, 24)] {
        let depth = snow_on(&roof, even_snow().param("melt", 2).param("sun_bearing", bearing));
        assert!(depth.at(16, sunny) < 0.6 * depth.at(16, shady), "{bearing}");
    }
}

#[test]
fn snow_slides_off_steep_ground_and_fills_hollows() {
    let step = snow_on(&shaped(33, |east, _| 2.0 * east.clamp(-30.0, 30.0)), even_snow());
    assert!(step.at(16, 16) < 0.1 && step.at(13, 16) > 4.0 && (step.mean() - 2.0).abs() < 0.01);
    let ribs = snow_on(
        &shaped(33, |east, _| 6.0 * (east * std::f32::consts::TAU / 120.0).cos()),
        even_snow().param("drifting", 0.25),
    );
    assert!(ribs.at(22, 16) > 1.5 * ribs.at(16, 16));
}
