//! Moves the editor to a new device after its own was lost, as in a driver's reset. The documents, their histories and
//! the selection live on the host, so they stay. Everything on the GPU is computed again.

use std::time::{Duration, Instant};

use super::preview::{Preview, Results};
use super::settings::SettingsPanel;
use super::viewport::Viewport;
use super::{Editor, Graphics};
use crate::{Cache, Result};

/// Losses that are closer together than this are taken to have one cause.
pub const RECENT: Duration = Duration::from_secs(60);
/// After this many recent losses, failed restarts included, the editor gives up.
const MAX_RECENT_LOSSES: usize = 6;
/// A driver needs a moment to reset. Each further attempt waits this much longer.
const PAUSE: Duration = Duration::from_millis(500);

/// When the device was recently lost.
#[derive(Default)]
pub struct Losses(Vec<Instant>);

impl Losses {
    /// Records a loss. Returns how long to wait before the next attempt, or `None` if there is to be none.
    pub fn record(&mut self) -> Option<Duration> {
        self.0.retain(|at| at.elapsed() < RECENT);
        self.0.push(Instant::now());
        (self.0.len() < MAX_RECENT_LOSSES).then(|| PAUSE * self.0.len() as u32)
    }
}

impl Editor {
    /// Continues in a new window. If this fails, the editor is unchanged.
    pub(super) fn move_to_device(
        &mut self,
        context: &egui::Context,
        graphics: Graphics,
        settings: SettingsPanel,
        pauses_preview: bool,
    ) -> Result<()> {
        let engine = graphics.engine(Cache::Memory, Graphics::PREVIEW_WEIGHT)?;
        self.viewport = Viewport::new(graphics.clone(), &self.viewport.shot(self.model.shown()))?;
        super::theme::apply(context);
        self.adapter = engine.adapter().name.clone();
        self.preview = Preview::new(engine, context);
        self.history.stop_comparing();
        (self.builder.graphics, self.graphics, self.settings) = (graphics.clone(), graphics, settings);
        for (model, files) in
            self.outer.iter_mut().map(|outer| outer.parts()).chain([(&mut self.model, &mut self.files)])
        {
            (model.results, model.transport) = (Results::default(), Default::default());
            model.document.end_gesture();
            files.leave_window();
        }
        // The new window has yet to be given its title and the height of its graph.
        (self.title, self.graph_share.0) = (String::new(), 0.0);
        self.is_preview_paused = pauses_preview;
        if pauses_preview {
            self.model.show_refusal(
                "The GPU was lost again, so the preview is paused. Your work is safe. \
                 Undo or bypass your last change, and resume the preview at the bottom left.",
            );
        } else {
            self.model.show_notice(format!(
                "The GPU was lost. Cuesta carries on with {}, and your work is safe.",
                self.adapter
            ));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_grows_until_the_editor_gives_up() {
        let mut losses = Losses::default();
        let pauses: Vec<_> = std::iter::from_fn(|| losses.record()).take(100).collect();
        assert_eq!(pauses.len(), MAX_RECENT_LOSSES - 1);
        assert!(pauses.is_sorted_by(|a, b| a < b));
    }
}
