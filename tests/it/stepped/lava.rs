//! `lava`: the shape of its islands and flows, and what it records of them.

use std::f32::consts::TAU;

use super::*;

/// The length of the line at height 0, in cells, by marching squares.
fn coast(land: &Map) -> f32 {
    let square = |(x, y): (usize, usize)| {
        let corners =
            [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)].map(|(dx, dy)| (dx as f32, dy as f32, land.at(x + dx, y + dy)));
        let crossing = |ends: &[(f32, f32, f32)]| {
            let share = ends[0].2 / (ends[0].2 - ends[1].2);
            ((ends[0].2 > 0.0) != (ends[1].2 > 0.0))
                .then_some((ends[0].0 + (ends[1].0 - ends[0].0) * share, ends[0].1 + (ends[1].1 - ends[0].1) * share))
        };
        let crossings: Vec<_> = corners.windows(2).filter_map(crossing).collect();
        crossings.chunks(2).map(|pair| (pair[0].0 - pair[1].0).hypot(pair[0].1 - pair[1].1)).sum::<f32>()
    };
    land.points().filter(|&(x, y)| x + 1 < land.width && y + 1 < land.height).map(square).sum()
}

fn count(map: &Map, test: impl Fn(f32) -> bool) -> f32 {
    map.values.iter().filter(|value| test(**value)).count() as f32
}

