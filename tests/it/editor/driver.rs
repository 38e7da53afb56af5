//! A simulated user, who sends input to the editor and reads its widgets through `egui_kittest`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use tempfile::TempDir;

use crate::support::*;

const TIMEOUT: Duration = Duration::from_secs(120);

struct Boxed(Box<dyn eframe::App>);

impl eframe::App for Boxed {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        self.0.ui(ui, frame);
    }
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

pub struct User {
    harness: Harness<'static, Boxed>,
    /// The graph file that [`User::saved`] reads.
    pub file: PathBuf,
    pub clipboard: String,
    pub device: wgpu::Device,
    /// The shortest pause between frames while waiting. Raise it if frames are costly to draw.
    pub least_pause: Duration,
}

impl User {
    /// Starts the editor on a file in `folder`, or on its start screen.
    pub fn start(folder: &TempDir, name: Option<&str>) -> Self {
        let file = folder.path().join(name.unwrap_or("g.ron"));
        let builder =
            Harness::builder().with_size([1280.0, 720.0]).with_step_dt(0.1).wgpu_setup(cuesta::__editor_setup());
        let (state, mut device) = (folder.path().join("state"), None);
        let harness = builder.build_eframe(|creation| {
            device = creation.wgpu_render_state.as_ref().map(|state| state.device.clone());
            Boxed(Box::new(cuesta::__editor(creation, name.map(|_| &*file), &state).unwrap()))
        });
        let mut user = Self {
            harness,
            file,
            clipboard: String::new(),
            device: device.unwrap(),
            least_pause: Duration::from_millis(20),
        };
        user.settle();
        user
    }

    /// Starts the editor on a small graph of these nodes.
    pub fn with_nodes(folder: &TempDir, nodes: &str) -> Self {
        write(folder, "g.ron", graph_text(nodes));
        Self::start(folder, Some("g.ron"))
    }

    pub fn steps(&mut self, count: usize) {
        for _ in 0..count {
            self.harness.step();
            for command in &self.harness.output().platform_output.commands {
                if let egui::OutputCommand::CopyText(text) = command {
                    self.clipboard = text.clone();
                }
            }
        }
    }

    pub fn send(&mut self, event: Event) {
        self.harness.input_mut().events.push(event);
        self.steps(1);
    }

    /// The label or text of everything on the screen.
    pub fn texts(&self) -> Vec<String> {
        let nodes = self.harness.query_all_by(|_| true);
        nodes.flat_map(|node| [node.accesskit_node().label(), node.accesskit_node().value()]).flatten().collect()
    }

    pub fn sees(&self, part: &str) -> bool {
        self.texts().iter().any(|text| text.contains(part))
    }

    #[track_caller]
    pub fn expect(&self, part: &str) {
        assert!(self.sees(part), "expected {part:?} in {:?}", self.texts());
    }

    #[track_caller]
    pub fn wait_until(&mut self, done: impl Fn(&mut Self) -> bool) {
        let started = Instant::now();
        self.steps(2);
        while !done(self) {
            assert!(started.elapsed() < TIMEOUT, "still waiting, with {:?}", self.texts());
            // Frames take CPU time from the work that is waited for, so the pause grows as the wait goes on.
            std::thread::sleep((started.elapsed() / 5).max(self.least_pause));
            self.steps(1);
        }
    }

    /// Waits for the worker to finish.
    #[track_caller]
    pub fn settle(&mut self) {
        self.wait_until(|user| user.texts().iter().any(|text| text == "Ready"));
        self.steps(3);
    }

    /// The rectangle of the last widget with this label, which is the one on top.
    #[track_caller]
    pub fn rect(&self, label: &str) -> Rect {
        let found = self
            .harness
            .query_all_by_label(label)
            .rfind(|node| node.accesskit_node().role() != egui::accesskit::Role::Label);
        found.map(|node| node.rect()).unwrap_or_else(|| panic!("no {label:?} in {:?}", self.texts()))
    }

    #[track_caller]
    pub fn at(&self, label: &str) -> Pos2 {
        self.rect(label).center()
    }

    /// A place on the canvas with no node near.
    pub fn empty_space(&self) -> Pos2 {
        self.rect("Graph canvas").right_bottom() - Vec2::new(250.0, 14.0)
    }

    pub fn hover(&mut self, at: Pos2) {
        self.send(Event::PointerMoved(at));
        self.steps(1);
    }

