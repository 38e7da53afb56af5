//! Where a raster lies on the Earth or another body, and so how many metres its cells span.

mod keys;
mod prj;
mod system;
pub mod units;
mod warp;

use glam::{DAffine2, DMat2, DVec2};

pub use self::keys::Keys;
pub use self::prj::read as read_prj;
pub use self::system::{System, Units};
pub use self::warp::{Warp, interpolate};

/// The TIFF tag in which GDAL keeps a scale, an offset and a unit, as XML.
pub(super) const GDAL_METADATA: u16 = 42112;

#[derive(Debug, Clone, PartialEq)]
pub struct Georef {
    /// From a column and row to the coordinates of that sample's centre.
    pub transform: DAffine2,
    pub system: System,
}

/// The transform for a GDAL geotransform, whose six numbers place the outer corner of the first pixel.
pub fn from_corner([x, x_by_column, x_by_row, y, y_by_column, y_by_row]: [f64; 6]) -> DAffine2 {
    DAffine2::from_cols_array(&[x_by_column, y_by_column, x_by_row, y_by_row, x, y])
        * DAffine2::from_translation(DVec2::splat(0.5))
}

/// The transform of a north-up grid. `first` is its north-west sample, and both values of `cell` are positive.
pub fn facing_north(first: [f64; 2], cell: [f64; 2]) -> DAffine2 {
    DAffine2::from_mat2_translation(DMat2::from_diagonal(DVec2::new(cell[0], -cell[1])), first.into())
}

impl Georef {
    /// A georeference for a raster that has none: metres from its own centre.
    pub fn local(size: [u32; 2], cell_m: [f64; 2]) -> Self {
        Self::centred(size, cell_m, System::default())
    }

    /// A raster that faces north, with its centre at the system's origin.
    pub fn centred(size: [u32; 2], cell: [f64; 2], system: System) -> Self {
        let half = [0, 1].map(|axis| cell[axis] * f64::from(size[axis] - 1) / 2.0);
        Self { transform: facing_north([-half[0], half[1]], cell), system }
    }

    /// The coordinates at a column and row.
    pub fn place(&self, sample: [f64; 2]) -> [f64; 2] {
        self.transform.transform_point2(sample.into()).into()
    }

    /// The column and row at some coordinates, for a raster of `size`. A longitude is first wrapped to within 180° of
    /// the raster's centre.
    pub fn sample(&self, place: [f64; 2], size: [u32; 2]) -> [f64; 2] {
        let near = self.system.wrapped_near(place, self.place(middle(size)));
        (self.transform.matrix2.inverse() * (DVec2::from(near) - self.transform.translation)).into()
    }

    /// The distance between columns and between rows, in the system's units.
    pub fn cell(&self) -> [f64; 2] {
        [self.transform.x_axis.length(), self.transform.y_axis.length()]
    }

    pub fn is_rotated(&self) -> bool {
        self.transform.x_axis.y != 0.0 || self.transform.y_axis.x != 0.0
    }

    /// The georeference of a raster whose samples start at this one's sample `first`, and are `step` of its samples
    /// apart.
    pub fn resampled(&self, first: [f64; 2], step: [f64; 2]) -> Self {
        let within = DAffine2::from_mat2_translation(DMat2::from_diagonal(step.into()), first.into());
        Self { transform: self.transform * within, system: self.system.clone() }
    }

    /// Metres between columns and between rows, in the middle of a raster of `size`.
    pub fn cell_m(&self, size: [u32; 2]) -> [f64; 2] {
        let at = self.place(middle(size)).into();
        [self.transform.x_axis, self.transform.y_axis].map(|step| self.system.length_m(at, step))
    }

    pub fn checked(self, size: [u32; 2]) -> Result<Self, String> {
        let [east, north] = self.cell();
        let has_area = self.transform.matrix2.determinant().abs() > 1e-3 * east * north;
        if !(has_area && self.transform.translation.abs().cmplt(DVec2::splat(1e15)).all()) {
            return Err("its cell size must be above 0, and its position finite".to_owned());
        }
        if self.system.lies_past_a_pole(self.place(middle(size))) {
            return Err("its coordinate system is in degrees, but its coordinates lie past a pole; remove the \
                        wrong system or .prj file"
                .to_owned());
        }
        let is_valid = self.cell_m(size).iter().all(|side| (1e-9..1e12).contains(side));
        is_valid.then_some(self).ok_or_else(|| "its cell size must be from 1e-9 to 1e12 m".to_owned())
    }
}

/// The column and row in the middle of a raster.
pub fn middle(size: [u32; 2]) -> [f64; 2] {
    size.map(|side| f64::from(side - 1) / 2.0)
}
