//! How much work the view puts into a picture.

use wgpu::DeviceType;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, clap::ValueEnum)]
pub enum Quality {
    /// For a software adapter
    Low,
    /// For an integrated GPU
    Medium,
    /// For a graphics card
    High,
    /// For still pictures
    Best,
}

pub struct Settings {
    /// The widths in pixels that the terrain's quads and a tree's triangles aim for.
    pub quad_pixels: f32,
    pub leaf_pixels: f32,
    /// The most triangles in one tree.
    pub most_leaves: u32,
    /// The most triangles in the props of one node. In a dense forest, trees get fewer each.
    pub most_triangles: u32,
    /// Trees that are smaller than this many pixels are thinned out, and the rest enlarged.
    pub least_tree_pixels: f32,
    pub swatch_side: u32,
    pub shadow_side: u32,
    /// The cells along the side of each finer window around the camera.
    pub window_cells: u32,
    /// Scales the number of samples for the sky, shadows, grass and reflections.
    pub steps: u32,
    pub anisotropy: u16,
    /// How many frames are blended while the camera is still.
    pub frames: u32,
}

impl Quality {
    /// The quality at which this adapter keeps up with a moving camera.
    pub fn suiting(adapter: &wgpu::AdapterInfo) -> Self {
        match adapter.device_type {
            _ if crate::gpu::is_software(adapter) => Self::Low,
            DeviceType::DiscreteGpu => Self::High,
            _ => Self::Medium,
        }
    }

    /// The quality for a picture that may take a moment.
    pub fn for_stills(adapter: &wgpu::AdapterInfo) -> Self {
        if Self::suiting(adapter) == Self::Low { Self::Low } else { Self::Best }
    }

    pub fn settings(self) -> Settings {
        let at = self as usize;
        Settings {
            quad_pixels: [8.0, 13.0, 11.0, 2.0][at],
            leaf_pixels: [9.0, 9.0, 5.5, 1.7][at],
            most_leaves: [300, 1500, 6000, 40_000][at],
            most_triangles: [60_000, 120_000, 240_000, 30_000_000][at],
            least_tree_pixels: [4.0, 5.0, 3.0, 1.0][at],
            swatch_side: [128, 512, 1024, 1024][at],
            shadow_side: [512, 1024, 2048, 4096][at],
            window_cells: [128, 512, 768, 2048][at],
            steps: [4, 8, 12, 16][at],
            anisotropy: [1, 2, 8, 16][at],
            frames: [1, 8, 16, 32][at],
        }
    }
}