    pub fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.send(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
    }

    pub fn click_with(&mut self, at: Pos2, button: PointerButton) {
        self.hover(at);
        self.button(at, button, true);
        self.button(at, button, false);
        // Long enough that the next click does not make a double one.
        self.steps(4);
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.click_with(self.at(label), PointerButton::Primary);
    }

    /// Presses at `from` and moves to `to`, without letting go.
    pub fn carry(&mut self, from: Pos2, to: Pos2, button: PointerButton) {
        self.hover(from);
        self.button(from, button, true);
        (1..=4).for_each(|step| self.hover(from.lerp(to, step as f32 / 4.0)));
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.carry(from, to, PointerButton::Primary);
        self.button(to, PointerButton::Primary, false);
        self.steps(3);
    }

    #[track_caller]
    pub fn wire(&mut self, from: &str, to: &str) {
        self.drag(self.at(from), self.at(to));
    }

    pub fn scroll(&mut self, at: Pos2, points: f32) {
        self.hover(at);
        let (unit, phase) = (egui::MouseWheelUnit::Point, egui::TouchPhase::Move);
        self.send(Event::MouseWheel { unit, delta: Vec2::new(0.0, points), phase, modifiers: Modifiers::NONE });
        self.steps(8);
    }

    pub fn hold(&mut self, key: Key, modifiers: Modifiers, pressed: bool) {
        self.send(Event::Key { key, physical_key: None, pressed, repeat: false, modifiers });
    }

    pub fn key(&mut self, key: Key) {
        self.keys(Modifiers::NONE, key);
    }

    pub fn keys(&mut self, modifiers: Modifiers, key: Key) {
        self.hold(key, modifiers, true);
        self.hold(key, modifiers, false);
        self.steps(2);
    }

    /// Presses a key that also types `letter`.
    pub fn type_key(&mut self, key: Key, letter: &str) {
        let press = Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE };
        self.harness.input_mut().events.push(press);
        self.write(letter);
        self.hold(key, Modifiers::NONE, false);
    }

    pub fn control(&mut self, key: Key) {
        self.keys(Modifiers::COMMAND, key);
    }

    pub fn write(&mut self, text: &str) {
        self.send(Event::Text(text.to_owned()));
        self.steps(1);
    }

    pub fn enter(&mut self, text: &str) {
        self.write(text);
        self.key(Key::Enter);
    }

    /// Replaces the text of a field, and presses Enter.
    #[track_caller]
    pub fn fill(&mut self, label: &str, text: &str) {
        self.click(label);
        self.control(Key::A);
        self.enter(text);
    }

    pub fn drop_file(&mut self, path: &Path) {
        self.harness.input_mut().dropped_files.push(Arc::new(Dropped(path.to_owned())));
        self.steps(3);
    }

    /// Saves, and returns the file's text with each run of white space replaced by one space.
    pub fn saved(&mut self) -> String {
        self.control(Key::S);
        std::fs::read_to_string(&self.file).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// A screenshot of the widget `label`.
    pub fn picture(&mut self, label: &str) -> Picture {
        // On a real GPU the view blends up to this many frames, and two pictures are equal only once it has them all.
        self.steps(if is_software() { 0 } else { 32 });
        let (area, window) = (self.rect(label), self.harness.render().unwrap());
        let columns = || area.left() as u32..area.right() as u32;
        let pixel = |x, y| std::array::from_fn(|channel| window.get_pixel(x, y).0[channel]);
        let pixels =
            (area.top() as u32..area.bottom() as u32).flat_map(|y| columns().map(move |x| pixel(x, y))).collect();
        Picture { width: columns().len(), pixels }
    }

    /// Whether the editor asks for another frame, now or after a delay.
    pub fn is_restless(&self) -> bool {
        self.harness.output().viewport_output.values().any(|viewport| viewport.repaint_delay != Duration::MAX)
    }
}

/// The saved text of the node `name`.
#[track_caller]
pub fn node<'a>(saved: &'a str, name: &str) -> &'a str {
    let start = ["(kind", "( kind"].iter().find_map(|opening| saved.find(&format!("\"{name}\": {opening}")));
    let rest = saved[start.unwrap_or_else(|| panic!("no node {name} in {saved}"))..].split_once('(').unwrap().1;
    let mut depth = 1;
    let closes = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    };
    &rest[..rest.find(closes).unwrap()]
}
