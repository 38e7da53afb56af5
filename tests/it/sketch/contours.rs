//! Contour maps whose lines cross themselves, leave the sheet, or are broken.

use super::*;

const STEPS: usize = 160;

/// The contours of `height` at each whole number, by marching squares, in short pieces.
fn contours_of(height: &impl Fn(Vec2) -> f32) -> Vec<Line> {
    let cell = |index: usize| {
        let corner = |step: Vec2| (vec2((index % STEPS) as f32, (index / STEPS) as f32) + step) / STEPS as f32;
        let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y, Vec2::ZERO].map(corner).map(|at| (at, height(at)));
        let level = corners.iter().map(|(_, height)| height.floor()).fold(f32::MIN, f32::max);
        let crossed = corners.windows(2).filter(|side| (side[0].1 < level) != (side[1].1 < level));
        black(crossed.map(|side| side[0].0.lerp(side[1].0, (level - side[0].1) / (side[1].1 - side[0].1))))
    };
    (0..STEPS * STEPS).map(cell).filter(|(_, points)| points.len() == 2).collect()
}

/// The RMS distance, in contour steps, of the land from the best straight-line fit to `height`, which must rise with it.
fn misfit(land: &Map, height: &impl Fn(Vec2) -> f32) -> f32 {
    let meant = Map::from_fn(257, 257, |x, y| height(vec2(x as f32, y as f32) / 256.0));
    let [land, meant] = [land, &meant].map(|map| {
        let mean = map.mean() as f32;
        Map::from_fn(257, 257, |x, y| map.at(x, y) - mean)
    });
    let scale = meant.rms() / land.rms();
    Map::from_fn(257, 257, |x, y| land.at(x, y) * scale - meant.at(x, y)).rms()
}

fn hills(seed: u32) -> impl Fn(Vec2) -> f32 {
    let summits = [vec2(0.22, 0.3), vec2(0.65, 0.45)];
    let summits = [0, 1].map(|hill| summits[hill as usize] + 0.2 * vec2(random(seed, hill), random(seed, hill + 2)));
    move |at| summits.iter().map(|summit| 7.0 / (1.0 + at.distance_squared(*summit) / 0.07)).sum::<f32>() + 2.0 * at.x
}

#[test]
fn a_crop_of_a_contour_map_gives_the_land_that_it_was_drawn_from() {
    let folder = folder();
    for seed in quick_or_full(2, 0)..3 {
        let mut lines = contours_of(&hills(seed));
        if seed == 2 {
            lines.retain(|(_, points)| (points[0] - 0.5).abs().max_element() < 0.475);
            lines.push(frame(0.025));
        }
        let node = sketch(&saved(&folder, "c.png", &inked(&lines, 800, 2.5)), "contours");
        let land = evaluate(&world(node.clone()), "it");
        assert!(misfit(&land, &hills(seed)) < 0.2, "seed {seed}: {}", misfit(&land, &hills(seed)));
        // A moat would be a hollow within the map, a step of about 100 m deep. Bumps would make small ones.
        let land = evaluate(&world(node.param("roughness", 0)), "it");
        let is_pit = |&(x, y): &(usize, usize)| {
            let around = ring(vec2(x as f32, y as f32) / 256.0, 0.04);
            (11..246).contains(&x)
                && (11..246).contains(&y)
                && around.iter().all(|point| at(&land, *point) > land.at(x, y) + 10.0)
        };
        assert_eq!(land.points().step_by(5).find(is_pit), None, "seed {seed}");
    }
}

#[test]
fn a_hill_with_no_closed_line_and_one_with_gaps_for_labels_keep_their_shape() {
    let folder = folder();
    let corner = |at: Vec2| 9.3 - 7.0 * at.distance(vec2(-0.05, 0.1));
    let cone = |at: Vec2| 9.6 - 12.0 * at.distance(vec2(0.45, 0.5));
    let mut broken = contours_of(&cone);
    broken.retain(|(_, points)| (points[0].y - 0.5).abs() > 0.04 || (points[0].x - 0.45).abs() < 0.2);
    let heights: [&dyn Fn(Vec2) -> f32; 2] = [&corner, &cone];
    for (lines, height) in [contours_of(&corner), broken].iter().zip(heights) {
        let land = evaluate(&world(sketch(&saved(&folder, "c.png", &inked(lines, 800, 2.5)), "contours")), "it");
        assert!(misfit(&land, &height) < 0.2, "{}", misfit(&land, &height));
    }
}

