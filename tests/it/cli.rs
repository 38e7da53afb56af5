//! The program, as a user runs it.

use std::fs;

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::support::*;

const GRAPH: &str = r#"Graph(
    version: 1,
    world: (size: (2000.0, 2000.0), resolution: 33, seed: 7),
    parameters: {"peak": (default: 900.0, range: (200.0, 4000.0), help: "Summit height, m")},
    nodes: {
        "land": (kind: "noise", params: {"height": "$peak", "wavelength": 900}),
        "rain": (kind: "droplets", inputs: {"height": "land"}, params: {"count": 2000}),
        "out": (kind: "export", inputs: {"field": "rain"}, params: {"path": "height.r32"}),
        "wet": (kind: "export", inputs: {"field": "rain.paths"}, params: {"path": "paths$$.png"}),
    },
)"#;

fn project() -> TempDir {
    let folder = folder();
    write(&folder, "g.ron", GRAPH);
    folder
}

/// Runs the program, checks its exit code, and returns its stdout and stderr.
fn run(folder: &TempDir, args: &str, code: i32) -> (String, String) {
    let assert = program(folder).args(args.split(' ')).assert().code(code);
    let [stdout, stderr] = [&assert.get_output().stdout, &assert.get_output().stderr]
        .map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    assert!(!stderr.contains("panicked"), "{stderr}");
    (stdout, stderr)
}

fn heights(folder: &TempDir) -> Vec<u8> {
    fs::read(folder.path().join("out/height.r32")).unwrap()
}

fn listing(folder: &TempDir, name: &str) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder.path().join(name))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn a_build_writes_its_files_and_report_and_then_comes_from_the_cache() {
    let folder = project();
    let build = |status: &str| {
        let (stdout, _) = run(&folder, "build g.ron --cache c --report out/r.json", 0);
        let report: Json = serde_json::from_slice(&fs::read(folder.path().join("out/r.json")).unwrap()).unwrap();
        assert_eq!(stdout.lines().collect::<Vec<_>>(), *report["files"].as_array().unwrap());
        assert!(
            report["adapter"].is_string()
                && report["seconds"].as_f64() > Some(0.0)
                && report["peak_gpu_bytes"].as_u64() > Some(4000)
        );
        let rows = report["nodes"].as_array().unwrap();
        assert_eq!(rows.iter().map(|row| &row["name"]).collect::<Vec<_>>(), ["land", "rain", "out", "wet"]);
        assert!(rows.iter().all(|row| row["status"] == status
            && row["resolution"] == 33
            && row["gpu_ms"].is_number()
            && row["kind"].is_string()));
        assert!(rows[1]["ledger"]["before"].as_i64() > Some(0));
        heights(&folder)
    };
    assert_eq!(build("ran"), build("cached"));
    assert_eq!(listing(&folder, "out"), ["height.r32", "height.r32.json", "paths$.png", "paths$.png.json", "r.json"]);
}

#[test]
fn options_change_the_build() {
    let folder = project();
    let built = |options: &str| {
        run(&folder, &format!("build g.ron --no-cache --only out {options}"), 0);
        heights(&folder)
    };
    let plain = built("--seed 7");
    assert!(!folder.path().join("user-cache/cuesta").exists());
    assert_eq!(listing(&folder, "out"), ["height.r32", "height.r32.json"]);
    assert_eq!(built("--set peak=900 --memory 1M"), plain);
    assert_eq!(built("--set peak=500"), built("--set land.height=500"));
    assert_eq!(built("--set land.offset=(5,-6)"), built("--set land.offset=5,-6"));
    for options in ["--seed 8", "--set peak=500", "--set land.fractal=ridged"] {
        assert_ne!(built(options), plain, "{options}");
    }
    assert_eq!(built("--resolution 20").len(), 20 * 20 * 4);
}

