//! Land from drawings. The drawings are made here from formulas, which are then the oracle.

mod contours;
mod map;
mod pictures;

use std::f32::consts::TAU;
use std::path::PathBuf;

use cuesta::{Graph, Node};
use glam::{Vec2, vec2};
use image::{Rgb, RgbImage};
use tempfile::TempDir;

use crate::support::*;

const WORLD_M: f64 = 10_000.0;
type Line = ([u8; 3], Vec<Vec2>);

/// Positions are shares of the world's side, from its north-west corner.
fn sample(map: &Map, place: Vec2) -> (usize, usize) {
    let at = (place * (map.width - 1) as f32).round();
    (at.x as usize, at.y as usize)
}

fn at(map: &Map, place: Vec2) -> f32 {
    map.at(sample(map, place).0, sample(map, place).1)
}

fn ring(centre: Vec2, radius: f32) -> Vec<Vec2> {
    (0..=90).map(|step| centre + Vec2::from_angle((step % 90) as f32 / 90.0 * TAU) * radius).collect()
}

/// A seeded random number from 0 to 1.
fn random(seed: u32, index: u32) -> f32 {
    let mixed = (seed.wrapping_mul(0x9e37_79b9) ^ index).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ (mixed >> 15)).wrapping_mul(0xc2b2_ae35) >> 8) as f32 / (1 << 24) as f32
}

/// The x of a line that winds from north to south.
fn winding(x: f32, y: f32) -> f32 {
    x + 0.03 * (y * 11.0 + x * 9.0).sin()
}

const RIDGES: [f32; 2] = [0.32, 0.68];
const COAST: f32 = 0.44;
const MEADOW: Vec2 = vec2(0.82, 0.55);

/// A round island, with a river that runs south between two ridges.
fn island() -> Vec<Line> {
    let line = |x, from: f32, to: f32| {
        (0..=40).map(|step| from + (to - from) * step as f32 / 40.0).map(|y| vec2(winding(x, y), y)).collect()
    };
    vec![
        ([0, 184, 200], ring(Vec2::splat(0.5), COAST)),
        ([208, 32, 32], line(RIDGES[0], 0.25, 0.75)),
        ([70, 70, 75], line(RIDGES[1], 0.25, 0.75)),
        ([32, 72, 224], line(0.5, 0.3, 0.93)),
        ([240, 80, 176], ring(MEADOW, 0.04)),
    ]
}

/// The lines in a pen whose `pressure` varies, on paper whose colour is `paper`. `seen` maps the picture to the sheet.
fn drawn(
    lines: &[Line],
    side: u32,
    seen: impl Fn(Vec2) -> Vec2,
    pressure: impl Fn(Vec2) -> f32,
    paper: impl Fn(Vec2) -> [f32; 3],
) -> RgbImage {
    let mut picture = RgbImage::from_fn(side, side, |x, y| {
        Rgb(paper(vec2(x as f32, y as f32) / side as f32).map(|light| light as u8))
    });
    let (clean, radius) = (picture.clone(), 0.004 * side as f32);
    for (color, points) in lines {
        let dabs = points.windows(2).flat_map(|ends| (0..24).map(|step| ends[0].lerp(ends[1], step as f32 / 24.0)));
        for (centre, pressure) in dabs.map(|place| (seen(place) * side as f32, pressure(place))) {
            let span = |middle: f32| (middle - radius - 1.0) as u32..((middle + radius + 2.0) as u32).min(side);
            for (x, y) in span(centre.y).flat_map(|y| span(centre.x).map(move |x| (x, y))) {
                let cover = (radius + 0.5 - centre.distance(vec2(x as f32, y as f32) + 0.5)).clamp(0.0, 1.0) * pressure;
                for channel in 0..3 {
                    let inked =
                        f32::from(clean[(x, y)][channel]) * (1.0 - cover * (1.0 - f32::from(color[channel]) / 255.0));
                    picture[(x, y)][channel] = picture[(x, y)][channel].min(inked as u8);
                }
            }
        }
    }
    picture
}

fn clean(folder: &TempDir, lines: &[Line], side: u32) -> PathBuf {
    let path = folder.path().join(format!("{side}.png"));
    drawn(lines, side, |place| place, |_| 1.0, |_| [255.0; 3]).save(&path).unwrap();
    path
}

