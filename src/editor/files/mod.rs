//! Opening, saving and leaving a graph, with the questions that keep work from being lost.

mod picker;
mod start;
mod store;

use std::path::{Path, PathBuf};

pub use picker::Purpose;
pub use start::example;

use self::picker::{Answer, Picker};
use self::store::{Orphan, Store};
use super::canvas::place_all;
use super::document::Document;
use super::model::Model;
use super::theme;
use crate::formats;
use crate::graph::Edit;
use crate::{Graph, Result, embedded};

/// What is to take the open graph's place.
pub enum Next {
    Document(Document),
    /// The graph that this recipe was entered from.
    Outer,
    Quit,
}

/// What the editor must do after this frame's dialogs.
pub enum Outcome {
    Leave(Next),
    Picked(Purpose, PathBuf),
}

enum Dialog {
    Start,
    Pick(Picker),
    Unsaved,
    /// Whether to write over a file, and why that is in doubt.
    Replace(PathBuf, &'static str),
    /// The same for a recipe's text, with the edit that is to follow.
    Put(PathBuf, String, Option<Edit>),
    Recover(Box<Orphan>),
    Failure(&'static str, String),
}

pub struct Files {
    store: Store,
    dialog: Option<Dialog>,
    /// What waits for the open graph to be saved or given up.
    next: Option<Next>,
    outcome: Option<Outcome>,
    /// The contents of the graph's file when it was opened or saved.
    on_disk: Option<(PathBuf, blake3::Hash)>,
    use_system_dialogs: bool,
}

fn contents_of(file: &Path) -> Option<(PathBuf, blake3::Hash)> {
    Some((file.to_owned(), blake3::hash(&formats::read_file(file, crate::syntax::MAX_FILE_BYTES).ok()?)))
}

pub fn document(mut graph: Graph, is_saved: bool) -> Document {
    place_all(&mut graph);
    graph.pack_strokes();
    Document::new(graph, is_saved)
}

/// A graph file, with the faults of `cuesta check` if it cannot be read.
pub fn load(file: &Path) -> Result<Graph> {
    let mut graph = Graph::load(file)?;
    graph.forget_lines();
    graph.assume_file(Some(std::path::absolute(file).unwrap_or_else(|_| file.to_owned())));
    Ok(graph)
}

/// A question with a row of buttons, the first of them the usual answer. Gives the one pressed;
/// Enter is the first, and Escape the last.
fn ask(context: &egui::Context, title: &str, text: &str, answers: &[&str]) -> Option<usize> {
    let shown = theme::dialog(context, title, 480.0, |ui| {
        egui::ScrollArea::vertical().max_height(320.0).show(ui, |ui| ui.add(egui::Label::new(text).selectable(true)));
        let button = |ui: &mut egui::Ui, index: usize| {
            if index == 0 { theme::main_button(ui, answers[0]) } else { ui.button(answers[index]) }
        };
        ui.horizontal(|ui| (0..answers.len()).filter(|index| button(ui, *index).clicked()).min()).inner
    });
    let entered = context.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter));
    shown.inner.or(entered.then_some(0)).or(shown.should_close().then_some(answers.len() - 1))
}

impl Files {
    pub fn new(folder: PathBuf, use_system_dialogs: bool, opened: Option<&Path>) -> Self {
        let store = Store::new(folder);
        let dialog = store.orphan().map(Box::new).map(Dialog::Recover).or(opened.is_none().then_some(Dialog::Start));
        let mut files = Self { store, dialog, next: None, outcome: None, on_disk: None, use_system_dialogs };
        files.note_open(opened);
        files
    }

    /// Those of a recipe that is entered from `model`. Each keeps its own copy of unsaved work.
    pub fn nested(&mut self, model: &Model, opened: Option<&Path>) -> Self {
        self.store.keep_now(model.document.has_changes().then(|| model.graph()), None);
        Self { dialog: None, ..Self::new(self.store.folder.clone(), self.use_system_dialogs, opened) }
    }

    pub fn data_folder(&self) -> &Path {
        &self.store.folder
    }

