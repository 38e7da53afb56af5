//! Textures and buffers that return to a pool when dropped, with every byte counted.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use rustc_hash::FxHashMap;
use wgpu::{BufferUsages, TextureUsages};

use crate::Grid;
use crate::shapes::Shapes;

/// Old shaders leave bind groups behind, so all are dropped when there are this many.
const MAX_BIND_GROUPS: usize = 4096;

/// The type and size of a resource. The pool reuses a resource only for an equal shape.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Texture([u32; 2]),
    /// A texture to draw with, which is filled by copying.
    Picture([u32; 2], wgpu::TextureFormat),
    Storage(u64),
    /// A buffer that the host can read.
    Staging(u64),
}

impl Shape {
    pub fn bytes(self) -> u64 {
        match self {
            Self::Texture([width, height]) => u64::from(width) * u64::from(height) * 4,
            Self::Picture(size, format) => {
                Self::Texture(size).bytes() / 4 * u64::from(format.block_copy_size(None).unwrap_or(4))
            }
            Self::Storage(bytes) | Self::Staging(bytes) => bytes,
        }
    }
}

#[derive(Debug, Clone)]
enum Handle {
    Texture(wgpu::TextureView),
    Buffer(wgpu::Buffer),
    /// A resource of a dry run, which has a size but no memory.
    Placeholder,
}

#[derive(Debug, Clone)]
struct Resource {
    id: u64,
    shape: Shape,
    handle: Handle,
}

#[derive(Debug, Default)]
struct Inventory {
    /// Oldest first.
    idle: Vec<Resource>,
    /// The size of all resources, leased or idle.
    bytes: u64,
    peak: u64,
    /// Keyed by the ids of the kernel and of the bound resources.
    bind_groups: FxHashMap<Vec<u64>, wgpu::BindGroup>,
}

/// Clones share one pool.
#[derive(Clone, Default)]
pub struct Pool {
    inventory: Arc<Mutex<Inventory>>,
}

/// A resource on loan. It contains whatever its last user wrote.
#[derive(Debug)]
pub struct Lease {
    resource: Resource,
    inventory: Weak<Mutex<Inventory>>,
    host_copy: OnceLock<Vec<f32>>,
}

fn lock(inventory: &Mutex<Inventory>) -> MutexGuard<'_, Inventory> {
    inventory.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(inventory) = self.inventory.upgrade() {
            lock(&inventory).idle.push(self.resource.clone());
        }
    }
}

impl Lease {
    /// Differs between any two resources, and from the id of any kernel.
    pub fn id(&self) -> u64 {
        self.resource.id
    }

    pub fn bytes(&self) -> u64 {
        self.resource.shape.bytes()
    }

    pub fn texture(&self) -> &wgpu::Texture {
        match &self.resource.handle {
            Handle::Texture(view) => view.texture(),
            _ => unreachable!("only real fields and pictures are asked for a texture"),
        }
    }

    pub fn view(&self) -> wgpu::TextureView {
        self.texture().create_view(&Default::default())
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        match &self.resource.handle {
            Handle::Texture(view) => wgpu::BindingResource::TextureView(view),
            Handle::Buffer(buffer) => buffer.as_entire_binding(),
            Handle::Placeholder => unreachable!("a dry run binds nothing"),
        }
    }
}

impl Pool {
    pub fn bytes(&self) -> u64 {
        lock(&self.inventory).bytes
    }

    pub fn idle_bytes(&self) -> u64 {
        lock(&self.inventory).idle.iter().map(|resource| resource.shape.bytes()).sum()
    }

    /// The most bytes that the pool held at one time since the last call.
    pub fn take_peak(&self) -> u64 {
        let mut inventory = lock(&self.inventory);
        let now = inventory.bytes;
        std::mem::replace(&mut inventory.peak, now)
    }

    pub fn owns(&self, field: &Field) -> bool {
        field.lease.inventory.as_ptr() == Arc::as_ptr(&self.inventory)
    }

    pub fn owns_buffer(&self, buffer: &Buffer) -> bool {
        buffer.0.inventory.as_ptr() == Arc::as_ptr(&self.inventory)
    }

    fn lease(&self, resource: Resource) -> Arc<Lease> {
        Arc::new(Lease { resource, inventory: Arc::downgrade(&self.inventory), host_copy: OnceLock::new() })
    }

    pub fn reuse(&self, shape: Shape) -> Option<Arc<Lease>> {
        let mut inventory = lock(&self.inventory);
        // Always taking the first that was made gives each round of a loop the same resources, and so the same bind groups.
        let fitting = inventory.idle.iter().enumerate().filter(|(_, resource)| resource.shape == shape);
        let (index, _) = fitting.min_by_key(|(_, resource)| resource.id)?;
        Some(self.lease(inventory.idle.remove(index)))
    }

