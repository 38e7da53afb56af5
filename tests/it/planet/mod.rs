//! Planets, against the geometry of a sphere worked out here.

mod export;
mod flight;
mod surface;

use cuesta::{Graph, Node, Shape};
use glam::DVec3;

use crate::support::*;

const EARTH_M: f64 = 6_371_000.0;
/// The latitude of a corner of the cube, which is at longitude 45.
const CORNER: f64 = 35.264_389_682_754_654;

fn planet<const N: usize>(radius: f64, resolution: u32, nodes: [(&str, Node); N]) -> Graph {
    let mut graph = graph([1.0, 1.0], resolution, nodes);
    graph.world_mut().shape = Shape::Planet { radius, flattening: 0.0 };
    graph
}

fn planet_text(shape: &str, nodes: &str) -> String {
    format!("Graph(version: 1, world: (shape: Planet({shape}), resolution: 9, sea_level: 0), nodes: {{{nodes}}})")
}

fn formula(expression: &str) -> Node {
    Node::new("formula").param("type", "height").param("expression", expression)
}

fn direction(latitude: f64, longitude: f64) -> DVec3 {
    let (latitude, longitude) = (latitude.to_radians(), longitude.to_radians());
    DVec3::new(latitude.cos() * longitude.cos(), latitude.cos() * longitude.sin(), latitude.sin())
}

#[test]
fn a_planet_that_makes_no_sense_is_refused_with_the_reason() {
    let refused = |world: &str, nodes: &str| {
        let text = format!("Graph(\n version: 1,\n world: ({world}, resolution: 17),\n nodes: {{{nodes}}},\n)");
        Graph::parse(&text).and_then(|graph| graph.check()).unwrap_err().to_string()
    };
    for (shape, parts) in [
        ("Planet(radius: 0)", &["line 3", "radius", "from 1 to"][..]),
        ("Planet(radius: -6371000)", &["radius", "-6371000"]),
        ("Planet(radius: 1e30)", &["radius"]),
        ("Planet(radius: NaN)", &["not a finite number"]),
        ("Planet(flattening: 0.1)", &["`radius` is missing"]),
        ("Planet(radius: 1000, flattening: 298)", &["flattening", "0 to 0.5", "0.0034"]),
        ("Planet(radius: 1000, flattening: -0.1)", &["flattening"]),
        ("Planet(raduis: 1000)", &["did you mean \"radius\""]),
        ("Torus(radius: 1000)", &["Planet(radius:"]),
        ("Planet", &["Planet(radius:"]),
        ("Planet(radius: 1000), wrap: \"both\"", &["`wrap` must be off"]),
        ("Planet(radius: 1000), sea_level: -5000", &["sea level", "radius"]),
    ] {
        assert_mentions(&refused(&format!("shape: {shape}"), ""), parts);
    }
    let after_noise =
        |node: &str| refused("shape: Planet(radius: 1000)", &format!(r#""n": (kind: "noise"), "it": {node}"#));
    assert_mentions(
        &after_noise(r#"(kind: "thermal", inputs: {"height": "n"})"#),
        &["\"it\"", "thermal cannot work on a planet", "export_region"],
    );
    assert_mentions(
        &after_noise(r#"(kind: "scree", inputs: {"height": "n"})"#),
        &["\"it\"", "cannot work on a planet"],
    );
    assert_mentions(&after_noise(r#"(kind: "mountain")"#), &["mountain cannot work on a planet"]);
    assert_mentions(&after_noise(r#"(kind: "export_unreal", inputs: {"height": "n"})"#), &["cannot work on a planet"]);
    assert_mentions(
        &after_noise(r#"(kind: "gullies", inputs: {"height": "n"}, params: {"size": 900})"#),
        &["\"size\"", "at most 392.7 m"],
    );
    assert_mentions(
        &after_noise(r#"(kind: "export_region", inputs: {"field": "n"})"#),
        &["\"size\"", "at most 1571 m"],
    );
    assert_mentions(
        &refused("size: (9, 9)", r#""n": (kind: "noise"), "it": (kind: "export_faces", inputs: {"field": "n"})"#),
        &["is for planets"],
    );
}

#[test]
fn a_planet_is_written_and_read_back() {
    let folder = folder();
    write(&folder, "g.ron", planet_text("radius: 1234.5, flattening: 0.125", r#""land": (kind: "noise")"#));
    cuesta(&folder, "pack g.ron --out packed", 0);
    let world = *Graph::load(folder.path().join("packed/g.ron")).unwrap().world();
    assert_eq!((world.shape, world.sea_level), (Shape::Planet { radius: 1234.5, flattening: 0.125 }, Some(0.0)));
}
