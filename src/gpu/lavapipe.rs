//! A workaround for two faults of Mesa's software driver, lavapipe. No other driver runs this code.
//!
//! - Mesa 22, which Debian 12 ships, overruns a table and crashes when a shader branches on its fourth uniform buffer.
//!   So the uniforms are merged into one binding.
//! - The driver compiles a shader again at every dispatch if it sees that a loop or a branch depends on a uniform. So
//!   the uniforms are copied out under a condition that is always true, but that the driver cannot see through.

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
    let ty = new_type(TypeInner::Struct { members, span });
    let id_type = new_type(TypeInner::Vector { size: naga::VectorSize::Tri, scalar: naga::Scalar::U32 });
    let all = naga::GlobalVariable {
        name: Some("cuesta_uniforms".to_owned()),
        space: AddressSpace::Uniform,
        binding,
        ty,
        ..module.global_variables[merged[0]].clone()
    };
    let all = module.global_variables.append(all, at);
    let function = &mut module.entry_points[0].function;
    let binding = Some(naga::Binding::BuiltIn(naga::BuiltIn::WorkGroupId));
    let argument = function.arguments.iter().position(|argument| argument.binding == binding).unwrap_or_else(|| {
        function.arguments.push(naga::FunctionArgument { name: None, ty: id_type, binding });
        function.arguments.len() - 1
    });
    let mut add = |expression| function.expressions.append(expression, at);
    let emit = |first, last| Statement::Emit(naga::Range::new_from_bounds(first, last));
    let (base, mut accept) = (add(Expression::GlobalVariable(all)), naga::Block::new());
    for (handle, index) in merged.into_iter().zip(0..) {
        let (pointer, member) = (add(Expression::GlobalVariable(handle)), add(Expression::AccessIndex { base, index }));
        let value = add(Expression::Load { pointer: member });
        accept.push(emit(member, value), at);
        accept.push(Statement::Store { pointer, value }, at);
    }
    // Every dispatch has a single layer of workgroups.
    let (id, zero) =
        (add(Expression::FunctionArgument(argument as u32)), add(Expression::Literal(naga::Literal::U32(0))));
    let layer = add(Expression::AccessIndex { base: id, index: 2 });
    let condition = add(Expression::Binary { op: naga::BinaryOperator::Equal, left: layer, right: zero });
    let mut body = naga::Block::new();
    body.push(emit(layer, condition), at);
    body.push(Statement::If { condition, accept, reject: naga::Block::new() }, at);
    body.append(&mut function.body);
    function.body = body;
}