    /// Frees the resource that has been idle longest. wgpu keeps it while work in flight uses it.
    pub fn release_oldest(&self) -> bool {
        let mut inventory = lock(&self.inventory);
        if inventory.idle.is_empty() {
            return false;
        }
        let resource = inventory.idle.remove(0);
        inventory.bytes -= resource.shape.bytes();
        inventory.bind_groups.retain(|ids, _| !ids.contains(&resource.id));
        true
    }

    /// The bind group of the kernel and the resources with these `ids`. It is kept until one of those resources is freed,
    /// since making it takes longer than a small dispatch.
    pub(super) fn bind_group(
        &self,
        ids: &[u64],
        make: impl FnOnce() -> crate::Result<wgpu::BindGroup>,
    ) -> crate::Result<wgpu::BindGroup> {
        if let Some(group) = lock(&self.inventory).bind_groups.get(ids) {
            return Ok(group.clone());
        }
        let group = make()?;
        let groups = &mut lock(&self.inventory).bind_groups;
        if groups.len() == MAX_BIND_GROUPS {
            groups.clear();
        }
        groups.insert(ids.to_vec(), group.clone());
        Ok(group)
    }

    pub fn create(&self, device: &wgpu::Device, shape: Shape) -> crate::Result<Arc<Lease>> {
        let buffer = |bytes, usage| Handle::Buffer(super::new_buffer(device, bytes, usage | BufferUsages::COPY_DST));
        let handle = super::guarded(device, || {
            Ok(match shape {
                Shape::Texture(size) => {
                    new_texture(device, size, wgpu::TextureFormat::R32Float, TextureUsages::STORAGE_BINDING)
                }
                Shape::Picture(size, format) => new_texture(device, size, format, TextureUsages::empty()),
                Shape::Storage(bytes) => {
                    buffer(bytes, BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC)
                }
                Shape::Staging(bytes) => buffer(bytes, BufferUsages::MAP_READ),
            })
        })?;
        Ok(self.add(shape, handle))
    }

    pub(super) fn create_placeholder(&self, shape: Shape) -> Arc<Lease> {
        self.add(shape, Handle::Placeholder)
    }

    fn add(&self, shape: Shape, handle: Handle) -> Arc<Lease> {
        let mut inventory = lock(&self.inventory);
        inventory.bytes += shape.bytes();
        inventory.peak = inventory.peak.max(inventory.bytes);
        self.lease(Resource { id: super::new_id(), shape, handle })
    }
}

pub fn extent([width, height]: [u32; 2]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}

fn new_texture(device: &wgpu::Device, size: [u32; 2], format: wgpu::TextureFormat, usage: TextureUsages) -> Handle {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("cuesta field"),
        size: extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
        view_formats: &[],
    });
    Handle::Texture(texture.create_view(&Default::default()))
}

/// One output of a node on one grid, held in GPU memory. It never changes, and clones share it.
#[derive(Debug, Clone)]
pub struct Field {
    pub(super) lease: Arc<Lease>,
    pub(super) grid: Grid,
    /// An output of shapes is a field of one sample, which means nothing, and these.
    pub(super) shapes: Option<Arc<Shapes>>,
}

impl Field {
    pub(super) fn new(lease: Arc<Lease>, grid: Grid) -> Self {
        Self { lease, grid, shapes: None }
    }

    pub(crate) fn with_shapes(self, shapes: impl Into<Option<Arc<Shapes>>>) -> Self {
        Self { shapes: shapes.into(), ..self }
    }

    pub(crate) fn shapes(&self) -> Option<Arc<Shapes>> {
        self.shapes.clone()
    }

    /// A place to keep the samples once they have been read back. All clones share it.
    pub(crate) fn host_copy(&self) -> &OnceLock<Vec<f32>> {
        &self.lease.host_copy
    }

    /// The grid that the samples lie on.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// The samples as an `r32float` texture, row 0 north, to sample or copy from.
    ///
    /// The engine reuses the texture once every clone of the field is dropped, so keep the field
    /// for as long as the texture is in use.
    pub fn texture(&self) -> &wgpu::Texture {
        self.lease.texture()
    }

    /// The same samples, relabelled as a whole world of their own.
    #[cfg(feature = "editor")]
    pub(crate) fn alone(self) -> Self {
        let size = self.grid.size;
        Self { grid: Grid { cells: size[0].max(size[1]) - 1, origin: [0; 2], size }, ..self }
    }

    pub(crate) fn view(&self) -> wgpu::TextureView {
        self.lease.view()
    }

    /// Whether both are clones of one field.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.lease, &other.lease)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.lease.resource.shape.bytes()
    }
}

/// A solver's working memory.
#[derive(Debug, Clone)]
pub struct Buffer(pub(super) Arc<Lease>);

impl Buffer {
    pub(super) fn raw(&self) -> &wgpu::Buffer {
        match &self.0.resource.handle {
            Handle::Buffer(buffer) => buffer,
            _ => unreachable!("only real buffers reach the GPU"),
        }
    }
}
