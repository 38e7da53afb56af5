//! The `curves` node, whose lines are typed rather than traced.

use super::*;

#[test]
fn the_solver_gives_the_harmonic_surface_between_two_circles() {
    let circle = |radius: f32, height| {
        let points: Vec<_> =
            ring(Vec2::ZERO, radius)[..90].iter().map(|point| format!("({}, {})", point.x, point.y)).collect();
        format!(r#"{{"role": "outline", "closed": true, "height": {height}, "points": [{}]}}"#, points.join(","))
    };
    let curves = list(&format!("[{}, {}]", circle(4000.0, 100), circle(1000.0, 1100)));
    let land = evaluate(&world(Node::new("curves").param("curves", curves).param("roughness", 0)), "it");
    for (radius, turn) in [(0.15f32, 0.0), (0.2, 1.0), (0.25, 2.3), (0.35, 4.0)] {
        let place = (Vec2::from_angle(turn) * radius * 256.0).round() / 256.0;
        let (found, exact) = (at(&land, 0.5 + place), 100.0 + 1000.0 * (0.4 / place.length()).ln() / 4f32.ln());
        assert!((found - exact).abs() < 15.0, "{found} against {exact} at {radius}");
    }
}

#[test]
fn each_curve_has_its_own_height_width_and_slopes() {
    let curves = r#"[{"role": "ridge", "points": [(-2500, -5000), (-2500, 5000)], "height": 1500, "width": 900, "slopes": (45, 15)},
        {"role": "plateau", "closed": true, "points": [(1500, 1500), (3500, 1500), (3500, 3500), (1500, 3500)], "height": 400},
        {"role": "cliff", "points": [(1000, -2500), (4500, -2500)], "height": 100}]"#;
    let land = evaluate(
        &world(Node::new("curves").param("curves", list(curves)).param("roughness", 0).param("lowland", 0.3)),
        "it",
    );
    let crest = (0..=256).map(|y| land.at(64, y)).fold(0.0, f32::max);
    assert!((1400.0..1510.0).contains(&crest), "{crest}");
    // It runs north, so its left is the west.
    let slope = |from: usize, to: usize| {
        ((0..=256).map(|y| land.at(from, y) - land.at(to, y)).sum::<f32>() / 257.0 / (4.0 * 39.06)).atan().to_degrees()
    };
    assert!(
        (slope(60, 56) - 45.0).abs() < 5.0 && (slope(68, 72) - 15.0).abs() < 5.0,
        "{} {}",
        slope(60, 56),
        slope(68, 72)
    );
    assert!([0.7, 0.75, 0.8].iter().all(|x| (at(&land, vec2(*x, 0.25)) - 400.0).abs() < 5.0));
    assert!(at(&land, vec2(0.78, 0.74)) - at(&land, vec2(0.78, 0.76)) > 60.0);
}