    /// Writes a recipe, after asking about any other that is there, and then makes the edit.
    pub fn put(&mut self, model: &mut Model, file: PathBuf, text: String, then: Option<Edit>) {
        if file.exists() && crate::syntax::read_text(&file).ok().as_ref() != Some(&text) {
            self.dialog = Some(Dialog::Put(file, text, then));
        } else {
            self.put_now(model, &file, &text, then);
        }
    }

    fn put_now(&mut self, model: &mut Model, file: &Path, text: &str, then: Option<Edit>) {
        if let Err(error) = formats::make_folder_of(file)
            .map_err(Into::into)
            .and_then(|()| formats::write_through(file, text.as_bytes()))
        {
            return self.dialog = Some(Dialog::Failure("The recipe was not saved", error.to_string()));
        }
        model.forget_kinds();
        model.say(format!("Saved {}", file.display()));
        then.into_iter().for_each(|edit| model.edit(edit));
    }

    pub fn note_open(&mut self, file: Option<&Path>) {
        self.on_disk = file.and_then(contents_of);
        file.inspect(|file| self.store.remember(file));
    }

    /// An example. The pictures that it reads are put in the editor's own folder.
    pub fn example(&mut self, model: &Model, name: Option<&str>) {
        let (mut graph, file) = (example(name), self.store.folder.join("examples/example.ron"));
        if let Err(error) = embedded::write_art(&graph.to_text(), &file) {
            return self.dialog = Some(Dialog::Failure("This example cannot be opened", error.to_string()));
        }
        graph.assume_file(Some(file));
        graph.move_to(None);
        self.leave(model, Next::Document(document(graph, true)));
    }

    pub fn recent(&self) -> &[PathBuf] {
        &self.store.recent
    }

    pub fn is_asking(&self) -> bool {
        self.dialog.is_some()
    }

    pub fn start(&mut self) {
        self.dialog = Some(Dialog::Start);
    }

    pub fn close_start(&mut self) {
        self.dialog.take_if(|dialog| matches!(dialog, Dialog::Start));
    }

    /// The folder that the user is working in.
    pub fn folder(&self, model: &Model) -> PathBuf {
        let own = model.document.graph().file().and_then(Path::parent).map(Path::to_owned);
        own.or_else(|| std::env::current_dir().ok()).unwrap_or_default()
    }

    pub fn pick(&mut self, context: &egui::Context, model: &Model, purpose: Purpose) {
        let name = model.document.graph().file().map_or("terrain.ron".to_owned(), |_| model.document.name());
        self.dialog =
            Some(Dialog::Pick(Picker::new(context, purpose, self.folder(model), &name, self.use_system_dialogs)));
    }

    pub fn open(&mut self, model: &Model, file: &Path) {
        match load(file) {
            Ok(graph) => self.leave(model, Next::Document(document(graph, true))),
            Err(error) => self.dialog = Some(Dialog::Failure("This file cannot be opened", error.to_string())),
        }
    }

    /// Goes on to `next`, after asking about any unsaved changes.
    pub fn leave(&mut self, model: &Model, next: Next) {
        self.next = Some(next);
        if model.document.has_changes() { self.dialog = Some(Dialog::Unsaved) } else { self.go_on() }
    }

    fn go_on(&mut self) {
        self.dialog = None;
        self.store.keep_now(None, None);
        self.outcome = self.next.take().map(Outcome::Leave);
    }

    pub fn save(&mut self, context: &egui::Context, model: &mut Model) {
        match model.graph().file() {
            Some(file) if contents_of(file).is_some_and(|now| Some(now) != self.on_disk) => {
                self.dialog =
                    Some(Dialog::Replace(file.to_owned(), "has been changed by something else since it was opened"));
            }
            Some(file) => self.write(model, file),
            None => self.pick(context, model, Purpose::SaveAs),
        }
    }

