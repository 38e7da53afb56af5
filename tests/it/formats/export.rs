//! Rasters, read back by GDAL and OpenEXR.

use super::*;

#[test]
fn every_height_format_returns_exactly_or_within_half_a_step() {
    // Tall enough for several bands in every format.
    let (folder, land) = (folder(), mapped(&marked(700, 401), |metres| metres * 1.37));
    let mut graph = after_import(&land, &folder, export("land", "h.png"));
    let others = [
        ("h.r16", 16),
        ("h.raw", 16),
        ("h.r32", 32),
        ("h.dds", 16),
        ("f.DDS", 32),
        ("h.exr", 32),
        ("h.tif", 32),
        ("w.tiff", 16),
    ];
    for (number, (name, bits)) in others.into_iter().enumerate() {
        graph.add(format!("e{number}"), export("land", name).param("bits", bits));
    }
    assert_eq!(build(&folder, &graph).warnings, [""; 0]);
    let (size, low, span) = ([land.width, land.height], land.min(), land.max() - land.min());
    let raw = |name: &str, kind, offset| {
        gdal_read(&folder, &describe_raw(&folder, &format!("out/{name}"), size, kind, offset)).remove(0)
    };
    for (name, format) in [("h.dds", 56), ("f.DDS", 41)] {
        let bytes = fs::read(folder.path().join("out").join(name)).unwrap();
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
        assert_eq!(
            (&bytes[..4], &bytes[84..88], [word(16), word(12), word(128)]),
            (&b"DDS "[..], &b"DX10"[..], [700, 401, format])
        );
    }
    let exact = [
        raw("h.r32", "Float32", 0),
        raw("f.DDS", "Float32", 148),
        exr_read(&folder, "out/h.exr", size).remove(0),
        gdal_read(&folder, "out/h.tif").remove(0),
    ];
    exact.iter().for_each(|found| assert!(found.bits() == land.bits()));
    let levels = [
        gdal_read(&folder, "out/h.png").remove(0),
        raw("h.r16", "UInt16", 0),
        raw("h.raw", "UInt16", 0),
        raw("h.dds", "UInt16", 148),
    ];
    let half_step = span / 65535.0 / 2.0 + 1e-4;
    levels.iter().for_each(|found| {
        assert_within(&mapped(found, |level| low + level / 65535.0 * span), &land, half_step, "levels")
    });
    assert_within(&gdal_read(&folder, "-unscale out/w.tiff")[0], &land, half_step, "scaled TIFF");
    for (name, bits) in others.into_iter().chain([("h.png", 16)]) {
        assert_within(
            &converted(&folder, &format!("out/{name}")),
            &land,
            if bits == 32 { 0.0 } else { half_step },
            name,
        );
    }
}

#[test]
fn one_half_is_one_half_in_every_format() {
    let folder = folder();
    write(&folder, "in_3x1.r32", [0f32, 0.5, 1.0].map(f32::to_le_bytes).concat());
    for name in ["a.png", "a.r16", "a.dds", "a.exr", "b.exr --bits 16", "a.tif", "b.tif --bits 8"] {
        cuesta(&folder, &format!("convert in_3x1.r32 {name}"), 0);
        let back = converted(&folder, name.split(' ').next().unwrap());
        assert!((back.values[1] - 0.5).abs() < 0.002 && back.values[2] == 1.0, "{name}: {back:?}");
    }
}

