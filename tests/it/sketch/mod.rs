//! Land from drawings. The drawings are made here from formulas, which are then the oracle.

mod contours;
mod curves;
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
fn a_sketch_is_placed_and_its_legend_can_be_changed() {
    let folder = folder();
    let path = clean(&folder, &[([20, 20, 20], vec![vec2(0.5, 0.1), vec2(0.5, 0.3), vec2(0.5, 0.5)])], 400);
    let placed = sketch(&path, "strokes").param("scale", 0.5).param("angle", 90).param("centre", (1000, -2000));
    let ridges = evaluate(&world(placed.clone()), "it.ridges");
    assert_eq!([0.62, 0.78, 0.55, 0.85].map(|x| at(&ridges, vec2(x, 0.7))), [1.0, 1.0, 0.0, 0.0]);
    assert_eq!(at(&evaluate(&world(placed.param("river", "#000000")), "it.rivers"), vec2(0.7, 0.7)), 1.0);
}
