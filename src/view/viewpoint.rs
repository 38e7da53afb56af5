//! A perspective camera in metres.

use glam::camera::rh::{proj::directx, view};
use glam::{DVec2, DVec3, Mat4, Vec3};

use crate::{Fault, Result};

/// A camera, in metres from a planet's centre: z is north, and x goes through longitude 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Viewpoint {
    pub(crate) eye: DVec3,
    /// Forward, right and up.
    pub(crate) axes: [DVec3; 3],
    /// The distance from the eye to the image plane, in pixels.
    pub(crate) focal_length: f64,
    pub(crate) size: [u32; 2],
}

impl Viewpoint {
    /// `field_of_view` is vertical and in degrees, and `size` is the picture's size in pixels.
    pub fn new(eye: [f64; 3], forward: [f64; 3], up: [f64; 3], field_of_view: f64, size: [u32; 2]) -> Self {
        let (forward, right) = (DVec3::from(forward).normalize(), DVec3::from(forward).cross(up.into()).normalize());
        let is_open = field_of_view > 0.0 && field_of_view < 180.0;
        let focal_length =
            if is_open { f64::from(size[1]) / 2.0 / (field_of_view / 2.0).to_radians().tan() } else { f64::NAN };
        Self { eye: eye.into(), axes: [forward, right, right.cross(forward)], focal_length, size }
    }

    /// The position of the eye.
    pub fn eye(&self) -> [f64; 3] {
        self.eye.into()
    }

    /// The ray from the eye through a point given in pixels from the picture's top left corner. It is scaled to reach
    /// one metre ahead.
    pub fn ray(&self, pixels: [f64; 2]) -> [f64; 3] {
        let offset = (DVec2::from(pixels) - self.half()) / self.focal_length;
        (self.axes[0] + self.axes[1] * offset.x - self.axes[2] * offset.y).into()
    }

    pub(crate) fn half(&self) -> DVec2 {
        DVec2::from(self.size.map(f64::from)) / 2.0
    }

    /// From metres relative to the eye into clip space, with reversed depth.
    pub(crate) fn to_clip(self, near: f32) -> Mat4 {
        let ([forward, _, up], half) = (self.axes.map(|axis| axis.as_vec3()), self.half());
        let angle = 2.0 * (half.y / self.focal_length).atan();
        directx::perspective_infinite_reverse(angle as f32, (half.x / half.y) as f32, near)
            * view::look_to_mat4(Vec3::ZERO, forward, up)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let is_valid = self.eye.length() < 1e15
            && self.axes.iter().all(|axis| axis.is_normalized())
            && self.focal_length.is_finite();
        let message = "a viewpoint needs a finite eye, an up that is not parallel to forward, a field of view between 0 and 180 degrees, and a size of at least one pixel";
        if is_valid && !self.size.contains(&0) { Ok(()) } else { Err(Fault::new(message).into()) }
    }
}
