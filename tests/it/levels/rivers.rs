//! The network that `rivers` makes, and the water that lies in it.

use super::*;

/// A straight valley 8 km long that falls to the east. Its floor is `floor` metres wide.
fn valley(fall: f32, floor: f32, rivers: Node) -> Graph {
    let sides = format!("0.002 * abs(y) + 0.3 * max(abs(y) - {:?}, 0.0)", floor / 2.0);
    let land = formula(&format!("10.0 + {fall:?} * (4000.0 - x) + {sides} + 0.3 * max(-3900.0 - x, 0.0)"));
    graph([8000.0, 2000.0], 257, [("land", land), ("it", rivers.input("height", "land"))])
}

fn rivers() -> Node {
    Node::new("rivers").param("width", 10).param("source_area", 2).param("load", 0)
}

/// The length of a river east of `from` over the distance that it covers, and its wavelength in widths.
fn winding(river: &Shape, from: f32) -> [f32; 2] {
    let points: Vec<_> = river.every(20.0).into_iter().skip_while(|point| point.x < from).collect();
    let run = points[points.len() - 1].x - points[0].x;
    let turns = points.windows(3).map(|three| (three[1] - three[0]).xy().angle_to((three[2] - three[1]).xy()));
    let turns: Vec<_> = turns.collect();
    let bends = turns.chunk_by(|a, b| a * b > 0.0).filter(|bend| bend.iter().sum::<f32>().abs() > 0.5).count();
    let widths = river.widths.iter().zip(&river.points).filter(|(_, point)| point.x > from);
    let width = widths.clone().map(|(width, _)| width).sum::<f32>() / widths.count() as f32;
    [20.0 * points.len() as f32 / run, 2.0 * run / bends as f32 / width]
}

#[test]
fn meanders_have_the_wavelength_and_sinuosity_of_real_rivers() {
    let mut oxbows = Vec::new();
    for (meander, sinuosities) in [(0.0, 1.0..1.05), (0.3, 1.1..1.6), (0.6, 1.4..2.3), (1.0, 1.8..2.5)] {
        let (mut mean, seeds) = (Vec2::ZERO, 4);
        for seed in 0..seeds {
            let all =
                shapes(&valley(0.001, 1500.0, rivers().param("meander", meander).param("seed", seed)), "it.shapes");
            mean += Vec2::from(winding(longest(&all, "river"), -2000.0)) / seeds as f32;
            oxbows.push(with_role(&all, "oxbow").count());
        }
        println!("meander {meander}: sinuosity {:.2}, wavelength {:.1}", mean.x, mean.y);
        assert!(
            sinuosities.contains(&mean.x) && (meander == 0.0 || (10.0..14.0).contains(&mean.y)),
            "{meander}: {mean}"
        );
    }
    assert!(oxbows[..8].iter().all(|count| *count == 0) && oxbows[12..].iter().all(|count| *count > 0), "{oxbows:?}");

    let confined = shapes(&valley(0.001, 120.0, rivers().param("meander", 1)), "it.shapes");
    assert!(longest(&confined, "river").points.iter().all(|point| point.x < -2000.0 || point.y.abs() < 90.0));
}

#[test]
fn width_and_depth_follow_the_catchment() {
    let valley = Map::from_fn(201, 101, |x, y| 200.0 - 0.02 * x as f32 + y.abs_diff(50) as f32);
    let (folder, node) = (folder(), after("land", "rivers").param("width", 100).param("depth", 3));
    let graph = after_import(&valley, &folder, node.param("source_area", 0.1).param("meander", 0));
    let [mask, depth] = ["it.mask", "it.depth"].map(|output| evaluate(&graph, output));
    for (x, area_km2) in [(49, 0.495_f32), (190, 1.9)] {
        let width_m = (0..101).map(|y| mask.at(x, y)).sum::<f32>() * CELL_M;
        assert!((width_m / (100.0 * area_km2.sqrt()) - 1.0).abs() < 0.1, "{width_m} m at {x}");
        assert!((depth.at(x, 50) / (3.0 * area_km2.powf(0.4)) - 1.0).abs() < 0.1, "{} m at {x}", depth.at(x, 50));
    }
}

