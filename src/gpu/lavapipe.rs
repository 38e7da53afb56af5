//! A workaround for two faults of Mesa's software driver, lavapipe. No other driver runs this code.
//!
//! - Mesa 22, which Debian 12 ships, overruns a table and crashes when a shader branches on its fourth uniform buffer.
//!   So the uniforms are merged into one binding.
//! - The driver compiles a shader again at every dispatch if it sees that a loop or a branch depends on a uniform. So
//!   the binding is an array of two, and the index of the first element is read from the second, which is all zeros.

use std::num::NonZeroU32;

use naga::{AddressSpace, Expression, Module, Span, Statement, TypeInner};

/// Lavapipe reports the name of llvmpipe, the OpenGL driver whose shader compiler it shares.
pub fn is_driver_of(info: &wgpu::AdapterInfo) -> bool {
    info.name.contains("llvmpipe")
}

/// The most uniform buffers that avoid the first fault.
pub const MOST_UNIFORMS: usize = 3;

/// Avoids both faults in a module with several entry points, by making its uniforms storage buffers. A fragment shader
/// then gets wrong derivatives at the edges of triangles.
pub fn with_stored_uniforms(module: &Module) -> Module {
    let mut module = module.clone();
    for (_, variable) in module.global_variables.iter_mut().filter(|(_, global)| global.space == AddressSpace::Uniform)
    {
        variable.space = AddressSpace::Storage { access: naga::StorageAccess::LOAD };
    }
    module
}

/// Moves the uniforms that contain no arrays into one binding, from which the module's only entry point copies them.
pub fn merge_uniforms(module: &mut Module) {
    let (mut members, mut span, mut binding) = (Vec::new(), 0, None);
    let mut merged = Vec::new();
    for (handle, variable) in module.global_variables.iter_mut() {
        let (AddressSpace::Uniform, TypeInner::Struct { members: own, span: bytes }) =
            (variable.space, &module.types[variable.ty].inner)
        else {
            continue;
        };
        if own.iter().all(|member| !matches!(module.types[member.ty].inner, TypeInner::Array { .. })) {
            members.push(naga::StructMember {
                name: variable.name.clone(),
                ty: variable.ty,
                binding: None,
                offset: span,
            });
            span += bytes.next_multiple_of(16);
            variable.space = AddressSpace::Private;
            binding = variable.binding.take();
            merged.push(handle);
        }
    }
    if merged.is_empty() {
        return;
    }
    let at = Span::UNDEFINED;
    let mut new_type = |inner| module.types.insert(naga::Type { name: None, inner }, at);
    let zero = members.len() as u32;
    members.push(naga::StructMember {
        name: None,
        ty: new_type(TypeInner::Scalar(naga::Scalar::U32)),
        binding: None,
        offset: span,
    });
    let base = new_type(TypeInner::Struct { members, span: span + 16 });
    let ty = new_type(TypeInner::Array {
        base,
        size: naga::ArraySize::Constant(NonZeroU32::MIN.saturating_add(1)),
        stride: span + 16,
    });
    let all = naga::GlobalVariable {
        name: Some("cuesta_uniforms".to_owned()),
        space: AddressSpace::Uniform,
        binding,
        ty,
        ..module.global_variables[merged[0]].clone()
    };
    let all = module.global_variables.append(all, at);
    let function = &mut module.entry_points[0].function;
    let base = function.expressions.append(Expression::GlobalVariable(all), at);
    let mut body = naga::Block::new();
    let second = function.expressions.append(Expression::AccessIndex { base, index: 1 }, at);
    let pointer = function.expressions.append(Expression::AccessIndex { base: second, index: zero }, at);
    let index = function.expressions.append(Expression::Load { pointer }, at);
    let base = function.expressions.append(Expression::Access { base, index }, at);
    body.push(Statement::Emit(naga::Range::new_from_bounds(second, base)), at);
    for (handle, index) in merged.into_iter().zip(0..) {
        let pointer = function.expressions.append(Expression::GlobalVariable(handle), at);
        let member = function.expressions.append(Expression::AccessIndex { base, index }, at);
        let value = function.expressions.append(Expression::Load { pointer: member }, at);
        body.push(Statement::Emit(naga::Range::new_from_bounds(member, value)), at);
        body.push(Statement::Store { pointer, value }, at);
    }
    body.append(&mut function.body);
    function.body = body;
}
