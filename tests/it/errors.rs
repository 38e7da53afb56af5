//! How the command line shows errors. No test here needs a GPU.

use std::io::Read;
use std::process::Stdio;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::support::{assert_mentions, cuesta, folder, graph_text, program, write};

const TALL: &str = r#""land": (kind: "noise", params: {"octaves": 3, "height": "tall"}),"#;
const EXPORT: &str = r#""out": (kind: "export", inputs: {"field": "land"}, params: {"path": "h.png"}),"#;
const ESC: char = '\x1b';

fn with_graph(text: impl AsRef<[u8]>) -> TempDir {
    let folder = folder();
    write(&folder, "g.ron", text);
    folder
}

/// What `check` says about a graph with these nodes.
fn checked(nodes: &str) -> String {
    cuesta(&with_graph(graph_text(nodes)), "check g.ron", 1).1
}

/// The text above each row of carets, as a terminal would line them up. Chinese characters take two columns.
fn underlined(stderr: &str) -> Vec<String> {
    let lines: Vec<_> = stderr.lines().collect();
    let is_carets = |line: &str| line.contains('^') && line.chars().all(|letter| " |^".contains(letter));
    let above_carets = |pair: &[&str]| {
        let mut column = 0;
        let is_marked = |letter: &char| {
            let start = column;
            column += if ('\u{4e00}'..='\u{9fff}').contains(letter) { 2 } else { 1 };
            pair[1].as_bytes().get(start) == Some(&b'^')
        };
        pair[0].chars().filter(is_marked).collect()
    };
    lines.windows(2).filter(|pair| is_carets(pair[1])).map(above_carets).collect()
}

fn assert_harmless(text: &str) {
    let is_harmful = |letter: char| (letter.is_control() && letter != '\n') || "\u{202e}\u{2066}".contains(letter);
    assert!(!text.contains(is_harmful), "{text:?}");
}

