//! The textures that a frame is drawn into, and reading a picture back.

use std::sync::mpsc;

use wgpu::{BufferUsages, TextureFormat, TextureUsages, TextureView};

use crate::gpu::{Bindings, DEPTH, Gpu, Pipelines, guarded, new_buffer};
use crate::{Error, Result};

/// The formats of the G-buffer, which `shaders/view/spot.wgsl` defines.
pub const G_BUFFER: [TextureFormat; 4] =
    [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba16Float, TextureFormat::Rgba8Unorm, TextureFormat::Rg32Uint];
/// The picture is not in an sRGB format: the shaders encode sRGB themselves, because egui expects that.
pub const PICTURE: TextureFormat = TextureFormat::Rgba8Unorm;
/// The format of everything else that a compute pass writes.
pub const WRITTEN: TextureFormat = TextureFormat::Rgba16Float;

pub struct Target {
    pub size: [u32; 2],
    pub g_buffer: [TextureView; 4],
    pub depth: TextureView,
    pub composed: TextureView,
    /// The blend of the frames so far, and a spare. The spare holds the lit frame until it takes the next blend.
    pub history: TextureView,
    pub spare: TextureView,
    pub picture: TextureView,
}

impl Target {
    pub fn new(pipelines: &Pipelines, size @ [width, height]: [u32; 2]) -> Result<Self> {
        let limit = pipelines.device.limits().max_texture_dimension_2d;
        if size.iter().any(|side| !(1..=limit).contains(side)) {
            return Err(Error::Gpu(format!("a picture's sides must be from 1 to {limit} pixels on this adapter")));
        }
        let new = |format, usage| pipelines.texture([width, height, 1], format, usage, false);
        let (drawn, written) = (TextureUsages::RENDER_ATTACHMENT, TextureUsages::STORAGE_BINDING);
        Ok(Self {
            size,
            g_buffer: G_BUFFER.map(|format| new(format, drawn)),
            depth: new(DEPTH, drawn | TextureUsages::COPY_SRC),
            composed: new(WRITTEN, written),
            history: new(WRITTEN, written),
            spare: new(WRITTEN, written),
            picture: new(PICTURE, drawn | written | TextureUsages::COPY_SRC),
        })
    }

    /// The GPU memory that a target of `size` takes.
    pub fn bytes(size: [u32; 2]) -> u64 {
        56 * u64::from(size[0]) * u64::from(size[1])
    }

    pub fn bindings(&self) -> Bindings {
        let names = ["spot_colors", "spot_shapes", "spot_mixes", "spot_extras"].into_iter().zip(&self.g_buffer);
        let rest = [
            ("depths", &self.depth),
            ("lit", &self.spare),
            ("composed", &self.composed),
            ("history", &self.history),
            ("picture", &self.picture),
        ];
        names.chain(rest).fold(Bindings::default(), |bindings, (name, view)| bindings.texture(name, view))
    }
}

/// Reads a texture back as rows of RGB bytes.
pub fn read_picture(Gpu { device, queue, .. }: &Gpu, texture: &wgpu::Texture) -> Result<Vec<Vec<u8>>> {
    let row_bytes = (texture.width() * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let failed = |cause: &dyn std::fmt::Display| Error::Gpu(format!("cannot read the picture back: {cause}"));
    let buffer = guarded(device, || {
        let bytes = u64::from(row_bytes) * u64::from(texture.height());
        let buffer = new_buffer(device, bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        queue.submit([encoder.finish()]);
        Ok(buffer)
    })?;
    let (sender, receiver) = mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
    device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| failed(&error))?;
    receiver.recv().map_err(|error| failed(&error))?.map_err(|error| failed(&error))?;
    let bytes = buffer.get_mapped_range(..).map_err(|error| failed(&error))?;
    let row =
        |row: &[u8]| row.chunks(4).take(texture.width() as usize).flat_map(|pixel| &pixel[..3]).copied().collect();
    Ok(bytes.chunks(row_bytes as usize).map(row).collect())
}
