//! The land from close up, as `cuesta render` draws it: the camera, materials, water, trees and roads.

use tempfile::TempDir;

use crate::support::*;

const SIDE: usize = 200;
/// The distance from the eye to the picture, in pixels.
const FOCAL_LENGTH: f32 = 274.75;
/// Straight down on the middle of the world, at 1 m a pixel.
const FROM_ABOVE: &str = "--camera 0,90 --target 0,0 --distance 274.75 --haze 0";

/// A folder with a graph whose node "land" has these heights. In `more`, % stands for #.
fn world(heights: &str, more: &str) -> TempDir {
    let land = format!(r#""land": (kind: "formula", params: {{"type": "height", "expression": "{heights}"}}),"#);
    let folder = folder();
    write(&folder, "g.ron", graph_text(&(land + &more.replace('%', "#"))).replace("resolution: 33", "resolution: 129"));
    folder
}

fn render(folder: &TempDir, options: &str) -> Picture {
    cuesta(folder, format!("render g.ron --out p.png --size {SIDE}x{SIDE} {options}").trim_end(), 0);
    Picture::read(&folder.path().join("p.png"))
}

/// A node "paint" that is red where the land is higher than this, and grey elsewhere.
fn red_above(metres: u32) -> String {
    format!(
        r#""paint": (kind: "colorize", inputs: {{"field": "land"}},
            params: {{"gradient": [(0, "%606060"), (1, "%ff0000")], "range": ({}, {metres})}}),"#,
        metres - 1
    )
}

fn is_red([red, green, _]: [u8; 3]) -> bool {
    i32::from(red) > i32::from(green) + 40
}

/// The mean difference in brightness between neighbours across and down, in the lower half of a picture.
fn grain(picture: &Picture) -> [f32; 2] {
    let points = || (SIDE / 2..SIDE - 1).flat_map(|y| (0..SIDE - 1).map(move |x| (x, y)));
    [[1, 0], [0, 1]].map(|[dx, dy]| {
        let sum: i32 =
            points().map(|(x, y)| (picture.brightness(x + dx, y + dy) - picture.brightness(x, y)).abs()).sum();
        sum as f32 / points().count() as f32
    })
}

#[test]
fn the_camera_rises_out_of_the_ground_and_over_a_ridge_to_see_its_target() {
    let marker = r#""spot": (kind: "formula", params: {"type": "data", "expression": "f32(length(here) < 40.0)"}),
        "on": (kind: "formula", inputs: {"a": "land", "b": "spot"}, params: {"type": "data", "expression": "b"}),
        "paint": (kind: "colorize", inputs: {"field": "on"}, params: {"gradient": [(0, "%606060"), (1, "%ff0000")], "range": (0, 1)}),"#;
    let folder = world("180.0 * exp(-pow((y + 250.0) / 60.0, 2.0))", marker);
    // The eye would be inside the ridge, and then behind it.
    for distance in [250, 450] {
        let picture =
            render(&folder, &format!("--node paint --camera 0,8 --target 0,0 --distance {distance} --haze 0"));
        assert!(is_red(picture.at(100, 94)), "{distance}: {:?}", picture.at(100, 94));
    }
}

#[test]
fn a_walker_sees_from_eye_height_and_the_figure_is_as_tall_as_a_person() {
    let picture = render(&world("300.0", ""), "--walk --camera 0,0 --surface clay --sun 180,40");
    let coat: Vec<_> = (0..SIDE).filter(|y| (0..SIDE).any(|x| is_red(picture.at(x, *y)))).collect();
    // The figure is 11 m ahead. Its sleeves end 0.76 m above the ground, and its shoulders 1.55 m.
    let heights = [coat[0], coat[coat.len() - 1] + 1].map(|row| 1.7 - (row as f32 - 100.0) * 11.0 / FOCAL_LENGTH);
    assert!((heights[0] - 1.55).abs() < 0.08 && (heights[1] - 0.78).abs() < 0.1, "{heights:?}");
}

#[test]
fn the_ground_has_texture_underfoot_and_a_cliff_is_not_stretched() {
    let folder = world("select(0.0, 400.0, y > 20.0)", "");
    let [textured, clay] = ["natural", "clay"].map(|surface| {
        grain(&render(&folder, &format!("--walk --target 0,-100 --camera 0,45 --sun 200,50 --surface {surface}")))
    });
    assert!(textured[0] > 1.5 && textured[0] > 3.0 * clay[0], "{textured:?} {clay:?}");
    let [across, down] = grain(&render(&folder, "--walk --target 0,0 --camera 0,-25 --sun 140,30"));
    assert!(across > 1.0 && (0.6..3.0).contains(&(down / across)), "{across} {down}");
}

#[test]
fn splat_layers_choose_the_material_and_blended_frames_smooth_the_edges() {
    let [rock, snow] = ["rock", "snow"].map(|name| {
        let nodes = format!(
            r#""all": (kind: "height_mask", inputs: {{"height": "land"}}, params: {{"range": (-9999, 9999)}}),
            "mix": (kind: "weights", inputs: {{"{name}": "all"}}, params: {{"layers": ["{name}", "grass"]}}),"#
        );
        render(&world("0.1 * x", &nodes), "--node mix --quality medium --walk --camera 0,15 --sun 270,30")
    });
    assert!(grain(&rock)[0] > 2.0 * grain(&snow)[0], "{:?} {:?}", grain(&rock), grain(&snow));
    // The horizon slants, so in most columns it should cover a part of a pixel.
    let is_blended = |x: usize| {
        let steps: Vec<_> =
            (1..60).map(|y| i32::from(snow.at(x, y)[2]).abs_diff(snow.at(x, y - 1)[2].into())).collect();
        let edge = (1..58).max_by_key(|y| steps[*y]).unwrap();
        steps[edge - 1].max(steps[edge + 1]) * 6 > steps[edge]
    };
    assert!((0..SIDE).filter(|x| is_blended(*x)).count() > SIDE / 2);
}