#[test]
fn only_steep_loaded_rivers_braid() {
    let braids = |fall, load: f64| {
        with_role(&shapes(&valley(fall, 1500.0, rivers().param("load", load)), "it.shapes"), "braid").count()
    };
    assert!(braids(0.02, 0.7) > 2 && braids(0.02, 0.0) == 0 && braids(0.001, 0.5) == 0);
}

#[test]
fn a_mouth_builds_a_delta_whose_channels_reach_the_sea() {
    let [plain, delta] = [0, 1].map(|deltas| {
        let mut graph = valley(0.004, 1500.0, rivers().param("deltas", deltas).param("width", 16));
        graph.world_mut().sea_level = Some(18.0);
        graph
    });
    let dry = |graph: &Graph| {
        Land::of(graph, "it").samples().filter(|(at, up)| at.x > 2050.0 && at.y.abs() < 600.0 && *up > 18.0).count()
    };
    assert!(dry(&delta) > dry(&plain) + 50, "{} against {}", dry(&delta), dry(&plain));
    assert!(with_role(&shapes(&delta, "it.shapes"), "distributary").count() > 4);
    assert_drains(&evaluate(&delta, "it.surface"), 18.0);
}

#[test]
fn a_river_enters_a_lake_and_leaves_by_its_outlet() {
    let mut graph = valley(0.002, 0.0, rivers());
    let dam = formula("a + 20.0 * exp(-pow(abs(x - 2000.0) / 200.0, 2.0))").input("a", "land");
    graph.add("dammed", dam).add("lake", rivers().input("height", "dammed"));
    let (all, before) = (shapes(&graph, "lake.shapes"), Land::of(&graph, "dammed"));
    let (lake, river, spill) = (longest(&all, "lake"), longest(&all, "river"), before.at(Vec2::new(2000.0, 0.0)));
    assert!((lake.last().z - spill).abs() < 0.1 && lake.contains(Vec2::ZERO), "{} for {spill}", lake.last().z);
    assert!(river.last().x > 3900.0 && river.nearest(Vec2::new(1700.0, 0.0)).z == lake.last().z);
    let (surface, depth) = (Land::of(&graph, "lake.surface"), Land::of(&graph, "lake.depth"));
    assert!(surface.miss_within(lake, lake.last().z) < 0.05 && depth.at(Vec2::new(1500.0, 0.0)) > 15.0);
}

#[test]
fn water_never_climbs_or_stands_above_its_banks_and_everything_drains() {
    let worlds = ["resolution: 129", "resolution: 200, sea_level: 330", "resolution: 257, block: 64, block_margin: 16"];
    for (world, seed) in worlds.into_iter().zip(1..) {
        let text = format!(
            r#"Graph(version: 1, world: (size: (6000, 4000), seed: {seed}, {world}), nodes: {{
                "land": (kind: "noise", params: {{"wavelength": 2500, "base": 300, "height": 150}}),
                "it": (kind: "rivers", inputs: {{"height": "land"}}, params: {{"width": 30, "meander": 0.8, "load": 0.4}}),
            }})"#
        );
        let graph = Graph::parse(&text).unwrap();
        let [bed, surface, depth] = ["it", "it.surface", "it.depth"].map(|output| evaluate(&graph, output));
        let sea = graph.world().sea_level.map_or(f32::MIN, |level| level as f32);
        assert_drains(&surface, sea);
        assert!(surface.minus(&bed).min() >= 0.0 && depth.mean() > 0.01, "{world}");
        let is_wet = |(x, y): &(usize, usize)| surface.at(*x, *y) > bed.at(*x, *y);
        let spills = bed.points().filter(is_wet).filter(|&(x, y)| {
            bed.neighbours(x, y).any(|other| !is_wet(&other) && bed.at(other.0, other.1) < surface.at(x, y) - 0.05)
        });
        assert_eq!(spills.collect::<Vec<_>>(), [], "{world}");
        let all = shapes(&graph, "it.shapes");
        assert!(with_role(&all, "river").all(|river| river.points.windows(2).all(|ends| ends[1].z <= ends[0].z)));
        assert!(with_role(&all, "river").count() > 10 && with_role(&all, "lake").count() > 0, "{world}");
    }
}

