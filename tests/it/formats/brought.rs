//! Formats that people bring: pictures, grids, terrains, archives, packed colours and tile sets.

use std::io::Write;

use super::*;

const UTM: &str = "-a_srs EPSG:32632 -a_ullr 500000 5000000 500410 4999790";

fn zip_of(folder: &TempDir, name: &str, members: &[(&str, &str)]) {
    let mut zip = zip::ZipWriter::new(fs::File::create(folder.path().join(name)).unwrap());
    for (inner, file) in members {
        zip.start_file(*inner, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&contents(folder, file)).unwrap();
    }
    zip.finish().unwrap();
}

#[test]
fn grids_and_terrains_read_as_gdal_wrote_them_loose_or_in_a_zip() {
    let (folder, land) = (folder(), marked(41, 21));
    write(&folder, "notes.txt", "Where it came from.");
    for (name, companions, options) in [
        ("a.xyz", &[][..], "-of XYZ"),
        ("b.csv", &[], "-of XYZ -co COLUMN_SEPARATOR=, -co ADD_HEADER_LINE=YES"),
        ("c.flt", &["c.hdr", "c.prj"], "-of EHdr"),
        ("d.raw", &["d.hdr"], "-of ENVI -ot Int16"),
        ("h.dat", &["h.hdr"], "-of ENVI"),
        ("e.bt", &["e.prj"], "-of BT"),
        ("f.asc", &["f.prj"], "-of AAIGrid"),
        ("g.tif", &[], "-co NBITS=16 -co COMPRESS=DEFLATE"),
    ] {
        gdal_write(&folder, &land, name, &format!("{UTM} {options}"));
        let inner: Vec<_> = companions.iter().chain([&name]).map(|file| (format!("data/{file}"), *file)).collect();
        let others = [("readme.txt", "notes.txt"), ("preview.png", "notes.txt"), ("__MACOSX/._a.tif", "notes.txt")];
        zip_of(
            &folder,
            "all.zip",
            &inner.iter().map(|(inner, file)| (&**inner, *file)).chain(others).collect::<Vec<_>>(),
        );
        for name in [name, "all.zip"] {
            assert_eq!(converted(&folder, name), land, "{options}");
            let facts = inspect(&folder, name);
            assert_eq!(facts["georeference"]["north_west"], serde_json::json!([500_005.0, 4_999_995.0]), "{options}");
        }
    }
    gdal_write(
        &folder,
        &land,
        "a.ter",
        &format!("{UTM} -of Terragen -co MINUSERPIXELVALUE=-200 -co MAXUSERPIXELVALUE=600"),
    );
    assert_within(&converted(&folder, "a.ter"), &gdal_read(&folder, "-unscale a.ter")[0], 1e-3, "Terragen");
    assert_eq!(inspect(&folder, "a.ter")["cell"], serde_json::json!([10.0, 10.0]));

    fs::remove_file(folder.path().join("c.hdr")).unwrap();
    zip_of(&folder, "none.zip", &[("readme.md", "notes.txt")]);
    for name in ["d.raw", "e.bt", "a.ter"] {
        write(&folder, name, &contents(&folder, name)[..900]);
    }
    for (name, cause) in [
        ("c.flt", ".hdr"),
        ("none.zip", "no heightmap"),
        ("d.raw", "1722 bytes"),
        ("e.bt", "short"),
        ("a.ter", "short"),
    ] {
        assert_mentions(&cuesta(&folder, &format!("inspect {name}"), 1).1, &[name, cause]);
    }
}

#[test]
fn xyz_points_come_in_any_order_and_spelling_but_must_make_a_grid() {
    let folder = folder();
    for text in [
        "10 20 1.5\n12 20 2\n14 20 3\n10 18 4\n12 18 5\n14 18 6\n",
        "\u{feff}Survey of the hill\r\nNorthing;Easting;Height (m)\r\n18;10;4\r\n20;10;1,5\r\n18;12;5\r\n20;12;2\r\n\r\n18;14;6\r\n20;14;3\r\n",
        ",POINT_Y,POINT_X,grid_code\n0,20,10,1.5\n1,20,12,2\n2,20,14,3\n3,18,10,4\n4,18,12,5\n5,18,14,6\n",
        "x y z (cm)\n10 20 150\n12 20 200\n14 20 300\n10 18 400\n12 18 500\n14 18 600\n",
        "14, 18, 6\r10, 20, 1.5\r12, 18, 5\r14, 20, 3\r10, 18, 4\r12, 20, 2",
    ] {
        write(&folder, "a.xyz", text);
        assert_eq!(converted(&folder, "a.xyz").values, [1.5, 2.0, 3.0, 4.0, 5.0, 6.0], "{text}");
    }
    write(&folder, "a.xyz", "0 0 1\n1 0 2\n2 0 3\n0 1 4\n2 1 6\n");
    assert_eq!(inspect(&folder, "a.xyz")["voids"], 1);
    write(&folder, "a.xyz", "x y z\nn/a 0 1\n1 0 2\n0 1 4\n1 1 6\n");
    assert_mentions(&cuesta(&folder, "inspect a.xyz", 1).1, &["line 2"]);
    write(
        &folder,
        "a.xyz",
        (0..99).map(|n| format!("{} {} 5\n", f64::from(n).sin(), f64::from(n * n).cos())).collect::<String>(),
    );
    assert_mentions(&cuesta(&folder, "inspect a.xyz", 1).1, &["regular grid"]);
}

