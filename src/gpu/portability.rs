//! Test support: checks, without a GPU, that a shader would run on every back end.
//!
//! FXC, which wgpu uses on DX12 unless DXC is installed, rejects a store to a vector's component or a matrix's column
//! whose index is not a constant. And an adapter may allow no more uniform buffers than WebGPU's baseline.

use std::collections::HashMap;
use std::sync::Arc;

use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator};
use naga::{Block, Expression, Function, Handle, Module, Statement, TypeInner};
use wgpu::{BindingType, BufferBindingType};

use super::kernel::Slot;
use super::translation::translate;
use super::{Args, Buffer, Commands, DryRun, Field, Modules, Source, specialise};
use crate::{Grid, Result};

fn stored_pointers(block: &Block) -> Vec<Handle<Expression>> {
    let of_statement = |statement: &Statement| match statement {
        Statement::Store { pointer, .. } => vec![*pointer],
        Statement::Block(block) => stored_pointers(block),
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => {
            [stored_pointers(first), stored_pointers(second)].concat()
        }
        Statement::Switch { cases, .. } => cases.iter().flat_map(|case| stored_pointers(&case.body)).collect(),
        _ => Vec::new(),
    };
    block.iter().flat_map(of_statement).collect()
}

fn has_dynamic_component(
    module: &Module,
    function: &Function,
    info: &FunctionInfo,
    pointer: Handle<Expression>,
) -> bool {
    let is_vector_or_matrix = |base: Handle<Expression>| match *info[base].ty.inner_with(&module.types) {
        TypeInner::Pointer { base, .. } => {
            matches!(module.types[base].inner, TypeInner::Vector { .. } | TypeInner::Matrix { .. })
        }
        TypeInner::ValuePointer { size, .. } => size.is_some(),
        _ => false,
    };
    match function.expressions[pointer] {
        Expression::Access { base, .. } if is_vector_or_matrix(base) => true,
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => {
            has_dynamic_component(module, function, info, base)
        }
        _ => false,
    }
}

/// The names of the functions that FXC would reject.
pub fn rejected_functions(module: &Module, info: &ModuleInfo) -> Vec<String> {
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries =
        module.entry_points.iter().enumerate().map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    let is_rejected = |(function, info): &(&Function, &FunctionInfo)| {
        stored_pointers(&function.body)
            .into_iter()
            .any(|pointer| has_dynamic_component(module, function, info, pointer))
    };
    functions
        .chain(entries)
        .filter(is_rejected)
        .map(|(function, _)| function.name.clone().unwrap_or_default())
        .collect()
}

/// In a test build the view calls this on each module that it assembles.
pub fn assert_portable(module: &Module, info: &ModuleInfo) {
    assert_eq!(rejected_functions(module, info), [""; 0], "these store to a dynamically indexed component");
    translate(module, info).unwrap();
}

/// The bindings of a module with one entry point, as drivers other than lavapipe see them. Fails if the module is
/// invalid, cannot be translated for another back end, or has more uniform buffers than WebGPU guarantees.
fn unmerged_slots(cut: &Module) -> Result<Vec<Slot>, String> {
    let name = &cut.entry_points[0].name;
    let validated = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(cut);
    let info = validated.map_err(|error| format!("{name}: {error}"))?;
    translate(cut, &info).map_err(|reason| format!("{name}: {reason}"))?;
    if let [function, ..] = &rejected_functions(cut, &info)[..] {
        return Err(format!("{name}: {function} stores to a dynamically indexed component"));
    }
    let (slots, baseline) = (Slot::all_of(cut), wgpu::Limits::default());
    let is_uniform =
        |slot: &&Slot| matches!(slot.binding_type, BindingType::Buffer { ty: BufferBindingType::Uniform, .. });
    let all = slots.iter().filter(is_uniform).count() as u32;
    let dynamic = slots.iter().filter(|slot| slot.uniform.is_some()).count() as u32;
    if all > baseline.max_uniform_buffers_per_shader_stage
        || dynamic > baseline.max_dynamic_uniform_buffers_per_pipeline_layout
    {
        return Err(format!("{name} binds {all} uniform buffers, {dynamic} of them with dynamic offsets"));
    }
    Ok(slots)
}

/// What is wrong with each entry point that could not run with its uniforms unmerged.
pub fn unmerged_faults(module: &Module, info: &ModuleInfo) -> Vec<String> {
    let fault = |entry| unmerged_slots(&specialise::entry_point(module, info, entry)).err();
    (0..module.entry_points.len()).filter_map(fault).collect()
}

/// Takes a solver's commands as a GPU other than lavapipe would, but only checks them: each shader must compile, and
/// each dispatch must supply every binding that its entry point uses and no name that its module lacks.
#[derive(Default)]
pub struct Checker {
    memory: DryRun,
    pub modules: Arc<Modules>,
    /// By the module's id and the entry point.
    slots: HashMap<(u64, usize), Vec<Slot>>,
}

impl Checker {
    fn check(&mut self, module: &super::Module, entry: &str, args: &mut Args) -> Result<()> {
        args.check_names(module)?;
        let entry = module.entry(entry)?;
        let reflect = || unmerged_slots(&module.cut_to(entry)).unwrap();
        self.slots.entry((module.id, entry)).or_insert_with(reflect).iter().try_for_each(|slot| match &slot.uniform {
            Some(uniform) => uniform.write(args, &mut vec![0; uniform.bytes as usize / 4]),
            None => args.resource(&slot.name).map(drop),
        })
    }

    /// How many different kernels were dispatched.
    pub fn kernel_count(&self) -> usize {
        self.slots.len()
    }

    pub fn has_dispatched(&self, module: &super::Module, entry: usize) -> bool {
        self.slots.contains_key(&(module.id, entry))
    }

    /// The most bytes that were in use at one time since the last call.
    pub fn take_peak_bytes(&mut self) -> u64 {
        std::mem::take(&mut self.memory).peak_bytes()
    }
}

impl Commands for Checker {
    fn is_dry_run(&self) -> bool {
        false
    }

    fn is_software(&self) -> bool {
        false
    }

    fn field(&mut self, grid: Grid) -> Result<Field> {
        self.memory.field(grid)
    }

    fn buffer(&mut self, words: u64) -> Result<Buffer> {
        self.memory.buffer(words)
    }

    fn clear(&mut self, _: &Buffer, _: u32, _: u64) {}

    fn upload(&mut self, grid: Grid, samples: &[f32]) -> Result<Field> {
        assert_eq!(samples.len() as u64, grid.samples());
        self.memory.upload(grid, samples)
    }

    fn upload_words(&mut self, words: &[u32]) -> Result<Buffer> {
        self.memory.upload_words(words)
    }

    fn download(&mut self, field: &Field, grid: Grid) -> Result<Vec<f32>> {
        self.memory.download(field, grid).map(|_| vec![1.0; grid.samples() as usize])
    }

    fn crop(&mut self, field: Field, grid: Grid) -> Result<Field> {
        self.memory.crop(field, grid)
    }

    fn paste(&mut self, _: &Field, _: Grid, _: &Field, _: [u32; 2]) {}

    fn submit(&mut self) -> Result<()> {
        Ok(())
    }

    fn module(&mut self, source: &Source, variant: &[u8], more: &dyn Fn() -> String) -> Result<Arc<super::Module>> {
        self.modules.get(source, variant, more)
    }

    fn dispatch(
        &mut self,
        module: &Arc<super::Module>,
        entry: &str,
        args: &mut Args,
        _: [u32; 2],
        _: f64,
    ) -> Result<()> {
        args.set("cuesta.row", 0);
        self.check(module, entry, args)
    }
}
