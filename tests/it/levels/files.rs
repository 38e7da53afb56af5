//! Files of shapes, against GDAL and the Khronos validator.

use super::roads::crossing;
use super::*;
use crate::formats::mesh::read_glb;
use crate::formats::{gdal_info, tool};

fn imported(folder: &TempDir, name: &str) -> Node {
    Node::new("import_shapes").param("path", folder.path().join(name).to_str().unwrap())
}

#[track_caller]
fn assert_same(found: &[Shape], expected: &[Shape], slack: f32) {
    assert_eq!(found.len(), expected.len());
    for (one, other) in found.iter().zip(expected) {
        assert_eq!((&one.role, &one.name, one.points.len()), (&other.role, &other.name, other.points.len()));
        assert!(one.points.iter().zip(&other.points).all(|(a, b)| a.distance(*b) <= slack), "{one:?} {other:?}");
    }
}

#[test]
fn every_format_holds_the_same_shapes() {
    let (folder, graph) = (folder(), crossing());
    for format in ["geojson", "svg", "csv", "glb"] {
        build_with(&folder, &graph, export_shapes("it.shapes").param("path", format!("s.{format}")));
    }
    let all = parse_shapes(&contents(&folder, "out/s.geojson"));
    tool(&folder, "ogr2ogr a.gpkg out/s.geojson");
    tool(&folder, "ogr2ogr gdal.geojson a.gpkg");
    for name in ["gdal.geojson", "out/s.svg"] {
        let again = crate::support::graph(graph.world().size, 33, [("it", imported(&folder, name))]);
        assert_same(&shapes(&again, "it"), &all, 0.01);
    }
    let points: usize = all.iter().map(|shape| shape.points.len()).sum();
    let table = tool(&folder, "ogrinfo -al -oo X_POSSIBLE_NAMES=x -oo Y_POSSIBLE_NAMES=y out/s.csv");
    assert_mentions(&table, &[&format!("Feature Count: {points}\n"), "= '=Town & <Co>", "POINT (100 -250)"]);
    let (site, document) = read_glb(&folder, "out/s.glb");
    assert!(site.positions.contains(&[100.0, 40.0, 250.0]) && document["nodes"].as_array().unwrap().len() == all.len());
}