#[test]
fn bmp_webp_and_palettes_keep_their_levels() {
    let (folder, levels) = (folder(), mapped(&marked(41, 21), |metres| ((metres + 150.0) / 3.0).round()));
    for (name, options) in
        [("a.bmp", "-of BMP"), ("b.bmp", "-of BMP -b 1 -b 1 -b 1"), ("c.webp", "-b 1 -b 1 -b 1 -co LOSSLESS=YES")]
    {
        gdal_write(&folder, &levels, name, &format!("-ot Byte {options}"));
        assert_within(&converted(&folder, &format!("{name} --range 0,255")), &levels, 1e-3, name);
    }
    tool(&folder, "gdal_translate -q -co PHOTOMETRIC=PALETTE a.bmp d.tif");
    assert_within(&converted(&folder, "d.tif --range 0,255"), &levels, 1e-3, "a palette");
}

#[test]
fn packed_colours_with_voids_deep_sea_or_japans_packing_are_read_or_questioned() {
    type Pack = fn(f64) -> f64;
    let (terrain_rgb, terrarium, gsi): (Pack, Pack, Pack) =
        (|metres| (metres + 10_000.0) * 10.0, |metres| (metres + 32_768.0) * 256.0, |metres| metres * 100.0);
    let (folder, is_void) = (folder(), |x: usize, y: usize| x < 6 && y < 4);
    let save = |land: &Map, pack: Pack, void: Option<[u8; 4]>| {
        let pixel = |x: u32, y: u32| {
            let [_, red, green, blue] = (pack(land.at(x as usize, y as usize).into()).round() as i32).to_be_bytes();
            image::Rgba(void.filter(|_| is_void(x as usize, y as usize)).unwrap_or([red, green, blue, 255]))
        };
        image::RgbaImage::from_fn(40, 30, pixel).save(folder.path().join("a.png")).unwrap();
    };
    for (base, pack, void, settings) in [
        (500.0, terrain_rgb, Some([0; 4]), ""),
        (500.0, terrain_rgb, Some([0, 0, 0, 255]), ""),
        (2800.0, terrain_rgb, Some([90, 90, 90, 0]), ""),
        (1000.0, terrarium, Some([0, 0, 0, 255]), ""),
        (-4000.0, terrarium, None, ""),
        (2500.0, gsi, None, ""),
        (0.5, gsi, None, ""),
        (800.0, gsi, Some([128, 0, 0, 255]), ""),
        (800.0, gsi, None, " --set channel=gsi"),
        (-4000.0, terrain_rgb, None, " --set channel=terrain_rgb"),
    ] {
        let land = mapped(&marked(40, 30), |metres| metres + base);
        save(&land, pack, void);
        if !settings.is_empty() {
            assert_mentions(&cuesta(&folder, "inspect a.png", 1).1, &["Terrain-RGB", "\"gsi\""]);
        }
        let found = converted(&folder, &format!("a.png{settings}"));
        let mut known = land.points().filter(|&(x, y)| void.is_none() || !is_void(x, y));
        assert!(known.all(|(x, y)| (found.at(x, y) - land.at(x, y)).abs() < 0.01), "{base} {void:?}");
        assert_eq!(inspect(&folder, &format!("a.png{settings}"))["voids"], 24 * u32::from(void.is_some()));
    }
    // A high tile of Japan's looks like Terrain-RGB, and must not decide for a low one.
    for (base, name) in [(800.0, "t_x0_y0.png"), (1200.0, "t_x1_y0.png")] {
        save(&mapped(&marked(40, 30), |metres| metres + base), gsi, None);
        fs::rename(folder.path().join("a.png"), folder.path().join(name)).unwrap();
    }
    assert_mentions(&cuesta(&folder, "inspect t_*.png", 1).1, &["\"gsi\""]);
    save(&Map::from_fn(40, 30, |_, _| 0.0), terrarium, None);
    assert_eq!(inspect(&folder, "a.png")["max"], 0.0);
}

#[test]
fn tiles_are_put_in_the_order_whose_edges_meet() {
    let land = mapped(&marked(97, 65), |metres| metres + 200.0);
    let names: [fn(usize, usize) -> String; 4] = [
        |column, row| format!("t_{column:02}-{:02}", 1 - row),
        |column, row| format!("t_{row}_{column}"),
        |column, row| format!("t_{}_{}", 2 - row, column + 1),
        |column, row| format!("t_x{column}_y{}", 1 - row),
    ];
    for (name, side) in names.into_iter().flat_map(|name| [(name, 33), (name, 32)]) {
        let folder = folder();
        for (column, row) in (0..3).flat_map(|column| [(column, 0), (column, 1)]) {
            let tile = land.window([32 * column as u32, 32 * row as u32], [side; 2]);
            write(&folder, &format!("{}.r16", name(column, row)), words(&tile, u16::to_le_bytes));
        }
        let found = converted(&folder, &format!("t_*.r16 --range 0,65535 --set size={side},{side}"));
        assert!(found == land.window([0; 2], [64 + side, 32 + side]), "{} of {side}", name(2, 0));
    }
}