/// The lines as an SVG 100 units wide, in a pen whose width is a share of that.
fn svg(lines: &[Line], pen: f32) -> String {
    let path = |([r, g, b], points): &Line| {
        let points: Vec<_> = points.iter().map(|point| format!("{},{}", point.x * 100.0, point.y * 100.0)).collect();
        format!(r#"<polyline stroke="rgb({r},{g},{b})" points="{}"/>"#, points.join(" "))
    };
    let (paths, pen) = (lines.iter().map(path).collect::<String>(), pen * 100.0);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100"><g fill="none" stroke-width="{pen}">{paths}</g></svg>"#
    )
}

/// The lines on white, in a pen that is `pen` pixels wide.
fn inked(lines: &[Line], side: u32, pen: f32) -> RgbImage {
    let mut picture = RgbImage::from_raw(side, side, vec![255; (3 * side * side) as usize]).unwrap();
    for (color, ends) in lines.iter().flat_map(|(color, points)| points.windows(2).map(move |ends| (color, ends))) {
        let [from, to] = [ends[0], ends[1]].map(|end| end * side as f32);
        let steps = (2.0 * from.distance(to)) as usize + 1;
        for centre in (0..=steps).map(|step| from.lerp(to, step as f32 / steps as f32)) {
            let span = |middle: f32| (middle - pen) as u32..((middle + pen + 1.0) as u32).min(side);
            for (x, y) in span(centre.y).flat_map(|y| span(centre.x).map(move |x| (x, y))) {
                let cover = (pen / 2.0 + 0.5 - centre.distance(vec2(x as f32, y as f32) + 0.5)).clamp(0.0, 1.0);
                for (shown, ink) in picture[(x, y)].0.iter_mut().zip(color) {
                    *shown = (*shown).min(255 - (cover * f32::from(255 - ink)) as u8);
                }
            }
        }
    }
    picture
}

fn saved(folder: &TempDir, name: &str, picture: &RgbImage) -> PathBuf {
    let path = folder.path().join(name);
    picture.save(&path).unwrap();
    path
}

fn black(points: impl IntoIterator<Item = Vec2>) -> Line {
    ([30; 3], points.into_iter().collect())
}

/// A square that is `margin` inside the sheet.
fn frame(margin: f32) -> Line {
    let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y, Vec2::ZERO];
    black(corners.map(|corner| margin + corner * (1.0 - 2.0 * margin)))
}

fn sketch(path: &std::path::Path, mode: &str) -> Node {
    Node::new("sketch").param("path", path.to_str().unwrap()).param("mode", mode).param("height", 1200)
}

fn world(node: Node) -> Graph {
    let mut graph = graph([WORLD_M; 2], 257, [("it", node)]);
    graph.world_mut().sea_level = Some(0.0);
    graph
}

/// Where water from `start` is once it has fallen 150 m.
fn downhill(land: &Map, start: Vec2) -> Vec2 {
    let (mut x, mut y) = sample(land, start);
    while land.at(x, y) > at(land, start) - 150.0 {
        let fall = |&(nx, ny): &(usize, usize)| {
            (land.at(x, y) - land.at(nx, ny)) / if nx != x && ny != y { 1.414 } else { 1.0 }
        };
        let Some(next) =
            land.neighbours(x, y).max_by(|a, b| fall(a).total_cmp(&fall(b))).filter(|next| fall(next) > 0.0)
        else {
            break;
        };
        (x, y) = next;
    }
    vec2(x as f32, y as f32) / (land.width - 1) as f32
}