#[test]
fn shapes_on_georeferenced_land_go_out_and_come_back_in_degrees() {
    let folder = folder();
    tool(
        &folder,
        "gdal_create -outsize 101 101 -burn 50 -a_srs EPSG:32632 -a_ullr 499995 5001005 501005 4999995 a.tif",
    );
    let road =
        after("land", "roads").param("curves", list(r#"[{"route": "drawn", "points": [(-300, 0), (200, 100)]}]"#));
    let mut graph = graph([1000.0; 2], 33, [("land", import(&folder.path().join("a.tif"))), ("it", road)]);
    assert_eq!(gdal_info(&folder, "a.tif")["cornerCoordinates"]["center"], serde_json::json!([500_500.0, 5_000_500.0]));
    build_with(&folder, &graph, export_shapes("it.shapes"));
    tool(&folder, "ogr2ogr -t_srs EPSG:32632 utm.geojson out/shapes.geojson");
    let start = |name: &str| {
        let document: Json = serde_json::from_slice(&contents(&folder, name)).unwrap();
        serde_json::from_value::<glam::DVec3>(document["features"][0]["geometry"]["coordinates"][0].clone()).unwrap()
    };
    assert!(start("utm.geojson").distance([500_200.0, 5_000_500.0, 50.0].into()) < 0.3, "{}", start("utm.geojson"));
    for name in ["utm.geojson", "out/shapes.geojson"] {
        graph.add("back", imported(&folder, name).input("land", "land"));
        build_with(&folder, &graph, export_shapes("back").param("path", "back.geojson"));
        assert!(start("out/back.geojson").distance(start("out/shapes.geojson")) < 1e-6, "{name}");
    }
}

#[test]
fn a_drawing_from_a_file_shapes_the_land() {
    let folder = folder();
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:i="http://www.inkscape.org/namespaces/inkscape" viewBox="0 0 100 100">
        <g id="layer1" i:label="Sites" transform="translate(50 0)"><rect id="a" data-height="25" x="10" y="10" width="20" height="20"/></g>
        <circle id="summit-1" data-height="200" cx="25" cy="75" r="1"/></svg>"#;
    write(&folder, "plan.svg", svg);
    let nodes = [("file", imported(&folder, "plan.svg")), ("it", Node::new("curves").input("shapes", "file"))];
    let land = Land::of(&graph([1000.0; 2], 65, nodes), "it");
    assert!(
        (land.at(Vec2::new(200.0, 300.0)) - 25.0).abs() < 0.05 && (land.at(Vec2::splat(-250.0)) - 200.0).abs() < 1.0
    );
}

#[test]
fn a_map_gives_its_roads_and_lakes_and_leaves_the_rest_out() {
    let features = [
        (r#""highway": "track", "width": "2,5""#, "LineString", "[[0, 0], [300, 0]]"),
        (r#""highway": "bus_stop""#, "Point", "[0, 9]"),
        (r#""building": "yes", "height": "30 ft""#, "Polygon", "[[[0, 0], [9, 0], [9, 9], [0, 0]]]"),
        (r#""waterway": "dam", "height": 12"#, "LineString", "[[0, 50], [30, 50]]"),
        (
            r#""natural": "water", "ele": "30 m""#,
            "Polygon",
            "[[[-400, -400], [0, -400], [0, 0], [-400, -400]], [[-50, -350], [-200, -350], [-50, -200], [-50, -350]]]",
        ),
    ];
    let features = features.map(|(properties, kind, points)| {
        format!(r#"{{"type": "Feature", "properties": {{{properties}}}, "geometry": {{"type": "{kind}", "coordinates": {points}}}}}"#)
    });
    let folder = folder();
    write(&folder, "map.json", format!(r#"{{"type": "FeatureCollection", "features": [{}]}}"#, features.join(",")));
    let nodes = [("file", imported(&folder, "map.json")), ("it", Node::new("curves").input("shapes", "file"))];
    let graph = graph([1000.0; 2], 65, nodes);
    let (all, warnings) = shapes_and_warnings(&graph, "it.shapes");
    assert!(all.len() == 2 && all[0].widths[0] == 2.5 && all[1].last().z == 30.0, "{all:?}");
    assert_mentions(&warnings, &["left out: 3 in all"]);
    let land = Land::of(&graph, "it");
    assert!(land.at(Vec2::new(-100.0, -300.0)) > 30.0 && land.at(Vec2::new(-100.0, -150.0)) < 30.0);
}

#[test]
fn a_file_that_cannot_be_placed_or_read_says_why() {
    let feature = |properties: &str, points: &str| {
        format!(
            r#"{{"type": "Feature", "properties": {{{properties}}}, "geometry": {{"type": "LineString", "coordinates": {points}}}}}"#
        )
    };
    for (text, part) in [
        (feature("", "[[0, 0], [300, 0]]"), "give it a role"),
        (feature(r#""role": "raod""#, "[[0, 0], [300, 0]]"), "road"),
        (feature(r#""role": "road", "width": "wide""#, "[[0, 0], [300, 0]]"), "not a number"),
        (feature(r#""role": "road""#, "[[9.1, 45.2], [9.2, 45.3]]"), "look like degrees"),
        (feature(r#""role": "road""#, "[[500000, 5000000], [500300, 5000000]]"), "outside the world"),
        ("{\"type\": \"Topology\"}".to_owned(), "not GeoJSON"),
    ] {
        let folder = folder();
        write(&folder, "a.geojson", text);
        let graph = graph([1000.0; 2], 33, [("it", imported(&folder, "a.geojson"))]);
        assert_mentions(&graph.check().unwrap_err().to_string(), &["a.geojson", part]);
    }
}

#[test]
fn each_engine_gets_splines_water_and_points_in_its_own_axes() {
    let (folder, mut graph) = (folder(), crossing());
    graph.add("trees", after("it", "scatter").param("spacing", 100));
    let (all, ground) = (shapes(&graph, "it.shapes"), Land::of(&graph, "it"));
    let (road, river) = (longest(&all, "road"), longest(&all, "river"));
    for engine in ["unreal", "unity", "godot"] {
        build_with(&folder, &graph, after("it", &format!("export_{engine}")));
        let text = |name: &str| String::from_utf8(contents(&folder, &format!("out/{engine}/{name}"))).unwrap();
        let settings = text("settings.txt");
        let centre = |label: &str| {
            let line = settings.lines().find(|line| line.contains("centre") && line.contains(label));
            line.map_or(0.0, |line| {
                line.split(label).nth(1).unwrap().split([',', ' ']).next().unwrap().parse().unwrap()
            })
        };
        let godot_centre = if engine == "godot" { Vec3::new(centre("X = "), 0.0, centre("Z = ")) } else { Vec3::ZERO };
        let from_gltf = |at: Vec3| (at - godot_centre).xzy() * Vec3::new(1.0, -1.0, 1.0);
        let to_world = |at: Vec3| match engine {
            "unreal" => at * Vec3::new(0.01, -0.01, 0.01),
            "unity" => at.xzy(),
            _ => from_gltf(at),
        };
        let splines: Json = serde_json::from_str(&text("splines.json")).unwrap();
        let spline = splines["splines"].as_array().unwrap().iter().find(|spline| spline["role"] == "road").unwrap();
        let first = Vec3::from(["x", "y", "z"].map(|axis| spline["points"][0][axis].as_f64().unwrap() as f32));
        assert!(to_world(first).distance(road.points[0]) < 0.01, "{engine}: {first}\n{settings}");
        for row in text("points/trees.csv").lines().skip(1) {
            let point =
                to_world(Vec3::from_slice(&row.split(',').map(|cell| cell.parse().unwrap()).collect::<Vec<_>>()));
            assert!((ground.at(point.xy()) - point.z).abs() < 0.3, "{engine}: {point}");
        }
        // Unity mirrors X as it imports glTF.
        let (water, _) = read_glb(&folder, &format!("out/{engine}/water.glb"));
        let corner = |at: &[f32; 3]| match engine {
            "unity" => to_world(Vec3::new(-at[0], at[1], at[2])),
            _ => from_gltf((*at).into()),
        };
        let middles: Vec<_> =
            water.positions.chunks(2).map(|pair| corner(&pair[0]).midpoint(corner(&pair[1]))).collect();
        assert!(river.points.iter().all(|point| middles.iter().any(|at| at.distance(*point) < 0.01)), "{engine}");
    }
}
