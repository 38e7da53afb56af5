//! Reading what GDAL and people write.

use super::*;

fn png(folder: &TempDir, name: &str, size: [usize; 2], colour: png::ColorType, pixels: &[u8]) {
    let mut encoder =
        png::Encoder::new(fs::File::create(folder.path().join(name)).unwrap(), size[0] as u32, size[1] as u32);
    encoder.set_color(colour);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
}

#[test]
fn every_kind_of_tiff_reads_exactly_whatever_its_name() {
    let (folder, land) = (folder(), marked(53, 37));
    let cases = [
        "-ot Int16 -co COMPRESS=DEFLATE -co PREDICTOR=2 -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=32",
        "-ot Float32 -co COMPRESS=LZW -co PREDICTOR=3 -co BLOCKYSIZE=5",
        "-ot Float64 -co COMPRESS=ZSTD -co PREDICTOR=3 -co TILED=YES",
        "-ot Int32 -co COMPRESS=PACKBITS -co BIGTIFF=YES -co ENDIANNESS=BIG",
        "-ot Float32 -b 1 -b 1 -co INTERLEAVE=BAND -co BLOCKYSIZE=8",
        "-ot Float32 -b 1 -b 1 -co ALPHA=UNSPECIFIED -a_ullr 0 37 53 0",
        "-ot UInt16 -scale -200 800 0 1000 -a_offset -200 -a_ullr 0 37 53 0 -co PHOTOMETRIC=MINISWHITE",
        "-ot UInt16 -scale -200 800 0 2000 -a_scale 0.5 -a_offset -200",
    ];
    for options in cases {
        gdal_write(&folder, &land, "land.PNG", &format!("-of GTiff {options}"));
        assert_eq!(converted(&folder, "land.PNG"), land, "{options}");
    }
}

#[test]
fn pictures_of_every_depth_keep_their_corners() {
    let folder = folder();
    for (name, options, top, slack) in [
        ("a.png", "-co NBITS=1", 1.0, 0.0),
        ("b.png", "-co NBITS=4", 15.0, 1e-5),
        ("c.jpg", "-co QUALITY=100", 255.0, 1.5),
        ("d.tif", "-b 1 -b 1 -b 1", 255.0, 1e-4),
    ] {
        let levels = mapped(&marked(21, 13), |metres| ((metres + 150.0) / 700.0 * top).round());
        gdal_write(&folder, &levels, name, &format!("-ot Byte {options}"));
        assert_within(&converted(&folder, &format!("{name} --range 0,{top}")), &levels, slack, name);
    }
    // A TGA's rows begin at the bottom.
    write(
        &folder,
        "e.TGA",
        [&[0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 2, 0, 8, 0][..], &[4, 5, 6, 1, 2, 3]].concat(),
    );
    assert_eq!(converted(&folder, "e.TGA --range 0,255").values, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
}

#[test]
fn legacy_and_dx10_dds_read_in_each_pixel_format() {
    let folder = folder();
    let file = |flags: u32, code: [u8; 4], bits: u32, masks: [u32; 3], pixels: &[u8]| {
        let mut header = [0u32; 32];
        header[..5].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x1007, 2, 3]);
        header[19..28].copy_from_slice(&[
            32,
            flags,
            u32::from_le_bytes(code),
            bits,
            masks[0],
            masks[1],
            masks[2],
            0,
            0x1000,
        ]);
        [&header.map(u32::to_le_bytes).concat(), pixels].concat()
    };
    let dx10 = |format: u32, pixels: &[u8]| {
        file(4, *b"DX10", 0, [0; 3], &[&[format, 3, 0, 1, 0].map(u32::to_le_bytes).concat(), pixels].concat())
    };
    let levels = [0u8, 255, 255, 255, 0, 0];
    let halves = levels.map(|level| if level == 0 { [0, 0] } else { [0, 0x3c] }).concat();
    // Two ends, and then three bits for each pixel of a 4 x 4 block, where 1 picks the second.
    let block = [0, 255, 0b0100_1000, 0b0001_0000, 0, 0, 0, 0];
    let files = [
        file(0x20000, [0; 4], 8, [0xff, 0, 0], &levels),
        file(0x40, [0; 4], 16, [0xffff, 0, 0], &levels.map(|level| [level; 2]).concat()),
        file(0x40, [0; 4], 24, [0xff0000, 0xff00, 0xff], &levels.map(|level| [level; 3]).concat()),
        file(4, [111, 0, 0, 0], 0, [0; 3], &halves),
        file(4, *b"ATI1", 0, [0; 3], &block),
        dx10(61, &levels),
        dx10(54, &halves),
        dx10(80, &block),
    ];
    for (number, bytes) in files.into_iter().enumerate() {
        write(&folder, "a.dds", bytes);
        assert_eq!(converted(&folder, "a.dds --range 0,255").values, levels.map(f32::from), "file {number}");
    }
}

