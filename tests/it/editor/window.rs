//! The real program in a real window, under Xvfb and driven by xdotool.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::support::*;

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[track_caller]
fn wait_until(mut done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !done() {
        assert!(started.elapsed() < Duration::from_secs(120), "it did not happen");
        sleep(Duration::from_millis(100));
    }
}

struct Desktop {
    folder: TempDir,
    display: String,
    _server: Process,
}

impl Desktop {
    fn new() -> Self {
        let mut command = Command::new("Xvfb");
        command
            .args(["-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let (mut server, mut number) = (Process(command.spawn().expect("scripts/setup installs Xvfb")), String::new());
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Self { folder: folder(), display: format!(":{}", number.trim()), _server: server }
    }

    fn xdotool(&self, words: &str) -> String {
        let output = Command::new("xdotool").env("DISPLAY", &self.display).args(words.split(' ')).output();
        String::from_utf8(output.expect("scripts/setup installs xdotool").stdout).unwrap().trim().to_owned()
    }

    /// The editor and its window, once that is shown and still.
    fn launch(&self) -> (Process, String) {
        let mut command = program(&self.folder);
        command
            .arg("g.ron")
            .env("DISPLAY", &self.display)
            .env_remove("WAYLAND_DISPLAY")
            .env("CUESTA_TEST_LOSE_DEVICE", "1")
            .env("XDG_DATA_HOME", self.folder.path());
        let editor = Process(command.spawn().unwrap());
        let window = self.window_of(&editor, "");
        (editor, window)
    }

    /// Waits for a window other than `old`, and gives it the focus.
    fn window_of(&self, editor: &Process, old: &str) -> String {
        let mut window = String::new();
        wait_until(|| {
            window = self.xdotool(&format!("search --all --onlyvisible --pid {} --name g.ron", editor.0.id()));
            !window.is_empty() && window != old
        });
        self.act(editor, &format!("windowmove {window} 0 0 windowsize {window} 1280 720 windowfocus {window}"));
        window
    }

    /// Runs xdotool, and waits until the editor has used no CPU at all for a while, as an idle window must.
    #[track_caller]
    fn act(&self, editor: &Process, words: &str) {
        self.xdotool(words);
        let ticks = || {
            std::fs::read_to_string(format!("/proc/{}/stat", editor.0.id()))
                .unwrap()
                .split(' ')
                .skip(13)
                .take(2)
                .collect::<Vec<_>>()
                .join(" ")
        };
        wait_until(|| {
            let before = ticks();
            sleep(Duration::from_millis(400));
            ticks() == before
        });
    }
}

#[test]
fn the_real_window_edits_survives_a_kill_and_a_lost_device_saves_builds_and_quits() {
    let desktop = Desktop::new();
    let file = write(&desktop.folder, "g.ron", graph_text(r#""land": (kind: "noise", params: {"wavelength": 400}),"#));
    let (editor, window) = desktop.launch();
    desktop.act(&editor, "mousemove 760 560");
    for words in ["key Tab", "type export", "key Return"] {
        desktop.act(&editor, words);
    }
    wait_until(|| desktop.xdotool(&format!("getwindowname {window}")) == "g.ron* - Cuesta");
    sleep(Duration::from_secs(5));
    drop(editor);

    let (mut editor, window) = desktop.launch();
    desktop.act(&editor, "key Return");
    // The undo history must outlive the device.
    for words in ["key ctrl+a", "key Delete"] {
        desktop.act(&editor, words);
    }
    desktop.xdotool("key F12");
    let window = desktop.window_of(&editor, &window);
    desktop.act(&editor, "key ctrl+z");
    desktop.act(&editor, "key ctrl+s");
    wait_until(|| std::fs::read_to_string(&file).unwrap().contains(r#"inputs: {"field": "land"}"#));
    desktop.act(&editor, "key ctrl+b");
    desktop.act(&editor, &format!("key ctrl+b windowsize {window} 1000 600 sleep 0.1 windowsize {window} 1100 700"));
    wait_until(|| desktop.folder.path().join("out/height.png").exists());
    desktop.xdotool("key ctrl+q");
    wait_until(|| editor.0.try_wait().unwrap().is_some());
    assert!(editor.0.wait().unwrap().success());

    // The killed run's log is kept beside that of the run after it.
    let mut logs =
        Vec::from_iter(desktop.folder.path().join("cuesta/logs").read_dir().unwrap().map(|file| file.unwrap().path()));
    logs.sort();
    assert_eq!(logs.len(), 2);
    let version = concat!("Cuesta ", env!("CARGO_PKG_VERSION"));
    assert_mentions(&std::fs::read_to_string(&logs[1]).unwrap(), &[version, "the window is on", "the device was lost"]);
}
