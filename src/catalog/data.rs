//! Maps and shapes that a program hands to a graph from memory. Each becomes a kind of its own, which gives just that.

use std::fmt;
use std::sync::Arc;

use glam::{DVec2, Vec3};

use super::{Body, Kind, Output, PortType, Traits, layer_color, layer_names};
use crate::base::error::unknown;
use crate::drawing::Role;
use crate::formats::mesh::Soup;
use crate::formats::{self, Raster, voids};
use crate::shapes::Shapes;
use crate::shapes::files::{geojson, shapes_of};
use crate::value::color;
use crate::{Fault, Result, Value, World};

/// A map or shapes in memory, for [`Graph::provide`](crate::Graph::provide). It is cheap to clone.
///
/// A map's samples are in rows from north to south, and its corner samples lie on the world's corners. It is resampled
/// as `import` resamples a file.
#[derive(Debug, Clone)]
pub struct Data(pub(crate) Arc<Kind>);

/// What a kind that was made from [`Data`] gives.
pub(crate) enum Contents {
    /// Each plane with its extremes.
    Planes(Vec<(Raster, [f32; 2])>),
    Shapes(Shapes),
}

impl Data {
    /// A map of `size` columns and rows. Heights, masks and data have one plane, a colour has three in linear light,
    /// and channels have three or four. With [`PortType::Any`], one plane takes the type of the output that it replaces,
    /// or else is a height.
    ///
    /// In a map of one plane, NaN and no-data values such as -9999 are voids, and are filled smoothly.
    pub fn map(port_type: PortType, size: [u32; 2], planes: Vec<Vec<f32>>) -> Result<Self> {
        let counts = match port_type {
            PortType::Shapes | PortType::Weights => {
                return Err(Fault::new("weights need the names of their layers, and shapes are not a map").into());
            }
            PortType::Channels => 3..=4,
            _ => port_type.planes()..=port_type.planes(),
        };
        if !counts.contains(&planes.len()) {
            return Err(Fault::new(format!("{} cannot have {} channels", port_type.description(), planes.len())).into());
        }
        let fills_voids = port_type.is_scalar();
        let planes = planes.into_iter().map(|samples| raster(size, samples, fills_voids)).collect::<Result<_>>()?;
        Ok(Self::of_planes(vec![Output::plain("field", port_type, "")], planes))
    }

    /// Splat weights: the name and the samples of each layer. At each sample they are scaled to add up to 1, and where
    /// all are 0 the last layer covers the ground.
    pub fn weights(size: [u32; 2], layers: Vec<(String, Vec<f32>)>) -> Result<Self> {
        let (names, planes): (Vec<_>, Vec<_>) = layers.into_iter().unzip();
        layer_names(&Value::from(names.clone())).map_err(Fault::new)?;
        let mut planes = planes.into_iter().map(|samples| raster(size, samples, false)).collect::<Result<Vec<_>>>()?;
        if planes.iter().flat_map(|plane| &plane.samples).any(|weight| *weight < 0.0) {
            return Err(Fault::new("a weight cannot be negative").into());
        }
        let colors: Vec<_> =
            names.iter().zip(0..).map(|(name, at)| layer_color(name, at).map(color::to_linear)).collect();
        let mut shown = vec![Raster { size, samples: vec![0.0; planes[0].samples.len()] }; 3];
        for at in 0..shown[0].samples.len() {
            let total: f32 = planes.iter().map(|plane| plane.samples[at]).sum();
            for (layer, (plane, color)) in planes.iter_mut().zip(&colors).enumerate() {
                let weight = &mut plane.samples[at];
                *weight = if total > 0.0 { *weight / total } else { f32::from(layer + 1 == colors.len()) };
                shown.iter_mut().zip(color).for_each(|(channel, light)| channel.samples[at] += *weight * light);
            }
        }
        let layers = names.iter().map(|name| Output::plain(name, PortType::Mask, ""));
        shown.extend(planes);
        Ok(Self::of_planes(
            [Output::plain("weights", PortType::Weights, "")].into_iter().chain(layers).collect(),
            shown,
        ))
    }

