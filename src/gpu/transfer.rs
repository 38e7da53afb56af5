//! Moving samples between the host and the GPU, and between fields.

use std::sync::{Arc, mpsc};

use rayon::prelude::*;

use super::pool::{Shape, extent};
use super::{Buffer, Field, Lease, Recorder, failed, new_buffer};
use crate::{Grid, Result};

/// Large fields are copied in bands of about this size, which limits the staging memory.
pub(super) const BAND_BYTES: u64 = 8 << 20;
/// A thread copies at least this much.
const LEAST_SHARE_BYTES: usize = 1 << 19;
/// The cost of uploading a word, in samples of a simple pass. It also limits the staging memory of a batch.
const UPLOAD_COST: f64 = 32.0;

/// The texel of a field's texture that holds the world's sample `at`.
pub(super) fn corner(field: &Field, at: [u32; 2]) -> wgpu::TexelCopyTextureInfo<'_> {
    let origin = wgpu::Origin3d { x: at[0] - field.grid.origin[0], y: at[1] - field.grid.origin[1], z: 0 };
    wgpu::TexelCopyTextureInfo { origin, ..field.texture().as_image_copy() }
}

/// The bytes of a row of samples in a buffer that a texture is copied to.
pub(super) fn row_bytes(width: u32) -> u32 {
    (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

/// Appends `rows` padded rows from `bytes` to `samples`. Large copies use all cores, and the memory is not zeroed first,
/// because touching it is most of their cost.
#[allow(unsafe_code)]
fn unpack_rows(bytes: &[u8], [width, rows]: [u32; 2], samples: &mut Vec<f32>) {
    let (stride, width, rows) = (row_bytes(width) as usize, width as usize, rows as usize);
    samples.reserve(width * rows);
    let places = samples.spare_capacity_mut()[..width * rows].par_chunks_mut(width);
    places.with_min_len(LEAST_SHARE_BYTES.div_ceil(stride)).enumerate().for_each(|(row, places)| {
        let words = bytes[row * stride..][..4 * width].as_chunks().0;
        places.iter_mut().zip(words).for_each(|(place, word)| _ = place.write(f32::from_ne_bytes(*word)));
    });
    // SAFETY: each of the new rows has been filled, since it was given `width` words.
    unsafe { samples.set_len(samples.len() + width * rows) };
}

pub(super) fn rows_of(bytes: u32) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(bytes), rows_per_image: None }
}

/// The words of the buffer that holds a list of `length` words. Rounding up lets the pool reuse the buffer.
pub fn list_words(length: usize) -> u64 {
    length.next_power_of_two().max(256) as u64
}

/// The rows in each band of a download of `grid`, and the staging buffer for one band.
pub(super) fn staging_band(grid: Grid, band_bytes: u64) -> (u32, Shape) {
    let row_bytes = row_bytes(grid.size[0]);
    let rows = ((band_bytes / u64::from(row_bytes)) as u32).clamp(1, grid.size[1]);
    (rows, Shape::Staging(u64::from(rows * row_bytes)))
}

