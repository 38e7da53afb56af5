//! `water`, against what can be worked out by hand.

use super::*;

/// No rain, drying or erosion, within walls.
pub fn still() -> Node {
    let off = ["rain", "evaporation", "capacity"].into_iter();
    off.fold(Node::new("water").param("slip", false).param("edges", "closed"), |node, param| node.param(param, 0))
}

fn spring(rate: f64) -> Value {
    list(&format!(r#"[{{"points": [(0, 0)], "rate": {rate}}}]"#))
}

#[test]
fn a_lake_at_rest_stays_at_rest() {
    let folder = folder();
    // Eighths of a metre are exact as floats and as quanta, so the lake starts truly level.
    let land = shaped(33, |east, north| (8.0 * (0.002 * east * east + 3.0 * (north / 20.0).sin())).round() / 8.0);
    let lake = Map::from_fn(33, 33, |x, y| (12.0 - land.at(x, y)).max(0.0));
    let mut graph = on(&land, &folder, still().param("capacity", 4).param("steps", 500).input("depth", "lake"));
    graph.add("lake", lake.import(&folder, "lake"));
    assert_eq!((evaluate(&graph, "it.depth"), evaluate(&graph, "it")), (lake, land));
    assert_eq!(evaluate(&graph, "it.velocity").max(), 0.0);
}

#[test]
fn a_deep_flood_wave_dies_down_and_digs_no_pit() {
    let (folder, land) = (folder(), shaped(33, |_, _| 0.0));
    let mut graph = on(&land, &folder, still().param("capacity", 1).param("steps", 2500).input("depth", "dam"));
    graph.add("dam", shaped(33, |east, north| if east + north < -60.0 { 3.0 } else { 0.5 }).import(&folder, "dam"));
    let (ground, depth) = (evaluate(&graph, "it"), evaluate(&graph, "it.depth"));
    let surface = Map::from_fn(33, 33, |x, y| ground.at(x, y) + depth.at(x, y));
    assert!(surface.max() - surface.min() < 0.1 && ground.min() > -0.5, "{surface:?} {}", ground.min());
}

#[test]
fn a_spring_fills_a_bowl_to_its_rim_and_then_spills() {
    // A paraboloid 3 m deep and 100 m in radius holds πr²h/2.
    let bowl = |radius: f32| {
        if radius < 100.0 { 3.0 * (radius / 100.0).powi(2) } else { 3.0 - 0.3 * (radius - 100.0).max(10.0) + 3.0 }
    };
    let (folder, land, rate) = (folder(), shaped(33, |east, north| bowl(east.hypot(north))), 20.0);
    let full_s = std::f64::consts::PI * 1e4 * 1.5 / rate;
    let after = |share: f64| {
        let node = still().param("edges", "open").param("springs", spring(rate)).param("duration", share * full_s);
        let depth = evaluate(&on(&land, &folder, node), "it.depth");
        assert_balanced("bowl");
        let ledger = with_engine(|engine| engine.report().nodes.last().unwrap().water_ledger.unwrap());
        (depth, ledger.left as f64 * ledger.unit_m3)
    };
    let (depth, spilt) = after(0.64);
    assert!(spilt == 0.0 && (volume_m3(&depth) / (0.64 * full_s * rate) - 1.0).abs() < 0.005);
    assert!((depth.at(20, 16) + land.at(20, 16) - 0.8 * 3.0).abs() < 0.05, "{}", depth.at(20, 16));
    let (depth, spilt) = after(2.0);
    assert!((depth.at(20, 16) + land.at(20, 16) - 3.0).abs() < 0.15, "{}", depth.at(20, 16));
    // The rest stands above the rim, or is on its way down.
    assert!((0.8..1.0).contains(&(spilt / (full_s * rate))) && depth.min() >= 0.0, "{spilt}");
}

#[test]
fn rain_adds_up_however_it_falls_and_dries_at_its_rate() {
    let (folder, land) = (folder(), shaped(33, |_, _| 0.0));
    let rainy = || still().param("rain", 600).param("duration", 600);
    let depth = |node: Node| {
        let mut graph = on(&land, &folder, node);
        graph.add("west", shaped(33, |east, _| f32::from(east < 0.0)).import(&folder, "west"));
        evaluate(&graph, "it.depth")
    };
    let near =
        |depth: &Map, metres: f64, slack: f64| assert!((depth.mean() / metres - 1.0).abs() < slack, "{}", depth.mean());
    near(&depth(rainy()), 0.1, 0.02);
    near(&depth(rainy().param("timing", "start").param("steps", 1)), 0.1, 0.005);
    near(&depth(rainy().param("timing", "start").param("evaporation", 6)), 0.1 / std::f64::consts::E, 0.03);
    near(&depth(rainy().param("pattern", "showers").param("shower_radius", 20)), 0.1, 0.1);
    let shower = depth(rainy().param("pattern", "showers").param("shower_radius", 40).param("steps", 1));
    assert!(
        shower.values.iter().filter(|metres| **metres == 0.0).count() > shower.values.len() / 2 && shower.max() > 0.0
    );
    let mapped = depth(rainy().input("rain", "west").param("steps", 4));
    assert!(mapped.at(4, 16) > 0.0 && mapped.at(28, 16) == 0.0);
}

#[test]
fn a_stream_runs_downhill_cuts_soft_slopes_and_builds_a_fan() {
    let folder = folder();
    let land = shaped(33, |east, north| 0.3 * (north + 60.0).max(0.0) + 0.1 * east.abs() * f32::from(north > -60.0));
    let stream = || {
        still()
            .param("edges", "open")
            .param("capacity", 1)
            .param("springs", list(r#"[{"points": [(0, 120)], "rate": 3}]"#))
    };
    for transport in ["pipes", "semi_lagrangian"] {
        let graph = on(&land, &folder, stream().param("transport", transport));
        let [wear, deposits, east, north, sediment] =
            ["wear", "deposits", "velocity_east", "velocity_north", "sediment"]
                .map(|name| evaluate(&graph, &format!("it.{name}")));
        assert!(wear.at(16, 4) > 1.0 && deposits.at(16, 23) > 0.5 && sediment.at(16, 14) > 0.0, "{transport}");
        assert!(north.at(16, 14) < -0.1 && east.at(16, 14).abs() < 0.01 && wear.at(3, 7) == 0.0, "{transport}");
        assert_balanced(transport);
    }
    let mut graph = on(&land, &folder, stream().input("hardness", "hard"));
    graph.add("hard", Node::new("constant").param("value", 1));
    assert_eq!(evaluate(&graph, "it"), land);
}

#[test]
fn slip_lays_a_cliff_back_and_can_be_switched_off() {
    let (folder, land) = (folder(), shaped(17, |east, _| 60.0 * f32::from(east > 0.0)));
    assert_eq!(evaluate(&on(&land, &folder, still()), "it"), land);
    let after = evaluate(&on(&land, &folder, still().param("slip", true)), "it");
    assert!((1..17).all(|x| after.at(x, 8) - after.at(x - 1, 8) < 1.2 * CELL_M));
    assert!((after.mean() - land.mean()).abs() < 1e-3);
}

#[test]
fn a_sea_far_above_the_land_is_level_also_on_ground_finer_than_the_run() {
    let (folder, land) = (folder(), hills(33));
    for level in [5.0, 300.0] {
        let node = still().param("sea_level", level).param("cell_size", 40).param("steps", 8);
        let depth = evaluate(&on(&land, &folder, node), "it.depth");
        // Hollows that lie between the coarse samples are not known to be sea.
        let wrong =
            land.points().filter(|&(x, y)| (depth.at(x, y) - (level as f32 - land.at(x, y)).max(0.0)).abs() > 0.01);
        assert!(wrong.count() <= if level < 100.0 { 15 } else { 0 }, "{level}");
    }
}
