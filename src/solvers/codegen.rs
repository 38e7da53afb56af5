//! Writes the WGSL that a manifest implies: parameters, input and output functions, and the entry point of a shader
//! that computes one sample at a time.
//!
//! Choices, switches and wiring become constants, so that each variant compiles to just its own code.

use std::fmt::Write as _;

use crate::Value;
use crate::base::embedded;
use crate::catalog::{Input, Kind, MAX_CURVE_POINTS, Output, ParamType, PortType};
use crate::gpu::Source;

/// How a shader reads a field.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reading {
    /// Nothing is wired, and every sample has this value.
    Constant(f64),
    /// The field is on the shader's own level.
    Direct,
    /// The field is coarser, or only slightly finer.
    Interpolated,
    /// The field is up to twice as fine.
    Filtered,
    /// On a planet: the field is a window of the shader's own level.
    OnFace,
    /// Like `OnFace`, and a second input, named with the prefix [`FAR`], has the surrounding ground.
    WithSurroundings,
    /// On a planet: the field is a window of any level.
    OnLevel,
    /// On a planet: the field is the stack of any level.
    OnStack,
}

/// On a planet, a shader reads an input away from its own sample through a second input with this prefix.
pub const FAR: &str = "cuesta_far_";

/// The uniform `params` and the constants of the parameters.
pub fn params(kind: &Kind, values: &[Value]) -> String {
    let (mut members, mut constants) = (String::new(), String::new());
    for (param, value) in kind.params.iter().zip(values) {
        let (name, upper) = (&param.name, param.name.to_uppercase());
        if param.allows_auto() {
            let _ = writeln!(constants, "const {upper}_IS_AUTO = {};", value.is_auto());
        }
        let _ = match param.param_type {
            ParamType::Number => writeln!(members, "{name}: f32,"),
            ParamType::Integer => writeln!(members, "{name}: i32,"),
            ParamType::Seed => writeln!(members, "{name}: u32,"),
            ParamType::Point | ParamType::Range => writeln!(members, "{name}: vec2f,"),
            ParamType::Color => writeln!(members, "{name}: vec3f,"),
            ParamType::Curve | ParamType::Gradient => {
                writeln!(members, "@align(16) {name}: array<vec4f, {MAX_CURVE_POINTS}>, {name}_count: i32,")
            }
            ParamType::Bool => writeln!(constants, "const {upper} = {};", *value == Value::Bool(true)),
            ParamType::Choice => param.choices.iter().try_for_each(|choice| {
                writeln!(constants, "const {upper}_{} = {};", choice.to_uppercase(), value.text() == Some(choice))
            }),
            ParamType::File
            | ParamType::OutputFile
            | ParamType::Curves
            | ParamType::Strokes
            | ParamType::Sources
            | ParamType::Corrections
            | ParamType::Layers
            | ParamType::Text
            | ParamType::Formula => Ok(()),
        };
    }
    if members.is_empty() {
        constants
    } else {
        format!("{constants}struct Params {{\n{members}}}\nvar<uniform> params: Params;\n")
    }
}

fn template(name: &str, field: &str) -> String {
    embedded::shader(&format!("lib/{name}.wgsl")).unwrap_or_default().replace("NAME", field)
}

/// The functions `in_NAME…` of one input.
fn input(name: &str, reading: Reading) -> String {
    let on_planet = |is_stack: bool| template("input_planet", name).replace("IS_STACK", &is_stack.to_string());
    let flat = |sample: String| (template("input", name), sample, Some(format!("cuesta_cubic_{name}(at, false)")));
    let (mut code, sample, between) = match reading {
        Reading::Constant(value) => (
            format!("fn cuesta_own_{name}(at: vec2i) -> f32 {{ return f32({value:?}); }}\n"),
            format!("f32({value:?})"),
            None,
        ),
        Reading::Direct => flat(format!("cuesta_own_{name}(at + cuesta.shift)")),
        Reading::Interpolated => flat(format!("cuesta_cubic_{name}(vec2f(at), cuesta_inputs.ratio_{name} < 1.0)")),
        Reading::Filtered => flat(format!("cuesta_filtered_{name}(at)")),
        Reading::OnFace => (on_planet(false), format!("cuesta_own_{name}(cuesta_here.sample)"), None),
        Reading::OnLevel | Reading::OnStack => {
            (on_planet(reading == Reading::OnStack), format!("cuesta_mean_{name}()"), None)
        }
        Reading::WithSurroundings => return on_planet(false) + &template("input_around", name),
    };
    if between.is_none() {
        let _ = writeln!(code, "fn cuesta_greatest_{name}(at: vec2i) -> f32 {{ return abs({sample}); }}");
    }
    let _ = writeln!(code, "fn in_{name}(at: vec2i) -> f32 {{ return {sample}; }}");
    let _ = writeln!(code, "fn cuesta_around_{name}(cells: vec2f) -> f32 {{ return 0.0; }}");
    let _ = writeln!(code, "fn in_{name}_at(at: vec2f) -> f32 {{ return {}; }}", between.unwrap_or(sample));
    code + &template("input_slope", name)
}

