//! The nodes that shape rock, and the masks that read land, on shapes whose answers are known.

use cuesta::Node;

use crate::support::*;

/// A plane that rises to the east at `degrees`.
fn ramp(side: usize, degrees: f32) -> Map {
    Map::from_fn(side, side, |x, _| x as f32 * CELL_M * degrees.to_radians().tan())
}

/// A plain in the west, a cliff of 63° that is 200 m high, and a plateau.
fn cliff() -> Map {
    Map::from_fn(65, 33, |x, _| (x as f32 - 36.0).clamp(0.0, 10.0) * 2.0 * CELL_M)
}

fn on<const N: usize>(land: &Map, node: Node, outputs: [&str; N]) -> [Map; N] {
    let folder = folder();
    let graph = after_import(land, &folder, node.input("height", "land"));
    outputs.map(|output| evaluate(&graph, &format!("it.{output}")))
}

fn mean_of_columns(map: &Map, columns: std::ops::Range<usize>) -> f64 {
    Map::from_fn(columns.len(), map.height, |x, y| map.at(columns.start + x, y)).mean()
}

#[test]
fn beds_follow_the_height_and_the_dip_and_odd_ones_are_hard() {
    let even = |dip: u32| {
        Node::new("strata").param("thickness", 40).param("unevenness", 0).param("folding", 0).param("dip", dip)
    };
    let [bed, hardness] = on(&ramp(129, 20.0), even(0), ["bed", "hardness"]);
    let beds_across = |bed: &Map| mean_of_columns(bed, 128..129) - mean_of_columns(bed, 0..1);
    assert!((beds_across(&bed) - 1280.0 * 20f64.to_radians().tan() / 40.0).abs() < 1.0);
    let agreeing = bed.points().filter(|&(x, y)| (bed.at(x, y).rem_euclid(2.0) == 1.0) == (hardness.at(x, y) > 0.35));
    assert_eq!(agreeing.count(), bed.values.len());
    // Walking down the dip on level ground leads onto ever higher beds.
    let [bed] = on(&ramp(129, 0.0), even(30).param("direction", 90), ["bed"]);
    assert!((beds_across(&bed) - 1280.0 * 30f64.to_radians().tan() / 40.0).abs() < 1.0);
}

#[test]
fn erode_wears_the_hard_beds_less_than_the_soft() {
    let rock =
        Node::new("strata").input("height", "land").param("ledges", 0).param("thickness", 130).param("hardness", 1);
    let land = Node::new("formula").param("type", "height").param("expression", "900.0 - 0.45 * length(here)");
    let cut = Node::new("erode").input("height", "rock").input("hardness", "rock.hardness").param("feature_size", 1400);
    let graph = graph([2800.0; 2], 65, [("land", land), ("rock", rock), ("cut", cut)]);
    let [hardness, before, after] = ["rock.hardness", "land", "cut"].map(|output| evaluate(&graph, output));
    let worn = |is_hard: bool| {
        let points: Vec<_> = before.inner_points().filter(|&(x, y)| (hardness.at(x, y) > 0.4) == is_hard).collect();
        points.iter().map(|&(x, y)| before.at(x, y) - after.at(x, y)).sum::<f32>() / points.len() as f32
    };
    assert!(worn(true) < 0.7 * worn(false), "{} m and {} m", worn(true), worn(false));
}

#[test]
fn terraces_are_level_at_multiples_of_the_step_and_never_overhang() {
    let (land, even) =
        (ramp(129, 10.0), Node::new("terrace").param("step", 50).param("unevenness", 0).param("wander", 0));
    let [stepped, risers] = on(&land, even.clone().param("flatness", 1), ["height", "risers"]);
    let is_tread = |&(x, y): &(usize, usize)| (stepped.at(x, y) - (stepped.at(x, y) / 50.0).round() * 50.0).abs() < 1.0;
    assert!(stepped.points().filter(is_tread).count() as f64 > 0.68 * land.values.len() as f64);
    assert!((risers.mean() - 0.25).abs() < 0.04);
    assert!(stepped.inner_points().all(|(x, y)| stepped.at(x + 1, y) > stepped.at(x, y) - 1e-3));
    assert!(on(&land, even.param("flatness", 0), ["height"])[0].greatest_difference(&land) < 1e-3);
}

