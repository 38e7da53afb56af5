//! Cuts a parsed shader down to one entry point, with only the bindings and the access that it needs.

use naga::valid::{GlobalUse, ModuleInfo};
use naga::{AddressSpace, Module, TypeInner};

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
    module
}
