//! Cuts a parsed shader down to one entry point, with only the bindings and the access that it needs.
//!
//! Variants of a shader that differ only in what the entry point does not use then give the same code, which a driver
//! compiles once.

use std::collections::BTreeSet;

use naga::valid::{GlobalUse, ModuleInfo};
use naga::{AddressSpace, Expression, Module, Span, TypeInner};

/// The uniform that describes all the inputs of a shader. Each of its members takes at most eight bytes.
const INPUTS: &str = "cuesta_inputs";
const MEMBER_BYTES: u32 = 8;

pub fn entry_point(whole: &Module, info: &ModuleInfo, entry: usize) -> Module {
    let mut module = whole.clone();
    module.entry_points = vec![module.entry_points.swap_remove(entry)];
    // A read-only buffer can be cached, and dispatches that share it need no barrier.
    for (handle, variable) in module.global_variables.iter_mut() {
        let element = match module.types[variable.ty].inner {
            TypeInner::Array { base, .. } => base,
            _ => variable.ty,
        };
        // Atomics, and structs that may contain them, cannot be declared read-only.
        let written = info.get_entry_point(entry)[handle].contains(GlobalUse::WRITE)
            || matches!(module.types[element].inner, TypeInner::Atomic(_) | TypeInner::Struct { .. });
        if let (AddressSpace::Storage { access }, false) = (&mut variable.space, written) {
            *access = naga::StorageAccess::LOAD;
        }
    }
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    drop_unused_inputs(&mut module);
    let bindings = module.global_variables.iter_mut().filter_map(|(_, variable)| variable.binding.as_mut());
    bindings.zip(0..).for_each(|(binding, number)| binding.binding = number);
    module
}

/// Removes the members of [`INPUTS`] that the module does not read, so that no dispatch has to write them.
fn drop_unused_inputs(module: &mut Module) -> Option<()> {
    let (inputs, variable) =
        module.global_variables.iter().find(|(_, global)| global.name.as_deref() == Some(INPUTS))?;
    let TypeInner::Struct { members, .. } = &module.types[variable.ty].inner else { return None };
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    let mut indices = Vec::new();
    for function in functions.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
        let pointers = function.expressions.iter().filter(|(_, it)| **it == Expression::GlobalVariable(inputs));
        let pointers: Vec<_> = pointers.map(|(handle, _)| handle).collect();
        for (_, expression) in function.expressions.iter_mut() {
            match expression {
                Expression::AccessIndex { base, index } if pointers.contains(base) => indices.push(index),
                Expression::Load { pointer } if pointers.contains(pointer) => return None,
                _ => {}
            }
        }
    }
    let used: BTreeSet<u32> = indices.iter().map(|index| **index).collect();
    let moved = |(index, place): (&u32, u32)| naga::StructMember {
        offset: place * MEMBER_BYTES,
        ..members[*index as usize].clone()
    };
    let members: Vec<_> = used.iter().zip(0..).map(moved).collect();
    let span = members.last()?.offset + MEMBER_BYTES;
    indices.into_iter().for_each(|index| *index = used.range(..*index).count() as u32);
    let ty = naga::Type { name: None, inner: TypeInner::Struct { members, span } };
    module.global_variables[inputs].ty = module.types.insert(ty, Span::UNDEFINED);
    naga::compact::compact(module, naga::compact::KeepUnused::No);
    Some(())
}