#[test]
fn a_lake_has_its_shore_is_darker_where_it_is_deep_and_mirrors_the_land() {
    // A bowl 6 m deep and 60 m in radius in a level plain, with a tower behind it.
    let heights =
        "100.0 + min(6.0 * dot(here, here) / 3600.0 - 6.0, 0.0) + 60.0 * f32(abs(x) < 20.0 && abs(y - 100.0) < 15.0)";
    let lakes = r#""lake": (kind: "lakes", inputs: {"height": "land"}),"#;
    let folder = world(
        heights,
        &(lakes.to_owned() + &red_above(102).replace(r#""field": "land""#, r#""field": "lake.surface""#)),
    );
    let [wet, dry] =
        ["", "--no-water"].map(|water| render(&folder, &format!("{FROM_ABOVE} --node paint --sun 180,35 {water}")));
    let is_blue = |[red, _, blue]: &&[u8; 3]| i32::from(*blue) > i32::from(*red) + 12;
    let radius = (wet.pixels.iter().filter(is_blue).count() as f32 / std::f32::consts::PI).sqrt();
    assert!((48.0..62.0).contains(&radius) && dry.pixels.iter().filter(is_blue).count() == 0, "{radius}");
    assert!(wet.brightness(100, 130) + 8 < wet.brightness(100, 157));

    let shore = render(&folder, "--node paint --walk --target 0,-58 --camera 0,0 --sun 180,20 --haze 0");
    let redness = |columns: std::ops::Range<usize>| -> i32 {
        columns
            .flat_map(|x| (110..130).map(move |y| (x, y)))
            .map(|(x, y)| i32::from(shore.at(x, y)[0]) - i32::from(shore.at(x, y)[2]))
            .sum()
    };
    assert!(redness(90..110) > redness(10..30) + 400 * 30, "{} {}", redness(90..110), redness(10..30));
}

#[test]
fn trees_stand_at_the_exported_points_and_cast_shadows() {
    let trees = r#""trees": (kind: "scatter", inputs: {"height": "land"}, params: {"path": "t.csv", "spacing": 60, "model": "broadleaves", "scale": (1, 1)}),"#;
    let folder = world("0.0", &(red_above(10) + trees));
    cuesta(&folder, "build g.ron", 0);
    let [with, without] =
        ["", "--no-trees"].map(|trees| render(&folder, &format!("{FROM_ABOVE} --node paint --sun 270,30 {trees}")));
    let table = std::fs::read_to_string(folder.path().join("out/t.csv")).unwrap();
    let points = table
        .lines()
        .skip(1)
        .map(|line| [0, 1].map(|column| line.split(',').nth(column).unwrap().parse::<f32>().unwrap()));
    let near: Vec<_> = points.filter(|[x, y]| x.abs() < 75.0 && y.abs() < 85.0).collect();
    let is_green = |[red, green, blue]: [u8; 3]| green > red.max(blue).saturating_add(6);
    for [x, y] in &near {
        // The crown is 10 m up, which brings it nearer. Its shadow lies 17 m to the east.
        let [column, row] = [100.0 + x * 1.04, 100.0 - y * 1.04].map(|at| at as usize);
        assert!(is_green(with.at(column, row)), "{x} {y}: {:?}", with.at(column, row));
        let [column, row] = [117.0 + x, 100.0 - y].map(|at| at as usize);
        assert!(with.brightness(column, row) + 15 < without.brightness(column, row), "{x} {y}");
    }
    assert!(near.len() >= 3 && !without.pixels.iter().any(|pixel| is_green(*pixel)));
}

#[test]
fn a_road_is_as_wide_as_it_was_typed_and_a_hill_hides_its_line() {
    let road = r#""plan": (kind: "curves", params: {"curves": [{"role": "road", "width": 4, "points": [(-400, 0), (-20, 0), (0, 0), (20, 0), (400, 0)]}]}),
        "road": (kind: "roads", inputs: {"height": "land", "shapes": "plan.shapes"}),"#;
    let folder = world("50.0 + 60.0 * exp(-pow(length(here - vec2f(0.0, -150.0)) / 40.0, 2.0))", road);
    // A cell is 8 m wide, and a pixel 0.2 m.
    let above = render(&folder, "--node road --camera 0,90 --target 0,0 --distance 55 --haze 0 --sun 0,80");
    let is_gravel = |y: &usize| (0..SIDE).map(|x| i32::from(above.at(x, *y)[2])).sum::<i32>() > 137 * SIDE as i32;
    let width = (0..SIDE).filter(is_gravel).count() as f32 * 0.2;
    assert!((3.3..4.7).contains(&width), "{width}");

    let [lined, plain] = ["road.shapes", "road"].map(|node| {
        render(&folder, &format!("--node {node} --camera 0,12 --target 0,-150 --distance 330 --surface clay"))
    });
    let has_line = |x: usize| (0..SIDE).any(|y| lined.at(x, y) != plain.at(x, y));
    assert!(has_line(10) && has_line(190) && !has_line(100));
}
