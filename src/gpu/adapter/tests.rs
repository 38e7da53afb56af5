//! Choosing among made-up adapters, each of which is only a label.

use Backend::{Dx12, Gl, Vulkan};
use DeviceType::{Cpu, DiscreteGpu, IntegratedGpu};

use super::*;

type Fake = Candidate<&'static str>;

fn fake(label: &'static str, name: &str, device_type: DeviceType, backend: Backend) -> Fake {
    let info = AdapterInfo { name: name.to_owned(), ..AdapterInfo::new(device_type, backend) };
    Candidate { adapter: label, info, card: Card::default() }
}

fn h100(label: &'static str, bus: u32, uuid: u128) -> Fake {
    let mut gpu = fake(label, "NVIDIA H100", DiscreteGpu, Vulkan);
    gpu.info.vendor = 0x10de;
    Candidate {
        card: Card { memory_bytes: None, uuid: Some(uuid.to_be_bytes()), pci_address: Some([0, bus, 0, 0]) },
        ..gpu
    }
}

fn llvmpipe() -> Fake {
    fake("software", "llvmpipe", Cpu, Vulkan)
}

/// The label of the adapter that is chosen when the adapters in `broken` do not start, or the error.
fn taken(choice: &Choice, adapters: &[Fake], broken: &[&str]) -> Result<&'static str, String> {
    let start = |one: &Fake| if broken.contains(&one.adapter) { Err(format!("{} broke", one.adapter)) } else { Ok(()) };
    let started = choice.start_first([adapters.to_vec()], start).map_err(|error| error.to_string())?;
    assert_eq!(started.failures.len(), broken.len());
    Ok(started.candidate.adapter)
}

/// In the order in which wgpu lists back ends.
fn windows_laptop() -> Vec<Fake> {
    vec![
        fake("intel vulkan", "Intel Iris", IntegratedGpu, Vulkan),
        fake("rtx vulkan", "RTX 3050", DiscreteGpu, Vulkan),
        fake("intel dx12", "Intel Iris", IntegratedGpu, Dx12),
        fake("rtx dx12", "RTX 3050", DiscreteGpu, Dx12),
        fake("warp", "Microsoft Basic Render Driver", Cpu, Dx12),
        fake("rtx gl", "RTX 3050", DiscreteGpu, Gl),
    ]
}

#[test]
fn dx12_is_preferred_and_each_failure_leads_to_the_next_adapter() {
    let order = ["rtx dx12", "rtx vulkan", "intel dx12", "intel vulkan", "warp", "rtx gl"];
    for (broken, expected) in order.iter().enumerate() {
        assert_eq!(taken(&Choice::default(), &windows_laptop(), &order[..broken]), Ok(*expected));
    }
    let error = taken(&Choice::default(), &windows_laptop(), &order).unwrap_err();
    assert!(order.iter().all(|label| error.contains(&format!("{label} broke"))), "{error}");
}

#[test]
fn a_failure_never_leads_to_an_adapter_that_was_ruled_out() {
    let intel = Choice { name: Some("INTEL".to_owned()), ..Choice::default() };
    assert_eq!(taken(&intel, &windows_laptop(), &["intel dx12"]), Ok("intel vulkan"));
    assert!(taken(&intel, &windows_laptop(), &["intel dx12", "intel vulkan"]).unwrap_err().contains("cannot start"));
    let real = Choice { require_gpu: true, ..Choice::default() };
    assert_eq!(
        taken(&real, &windows_laptop(), &["rtx dx12", "rtx vulkan", "intel dx12", "intel vulkan"]),
        Ok("rtx gl")
    );
}

#[test]
fn later_back_ends_are_not_started_when_an_earlier_one_works() {
    let mut listed = 0;
    let groups = std::iter::repeat_n(vec![llvmpipe()], 2).inspect(|_| listed += 1);
    assert!(Choice::default().start_first(groups, |_| Ok(())).is_ok());
    assert_eq!(listed, 1);
}

fn job(list: Option<&str>, name: Option<&str>) -> Choice {
    Choice { name: name.map(Into::into), is_farm_job: true, assigned_cards: list.map(Into::into), require_gpu: false }
}