#[test]
fn a_drawn_river_is_followed_with_its_typed_width_and_gathers_the_others() {
    let drawn =
        r#"[{"role": "river", "name": "Aa", "points": [(-3000, 600), (0, 300), (3990, 500)], "widths": [20, 20, 20]}]"#;
    let mut graph = valley(0.002, 1500.0, rivers().param("meander", 0).input("shapes", "plan.shapes"));
    graph.add("plan", curves(drawn).input("base", "land"));
    let all = shapes(&graph, "it.shapes");
    let river = all.iter().find(|shape| shape.name == "Aa").unwrap();
    assert!(river.nearest(Vec2::new(0.0, 300.0)).xy().distance(Vec2::new(0.0, 300.0)) < 2.0);
    assert!(river.widths.iter().zip(&river.points).all(|(width, point)| *width == 20.0 || point.x > 3900.0));
    assert!(river.length() > 6900.0);
    assert!(Land::of(&graph, "it.mask").at(Vec2::new(0.0, 300.0)) > 0.4);
}

#[test]
fn a_drawn_river_that_leaves_the_world_goes_on_where_it_comes_back() {
    let drawn = r#"[{"role": "river", "name": "Aa", "points": [(-3000, 0), (-2000, 1300), (-1000, 0), (3990, 0)]}]"#;
    let mut graph = valley(0.002, 1500.0, rivers().input("shapes", "plan.shapes"));
    graph.add("plan", curves(drawn).input("base", "land"));
    assert!(shapes(&graph, "it.shapes").iter().any(|river| river.name == "Aa" && river.last().x > 3900.0));
}

#[test]
fn banks_end_near_their_river_and_leave_the_summit() {
    // A cone with gullies, whose sides are steeper than the banks.
    let cone = |side: usize| {
        Map::from_fn(side, side, move |x, y| {
            let [east, south] = [x, y].map(|along| 2.0 * along as f32 / (side - 1) as f32 - 1.0);
            let away = east.hypot(south);
            (1.0 - 1.2 * away * (1.0 + 0.15 * (7.0 * south.atan2(east)).sin())).max(0.0) + 0.1 * (1.5 - away)
        })
    };
    for (side, world_m) in [(65, 400.0), (129, 4000.0), (257, 4000.0), (129, 40_000.0)] {
        let (folder, mut land) = (folder(), cone(side));
        land.values.iter_mut().for_each(|height| *height *= 0.7 * world_m);
        let nodes = [("land", land.import(&folder, "land")), ("it", after("land", "rivers"))];
        let graph = graph([world_m.into(); 2], side as u32, nodes);
        let [bed, mask] = ["it", "it.mask"].map(|output| evaluate(&graph, output));
        let wet: Vec<_> = mask.points().filter(|&(x, y)| mask.at(x, y) > 0.0).collect();
        assert!(wet.len() > side && bed.max() == land.max(), "{side}, {world_m}: {} of {}", bed.max(), land.max());
        for (x, y) in land.points().filter(|&(x, y)| bed.at(x, y) < land.at(x, y)) {
            let cells = wet.iter().map(|(column, row)| column.abs_diff(x).max(row.abs_diff(y))).min().unwrap();
            assert!(cells <= 3, "{side}, {world_m}: ground is cut {cells} cells from a river");
        }
    }
}

#[test]
fn a_river_that_cuts_through_a_dam_has_banks_at_their_angle() {
    // A valley runs east between high walls, and a level dam 60 m high crosses it.
    let ground = |x: usize, y: usize| match (x, y) {
        (0, _) | (_, 0 | 60) => 300.0,
        (70..90, _) => 160.0 + 0.01 * y.abs_diff(30) as f32 - 0.001 * x as f32,
        _ => 100.0 - 0.02 * x as f32 + 0.5 * y.abs_diff(30) as f32,
    };
    let (folder, land) = (folder(), Map::from_fn(129, 61, ground));
    let node = after("land", "rivers").param("source_area", 0.1).param("least_lake", 10_000).param("spacing", 10);
    let bed = evaluate(&after_import(&land, &folder, node), "it");
    for y in 31..35 {
        let degrees = ((bed.at(80, y + 1) - bed.at(80, y)) / CELL_M).atan().to_degrees();
        assert!((degrees - 50.0).abs() < 1.0, "{degrees} at {y}");
    }
    assert_eq!(bed.at(80, 38), land.at(80, 38));
}