/// The functions and the constant `HAS_NAME` of each input, and `cuesta_prepare`, which prepares them for a sample.
pub fn inputs<'a>(inputs: impl Iterator<Item = (&'a str, Reading)>) -> String {
    let (mut members, mut code, mut prepare) = (String::new(), String::new(), String::new());
    for (name, reading) in inputs {
        let wired = !matches!(reading, Reading::Constant(_));
        let _ = writeln!(code, "const HAS_{} = {wired};\n{}", name.to_uppercase(), input(name, reading));
        if wired {
            let _ = writeln!(
                members,
                "origin_{name}: vec2i, low_{name}: vec2i, high_{name}: vec2i, period_{name}: vec2i, ratio_{name}: f32,"
            );
        }
        if reading == Reading::WithSurroundings {
            let _ = write!(prepare, "cuesta_prepare_{name}(); ");
        }
    }
    let _ = writeln!(code, "fn cuesta_prepare() {{ {prepare}}}");
    if members.is_empty() {
        code
    } else {
        format!("{code}struct CuestaInputs {{\n{members}}}\nvar<uniform> cuesta_inputs: CuestaInputs;\n")
    }
}

/// Bytes that identify the code that [`inputs`] writes, and that are much quicker to produce.
pub fn inputs_key<'a>(inputs: impl Iterator<Item = (&'a str, Reading)>) -> Vec<u8> {
    let mut key = Vec::new();
    for (name, reading) in inputs {
        let (tag, value) = match reading {
            Reading::Constant(value) => (0, value),
            Reading::Direct => (1, 0.0),
            Reading::Interpolated => (2, 0.0),
            Reading::Filtered => (3, 0.0),
            Reading::OnFace => (4, 0.0),
            Reading::WithSurroundings => (5, 0.0),
            Reading::OnLevel => (6, 0.0),
            Reading::OnStack => (7, 0.0),
        };
        // A name contains no zero byte, so a zero marks its end.
        key.extend(name.bytes().chain([0, tag]).chain(value.to_le_bytes()));
    }
    key
}

/// The names under which a shader reads the channels of an input port.
pub fn planes_of(input: &Input) -> Vec<String> {
    let channels: &[&str] = match input.port_type {
        PortType::Shapes => &[],
        PortType::Color => &["_red", "_green", "_blue"],
        _ => &[""],
    };
    channels.iter().map(|channel| format!("{}{channel}", input.name)).collect()
}

/// The functions that combine the channels of each colour input.
pub fn colors(kind: &Kind) -> String {
    let joined = |input: &Input| template("input_color", &input.name).replace("UPPER", &input.name.to_uppercase());
    kind.inputs.iter().filter(|input| input.port_type == PortType::Color).map(joined).collect()
}

/// The function `put_NAME`, which stores a sample.
pub fn output(name: &str) -> String {
    template("output", name)
}

/// The planes that the entry point `cuesta_main` stores: the first for a number, and all for a colour.
pub const RESULTS: [&str; 3] = ["cuesta_result", "cuesta_green", "cuesta_blue"];

/// Adds the entry point `cuesta_main`, which stores output `output` of the shader's function `node`.
/// If `masked` names an input, the mask blends the result with that input.
pub fn add_main(source: &mut Source, outputs: &[Output], output: usize, masked: Option<&str>) {
    let is_color = |output: &Output| output.port_type.is_picture();
    let (mut code, mut value, mut store) = (String::new(), "node(at)".to_owned(), String::new());
    if outputs.len() > 1 {
        let member = |output: &Output| format!("{}: {}, ", output.name, if is_color(output) { "vec3f" } else { "f32" });
        let _ = writeln!(code, "struct Outputs {{ {}}}", outputs.iter().map(member).collect::<String>());
        value = format!("node(at).{}", outputs[output].name);
    }
    let has_color = outputs.get(output).is_some_and(is_color);
    let result = if has_color { "vec3f" } else { "f32" };
    code += embedded::shader("lib/seam.wgsl").unwrap_or_default();
    let _ =
        writeln!(code, "fn cuesta_value(at: vec2i) -> vec3f {{ let value: {result} = {value}; return vec3f(value); }}");
    value = if has_color { "found" } else { "found.r" }.to_owned();
    if let Some(input) = masked {
        let mixing = if has_color { "cuesta_masked_color" } else { "cuesta_masked" };
        value = format!("{mixing}(in_{input}(at), {value}, in_mask(at))");
    }
    let channels: &[&str] = if has_color { &[".r", ".g", ".b"] } else { &[""] };
    for (plane, channel) in RESULTS.iter().zip(channels) {
        code += &self::output(plane);
        let _ = write!(store, "put_{plane}(sample, value{channel}); ");
    }
    let prepare = if source.has_import("noise") { "cuesta_load_noise(lane);" } else { "" };
    source.add_generated(&format!(
        "{code}@compute @workgroup_size(32, 8)
        fn cuesta_main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {{
            {prepare}
            let sample = cuesta_sample(id);
            if cuesta_outside(sample) {{ return; }}
            let at = cuesta_enter(sample);
            cuesta_prepare();
            var found: vec3f;
            if cuesta_wraps {{ found = cuesta_repeating(at); }} else {{ found = cuesta_value(at); }}
            let value = {value};
            {store}
        }}\n"
    ));
}
