//! `import` of glTF and OBJ meshes, against shapes whose heights are known in closed form.

use super::*;

/// A square pyramid with y up: 40 m a side, with its base at 5 m and its apex at 25 m, north-west of the middle.
const PYRAMID: [[f32; 3]; 5] = [[-20., 5., -20.], [20., 5., -20.], [20., 5., 20.], [-20., 5., 20.], [-10., 25., -5.]];
const SIDES: [[u16; 3]; 4] = [[1, 0, 4], [2, 1, 4], [3, 2, 4], [0, 3, 4]];

fn pyramid() -> Map {
    Map::from_fn(17, 17, |column, row| {
        let (x, z) = (column as f32 * 2.5, row as f32 * 2.5);
        5.0 + 20.0 * (x / 10.0).min((40.0 - x) / 30.0).min(z / 15.0).min((40.0 - z) / 25.0)
    })
}

fn obj(place: impl Fn([f32; 3]) -> [f64; 3]) -> String {
    let vertices = PYRAMID.map(place).map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let faces = SIDES.map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
    format!("mtllib absent.mtl\no pyramid\n{}{}", vertices.concat(), faces.concat())
}

/// The text of a glTF file whose nodes halve the mesh and double it again, and the bytes of its buffer.
fn gltf(uri: &str) -> (Json, Vec<u8>) {
    let json = serde_json::json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "extensionsUsed": ["KHR_materials_unlit"], "extensionsRequired": ["KHR_materials_unlit"],
        "nodes": [{"children": [1], "scale": [2, 2, 2]}, {"mesh": 0, "scale": [0.5, 0.5, 0.5], "translation": [0, 50, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 5, "type": "VEC3", "min": [-20, 5, -20], "max": [20, 25, 20]},
            {"bufferView": 0, "byteOffset": 60, "componentType": 5123, "count": 12, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 84}], "buffers": [{"uri": uri, "byteLength": 84}],
    });
    (json, [bytemuck::cast_slice(&PYRAMID), bytemuck::cast_slice(&SIDES)].concat())
}

fn importing(path: &Path) -> Graph {
    graph([40.0; 2], 17, [("it", import(path).param("size", (17, 17)).param("fit", "true_scale"))])
}

#[test]
fn an_obj_is_read_at_true_scale_however_it_was_saved() {
    let (folder, plain) = (folder(), obj(|at| at.map(f64::from)));
    let utf16: Vec<_> = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let surveyed = obj(|[x, y, z]| [500_000.25 + f64::from(x), 5_000_000.25 - f64::from(z), y.into()]);
    let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    for (name, bytes) in
        [("a.obj", plain.into()), ("b.obj", utf16), ("z_up.obj", surveyed.into()), ("C.OBJ", windows.into())]
    {
        let found = evaluate(&importing(&write(&folder, name, bytes)), "it");
        assert!(found.greatest_difference(&pyramid()) < 1e-3, "{name}");
    }
}

#[test]
fn a_gltf_is_placed_by_its_nodes_and_read_again_when_its_buffer_changes() {
    let (folder, (json, mut bytes)) = (folder(), gltf("my%20data.bin"));
    write(&folder, "my data.bin", &bytes);
    let graph = importing(&write(&folder, "a.gltf", json.to_string()));
    assert!((evaluate(&graph, "it").minus(&pyramid()).values).iter().all(|lift| (lift - 100.0).abs() < 1e-3));
    assert!(graph.files().contains(&folder.path().join("my data.bin")));
    bytes[52..56].copy_from_slice(&45f32.to_le_bytes());
    write(&folder, "my data.bin", &bytes);
    assert_eq!(evaluate(&graph, "it").max(), 145.0);
}

