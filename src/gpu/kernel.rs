//! Compiled entry points. Bindings and uniform layouts are read from the shader itself, so no
//! Rust struct has to be kept in step with WGSL.

use std::borrow::Cow;

use naga::valid::ModuleInfo;
use naga::{AddressSpace, ImageClass, ScalarKind, TypeInner};
use once_cell::sync::OnceCell;
use rustc_hash::FxHashMap;
use wgpu::{BindingType, BufferBindingType};

use super::{Arg, Args, Source, guarded, lavapipe, new_id, specialise};
use crate::{Error, Result};

/// A parsed and validated shader.
pub struct Module {
    pub(super) id: u64,
    pub(super) name: String,
    module: naga::Module,
    info: ModuleInfo,
    built_in: bool,
    /// Every name that [`Args`] may set: the resources, and the members of the uniforms. Each has a number.
    pub(super) declared: FxHashMap<String, usize>,
    /// One for each entry point, compiled on first use because drivers are slow to compile.
    kernels: Vec<OnceCell<Kernel>>,
}

pub(super) struct Kernel {
    pub id: u64,
    /// The names of the shader and the entry point, separated by a space.
    pub name: String,
    pub workgroup: [u32; 2],
    pub slots: Vec<Slot>,
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
}

/// One binding of an entry point.
pub(super) struct Slot {
    pub name: String,
    /// In a kernel, the number that its module gives the name of a resource.
    pub number: usize,
    pub binding: u32,
    pub binding_type: BindingType,
    pub uniform: Option<Uniform>,
}

pub(super) struct Uniform {
    pub bytes: u32,
    members: Vec<Member>,
}

struct Member {
    /// `variable.member`.
    key: String,
    /// In a kernel, the number that its module gives the key.
    number: usize,
    word: usize,
    components: usize,
    scalar: Option<ScalarKind>,
}

impl Module {
    /// Compiles `source` with the code `more` appended. Needs no GPU.
    pub(super) fn new(source: &Source, more: &str) -> Result<Self> {
        let mut source = source.clone();
        source.add_generated(more);
        let (module, info) = source.compile()?;
        let names_of = |slot: Slot| match slot.uniform {
            Some(uniform) => uniform.members.into_iter().map(|member| member.key).collect(),
            None => vec![slot.name],
        };
        let declared = Slot::all_of(&module).into_iter().flat_map(names_of).zip(0..).collect();
        let kernels = module.entry_points.iter().map(|_| OnceCell::new()).collect();
        Ok(Self { id: new_id(), name: source.name(), module, info, built_in: source.built_in, declared, kernels })
    }

    /// The position of the entry point `name`.
    pub(super) fn entry(&self, name: &str) -> Result<usize> {
        let position = self.module.entry_points.iter().position(|entry| entry.name == name);
        position.ok_or_else(|| Error::Gpu(format!("internal error: the shader {} has no entry `{name}`", self.name)))
    }

    pub(super) fn cut_to(&self, entry: usize) -> naga::Module {
        specialise::entry_point(&self.module, &self.info, entry)
    }

    /// The kernel of the entry point at this position. If another thread is compiling it, this waits for that thread.
    pub(super) fn kernel(&self, device: &wgpu::Device, entry: usize) -> Result<&Kernel> {
        self.kernels[entry].get_or_try_init(|| guarded(device, || Ok(self.compile(device, entry))))
    }

    /// Compiles a kernel before it is needed. A failure is reported when the kernel is used.
    pub fn compile_early(&self, device: &wgpu::Device, entry: usize) {
        let _ = self.kernel(device, entry);
    }

    fn compile(&self, device: &wgpu::Device, entry: usize) -> Kernel {
        let mut module = self.cut_to(entry);
        if lavapipe::is_driver_of(&device.adapter_info()) {
            lavapipe::merge_uniforms(&mut module);
        }
        let mut slots = Slot::all_of(&module);
        for slot in &mut slots {
            match &mut slot.uniform {
                Some(uniform) => {
                    uniform.members.iter_mut().for_each(|member| member.number = self.declared[&member.key])
                }
                None => slot.number = self.declared[&slot.name],
            }
        }
        let entry = &self.module.entry_points[entry];
        let label = Some(entry.name.as_str());
        let descriptor = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Naga(Cow::Owned(module)) };
        let shader = shader_module(device, descriptor, self.built_in);
        let visibility = wgpu::ShaderStages::COMPUTE;
        let layout_entry = |slot: &Slot| wgpu::BindGroupLayoutEntry {
            binding: slot.binding,
            visibility,
            ty: slot.binding_type,
            count: None,
        };
        let entries: Vec<_> = slots.iter().map(layout_entry).collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let layouts = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&layouts)),
            module: &shader,
            entry_point: label,
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: !self.built_in,
                ..Default::default()
            },
            cache: None,
        });
        let [columns, rows, _] = entry.workgroup_size;
        let name = format!("{} {}", self.name, entry.name);
        Kernel { id: new_id(), name, workgroup: [columns, rows], slots, pipeline, layout }
    }
}