#[test]
fn eroded_land_keeps_its_divides_its_river_its_coast_and_its_protected_ground() {
    let folder = folder();
    let mut graph = world(sketch(&clean(&folder, &island(), 800), "strokes"));
    graph.add("worn", Node::new("erode").input("height", "it"));
    graph.add("water", Node::new("flow").input("height", "worn"));
    for seed in sweep(2, 0..2) {
        graph.world_mut().seed = seed;
        let [drawn, protected, land, area] =
            ["it", "it.protected", "worn", "water.area"].map(|output| evaluate(&graph, output));
        for (x, y, side) in RIDGES
            .into_iter()
            .flat_map(|x| (0..19).flat_map(move |step| [-1.0, 1.0].map(|side| (x, 0.32 + 0.02 * step as f32, side))))
        {
            let end = downhill(&land, vec2(winding(x, y) + 0.02 * side, y));
            assert!((end.x - winding(x, end.y)) * side > 0.0, "seed {seed}: water crosses the ridge at {x}, {y}");
        }
        let mut upstream = f32::MAX;
        for y in (0..29).map(|step| 0.34 + 0.02 * step as f32) {
            let across = |reach: i32| (-reach..=reach).map(move |step| vec2(winding(0.5, y) + step as f32 / 256.0, y));
            let bed = across(5).map(|place| at(&land, place)).fold(f32::MAX, f32::min);
            assert!(bed < upstream, "seed {seed}: the river rises from {upstream} to {bed} at {y}");
            upstream = bed;
            let main = across(32).max_by(|a, b| at(&area, *a).total_cmp(&at(&area, *b))).unwrap();
            assert!(
                y < 0.4 || (main.x - winding(0.5, y)).abs() <= 0.02,
                "seed {seed}: the main flow at {y} is {} away",
                main.x - winding(0.5, y)
            );
        }
        for (x, y) in land.points() {
            let inland = COAST - (vec2(x as f32, y as f32) / 256.0).distance(Vec2::splat(0.5));
            assert!(
                inland.abs() < 0.01 || (land.at(x, y) > 0.0) == (inland > 0.0),
                "seed {seed}: the coast is {inland} off at {x}, {y}"
            );
            let is_kept = (vec2(x as f32, y as f32) / 256.0).distance(MEADOW) < 0.038;
            assert!(!is_kept || (protected.at(x, y) == 1.0 && land.at(x, y).to_bits() == drawn.at(x, y).to_bits()));
        }
    }
}

/// The RMS difference between two lands, as a share of the first one's relief.
fn difference(one: &Map, other: &Map) -> f32 {
    one.minus(other).rms() / (one.max() - one.min())
}

#[test]
fn a_drawing_gives_the_same_land_at_200_and_3000_pixels_as_vectors_and_on_each_level() {
    let folder = folder();
    let path = |([r, g, b], points): &Line| {
        let points: Vec<_> = points.iter().map(|point| format!("{},{}", point.x * 50.0, point.y * 50.0)).collect();
        format!(r#"<polyline stroke="rgb({r},{g},{b})" points="{}"/>"#, points.join(" "))
    };
    let paths: String = island().iter().map(path).collect();
    let svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100"><g fill="none" transform="scale(2)">{paths}</g></svg>"#
    );
    let mut exact = world(sketch(&write(&folder, "d.svg", svg), "strokes"));
    let land = evaluate(&exact, "it");
    for side in sweep(2, [200, 3000]) {
        let traced = evaluate(&world(sketch(&clean(&folder, &island(), side), "strokes")), "it");
        assert!(difference(&land, &traced) < 0.01, "{side}: {}", difference(&land, &traced));
    }
    exact.world_mut().resolution = 513;
    assert!(difference(&land, &evaluate(&exact, "it").thinned(2)) < 0.005);
}

/// A photo of the lines: askew, in yellow light that fades and has a shadow across it, in a pen that skips,
/// and stored on its side. Returns a node that reads it.
fn photo(folder: &TempDir, lines: &[Line], mode: &str) -> Node {
    let seen = |place: Vec2| {
        (vec2(0.1, 0.06) + vec2(0.9, 0.05) * place.x + vec2(-0.05, 0.82) * place.y)
            / (1.0 + 0.08 * place.x - 0.06 * place.y)
    };
    let pressure = |place: Vec2| {
        if (place.y - 0.47).abs() < 0.012 { 0.0 } else { 0.7 + 0.3 * (place.x * 37.0 + place.y * 23.0).sin() }
    };
    let paper = |at: Vec2| {
        let grain = ((at.dot(vec2(12_989.8, 78_233.0)).sin() * 43_758.5).fract()) * 4.0;
        let light = (1.0 - 0.35 * at.x) * (1.0 - 0.3 * ((at.y + 0.3 * at.x - 0.7) * 40.0).clamp(0.0, 1.0));
        [235.0, 222.0, 190.0].map(|channel| channel * light + grain)
    };
    let (picture, mut jpeg) = (image::imageops::rotate270(&drawn(lines, 1200, seen, pressure, paper)), Vec::new());
    image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 75).encode_image(&picture).unwrap();
    // An EXIF block of one entry: orientation 6, a quarter turn clockwise.
    jpeg.splice(2..2, *b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0");
    let corners =
        [("top_left", Vec2::ZERO), ("top_right", Vec2::X), ("bottom_right", Vec2::ONE), ("bottom_left", Vec2::Y)];
    let node = sketch(&write(folder, "photo.jpg", jpeg), mode).param("fit", "stretch");
    corners.into_iter().fold(node, |node, (name, corner)| node.param(name, (seen(corner).x, seen(corner).y)))
}