impl Recorder<'_> {
    /// A field that holds `samples`.
    pub fn upload(&mut self, grid: Grid, samples: &[f32]) -> Result<Field> {
        let field = self.field(grid)?;
        let width = grid.size[0];
        let band = (BAND_BYTES / (u64::from(width) * 4)).max(1) as usize;
        for (samples, row) in samples.chunks(band * width as usize).zip((grid.origin[1]..).step_by(band)) {
            // A write would overtake unsubmitted work, which may still use this texture's previous contents.
            self.submit()?;
            self.control.check()?;
            let size = extent([width, samples.len() as u32 / width]);
            self.gpu.queue.write_texture(
                corner(&field, [grid.origin[0], row]),
                bytemuck::cast_slice(samples),
                rows_of(width * 4),
                size,
            );
            self.encoder();
        }
        Ok(field)
    }

    /// A buffer that starts with `words`. It may be longer than they are.
    pub fn upload_words(&mut self, words: &[u32]) -> Result<Buffer> {
        let buffer = self.buffer(list_words(words.len()))?;
        if words.is_empty() {
            return Ok(buffer);
        }
        // Unlike a write to the queue, a copy keeps its place among the commands, so none need be sent first.
        let (size, usage) = (size_of_val(words) as u64, wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC);
        let descriptor = wgpu::BufferDescriptor { label: Some("cuesta"), size, usage, mapped_at_creation: true };
        let staging = self.gpu.device.create_buffer(&descriptor);
        staging.get_mapped_range_mut(..).map_err(failed)?.copy_from_slice(bytemuck::cast_slice(words));
        staging.unmap();
        self.encoder().copy_buffer_to_buffer(&staging, 0, buffer.raw(), 0, size);
        self.count(UPLOAD_COST * words.len() as f64).map(|()| buffer)
    }

    /// The samples of the window `grid` of a field.
    pub fn download(&mut self, field: &Field, grid: Grid) -> Result<Vec<f32>> {
        let [width, height] = grid.size;
        let row_bytes = row_bytes(width);
        let (band, shape) = staging_band(grid, BAND_BYTES.min(self.gpu.share.bytes() / 8));
        let staging = Buffer(self.allocate(shape)?);
        let mut samples = Vec::with_capacity(grid.samples() as usize);
        for row in (0..height).step_by(band as usize) {
            self.control.check()?;
            let rows = band.min(height - row);
            let target = wgpu::TexelCopyBufferInfo { buffer: staging.raw(), layout: rows_of(row_bytes) };
            self.encoder().copy_texture_to_buffer(
                corner(field, [grid.origin[0], grid.origin[1] + row]),
                target,
                extent([width, rows]),
            );
            self.with_mapped(staging.raw(), |bytes| unpack_rows(bytes, [width, rows], &mut samples))?;
        }
        Ok(samples)
    }

    /// A field of exactly the window `grid` of `field`.
    pub fn crop(&mut self, field: Field, grid: Grid) -> Result<Field> {
        if field.grid == grid && field.texture().size() == extent(grid.size) {
            return Ok(field);
        }
        let cropped = self.field(grid)?;
        self.paste(&field, grid, &cropped, grid.origin);
        if !self.is_streaming {
            self.wait()?;
        }
        Ok(cropped)
    }

    /// Copies the `window` of `source` into `target`, starting at the sample `at`.
    pub fn paste(&mut self, source: &Field, window: Grid, target: &Field, at: [u32; 2]) {
        self.encoder().copy_texture_to_texture(corner(source, window.origin), corner(target, at), extent(window.size));
    }

    /// A texture of `size` texels from the rows in a buffer, which start `row_words` apart.
    pub fn picture(
        &mut self,
        texels: &Buffer,
        row_words: u32,
        size: [u32; 2],
        format: wgpu::TextureFormat,
    ) -> Result<Arc<Lease>> {
        let picture = self.allocate(Shape::Picture(size, format))?;
        let source = wgpu::TexelCopyBufferInfo { buffer: texels.raw(), layout: rows_of(4 * row_words) };
        self.encoder().copy_buffer_to_texture(source, picture.texture().as_image_copy(), extent(size));
        Ok(picture)
    }

    pub fn read_words(&mut self, buffer: &Buffer) -> Result<Vec<u32>> {
        self.read_small(buffer.raw())
    }

    /// Reads a small buffer back. Its staging buffer is outside the budget, so this works even when the budget is
    /// spent.
    pub(super) fn read_small(&mut self, buffer: &wgpu::Buffer) -> Result<Vec<u32>> {
        let staging =
            new_buffer(&self.gpu.device, buffer.size(), wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        self.encoder().copy_buffer_to_buffer(buffer, 0, &staging, 0, None);
        self.with_mapped(&staging, |bytes| bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect())
    }

    fn with_mapped<T>(&mut self, staging: &wgpu::Buffer, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        self.submit()?;
        let (sender, receiver) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.wait()?;
        // Another thread that polls the same device may be the one to call back.
        receiver.recv().map_err(failed)?.map_err(failed)?;
        let result = read(&staging.get_mapped_range(..).map_err(failed)?);
        staging.unmap();
        Ok(result)
    }
}