#[test]
fn gullies_run_downhill_and_neither_they_nor_outcrops_touch_a_plain() {
    let land = ramp(65, 30.0);
    let cut = on(&land, Node::new("gullies").param("octaves", 1), ["height"])[0].minus(&land);
    let roughness = |dx, dy| Map::from_fn(64, 64, |x, y| cut.at(x + dx, y + dy) - cut.at(x, y)).rms();
    assert!(roughness(0, 1) > 3.0 * roughness(1, 0) && cut.rms() > 2.0);
    for kind in ["gullies", "outcrops"] {
        let change = on(&cliff(), Node::new(kind), ["height"])[0].minus(&cliff());
        let size = Map::from_fn(65, 33, |x, y| change.at(x, y).abs());
        assert!(mean_of_columns(&size, 0..20) == 0.0 && mean_of_columns(&size, 37..46) > 1.0, "{kind}");
    }
}

#[test]
fn scree_lies_at_the_foot_of_a_cliff_at_about_its_angle_and_takes_nothing_away() {
    let [land, depth, mask] = on(&cliff(), Node::new("scree").param("amount", 1), ["height", "depth", "scree"]);
    assert!(depth.min() == 0.0 && land.minus(&cliff()).greatest_difference(&depth) < 1e-3);
    assert!(mean_of_columns(&mask, 31..38) > 0.95 && mean_of_columns(&depth, 46..65) == 0.0);
    let slope = ((mean_of_columns(&land, 36..37) - mean_of_columns(&land, 31..32)) / 50.0).atan().to_degrees();
    // The recipe varies its angle by three tenths from place to place.
    assert!((slope / 32.0 - 1.0).abs() < 0.3, "{slope}°");
}

#[test]
fn a_crater_has_its_rim_at_its_radius_and_its_depth_below_that() {
    let crater = Node::new("crater").param("radius", 1000).param("centre", (500, 0)).param("depth", 0.25);
    let crater = crater.param("roughness", 0).param("others", 0).param("peak", 0).input("ground", "level");
    let land =
        evaluate(&graph([6400.0; 2], 129, [("level", Node::new("constant").param("value", 0)), ("it", crater)]), "it");
    let rim = (74..129).max_by(|&a, &b| land.at(a, 64).total_cmp(&land.at(b, 64))).unwrap();
    assert!(rim.abs_diff(94) <= 2 && (land.at(rim, 64) - land.at(74, 64) - 250.0).abs() < 25.0, "{rim}");
    assert!(land.at(0, 0).abs() < 5.0);
}

#[test]
fn the_floor_of_a_pit_has_the_sky_that_its_walls_leave() {
    let pit = Map::from_fn(65, 65, |x, y| {
        ((x as f32 - 32.0).hypot(y as f32 - 32.0) - 10.0).clamp(0.0, 20.0) * 15.0 / 3f32.sqrt()
    });
    let node = Node::new("occlusion").param("strength", 1).param("radius", 300);
    // The rim is 300 m away and stands 30° high, which hides sin 30° of a hemisphere.
    assert!((on(&pit, node.clone(), ["mask"])[0].at(32, 32) - 0.5).abs() < 0.03);
    assert_eq!(on(&ramp(65, 0.0), node, ["mask"])[0].max(), 0.0);
}

#[test]
fn sunlight_follows_the_latitude_and_a_wall_shades_its_north_side() {
    let wall = Map::from_fn(65, 65, |_, y| if (17..26).contains(&y) { 150.0 } else { 0.0 });
    let [north] = on(&wall, Node::new("sunlight").param("latitude", 60), ["mask"]);
    // At an equinox, level ground gets cos(latitude) times the mean of a cosine over half a turn.
    assert!((north.at(32, 55) - 0.5 * 2.0 / std::f32::consts::PI).abs() < 0.02, "{}", north.at(32, 55));
    assert!(north.at(32, 13) < 0.02);
    let [south] = on(&wall, Node::new("sunlight").param("latitude", -60), ["mask"]);
    assert!(south.at(32, 29) < 0.02 && south.at(32, 2) > 0.28);
}

#[test]
fn rock_shows_on_a_cliff_and_soil_lies_on_the_plain() {
    for (kind, rise) in [("rock_mask", 0.8), ("soil_mask", -0.4), ("texture_mask", 0.2)] {
        let [mask] = on(&cliff(), Node::new(kind), ["mask"]);
        let found = mean_of_columns(&mask, 39..44) - mean_of_columns(&mask, 5..25);
        assert!(found / rise > 1.0 && mask.min() >= 0.0 && mask.max() <= 1.0, "{kind}: {found}");
    }
}
