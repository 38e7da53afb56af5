//! `cuesta render`, `cuesta new`, colours and bypassed nodes.

use assert_cmd::prelude::*;
use cuesta::Graph;
use tempfile::TempDir;

use crate::support::*;

/// A cone 200 m high and 200 m in radius, 250 m north of the centre of a level square kilometre.
const CONE: &str = r#"
    "shape": (kind: "gradient", params: {"shape": "radial", "start": 200, "length": 200, "centre": (0, 250)}),
    "zero": (kind: "noise", params: {"height": 0}),
    "land": (kind: "combine", inputs: {"a": "zero", "b": "shape"}),
    "top": (kind: "height_mask", inputs: {"height": "land"}, params: {"range": (100, 999), "softness": 1}),
    "paint": (kind: "colorize", inputs: {"field": "land"}, params: {"gradient": [(0, "%000000"), (1, "%ff0000")], "range": (0, 200)}),
    "mesh": (kind: "export_mesh", inputs: {"height": "land", "color": "paint"}),
    "out": (kind: "export", inputs: {"field": "paint"}, params: {"path": "paint.png", "bits": 8}),"#;

fn cone(folder: &TempDir) -> String {
    let text = graph_text(&CONE.replace('%', "#")).replace("resolution: 33", "resolution: 101");
    write(folder, "g.ron", &text);
    text
}

fn render(folder: &TempDir, options: &str) -> Picture {
    program(folder)
        .args(["render", "g.ron", "--out", "new/p.png", "--size", "200x200"])
        .args(options.split_whitespace())
        .assert()
        .success();
    Picture::read(&folder.path().join("new/p.png"))
}

/// The options for a view straight down, from so far that the world fills the picture at 5 m a pixel.
const FROM_ABOVE: &str = "--camera 0,90 --target 0,0 --distance 1373.7 --haze 0 --surface clay";

#[test]
fn a_shadow_is_as_long_as_the_sun_is_low() {
    let folder = folder();
    cone(&folder);
    for elevation in [20.0f32, 30.0] {
        let picture = render(&folder, &format!("{FROM_ABOVE} --sun 0,{elevation}"));
        let lit = picture.brightness(20, 150);
        let tip_row = (100..200).find(|&row| picture.brightness(100, row) > lit - 14).unwrap();
        let (found_m, expected_m) = (tip_row as f32 * 5.0 - 250.0, 200.0 / elevation.to_radians().tan());
        assert!((found_m / expected_m - 1.0).abs() < 0.1, "{found_m} against {expected_m}");
    }
}

