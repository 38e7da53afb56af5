//! Asks the user for a path: with the system's file dialog, or with a text field if there is no such dialog.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::editor::theme;

/// Nobody cancels a dialog this quickly, so an empty answer within this time means that no dialog appeared.
const TOO_QUICK: Duration = Duration::from_millis(400);

#[derive(Debug, Clone, PartialEq)]
pub enum Purpose {
    Open,
    SaveAs,
    Import,
    Manifest,
    /// The file for a node's parameter.
    Param(String, String),
    /// A photo to take a node's gradient from.
    Photo(String, String),
    OutputFolder,
    Recipe,
    Pack,
}

impl Purpose {
    fn title(&self) -> &'static str {
        match self {
            Self::Open => "Open a graph",
            Self::SaveAs => "Save the graph",
            Self::Import | Self::Param(..) => "Choose a file to read",
            Self::Manifest => "Choose a recipe, or a node's manifest",
            Self::Photo(..) => "Choose a photo",
            Self::Recipe => "Name the new recipe",
            Self::Pack => "Choose a new or empty folder",
            Self::OutputFolder => "Choose the folder to build into",
        }
    }

    fn ask_system(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let dialog = rfd::FileDialog::new().set_title(self.title()).set_directory(folder);
        match self {
            Self::Open | Self::Manifest => dialog.add_filter("RON", &["ron"]).pick_file(),
            Self::SaveAs => dialog.add_filter("RON", &["ron"]).set_file_name(name).save_file(),
            Self::Recipe => dialog.add_filter("RON", &["ron"]).set_file_name("recipe.ron").save_file(),
            Self::Import | Self::Param(..) | Self::Photo(..) => dialog.pick_file(),
            Self::OutputFolder | Self::Pack => dialog.pick_folder(),
        }
    }
}

pub enum Answer {
    Waiting,
    Cancelled,
    /// `confirmed` is true if the user has already agreed to replace the file.
    Path {
        path: PathBuf,
        confirmed: bool,
    },
}

pub struct Picker {
    pub purpose: Purpose,
    folder: PathBuf,
    text: String,
    /// The system's dialog, while it is open.
    system: Option<mpsc::Receiver<Option<PathBuf>>>,
}

impl Picker {
    pub fn new(context: &egui::Context, purpose: Purpose, folder: PathBuf, name: &str, use_system: bool) -> Self {
        let system = use_system.then(|| {
            let ((sender, receiver), context) = (mpsc::channel(), context.clone());
            let (purpose, folder, name) = (purpose.clone(), folder.clone(), name.to_owned());
            std::thread::spawn(move || {
                let started = Instant::now();
                let path = purpose.ask_system(&folder, &name);
                if path.is_some() || started.elapsed() > TOO_QUICK {
                    let _ = sender.send(path);
                }
                drop(sender);
                context.request_repaint();
            });
            receiver
        });
        Self { purpose, folder, text: String::new(), system }
    }

    pub fn show(&mut self, context: &egui::Context) -> Answer {
        match self.system.as_ref().map(mpsc::Receiver::try_recv) {
            Some(Ok(path)) => return path.map_or(Answer::Cancelled, |path| Answer::Path { path, confirmed: true }),
            Some(Err(mpsc::TryRecvError::Disconnected)) => self.system = None,
            _ => {}
        }
        // The text field is shown even while the system's dialog is open, in case that dialog hangs or is hidden.
        let shown = theme::dialog(context, self.purpose.title(), 460.0, |ui| {
            let lead = if self.system.is_some() { "Choose in the file dialog, or type" } else { "Type" };
            theme::hint(ui, &format!("{lead} a full path, or one relative to {}", self.folder.display()));
            theme::named(ui.add(egui::TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY)), "Path")
                .request_focus();
            let (chosen, cancelled) =
                ui.horizontal(|ui| (theme::main_button(ui, "OK").clicked(), ui.button("Cancel").clicked())).inner;
            match self.text.trim() {
                _ if cancelled => Answer::Cancelled,
                text if !text.is_empty() && (chosen || ui.input(|input| input.key_pressed(egui::Key::Enter))) => {
                    let home = text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
                    Answer::Path { path: home.unwrap_or_else(|| self.folder.join(text)), confirmed: false }
                }
                _ => Answer::Waiting,
            }
        });
        if shown.should_close() { Answer::Cancelled } else { shown.inner }
    }
}
