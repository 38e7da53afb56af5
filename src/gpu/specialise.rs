//! Cuts a parsed shader down to one entry point, and tidies its bindings for that entry alone.

use std::num::NonZeroU32;

use naga::valid::{GlobalUse, ModuleInfo};
use naga::{AddressSpace, Expression, Module, Span, Statement, TypeInner};

pub fn entry_point(whole: &Module, info: &ModuleInfo, entry: usize, is_software: bool) -> Module {
    let mut module = whole.clone();
    module.entry_points = vec![module.entry_points.swap_remove(entry)];
    // A read-only buffer can be cached, and dispatches that share it need no barrier.
    for (handle, variable) in module.global_variables.iter_mut() {
        let element = match module.types[variable.ty].inner {
            TypeInner::Array { base, .. } => base,
            _ => variable.ty,
        };
        // Atomics, and records that may hold them, cannot be declared read-only.
        let written = info.get_entry_point(entry)[handle].contains(GlobalUse::WRITE)
            || matches!(module.types[element].inner, TypeInner::Atomic(_) | TypeInner::Struct { .. });
        if let (AddressSpace::Storage { access }, false) = (&mut variable.space, written) {
            *access = naga::StorageAccess::LOAD;
        }
    }
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    merge_uniforms(&mut module, is_software);
    module
}

/// Packs the uniforms that hold no arrays into one binding, from which the entry point copies them.
///
/// Mesa 22's lavapipe, which Debian 12 ships, overruns a table and crashes when a shader branches
/// on its fourth uniform buffer. One binding is also cheaper to set.
///
/// That driver also compiles a shader again at every dispatch if it can see a loop or a branch go by a uniform. To
/// `hide` them, the binding is a pair, whose second half is zeros: a word of that is the index of the first.
fn merge_uniforms(module: &mut Module, hide: bool) {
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
    let ty = if hide {
        members.push(naga::StructMember {
            name: None,
            ty: new_type(TypeInner::Scalar(naga::Scalar::U32)),
            binding: None,
            offset: span,
        });
        let base = new_type(TypeInner::Struct { members, span: span + 16 });
        new_type(TypeInner::Array {
            base,
            size: naga::ArraySize::Constant(NonZeroU32::MIN.saturating_add(1)),
            stride: span + 16,
        })
    } else {
        new_type(TypeInner::Struct { members, span })
    };
    let all = naga::GlobalVariable {
        name: Some("cuesta_uniforms".to_owned()),
        space: AddressSpace::Uniform,
        binding,
        ty,
        ..module.global_variables[merged[0]].clone()
    };
    let all = module.global_variables.append(all, at);
    let function = &mut module.entry_points[0].function;
    let mut base = function.expressions.append(Expression::GlobalVariable(all), at);
    let mut body = naga::Block::new();
    if hide {
        let second = function.expressions.append(Expression::AccessIndex { base, index: 1 }, at);
        let pointer = function.expressions.append(Expression::AccessIndex { base: second, index: zero }, at);
        let index = function.expressions.append(Expression::Load { pointer }, at);
        base = function.expressions.append(Expression::Access { base, index }, at);
        body.push(Statement::Emit(naga::Range::new_from_bounds(second, base)), at);
    }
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
