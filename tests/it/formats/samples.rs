//! Real files, against the figures that GDAL, Pillow and OpenEXR gave for them.

use super::*;

fn in_samples(arguments: &str) -> String {
    sample(arguments).to_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs CUESTA_SAMPLES"]
fn every_real_file_reads_to_its_listed_values() {
    let folder = folder();
    // The name, the columns and rows, the least, greatest and mean value, the voids, and the cell in metres.
    let table = "
        real/N42E001.hgt.zip 1201 1201 349 3100 1372.52 7652 68.5 92.6
        real/N44W072.hgt 1201 1201 115 1908 530.267 0 66.3 92.6
        real/N55W003.hgt.zip 1201 1201 -22 816 213.393 0 52.7 92.8
        saved/dx10_R16_UNORM.dds 129 66 0 65535 26236.6 0
        saved/dx10_R32_FLOAT.dds 129 66 0 1 0.33478 0
        saved/dx9_L16.dds 129 66 0 65535 26236.6 0
        saved/dx9_R32F.dds 129 66 0 1 0.33478 0
        saved/f32_degrees_129.tif 129 129 65.3583 318.441 166.421 0 24.4 30.8
        saved/float_Y_terrain3d.exr 256 256 0 1.00487 0.163743 0
        saved/grey16_unityerosion_513.png 513 513 12893 61542 35029.9 0
        saved/grey8_gama_azgaar.png 500 263 0 255 46.8592 0
        saved/palette8_uplift.png 1201 1201 0 245 33.395 0
        saved/rgb8_raylib.png 128 128 0 255 79.5944 0
        saved/rgba8_schott.png 256 256 0 250 53.3097 0
        saved/sketch_two_hills.jpg 250 200 0 255 201.709 0
        saved/terrarium.png 256 256 715.168 2488.95 1478.97 0
        saved/west_bijou_gully.asc 43 89 1680.78 1725.43 1708.48 2739 3 3";
    for (name, figures) in table.trim().lines().filter_map(|line| line.trim().split_once(' ')) {
        let facts =
            inspect(&folder, &(in_samples(name) + if name.contains("palette") { " --set channel=red" } else { "" }));
        let found = ["width", "height", "min", "max", "mean", "voids"]
            .map(|fact| &facts[fact])
            .into_iter()
            .chain([&facts["cell"][0], &facts["cell"][1]]);
        // Cells are listed to a tenth, and JPEG decoders round differently.
        let slack = |index: usize| if index >= 6 || name.ends_with("jpg") { 2e-3 } else { 1e-5 };
        for (index, (listed, found)) in
            figures.split(' ').map(|figure| figure.parse::<f64>().unwrap()).zip(found).enumerate()
        {
            assert!((number(found) - listed).abs() <= slack(index) * listed.abs(), "{name}: {listed} in {facts}");
        }
    }
    // Its listed mean counts each void as -32768.
    let facts = inspect(&folder, &in_samples("saved/f32_undeclared_voids.tif"));
    let (voids, mean) = (number(&facts["voids"]), number(&facts["mean"]));
    assert!(((mean * (1089.0 - voids) - 32768.0 * voids) / 1089.0 + 8476.81).abs() < 0.01 && facts["max"] == 1909.0);
    for name in ["cone", "hills", "mountain"].map(|name| format!("{name}_513.r32")) {
        assert!(converted(&folder, &in_samples(&name)).values == floats(&fs::read(sample(&name)).unwrap()));
    }
}

#[test]
#[ignore = "needs CUESTA_SAMPLES"]
fn one_land_saved_in_many_ways_is_one_land() {
    let folder = folder();
    let bytes = fs::read(sample("one_truth/truth_193x129.r16")).unwrap();
    let truth = Map {
        width: 193,
        height: 129,
        values: bytes.as_chunks().0.iter().map(|word| u16::from_le_bytes(*word).into()).collect(),
    };
    write(&folder, "nameless.raw", bytes);
    assert_eq!(converted(&folder, "nameless.raw --range 0,65535"), truth);
    for file in fs::read_dir(sample("one_truth")).unwrap().map(|entry| entry.unwrap().path().display().to_string()) {
        let range = if file.ends_with("png") || file.ends_with("r16") { " --range 0,65535" } else { "" };
        assert!(converted(&folder, &format!("{file}{range}")) == truth, "{file}");
    }
    let [little, big, eight] = ["little_endian", "big_endian", "eight_bit"]
        .map(|name| converted(&folder, &in_samples(&format!("saved/{name}_129.raw"))));
    let shares = |map: &Map| {
        mapped(map, {
            let (low, high) = (map.min(), map.max());
            move |value| (value - low) / (high - low)
        })
    };
    assert!(little == big && little.width == 129);
    assert_within(&shares(&eight), &shares(&little), 0.01, "8 bits");
}

#[test]
#[ignore = "needs CUESTA_SAMPLES"]
fn files_of_awkward_kinds_read_to_their_listed_values() {
    let folder = folder();
    // The name, and each fact with its value.
    let table = "
        d_feet.tif min 30.58 max 158.50
        d_survey_foot.tif min 30.58 max 158.50
        d_state_plane.tif min 30.58 max 158.50 east 3.048
        d_metres_across_feet_up.asc east 10 min 304.8
        d_zunits_feet.asc min 304.8
        d_units_feet.asc east 9.144
        d_compound_degrees.asc east 15.5 north 30.9
        d_scale_in_tiepoint.tif min 1000
        d_scale_in_aux.tif min 1000
        d_band_2_scaled.tif min 1000
        d_band_2_in_feet.tif min 1000
        d_negative_scale.tif max 2500
        e_terrain_rgb_alpha.png voids 384 max 520
        e_terrain_rgb_nodata.tif voids 384 max 520
        e_terrarium_black_holes.png voids 16 min 1000 max 1415.7
        e_terrarium_deep_sea.png min -4000 max -3584.3
        f_signed.raw min -99 max 320
        g.bmp min 45 max 236
        g_palette.tif min 45 max 236
        g.xyz min 100.32 max 520 width 64
        g_asc.zip min 100.32 max 520 east 10
        g_envi.bil min 100.32 max 520 east 10
        g_float.flt min 100.32 max 520 east 10
        g_lerc.tif min 100.32 max 520
        g_terrarium.webp min 100.32 max 520
        g_lzw_tiles.tif min 390 max 717
        h_part_*.raw width 65 height 65
        h_dateline_*.tif width 64 height 32
        j_internal_mask.tif voids 16
        j_moon.tif east 236.9
        j_world_mercator_60n.tif east 15.05
        j_google_mercator_60n.tif east 15.04
        j_degrees_no_crs.tif east 15.5 north 30.9";
    for (name, figures) in table.trim().lines().filter_map(|line| line.trim().split_once(' ')) {
        let mut facts = inspect(&folder, &in_samples(&format!("misread/{name}")));
        (facts["east"], facts["north"]) = (facts["cell"][0].clone(), facts["cell"][1].clone());
        for [fact, listed] in figures.split(' ').collect::<Vec<_>>().as_chunks().0 {
            let (found, listed) = (number(&facts[fact]), listed.parse::<f64>().unwrap());
            assert!((found - listed).abs() <= 2e-3 * listed.abs(), "{name}: {fact} in {facts}");
        }
    }
}