#[test]
fn the_first_line_is_the_librarys_message_and_the_faulty_entry_is_underlined() {
    let folder = with_graph(graph_text(TALL));
    let stderr = cuesta(&folder, "check g.ron", 1).1;
    let error = cuesta::Graph::parse(&graph_text(TALL)).unwrap().check().unwrap_err().to_string();
    assert_eq!(stderr.lines().next().unwrap(), error.replace("line 5", "error: g.ron:5"));
    assert_mentions(&stderr, &["error: g.ron:5: node \"land\", parameter \"height\": ", &format!("5 | {TALL}\n")]);
    assert_mentions(&stderr, &[&format!("--> g.ron:5:{}\n", TALL.find("\"height\"").unwrap() + 1)]);
    assert_eq!(underlined(&stderr), [r#""height": "tall""#]);
}

#[test]
fn each_sort_of_fault_underlines_its_own_text() {
    let cases = [
        (r#""a": (kind: "nose"), "noise": (kind: "noise"),"#, r#""nose""#),
        (r#""a": (kind: "blur", inputs: {"field": "gone"}),"#, r#""gone""#),
        (r#""a": (kind: "blur"),"#, r#""a""#),
        (r#""a": (kind: "noise", params: {"hieght": (1, 2)}), // a comment"#, r#""hieght": (1, 2)"#),
        (
            r#""a": (kind: "noise", params: {"height": 5}), "height": (kind: "noise", params: {"height": "x,)"}),"#,
            r#""height": "x,)""#,
        ),
        ("\"a\": (\n  kind: \"noise\",\n  params: {\n    \"height\": true, // metres\n  },\n),", r#""height": true"#),
        (r#""a": (kind: "noise"; params: {}),"#, ";"),
        ("\t\"a\":\t(kind: \"noise\", /* 山山 */\tparams: {\"height\": \"高山\"}),", r#""height": "高山""#),
    ];
    for (nodes, faulty) in cases {
        let stderr = checked(nodes);
        assert_eq!(underlined(&stderr), [faulty], "{stderr}");
    }
}

#[test]
fn faults_from_solvers_and_exporters_show_the_parameters_own_line() {
    let formula = "\"it\": (\n kind: \"formula\",\n params: {\n  \"expression\": \"a + nope\",\n },\n),";
    let export =
        "\"it\": (\n kind: \"export\", inputs: {\"field\": \"a\"},\n params: {\n  \"path\": \"../h.png\",\n },\n),
        \"a\": (kind: \"noise\"),";
    for (nodes, faulty) in [(formula, r#""expression": "a + nope""#), (export, r#""path": "../h.png""#)] {
        let stderr = checked(nodes);
        assert_mentions(&stderr, &["error: g.ron:8: "]);
        assert_eq!(underlined(&stderr), [faulty], "{stderr}");
    }
    let folder = with_graph(graph_text(r#""a": (kind: "r.ron"),"#));
    write(&folder, "r.ron", graph_text(&[formula, r#""o": (kind: "output", inputs: {"field": "it"}),"#].concat()));
    let stderr = cuesta(&folder, "check g.ron", 1).1;
    assert_mentions(&stderr, &["error: g.ron:5: node \"a\": r.ron:8: node \"it\", parameter \"expression\": "]);
    assert!(underlined(&stderr)[0].contains("nope"), "{stderr}");
}

#[test]
fn an_exports_path_cannot_contain_control_characters() {
    for code in ["0", "9", "a", "1b", "7f", "9b"] {
        let export = EXPORT.replace("h.png", &format!("h\\u{{{code}}}.png"));
        let folder = with_graph(graph_text(&[r#""land": (kind: "noise"),"#, &export].concat()));
        for command in ["check g.ron", "build g.ron"] {
            let stderr = cuesta(&folder, command, 1).1;
            assert_mentions(&stderr, &["parameter \"path\"", "control character"]);
            assert_harmless(&stderr);
        }
        assert!(!folder.path().join("out").exists());
    }
}

#[test]
fn the_line_comes_from_the_innermost_file() {
    let folder = with_graph(graph_text(r#""a": (kind: "r.ron"),"#));
    write(
        &folder,
        "r.ron",
        graph_text(&format!(r#""o": (kind: "output", inputs: {{"field": "land"}}),{}{TALL}"#, "\n")),
    );
    let stderr = cuesta(&folder, "check g.ron", 1).1;
    assert_mentions(&stderr, &["error: g.ron:5: node \"a\": r.ron:6: ", "--> r.ron:6:"]);
    assert_eq!(underlined(&stderr), [r#""tall""#], "{stderr}");
}

#[test]
fn crlf_and_utf_16_files_are_shown_like_any_other() {
    let text = graph_text(TALL).replace('\n', "\r\n");
    let utf_16: Vec<_> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf_16] {
        assert_eq!(cuesta(&with_graph(bytes), "check g.ron", 1).1, checked(TALL));
    }
}

#[test]
fn a_value_from_an_option_underlines_nothing_in_the_file() {
    let nodes = format!("{}\n{EXPORT}", TALL.replace("\"tall\"", "\"$peak\""));
    let parameters = " parameters: {\"peak\": (default: 900, range: (200, 4000))}, nodes:";
    let folder = with_graph(graph_text(&nodes).replace(" nodes:", parameters));
    write(&folder, "rows.csv", "land.octaves\nmany\n");
    for (options, origin) in [
        ("--set land.octaves=many", "comes from --set land.octaves=many"),
        ("--set peak=5", "comes from --set peak=5"),
        ("--vars rows.csv", "comes from the batch (land.octaves=many)"),
        ("--resolution 1", "the resolution"),
    ] {
        let stderr = cuesta(&folder, &format!("build g.ron {options}"), 1).1;
        assert_mentions(&stderr, &[origin]);
        assert!(underlined(&stderr).is_empty(), "{stderr}");
    }
    // Here the file's line is relevant: it passes the value to a parameter that cannot take it.
    assert_eq!(underlined(&cuesta(&folder, "check g.ron --set peak=tall", 1).1), [r#""height": "$peak""#]);
}

#[test]
fn advice_depends_on_the_kind_of_fault() {
    let frozen =
        r#""land": (kind: "noise"), "kept": (kind: "freeze", inputs: {"field": "land"}, params: {"path": "k.exr"}),"#;
    assert_mentions(&checked(frozen), &["help: run `cuesta freeze`"]);
    assert!(!checked(r#""land": (kind: "import", params: {"path": "k.exr"}),"#).contains("help:"));
    let folder = folder();
    write(&folder, "h.r16", [0; 8]);
    let stderr = cuesta(&folder, "convert h.r16 h.r16", 1).1;
    assert!(stderr.lines().any(|line| line.contains("help: ") && line.contains("--overwrite-inputs")), "{stderr}");
}

#[test]
fn control_characters_are_escaped_in_errors_warnings_and_notes() {
    let evil = format!("{ESC}[2J\x07\u{9b}\u{202e}\u{2066}");
    let shown = r"\u{1b}[2J\u{7}\u{9b}\u{202e}\u{2066}";
    let stderr = checked(&format!(r#""a{evil}\r\nerror: forged": (kind: "noise"), {TALL} // {evil}"#));
    assert_harmless(&stderr);
    assert_mentions(&stderr, &[&format!(r#"node "a{shown}\r\nerror: forged": "#)]);
    assert_eq!(stderr.lines().filter(|line| line.starts_with("error:")).count(), 2, "{stderr}");
    assert!(underlined(&stderr).contains(&r#""height": "tall""#.to_owned()), "{stderr}");

    let folder = with_graph(graph_text(TALL));
    write(&folder, "rows.csv", format!("name,remark {evil}\nrow{evil},x\n"));
    for (line, code) in [
        (format!("check {evil}.ron"), 1),
        (format!("check g.ron --set land.height={evil}\r"), 1),
        (format!("check g.ron --tiles {evil}"), 2),
        ("build g.ron --vars rows.csv".to_owned(), 1),
    ] {
        let stderr = cuesta(&folder, &line, code).1;
        assert_harmless(&stderr);
        assert_mentions(&stderr, &[shown]);
    }
}

#[test]
fn watching_shows_each_new_fault_escaped() {
    use std::io::{BufRead, BufReader};
    let folder = with_graph(graph_text(TALL));
    let mut child = program(&folder).args(["build", "g.ron", "--watch"]).stderr(Stdio::piped()).spawn().unwrap();
    let (stderr, (sender, lines)) = (BufReader::new(child.stderr.take().unwrap()), std::sync::mpsc::channel());
    std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let next_report = || {
        let lines = std::iter::from_fn(|| lines.recv_timeout(Duration::from_secs(30)).ok());
        lines.take_while(|line| !line.starts_with("watching")).collect::<Vec<_>>().join("\n")
    };
    let first = next_report();
    write(&folder, "g.ron", graph_text(&TALL.replace("tall", &format!("{ESC}[0m"))));
    let second = next_report();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(underlined(&first), [r#""height": "tall""#]);
    assert_eq!(underlined(&second), [r#""height": "\u{1b}[0m""#]);
    assert_harmless(&second);
}

#[test]
fn a_file_that_changes_or_disappears_is_no_longer_quoted() {
    for is_removed in [false, true] {
        let folder = with_graph(graph_text(TALL));
        // This batch says more than a pipe can buffer, so it cannot finish before the file has changed.
        let line = "build g.ron --seeds 1..600 --tiles 1x1 --tile 0,0";
        let mut child = program(&folder).args(line.split(' ')).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stderr, mut start, mut rest) = (child.stderr.take().unwrap(), [0; 1000], String::new());
        stderr.read_exact(&mut start).unwrap();
        // File times can be coarser than the clock.
        std::thread::sleep(Duration::from_millis(50));
        match is_removed {
            true => std::fs::remove_file(folder.path().join("g.ron")).unwrap(),
            false => drop(write(&folder, "g.ron", graph_text(&TALL.replace("\"tall\"", "12345")))),
        }
        stderr.read_to_string(&mut rest).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(1));
        assert_mentions(&String::from_utf8_lossy(&start), &[TALL]);
        let last = rest.split_once("(600 of 600)\n").unwrap().1;
        assert!(
            last.starts_with("error: g.ron:5: ") && underlined(last).is_empty() && !rest.contains("12345"),
            "{last}"
        );
    }
}

#[test]
fn a_huge_line_is_cut_down_to_the_fault() {
    let padding = format!("/* {} */", "山".repeat(1 << 20));
    let started = Instant::now();
    let stderr =
        cuesta(&with_graph(graph_text(&format!("{padding} {TALL} {padding}")).replace('\n', " ")), "check g.ron", 1).1;
    assert!(started.elapsed().as_secs() < 30 && stderr.len() < 1000, "{} bytes", stderr.len());
    assert_eq!(underlined(&stderr), [r#""height": "tall""#]);
    let stderr = checked(&TALL.replace("land", &"x".repeat(100_000)));
    assert!(stderr.len() < 1000, "{} bytes", stderr.len());
}

#[test]
fn thousands_of_faults_are_all_listed_and_the_first_are_quoted() {
    let nodes: Vec<_> = (0..3000).map(|number| TALL.replace("land", &format!("n{number}"))).collect();
    let started = Instant::now();
    let stderr = checked(&nodes.join("\n"));
    assert!(started.elapsed().as_secs() < 30);
    assert_eq!(stderr.lines().filter(|line| line.starts_with("error: g.ron:")).count(), 3000);
    assert_eq!(underlined(&stderr), [r#""height": "tall""#; 20]);
}

/// `script`, from util-linux, runs the program on a terminal.
#[cfg(target_os = "linux")]
#[test]
fn colour_needs_a_terminal_and_no_color_turns_it_off() {
    let folder = with_graph(graph_text(TALL));
    let on_terminal = |no_color: &str| {
        let mut script = std::process::Command::new("script");
        script.current_dir(&folder).args(["-qc", "\"$CUESTA\" check g.ron", "/dev/null"]).stdin(Stdio::null());
        script.env("CUESTA", env!("CARGO_BIN_EXE_cuesta")).env("TERM", "xterm").env("NO_COLOR", no_color);
        let output = script.env_remove("CLICOLOR").env("SHELL", "/bin/sh").output().expect("script is installed");
        String::from_utf8(output.stdout).unwrap().replace("\r\n", "\n")
    };
    assert!(on_terminal("").contains(ESC));
    assert_eq!(on_terminal("1"), checked(TALL));
    assert_harmless(&checked(TALL));
}

#[test]
fn a_manifest_is_told_from_a_graph_and_an_unknown_example_lists_the_known_ones() {
    let folder = with_graph(include_str!("../../examples/custom_node/steps.ron"));
    let message = cuesta(&folder, "check g.ron", 1).1;
    assert!(message.contains("manifest") && !message.contains("`world`"), "{message}");
    assert_mentions(&cuesta(&folder, "new z.ron --from zzz", 1).1, &["zzz", "island", "volcano"]);
}
