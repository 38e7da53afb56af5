//! Colour, biomes and scattered points. Expected colours come from the sRGB curve.

use std::collections::HashSet;

use cuesta::{BuildOptions, Graph, Node};
use tempfile::TempDir;

use crate::support::*;

fn srgb(light: f32) -> u8 {
    (255.0 * if light < 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }).round() as u8
}

#[track_caller]
fn assert_light(found: [u8; 3], light: [f32; 3]) {
    let expected = light.map(srgb);
    assert!((0..3).all(|channel| found[channel].abs_diff(expected[channel]) <= 1), "{found:?}, not {expected:?}");
}

fn color(expression: &str) -> Node {
    Node::new("formula").param("type", "color").param("expression", expression)
}

/// The colour that `node` makes of the light (0.4, 0.2, 0.1), which is the node `given`.
fn changed(node: Node) -> [u8; 3] {
    let half = Node::new("constant").param("value", 0.5);
    exported(&graph([100.0; 2], 3, [("given", color("vec3f(0.4, 0.2, 0.1)")), ("half", half), ("it", node)]), "it")
        .at(1, 1)
}

#[test]
fn layers_mix_in_linear_light_and_in_order() {
    let mix = || Node::new("color_mix").input("base", "given");
    assert_light(changed(mix().input("mask_1", "half").param("color_1", "#ffffff")), [0.7, 0.6, 0.55]);
    assert_light(changed(mix().input("color_2", "given").param("mode_2", "multiply")), [0.16, 0.04, 0.01]);
    assert_light(changed(mix().input("color_2", "given").param("mode_2", "screen")), [0.64, 0.36, 0.19]);
    let both =
        mix().input("mask_1", "half").param("color_1", "#ffffff").input("mask_3", "half").param("color_3", "#000000");
    assert_light(changed(both.param("opacity_3", 0.4)), [0.56, 0.48, 0.44]);
}

#[test]
fn adjustments_do_what_their_units_say() {
    let adjust = || Node::new("color_adjust").input("color", "given");
    assert_light(changed(adjust()), [0.4, 0.2, 0.1]);
    assert_light(changed(adjust().param("exposure", 1)), [0.8, 0.4, 0.2]);
    assert_light(changed(adjust().param("exposure", 1).input("mask", "half")), [0.6, 0.3, 0.15]);
    assert_light(changed(adjust().param("saturation", 0)), [0.2126 * 0.4 + 0.7152 * 0.2 + 0.0722 * 0.1; 3]);
    let [red, green, blue] = changed(adjust().param("hue", 120));
    assert!(green > blue && blue > red);
}

#[test]
fn colour_is_washed_downhill_and_not_up() {
    let flow = Node::new("color_flow").input("color", "band").input("height", "land").param("distance", 150);
    let land = Node::new("formula").param("expression", "0.5 * x");
    let nodes = [("land", land), ("band", color("vec3f(f32(abs(x) < 50.0), 0.0, 0.0)")), ("it", flow)];
    let washed = exported(&graph([640.0; 2], 65, nodes), "it");
    let red = |x| (0..65).map(|y| u32::from(washed.at(x, y)[0])).sum::<u32>() / 65;
    assert!(red(25) > 80 && red(25) > red(18) && red(8) == 0 && red(38) == 0);
}