#[test]
fn packed_colours_are_recognised_and_plain_ones_are_not() {
    let (folder, land) = (folder(), mapped(&marked(40, 30), |metres| metres * 2.5 + 0.5));
    for (name, pack) in [
        ("Terrain-RGB", (|metres| (metres + 10_000.0) * 10.0) as fn(f32) -> f32),
        ("Terrarium", |metres| (metres + 32_768.0) * 256.0),
    ] {
        let pixels: Vec<_> =
            land.values.iter().flat_map(|metres| (pack(*metres) as u32).to_be_bytes()[1..].to_vec()).collect();
        png(&folder, "a.png", [40, 30], png::ColorType::Rgb, &pixels);
        assert_eq!(converted(&folder, "a.png"), land, "{name}");
        assert_mentions(&inspect(&folder, "a.png")["notes"].to_string(), &[name]);
    }
    let painted: Vec<_> = (0..30).flat_map(|index| [130 + index, 60 + index, 20]).collect();
    png(&folder, "b.png", [6, 5], png::ColorType::Rgb, &painted);
    assert_eq!(inspect(&folder, "b.png")["min"], 70.0);
}

#[test]
fn a_pictures_channels_are_masks_and_pack_again() {
    let folder = folder();
    let pixels: Vec<_> = (0..15u8).flat_map(|index| [index, 200 - index, 17 * index, 9 * index]).collect();
    png(&folder, "a.png", [5, 3], png::ColorType::Rgba, &pixels);
    let swapped = [("red", "alpha"), ("green", "green"), ("blue", "red"), ("alpha", "blue")];
    let pack = swapped
        .into_iter()
        .fold(Node::new("pack_channels"), |node, (to, from)| node.input(to, format!("parts.{from}")));
    let nodes = [
        ("in", path(&folder, "a.png").param("channel", "blue")),
        ("parts", Node::new("split").input("picture", "in.picture")),
        ("packed", pack),
        ("out", export("packed", "b.png").param("bits", 8)),
    ];
    let graph = graph([40.0, 20.0], 5, nodes);
    let channel = |offset: usize| Map::from_fn(5, 3, |x, y| pixels[4 * (5 * y + x) + offset].into());
    assert_within(&mapped(&evaluate(&graph, "in.mask"), |share| share * 255.0), &channel(2), 1e-3, "mask");
    assert_eq!(build(&folder, &graph).warnings, [""; 0]);
    assert_eq!(gdal_read(&folder, "out/b.png"), [3, 1, 0, 2].map(channel));
}

#[test]
fn ascii_grids_read_as_people_save_them() {
    let folder = folder();
    let plain = "ncols 3\nnrows 2\nxllcorner 500\nyllcorner 900\ncellsize 2.5\nNODATA_value -9999\n1.5 2 3\n4 5 6\n";
    let utf16: Vec<_> = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{}\u{1a}", plain.to_uppercase().replace('\n', "\r\n").replace(' ', "\t ")),
        plain.replace('.', ",").replace("3\n4 5", "3 4\n5"),
        plain.replace("1.5 2 3", "1.5e0, 2.0,+3").replace("NODATA_value -9999\n", "\n").replace('\n', "\r"),
        plain.replace("xllcorner 500", "xllcenter 501.25").replace("cellsize 2.5", "dx 2.5\ndy 2.5"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        write(&folder, "a.txt", &bytes);
        let (facts, context) = (inspect(&folder, "a.txt"), String::from_utf8_lossy(&bytes));
        assert_eq!(facts["georeference"]["north_west"], serde_json::json!([501.25, 903.75]), "{context}");
        assert_eq!(converted(&folder, "a.txt").values, [1.5, 2.0, 3.0, 4.0, 5.0, 6.0], "{context}");
    }
}

