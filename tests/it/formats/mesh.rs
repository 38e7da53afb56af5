//! Meshes: valid, the right way up, and within their error.

use super::*;

pub struct Mesh {
    pub positions: Vec<[f32; 3]>,
    pub triangles: Vec<[usize; 3]>,
}

pub fn read_glb(folder: &TempDir, name: &str) -> (Mesh, Json) {
    let validator = project_file("tests/validate-gltf.js");
    let output = Command::new("node").arg(validator).arg(folder.path().join(name)).assert().success();
    let issues: Json = serde_json::from_slice(&output.get_output().stdout).unwrap();
    assert!(issues["numErrors"] == 0 && issues["numWarnings"] == 0, "{issues}");
    let bytes = fs::read(folder.path().join(name)).unwrap();
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let document: Json = serde_json::from_slice(&bytes[20..20 + length]).unwrap();
    let part = |accessor: &Json| {
        if accessor.is_null() {
            return Vec::new();
        }
        let view =
            &document["bufferViews"][number(&document["accessors"][number(accessor) as usize]["bufferView"]) as usize];
        floats(&bytes[28 + length + number(&view["byteOffset"]) as usize..][..number(&view["byteLength"]) as usize])
    };
    let primitive = &document["meshes"][0]["primitives"][0];
    // Up is away from the centre of a globe, which alone reaches kilometres down.
    let (normals, positions) = (part(&primitive["attributes"]["NORMAL"]), part(&primitive["attributes"]["POSITION"]));
    let is_globe = number(&document["accessors"][0]["min"][1]) < -5000.0;
    let up = |position: &[f32]| if is_globe { glam::Vec3::from_slice(position) } else { glam::Vec3::Y };
    assert!(
        normals
            .chunks(3)
            .zip(positions.chunks(3))
            .all(|(normal, position)| glam::Vec3::from_slice(normal).dot(up(position)) > 0.0)
    );
    let indices: Vec<_> = part(&primitive["indices"]).iter().map(|word| word.to_bits() as usize).collect();
    (
        Mesh {
            positions: part(&primitive["attributes"]["POSITION"]).as_chunks().0.to_vec(),
            triangles: indices.as_chunks().0.to_vec(),
        },
        document,
    )
}

fn read_obj(text: &str) -> Mesh {
    let lines = |start| {
        text.lines()
            .filter_map(move |line: &str| line.strip_prefix(start))
            .map(|line| line.split(' ').collect::<Vec<_>>())
    };
    let corner = |word: &str| word.split('/').next().unwrap().parse::<usize>().unwrap() - 1;
    Mesh {
        positions: lines("v ").map(|words| [0, 1, 2].map(|axis| words[axis].parse().unwrap())).collect(),
        triangles: lines("f ").map(|words| [0, 1, 2].map(|index| corner(words[index]))).collect(),
    }
}

/// The mesh's height over each sample. Its triangles must face up, and cover the land just once.
fn heights(mesh: &Mesh, land: &Map) -> Map {
    let (mut found, mut covered) = (mapped(land, |_| f32::NAN), 0.0);
    let middle = [land.width, land.height].map(|side| (side - 1) as f64 / 2.0);
    for triangle in &mesh.triangles {
        let corners = triangle.map(|index| mesh.positions[index].map(f64::from));
        let [a, b, c] = corners.map(|[x, _, z]| (x / f64::from(CELL_M) + middle[0], z / f64::from(CELL_M) + middle[1]));
        let area = |a: (f64, f64), b: (f64, f64), c: (f64, f64)| (b.1 - a.1) * (c.0 - a.0) - (b.0 - a.0) * (c.1 - a.1);
        assert!(area(a, b, c) > 0.0);
        covered += area(a, b, c) / 2.0;
        let span = |ends: [f64; 3]| {
            ends.into_iter().fold(f64::MAX, f64::min) as usize..=ends.into_iter().fold(0.0, f64::max) as usize
        };
        for (x, y) in span([a.1, b.1, c.1]).flat_map(|y| span([a.0, b.0, c.0]).map(move |x| (x, y))) {
            let at = (x as f64, y as f64);
            let shares = [area(at, b, c), area(a, at, c), area(a, b, at)].map(|part| part / area(a, b, c));
            if shares.iter().all(|share| *share >= -1e-9) {
                found.values[y * land.width + x] =
                    (0..3).map(|corner| shares[corner] * corners[corner][1]).sum::<f64>() as f32;
            }
        }
    }
    assert!(covered == 4.0 * middle[0] * middle[1] && found.values.iter().all(|height| height.is_finite()));
    found
}

#[test]
fn a_mesh_stays_within_its_error_at_every_sample_or_within_its_budget() {
    let (folder, land) = (folder(), marked(97, 61));
    let mesh = |path: &str| Node::new("export_mesh").input("height", "land").param("path", path);
    let mut graph = after_import(&land, &folder, mesh("a.glb").param("error", 2).input("color", "paint"));
    graph.add("paint", Node::new("colorize").input("field", "land"));
    graph.add("exact", mesh("my land.obj").param("error", 0).input("color", "paint"));
    graph.add("few", mesh("few.glb").param("triangles", 200).param("error", 0.5));
    let report = build(&folder, &graph);

    let (coarse, document) = read_glb(&folder, "out/a.glb");
    assert_within(&heights(&coarse, &land), &land, 2.0, "glTF");
    assert!(coarse.triangles.len() < 96 * 60 / 4 && document["materials"][0].to_string().contains("baseColorTexture"));
    let text = fs::read_to_string(folder.path().join("out/my land.obj")).unwrap();
    assert_within(&heights(&read_obj(&text), &land), &land, 1e-4, "OBJ");
    assert_mentions(
        &(text + &fs::read_to_string(folder.path().join("out/my_land.mtl")).unwrap()),
        &["mtllib my_land.mtl", "map_Kd my_land_color.png"],
    );
    assert_eq!(gdal_read(&folder, "out/my_land_color.png").len(), 3);

    let few = read_glb(&folder, "out/few.glb").0;
    let stated: f32 = report.warnings[0].split_once("within ").unwrap().1.split(' ').next().unwrap().parse().unwrap();
    let found = heights(&few, &land).greatest_difference(&land);
    assert!(
        (198..=200).contains(&few.triangles.len()) && (0.0..0.002).contains(&(stated - found + 1e-4)),
        "{stated} {found}"
    );
}
