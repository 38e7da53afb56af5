//! Decodes a picture, turns it upright, corrects its perspective and resamples it.

use std::io::Cursor;

use glam::{Mat3, Vec2, Vec3, Vec4};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{Plane, svg};

/// The length of a sheet's longer side in *sheet units*. A picture is read with at least this many pixels on that side.
pub const SIDE: usize = 900;
const MAX_DECODED_BYTES: u64 = 1 << 30;
/// The most samples on each axis that are averaged into one pixel.
const MAX_TAPS: f32 = 10.0;

/// Top left, top right, bottom right and bottom left, as fractions of the file's width and height.
pub type Corners = [Vec2; 4];
pub const CORNER_NAMES: [&str; 4] = ["top_left", "top_right", "bottom_right", "bottom_left"];
pub const WHOLE: Corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];

/// A decoded picture file, at its own resolution.
pub struct Scan {
    image: DynamicImage,
    coarseness: f32,
}

pub struct Picture {
    /// Red, green and blue as stored, and opacity, from 0 to 1.
    pub planes: [Plane; 4],
    /// The largest error that quantisation or compression may have left in a value.
    pub coarseness: f32,
    /// How many of the file's pixels span one pixel of this picture.
    pub density: f32,
}

/// The projection from the unit square to the corners, if they bound a convex shape.
pub fn projection(corners: Corners) -> Result<Mat3, String> {
    let turns = [0, 1, 2, 3]
        .map(|at| (corners[(at + 1) % 4] - corners[at]).perp_dot(corners[(at + 2) % 4] - corners[(at + 1) % 4]));
    if !(turns.iter().all(|turn| *turn > 1e-4) || turns.iter().all(|turn| *turn < -1e-4)) {
        return Err("the four corners must go round a convex shape, in order".to_owned());
    }
    let [first, across, opposite, down] = corners.map(|corner| corner.extend(1.0));
    let scales = Mat3::from_cols(across, down, -first).inverse() * opposite;
    let origin = first * scales.z;
    Ok(Mat3::from_cols(across * scales.x - origin, down * scales.y - origin, origin))
}

pub fn project(projection: Mat3, point: Vec2) -> Vec2 {
    let Vec3 { x, y, z } = projection * point.extend(1.0);
    Vec2::new(x, y) / z
}

/// The size of the area between the corners, in the file's own units.
pub fn straightened_size(corners: Corners, file: Vec2) -> Vec2 {
    let [a, b, c, d] = corners.map(|corner| corner * file);
    Vec2::new(a.distance(b) + d.distance(c), a.distance(d) + b.distance(c)) / 2.0
}