    /// The heights of a mesh as it is seen from above, on the grid of `world`. Positions are metres east and north of
    /// the world's centre, and up. Ground that the mesh does not cover is filled smoothly.
    pub fn mesh(world: &World, positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self> {
        let positions = positions.iter().map(|position| Vec3::from(*position).as_dvec3()).collect();
        let (soup, grid) = (Soup { positions, triangles: triangles.to_vec() }, world.grid(world.resolution));
        let north_west = DVec2::from(world.size) * DVec2::new(-0.5, 0.5);
        let heights =
            soup.check().and_then(|()| soup.heights(north_west, DVec2::splat(world.cell_m(grid.cells)), grid.size));
        Self::map(PortType::Height, grid.size, vec![heights.map_err(Fault::new)?.samples])
    }

    /// The shapes in a GeoJSON text, whose coordinates are metres east and north of the world's centre. `role` is for
    /// the features that state none.
    pub fn shapes(geojson: &str, role: Option<&str>) -> Result<Self> {
        let named = |word| {
            let found = Role::DRAWN.iter().find(|(name, _)| *name == word).map(|(_, role)| *role);
            found.ok_or_else(|| unknown("role", word, Role::DRAWN.iter().map(|(name, _)| name)))
        };
        let read = |role| shapes_of(&geojson::read(geojson)?.features, role, &|point| point);
        let shapes = role.map(named).transpose().and_then(read).map_err(Fault::new)?;
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{role:?}").as_bytes()).update(geojson.as_bytes());
        Ok(Self::of(vec![Output::plain("shapes", PortType::Shapes, "")], Contents::Shapes(shapes), hasher))
    }

    /// What it holds.
    pub fn port_type(&self) -> PortType {
        self.0.outputs[0].port_type
    }

    fn of_planes(outputs: Vec<Output>, planes: Vec<Raster>) -> Self {
        let mut hasher = blake3::Hasher::new();
        for plane in &planes {
            hasher.update(bytemuck::cast_slice(&plane.size)).update(bytemuck::cast_slice(&plane.samples));
        }
        let with_extremes = |plane: Raster| (formats::extremes(&plane.samples), plane);
        let planes = planes.into_iter().map(with_extremes).map(|(extremes, plane)| (plane, extremes));
        Self::of(outputs, Contents::Planes(planes.collect()), hasher)
    }

    fn of(outputs: Vec<Output>, contents: Contents, mut hasher: blake3::Hasher) -> Self {
        outputs
            .iter()
            .for_each(|output| _ = hasher.update(format!("{:?}", (&output.name, output.port_type)).as_bytes()));
        Self(Arc::new(Kind {
            name: "provided data".to_owned(),
            title: "Provided data".to_owned(),
            category: String::new(),
            keywords: Vec::new(),
            help: String::new(),
            inputs: Vec::new(),
            outputs,
            params: Vec::new(),
            presets: Vec::new(),
            masked: false,
            body: Body::Data(Arc::new(contents)),
            traits: Traits::default(),
            built_in: true,
            hash: hasher.finalize(),
        }))
    }
}

fn raster(size: [u32; 2], samples: Vec<f32>, fills_voids: bool) -> Result<Raster> {
    let fault = |message: String| Err(Fault::new(message).into());
    formats::check_size(size).map_err(Fault::new)?;
    if samples.len() as u64 != u64::from(size[0]) * u64::from(size[1]) {
        return fault(format!("a map of {} x {} cannot have {} samples", size[0], size[1], samples.len()));
    }
    let is_wrong =
        |sample: &f32| f64::from(sample.abs()) > formats::LARGEST_HEIGHT || (sample.is_nan() && !fills_voids);
    if let Some(at) = samples.iter().position(is_wrong) {
        let (row, column) = (at / size[0] as usize, at % size[0] as usize);
        return fault(format!(
            "the sample in row {row}, column {column} is {:e}, which a map cannot hold",
            samples[at]
        ));
    }
    let mut raster = Raster { size, samples };
    if fills_voids {
        voids::find_undeclared(&mut raster.samples);
    }
    voids::fill(&mut raster).map_err(|_| Fault::new("the map is void everywhere"))?;
    Ok(raster)
}

impl PartialEq for Data {
    fn eq(&self, other: &Self) -> bool {
        self.0.hash == other.0.hash
    }
}

/// Contents are too large to compare. The hash of their kind tells whether they are equal.
impl PartialEq for Contents {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl fmt::Debug for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Contents").finish_non_exhaustive()
    }
}