#[test]
fn a_figure_of_eight_gives_two_hills_within_the_height() {
    let folder = folder();
    let eight =
        (0..=120).map(|step| step as f32 / 120.0 * TAU).map(|t| 0.5 + vec2(0.35 * t.cos(), 0.17 * (2.0 * t).sin()));
    let eight = [black(eight)];
    let points: Vec<_> =
        eight[0].1[..120].iter().map(|at| format!("({}, {})", (at.x - 0.5) * 1e4, (at.y - 0.5) * 1e4)).collect();
    let curves = list(&format!(r#"[{{"role": "outline", "closed": true, "points": [{}]}}]"#, points.join(",")));
    let drawn = sketch(&saved(&folder, "8.png", &inked(&eight, 700, 3.0)), "contours");
    for node in [drawn, Node::new("curves").param("curves", curves).param("height", 1200)] {
        let land = evaluate(&world(node.param("roughness", 0)), "it");
        let [west, waist, east] = [0.27, 0.5, 0.73].map(|x| at(&land, vec2(x, 0.5)));
        assert!(land.max() <= 1200.0 && west.min(east) > waist + 150.0, "{west} {waist} {east}");
        assert!((west - east).abs() < 20.0, "{west} {east}");
    }
}

#[test]
fn a_correction_sets_which_way_a_slope_rises_however_the_sheet_is_placed() {
    let folder = folder();
    let lines: Vec<_> = (1..8).map(|line| black([0.0, 1.0].map(|y| vec2(line as f32 / 8.0, y)))).collect();
    let node = sketch(&write(&folder, "d.svg", svg(&lines, 0.003)), "contours").param("roughness", 0);
    for (from, to, angle, scale) in [(0.05, 0.95, 0, 1.0), (0.95, 0.05, 0, 1.0), (0.05, 0.95, 180, 0.8)] {
        let arrow = list(&format!(r#"[{{"is": "uphill", "at": ({from}, 0.4), "towards": ({to}, 0.6)}}]"#));
        let land = evaluate(
            &world(node.clone().param("corrections", arrow).param("angle", angle).param("scale", scale)),
            "it",
        );
        let eastwards = if (from < to) == (angle == 0) { 1.0 } else { -1.0 };
        for y in [3, 128, 253] {
            assert!((8..240).all(|x| (land.at(x + 8, y) - land.at(x, y)) * eastwards > 0.0), "{from} {angle} {y}");
        }
    }
}

#[test]
fn a_wrong_correction_is_named() {
    let folder = folder();
    let node = sketch(&write(&folder, "d.svg", svg(&hill(), 0.003)), "contours");
    for (correction, message) in [
        (r#"{"is": "lnad", "at": (0, 0)}"#, "land"),
        (r#"{"is": "land"}"#, "`at` is missing"),
        (r#"{"is": "sea", "at": (500, 20)}"#, "fractions of the picture"),
        (r#"{"is": "uphill", "at": (0, 0)}"#, "needs `towards`"),
    ] {
        let graph = world(node.clone().param("corrections", list(&format!("[{correction}]"))));
        let error = with_engine(|engine| engine.evaluate(&graph, "it")).unwrap_err().to_string();
        assert_mentions(&error, &["correction 1", message]);
    }
}

#[test]
fn nested_outlines_rise_by_even_steps_to_a_rounded_summit() {
    let folder = folder();
    let land = evaluate(&world(sketch(&clean(&folder, &hill(), 600), "contours").param("roughness", 0)), "it");
    let step = 1200.0 / 3.5;
    for (level, (_, points)) in hill().iter().enumerate() {
        assert!(
            points.iter().all(|point| (at(&land, *point) / step - level as f32 - 1.0).abs() < 0.08),
            "outline {level}"
        );
    }
    let above = |east: f32| at(&land, vec2(0.5 + east, 0.552)) - 3.0 * step;
    // A dome has lost a quarter of its height half way out, where a cone has lost half.
    assert!(
        (0.3 * step..step).contains(&above(0.0)) && (0.68..0.82).contains(&(above(0.07) / above(0.0))),
        "{} {}",
        above(0.0),
        above(0.07)
    );
}

#[test]
#[ignore = "needs CUESTA_SAMPLES"]
fn contours_drawn_with_a_mouse_give_two_hills() {
    let node = sketch(&crate::support::sample("saved/sketch_two_hills.jpg"), "contours").param("fit", "stretch");
    let land = evaluate(&world(node), "it");
    let [west, saddle, east, outside] =
        [vec2(0.37, 0.56), vec2(0.62, 0.6), vec2(0.79, 0.72), vec2(0.9, 0.1)].map(|place| at(&land, place));
    assert!(west > east && east > 1.8 * saddle && saddle > outside, "{west} {saddle} {east} {outside}");
}