#[test]
fn a_graphs_own_view_is_drawn_as_the_same_options_are_and_as_a_jpeg_too() {
    let folder = folder();
    let text = cone(&folder);
    let (plain, asked) =
        (render(&folder, ""), render(&folder, "--node paint --camera 90,50 --target 0,250 --distance 900"));
    let view = r#"view: (node: "paint", camera: (90, 50), target: (0, 250), distance: 900), nodes:"#;
    write(&folder, "g.ron", text.replace("nodes:", view));
    assert!(render(&folder, "") == asked && render(&folder, "--no-view") == plain && asked != plain);
    cuesta(&folder, "render g.ron --size 200x200 --out p.jpg", 0);
    let jpeg = image::open(folder.path().join("p.jpg")).unwrap().into_rgb8();
    let error: u32 = jpeg.iter().zip(asked.pixels.as_flattened()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
    assert!(error < 3 * jpeg.len() as u32);
}

#[test]
fn drapes_lie_where_their_values_are_in_both_views() {
    let folder = folder();
    cone(&folder);
    let redness = |[red, _, blue]: [u8; 3]| i32::from(red) - i32::from(blue);
    for options in [&format!("{FROM_ABOVE} --sun 0,90"), "--map"] {
        for node in ["top", "paint", "out", "mesh"] {
            let picture = render(&folder, &format!("{options} --node {node}"));
            assert!(redness(picture.at(103, 47)) > 60 && redness(picture.at(100, 150)) < 12, "{options} {node}");
        }
    }
    // Seen from the south, the draped cone stands up into the sky.
    let side = render(&folder, "--node paint --camera 0,0 --target 0,250 --distance 900 --haze 0");
    assert!(redness(side.at(100, 106)) > 40 && redness(side.at(60, 90)) < 0);
}

#[test]
fn a_map_has_contours_at_round_heights_and_the_sea_below_its_level() {
    let folder = folder();
    let text = cone(&folder);
    // At this zoom they are 10 m apart, which on the cone's side is 4 pixels.
    let picture = render(&folder, "--map --target 0,250 --distance 500 --sun 0,90");
    let dips: Vec<_> =
        (116..172).step_by(4).map(|x| picture.brightness(x + 2, 100) - picture.brightness(x, 100)).collect();
    assert!(dips.iter().all(|dip| *dip > 0) && dips.iter().sum::<i32>() > 100, "{dips:?}");

    write(&folder, "g.ron", text.replace("resolution: 101", "resolution: 101, sea_level: 100"));
    let is_blue = |[red, _, blue]: &[u8; 3]| i32::from(*blue) > i32::from(*red) + 30;
    let dry = |options| render(&folder, options).pixels.iter().filter(|pixel| !is_blue(pixel)).count() as f32;
    assert!((dry("--map") / (std::f32::consts::PI * 20.0 * 20.0) - 1.0).abs() < 0.06);
    assert_eq!(dry("--map --no-water"), 200.0 * 200.0);
}

#[test]
fn no_crack_shows_between_levels_of_detail() {
    let folder = folder();
    let nodes = r##""land": (kind: "noise", params: {"height": 250, "wavelength": 150}),
        "paint": (kind: "colorize", inputs: {"field": "land"}, params: {"gradient": [(0, "#ff0000"), (1, "#ff0000")]}),"##;
    write(&folder, "g.ron", graph_text(nodes));
    let picture = render(&folder, "--node paint --resolution 1025 --camera 40,50 --target 0,0 --distance 190 --haze 0");
    // The land has no green but a trace from the air. What lies behind it has four times as much.
    assert!(picture.pixels.iter().all(|[_, green, _]| *green < 16));
}

#[test]
fn no_crack_shows_in_a_calm_sea() {
    let folder = folder();
    let text = graph_text(r#""land": (kind: "noise", params: {"height": 1, "base": -200}),"#);
    write(&folder, "g.ron", text.replace("resolution: 33", "resolution: 257, sea_level: 0"));
    let view = "--camera 200,35 --target 0,0 --distance 900 --haze 0 --sun 290,10 --size 800x600";
    cuesta(&folder, &format!("render g.ron --out p.png {view}"), 0);
    let picture = Picture::read(&folder.path().join("p.png"));
    let rise = |x: usize, y: usize| picture.brightness(x + 1, y) - picture.brightness(x, y);
    let sharpest = (0..600).flat_map(|y| (0..799).map(move |x| rise(x, y))).max().unwrap();
    assert!(sharpest < 30, "{sharpest}");
}

#[test]
fn render_names_what_is_wrong_with_its_options() {
    let folder = folder();
    cone(&folder);
    for (options, code, message) in [
        ("--out p.png --node lnad", 1, "did you mean \"land\""),
        ("--out p.gif", 1, "must end in .png"),
        ("--out p.png --size 0x9", 2, "1920x1080"),
        ("--out p.png --sun 10,NaN", 2, "expected a number"),
        ("--out p.png --camera 10,120", 2, "from -90 to 90"),
    ] {
        let output = program(&folder).args(["render", "g.ron"]).args(options.split(' ')).assert().code(code);
        assert_mentions(&String::from_utf8_lossy(&output.get_output().stderr), &[message]);
    }
}

#[test]
fn colours_mix_in_linear_light_and_go_only_to_pictures() {
    let folder = folder();
    let text = cone(&folder);
    program(&folder).args(["build", "g.ron"]).assert().success();
    let picture = Picture::read(&folder.path().join("out/paint.png"));
    // Half of the light is 188 in sRGB.
    assert_eq!([50, 60, 70].map(|x| picture.at(x, 25)), [[255, 0, 0], [188, 0, 0], [0, 0, 0]]);
    for (right, wrong, message) in [
        ("paint.png\", \"bits\": 8", "paint.r16\"", "only be written as a PNG"),
        ("{\"height\": \"land\"}", "{\"height\": \"paint\"}", "this is a colour"),
        ("#ff0000", "red", "a list of stops"),
        ("(1, \"#", "(-1, \"#", "in order"),
    ] {
        assert_mentions(
            &Graph::parse(&text.replace(right, wrong)).unwrap().check().unwrap_err().to_string(),
            &[message],
        );
    }
}

#[test]
fn a_bypassed_node_passes_its_input_on() {
    let nodes = r#""land": (kind: "noise", params: {"wavelength": 300}),
        "loose": (kind: "constant", params: {"value": 3}),
        "it": (kind: "erode", bypass: true, inputs: {"height": "land", "soil": "loose"}),
        "out": (kind: "export", bypass: true, inputs: {"field": "it"}, params: {"path": "h.png"}),"#;
    let graph = Graph::parse(&graph_text(nodes)).unwrap();
    assert_eq!(evaluate(&graph, "it").bits(), evaluate(&graph, "land").bits());
    assert_eq!(["it.soil", "it.flow"].map(|output| evaluate(&graph, output).mean()), [3.0, 0.0]);
    let built =
        with_engine(|engine| engine.build(&graph, &cuesta::BuildOptions::new(folder().path()), &Default::default()));
    assert_mentions(&built.unwrap_err().to_string(), &["nothing to build"]);
}

#[test]
fn new_writes_an_example_and_never_over_a_file() {
    let folder = folder();
    let failure = |args: &[&str], code| {
        String::from_utf8(program(&folder).args(args).assert().code(code).get_output().stderr.clone()).unwrap()
    };
    program(&folder).args(["new", "a/g.ron", "--from", "alps"]).assert().success();
    program(&folder).args(["check", "a/g.ron"]).assert().success();
    assert_mentions(&failure(&["new", "a/g.ron"], 1), &["exists already"]);
    assert_eq!(
        std::fs::read(folder.path().join("a/g.ron")).unwrap(),
        std::fs::read(project_file("graphs/alps.ron")).unwrap()
    );
    assert_mentions(&failure(&["new", "b.ron", "--from", "iland"], 1), &["did you mean \"island\""]);
    assert_mentions(&failure(&["biuld", "a/g.ron"], 2), &["did you mean \"build\""]);
}

#[test]
fn frames_show_an_island_growing_and_end_as_it_is_built() {
    let folder = folder();
    write(&folder, "g.ron", graph_text(r#""isle": (kind: "lava"),"#));
    let built = render(&folder, "--map");
    let frames = |out| {
        program(&folder).args(["render", "g.ron", "--map", "--size", "200x200", "--frames", "8", "--out", out]).assert()
    };
    frames("f/{frame}.png").success();
    let pictures = [1, 2, 8].map(|number| Picture::read(&folder.path().join(format!("f/000{number}.png"))));
    let dry = |picture: &Picture| picture.pixels.iter().filter(|[red, _, blue]| red > blue).count();
    let glowing = |picture: &Picture| picture.pixels.iter().filter(|[red, _, blue]| red / 3 > *blue).count();
    assert!(dry(&pictures[0]) < dry(&pictures[1]) && dry(&pictures[1]) < dry(&pictures[2]));
    assert!(glowing(&pictures[1]) > 2 * glowing(&pictures[2]) && pictures[2] == built);

    frames("all.png").success();
    let bytes = std::io::Cursor::new(std::fs::read(folder.path().join("all.png")).unwrap());
    assert_eq!(png::Decoder::new(bytes).read_info().unwrap().info().animation_control.unwrap().num_frames, 8);
    assert!(Picture::read(&folder.path().join("all.png")) == pictures[0]);
    cone(&folder);
    assert_mentions(&String::from_utf8_lossy(&frames("x.png").code(1).get_output().stderr), &["--frames needs"]);
}
