//! Files that GDAL writes, in random formats, units and layouts. Cuesta must read what GDAL says they hold.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const SURVEY_FOOT_M: f64 = 1200.0 / 3937.0;

/// A system, a place in it, a cell size, and the metres in its unit of height if it implies one.
const SYSTEMS: [(&str, [f64; 2], f64, Option<f64>); 14] = [
    ("EPSG:32632", [5e5, 5e6], 10.0, None),
    ("EPSG:32719+5773", [3e5, 6e6], 30.0, Some(1.0)),
    ("EPSG:26918+6360", [5e5, 4.5e6], 2.0, Some(SURVEY_FOOT_M)),
    ("EPSG:2263", [1e6, 2e5], 30.0, Some(SURVEY_FOOT_M)),
    ("EPSG:2222+8228", [7e5, 9e5], 10.0, Some(0.3048)),
    ("EPSG:6539+5703", [1e6, 2e5], 3.0, Some(1.0)),
    ("EPSG:27700", [2e5, 7.7e5], 50.0, None),
    ("EPSG:2056", [2.6e6, 1.2e6], 2.0, None),
    ("EPSG:3857", [1e6, 8.4e6], 30.0, None),
    ("EPSG:3395", [-1e6, -6e6], 30.0, None),
    ("EPSG:4326", [-71.5, -44.0], 0.001, None),
    ("EPSG:4269+5703", [-150.0, 63.0], 0.0005, Some(1.0)),
    ("+proj=longlat +R=1737400", [10.0, 30.0], 0.01, None),
    ("+proj=eqc +lat_ts=0 +a=3396190 +b=3396190", [1e5, 2.4e6], 200.0, None),
];

/// A name, GDAL's options, and whether the format keeps a vertical system and a scale.
const FORMATS: [(&str, &str, bool, bool); 12] = [
    ("a.tif", "-co COMPRESS=LZW -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16", true, true),
    ("a.tif", "-co COMPRESS=LERC_DEFLATE", true, true),
    ("a.tif", "-co COMPRESS=LERC -co TILED=YES -co BLOCKXSIZE=32 -co BLOCKYSIZE=16", true, true),
    ("a.tif", "-co COMPRESS=ZSTD -co PREDICTOR=2 -co ENDIANNESS=BIG -co BIGTIFF=YES", true, true),
    ("a.tif", "-co PROFILE=BASELINE", true, true),
    ("a.tif", "-co PROFILE=GeoTIFF -mo AREA_OR_POINT=Point", true, true),
    ("a.tif", "-of COG", true, true),
    ("a.asc", "-of AAIGrid", false, true),
    ("a.bil", "-of EHdr", false, true),
    ("a.dat", "-of ENVI", false, true),
    ("a.bil", "-of ENVI -co INTERLEAVE=BIP -b 1 -b 1", false, true),
    ("a.bt", "-of BT", false, false),
];

/// The metres between neighbouring samples in the middle of a file, from GDAL's places for them in space.
fn cell_by_gdal(folder: &TempDir, name: &str, system: &str, middle: [f64; 2]) -> [f64; 2] {
    let body = system.split(' ').filter(|word| ["+R=", "+a=", "+b="].iter().any(|mark| word.starts_with(mark)));
    let body = Some(body.collect::<Vec<_>>().join(" ")).filter(|body| !body.is_empty());
    let space = format!("+proj=geocent {}", body.unwrap_or("+datum=WGS84".to_owned()));
    let [x, y] = middle;
    let mut command = assert_cmd::Command::new("gdaltransform");
    command.current_dir(folder).args(["-t_srs", &space, name]);
    let output = command.write_stdin(format!("{x} {y}\n{} {y}\n{x} {}\n", x + 1.0, y + 1.0)).assert().success();
    let numbers: Vec<f64> = String::from_utf8_lossy(&output.get_output().stdout)
        .split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect();
    [3, 6].map(|other| (0..3).map(|axis| (numbers[other + axis] - numbers[axis]).powi(2)).sum::<f64>().sqrt())
}