    fn write(&mut self, model: &mut Model, file: &Path) {
        let text = model.document.text_at(file);
        if let Err(error) = formats::write_through(file, text.as_bytes()) {
            (self.dialog, self.next) = (Some(Dialog::Failure("The graph was not saved", error.to_string())), None);
            return;
        }
        model.document.saved_as(file);
        model.forget_kinds();
        model.say(format!("Saved {}", file.display()));
        self.note_open(Some(file));
        self.go_on();
    }

    fn picked(&mut self, model: &mut Model, purpose: Purpose, path: PathBuf, confirmed: bool) {
        match purpose {
            Purpose::Open => self.open(model, &path),
            Purpose::SaveAs => {
                let has_ending = path.extension().is_some();
                let file = if has_ending { path } else { path.with_added_extension("ron") };
                if file.exists() && !(confirmed && has_ending) {
                    self.dialog = Some(Dialog::Replace(file, "exists already"))
                } else {
                    self.write(model, &file)
                }
            }
            other => self.outcome = Some(Outcome::Picked(other, path)),
        }
    }

    /// Shows the dialog that is open, if one is, and keeps the copy of unsaved work.
    pub fn show(&mut self, context: &egui::Context, model: &mut Model) -> Option<Outcome> {
        if let Some(dialog) = self.dialog.take() {
            let still_open = self.run(context, model, dialog);
            self.dialog = self.dialog.take().or(still_open);
            // Any answer but one that leads on calls off what was waiting.
            self.next.take_if(|_| self.dialog.is_none());
        }
        if self.outcome.is_none()
            && let Some(error) = self.store.keep(context, model.document.has_changes().then(|| model.graph()))
        {
            model.complain(format!("Unsaved work cannot be kept for recovery: {error}"));
        }
        self.outcome.take()
    }

    /// Gives the dialog back unless it was answered.
    fn run(&mut self, context: &egui::Context, model: &mut Model, mut dialog: Dialog) -> Option<Dialog> {
        let answer = match &mut dialog {
            Dialog::Start => return self.start_screen(context, model).then_some(dialog),
            Dialog::Pick(picker) => match picker.show(context) {
                Answer::Waiting => None,
                Answer::Cancelled => Some(0),
                Answer::Path { path, confirmed } => {
                    self.picked(model, picker.purpose.clone(), path, confirmed);
                    Some(0)
                }
            },
            Dialog::Unsaved => ask(
                context,
                "Save the changes?",
                &format!("{} has changes that are not saved.", model.document.name()),
                &["Save", "Discard", "Cancel"],
            ),
            Dialog::Replace(file, why) => {
                ask(context, "Replace the file?", &format!("{} {why}.", file.display()), &["Replace", "Cancel"])
            }
            Dialog::Put(file, ..) => ask(
                context,
                "Replace the recipe?",
                &format!("{} exists already, and graphs may use it.", file.display()),
                &["Replace", "Cancel"],
            ),
            Dialog::Recover(orphan) => {
                let name = orphan.graph.file().map_or("an untitled graph".into(), Path::to_string_lossy);
                ask(
                    context,
                    "Recover unsaved work?",
                    &format!("Cuesta ended with changes to {name} that were not saved."),
                    &["Recover", "Discard", "Not now"],
                )
            }
            Dialog::Failure(title, text) => ask(context, title, text, &["OK"]),
        };
        match (dialog, answer) {
            (dialog, None) => return Some(dialog),
            (Dialog::Unsaved, Some(0)) => self.save(context, model),
            (Dialog::Unsaved, Some(1)) => self.go_on(),
            (Dialog::Replace(file, _), Some(0)) => self.write(model, &file),
            (Dialog::Put(file, text, then), Some(0)) => self.put_now(model, &file, &text, then),
            (Dialog::Recover(orphan), Some(0)) => {
                let recovered = document(orphan.graph.clone(), false);
                self.store.keep_now(Some(recovered.graph().clone()), Some(*orphan));
                self.outcome = Some(Outcome::Leave(Next::Document(recovered)));
            }
            (Dialog::Recover(orphan), Some(1)) => orphan.discard(),
            _ => {}
        }
        context.request_repaint();
        None
    }
}
