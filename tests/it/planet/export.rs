//! Maps, cube faces, meshes and regions, of a land whose height is known everywhere.

use cuesta::{BuildOptions, Control};
use tempfile::TempDir;

use super::*;
use crate::formats::mesh::read_glb;
use crate::formats::{gdal_info, gdal_read};

const RADIUS_M: f64 = 10_000.0;

fn height(direction: DVec3) -> f64 {
    direction.normalize().dot(DVec3::new(100.0, 200.0, 400.0))
}

fn built<const N: usize>(exports: [(&str, Node); N]) -> TempDir {
    let (folder, mut graph) = (folder(), planet(RADIUS_M, 33, exports));
    graph.add("land", formula("dot(position(at), vec3f(100.0, 200.0, 400.0)) / 10000.0"));
    graph.add("color", Node::new("colorize").input("field", "land"));
    let report =
        with_engine(|engine| engine.build(&graph, &BuildOptions::new(folder.path()), &Control::default())).unwrap();
    assert_eq!(report.warnings, [""; 0]);
    let tiled =
        with_engine(|engine| engine.build(&graph, &BuildOptions::new(folder.path()).tiles(2, 2), &Control::default()));
    assert_mentions(&tiled.unwrap_err().to_string(), &["not cut into tiles"]);
    folder
}

#[test]
fn the_map_is_equirectangular_and_gdal_places_it() {
    let folder = built([("map", Node::new("export").input("field", "land").param("path", "map.tif"))]);
    let (map, info) = (gdal_read(&folder, "map.tif").remove(0), gdal_info(&folder, "map.tif"));
    assert_eq!((map.width, map.height), (128, 64));
    assert_eq!(info["geoTransform"], serde_json::json!([-180.0, 2.8125, 0.0, 90.0, 0.0, -2.8125]));
    let system = info["coordinateSystem"]["wkt"].as_str().unwrap();
    assert!(system.contains("ELLIPSOID[\"Planet\",10000,0") && !system.contains("WGS"), "{system}");
    for (x, y) in map.points() {
        let at = direction(90.0 - (y as f64 + 0.5) * 2.8125, (x as f64 + 0.5) * 2.8125 - 180.0);
        assert!((f64::from(map.at(x, y)) - height(at)).abs() < 2.5, "{x},{y}");
    }
}

#[test]
fn the_six_faces_make_a_cube_map_whose_twelve_edges_agree_exactly() {
    let folder = built([("faces", Node::new("export_faces").input("field", "land").param("path", "{face}.r32"))]);
    let (mut seen, mut shared) = (std::collections::HashMap::new(), 0);
    for name in ["px", "nx", "py", "ny", "pz", "nz"] {
        for (index, sample) in floats(&contents(&folder, &format!("{name}.r32"))).into_iter().enumerate() {
            let [s, t] = [index % 33, index / 33].map(|along| along as i32 - 16);
            // OpenGL's table, in axes with y north and z through longitude 0.
            let [x, y, z] = match name {
                "px" => [16, -t, -s],
                "nx" => [-16, -t, s],
                "py" => [s, 16, t],
                "ny" => [s, -16, -t],
                "pz" => [s, -t, 16],
                _ => [-s, -t, -16],
            };
            assert!(
                (f64::from(sample) - height(DVec3::new(z.into(), x.into(), y.into()))).abs() < 2.5,
                "{name} {s},{t}"
            );
            shared += seen
                .insert([x, y, z], sample)
                .inspect(|other| assert_eq!(other.to_bits(), sample.to_bits()))
                .iter()
                .count();
        }
    }
    assert_eq!(shared, 12 * 31 + 8 * 2);
}

#[test]
fn the_globe_is_a_valid_closed_mesh_at_the_true_radius() {
    let globe = Node::new("export_mesh").input("height", "land").input("color", "color").param("triangles", 4000);
    let (mesh, document) = read_glb(&built([("globe", globe)]), "terrain.glb");
    assert!(mesh.triangles.len() == 12 * 16 * 16 && document["images"][0].is_object());
    let place = |corner: usize| glam::Vec3::from(mesh.positions[corner]).as_dvec3();
    for at in (0..mesh.positions.len()).map(place) {
        assert!((at.length() - RADIUS_M - height(DVec3::new(at.z, at.x, at.y))).abs() < 0.01);
    }
    let name = |corner: usize| mesh.positions[corner].map(|along| (along + 0.0).to_bits());
    let sides: std::collections::HashSet<_> =
        mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]].map(|ends| ends.map(name))).collect();
    assert!(sides.iter().all(|[start, end]| sides.contains(&[*end, *start])));
    let volume: f64 = mesh.triangles.iter().map(|&[a, b, c]| place(a).dot(place(b).cross(place(c))) / 6.0).sum();
    assert!((volume / (4.0 / 3.0 * std::f64::consts::PI * RADIUS_M.powi(3)) - 1.0).abs() < 0.01);
}

#[test]
fn a_region_over_a_corner_becomes_a_flat_world_or_a_curved_mesh() {
    let region = |path: &str| {
        let node = Node::new("export_region").input("field", "land").param("path", path).param("resolution", 33);
        node.param("latitude", CORNER).param("longitude", 45).param("size", (3200, 1600))
    };
    let folder = built([("flat", region("cut.tif")), ("mesh", region("cut.glb").param("error", 1))]);
    let (up, east) = (direction(CORNER, 45.0), direction(0.0, 135.0));
    let mut flat = Graph::load(folder.path().join("cut.ron")).unwrap();
    assert_eq!(flat.world().size, [3200.0, 1600.0]);
    let land = evaluate(&flat, "region");
    for (x, y) in land.points() {
        let way = (east * (x as f64 - 16.0) + up.cross(east) * (8.0 - y as f64)) * 100.0 / RADIUS_M;
        let at = up * way.length().cos() + way.normalize_or_zero() * way.length().sin();
        assert!((f64::from(land.at(x, y)) - height(at)).abs() < 0.5, "{x},{y}");
    }
    flat.add("slid", Node::new("thermal").input("height", "region"));
    flat.check().unwrap();

    let (mesh, _) = read_glb(&folder, "cut.glb");
    assert!((8..33 * 17 * 2).contains(&mesh.triangles.len()));
    for [x, y, z] in mesh.positions.iter().map(|position| position.map(f64::from)) {
        let at = up * (RADIUS_M + y) + east * x - up.cross(east) * z;
        assert!((at.length() - RADIUS_M - height(at)).abs() < 0.5);
    }
}

#[test]
fn a_region_never_replaces_a_graph() {
    let (folder, nodes) = (
        folder(),
        r#""land": (kind: "noise"), "cut": (kind: "export_region", inputs: {"field": "land"}, params: {"path": "g.tif", "resolution": 9})"#,
    );
    let text = planet_text("radius: 90000", nodes);
    write(&folder, "g.ron", &text);
    assert_mentions(&cuesta(&folder, "build g.ron --out .", 0).1, &["g.ron differs", "is kept"]);
    assert_eq!(contents(&folder, "g.ron"), text.as_bytes());
}