#[test]
fn voids_are_filled_and_given_as_a_mask_whether_or_not_they_are_declared() {
    let (folder, plane) = (folder(), Map::from_fn(41, 33, |x, y| 100.0 + 2.0 * x as f32 + y as f32));
    let is_void = |x, y| (16..32).contains(&x) && (16..32).contains(&y);
    let cases = [
        ("a.asc", -9999.0, "-a_nodata -9999 -a_ullr 0 33 41 0"),
        ("b.asc", 0.0, "-a_nodata 0 -a_ullr 0 33 41 0"),
        ("c.tif", -32768.0, "-ot Int16"),
        ("d.tif", f32::NAN, "-ot Float32"),
        ("e.tif", 7.0, "-a_nodata 7 -co SPARSE_OK=YES -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16"),
        ("two.tif", 7.0, "-ot UInt16 -b 1 -b 1 -a_nodata 7 -a_ullr 0 33 41 0"),
        ("alpha.tif", 0.0, "-ot UInt16 -b 1 -b 1 -co ALPHA=YES -a_ullr 0 33 41 0"),
        ("f.tif", 65535.0, "-ot UInt16 -a_ullr 0 33 41 0"),
    ];
    for (name, mark, options) in cases {
        gdal_write(
            &folder,
            &Map::from_fn(41, 33, |x, y| if is_void(x, y) { mark } else { plane.at(x, y) }),
            name,
            options,
        );
        let graph = graph([40.0, 32.0], 41, [("in", path(&folder, name))]);
        assert_within(&evaluate(&graph, "in"), &plane, 1.0, name);
        assert_within(&evaluate(&graph, "in.mask"), &mapped(&plane, |metres| (metres - 100.0) / 112.0), 0.01, name);
        assert_eq!(evaluate(&graph, "in.voids"), Map::from_fn(41, 33, |x, y| is_void(x, y).into()), "{name}");
    }
    // Ground that really is so deep stays.
    gdal_write(&folder, &mapped(&plane, |metres| metres - 10_099.0), "trench.tif", "-ot Int16");
    assert_eq!(inspect(&folder, "trench.tif")["voids"], 0);
}

#[test]
fn real_elevation_keeps_its_size_in_degrees_feet_and_web_mercator_and_is_cropped_by_coordinates() {
    let (folder, land) = (folder(), marked(41, 21));
    // At 60° a degree of longitude is half as long as at the equator, and so is a metre of Web Mercator.
    let cases = [
        ("a.tif", "-a_srs EPSG:4326 -a_ullr 9.9995 60.0105 10.0405 59.9895", [55.8, 111.412]),
        ("b.asc", "-a_srs EPSG:4326 -a_ullr 9.9995 60.0105 10.0405 59.9895", [55.8, 111.412]),
        ("c.tif", "-a_srs EPSG:2263 -a_ullr 0 210 410 0", [3.048, 3.048]),
        ("newer.tif", "-a_srs EPSG:2263+6360 -a_ullr 0 210 410 0", [3.048, 3.048]),
        ("d.tif", "-a_srs EPSG:3857 -a_ullr 0 8399843 410 8399633", [5.0126, 5.0042]),
        ("e.tif", "-co PROFILE=BASELINE -co TFW=YES -a_ullr 0 42 123 0", [3.0, 2.0]),
    ];
    for (name, options, cell_m) in cases {
        gdal_write(&folder, &land, name, options);
        let facts = inspect(&folder, name);
        assert!((0..2).all(|axis| (number(&facts["cell"][axis]) / cell_m[axis] - 1.0).abs() < 1e-3), "{name}: {facts}");
    }
    let part = converted(&folder, "a.tif --set crop_from=10.03,59.995 --set crop_to=10.01,60.005");
    assert_eq!(part, Map::from_fn(21, 11, |x, y| land.at(x + 10, y + 5)));
    assert_mentions(
        &cuesta(&folder, "inspect a.tif --set crop_from=1,1 --set crop_to=2,2", 1).1,
        &["outside the file", "60.01"],
    );

    evaluate(&graph([500.0; 2], 9, [("in", path(&folder, "a.tif"))]), "in");
    assert_mentions(&with_engine(|engine| engine.report().warnings.concat()), &["2232 x 2228 m", "stretched"]);
    cuesta(&folder, "new graphs/g.ron --from a.tif", 0);
    let graph = Graph::load(folder.path().join("graphs/g.ron")).unwrap();
    assert!((graph.world().size[0] - 2232.0).abs() < 0.1 && graph.check().is_ok());
}

