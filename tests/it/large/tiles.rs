//! Tiles and small budgets, against the single build.

use std::collections::BTreeSet;

use super::*;

/// The samples of a tile's file, each of `depth` bytes.
fn samples(folder: &TempDir, name: &str) -> Vec<u8> {
    match name.ends_with(".png") {
        true => image::open(folder.path().join(name)).unwrap().into_bytes(),
        false => contents(folder, name),
    }
}

/// Joins tiles at the positions in their manifest, and checks that they agree wherever they meet.
fn joined_by(folder: &TempDir, manifest: &str, file: usize, depth: usize) -> Vec<u8> {
    let (base, manifest) = (Path::new(manifest).parent().unwrap(), json(folder, manifest));
    let pair = |pair: &Json| [0, 1].map(|axis| pair[axis].as_u64().unwrap() as usize);
    let [width, height] = pair(&manifest["size"]);
    let mut whole = vec![None; width * height * depth];
    for tile in manifest["tiles"].as_array().unwrap() {
        let ([left, top], [columns, rows]) = (pair(&tile["origin"]), pair(&tile["size"]));
        let bytes = samples(folder, base.join(tile["files"][file].as_str().unwrap()).to_str().unwrap());
        assert_eq!(bytes.len(), columns * rows * depth);
        for (index, byte) in bytes.into_iter().enumerate() {
            let at = ((top + index / (columns * depth)) * width + left) * depth + index % (columns * depth);
            assert!(whole[at].replace(byte).is_none_or(|other| other == byte), "{tile} differs from its neighbour");
        }
    }
    whole.into_iter().map(Option::unwrap).collect()
}

pub fn joined(folder: &TempDir, path: &str, depth: usize) -> Vec<u8> {
    joined_by(folder, &format!("{path}.tiles.json"), 0, depth)
}

#[test]
fn tiles_of_every_raster_equal_the_single_build_under_any_budget() {
    let folder = folder();
    let more = r#""tint": (kind: "colorize", inputs: {"field": "steep"}),
        "bumps": (kind: "normals", inputs: {"height": "slid"}),
        "layers": (kind: "weights", inputs: {"rock": "steep"}, params: {"layers": ["rock", "grass"]}),"#;
    let files = [("slid", "h.r16", 2), ("steep", "m.r32", 4), ("tint", "c.png", 6), ("bumps", "n.png", 6)];
    let exports: String = files.iter().map(|(source, path, _)| export(&path[..1], source, path)).collect();
    write(&folder, "g.ron", small_blocks(&[LAND, SLID, more, &exports, &export("w", "layers", "w.png")].concat()));
    cuesta(&folder, "build g.ron --out whole", 0);

    let refusal = cuesta(&folder, "build g.ron --tiles 3x2 --no-cache --memory 20K", 1).1;
    assert_mentions(&refusal, &["20.0 KiB", "too small for one block"]);
    let needed = refusal.trim().rsplit(' ').next().unwrap();
    cuesta(&folder, &format!("build g.ron --tiles 3x2 --no-cache --memory {needed} --report r.json"), 0);
    let budget = needed.trim_end_matches('K').parse::<u64>().unwrap() << 10;
    assert!(json(&folder, "r.json")["peak_gpu_bytes"].as_u64().unwrap() <= budget);
    for (_, path, depth) in files {
        assert!(joined(&folder, &format!("out/{path}"), depth) == samples(&folder, &format!("whole/{path}")), "{path}");
    }
    assert!(joined_by(&folder, "out/w.png.tiles.json", 2, 1) == samples(&folder, "whole/w_grass.png"));
    let ranges = ["whole/h.r16.json", "out/h_x2_y1.r16.json", "out/h.r16.tiles.json"]
        .map(|name| json(&folder, name)["range"].clone());
    assert!(ranges[0] == ranges[1] && ranges[0] == ranges[2]);

    cuesta(&folder, &format!("build g.ron --no-cache --memory {needed} --out tight"), 0);
    assert!(visible_files(&folder.path().join("tight")) == visible_files(&folder.path().join("whole")));
}