pub(super) fn shader_module(
    device: &wgpu::Device,
    descriptor: wgpu::ShaderModuleDescriptor<'_>,
    built_in: bool,
) -> wgpu::ShaderModule {
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: !built_in, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: the only check turned off is the counter that wgpu adds to end endless loops, which
    // also stops drivers from unrolling. Every loop in a built-in shader has a bounded count.
    #[allow(unsafe_code)]
    unsafe {
        device.create_shader_module_trusted(descriptor, checks)
    }
}

pub(super) fn missing(name: &str) -> Error {
    Error::Gpu(format!("internal error: nothing supplies `{name}` to a shader"))
}

impl Slot {
    /// The module's bindings, sorted by number because dynamic offsets are given in that order.
    pub fn all_of(module: &naga::Module) -> Vec<Self> {
        let mut slots: Vec<_> =
            module.global_variables.iter().filter_map(|(_, variable)| Self::reflect(module, variable)).collect();
        slots.sort_by_key(|slot| slot.binding);
        slots
    }

    fn reflect(module: &naga::Module, variable: &naga::GlobalVariable) -> Option<Self> {
        let name = variable.name.clone()?;
        let buffer = |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let view_dimension = wgpu::TextureViewDimension::D2;
        let mut uniform = None;
        let whole = &module.types[variable.ty].inner;
        let binding_type = match (variable.space, whole) {
            (AddressSpace::Uniform, TypeInner::Struct { members, .. }) => {
                let members = Member::reflect(module, &name, 0, members);
                uniform = Some(Uniform { bytes: whole.size(module.to_ctx()).next_multiple_of(16), members });
                buffer(BufferBindingType::Uniform, true)
            }
            // A uniform that is not a struct is a buffer that an earlier dispatch wrote.
            (AddressSpace::Uniform, _) => buffer(BufferBindingType::Uniform, false),
            (AddressSpace::Storage { access }, _) => {
                buffer(BufferBindingType::Storage { read_only: !access.contains(naga::StorageAccess::STORE) }, false)
            }
            (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => {
                let access = wgpu::StorageTextureAccess::WriteOnly;
                BindingType::StorageTexture { access, format: wgpu::TextureFormat::R32Float, view_dimension }
            }
            (_, TypeInner::Image { .. }) => {
                let sample_type = wgpu::TextureSampleType::Float { filterable: false };
                BindingType::Texture { sample_type, view_dimension, multisampled: false }
            }
            _ => return None,
        };
        Some(Self { name, number: 0, binding: variable.binding.as_ref()?.binding, binding_type, uniform })
    }
}

impl Member {
    /// The members of the struct `name`, which starts at byte `offset`. A member that is itself a
    /// struct is a merged uniform, and keeps its own name.
    fn reflect(module: &naga::Module, name: &str, offset: u32, members: &[naga::StructMember]) -> Vec<Self> {
        let reflect = |member: &naga::StructMember| {
            let (own_name, offset) = (member.name.as_deref().unwrap_or_default(), offset + member.offset);
            match &module.types[member.ty].inner {
                TypeInner::Struct { members, .. } => Self::reflect(module, own_name, offset, members),
                inner => vec![Self {
                    key: format!("{name}.{own_name}"),
                    number: 0,
                    word: offset as usize / 4,
                    components: inner.size(module.to_ctx()) as usize / 4,
                    scalar: inner.scalar_kind(),
                }],
            }
        };
        members.iter().flat_map(reflect).collect()
    }
}

impl Uniform {
    /// Writes this uniform's members into `words`.
    pub fn write(&self, args: &Args, words: &mut [u32]) -> Result<()> {
        self.write_with(|member| args.get(&member.key), words)
    }

    /// The same for a kernel's uniform, once `args` have been checked against its module.
    pub fn write_numbered(&self, args: &Args, words: &mut [u32]) -> Result<()> {
        self.write_with(|member| args.numbered(member.number), words)
    }

    fn write_with<'a>(&self, value_of: impl Fn(&Member) -> Option<&'a Arg>, words: &mut [u32]) -> Result<()> {
        for member in &self.members {
            let place = words[member.word..][..member.components].iter_mut();
            match (value_of(member), member.scalar) {
                (Some(Arg::Words(given)), _) => place.zip(given).for_each(|(word, given)| *word = *given),
                (Some(Arg::Numbers(numbers)), Some(scalar)) => place.zip(numbers).for_each(|(word, &number)| {
                    *word = match scalar {
                        ScalarKind::Sint => (number as i32).cast_unsigned(),
                        ScalarKind::Uint => number as u32,
                        _ => (number as f32).to_bits(),
                    };
                }),
                _ => return Err(missing(&member.key)),
            }
        }
        Ok(())
    }
}
