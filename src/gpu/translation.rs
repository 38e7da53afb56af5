//! Test support: translates shaders for Direct3D and for Metal with naga, as wgpu does on those systems.

use std::path::Path;

use naga::back::{hlsl, msl};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::ModuleInfo;

/// If this variable names a folder, the text of every shader that the unit tests compile is written there, for
/// `scripts/webgpu-check`.
const FOLDER_VARIABLE: &str = "CUESTA_TEST_SHADERS";

/// Fails unless every entry point of `module` can be written as HLSL for FXC, and as MSL for macOS 11.
pub fn translate(module: &naga::Module, info: &ModuleInfo) -> Result<(), String> {
    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V5_1, ..Default::default() };
    let (mut text, every_entry) = (String::new(), hlsl::PipelineOptions::default());
    let written = hlsl::Writer::new(&mut text, &options, &every_entry).write(module, info, None);
    let names = written.map_err(|error| format!("HLSL: {error}"))?.entry_point_names;
    let in_hlsl = names.into_iter().collect::<Result<Vec<_>, _>>().map_err(|error| format!("HLSL: {error}"))?;

    let restricted = BoundsCheckPolicy::Restrict;
    let bounds_check_policies =
        BoundsCheckPolicies { index: restricted, buffer: restricted, image_load: restricted, ..Default::default() };
    let options = msl::Options { lang_version: (2, 3), bounds_check_policies, ..Default::default() };
    let written = msl::write_string(module, info, &options, &Default::default());
    let names = written.map_err(|error| format!("MSL: {error}"))?.1.entry_point_names;
    let in_msl = names.into_iter().collect::<Result<Vec<_>, _>>().map_err(|error| format!("MSL: {error}"))?;
    assert_eq!([in_hlsl.len(), in_msl.len()], [module.entry_points.len(); 2]);
    Ok(())
}

/// Writes a valid shader to the folder, if one is named.
pub(super) fn keep(name: &str, text: &str) {
    if let Some(folder) = std::env::var_os(FOLDER_VARIABLE) {
        let file =
            format!("{}-{}.wgsl", name.replace(['/', '\\', ':'], "-"), &blake3::hash(text.as_bytes()).to_hex()[..12]);
        std::fs::write(Path::new(&folder).join(file), text).unwrap();
    }
}

#[test]
fn a_shader_that_needs_a_newer_shader_model_is_refused() {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let text = "@fragment fn main(@builtin(view_index) view: u32) {}";
    let module = naga::front::wgsl::parse_str(text).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
    assert!(translate(&module, &info).is_err());
}