/// Three identical cards that Vulkan lists out of PCI order, one of them twice, and two adapters that CUDA does not
/// count.
fn node() -> Vec<Fake> {
    let third = h100("third", 0xc1, 0x8932f937_d72c_4106_c12f_20bd9faed9f6);
    let (first, second) = (h100("first", 0x0a, 0x89ff << 112), h100("second", 0x41, 0x0b << 120));
    vec![fake("display", "Radeon", DiscreteGpu, Vulkan), third, first.clone(), llvmpipe(), first, second]
}

#[test]
fn a_job_takes_the_card_that_it_was_given() {
    let cases = [
        ("0", "first"),
        ("1", "second"),
        ("2", "third"),
        ("2,0", "third"),
        (" 1 , 2", "second"),
        ("1,-1,0", "second"),
        ("GPU-8932f937-d72c-4106-c12f-20bd9faed9f6", "third"),
        ("GPU-89FF", "first"),
        ("GPU-0b,GPU-89ff", "second"),
    ];
    for (list, expected) in cases {
        assert_eq!(taken(&job(Some(list), None), &node(), &[]), Ok(expected), "{list}");
        assert_eq!(taken(&job(Some(list), Some("h100")), &node(), &[]), Ok(expected), "{list}");
    }
    assert_eq!(taken(&job(Some("2,2,1"), None), &node(), &["third"]), Ok("second"));
    let under_dx12 = Candidate { info: AdapterInfo { backend: Dx12, ..h100("", 0, 0).info }, ..llvmpipe() };
    assert_eq!(taken(&job(Some("1"), None), &[vec![under_dx12], node()].concat(), &[]), Ok("second"));
}

#[test]
fn a_job_never_takes_another_jobs_card() {
    for list in ["", "-1", "3", "3,0", "NoDevFiles", "GPU-", "GPU-89", "GPU-77", "MIG-77", "é", ",0"] {
        let error = taken(&job(Some(list), None), &node(), &[]).unwrap_err();
        assert!(
            error.contains("CUDA_VISIBLE_DEVICES") && error.contains("2 is NVIDIA H100, GPU-8932f937-d72c"),
            "{error}"
        );
    }
    assert!(taken(&job(Some("1,-1,0"), None), &node(), &["second"]).unwrap_err().contains("second broke"));
    assert!(taken(&job(Some("0"), Some("radeon")), &node(), &[]).unwrap_err().contains("no adapter matches"));
}

#[test]
fn a_job_finds_its_card_when_a_cgroup_hides_the_others() {
    let visible = [h100("ours", 0xc1, 7 << 120), llvmpipe()];
    for list in ["0", "3", "GPU-07"] {
        assert_eq!(taken(&job(Some(list), None), &visible, &[]), Ok("ours"));
    }
    for list in ["", "-1", "GPU-08"] {
        assert!(taken(&job(Some(list), None), &visible, &[]).is_err());
    }
}

#[test]
fn other_vendors_cards_are_numbered_too() {
    let radeon =
        |label, bus| Candidate { card: h100("", bus, bus.into()).card, ..fake(label, "AMD", DiscreteGpu, Vulkan) };
    let adapters = [radeon("second", 9), fake("display", "Intel", IntegratedGpu, Vulkan), radeon("first", 4)];
    assert_eq!(["0", "1"].map(|list| taken(&job(Some(list), None), &adapters, &[])), [Ok("first"), Ok("second")]);
}

#[test]
fn a_job_takes_a_software_adapter_only_by_name() {
    for list in [None, Some(""), Some("0")] {
        for name in [None, Some("vulkan"), Some("")] {
            assert!(taken(&job(list, name), &[llvmpipe()], &[]).unwrap_err().contains("a real GPU is required"));
        }
        for name in ["llvmpipe", "Software"] {
            assert_eq!(taken(&job(list, Some(name)), &node(), &[]), Ok("software"));
        }
    }
}

#[test]
fn an_adapter_and_its_device_report_the_same_memory() {
    let Started { candidate, value: (device, _), .. } = Choice::default().open().unwrap();
    let memory_bytes = crate::gpu::memory_of_device(&device);
    if candidate.info.backend == Vulkan {
        // The card holds at least the largest texture that WebGPU promises.
        assert!(memory_bytes >= Some(4 * 8192 * 8192) && candidate.card.uuid.is_some());
        assert_eq!(memory_bytes, candidate.card.memory_bytes);
    }
    assert_eq!(memory_bytes.is_some(), candidate.info.backend != Gl);
}