#[test]
fn a_turn_that_is_a_little_off_loses_no_border() {
    let (folder, (mut json, mut bytes)) = (folder(), gltf("d.bin"));
    // With z up and a sloping north edge, turned upright as many exporters do it.
    let mut corners = PYRAMID.map(|[x, y, z]| [x, -z, y]);
    corners[1][2] = 13.0;
    bytes[..60].copy_from_slice(bytemuck::cast_slice(&corners));
    let half = std::f64::consts::FRAC_1_SQRT_2;
    json["nodes"] = serde_json::json!([{"mesh": 0, "rotation": [1e-6 - half, 0, 0, half]}]);
    write(&folder, "d.bin", &bytes);
    let found = evaluate(&importing(&write(&folder, "a.gltf", json.to_string())), "it");
    assert!((0..17).all(|x| (found.at(x, 0) - 5.0 - x as f32 / 2.0).abs() < 1e-3), "{:?}", &found.values[..17]);
}

#[test]
fn an_exported_mesh_comes_back_within_its_error() {
    let (folder, land) = (folder(), marked(33, 17));
    for name in ["m.glb", "m.obj"] {
        let export = Node::new("export_mesh").input("height", "land").param("path", name).param("error", 0.5);
        let mut graph = after_import(&land, &folder, export);
        with_engine(|engine| engine.build(&graph, &BuildOptions::new(folder.path()), &Default::default())).unwrap();
        graph.add("back", import(&folder.path().join(name)).param("size", (33, 17)));
        // The land is so steep that an OBJ of it could also have z up.
        graph.set("back.up", if name == "m.obj" { "y" } else { "auto" }).unwrap();
        assert!(evaluate(&graph, "back").greatest_difference(&land) < 0.501, "{name}");
    }
}

#[test]
fn the_top_surface_counts_and_the_ground_around_a_mesh_is_at_its_lowest_point() {
    let folder = folder();
    let text = "v -20 1 -20\nv 20 1 -20\nv -20 1 20\nv -20 9 -20\nv 20 9 -20\nv -20 9 20\nf 4 6 5\nf 1 2 3\n";
    let graph = importing(&write(&folder, "slab.obj", text));
    let expected = Map::from_fn(17, 17, |x, y| if x + y <= 16 { 9.0 } else { 1.0 });
    assert_eq!(evaluate(&graph, "it").values, expected.values);
    assert_eq!(
        evaluate(&graph, "it.voids").values,
        Vec::from_iter(expected.values.iter().map(|top| f32::from(*top == 1.0)))
    );
}

#[test]
fn a_mesh_that_cannot_be_read_says_why() {
    let (folder, (json, bytes)) = (folder(), gltf("d.bin"));
    write(&folder, "d.bin", &bytes);
    write(&folder, "inner/other.txt", &bytes);
    let changed = |pointer: &str, value: Json| {
        let mut json = json.clone();
        *json.pointer_mut(pointer).unwrap() = value;
        json.to_string()
    };
    let cases = [
        ("a.obj", "v 0 0 0\n".to_owned(), "no faces"),
        ("a.obj", "v 0 0 0\nf 1 2 3\n".to_owned(), "damaged"),
        ("a.obj", "v 0 0 0\nv 1 nan 0\nv 0 0 1\nf 1 2 3\n".to_owned(), "not a number"),
        ("a.obj", "v 0 0 0\nv 9 0 0\nv 0 9 1\nf 1 2 3\n".to_owned(), "set `up`"),
        ("a.glb", "nothing".to_owned(), "damaged"),
        ("a.gltf", changed("/extensionsRequired/0", "KHR_draco_mesh_compression".into()), "without compression"),
        ("a.gltf", changed("/nodes/0/children/0", 0.into()), "two parents"),
        ("a.gltf", changed("/accessors/0/count", 4_000_000_000u32.into()), "limit"),
        ("a.gltf", changed("/accessors/0/count", 50.into()), "too short"),
        ("inner/a.gltf", changed("/buffers/0/uri", "../d.bin".into()), "beside it"),
        ("inner/a.gltf", changed("/buffers/0/uri", "other.txt".into()), "beside it"),
    ];
    for (name, text, cause) in cases {
        let graph = importing(&write(&folder, name, text));
        assert_mentions(&graph.check().unwrap_err().to_string(), &[cause]);
        assert!(
            graph
                .files()
                .iter()
                .all(|file| file.parent() == folder.path().join(name).parent() && !file.ends_with("other.txt"))
        );
    }
}