#[test]
fn a_geotiff_stays_where_its_import_was() {
    let (folder, land) = (folder(), marked(41, 21));
    for (name, system) in [("a.tif", "32632"), ("b.asc", "32632"), ("c.tif", "4326")] {
        let place = if system == "4326" { "9 60.021 9.082 60" } else { "500000 4000210 500410 4000000" };
        gdal_write(&folder, &land, name, &format!("-a_srs EPSG:{system} -a_ullr {place}"));
        let extent = &inspect(&folder, name)["extent"];
        let nodes = [
            ("in", path(&folder, name)),
            ("up", Node::new("combine").input("a", "in").param("value", 5)),
            ("same", export("up", "same.tif").input("source", "in")),
            ("finer", export("up", "finer.tif")),
        ];
        build(&folder, &graph([number(&extent[0]), number(&extent[1])], 81, nodes));
        assert_within(&gdal_read(&folder, "out/same.tif")[0], &mapped(&land, |metres| metres + 5.0), 1e-3, name);
        let [before, same, finer] = [name, "out/same.tif", "out/finer.tif"].map(|name| gdal_info(&folder, name));
        let at = |info: &Json, index: usize| number(&info["geoTransform"][index]);
        assert!((0..6).all(|index| (at(&before, index) - at(&same, index)).abs() < 1e-7), "{before} {same}");
        let first = |info: &Json| {
            [
                at(info, 0) + at(info, 1) / 2.0,
                at(info, 3) + at(info, 5) / 2.0,
                at(info, 1) * (number(&info["size"][0]) - 1.0),
            ]
        };
        assert!(first(&before).iter().zip(first(&finer)).all(|(a, b)| (a - b).abs() < 1e-7), "{before} {finer}");
        assert_mentions(
            &tool(&folder, "gdalsrsinfo -o proj4 out/finer.tif"),
            &[if system == "4326" { "longlat" } else { "+zone=32" }],
        );
    }
}

#[test]
fn normals_flow_and_colour_point_the_right_way() {
    let folder = folder();
    // It rises by 1 in 2 to the east and by 1 in 1 to the south, so it faces north-west: (-1, 2, 2) / 3.
    let ramp = Map::from_fn(9, 6, |x, y| 5.0 * x as f32 + 10.0 * y as f32);
    let mut graph = after_import(&ramp, &folder, Node::new("normals").input("height", "land"));
    graph.add("down", Node::new("normals").input("height", "land").param("green", "down"));
    graph.add("flow", Node::new("flow_map").input("height", "land").param("full", 2));
    graph.add(
        "paint",
        Node::new("colorize").input("field", "land").param("gradient", vec![(0, "#804020"), (1, "#804020")]),
    );
    let files = [
        ("it", "up.png", [85, 212, 212]),
        ("down", "down.tif", [85, 42, 212]),
        ("flow", "flow.png", [96, 191, 143]),
        ("paint", "paint.tif", [128, 64, 32]),
    ];
    for (source, name, _) in files {
        graph.add(format!("write_{source}"), export(source, name).param("bits", 8));
    }
    graph.add("light", export("paint", "paint.exr"));
    build(&folder, &graph);
    for (_, name, expected) in files {
        let bands = gdal_read(&folder, &format!("out/{name}"));
        assert!(
            bands.len() == 3
                && bands.iter().zip(expected).all(|(band, level)| (band.at(4, 3) - level as f32).abs() <= 1.0),
            "{name}"
        );
    }
    assert!((exr_read(&folder, "out/paint.exr", [9, 6])[2].at(0, 0) - 0.21586).abs() < 1e-4);
}

/// More layers than a shader has inputs, each with a soft mask of its own, and the remainder `Grass`.
pub fn add_layers(graph: &mut Graph, count: usize) -> Vec<String> {
    let names: Vec<_> = (0..count).map(|number| format!("layer-{number}")).chain(["Grass".to_owned()]).collect();
    let mut weights = Node::new("weights").param("layers", names.clone());
    for (number, name) in names[..count].iter().enumerate() {
        let range = (500.0 - 550.0 * (number + 1) as f64 / count as f64, 9000);
        graph.add(name, Node::new("height_mask").input("height", "land").param("range", range).param("softness", 90));
        weights = weights.input(name, name);
    }
    graph.add("layers", weights);
    names
}

