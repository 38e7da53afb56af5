//! Separates the ink in a photo or scan from the paper and the lighting.

use glam::{Mat3, Vec2, Vec3};

use super::mask::Mask;
use super::picture::{Picture, SIDE};
use super::{Plane, Role};
use crate::value::color::Srgb;

/// Dark shapes wider than twice this, in sheet units, are treated as shadows.
pub const WIDEST_PEN: f32 = SIDE as f32 / 45.0;
/// Hysteresis: the threshold for ink to continue a line, as a fraction of the threshold to start one.
const FAINTEST: f32 = 0.6;
/// Ink with less saturation than this, relative to its darkness, is pencil.
const LEAST_SATURATION: f32 = 0.3;

/// A picture with fewer pixels than this for each blot of ink is a texture. A densely lettered map has about 400.
const PIXELS_PER_BLOT: usize = 160;
pub const TOO_MANY_LINES: &str = "the picture has too many lines to be a drawing; lower `sensitivity`, or for painted heights set `mode` to \"brightness\"";

/// The ink colour for each role.
pub type Legend = Vec<(Role, Srgb)>;

/// Whether the lines are light on a dark board. Such a picture is read as its negative.
pub fn is_chalk(brightest: &Plane) -> bool {
    let board = brightest.quantile(0.5);
    board < 0.3 && brightest.quantile(0.995) > 2.0 * board + 0.1
}

/// The fraction of each channel's light that the ink absorbs, from 0 to 1.
fn absorbed<const N: usize>(colors: [Plane; N], zoom: f32) -> [Plane; N] {
    let colors = colors.map(|plane| plane.blurred(1));
    let brightest = colors[0].like(|at| colors.iter().map(|plane| plane.values[at]).fold(0.0, f32::max));
    let colors =
        if is_chalk(&brightest) { colors.map(|plane| plane.like(|at| 1.0 - plane.values[at])) } else { colors };
    let brightest = colors[0].like(|at| colors.iter().map(|plane| plane.values[at]).fold(0.0, f32::max));
    // A morphological closing removes the pen strokes, but leaves the edge of a shadow in place.
    let widest = (WIDEST_PEN * zoom) as usize;
    let light = brightest.greatest_within(widest).least_within(widest).blurred(2);
    colors.map(|plane| {
        // Inside a wide black area there is no light to absorb, so only the area's edge reads as a line.
        let share = plane.like(|at| 1.0 - (light.values[at] - plane.values[at]) / light.values[at].max(0.1));
        let paper = share.quantile(0.7).max(0.05);
        share.like(|at| (1.0 - share.values[at] / paper).clamp(0.0, 1.0))
    })
}

/// A colour's offset from grey: its direction is the hue, and its length the chroma.
fn hue([red, green, blue]: [f32; 3]) -> Vec2 {
    Vec2::new(red - (green + blue) / 2.0, (green - blue) * 0.866)
}

/// The role of ink that absorbs `absorption` of each channel. Pencil gets the legend's grey role, or else ridge.
pub fn role_of(absorption: [f32; 3], legend: &Legend) -> Role {
    let is_grey = |absorption: [f32; 3]| {
        hue(absorption).length() < LEAST_SATURATION * absorption.into_iter().fold(1e-3, f32::max)
    };
    let alike = legend
        .iter()
        .map(|(role, color)| (*role, color.map(|channel| 1.0 - f32::from(channel) / 255.0)))
        .filter(|(_, known)| is_grey(*known) == is_grey(absorption));
    let likeness = |known: [f32; 3]| hue(known).normalize_or_zero().dot(hue(absorption));
    alike.max_by(|a, b| likeness(a.1).total_cmp(&likeness(b.1))).map_or(Role::Ridge, |(role, _)| role)
}

/// The mask of inked pixels, given the ink's absorption at each.
fn drawn(strength: &Plane, sensitivity: f32) -> Mask {
    // A line's width is measured at half its peak darkness, so it does not depend on how hard the pen was pressed.
    let (darkest, grain) = (strength.greatest_within(4), strength.quantile(0.55));
    let least = (0.07 + 3.0 * grain.min(0.05)) * 4f32.powf(0.5 - sensitivity);
    // A fine line is kept where it meets a bolder one, as long as it is darker than the paper on both its sides.
    let is_crest = |at: usize| {
        let (place, limit) = (strength.centre(at), 0.5 * strength.values[at]);
        let ways = [Vec2::X, Vec2::Y, Vec2::ONE, Vec2::new(1.0, -1.0)];
        ways.into_iter().any(|way| strength.under(place + 2.0 * way).max(strength.under(place - 2.0 * way)) < limit)
    };
    let faint = strength.like(|at| {
        let (own, darkest) = (strength.values[at], darkest.values[at]);
        own > FAINTEST * least && (own > 0.6 * darkest || (own > 0.3 * darkest && is_crest(at)))
    });
    // Faint ink counts where it continues a line that is clear for a good part of its length.
    let mut drawn = faint.like(|at| faint.values[at] && strength.values[at] > least);
    for blot in faint.components(true) {
        if blot.iter().filter(|at| drawn.values[**at]).count() * 4 > blot.len() {
            blot.into_iter().for_each(|at| drawn.values[at] = true);
        }
    }
    drawn
}