#[test]
fn there_are_sixteen_palettes_and_a_photo_gives_another() {
    let folder = folder();
    let ramp = Node::new("formula").param("type", "mask").param("expression", "x / 100.0 + 0.5");
    let painted = |node: Node| {
        exported(&graph([100.0; 2], 9, [("ramp", ramp.clone()), ("it", node.input("field", "ramp"))]), "it")
    };
    let kind = kinds().into_iter().find(|kind| kind["name"] == "colorize").unwrap();
    let presets = kind["params"].as_array().unwrap().iter().find(|param| param["name"] == "preset").unwrap();
    let names = presets["choices"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
    let palettes: HashSet<_> =
        names.skip(1).map(|name| painted(Node::new("colorize").param("preset", name)).pixels).collect();
    assert_eq!(palettes.len(), 16);

    let (dark, light, photo) = ([20, 60, 30], [230, 200, 150], folder.path().join("photo.png"));
    image::RgbImage::from_fn(40, 30, |x, _| image::Rgb(if x < 30 { light } else { dark })).save(&photo).unwrap();
    let picture = painted(Node::new("colorize").param("photo", photo.to_str().unwrap()));
    assert_eq!([0, 1, 3, 8].map(|x| picture.at(x, 0)), [dark, dark, light, light]);
    write(&folder, "photo.png", "no picture");
    let broken = Node::new("colorize").input("field", "ramp").param("photo", photo.to_str().unwrap());
    let graph = graph(
        [100.0; 2],
        9,
        [("ramp", ramp), ("it", broken), ("out", Node::new("export").input("field", "it").param("path", "c.png"))],
    );
    let options = BuildOptions::new(folder.path());
    let error = with_engine(|engine| engine.build(&graph, &options, &Default::default())).unwrap_err();
    assert_mentions(&error.to_string(), &["photo.png", "PNG or a JPEG"]);
}

#[test]
fn a_biome_puts_each_layer_where_it_belongs_and_weights_takes_them() {
    // From the west: the sea, a gentle slope, a cliff, and a plateau above the snow line.
    let land = Node::new("formula").param("expression", "0.1 * (x + 1000.0) + 2.5 * clamp(x - 400.0, 0.0, 400.0)");
    let biome = Node::new("biome").input("height", "land").param("snow_line", 1050).param("woodland", 0.9);
    let layers = ["snow", "sand", "rock", "forest"];
    let weights = layers.iter().fold(Node::new("weights"), |node, layer| node.input(*layer, format!("it.{layer}")));
    let weights = weights.param("layers", [&layers[..], &["grass"]].concat());
    let mut graph = graph([3200.0, 1600.0], 65, [("land", land), ("it", biome), ("weights", weights)]);
    graph.world_mut().sea_level = Some(0.0);
    for (layer, x) in [("sand", 8), ("forest", 28), ("rock", 44), ("snow", 58)] {
        let weight = evaluate(&graph, &format!("weights.{layer}"));
        assert!((0..33).map(|y| weight.at(x, y)).sum::<f32>() / 33.0 > 0.7, "{layer}");
    }
    let colors = exported(&graph, "it");
    let [red, green, blue] = colors.at(28, 16);
    assert!(green > red && green > blue && colors.brightness(58, 16) > 220);
}

/// The rows of a CSV file of points on a plane that rises 3 in 4 to the east and is under the sea in the far west.
fn scattered(folder: &TempDir, density: &str) -> Vec<Vec<f64>> {
    let scatter = |path: &str| {
        Node::new("scatter")
            .input("height", "land")
            .input("density", "density")
            .param("spacing", 20)
            .param("path", path)
    };
    let formula = |expression: &str| Node::new("formula").param("expression", expression);
    let nodes = [
        ("land", formula("0.75 * x")),
        ("density", formula(density)),
        ("csv", scatter("p.csv")),
        ("json", scatter("p.json")),
    ];
    let mut graph: Graph = graph([1000.0, 600.0], 101, nodes);
    graph.world_mut().sea_level = Some(-300.0);
    with_engine(|engine| engine.build(&graph, &BuildOptions::new(folder.path()), &Default::default())).unwrap();
    let text = String::from_utf8(contents(folder, "p.csv")).unwrap();
    assert_eq!(text.lines().next(), Some("x,y,z,nx,ny,nz,rotation,scale"));
    text.lines().skip(1).map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

#[test]
fn scattered_points_keep_their_distance_stand_on_the_land_and_follow_the_density() {
    let folder = folder();
    let all = scattered(&folder, "1.0");
    for (index, point) in all.iter().enumerate() {
        assert!(all[..index].iter().all(|other| (point[0] - other[0]).hypot(point[1] - other[1]) > 19.99));
        assert!((-400.01..=500.0).contains(&point[0]) && point[1].abs() <= 300.0);
        assert!((point[2] - 0.75 * point[0]).abs() < 0.01 && point[3..6] == [-0.6, 0.0, 0.8], "{point:?}");
    }
    // Discs that are thrown at random until none fits cover 55% of the ground.
    assert!(all.len() as f64 * std::f64::consts::PI * 100.0 / (900.0 * 600.0) > 0.4);
    let json: serde_json::Value = serde_json::from_slice(&contents(&folder, "p.json")).unwrap();
    assert!(
        json.as_array().unwrap().iter().map(|point| point["z"].as_f64().unwrap()).eq(all.iter().map(|point| point[2]))
    );

    let thinned = scattered(&folder, "select(0.0, 0.5, y > 0.0)");
    assert!(thinned.iter().all(|point| all.contains(point) && point[1] > 0.0));
    assert!((thinned.len() as f64 / all.len() as f64 - 0.25).abs() < 0.04);
}