fn hill() -> Vec<Line> {
    [0.4, 0.28, 0.14].map(|radius| ([40; 3], ring(vec2(0.5, 0.5 + 0.2 * (0.4 - radius)), radius))).into()
}

#[test]
fn a_phone_photo_reads_like_the_clean_drawing() {
    let folder = folder();
    for (lines, mode) in sweep(2, [(island(), "strokes"), (hill(), "contours")]) {
        let [clean, photographed] = [sketch(&clean(&folder, &lines, 800), mode), photo(&folder, &lines, mode)]
            .map(|node| evaluate(&world(node), "it"));
        assert!(difference(&clean, &photographed) < 0.015, "{mode}: {}", difference(&clean, &photographed));
    }
    // Shading, under a lamp to one side.
    let shade = |at: Vec2| 1.0 - 0.6 * (-(at.distance(vec2(0.6, 0.4)) / 0.12).powi(2)).exp();
    let paper = |at: Vec2| {
        [240.0 * shade(at) * (1.0 - 0.4 * at.x * at.x - 0.15 * at.y)
            + ((at.dot(vec2(12_989.8, 78_233.0)).sin() * 43_758.5).fract()) * 5.0; 3]
    };
    drawn(&[], 900, |place| place, |_| 0.0, paper).save(folder.path().join("shaded.jpg")).unwrap();
    let land = evaluate(
        &world(sketch(&folder.path().join("shaded.jpg"), "brightness").param("invert", true).param("roughness", 0)),
        "it",
    );
    let meant = Map::from_fn(257, 257, |x, y| 1200.0 * (1.0 - shade(vec2(x as f32, y as f32) / 256.0)));
    assert!(difference(&meant, &land) < 0.03, "{}", difference(&meant, &land));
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

/// The share of the samples that lie within a millimetre of the lowest or the highest.
fn share_at_extremes(land: &Map) -> f32 {
    let (low, high) = (land.min(), land.max());
    land.values.iter().filter(|height| **height < low + 1e-3 || **height > high - 1e-3).count() as f32
        / land.values.len() as f32
}

#[test]
fn a_sketch_stays_within_its_height_and_sea_depth_in_any_world() {
    let (folder, island) = (folder(), project_file("graphs/art/island.svg"));
    let (rings, greys) = (clean(&folder, &hill(), 400), folder.path().join("greys.png"));
    image::GrayImage::from_fn(64, 64, |x, _| image::Luma([(x * 6).min(255) as u8])).save(&greys).unwrap();
    for (path, mode) in sweep(3, [(&island, "strokes"), (&rings, "contours"), (&greys, "brightness")]) {
        let lands = [500.0, 1e4, 1e6, 1e7].map(|world_m| {
            let node = Node::new("sketch").param("path", path.to_str().unwrap()).param("mode", mode);
            let land = evaluate(&graph([world_m; 2], 129, [("it", node)]), "it");
            let (low, high) = (land.min(), land.max());
            assert!(low >= -100.0 && high <= 1500.0, "{mode} in {world_m} m: {low} to {high}");
            // In a small world the coast is too near for the ridges to rise so far.
            assert!(high > 1200.0 || world_m < 1e6, "{mode} in {world_m} m: {high}");
            assert!(low < -90.0 || mode != "strokes", "in {world_m} m: {low}");
            assert!(share_at_extremes(&land) < 0.002, "{mode} in {world_m} m is cut level");
            land
        });
        assert!(difference(&lands[2], &lands[3]) < 0.002, "{mode}: {}", difference(&lands[2], &lands[3]));
    }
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
fn painted_greys_have_no_terraces_and_the_base_shows_where_they_are_transparent() {
    let folder = folder();
    // Thirty greys from west to east, on the northern third.
    let picture = image::RgbaImage::from_fn(600, 600, |x, y| {
        image::Rgba([100 + (x / 20) as u8, 100 + (x / 20) as u8, 100 + (x / 20) as u8, u8::from(y < 200) * 255])
    });
    picture.save(folder.path().join("p.png")).unwrap();
    let mut graph =
        world(sketch(&folder.path().join("p.png"), "brightness").param("roughness", 0).input("base", "hills"));
    let [land, hills] = ["it", "hills"].map(|output| evaluate(graph.add("hills", Node::new("noise")), output));
    let slope = 30.0 / 255.0 * 1200.0 / 256.0;
    assert!((30..226).all(|x| ((land.at(x + 1, 30) - land.at(x, 30)) / slope - 1.0).abs() < 0.15));
    assert!((land.at(128, 30) - 114.5 / 255.0 * 1200.0).abs() < 3.0);
    assert!((0..257).all(|x| land.at(x, 230).to_bits() == hills.at(x, 230).to_bits()));
}

#[test]
fn a_sketch_is_placed_and_its_legend_can_be_changed() {
    let folder = folder();
    let path = clean(&folder, &[([20, 20, 20], vec![vec2(0.5, 0.1), vec2(0.5, 0.3), vec2(0.5, 0.5)])], 400);
    let placed = sketch(&path, "strokes").param("scale", 0.5).param("angle", 90).param("centre", (1000, -2000));
    let ridges = evaluate(&world(placed.clone()), "it.ridges");
    assert_eq!([0.62, 0.78, 0.55, 0.85].map(|x| at(&ridges, vec2(x, 0.7))), [1.0, 1.0, 0.0, 0.0]);
    assert_eq!(at(&evaluate(&world(placed.param("river", "#000000")), "it.rivers"), vec2(0.7, 0.7)), 1.0);
}

#[test]
fn a_blank_or_unreadable_sketch_says_what_was_looked_for() {
    let folder = folder();
    let (blank, text) = (clean(&folder, &[], 300), write(&folder, "t.png", "no picture"));
    let speckles = |side: u32| {
        let picture = RgbImage::from_fn(side, side, |x, y| Rgb([(255.0 * random(1, y * side + x)) as u8; 3]));
        saved(&folder, &format!("speckles{side}.png"), &picture)
    };
    let cut = write(&folder, "cut.png", &std::fs::read(&blank).unwrap()[..90]);
    let mut cases = vec![
        (sketch(&blank, "strokes"), "pencil lines and for the legend's colours"),
        (sketch(&blank, "brightness"), "painted greys"),
        (sketch(&text, "strokes"), "not a PNG, JPEG, BMP, WebP or SVG"),
        (sketch(&speckles(300), "contours"), "too many lines to be a drawing"),
        (sketch(&saved(&folder, "black.png", &RgbImage::new(8, 8)), "map"), "a coast, peaks and rivers"),
        (sketch(&cut, "strokes"), "cannot be read"),
        (sketch(&blank, "strokes").param("top_left", (1, 1)), "convex"),
        (
            Node::new("curves")
                .param("curves", list(r#"[{"points": [(0, 0)]}, {"role": "rigde", "points": [(0, 0)]}]"#)),
            "curve 2: unknown role",
        ),
    ];
    // Each of these is traced in full before it is refused, which takes seconds.
    if is_full_run() {
        let fine_speckles = speckles(900);
        cases.extend([
            (sketch(&blank, "contours"), "lines that close"),
            (sketch(&blank, "map"), "a coast, peaks and rivers"),
            (photo(&folder, &[], "strokes"), "no strokes were found"),
            (sketch(&fine_speckles, "contours"), "too many lines to be a drawing"),
            (sketch(&fine_speckles, "map"), "too many lines to be a drawing"),
        ]);
    }
    for (node, message) in cases {
        assert_mentions(
            &with_engine(|engine| engine.evaluate(&world(node), "it")).unwrap_err().to_string(),
            &["node \"it\"", message],
        );
    }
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

#[test]
#[ignore = "needs CUESTA_SAMPLES"]
fn contours_drawn_with_a_mouse_give_two_hills() {
    let node = sketch(&crate::support::sample("saved/sketch_two_hills.jpg"), "contours").param("fit", "stretch");
    let land = evaluate(&world(node), "it");
    let [west, saddle, east, outside] =
        [vec2(0.37, 0.56), vec2(0.62, 0.6), vec2(0.79, 0.72), vec2(0.9, 0.1)].map(|place| at(&land, place));
    assert!(west > east && east > 1.8 * saddle && saddle > outside, "{west} {saddle} {east} {outside}");
}
