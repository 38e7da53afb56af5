//! The contact sheet: a small, titled picture of each build of a batch.

use std::path::PathBuf;

use font8x8::{BASIC_FONTS, LATIN_FONTS, UnicodeFonts};

use crate::capture::Sources;
use crate::cli::render::write_picture;
use crate::formats::OutputFolder;
use crate::still::{Portrait, Rows};
use crate::view::{Look, Quality, Renderer};
use crate::{Control, Engine, Fault, Graph, Result};

const PICTURE: [usize; 2] = [384, 216];
const CAPTION: usize = 26;
const GAP: usize = 6;
/// The pictures on one sheet. A longer batch gets more sheets.
const MAX_PICTURES: usize = 100;
/// A picture this small cannot show more detail than this many cells.
const CELLS: u32 = 512;
const BACKGROUND: [u8; 3] = [23, 25, 29];

#[derive(Default)]
pub struct Sheet {
    renderer: Option<Renderer>,
    /// A build that failed has no picture.
    cards: Vec<(String, Option<Rows>)>,
    written: Vec<PathBuf>,
}

fn write_text(rows: &mut Rows, [left, top]: [usize; 2], text: &str, color: [u8; 3]) {
    const SCALE: usize = 2;
    let (room, letters) = (PICTURE[0] / (8 * SCALE), text.chars().count());
    // Keep the end of a long title, since that is the part that differs between builds.
    for (place, letter) in text.chars().skip(letters.saturating_sub(room)).enumerate() {
        let glyph = BASIC_FONTS.get(letter).or(LATIN_FONTS.get(letter)).or(BASIC_FONTS.get('?')).unwrap_or_default();
        for (x, y) in (0..8 * SCALE).flat_map(|y| (0..8 * SCALE).map(move |x| (x, y))) {
            if glyph[y / SCALE] >> (x / SCALE) & 1 == 1 {
                rows[top + y][3 * (left + place * 8 * SCALE + x)..][..3].copy_from_slice(&color);
            }
        }
    }
}

impl Sheet {
    /// The graph as `cuesta render` would show it.
    pub fn picture(&mut self, engine: &mut Engine, graph: &Graph, control: &Control) -> Result<Rows> {
        let program = crate::build::checked(graph)?;
        let sources = Sources::named(&program, &graph.first_shown(&program).unwrap_or_default()).map_err(Fault::new)?;
        let quality = Quality::suiting(engine.adapter());
        let renderer = match &mut self.renderer {
            Some(renderer) => renderer,
            None => self.renderer.insert(Renderer::new(&engine.gpu.device, &engine.gpu.queue, quality)?),
        };
        let (size, most_cells) = (PICTURE.map(|side| side as u32), CELLS);
        let (shot, look) = (&graph.shot, Look::default());
        Portrait { program: &program, sources, shot, look, walks: false, size, most_cells }
            .draw(engine, renderer, control)
    }

    pub fn add(&mut self, out: &OutputFolder, title: String, picture: Option<Rows>) -> Result<()> {
        self.cards.push((title, picture));
        if self.cards.len() == MAX_PICTURES { self.write(out) } else { Ok(()) }
    }

    /// Writes the last sheet, and returns the paths of all sheets.
    pub fn finish(mut self, out: &OutputFolder) -> Result<Vec<PathBuf>> {
        if !self.cards.is_empty() {
            self.write(out)?;
        }
        Ok(self.written)
    }

    fn write(&mut self, out: &OutputFolder) -> Result<()> {
        let columns = (self.cards.len() as f64).sqrt().ceil() as usize;
        let (step, counts) =
            ([PICTURE[0] + GAP, PICTURE[1] + CAPTION + GAP], [columns, self.cards.len().div_ceil(columns)]);
        let size = [0, 1].map(|axis| counts[axis] * step[axis] + GAP);
        let mut rows = vec![BACKGROUND.repeat(size[0]); size[1]];
        for (index, (title, picture)) in self.cards.drain(..).enumerate() {
            let [left, top] = [GAP + index % columns * step[0], GAP + index / columns * step[1]];
            for (row, pixels) in rows[top..].iter_mut().zip(picture.iter().flatten()) {
                row[3 * left..][..pixels.len()].copy_from_slice(pixels);
            }
            if picture.is_none() {
                write_text(&mut rows, [left + PICTURE[0] / 2 - 48, top + PICTURE[1] / 2], "failed", [255, 122, 116]);
            }
            write_text(&mut rows, [left, top + PICTURE[1] + 5], &title, [226, 229, 235]);
        }
        let number = if self.written.is_empty() { String::new() } else { format!("_{}", self.written.len() + 1) };
        let name = format!("contact_sheet{number}.png");
        write_picture(out, name.as_ref(), size.map(|side| side as u32), rows)?;
        self.written.push(out.path().join(name));
        Ok(())
    }
}