#[test]
fn curves_of_every_role_stay_within_the_limits_unless_given_a_greater_height() {
    for world_m in sweep(2, [1e3, 1e6]) {
        let curve = |role: &str, more: &str, points: &[(f64, f64)]| {
            let points: Vec<_> = points.iter().map(|(x, y)| format!("({}, {})", x * world_m, y * world_m)).collect();
            format!(r#"{{"role": "{role}", {more} "points": [{}]}}"#, points.join(","))
        };
        let square = |x: f64, half: f64| [(x - half, -half), (x + half, -half), (x + half, half), (x - half, half)];
        let land = |ridge: &str| {
            let curves = [
                curve("coast", r#""closed": true,"#, &square(0.0, 0.33)),
                curve("ridge", ridge, &[(-0.2, -0.2), (-0.2, 0.2)]),
                curve("cliff", "", &[(-0.18, -0.2), (-0.18, 0.2)]),
                curve("river", r#""slopes": (80, 80),"#, &[(0.0, 0.2), (0.0, -0.4)]),
                curve("valley", "", &[(0.1, 0.3), (0.3, 0.2)]),
                curve("plateau", r#""closed": true, "slopes": (0, 85),"#, &square(0.15, 0.05)),
                curve("outline", r#""closed": true,"#, &square(0.3, 0.03)),
            ];
            let node = Node::new("curves").param("curves", list(&format!("[{}]", curves.join(","))));
            evaluate(&graph([world_m; 2], 129, [("it", node.param("height", 120).param("sea_depth", 30))]), "it")
        };
        for (ridge, top) in [("", 120.0), (r#""height": 150,"#, 150.0)] {
            let land = land(ridge);
            assert!(land.min() >= -30.0 && land.max() <= top, "in {world_m} m: {} to {}", land.min(), land.max());
            assert!(land.max() > 0.82 * top && share_at_extremes(&land) < 0.002, "in {world_m} m: {}", land.max());
        }
    }
}

#[test]
fn a_cliff_has_a_step_of_its_height() {
    let cases = [
        (1e4, 100.0, 0.06, false),
        (1e4, -100.0, 0.0, false),
        (1e4, 100.0, 0.06, true),
        (1e6, 100.0, 0.06, false),
        (2e4, 300.0, 0.15, false),
    ];
    for (world_m, step, lowland, has_base) in sweep(3, cases) {
        let end = 0.4 * world_m;
        let curves = list(&format!(r#"[{{"role": "cliff", "points": [(-{end}, 0), ({end}, 0)], "height": {step}}}]"#));
        let mut node = Node::new("curves").param("curves", curves).param("lowland", lowland);
        if has_base {
            node = node.input("base", "plain");
        }
        let plain = Node::new("constant").param("value", 2000);
        let land = evaluate(&graph([world_m; 2], 257, [("it", node), ("plain", plain)]), "it");
        // It runs east, so its left is the north. The bumps of the land on both sides even out along it.
        let steps = Map::from_fn(129, 1, |x, _| land.at(x + 64, 126) - land.at(x + 64, 130));
        assert!((steps.mean() / step - 1.0).abs() < 0.03, "{} for {step} in {world_m} m", steps.mean());
        assert!(steps.values.iter().all(|found| (f64::from(*found) / step - 1.0).abs() < 0.2), "{step} in {world_m} m");
    }
}

#[test]
fn the_face_of_a_cliff_is_one_slope_with_no_ledge() {
    let curves = list(r#"[{"role": "cliff", "points": [(-400, 0), (400, 0)], "height": 100}]"#);
    let land = evaluate(
        &graph([1000.0; 2], 257, [("it", Node::new("curves").param("curves", curves).param("roughness", 0))]),
        "it",
    );
    // At 60°, the face is 58 m wide, or 15 cells.
    let rises: Vec<_> = (120..136).map(|y| land.at(128, y) - land.at(128, y + 1)).collect();
    assert!((rises.iter().sum::<f32>() - 100.0).abs() < 1.0, "{rises:?}");
    assert!(rises[..8].is_sorted() && rises[8..].iter().rev().is_sorted(), "{rises:?}");
}

#[test]
fn a_cliff_dams_no_river_and_moves_no_coast() {
    let water = r#"{"role": "river", "points": [(0, 2500), (0, -3400)]},
        {"role": "coast", "closed": true, "points": [(-3500, 0), (0, -3500), (3500, 0), (0, 3500)]}"#;
    let cliff = r#", {"role": "cliff", "points": [(5000, 0), (-5000, 0)], "height": 200}"#;
    let [plain, stepped] = ["", cliff].map(|more| {
        evaluate(
            &world(Node::new("curves").param("curves", list(&format!("[{water}{more}]"))).param("roughness", 0)),
            "it",
        )
    });
    assert!(stepped.minus(&plain).max() > 150.0);
    assert!((100..160).all(|y| stepped.at(128, y + 1) < stepped.at(128, y)));
    assert!(plain.points().all(|(x, y)| plain.at(x, y) > -1.0 || stepped.at(x, y) < 0.0));
}

#[test]
fn curves_of_any_role_give_finite_land_however_odd_their_points() {
    let shapes =
        ["(0, 0)", "(5, 5), (5, 5), (5, 5)", "(-9e8, 9e8), (9e8, -9e8, 9e8, 9e8)", "(-900, 0), (900, 0), (-900, 0)"];
    for role in sweep(3, ["ridge", "valley", "river", "coast", "plateau", "cliff", "protected", "outline"]) {
        let settings = [r#""width": 0"#, r#""closed": true, "slopes": (0, 89), "height": -50"#];
        let curves: Vec<_> = shapes
            .iter()
            .flat_map(|points| settings.map(|more| format!(r#"{{"role": "{role}", {more}, "points": [{points}]}}"#)))
            .collect();
        let land = evaluate(
            &graph(
                [3000.0, 400.0],
                33,
                [("it", Node::new("curves").param("curves", list(&format!("[{}]", curves.join(",")))))],
            ),
            "it",
        );
        assert!(land.values.iter().all(|height| height.abs() < 1e5), "{role}");
    }
}
