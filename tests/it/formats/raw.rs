//! Working out what a raw file is, and the engines' own numbers.

use super::*;

fn hill(width: usize, height: usize) -> Map {
    mapped(&marked(width, height), |metres| (metres + 200.0) * 71.0)
}

#[test]
fn size_depth_and_byte_order_are_detected_and_reported() {
    let folder = folder();
    for (width, height) in [(64, 64), (120, 45), (256, 64), (96, 48)] {
        let land = hill(width, height);
        let bytes = mapped(&land, |level| (level / 256.0).floor());
        let cases = [
            (words(&land, u16::to_le_bytes), &land, 65535, "16-bit little-endian"),
            (words(&land, u16::to_be_bytes), &land, 65535, "16-bit big-endian"),
            (bytes.values.iter().map(|level| *level as u8).collect(), &bytes, 255, "8-bit"),
            (land.values.iter().flat_map(|level| level.to_le_bytes()).collect(), &land, 0, "little-endian float"),
            (land.values.iter().flat_map(|level| level.to_be_bytes()).collect(), &land, 0, "big-endian float"),
        ];
        for (contents, expected, full, depth) in cases {
            write(&folder, "a.RAW", contents);
            assert_mentions(&cuesta(&folder, "inspect a.RAW", 0).1, &[&format!("{width} x {height}, {depth}")]);
            let range = if full > 0 { format!(" --range 0,{full}") } else { String::new() };
            assert_eq!(&converted(&folder, &format!("a.RAW{range}")), expected, "{width} x {height}, {depth}");
        }
    }
    let padded: Vec<_> = hill(33, 33).values.iter().map(|level| (level / 256.0) as u8).chain([0; 33 * 33]).collect();
    write(&folder, "padded.raw", padded);
    assert_mentions(&cuesta(&folder, "inspect padded.raw", 0).1, &["33 x 33, 8-bit"]);
}

#[test]
fn an_ambiguous_file_says_what_to_set_and_overrides_win() {
    let folder = folder();
    let noise =
        |count: usize| (0..count).map(|index| blake3::hash(&index.to_le_bytes()).as_bytes()[0]).collect::<Vec<_>>();
    write(&folder, "square.raw", noise(2 * 40 * 40));
    assert_mentions(&cuesta(&folder, "inspect square.raw", 1).1, &["set `byte_order`"]);
    write(&folder, "long.r16", noise(2 * 60 * 40));
    assert_mentions(&cuesta(&folder, "inspect long.r16", 1).1, &["set `size`"]);
    write(&folder, "cut.r16", &words(&hill(129, 129), u16::to_le_bytes)[..20_000 + 2 * 37]);
    assert_mentions(&cuesta(&folder, "inspect cut.r16", 1).1, &["if the file is whole"]);

    write(&folder, "tiny.raw", [1, 2, 3, 4, 5, 6]);
    let read = |options: &str| converted(&folder, &format!("tiny.raw {options}")).values;
    assert_eq!(read("--range 0,65535 --set size=3,1 --set byte_order=big --set flip_x=true"), [1286.0, 772.0, 258.0]);
    assert_eq!(read("--range 0,255 --set size=3,2 --set flip_y=true"), [4.0, 5.0, 6.0, 1.0, 2.0, 3.0]);
    write(&folder, "tiny.json", r#"{"width": 1, "height": 3, "bbp": 16}"#);
    assert_eq!(read("--range 0,65535 --set byte_order=little"), [513.0, 1027.0, 1541.0]);
}

#[test]
fn the_engines_numbers_give_true_metres() {
    let (folder, land) = (folder(), hill(33, 33));
    write(&folder, "a.raw", words(&land, u16::to_le_bytes));
    let unity = "a.raw --set preset=unity --set unity_height=512 --set unity_y=-20 --set unity_size=800,400";
    assert_within(
        &converted(&folder, unity),
        &mapped(&upside_down(&land), |level| level / 128.0 - 20.0),
        1e-4,
        "Unity",
    );
    assert_eq!(inspect(&folder, unity)["extent"], serde_json::json!([800.0, 400.0]));
    let unreal = "a.raw --set preset=unreal --set unreal_scale_z=200 --set unreal_z=1000 --set unreal_scale=250,250";
    assert_within(&converted(&folder, unreal), &mapped(&land, |level| 10.0 + (level - 32768.0) / 64.0), 1e-4, "Unreal");
    assert_eq!(inspect(&folder, unreal)["cell"], serde_json::json!([2.5, 2.5]));
}

#[test]
fn a_unity_terrain_goes_back_in_place_and_unchanged_byte_for_byte() {
    let (folder, land) = (folder(), hill(33, 33));
    for (bytes, size) in
        [(u16::to_le_bytes as fn(u16) -> [u8; 2], [1000.0, 1000.0]), (u16::to_be_bytes, [1000.0, 370.0])]
    {
        let original = write(&folder, "out/terrain.raw", words(&land, bytes));
        let source =
            import(&original).param("preset", "unity").param("unity_y", 120).param("unity_size", (size[0], size[1]));
        let nodes = [
            ("in", source),
            ("worn", Node::new("thermal").input("height", "in").param("angle", 20)),
            ("same", export("in", "same.raw").input("source", "in")),
            ("back", export("worn", "back.raw").input("source", "in")),
        ];
        let mut graph = graph(size, 50, nodes);
        assert_eq!(build(&folder, &graph).warnings, [""; 0]);
        assert!(fs::read(folder.path().join("out/same.raw")).unwrap() == words(&land, bytes));
        let (back, before) =
            (converted(&folder, "out/back.raw"), mapped(&upside_down(&land), |level| 120.0 + level / 65536.0 * 600.0));
        assert!(
            (1.0..60.0).contains(&back.minus(&before).rms()) && (back.mean() - before.mean()).abs() < 3.0,
            "{}",
            back.minus(&before).rms()
        );

        graph.add("back", export("worn", "./terrain.raw").input("source", "in"));
        let attempt = |allowed| {
            let options = BuildOptions::new(folder.path().join("out")).overwrite_inputs(allowed);
            with_engine(|engine| engine.build(&graph, &options, &Default::default()))
        };
        assert_mentions(&attempt(false).unwrap_err().to_string(), &["terrain.raw", "--overwrite-inputs"]);
        assert!(fs::read(&original).unwrap() == words(&land, bytes) && attempt(true).is_ok());
        assert!(fs::read(&original).unwrap() == fs::read(folder.path().join("out/back.raw")).unwrap());
        fs::remove_file(folder.path().join("out/terrain.raw.json")).unwrap();
    }
    let eight: Vec<_> = land.values.iter().map(|level| (level / 256.0) as u8).collect();
    let source = import(&write(&folder, "eight.raw", &eight)).param("preset", "unity");
    build(&folder, &graph([1000.0; 2], 9, [("in", source), ("same", export("in", "same.raw").input("source", "in"))]));
    assert!(fs::read(folder.path().join("out/same.raw")).unwrap() == eight);
    assert_mentions(&cuesta(&folder, "convert out/terrain.raw out/../out/terrain.raw", 1).1, &["--overwrite-inputs"]);
}