proptest! {
    #![proptest_config(Config { cases: quick_or_full(5, 40), rng_seed: RngSeed::Fixed(19), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn heights_voids_cells_and_corners_agree_with_gdal_going_in_and_coming_out(
        (system, [west, north], cell, implied_unit) in select(&SYSTEMS[..]),
        (name, options, keeps_vertical, keeps_scale) in select(&FORMATS[..]),
        number_type in select(&["Int16", "Int32", "Float32"][..]),
        (scale, offset) in select(&[(1.0, 0.0), (0.1, 500.0), (-0.5, 3000.0), (2.0, 0.0)][..]),
        (width, height) in (20..70usize, 20..50usize),
    ) {
        let folder = folder();
        let is_void = |x: usize, y: usize| (5..9).contains(&x) && (3..6).contains(&y);
        let land = marked(width, height);
        gdal_write(&folder, &Map::from_fn(width, height, |x, y| if is_void(x, y) { -32768.0 } else { land.at(x, y) }), "plain.tif", "-a_nodata -32768");
        let (scale, offset) = if keeps_scale { (scale, offset) } else { (1.0, 0.0) };
        // A format with no vertical system gets none, but for `.bt`, which always says that it holds metres.
        let (system, implied_unit) = match system.rsplit_once('+').filter(|_| !keeps_vertical && system.starts_with("EPSG")) {
            Some(("EPSG:2222", _)) => ("EPSG:2222", Some(0.3048)),
            Some(("EPSG:6539", _)) => ("EPSG:6539", Some(SURVEY_FOOT_M)),
            Some((horizontal, _)) => (horizontal, None),
            None => (system, implied_unit),
        };
        let unit_m = implied_unit.filter(|_| name != "a.bt").unwrap_or(1.0);
        let (east, south) = (west + cell * width as f64, north - cell * height as f64);
        let line = format!("-q {options} -ot {number_type} -a_scale {scale} -a_offset {offset} -a_ullr {west} {north} {east} {south} plain.tif {name}");
        Command::new("gdal_translate").current_dir(&folder).args(["-a_srs", system]).args(line.split(' ')).assert().success();

        let (facts, stored) = (inspect(&folder, name), gdal_read(&folder, &format!("-unscale {name}")).remove(0));
        prop_assert_eq!(&facts["voids"], 12);
        let by_gdal = cell_by_gdal(&folder, name, system, [width as f64 / 2.0, height as f64 / 2.0]);
        prop_assert!((0..2).all(|axis| (number(&facts["cell"][axis]) / by_gdal[axis] - 1.0).abs() < 1e-3), "{facts} {by_gdal:?}");
        cuesta(&folder, &format!("convert {name} out.tif"), 0);
        let written = gdal_read(&folder, "out.tif").remove(0);
        let mut known = land.points().filter(|&(x, y)| !is_void(x, y));
        prop_assert!(known.all(|(x, y)| (f64::from(written.at(x, y)) - f64::from(stored.at(x, y)) * unit_m).abs() < 1e-3), "{facts}");

        let [before, after] = [name, "out.tif"].map(|name| gdal_info(&folder, name));
        let moved = |index: usize| (number(&before["geoTransform"][index]) - number(&after["geoTransform"][index])).abs();
        prop_assert!((0..6).all(|index| moved(index) < 1e-6 * cell), "{before} {after}");
        let again = cell_by_gdal(&folder, "out.tif", system, [width as f64 / 2.0, height as f64 / 2.0]);
        prop_assert!((0..2).all(|axis| (again[axis] / by_gdal[axis] - 1.0).abs() < 1e-4), "{after}");
        prop_assert!(["", "m", "metre"].contains(&after["bands"][0]["unit"].as_str().unwrap_or_default()), "{after}");
        fs::remove_file(folder.path().join("out.tif.json")).unwrap();
        prop_assert_eq!(converted(&folder, "out.tif"), written);
    }
}