#[test]
fn tiles_join_by_name_or_by_coordinates_with_or_without_a_shared_edge() {
    let (folder, land) = (folder(), mapped(&marked(253, 253), |metres| metres + 200.0));
    let tile = |column: usize, row: usize, side, step: usize| {
        Map::from_fn(side, side, |x, y| land.at(column * step + x, row * step + y))
    };
    for (column, row) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
        write(&folder, &format!("shared_y{row}_x{column}.r16"), words(&tile(column, row, 127, 126), u16::to_le_bytes));
        write(&folder, &format!("apart_{column}_{row}.R16"), words(&tile(column, row, 126, 126), u16::to_le_bytes));
        write(
            &folder,
            &format!("unity_{column}_{}.raw", 1 - row),
            words(&upside_down(&tile(column, row, 127, 126)), u16::to_le_bytes),
        );
        let (west, north) = (column * 126, 1000 - row * 126);
        let place = format!("-a_ullr {west} {north} {} {}", west + 127, north - 127);
        gdal_write(&folder, &tile(column, row, 127, 126), &format!("real{}.tif", 7 - 2 * row - column), &place);
    }
    assert_eq!(converted(&folder, "shared*.r16 --range 0,65535"), land);
    assert_eq!(converted(&folder, "apart_*.r16 --range 0,65535"), tile(0, 0, 252, 0));
    assert_eq!(converted(&folder, "unity_* --range 0,65535 --set flip_y=true"), land);
    assert_eq!(converted(&folder, "real*.tif"), land);
    fs::remove_file(folder.path().join("real4.tif")).unwrap();
    assert_eq!(inspect(&folder, "real*.tif")["voids"], 126 * 126);
    assert_mentions(&cuesta(&folder, "inspect *_*.r16", 1).1, &["the same place"]);
    write(&folder, "big_-1_0.raw", words(&mapped(&tile(0, 0, 40, 0), |_| 3000.0), u16::to_be_bytes));
    write(&folder, "big_0_0.raw", words(&mapped(&tile(0, 0, 40, 0), |metres| metres * 71.0), u16::to_be_bytes));
    assert_eq!(converted(&folder, "big*.raw --range 0,65535").at(5, 5), 3000.0);
    assert_mentions(&cuesta(&folder, "inspect none*.png", 1).1, &["no file matches"]);
}

#[test]
fn eight_bits_warn_and_deterracing_restores_the_slope() {
    let folder = folder();
    let truth = Map::from_fn(200, 60, |x, y| 20.0 + 0.06 * x as f32 + 2.0 * (y as f32 / 25.0).sin());
    png(
        &folder,
        "a.png",
        [200, 60],
        png::ColorType::Grayscale,
        &truth.values.iter().map(|level| level.round() as u8).collect::<Vec<_>>(),
    );
    evaluate(&graph([199.0, 59.0], 9, [("in", path(&folder, "a.png"))]), "in");
    assert_mentions(&with_engine(|engine| engine.report().warnings.concat()), &["8 bits", "3.92 m", "deterrace"]);
    write(&folder, "wide_200x60.r16", words(&mapped(&truth, |level| level.round() * 257.0), u16::to_le_bytes));
    for name in ["a.png", "wide_200x60.r16"] {
        let [steps, slope] =
            ["false", "true"].map(|flag| converted(&folder, &format!("{name} --range 0,255 --set deterrace={flag}")));
        assert!(slope.minus(&truth).rms() < 0.3 * steps.minus(&truth).rms(), "{name}: {}", slope.minus(&truth).rms());
        assert_within(&slope, &steps, 0.5, name);
    }
}

