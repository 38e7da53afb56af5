//! Binding by name, and the checks for portability.

use std::path::Path;

use super::portability::{rejected_functions, unmerged_faults};
use super::*;
use crate::{Control, Engine, EngineOptions};

fn source(text: &str) -> Source {
    Source::new(Path::new("f.wgsl"), text, true, Surface::Flat).unwrap()
}

#[test]
fn a_misspelt_binding_fails_the_dispatch_and_is_named() {
    let text = "struct Work { amount: u32 }
        var<uniform> work: Work;
        var<storage, read_write> total: array<u32>;
        var<storage, read_write> unused: array<u32>;
        @compute @workgroup_size(1) fn add() { total[0] += work.amount; }";
    let mut engine = Engine::new(EngineOptions::default()).unwrap();
    let mut run = |spoil: &dyn Fn(&mut Args)| {
        engine.record(&Control::default(), |recorder| {
            let (module, total) = (recorder.gpu.modules.get(&source(text), "", String::new)?, recorder.zeroed(1)?);
            let mut args = Args::default();
            args.set("total", &total);
            args.set("unused", &total);
            args.set("work.amount", 7);
            recorder.dispatch(&module, "add", &mut args, [1, 1], 1.0)?;
            // The names have been checked once by now, and a new one must still be noticed.
            spoil(&mut args);
            recorder.dispatch(&module, "add", &mut args, [1, 1], 1.0)?;
            recorder.read_words(&total)
        })
    };
    assert_eq!(run(&|args| args.set("work.amount", 3)).unwrap(), [10]);
    let failures = [
        ("declares no `work.amuont`", run(&|args| args.set("work.amuont", 3))),
        ("declares no `next_total`", run(&|args| args.swap("unused", "next_total"))),
        ("declares no `totals`", run(&|args| args.unset("totals"))),
        ("nothing supplies `total`", run(&|args| args.unset("total"))),
    ];
    for (expected, result) in failures {
        let message = result.unwrap_err().to_string();
        assert!(message.starts_with("internal error") && message.contains(expected), "{message}");
    }
}

#[test]
fn only_lavapipe_has_its_uniforms_merged() {
    let is_merged = |name: &str, device_type| {
        let info = wgpu::AdapterInfo::new(device_type, wgpu::Backend::Vulkan);
        lavapipe::is_driver_of(&wgpu::AdapterInfo { name: name.to_owned(), ..info })
    };
    assert!(is_merged("llvmpipe (LLVM 15.0.6, 256 bits)", wgpu::DeviceType::Cpu));
    assert!(!is_merged("Microsoft Basic Render Driver", wgpu::DeviceType::Cpu));
    assert!(!is_merged("NVIDIA H100", wgpu::DeviceType::DiscreteGpu));
}

#[test]
fn the_check_of_limits_allows_eight_uniforms_and_refuses_nine() {
    for (count, faults) in [(8, 0), (9, 1)] {
        let uniforms: String = (0..count).map(|number| format!("var<uniform> u{number}: One;")).collect();
        let sum: String = (0..count).map(|number| format!(" + u{number}.value")).collect();
        let text = format!(
            "struct One {{ value: u32 }} {uniforms} var<storage, read_write> sum: u32;
            @compute @workgroup_size(1) fn add() {{ sum = 0u{sum}; }}"
        );
        let (module, info) = source(&text).compile().unwrap();
        assert_eq!(unmerged_faults(&module, &info).len(), faults);
    }
}

#[test]
fn the_check_tells_components_from_array_elements() {
    let cases = [
        ("v[i] = 1.0;", true),
        ("if i > 0 { loop { v[i] += 1.0; break; } }", true),
        ("switch i { default: { m[i] = vec2f(); } }", true),
        ("m[i].x = 1.0;", true),
        ("m[0][i] = 1.0;", true),
        ("a[1][i] = 1.0;", true),
        ("let p = &v; (*p)[i] = 1.0;", true),
        ("v[2] = v[i];", false),
        ("a[i].y = m[i][i];", false),
    ];
    for (code, is_rejected) in cases {
        let text = format!("fn f(i: i32) {{ var v: vec4f; var m: mat2x2f; var a: array<vec2f, 4>; {code} }}");
        let (module, info) = source(&text).compile().unwrap();
        assert_eq!(rejected_functions(&module, &info) == ["f"], is_rejected, "{code}");
    }
}

const ADD_FIRST: &str = "var<storage> given: array<u32>;
    var<storage, read_write> total: array<u32>;
    @compute @workgroup_size(1) fn add() { total[0] += given[0]; }";

/// The sum of the first words of `lists`, each of which is uploaded and dropped in turn.
fn sum_of_firsts(engine: &mut Engine, lists: impl Iterator<Item = Vec<u32>>) -> u32 {
    let sum = engine.record(&Control::default(), |recorder| {
        let (module, total) = (recorder.gpu.modules.get(&source(ADD_FIRST), "", String::new)?, recorder.zeroed(1)?);
        for list in lists {
            let mut args = Args::default();
            args.set("total", &total);
            args.set("given", &recorder.upload_words(&list)?);
            recorder.dispatch(&module, "add", &mut args, [1, 1], 1.0)?;
        }
        recorder.read_words(&total)
    });
    sum.unwrap()[0]
}

#[test]
fn an_upload_into_a_reused_buffer_does_not_overtake_its_earlier_readers() {
    let mut engine = Engine::new(EngineOptions::default()).unwrap();
    assert_eq!(sum_of_firsts(&mut engine, (1..=500).map(|number| vec![number])), 500 * 501 / 2);
}

#[test]
fn a_kept_bind_group_does_not_hold_a_freed_buffer() {
    const BYTES: u64 = 16 << 20;
    let mut engine = Engine::new(EngineOptions::default()).unwrap();
    assert_eq!(sum_of_firsts(&mut engine, [vec![3; BYTES as usize / 4]].into_iter()), 3);
    let Gpu { device, pool, .. } = &engine.gpu;
    let allocated = || finish(device).map(|()| device.generate_allocator_report()).unwrap();
    // Metal and OpenGL have no such report.
    let Some(before) = allocated() else { return };
    while pool.release_oldest() {}
    assert!(before.total_allocated_bytes - allocated().unwrap().total_allocated_bytes >= BYTES);
}