#[track_caller]
pub fn assert_total_255(layers: &[Map]) {
    assert!(layers[0].points().all(|(x, y)| layers.iter().map(|layer| layer.at(x, y)).sum::<f32>() == 255.0));
}

#[test]
fn any_number_of_weights_total_255_and_upper_layers_win() {
    let (folder, land) = (folder(), marked(40, 25));
    let mut graph = after_import(&land, &folder, export("layers", "grey/{layer}.png"));
    let names = add_layers(&mut graph, 17);
    graph.add("packed", export("layers", "splat.png").param("packed", true));
    build(&folder, &graph);
    let packed: Vec<_> = (0..5).flat_map(|number| gdal_read(&folder, &format!("out/splat_{number}.png"))).collect();
    assert_total_255(&packed);
    assert!(packed.len() == 20 && packed[19].max() == 0.0 && packed[17].max() == 255.0);
    for index in [0, 9, 17] {
        assert_eq!(gdal_read(&folder, &format!("out/grey/{}.png", names[index])), [packed[index].clone()]);
        assert_within(
            &mapped(&evaluate(&graph, &format!("layers.{}", names[index])), |share| share * 255.0),
            &packed[index],
            1e-3,
            "output",
        );
    }
    assert_within(&packed[0], &mapped(&evaluate(&graph, "layer-0"), |share| share * 255.0), 0.501, "the top layer");
}

#[test]
fn what_cannot_be_written_is_found_by_check() {
    let weights = |names: &[&str]| Node::new("weights").param("layers", names.to_vec());
    let cases = [
        (export("land", "a.glb"), "export_mesh"),
        (export("land", "a.dds").param("bits", 8), "16 or 32 bits"),
        (export("layers", "a.r16").param("packed", true), "a colour can only"),
        (export("land", "a.png").input("source", "land"), "the height of an import"),
        (export("land", "w_rock.png"), "clashes"),
        (Node::new("export_mesh").input("height", "land").param("path", "a.fbx"), ".glb or .obj"),
        (Node::new("export_unity").input("height", "land").param("size", 1024), "33, 65, 129"),
        (Node::new("export_unreal").input("height", "land").input("weights", "land"), "a set of weights"),
        (Node::new("export_godot").input("height", "land").param("path", "../up"), "inside the output folder"),
        (Node::new("blur").input("field", "layers"), "`split`"),
        (weights(&["rock", "Rock"]), "is taken"),
        (weights(&["../up", "rest"]), "a name starts with"),
        (weights(&["rock", "rest"]).input("rest", "land"), "unknown input"),
    ];
    for (node, cause) in cases {
        let nodes = [
            ("land", Node::new("noise")),
            ("layers", Node::new("weights")),
            ("grey", export("layers", "w.png")),
            ("it", node),
        ];
        assert_mentions(&graph([10.0; 2], 9, nodes).check().unwrap_err().to_string(), &[cause]);
    }
}

#[test]
fn an_export_is_the_eroded_preview_and_stays_so_after_an_unrelated_edit() {
    let folder = folder();
    let cone = Map::from_fn(65, 65, |x, y| 300.0 - 7.0 * (x as f32 - 32.0).hypot(y as f32 - 32.0));
    let mut graph = after_import(&cone, &folder, Node::new("droplets").input("height", "land"));
    graph.add("out", export("it", "h.tif"));
    let preview = evaluate(&graph, "it");
    for value in [1, 2] {
        graph.add("other", Node::new("constant").param("value", value));
        build(&folder, &graph);
        assert!(preview != cone && gdal_read(&folder, "out/h.tif")[0].bits() == preview.bits());
    }
}

#[test]
fn a_grid_of_more_than_65535_small_workgroups_is_whole() {
    let ramp =
        evaluate(&graph([2048.0; 2], 2049, [("it", Node::new("gradient").param("start", 0).param("end", 2048))]), "it");
    assert!([0, 1024, 2048].into_iter().all(|row| (ramp.at(2047, row) - 2047.0).abs() < 0.01));
}