#[test]
fn an_exr_from_0_to_1_and_one_in_metres_are_both_usable() {
    let (folder, hill) = (folder(), Map::from_fn(9, 7, |x, y| (x * (8 - x) * y * (6 - y)) as f32 / 144.0));
    for (name, scale) in [("unit", 1.0), ("metres", 800.0)] {
        let grey = |x, y| [scale * hill.at(x, y); 3].into();
        exr::prelude::write_rgb_file::<f32, f32, f32>(folder.path().join(format!("{name}.exr")), 9, 7, grey).unwrap();
    }
    assert_mentions(&cuesta(&folder, "inspect unit.exr", 0).1, &["only 0 to 1", "`range`"]);
    assert_within(&converted(&folder, "unit.exr --range 0,800"), &converted(&folder, "metres.exr"), 1e-4, "hill");
    assert_eq!(inspect(&folder, "metres.exr")["max"], 800.0);
}

/// With little memory, so that trusting a header would end the program.
#[cfg(target_os = "linux")]
#[test]
fn truncated_and_lying_files_are_refused_with_their_cause() {
    let (folder, land) = (folder(), marked(64, 48));
    gdal_write(&folder, &land, "a.tif", "-co COMPRESS=DEFLATE -co BLOCKYSIZE=48");
    gdal_write(&folder, &land, "a.asc", "-of AAIGrid");
    gdal_write(&folder, &land, "a.jpg", "-ot Byte");
    ["a.exr", "a.dds"].into_iter().for_each(|name| drop(cuesta(&folder, &format!("convert a.tif {name}"), 0)));
    let whole = |name: &str| fs::read(folder.path().join(name)).unwrap();
    let swapped = |name: &str, old: &[u8], new: &[u8]| {
        let (bytes, at) = (whole(name), whole(name).windows(old.len()).position(|part| part == old).unwrap());
        [&bytes[..at], new, &bytes[at + old.len()..]].concat()
    };
    let longs = |numbers: &[u32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let window = |right, bottom| [&b"dataWindow\0box2i\0"[..], &longs(&[16, 0, 0, right, bottom])].concat();
    let cut = ["a.tif", "a.asc", "a.jpg", "a.exr", "a.dds"]
        .map(|name| (whole(name)[..whole(name).len() * 3 / 4].to_vec(), "short"));
    let lying = [
        (swapped("a.tif", &[0, 1, 3, 0, 1, 0, 0, 0, 64, 0], &[0, 1, 3, 0, 1, 0, 0, 0, 0x40, 0x9c]), "32769"),
        (swapped("a.dds", &longs(&[48, 64]), &longs(&[30_000, 30_000])), "too short"),
        (swapped("a.exr", &window(63, 47), &window(29_999, 47)), "EXR is damaged"),
        (swapped("a.jpg", &[8, 0, 48, 0, 64], &[8, 0x30, 0, 0x30, 0]), "too short"),
        (b"ncols 30000\nnrows 30000\n1 2 3".to_vec(), "too short"),
        (b"ncols 2\nnrows 1\n1 2 3".to_vec(), "line 3: there are more samples"),
        (b"ncols 2\nnrows 1\n1\ntwo".to_vec(), "line 4: \"two\" is not a number"),
        (b"ncols 2\nnrows 1\ncellsize 0\n1 2".to_vec(), "cell size"),
    ];
    for (bytes, cause) in cut.into_iter().chain(lying) {
        write(&folder, "bad.dat", bytes);
        let mut limited = Command::new("sh");
        limited.current_dir(&folder).args([
            "-c",
            "ulimit -d 300000; exec \"$0\" inspect bad.dat",
            env!("CARGO_BIN_EXE_cuesta"),
        ]);
        assert_mentions(&String::from_utf8_lossy(&limited.assert().code(1).get_output().stderr), &["bad.dat", cause]);
    }
}
