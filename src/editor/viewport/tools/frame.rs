//! The frame round the chosen curve, whose corners move, turn and scale the whole curve.

use egui::{Color32, Ui};
use glam::{Affine2, Vec2};

use super::handles::handle;
use super::{Gesture, Ground};
use crate::drawing::Curve;
use crate::drawing::geometry::{self, Rect};

/// The frame stands this far off the curve, as a fraction of the world's longer side.
const MARGIN: f32 = 0.035;
/// A drag shrinks a curve to no less than this fraction of its size.
const LEAST_SCALE: f32 = 0.02;

/// The change that dragging a corner from one place to another makes. Both are measured from the curve's centre.
type Change = fn(Vec2, Vec2) -> Affine2;

const CORNERS: [(&str, [f32; 2], Change); 3] = [
    ("move", [-1.0, 1.0], |from, to| Affine2::from_translation(to - from)),
    ("turn", [1.0, 1.0], |from, to| Affine2::from_angle(to.to_angle() - from.to_angle())),
    ("scale", [1.0, -1.0], |from, to| {
        Affine2::from_scale(Vec2::splat((to.dot(from) / from.dot(from)).max(LEAST_SCALE)))
    }),
];

fn frame_of(curve: &Curve, span: f32) -> Rect {
    Rect::around(curve.line(span / 200.0)).grown(MARGIN * span)
}

pub(super) fn run(ground: &Ground<'_>, ui: &Ui, curve: &mut Curve, gesture: &mut Gesture) {
    let span = ground.span();
    let corner = |frame: Rect, way: [f32; 2]| frame.centre() + Vec2::from(way) * frame.size() / 2.0;
    let frame = frame_of(curve, span);
    let ring = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]].map(|way| corner(frame, way));
    ground.line(
        geometry::pieces(&ring).flat_map(|(from, to)| geometry::resampled(&[from, to], span / 100.0)),
        0.8,
        Color32::from_white_alpha(120),
    );
    for (name, way, change) in CORNERS {
        let Some(to) = handle(ground, ui, name, corner(frame, way)) else { continue };
        // Each move starts again from the curve as it was, so that rounding does not add up.
        let before = if let Gesture::Frame(before) = gesture { before.clone() } else { curve.clone() };
        let (frame, centre) = (frame_of(&before, span), frame_of(&before, span).centre());
        let about_centre = change(corner(frame, way) - centre, to - centre) * Affine2::from_translation(-centre);
        *curve = before.transformed(Affine2::from_translation(centre) * about_centre, span);
        *gesture = Gesture::Frame(before);
    }
}
