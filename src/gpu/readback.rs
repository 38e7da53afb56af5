//! Reading a field back without waiting for it.

use std::sync::{Arc, OnceLock};

use super::pool::extent;
use super::transfer::{corner, row_bytes, rows_of};
use super::{Field, Recorder, failed, new_buffer};
use crate::Result;

/// A field's samples on their way to the host, from [`Engine::read_later`](crate::Engine::read_later).
#[derive(Debug)]
pub struct Readback {
    device: wgpu::Device,
    /// Not from the pool, which must not get it back while it waits to be mapped.
    staging: wgpu::Buffer,
    size: [u32; 2],
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

impl Recorder<'_> {
    pub fn download_later(&mut self, field: &Field) -> Result<Readback> {
        let (device, size) = (self.gpu.device.clone(), field.grid.size);
        let bytes = u64::from(row_bytes(size[0])) * u64::from(size[1]);
        let staging = new_buffer(&device, bytes, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        let target = wgpu::TexelCopyBufferInfo { buffer: &staging, layout: rows_of(row_bytes(size[0])) };
        self.encoder().copy_texture_to_buffer(corner(field, field.grid.origin), target, extent(size));
        self.submit()?;
        let mapped = Arc::new(OnceLock::new());
        let callback_result = mapped.clone();
        staging.map_async(wgpu::MapMode::Read, .., move |result| drop(callback_result.set(result)));
        Ok(Readback { device, staging, size, mapped })
    }
}

impl Readback {
    /// The samples as [`Engine::read`](crate::Engine::read) gives them, or `None` while the GPU is still
    /// computing them. It never waits.
    pub fn poll(&self) -> Result<Option<Vec<f32>>> {
        super::poll(&self.device, wgpu::PollType::Poll)?;
        let Some(mapped) = self.mapped.get() else { return Ok(None) };
        mapped.as_ref().map_err(failed)?;
        let (bytes, [width, rows]) = (self.staging.get_mapped_range(..).map_err(failed)?, self.size);
        // One thread copies, since rayon's may all be busy.
        let mut samples = Vec::with_capacity(width as usize * rows as usize);
        for row in bytes.chunks(row_bytes(width) as usize) {
            samples.extend(row[..4 * width as usize].as_chunks().0.iter().copied().map(f32::from_ne_bytes));
        }
        Ok(Some(samples))
    }
}