#[test]
fn a_file_that_is_streamed_holds_what_one_that_is_not_holds() {
    let folder = folder();
    let endings = ["png", "r16", "dds", "exr", "tif"];
    let exports: String = endings.iter().map(|ending| export(ending, "land", &format!("h.{ending}"))).collect();
    let text = small_blocks(
        &[LAND, r#""tint": (kind: "colorize", inputs: {"field": "land"}),"#, &exports, &export("c", "tint", "c.png")]
            .concat(),
    );
    // More than twenty blocks' samples go through temporary files.
    for (block, out) in [(16, "streamed"), (2048, "held")] {
        write(&folder, "g.ron", text.replace("block: 32", &format!("block: {block}")));
        cuesta(&folder, &format!("build g.ron --out {out}"), 0);
    }
    let streamed = visible_files(&folder.path().join("streamed"));
    assert!(streamed.len() == 12 && streamed == visible_files(&folder.path().join("held")));
}

#[test]
fn a_build_past_the_adapters_limits_is_cut_up_unasked() {
    let folder = folder();
    // Mesa's software driver stops at 16,384 a side, and NVIDIA's at 32,768.
    let side = 40_001;
    let nodes = [r#""it": (kind: "formula", params: {"expression": "x"}),"#, &export("out", "it", "h.r32")].concat();
    write(
        &folder,
        "g.ron",
        graph_text(&nodes).replace("(1000, 1000), resolution: 33", &format!("({}, 2), resolution: {side}", side - 1)),
    );
    cuesta(&folder, "build g.ron", 0);
    let expected = (0..3).flat_map(|_| (0..side).map(|x| (x - side / 2) as f32));
    assert!(floats(&contents(&folder, "out/h.r32")).into_iter().eq(expected));
}

#[test]
fn engines_get_tiles_of_their_own_sizes_in_their_own_order() {
    let folder = folder();
    let engines = r#""unity": (kind: "export_unity", inputs: {"height": "land"}, params: {"path": "unity"}),
        "godot": (kind: "export_godot", inputs: {"height": "land"}, params: {"path": "godot"}),"#;
    write(&folder, "g.ron", graph_text(&[LAND, engines].concat()));
    cuesta(&folder, "build g.ron --resolution 257 --set godot.size=512 --out whole", 0);
    cuesta(&folder, "build g.ron --resolution 257 --tiles 2x2", 0);
    for engine in ["unity", "godot"] {
        assert!(
            joined_by(&folder, &format!("out/{engine}/tiles.json"), 2, 3)
                == samples(&folder, &format!("whole/{engine}/normals.png")),
            "{engine}"
        );
    }
    // Unity's files and its tiles both begin in the south.
    let (whole, first) = (contents(&folder, "whole/unity/height.raw"), contents(&folder, "out/unity/height_0_0.raw"));
    assert!(whole.chunks(2 * 257).take(129).flat_map(|row| &row[..2 * 129]).eq(&first));
    assert_mentions(
        &String::from_utf8(contents(&folder, "out/unity/settings.txt")).unwrap(),
        &["X = 500", "Resolution: 129", "Tiles: 2 x 2"],
    );
}

#[test]
fn unity_tiles_sort_by_name() {
    let folder = folder();
    write(
        &folder,
        "g.ron",
        graph_text(&[LAND, r#""it": (kind: "export_unity", inputs: {"height": "land"}),"#].concat()),
    );
    cuesta(&folder, "build g.ron --tiles 11x1", 0);
    let names = visible_files(&folder.path().join("out/unity")).into_keys().filter(|name| name.ends_with(".raw"));
    assert!(names.eq((0..11).map(|x| format!("height_{x:02}_00.raw"))));
}

#[test]
fn tiles_of_a_mesh_meet_vertex_for_vertex_and_points_are_shared_out() {
    let folder = folder();
    let nodes = r#""mesh": (kind: "export_mesh", inputs: {"height": "land"}, params: {"path": "m.obj", "error": 4}),
        "points": (kind: "scatter", inputs: {"height": "land"}),"#;
    write(&folder, "g.ron", small_blocks(&[LAND, nodes].concat()));
    cuesta(&folder, "build g.ron", 0);
    cuesta(&folder, "build g.ron --tiles 2x1", 0);
    let text = |name: &str| String::from_utf8(contents(&folder, &format!("out/{name}"))).unwrap();
    let [west, east] = ["m_x0_y0.obj", "m_x1_y0.obj"].map(|name| {
        let text = text(name);
        let lines = |start: &'static str| text.lines().filter(move |line| line.starts_with(start));
        let on_seam =
            lines("v ").zip(lines("vn ")).filter(|(vertex, _)| vertex.split(' ').nth(1).unwrap().parse() == Ok(0.0));
        on_seam.map(|(vertex, normal)| format!("{vertex} {normal}")).collect::<BTreeSet<_>>()
    });
    assert!(west == east && (5..60).contains(&west.len()), "{west:?}");

    let rows = |names: &[&str]| {
        let mut rows: Vec<_> =
            names.iter().flat_map(|name| text(name).lines().skip(1).map(str::to_owned).collect::<Vec<_>>()).collect();
        rows.sort();
        rows
    };
    assert!(
        rows(&["points.csv"]).len() > 300 && rows(&["points.csv"]) == rows(&["points_x0_y0.csv", "points_x1_y0.csv"])
    );
}

#[test]
fn tiles_that_cannot_be_are_refused() {
    let folder = folder();
    two_exports(&folder);
    for (options, code, part) in [
        ("--tiles 4", 2, "4x4"),
        ("--tiles 0x2", 2, "1 to 256"),
        ("--tiles 2x80", 1, "97 x 73 samples are too few"),
        ("--tile 0,0", 2, "--tiles"),
        ("--tiles 2x2 --tile 2,0", 1, "0,0 to 1,1"),
    ] {
        assert_mentions(&cuesta(&folder, &format!("build g.ron {options}"), code).1, &[part]);
    }
}

#[test]
fn finding_the_range_of_tiles_computes_nothing_twice() {
    let folder = folder();
    let steps_run = |file: &str| {
        let graph = Graph::parse(&small_blocks(&[LAND, SLID, &export("h", "slid", file)].concat())).unwrap();
        let (sender, steps) = std::sync::mpsc::channel();
        let control = cuesta::Control::default().on_progress(move |progress| {
            sender.send(progress.node == "land").unwrap();
        });
        let mut engine = new_engine(cuesta::EngineOptions::default().cache(cuesta::Cache::Off));
        engine.build(&graph, &cuesta::BuildOptions::new(folder.path()).tiles(3, 2), &control).unwrap();
        steps.try_iter().filter(|is_land| *is_land).count()
    };
    // Floats need no range.
    let once = steps_run("h.r32");
    assert!(once > 0 && steps_run("h.r16") == once);
}