impl Scan {
    /// An SVG is drawn with `svg_side` pixels along its longer side.
    pub fn decode(bytes: &[u8], svg_side: usize) -> Result<Self, String> {
        let known = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Bmp, ImageFormat::WebP];
        let Some(format) = image::guess_format(bytes).ok().filter(|format| known.contains(format)) else {
            return Ok(Self { image: svg::render(&svg::parse(bytes)?, svg_side)?, coarseness: 0.6 / 255.0 });
        };
        let damaged = |error: image::ImageError| format!("this picture cannot be read: {error}");
        let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?;
        if decoder.total_bytes() > MAX_DECODED_BYTES {
            return Err(format!("this picture is past the limit of {} MiB, once decoded", MAX_DECODED_BYTES >> 20));
        }
        if decoder.total_bytes() == 0 {
            return Err("this picture has no pixels".to_owned());
        }
        let orientation = decoder.orientation().map_err(damaged)?;
        let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
        image.apply_orientation(orientation);
        let levels = match format {
            ImageFormat::Jpeg | ImageFormat::WebP => 2.5,
            _ if image.color().bytes_per_pixel() > image.color().channel_count() => 0.0,
            _ => 0.6,
        };
        Ok(Self { image, coarseness: levels / 255.0 })
    }

    pub fn into_image(self) -> DynamicImage {
        self.image
    }

    pub fn size(&self) -> Vec2 {
        Vec2::new(self.image.width() as f32, self.image.height() as f32)
    }

    /// A function from a place, in pixels, to the colour of the pixel there, premultiplied by its opacity.
    pub fn pixels(&self) -> impl Fn(Vec2) -> Vec4 + Sync {
        let (bytes, color) = (self.image.as_bytes(), self.image.color());
        let (width, height) = (self.image.width() as usize, self.image.height() as usize);
        let (channels, stride) = (usize::from(color.channel_count()), usize::from(color.bytes_per_pixel()));
        move |place| {
            let first = ((place.y as usize).min(height - 1) * width + (place.x as usize).min(width - 1)) * stride;
            let value = |channel: usize| match stride > channels {
                true => f32::from(u16::from_ne_bytes([0, 1].map(|byte| bytes[first + 2 * channel + byte]))) / 65535.0,
                false => f32::from(bytes[first + channel]) / 255.0,
            };
            let color = if channels < 3 { Vec3::splat(value(0)) } else { Vec3::new(value(0), value(1), value(2)) };
            color.extend(1.0) * if channels.is_multiple_of(2) { value(channels - 1) } else { 1.0 }
        }
    }

    /// The area between the corners, rectified, with `side` pixels along its longer side.
    pub fn straightened(&self, corners: Corners, side: usize) -> Result<Picture, String> {
        let (projection, file, pixel) = (projection(corners)?, self.size(), self.pixels());
        let density = straightened_size(corners, file).max_element() / side as f32;
        let size = (straightened_size(corners, file) / density).round().max(Vec2::splat(8.0));
        let in_file = |place: Vec2| project(projection, place / size) * file;
        let bilinear = |place: Vec2| {
            let (corner, share) = ((place - 0.5).floor(), (place - 0.5).fract_gl());
            let row = |start: Vec2| pixel(start).lerp(pixel(start + Vec2::X), share.x);
            row(corner).lerp(row(corner + Vec2::Y), share.y)
        };
        // A large file is averaged over each pixel, so that no thin line falls between the samples.
        let taps = (density - 0.2).ceil().clamp(1.0, MAX_TAPS) as usize;
        let colors = Plane::from_fn(size.x as usize, size.y as usize, |x, y| {
            let place = Vec2::new(x as f32, y as f32);
            if taps == 1 {
                return bilinear(in_file(place + 0.5));
            }
            let (corner, mut sum) = (in_file(place), Vec4::ZERO);
            let [right, down] = [Vec2::X, Vec2::Y].map(|step| (in_file(place + step) - corner) / taps as f32);
            for row in 0..taps {
                for column in 0..taps {
                    let tap = corner + right * (column as f32 + 0.5) + down * (row as f32 + 0.5);
                    sum += if taps == 2 { bilinear(tap) } else { pixel(tap) };
                }
            }
            sum / (taps * taps) as f32
        });
        let planes = [0, 1, 2, 3].map(|channel| {
            colors
                .like(|at| colors.values[at][channel] / if channel == 3 { 1.0 } else { colors.values[at].w.max(1e-4) })
        });
        Ok(Picture { planes, coarseness: self.coarseness, density })
    }
}

impl Picture {
    /// Pixels per sheet unit.
    pub fn zoom(&self) -> f32 {
        self.size().max_element() / SIDE as f32
    }

    /// The straightened size in pixels.
    pub fn size(&self) -> Vec2 {
        self.planes[0].size()
    }

    /// Red, green and blue, composited over white.
    pub fn on_white(&self) -> [Plane; 3] {
        let opacity = &self.planes[3].values;
        [0, 1, 2]
            .map(|channel| self.planes[channel].like(|at| 1.0 - opacity[at] * (1.0 - self.planes[channel].values[at])))
    }
}
