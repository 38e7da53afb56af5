//! Working out what a raw file is, and the engines' own numbers.

use super::*;

fn hill(width: usize, height: usize) -> Map {
    mapped(&marked(width, height), |metres| (metres + 200.0) * 71.0)
}

#[test]
fn size_depth_and_byte_order_are_detected_and_reported() {
    let folder = folder();
    for (width, height) in sweep(2, [(64, 64), (120, 45), (256, 64), (96, 48)]) {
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
fn a_smooth_oblong_with_as_many_samples_as_a_square_keeps_its_shape() {
    let folder = folder();
    for (width, height) in [(256, 1024), (1024, 256), (512, 512)] {
        let wave = |x: usize, y: usize| (x as f32 / 90.0).sin() + (y as f32 / 170.0).cos();
        let land = Map::from_fn(width, height, |x, y| (30_000.0 + 12_000.0 * wave(x, y)).round());
        write(&folder, "a.r16", words(&land, u16::to_le_bytes));
        assert!(converted(&folder, "a.r16 --range 0,65535") == land, "{width} x {height}");
    }
}

#[test]
fn interleaved_channels_and_signed_samples_from_gdal_are_read_without_their_header() {
    let (folder, land) = (folder(), marked(72, 48));
    let grey = mapped(&land, |metres| ((metres + 200.0) / 4.0).round());
    let opaque = "-b mask";
    let cases = [
        (&grey, format!("-ot Byte -b 1 {opaque}"), "8-bit grey and alpha", " --range 0,255"),
        (&grey, "-ot Byte -b 1 -b 1 -b 1".to_owned(), "8-bit RGB;", " --range 0,255"),
        (&grey, format!("-ot Byte -b 1 -b 1 -b 1 {opaque}"), "8-bit RGBA", " --range 0,255"),
        (&hill(72, 48), "-ot UInt16 -b 1 -b 1 -b 1".to_owned(), "16-bit little-endian RGB", " --range 0,65535"),
        (&land, "-ot Int16".to_owned(), "signed 16-bit little-endian", ""),
        (&land, "-ot Int16".to_owned(), "signed 16-bit little-endian", " --set range=-32768,32767"),
    ];
    for (expected, options, pixels, range) in cases {
        gdal_write(&folder, expected, "gdal.bip", &format!("-of ENVI -co INTERLEAVE=BIP {options}"));
        fs::rename(folder.path().join("gdal.bip"), folder.path().join("a.raw")).unwrap();
        assert_mentions(&cuesta(&folder, "inspect a.raw", 0).1, &[&format!("72 x 48, {pixels}")]);
        assert_eq!(&converted(&folder, &format!("a.raw{range}")), expected, "{pixels}");
    }
    assert_mentions(&cuesta(&folder, "inspect a.raw --set sign=signed --set bits=8", 1).1, &["only 16 bits"]);
    assert!(converted(&folder, "a.raw --set sign=unsigned --range 0,65535").max() > 65_000.0);
}

#[test]
fn each_listed_candidate_is_chosen_by_its_settings() {
    let folder = folder();
    // A ramp from north to south has the same bytes as a narrower one with steps.
    let ramp = Map::from_fn(80, 30, |_, y| (7 * y) as f32);
    write(&folder, "a.raw", words(&ramp, u16::to_be_bytes));
    let message = cuesta(&folder, "inspect a.raw", 1).1;
    let read =
        |line: &str| converted(&folder, &format!("a.raw --range 0,65535 --set {}", line.replace(' ', " --set ")));
    let readings: Vec<_> = message.lines().skip(1).map(str::trim).map(read).collect();
    assert!(readings.len() > 2 && readings.contains(&ramp), "{message}");
    assert!((1..readings.len()).all(|index| !readings[..index].contains(&readings[index])), "{message}");
}

#[test]
fn a_tile_that_shows_no_layout_or_no_sign_takes_those_of_its_set() {
    let (folder, coast) = (folder(), marked(60, 40));
    let high = mapped(&coast, |metres| metres + 500.0);
    let land = Map::from_fn(180, 40, |x, y| [coast.at(x % 60, y), high.at(x % 60, y), 7.0][x / 60]);
    for column in 0..3 {
        let tile = land.window([60 * column, 0], [60, 40]);
        let bytes: Vec<_> = tile.values.iter().flat_map(|metres| (*metres as i16).to_be_bytes()).collect();
        write(&folder, &format!("t_x{column}_y0.raw"), bytes);
    }
    assert_mentions(&cuesta(&folder, "inspect t_x2_y0.raw", 1).1, &["`size`"]);
    assert_eq!(converted(&folder, "t_*.raw"), land);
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
        let Err(cuesta::Error::Faults(faults)) = attempt(false) else { panic!("the input was replaced") };
        assert_eq!(faults[0].kind(), cuesta::FaultKind::OverwritesInput);
        assert_mentions(&faults[0].message, &["terrain.raw"]);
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

#[test]
fn integers_of_32_bits_are_not_taken_for_grey_and_alpha() {
    let folder = folder();
    let land = mapped(&marked(64, 64), |metres| metres - 200.0);
    write(&folder, "a.raw", land.values.iter().flat_map(|metres| (*metres as i32).to_le_bytes()).collect::<Vec<_>>());
    assert_mentions(&cuesta(&folder, "inspect a.raw", 1).1, &["no layout"]);
}
