//! A sidecar describes the file that it was written for, also after an edit, and no other.

use super::*;

/// Exports land of 90 to 640 m as `name`, with a range of 0 to 900 m.
fn exported_as(folder: &TempDir, name: &str) -> Map {
    let land = mapped(&marked(65, 65), |height| height + 200.0);
    build(folder, &after_import(&land, folder, export("land", name).param("range", (0, 900))));
    land
}

fn other_land() -> Map {
    Map::from_fn(65, 65, |x, y| (2450.0 + 450.0 * (x as f32 / 5.0).cos() * (y as f32 / 4.0).cos()).round())
}

/// Makes a sidecar what version 1 wrote.
fn drop_contents(folder: &TempDir, name: &str) {
    let mut sidecar: Json = serde_json::from_slice(&contents(folder, name)).unwrap();
    sidecar.as_object_mut().unwrap().remove("contents").unwrap();
    write(folder, name, sidecar.to_string());
}

#[test]
fn a_file_with_its_own_metres_keeps_them_when_it_is_saved_over_an_export() {
    let folder = folder();
    let placed = "-a_srs EPSG:32631 -a_ullr 0 650 650 0";
    for is_released in [false, true] {
        for options in [placed, &format!("{placed} -ot UInt16"), &format!("{placed} -ot Int16"), "-ot Float32"] {
            exported_as(&folder, "h.tif");
            if is_released {
                drop_contents(&folder, "out/h.tif.json");
            }
            gdal_write(&folder, &other_land(), "out/h.tif", options);
            assert_within(&converted(&folder, "out/h.tif"), &other_land(), 1e-3, options);
        }
    }
    write(&folder, "out/h.tif.json", r#"{"range": [0, 900]}"#);
    gdal_write(&folder, &other_land(), "out/h.tif", placed);
    assert_within(&converted(&folder, "out/h.tif"), &other_land(), 1e-3, "beside a sidecar written by hand");
}

#[test]
fn other_land_under_the_same_name_reads_as_it_does_under_any() {
    let folder = folder();
    exported_as(&folder, "h.png");
    for name in ["out/h.png", "alone.png"] {
        gdal_write(&folder, &mapped(&other_land(), |height| 20.0 * height), name, "-ot UInt16");
    }
    assert_eq!(converted(&folder, "out/h.png"), converted(&folder, "alone.png"));
    assert_mentions(&inspect(&folder, "out/h.png")["warnings"].to_string(), &["sidecar", "ignored"]);

    exported_as(&folder, "h.r16");
    write(&folder, "out/h.r16", words(&other_land().window([0; 2], [33; 2]), u16::to_le_bytes));
    assert_eq!(inspect(&folder, "out/h.r16")["width"], 33);
}

#[test]
fn a_file_that_was_painted_on_keeps_its_range_and_one_that_was_stretched_is_in_doubt() {
    let folder = folder();
    let land = exported_as(&folder, "h.png");
    let painted = Map::from_fn(65, 65, |x, y| if x > 40 && y < 45 { 880.0 } else { land.at(x, y) });
    gdal_write(&folder, &mapped(&painted, |height| height / 900.0 * 65535.0), "out/h.png", "-ot UInt16");
    assert_within(&converted(&folder, "out/h.png"), &painted, 0.02, "painted");

    let stretched = mapped(&land, |height| (height - land.min()) / (land.max() - land.min()) * 65535.0);
    gdal_write(&folder, &stretched, "out/h.png", "-ot UInt16");
    assert_mentions(&cuesta(&folder, "inspect out/h.png", 1).1, &["sidecar", "`range`"]);
    assert_eq!(inspect(&folder, "out/h.png --range 5,70")["max"], 70.0);
}

#[test]
fn an_export_that_outgrows_its_source_is_not_clipped() {
    let folder = folder();
    let land = exported_as(&folder, "h.png");
    let raised = Node::new("formula").input("a", "in").param("expression", "a + 500.0");
    let nodes =
        [("in", path(&folder, "out/h.png")), ("up", raised), ("out", export("up", "up.png").input("source", "in"))];
    assert_mentions(&build(&folder, &graph([640.0; 2], 65, nodes)).warnings.concat(), &["outgrown"]);
    assert_within(&converted(&folder, "out/up.png"), &mapped(&land, |height| height + 500.0), 0.03, "raised");
}
