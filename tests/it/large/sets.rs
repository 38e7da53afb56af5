//! A folder of tiles always holds those of one build, and loses nothing that a user made.

use std::fs;
use std::process::Stdio;

use super::*;

const TILED: &str = "build g.ron --tiles 3x2";

/// Writes `g.ron`, which exports one noise twice. Also returns its tiles for each seed, built outside `out`.
fn project<const N: usize>(seeds: [u32; N]) -> (TempDir, [BTreeMap<String, Vec<u8>>; N]) {
    let folder = folder();
    write(
        &folder,
        "g.ron",
        small_blocks(&[LAND, &export("h", "land", "h.r16"), &export("m", "land", "m.r32")].concat()),
    );
    let sets = seeds.map(|seed| {
        cuesta(&folder, &format!("{TILED} --seed {seed} --out {seed}"), 0);
        visible_files(&folder.path().join(seed.to_string()))
    });
    (folder, sets)
}

fn out(folder: &TempDir) -> BTreeMap<String, Vec<u8>> {
    visible_files(&folder.path().join("out"))
}

fn start(folder: &TempDir, seed: usize) -> std::process::Child {
    let line = format!("{TILED} --seed {seed}");
    program(folder).args(line.split(' ')).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn bytes_below(folder: &Path) -> u64 {
    let size =
        |path: std::path::PathBuf| if path.is_dir() { bytes_below(&path) } else { path.metadata().unwrap().len() };
    fs::read_dir(folder).unwrap().map(|entry| size(entry.unwrap().path())).sum()
}

#[test]
fn a_finished_set_stays_until_the_last_worker_of_its_successor_is_done() {
    let (folder, [first, second]) = project([1, 2]);
    cuesta(&folder, &format!("{TILED} --seed 1"), 0);
    cuesta(&folder, &format!("{TILED} --seed 3 --tile 0,0"), 0);
    for tile in ["0,0", "2,1", "1,0", "2,0", "0,1"] {
        let (printed, told) = cuesta(&folder, &format!("{TILED} --seed 2 --tile {tile}"), 0);
        assert_mentions(&told, &["wait"]);
        assert!(
            out(&folder) == first && printed.lines().filter(|file| folder.path().join(file).is_file()).count() == 4
        );
    }
    cuesta(&folder, &format!("{TILED} --seed 2 --tile 1,1"), 0);
    assert!(out(&folder) == second);
    // Neither the old set nor the abandoned tile of seed 3 is kept.
    let hidden = |out: &str| bytes_below(&folder.path().join(out).join(".tiles"));
    assert!(hidden("out") < hidden("2") + 500);
}

#[cfg(unix)]
#[test]
fn a_finished_set_stays_through_a_full_disk() {
    let (folder, [first]) = project([1]);
    cuesta(&folder, &format!("{TILED} --seed 1"), 0);
    // No file may pass eight blocks of 512 bytes, which is enough for a tile of `h` but not of `m`.
    let line = format!("trap '' XFSZ; ulimit -f 8; MESA_SHADER_CACHE_DISABLE=true $CUESTA {TILED} --seed 2 --no-cache");
    assert!(!shell(&folder, &line).output().unwrap().status.success());
    assert!(out(&folder) == first);
}

#[test]
fn kills_and_rival_builds_never_mix_two_sets() {
    let (folder, sets) = project([0, 1]);
    let started = std::time::Instant::now();
    cuesta(&folder, TILED, 0);
    let (whole, mut present) = (started.elapsed(), 0);
    for turn in 0..quick_or_full(5, 100) {
        let mut build = start(&folder, 1 - present);
        std::thread::sleep(whole.mul_f64(1.3 * scattered_fraction(turn)));
        build.kill().and_then(|()| build.wait()).unwrap();
        let found = out(&folder);
        let is_part_of = |set: &BTreeMap<_, _>| found.iter().all(|(name, bytes)| set[name] == *bytes);
        present = sets.iter().position(is_part_of).expect("the tiles are of one build");
        // A kill among the last renames leaves no manifest, and the next run finishes them.
        if found != sets[present] {
            cuesta(&folder, &format!("{TILED} --seed {present}"), 0);
            assert!(out(&folder) == sets[present]);
        }
    }
    for _ in 0..quick_or_full(1, 4) {
        fs::remove_dir_all(folder.path().join("out")).unwrap();
        assert!([0, 1].map(|seed| start(&folder, seed)).iter_mut().all(|build| build.wait().unwrap().success()));
        assert!(sets.contains(&out(&folder)));
    }
}

#[test]
fn an_edited_tile_outlasts_an_unchanged_rebuild_and_is_set_aside_by_a_changed_one() {
    let (folder, [mut first, second]) = project([1, 2]);
    cuesta(&folder, &format!("{TILED} --seed 1"), 0);
    first.get_mut("h_x1_y1.r16").unwrap()[..40].fill(9);
    write(&folder, "out/h_x1_y1.r16", &first["h_x1_y1.r16"]);
    assert_mentions(&cuesta(&folder, &format!("{TILED} --seed 1"), 0).1, &["h_x1_y1.r16 has been edited", "12 of 12"]);
    assert!(out(&folder) == first);

    // What is missing or cut short is built again, around the edit.
    fs::remove_file(folder.path().join("out/h_x1_y1.r16.json")).unwrap();
    write(&folder, "out/m_x0_y0.r32", &first["m_x0_y0.r32"][..1000]);
    assert_mentions(&cuesta(&folder, &format!("{TILED} --seed 1"), 0).1, &["10 of 12"]);
    assert!(out(&folder) == first);

    assert_mentions(&cuesta(&folder, &format!("{TILED} --seed 2"), 0).1, &["replaced_tiles/h_x1_y1.r16"]);
    assert!(out(&folder) == second);
    for name in ["h_x1_y1.r16", "h_x1_y1.r16.json"] {
        assert!(contents(&folder, &format!("out/replaced_tiles/{name}")) == first[name]);
    }
}

#[test]
fn tiles_of_a_larger_set_never_join_a_smaller_one() {
    let (folder, [small]) = project([0]);
    for forgotten in [false, true] {
        cuesta(&folder, "build g.ron --tiles 4x4", 0);
        write(&folder, "out/h_x3_y3.r16", "edited");
        if forgotten {
            fs::remove_dir_all(folder.path().join("out/.tiles")).unwrap();
        }
        cuesta(&folder, TILED, 0);
        assert!(out(&folder) == small);
    }
    cuesta(&folder, "convert out/h_*.r16 alone.r32", 0);
    write(&folder, "out/h_x3_y0.r16", &small["h_x2_y0.r16"]);
    assert_mentions(&cuesta(&folder, "convert out/h_*.r16 joined.r32", 0).1, &["left out", "h_x3_y0.r16"]);
    assert!(contents(&folder, "joined.r32") == contents(&folder, "alone.r32"));
}

#[test]
fn tiles_of_unequal_sizes_import_as_the_whole_with_their_manifest_or_without() {
    let (folder, []) = project([]);
    cuesta(&folder, "build g.ron --resolution 129 --only m --out whole", 0);
    for tiles in ["3x3", "5x7"] {
        cuesta(&folder, &format!("build g.ron --resolution 129 --only m --tiles {tiles}"), 0);
        for _ in 0..2 {
            cuesta(&folder, "convert out/m_*.r32 joined.r32", 0);
            assert!(contents(&folder, "joined.r32") == contents(&folder, "whole/m.r32"), "{tiles}");
            let _ = fs::remove_file(folder.path().join("out/m.r32.tiles.json"));
        }
    }
}

#[test]
fn a_narrow_peak_above_4097_is_not_clipped_whole_in_tiles_or_on_a_farm() {
    let folder = folder();
    // The peak lies between the samples of every coarser level.
    let peak =
        r#""land": (kind: "formula", params: {"expression": "100.0 + 490.0 * max(1.0 - abs(x - 1001.0), 0.0)"}),"#;
    let text = graph_text(&[peak, &export("h", "land", "h.r16")].concat());
    write(&folder, "g.ron", text.replace("(1000, 1000), resolution: 33", "(8192, 2), resolution: 8193"));
    for (options, sidecar) in
        [("", "h"), (" --tiles 2x1", "h_x0_y0"), (" --tiles 3x1 --tile 0,0 --out farm", "../farm/h_x0_y0")]
    {
        let told = cuesta(&folder, &format!("build g.ron{options}"), 0).1;
        assert!(!told.contains("clipped"), "{told}");
        assert_eq!(json(&folder, &format!("out/{sidecar}.r16.json"))["range"], serde_json::json!([100.0, 590.0]));
    }
    assert_eq!(contents(&folder, "out/h.r16")[2 * (4096 + 1000)..][..6], [0, 0, 255, 255, 0, 0]);
}

#[test]
fn weights_in_a_folder_each_get_their_manifest() {
    let folder = folder();
    let layers = r#""layers": (kind: "weights", inputs: {"rock": "land"}, params: {"layers": ["rock", "grass"]}),"#;
    write(&folder, "g.ron", graph_text(&[LAND, layers, &export("w", "layers", "maps/{layer}/w.png")].concat()));
    cuesta(&folder, "build g.ron --tiles 2x1", 0);
    assert_eq!(json(&folder, "out/maps/layers_w.png.tiles.json")["tiles"][1]["files"][2], "grass/w_x1_y0.png");
}

#[test]
fn an_edited_tile_imports_at_the_height_of_its_set_and_outlasts_a_lost_record() {
    let (folder, []) = project([]);
    cuesta(&folder, TILED, 0);
    let levelled = [0, 128].repeat(contents(&folder, "out/h_x1_y0.r16").len() / 2);
    write(&folder, "out/h_x1_y0.r16", &levelled);
    cuesta(&folder, "convert out/h_*.r16 joined.r32", 0);
    let range = json(&folder, "out/h.r16.tiles.json")["range"].clone();
    let middle = (range[0].as_f64().unwrap() + range[1].as_f64().unwrap()) / 2.0;
    assert!((f64::from(floats(&contents(&folder, "joined.r32"))[10 * 97 + 48]) - middle).abs() < 0.01);

    fs::remove_dir_all(folder.path().join("out/.tiles")).unwrap();
    cuesta(&folder, &format!("{TILED} --seed 4"), 0);
    let aside = visible_files(&folder.path().join("out/replaced_tiles"));
    assert!(aside.keys().eq(["h_x1_y0.r16", "h_x1_y0.r16.json"]) && aside["h_x1_y0.r16"] == levelled);
}

#[test]
fn a_worker_with_nothing_to_build_ends_well_and_jobs_need_no_unused_file() {
    let (folder, []) = project([]);
    Map::from_fn(9, 9, |x, y| (x * y) as f32).import(&folder, "a");
    write(&folder, "cut.png", "no picture");
    let nodes = r#""in": (kind: "import", params: {"path": "a.r32"}), "unused": (kind: "import", params: {"path": "cut.png"}),
        "out": (kind: "export", inputs: {"field": "in", "source": "in"}, params: {"path": "h.r32"}),"#;
    write(&folder, "g.ron", graph_text(nodes));
    assert_eq!(cuesta(&folder, "build g.ron --tiles 2x2 --tile 1,1", 0).0, "");
    assert_eq!(cuesta(&folder, "jobs g.ron --tiles 2x2", 0).0.lines().count(), 4);
}

#[test]
fn an_engines_tiles_and_its_whole_land_in_one_folder_both_keep_their_numbers() {
    let folder = folder();
    write(
        &folder,
        "g.ron",
        graph_text(&[LAND, r#""it": (kind: "export_unity", inputs: {"height": "land"}),"#].concat()),
    );
    let [whole, tiles, _] = ["", " --tiles 2x2", " --seed 2"].map(|options| {
        cuesta(&folder, &format!("build g.ron{options}"), 0);
        contents(&folder, "out/unity/settings.txt")
    });
    assert!(contents(&folder, "out/unity/replaced_tiles/settings.txt") == whole);
    assert!(contents(&folder, "out/unity/settings_tiles.txt") == tiles);
}
