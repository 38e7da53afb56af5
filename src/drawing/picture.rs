//! A picture as it is worked on: upright, straightened, and of one size whatever the file's.

use std::io::Cursor;

use glam::{Mat3, Vec2, Vec3};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{Plane, svg};

/// Pixels along the longer side. Every length in the tracing is in these, so the file's size does not matter.
pub const SIDE: usize = 900;
const MAX_DECODED_BYTES: u64 = 1 << 30;

/// Top left, top right, bottom right and bottom left, as shares of the file's width and height.
pub type Corners = [Vec2; 4];

pub struct Picture {
    /// Red, green and blue as stored, and opacity, from 0 to 1.
    pub planes: [Plane; 4],
    /// How far a stored value may be from the one that was meant.
    pub coarseness: f32,
    /// The file's own pixels to one of these.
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

/// The size, in the file's own units, of what lies between the corners.
pub fn straightened_size(corners: Corners, file: Vec2) -> Vec2 {
    let [a, b, c, d] = corners.map(|corner| corner * file);
    Vec2::new(a.distance(b) + d.distance(c), a.distance(d) + b.distance(c)) / 2.0
}

pub fn decode(bytes: &[u8]) -> Result<(DynamicImage, f32), String> {
    let format =
        image::guess_format(bytes).ok().filter(|format| [ImageFormat::Png, ImageFormat::Jpeg].contains(format));
    let Some(format) = format else { return Ok((svg::render(&svg::parse(bytes)?)?, 0.6 / 255.0)) };
    let damaged = |error: image::ImageError| format!("this picture cannot be read: {error}");
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?;
    if decoder.total_bytes() > MAX_DECODED_BYTES {
        return Err(format!("this picture is past the limit of {} MiB, once decoded", MAX_DECODED_BYTES >> 20));
    }
    let orientation = decoder.orientation().map_err(damaged)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    let is_deep = image.color().bytes_per_pixel() > image.color().channel_count();
    Ok((
        image,
        if format == ImageFormat::Jpeg {
            2.5
        } else if is_deep {
            0.0
        } else {
            0.6
        } / 255.0,
    ))
}

impl Picture {
    pub fn read(bytes: &[u8], corners: Corners) -> Result<Self, String> {
        let (projection, (image, coarseness)) = (projection(corners)?, decode(bytes)?);
        let size = straightened_size(corners, Vec2::new(image.width() as f32, image.height() as f32));
        let density = size.max_element() / SIDE as f32;
        let [width, height] = (size / density).round().max(Vec2::splat(8.0)).to_array().map(|side| side as usize);
        // A large file is first averaged down, so that no thin line falls between the samples.
        let shrunk =
            [image.width(), image.height()].map(|side| ((side as f32 / (density / 1.5).max(1.0)) as u32).max(1));
        let image = if density > 1.5 { image.thumbnail_exact(shrunk[0], shrunk[1]) } else { image }.into_rgba32f();
        let (file, pixels) = (Vec2::new(image.width() as f32, image.height() as f32), image.as_raw());
        let planes = [0, 1, 2, 3].map(|channel| {
            // Colour counts as far as it is opaque.
            let weighted = |pixel: &[f32]| if channel == 3 { pixel[3] } else { pixel[channel] * pixel[3] };
            let whole = Plane { width: image.width() as usize, values: pixels.chunks(4).map(weighted).collect() };
            Plane::from_fn(width, height, |x, y| {
                whole.at(project(
                    projection,
                    Vec2::new((x as f32 + 0.5) / width as f32, (y as f32 + 0.5) / height as f32),
                ) * file
                    - 0.5)
            })
        });
        let [red, green, blue, opacity] = planes;
        let [red, green, blue] =
            [red, green, blue].map(|plane| plane.like(|at| plane.values[at] / opacity.values[at].max(1e-4)));
        Ok(Self { planes: [red, green, blue, opacity], coarseness, density })
    }

    /// The straightened size in pixels.
    pub fn size(&self) -> Vec2 {
        Vec2::new(self.planes[0].width as f32, self.planes[0].height() as f32)
    }

    /// Red, green and blue, laid on white.
    pub fn on_white(&self) -> [Plane; 3] {
        let opacity = &self.planes[3].values;
        [0, 1, 2]
            .map(|channel| self.planes[channel].like(|at| 1.0 - opacity[at] * (1.0 - self.planes[channel].values[at])))
    }
}