#[test]
fn import_paths_start_at_the_graph_but_set_ones_at_the_working_directory() {
    let folder = folder();
    let nodes = r#""in": (kind: "import", params: {"path": "$file"}), "out": (kind: "export", inputs: {"field": "in"}, params: {"path": "height.r32"})"#;
    write(
        &folder,
        "sub/g.ron",
        graph_text(nodes).replace("nodes:", r#"parameters: {"file": (default: "1.r32")}, nodes:"#),
    );
    write(&folder, "sub/1.r32", 1f32.to_le_bytes());
    write(&folder, "1.r32", 2f32.to_le_bytes());
    for (options, expected) in [("", 1f32), (" --set file=1.r32", 2.0), (" --set in.path=1.r32", 2.0)] {
        run(&folder, &format!("build sub/g.ron{options}"), 0);
        assert_eq!(heights(&folder)[..4], expected.to_le_bytes());
    }
}

#[test]
fn a_failed_build_says_why_once_and_leaves_earlier_files() {
    let folder = project();
    run(&folder, "build g.ron", 0);
    let (before, files) = (heights(&folder), listing(&folder, "out"));
    let cases = [
        ("build gone.ron", "no such file"),
        ("build gone/g.ron", "no folder gone"),
        ("build g.ron --set peek=1", "did you mean \"peak\""),
        ("build g.ron --set peak=tall", "expected a number"),
        ("build g.ron --set peak=5", "200 to 4000"),
        ("build g.ron --set rain.count=-1", "out of range"),
        ("build g.ron --resolution 1", "2 to 262145"),
        ("build g.ron --only uot", "did you mean \"out\""),
        ("build g.ron --seed 1 --memory 12K", "--memory"),
        ("build g.ron --out g.ron/out", "cannot make this folder"),
        ("build g.ron --seed 1 --report gone/r.json", "no folder gone"),
        ("build g.ron --seed 1 --report out/height.r32", "the report is JSON"),
        ("build g.ron --set out.range=0,1e-300", "too narrow"),
        ("build g.ron --adapter abacus", "abacus"),
    ];
    for (args, cause) in cases {
        let (stdout, stderr) = run(&folder, args, 1);
        assert_mentions(&stderr, &[cause]);
        assert_eq!((stdout.as_str(), stderr.matches("error:").count()), ("", 1), "{args}: {stderr}");
        assert_eq!((&heights(&folder), &listing(&folder, "out")), (&before, &files), "{args}");
    }
    for args in [
        "build",
        "bild g.ron",
        "build g.ron --set peak",
        "build g.ron --memory lots",
        "build g.ron --cache c --no-cache",
    ] {
        run(&folder, args, 2);
    }
}

#[test]
fn require_gpu_refuses_only_a_software_adapter() {
    let folder = project();
    let software = run(&folder, "devices", 0).0.lines().next().unwrap().contains("software");
    let (_, stderr) = run(&folder, "build g.ron --require-gpu", software.into());
    assert_eq!(stderr.contains("a real GPU is required"), software);
    assert_eq!(run(&folder, "build g.ron", 0).1.matches("software adapter").count(), usize::from(software));
}

#[test]
fn without_any_adapter_a_build_names_the_package_and_other_commands_work() {
    let folder = project();
    let cases = [
        ("build g.ron", 1, "mesa-vulkan-drivers"),
        ("check g.ron", 0, "ok"),
        ("nodes thermal", 0, "angle"),
        ("nodes", 0, "droplets"),
        ("completions bash", 0, "--require-gpu"),
    ];
    for (args, code, text) in cases {
        let assert = program(&folder).env("WGPU_BACKEND", "noop").args(args.split(' ')).assert().code(code);
        let output = assert.get_output();
        assert_mentions(&String::from_utf8_lossy(if code == 0 { &output.stdout } else { &output.stderr }), &[text]);
    }
}

#[test]
fn bench_gives_figures_beside_their_floors() {
    let line = quick_or_full("bench --json --only kernels", "bench --json");
    let bench: Json = serde_json::from_str(&run(&folder(), line, 0).0).unwrap();
    let figures = bench["benchmarks"].as_array().unwrap();
    let named = |name: &str| figures.iter().find(|figure| figure["name"].as_str().unwrap().starts_with(name)).unwrap();
    assert!(named("thermal")["floor_ms"].as_f64() > Some(0.0) && named("droplets")["value"].as_f64() > Some(0.0));
    assert!(named("chain")["value"].as_f64() < Some(6.0));
}

#[test]
fn a_profile_counts_the_dispatches_and_bytes_of_a_graphs_own_kernels() {
    let folder = folder();
    let nodes = r#""a": (kind: "gradient"), "b": (kind: "remap", inputs: {"field": "a"}), "c": (kind: "remap", inputs: {"field": "b"}),
        "out": (kind: "export", inputs: {"field": "c"}, params: {"path": "c.r32"})"#;
    let graph = format!("Graph(version: 1, world: (size: (90, 90), resolution: 9), nodes: {{{nodes}}})");
    std::fs::write(folder.path().join("g.ron"), graph).unwrap();
    let bench: Json = serde_json::from_str(&run(&folder, "bench g.ron --resolution 33 --json", 0).0).unwrap();
    let figures = bench["benchmarks"].as_array().unwrap();
    let named = |name: &str| figures.iter().find(|figure| figure["name"] == name).unwrap();
    // Two copies, the build and two kernels.
    assert_eq!(figures.len(), 5);
    let copy = named("copy of an r32float texture");
    let one_copy = copy["value"].as_f64().unwrap() * (33.0 / copy["resolution"].as_f64().unwrap()).powi(2);
    assert!((named("remap × 2")["floor_ms"].as_f64().unwrap() / one_copy - 2.0).abs() < 0.2, "{bench}");
    assert!(named("gradient × 1")["value"].as_f64() > Some(0.0));
    assert_eq!(listing(&folder, "."), ["g.ron"]);
}

#[cfg(unix)]
mod unix {
    use std::io::{BufRead, BufReader};
    use std::process::{Child, Command, Stdio};
    use std::time::{Duration, Instant};

    use super::*;

    /// Sends Ctrl-C, and returns the exit code and how long the program took to end.
    fn interrupt(child: &mut Child) -> (Option<i32>, Duration) {
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).assert().success();
        let sent = Instant::now();
        (child.wait().unwrap().code(), sent.elapsed())
    }

    #[test]
    fn a_full_disk_leaves_no_half_written_file() {
        let folder = project();
        run(&folder, "build g.ron", 0);
        let (before, files) = (heights(&folder), listing(&folder, "out"));
        // A limit on the size of files makes writes fail part-way, as on a full disk.
        let script = "trap '' XFSZ; ulimit -f 8; exec \"$0\" build g.ron --resolution 129 --cache c";
        let mut limited = Command::new("sh");
        limited.current_dir(&folder).env("MESA_SHADER_CACHE_DISABLE", "true").args([
            "-c",
            script,
            env!("CARGO_BIN_EXE_cuesta"),
        ]);
        assert_mentions(
            &String::from_utf8_lossy(&limited.assert().code(1).get_output().stderr),
            &["height.r32: cannot write"],
        );
        assert_eq!((heights(&folder), listing(&folder, "out"), listing(&folder, "c")), (before, files, vec![]));
    }

    #[test]
    fn ctrl_c_stops_a_build_within_a_second() {
        let folder = project();
        let args = ["build", "g.ron", "--set", "rain.count=1000000000", "--set", "rain.lifetime=1000"];
        let mut child = program(&folder).args(args).stderr(Stdio::null()).spawn().unwrap();
        while !folder.path().join("out").exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(20));
        }
        std::thread::sleep(Duration::from_millis(1000));
        let (code, waited) = interrupt(&mut child);
        assert!(code == Some(130) && waited < Duration::from_secs(1), "{code:?} after {waited:?}");
        assert_eq!(listing(&folder, "out"), [""; 0]);
    }

    #[test]
    fn watch_builds_again_on_a_change_and_outlives_a_fault() {
        let folder = project();
        let mut child = program(&folder)
            .args(["build", "g.ron", "--watch"])
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, lines) = std::sync::mpsc::channel();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let round = || {
            std::iter::from_fn(|| lines.recv_timeout(Duration::from_secs(60)).ok())
                .take_while(|line| !line.starts_with("watching"))
                .collect::<String>()
        };
        let first = round();
        write(
            &folder,
            "g.ron",
            GRAPH
                .replace("\"noise\"", "\"import\"")
                .replace(r#""height": "$peak", "wavelength": 900"#, r#""path": "new/in.r32""#),
        );
        let second = round();
        write(&folder, "new/in.r32", 5f32.to_le_bytes());
        let third = round();
        interrupt(&mut child);
        assert_mentions(&first, &["built"]);
        assert_mentions(&second, &["no folder"]);
        assert_mentions(&third, &["built"]);
        assert_eq!(heights(&folder)[..4], 5f32.to_le_bytes());
    }
}