/// The mask of pixels inked in any colour. Working in grey ignores the light's colour and a camera's colour noise.
pub fn any_color(picture: &Picture, sensitivity: f32) -> Result<Mask, String> {
    let [red, green, blue, opacity] = &picture.planes;
    let grey =
        red.like(|at| 1.0 - opacity.values[at] * (1.0 - (red.values[at] + green.values[at] + blue.values[at]) / 3.0));
    let [strength] = absorbed([grey], picture.zoom());
    let drawn = drawn(&strength, sensitivity);
    let is_texture = drawn.components(true).len() * PIXELS_PER_BLOT > drawn.values.len();
    if is_texture { Err(TOO_MANY_LINES.to_owned()) } else { Ok(drawn) }
}

/// The role of each pixel that is drawn on.
pub fn roles(picture: &Picture, legend: &Legend, sensitivity: f32) -> Plane<Option<Role>> {
    let absorption = absorbed(picture.on_white(), picture.zoom());
    let strength = absorption[0].like(|at| absorption.iter().map(|plane| plane.values[at]).fold(0.0, f32::max));
    // JPEG smears colour, and a line's pale edge has little of it, so colour is blurred with the ink's strength as
    // weight.
    let tints = absorption.map(|plane| plane.like(|at| plane.values[at] * strength.values[at]).blurred(2));
    let drawn = drawn(&strength, sensitivity);
    drawn.like(|at| drawn.values[at].then(|| role_of(tints.each_ref().map(|tint| tint.values[at]), legend)))
}

/// Estimates the lighting on a partly shaded sheet, by fitting a quadratic surface to its brightest parts. Also returns
/// the fraction of the sheet that is bare paper.
fn fit_lighting(grey: &Plane) -> (Plane, f32) {
    let (smooth, size) = (grey.blurred(3), Vec2::new(grey.width as f32, grey.height() as f32));
    let place = |index: usize| Vec2::new((index % 40) as f32 + 0.5, (index / 40) as f32 + 0.5) / 20.0 - 1.0;
    let samples: Vec<_> = (0..1600).map(|index| (place(index), smooth.at((place(index) + 1.0) / 2.0 * size))).collect();
    let terms = |p: Vec2| [Vec3::new(1.0, p.x, p.y), Vec3::new(p.x * p.x - 0.33, p.x * p.y, p.y * p.y - 0.33)];
    let light = |fit: &[Vec3; 2], p: Vec2| terms(p)[0].dot(fit[0]) + terms(p)[1].dot(fit[1]);
    let mut fit = [Vec3::ZERO; 2];
    // Least squares, alternating between the linear and the quadratic terms. Samples darker than the fit get almost no
    // weight.
    for round in 0..80 {
        let (mut normal, mut sum) = (Mat3::IDENTITY * 1e-3, Vec3::ZERO);
        for &(p, value) in &samples {
            let (miss, terms) = (value - light(&fit, p), terms(p)[round % 2]);
            let weight = if miss < -0.02 { 0.002 } else { 1.0 };
            normal += Mat3::from_cols(terms * terms.x, terms * terms.y, terms * terms.z) * weight;
            sum += terms * miss * weight;
        }
        fit[round % 2] += normal.inverse() * sum;
    }
    let bare = samples.iter().filter(|(p, value)| *value > 0.3 && (value - light(&fit, *p)).abs() < 0.03).count();
    (
        Plane::from_fn(grey.width, grey.height(), |x, y| light(&fit, Vec2::new(x as f32, y as f32) / size * 2.0 - 1.0)),
        bare as f32 / 1600.0,
    )
}

/// The greys from 0 to 1, smoothed as far as the file's precision allows. On `paper`, uneven lighting is removed.
pub fn greys(picture: &Picture, paper: Option<bool>) -> Plane {
    let [red, green, blue, opacity] = &picture.planes;
    let mut grey = red.like(|at| (red.values[at] + green.values[at] + blue.values[at]) / 3.0);
    let mut tolerance = picture.coarseness;
    if paper != Some(false) && opacity.quantile(0.01) > 0.99 {
        let (light, bare) = fit_lighting(&grey);
        let evened = grey.like(|at| (grey.values[at] / light.values[at].max(0.05)).min(1.0));
        // A painted slope fits such a surface too, but has no grain and nothing drawn on it.
        let smooth = grey.blurred(2);
        let grain = grey.like(|at| (grey.values[at] - smooth.values[at]).abs()).quantile(0.5);
        if paper.unwrap_or(bare > 0.3 && evened.quantile(0.02) < 0.8 && grain > 0.001) {
            (grey, tolerance) = (evened, tolerance + 4.0 * grain);
        }
    }
    // Blur, but keep each value within `tolerance` of the original. That removes banding and JPEG blocks, and leaves
    // real edges sharp.
    let mut smooth = grey.clone();
    let radii = [24.0, 24.0, 12.0, 12.0, 6.0, 3.0].map(|radius| radius * picture.zoom());
    for radius in radii.into_iter().chain([(1.0 / picture.density).min(24.0)]) {
        let radius = radius as usize;
        let (sum, weight) =
            (smooth.like(|at| smooth.values[at] * opacity.values[at]).blurred(radius), opacity.blurred(radius));
        smooth = grey.like(|at| {
            (sum.values[at] / weight.values[at].max(1e-4))
                .clamp(grey.values[at] - tolerance, grey.values[at] + tolerance)
        });
    }
    smooth
}
