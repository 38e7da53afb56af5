//! Builds that are killed, damaged or shared among processes.

use std::fs;
use std::process::Stdio;
use std::sync::OnceLock;

use assert_cmd::prelude::*;

use super::*;
use crate::adapters::any_adapter;

/// Writes `g.ron`, and returns the files that a single process builds from it in 3 × 2 tiles.
fn expected(folder: &TempDir) -> BTreeMap<String, Vec<u8>> {
    static TILES: OnceLock<BTreeMap<String, Vec<u8>>> = OnceLock::new();
    two_exports(folder);
    let build = || {
        cuesta(folder, "build g.ron --tiles 3x2 --no-cache --out expected", 0);
        visible_files(&folder.path().join("expected"))
    };
    TILES.get_or_init(build).clone()
}

#[test]
fn gnu_parallel_builds_the_same_tiles_and_no_level_twice() {
    let folder = folder();
    let expected = expected(&folder);
    let jobs = cuesta(&folder, &format!("jobs g.ron --tiles 3x2 -- {}", any_adapter()), 0).0;
    let reported = jobs.lines().rev().zip(0..).map(|(job, number)| format!("{job} --report r{number}.json\n"));
    write(&folder, "jobs.txt", reported.collect::<String>());
    shell(&folder, "parallel --jobs 3 < jobs.txt").assert().success();
    assert!(visible_files(&folder.path().join("out")) == expected);
    let rows = (0..6).flat_map(|number| json(&folder, &format!("r{number}.json"))["nodes"].as_array().unwrap().clone());
    let coarse = rows.filter(|row| row["name"] == "slid" && row["resolution"] == 65 && row["status"] == "ran");
    assert_eq!(coarse.count(), 1);

    let seeds = format!("$CUESTA jobs g.ron --seeds 4..5 --out seeds -- --only h {} | parallel", any_adapter());
    shell(&folder, &seeds).assert().success();
    cuesta(&folder, "build g.ron --seed 5 --only h --out five", 0);
    assert!(visible_files(&folder.path().join("seeds/seed_5")) == visible_files(&folder.path().join("five")));
}

#[test]
fn the_slurm_script_prepares_and_then_submits_a_task_for_each_tile() {
    let folder = folder();
    let expected = expected(&folder);
    // This sbatch notes its arguments, and runs the script at once for each task.
    let sbatch = r#"sbatch() {
        echo "$*" >> submitted; cat > script; last=$(echo "$*" | sed -n 's/.*--array=0-\([0-9]*\).*/\1/p')
        for task in $(seq 0 "${last:-0}"); do SLURM_ARRAY_TASK_ID=$task sh script >&2; done; echo '17;cluster'
    }"#;
    let script = cuesta(&folder, &format!("jobs g.ron --tiles 3x2 --slurm -- {}", any_adapter()), 0).0;
    write(&folder, "submit.sh", [sbatch, &script].join("\n"));
    shell(&folder, "sh submit.sh --gres=gpu:1").assert().success();
    assert!(visible_files(&folder.path().join("out")) == expected);
    let submitted = String::from_utf8(contents(&folder, "submitted")).unwrap();
    assert_mentions(submitted.lines().nth(1).unwrap(), &["--array=0-5", "afterok:17 ", "--gres=gpu:1"]);
}

#[test]
fn a_worker_stops_on_another_adapter_and_is_not_misled_by_a_damaged_cache() {
    let folder = folder();
    let expected = expected(&folder);
    let worker = "build g.ron --tiles 3x2 --cache shared";
    cuesta(&folder, &format!("{worker} --prepare"), 0);
    assert!(visible_files(&folder.path().join("out")).is_empty());
    cuesta(&folder, &format!("{worker} --tile 0,0 --report r.json"), 0);
    let rows = json(&folder, "r.json")["nodes"].as_array().unwrap().clone();
    assert!(
        rows.iter()
            .all(|row| row["name"] != "slid" || row["resolution"].as_u64() > Some(65) || row["status"] == "cached")
    );

    let cached = visible_files(&folder.path().join("shared"));
    for (name, bytes) in cached.iter().filter(|(name, _)| name.ends_with(".field")) {
        write(&folder, &format!("shared/{name}"), [&bytes[..bytes.len() - 9], &[7; 9]].concat());
    }
    cuesta(&folder, &format!("{worker} --tile 1,0"), 0);
    let built = visible_files(&folder.path().join("out"));
    assert!(built.len() == 8 && built.iter().all(|(name, bytes)| expected[name] == *bytes));

    write(
        &folder,
        &format!("shared/{}", cached.keys().find(|name| name.ends_with(".farm")).unwrap()),
        "Another GPU, driver 1",
    );
    assert_mentions(
        &cuesta(&folder, &format!("{worker} --tile 2,0"), 1).1,
        &["prepared on Another GPU, driver 1", "--prepare"],
    );
    assert!(visible_files(&folder.path().join("out")) == built);
}