fn flow(vent: &str) -> Node {
    Node::new("lava").param("preset", "flow").param("vents", list(&format!(r#"[{{"points": {vent}}}]"#)))
}

#[test]
fn the_default_island_is_no_round_mound() {
    // A software adapter can afford only a level with no room for small bays. There the mean must pass.
    let is_coarse = is_software();
    let resolution = if is_coarse { 65 } else { 1025 };
    let ratios = [1, 2, 3, 4, 5].map(|seed| {
        let mut graph = graph([10_000.0; 2], resolution, [("it", Node::new("lava"))]);
        graph.world_mut().seed = seed;
        let land = evaluate(&graph, "it");
        assert_balanced("island");
        let (area, cell_m) = (count(&land, |metres| metres > 0.0), 10_000.0 / (resolution - 1) as f32);
        let slope = |&(x, y): &(usize, usize)| {
            (land.at(x + 1, y) - land.at(x - 1, y)).hypot(land.at(x, y + 1) - land.at(x, y - 1)) / (2.0 * cell_m)
        };
        let flats = land.inner_points().filter(|&(x, y)| land.at(x, y) > 0.0).filter(|at| slope(at) < 0.1).count();
        assert!(area > 0.1 * land.values.len() as f32 && flats as f32 > 0.03 * area, "seed {seed}: {flats} of {area}");
        coast(&land) / (2.0 * TAU * area).sqrt()
    });
    let judged = if is_coarse { ratios.iter().sum::<f32>() / 5.0 } else { ratios.into_iter().fold(f32::MAX, f32::min) };
    assert!(judged >= 1.5, "{ratios:?}");
}

#[test]
fn a_lone_vent_favours_no_direction_of_the_grid() {
    // The fourth harmonic of the outline, over seeds, since each seed's crust has lobes of its own.
    let (folder, floor) = (folder(), shaped(65, |_, _| 0.0));
    let (mut harmonic, mut area) = (0.0, 0.0);
    for seed in 0..6 {
        let node = flow("[(0, 0)]").param("volume", 4).param("viscosity", 1).param("cooling", 1).param("seed", seed);
        let land = evaluate(&on(&floor, &folder, node), "it");
        for (x, y) in land.points().filter(|&(x, y)| land.at(x, y) > 1.0 && (x, y) != (32, 32)) {
            harmonic += (4.0 * (y as f32 - 32.0).atan2(x as f32 - 32.0)).cos();
            area += 1.0;
        }
    }
    // A square scores 0.14, a diamond -0.14 and a circle 0.
    assert!(area > 3000.0 && (harmonic / area).abs() < 0.035, "{} of {area}", harmonic / area);
}

#[test]
fn a_flow_follows_a_valley_and_burns_only_its_plants() {
    let bed = |north: f32| 70.0 * (north / 70.0).sin();
    let (folder, land) = (folder(), shaped(65, |east, north| 100.0 + 0.15 * north + 0.5 * (east - bed(north)).abs()));
    let graph = on(&land, &folder, flow("[(0, 220)]").param("volume", 0.05));
    let [height, molten, plants, heat, age, set_at] =
        ["height", "molten", "vegetation", "temperature", "age", "set_temperature"]
            .map(|name| evaluate(&graph, &format!("it.{name}")));
    let laid = Map::from_fn(65, 65, |x, y| height.at(x, y) + molten.at(x, y) - land.at(x, y));
    let covered: Vec<_> = laid.points().filter(|&(x, y)| laid.at(x, y) > 0.05).collect();
    assert!(covered.iter().any(|&(_, y)| y > 24), "it passes the bend: {covered:?}");
    for &(x, y) in &covered {
        assert!(((x as f32 - 32.0) * CELL_M - bed((32.0 - y as f32) * CELL_M)).abs() < 35.0, "{x}, {y}");
        assert!(plants.at(x, y) < 0.5 || age.at(x, y) > 0.05);
    }
    // 0.05 km³ in a world of 10 km is this much in one of 640 m.
    assert!((volume_m3(&laid) / (0.05 * 64f64.powi(3)) - 1.0).abs() < 0.01, "{}", volume_m3(&laid));
    assert!(heat.at(32, 10) > 1000.0 && heat.at(32, 10) > heat.at(38, 20) && set_at.at(32, 10) > 897.0);
    assert_eq!([plants.at(3, 30), age.at(3, 30), set_at.at(3, 30), heat.at(3, 30).round()], [1.0, 1.0, 0.0, 15.0]);
}

#[test]
fn stiff_lava_piles_up_and_the_sea_stops_a_flow_short() {
    let (folder, floor) = (folder(), shaped(33, |_, _| 0.0));
    let heap = |node: Node| evaluate(&on(&floor, &folder, node.param("volume", 2).param("cooling", 1)), "it");
    let area = |land: &Map| count(land, |metres| metres > 0.1);
    let (runny, stiff) = (heap(flow("[(0, 0)]")), heap(flow("[(0, 0)]").param("viscosity", 10)));
    assert!(stiff.max() > 1.5 * runny.max() && area(&stiff) < 0.7 * area(&runny));
    assert!(area(&heap(flow("[(0, 0)]").param("sea_level", 500))) < 0.85 * area(&runny));
}

#[test]
fn eruptions_come_from_a_fissure_or_a_mask() {
    let (folder, floor) = (folder(), shaped(33, |_, _| 0.0));
    let thick = |vent| flow(vent).param("volume", 1).param("cooling", 2);
    let ridge = evaluate(&on(&floor, &folder, thick("[(-100, 80), (0, 80), (100, 80)]").param("eruptions", 30)), "it");
    assert!((8..=24).all(|x| ridge.at(x, 8) > 0.1) && ridge.at(16, 24) == 0.0);
    let mut graph = on(&floor, &folder, thick("[(0, 0)]").input("vents", "corner"));
    graph.add("corner", shaped(33, |east, north| f32::from(east > 80.0 && north < -80.0)).import(&folder, "corner"));
    let heap = evaluate(&graph, "it");
    assert!(heap.at(28, 28) > 0.1 && heap.at(16, 16) == 0.0);
}

#[test]
fn weathering_makes_soil_and_cuts_valleys_without_any_heat() {
    let (folder, cone) = (folder(), shaped(33, |east, north| 60.0 - 0.45 * east.hypot(north)));
    let graph = on(&cone, &folder, Node::new("lava").param("volume", 0).param("sea_level", 0).param("weathering", 4));
    let (change, soil) = (evaluate(&graph, "it").minus(&cone), evaluate(&graph, "it.soil"));
    let ring = |radius: f32| {
        (0..48)
            .map(move |step| (TAU * step as f32 / 48.0).sin_cos())
            .map(move |(sin, cos)| ((16.5 + radius * cos) as usize, (16.5 + radius * sin) as usize))
    };
    let cuts: Vec<_> = ring(7.0).map(|(x, y)| change.at(x, y)).collect();
    assert!(cuts.iter().any(|cut| *cut < -2.0) && change.max() > 0.5 && soil.max() > 0.1, "{cuts:?}");
    assert_eq!(evaluate(&graph, "it.molten").max(), 0.0);
}

#[test]
fn a_mask_keeps_the_sea_floor_and_a_volume_that_cannot_erupt_is_reported() {
    let steady = Node::new("lava").param("vents", list(r#"[{"points": [(0, 0)], "rate": 1}]"#)).input("mask", "none");
    let floor =
        evaluate(&graph([1000.0; 2], 17, [("none", Node::new("constant").param("value", 0)), ("it", steady)]), "it");
    assert!(floor.max() < -1.0);
    assert_mentions(&with_engine(|engine| engine.report().warnings.concat()), &["`volume` is unused"]);
}
