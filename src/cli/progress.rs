//! The progress bar of a long command.

use indicatif::{ProgressBar, ProgressStyle};

use super::terminal::escape;
use crate::Control;

const STEPS: u64 = 1000;

/// Runs `work` with a copy of `control` that draws a bar. The bar hides itself unless stderr is a terminal.
pub fn with_bar<T>(control: &Control, work: impl FnOnce(&Control) -> T) -> T {
    let style =
        ProgressStyle::with_template("{bar:32} {percent:>3}% {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(STEPS).with_style(style);
    let shown = bar.clone();
    let result = work(&control.clone().on_progress(move |progress| {
        shown.set_message(format!("{} at {}", escape(progress.node), progress.resolution));
        shown.set_position((progress.fraction * STEPS as f32) as u64);
    }));
    bar.finish_and_clear();
    result
}