#[test]
fn a_killed_build_leaves_only_right_tiles_and_resumes_with_the_rest() {
    let folder = folder();
    let (expected, out) = (expected(&folder), folder.path().join("out"));
    let line = "build g.ron --tiles 3x2 --no-cache";
    let mut build = program(&folder).args(line.split(' ')).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !out.join(".tiles/h.r16.tiles.json/x0_y0").exists() && build.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    build.kill().and_then(|()| build.wait()).unwrap();
    assert!(visible_files(&out).iter().all(|(name, bytes)| expected[name] == *bytes));

    let written = |name: &str| fs::metadata(out.join(name)).unwrap().modified().unwrap();
    let first = written("h_x0_y0.r16");
    assert_mentions(&cuesta(&folder, line, 0).1, &["finished already"]);
    assert!(visible_files(&out) == expected && written("h_x0_y0.r16") == first);

    write(&folder, "out/m_x1_y1.r32", "");
    assert_mentions(&cuesta(&folder, line, 0).1, &["11 of 12"]);
    assert!(visible_files(&out) == expected);

    // A set that was never finished makes way at once.
    cuesta(&folder, "build g.ron --tiles 2x1 --tile 0,0 --seed 7 --out trial", 0);
    cuesta(&folder, "build g.ron --tiles 2x1 --tile 1,0 --seed 8 --out trial", 0);
    let out = folder.path().join("trial");
    assert!(visible_files(&out).keys().eq(["h_x1_y0.r16", "h_x1_y0.r16.json", "m_x1_y0.r32", "m_x1_y0.r32.json"]));
}

#[test]
fn a_full_disk_leaves_no_tile_that_is_cut_short() {
    let folder = folder();
    let expected = expected(&folder);
    // No file may pass eight blocks of 512 bytes, which is enough for a tile of `h` but not of `m`.
    let full = shell(
        &folder,
        "trap '' XFSZ; ulimit -f 8; MESA_SHADER_CACHE_DISABLE=true $CUESTA build g.ron --tiles 3x2 --no-cache",
    )
    .assert()
    .code(1);
    assert_mentions(&String::from_utf8_lossy(&full.get_output().stderr), &["m_x", "cannot write it"]);
    let left = visible_files(&folder.path().join("out"));
    assert!(left.iter().all(|(name, bytes)| name.starts_with('h') && expected[name] == *bytes));
    cuesta(&folder, "build g.ron --tiles 3x2 --no-cache", 0);
    assert!(visible_files(&folder.path().join("out")) == expected);
}

#[test]
fn clearing_up_spares_what_the_graph_reads_and_what_another_build_is_writing() {
    let folder = folder();
    write(&folder, "g.ron", graph_text(&[LAND, &export("h", "land", "h.png")].concat()));
    cuesta(&folder, "build g.ron --tiles 3x1", 0);
    let [abandoned, in_use] = ["out/.cuesta-1.tmp", "out/.cuesta-2.tmp"].map(|name| write(&folder, name, "half"));
    let writer = fs::File::open(&in_use).unwrap();
    writer.lock().unwrap();
    let import = r#""land": (kind: "import", params: {"path": "out/h_x2_y0.png"}),"#;
    write(&folder, "g.ron", graph_text(&[import, &export("h", "land", "h.png")].concat()));
    cuesta(&folder, "build g.ron --tiles 2x1", 0);
    assert!(folder.path().join("out/h_x2_y0.png").exists() && in_use.exists() && !abandoned.exists());

    for name in ["h_x1_y0.png", "h.png.tiles.json"] {
        fs::remove_file(folder.path().join("out").join(name)).unwrap();
    }
    cuesta(&folder, "build g.ron --tiles 2x1 --tile 0,0", 0);
    assert!(!folder.path().join("out/h.png.tiles.json").exists());
}

#[test]
fn a_worker_reports_the_ledger_of_a_prepared_level() {
    let folder = folder();
    two_exports(&folder);
    let ledger = |options: &str| {
        cuesta(&folder, &format!("build g.ron --tiles 3x2 --report r.json {options}"), 0);
        let rows = json(&folder, "r.json")["nodes"].as_array().unwrap().clone();
        rows.iter().find(|row| row["name"] == "slid" && row["resolution"] == 65).unwrap()["ledger"].clone()
    };
    let alone = ledger("--no-cache --out alone");
    cuesta(&folder, "build g.ron --tiles 3x2 --cache shared --prepare", 0);
    assert!(alone.is_object());
    assert_eq!(ledger("--cache shared --tile 0,0"), alone);
}
