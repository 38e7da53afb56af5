//! Chooses the size at which a picture is read, from the width and spacing of its lines.

use glam::{Vec2, Vec3};

use super::picture::{self, Corners, SIDE, Scan};
use super::plane::{quantile, running};
use super::{Plane, ink};

/// The pixels that tracing needs across a line, and from the middle of one line to the next.
const PEN_PIXELS: f32 = 1.6;
const PITCH_PIXELS: f32 = 9.0;
/// Enlarging a file by more than this separates no more lines.
const MAX_ENLARGEMENT: f32 = 3.0;
/// A camera's noise can look like fine lines, so a line counts only if it is this much darker than the faintest ink.
const CLEAR_OF_NOISE: f32 = 0.12;
/// How many rows, and how many columns, are measured.
const TRANSECTS: usize = 64;
const MAX_TRANSECT_PIXELS: f32 = 16_384.0;

/// Where a transect crosses a line, in the file's pixels.
struct Crossing {
    middle: f32,
    width: f32,
    darkness: f32,
}

/// The crossings along a row of brightnesses.
fn crossings(row: &[f32]) -> Vec<Crossing> {
    let widest = (ink::WIDEST_PEN / SIDE as f32 * row.len() as f32) as usize + 1;
    let paper = running(&running(row, widest, f32::max), widest, f32::min);
    let ink: Vec<_> = row.iter().zip(paper).map(|(value, paper)| 1.0 - value / paper.max(0.02)).collect();
    let least = 0.12 + 3.0 * quantile(ink.iter().copied(), 0.4).unwrap_or_default();
    let darkest = running(&ink, 3, f32::max);
    let is_drawn = |at: usize| ink[at] > least.max(0.5 * darkest[at]);
    let crossing = |run: &[usize]| Crossing {
        middle: (run[0] + run[run.len() - 1]) as f32 / 2.0,
        width: run.len() as f32,
        darkness: run.iter().map(|at| ink[*at]).fold(0.0, f32::max),
    };
    let drawn: Vec<_> = (0..row.len()).filter(|at| is_drawn(*at)).collect();
    let runs = drawn.chunk_by(|one, next| one + 1 == *next);
    runs.map(crossing).filter(|crossing| crossing.darkness > least + CLEAR_OF_NOISE).collect()
}

/// How many pixels the sheet's longer side needs for thin lines to show and close lines to stay apart. The result is
/// from [`SIDE`] to `most`.
pub fn needed_side(scan: &Scan, corners: Corners, most: usize) -> Result<usize, String> {
    let (projection, file, pixel) = (picture::projection(corners)?, scan.size(), scan.pixels());
    let size = picture::straightened_size(corners, file);
    let size = (size * (MAX_TRANSECT_PIXELS / size.max_element()).min(1.0)).max(Vec2::ONE);
    let mut transects = Vec::new();
    for (along, across) in [(Vec2::X, Vec2::Y), (Vec2::Y, Vec2::X)] {
        let length = size.dot(along);
        let colors: Plane<Vec3> = Plane::from_fn(length as usize, TRANSECTS, |step, transect| {
            let place = along * (step as f32 + 0.5) / length + across * (transect as f32 + 0.5) / TRANSECTS as f32;
            let color = pixel(picture::project(projection, place) * file);
            color.truncate() + 1.0 - color.w
        });
        let brightest = colors.like(|at| colors.values[at].max_element());
        let is_chalk = ink::is_chalk(&brightest);
        let light =
            colors.like(|at| if is_chalk { 1.0 - brightest.values[at] } else { colors.values[at].element_sum() / 3.0 });
        transects.extend(light.values.chunks(light.width).map(crossings));
    }
    // The paper's grain and its ruled lines are much fainter than the pen.
    let pen_darkness = quantile(transects.iter().flatten().map(|crossing| crossing.darkness), 0.9).unwrap_or_default();
    transects.iter_mut().for_each(|transect| transect.retain(|crossing| crossing.darkness > 0.4 * pen_darkness));
    let pitches = transects.iter().flat_map(|transect| transect.windows(2).map(|pair| pair[1].middle - pair[0].middle));
    let for_pitch = quantile(pitches, 0.03).map_or(0.0, |pitch| PITCH_PIXELS / pitch);
    let widths = transects.iter().flatten().map(|crossing| crossing.width);
    // Enlarging the file does not make a line show better.
    let for_pen = quantile(widths, 0.25).map_or(0.0, |pen| (PEN_PIXELS / pen).min(1.0));
    Ok(((size.max_element() * for_pitch.max(for_pen).min(MAX_ENLARGEMENT)) as usize).clamp(SIDE, most))
}
