//! The cards that a scheduler has given to a job. Slurm names them in `CUDA_VISIBLE_DEVICES`, which Vulkan ignores.

use wgpu::{Backend, DeviceType};

use super::adapter::Candidate;

const NVIDIA: u32 = 0x10de;

/// The cards among `gpus` that `list`, a value of `CUDA_VISIBLE_DEVICES`, names, in its order.
pub fn assigned<A>(gpus: Vec<Candidate<A>>, list: &str) -> Result<Vec<Candidate<A>>, String> {
    let cards = numbered(gpus);
    let entries: Vec<_> = list.split(',').map(str::trim).collect();
    let position = |entry: &&str| match entry.parse::<usize>() {
        Ok(index) => Some(index).filter(|index| *index < cards.len()),
        Err(_) => by_uuid(&cards, entry),
    };
    // As in CUDA, the list ends at the first entry that names no card.
    let mut positions: Vec<_> = entries.iter().map_while(position).collect();
    // A cgroup or a container may hide the other cards while the list keeps the whole machine's numbers.
    let are_numbers = entries.iter().all(|entry| entry.parse::<usize>().is_ok());
    if positions.is_empty() && are_numbers && entries.len() == cards.len() {
        positions.extend(0..cards.len());
    }
    if positions.is_empty() {
        let line = |(index, card): (usize, &Candidate<A>)| {
            format!("{index} is {}{}", card.info.name, uuid(card).map_or(String::new(), |uuid| format!(", GPU-{uuid}")))
        };
        let lines: Vec<_> = cards.iter().enumerate().map(line).collect();
        let known = if lines.is_empty() { "Vulkan lists none".to_owned() } else { lines.join("; ") };
        return Err(format!("a real GPU is required, but CUDA_VISIBLE_DEVICES=\"{list}\" names none here: {known}"));
    }
    let mut cards: Vec<_> = cards.into_iter().map(Some).collect();
    Ok(positions.into_iter().filter_map(|position| cards[position].take()).collect())
}

/// The cards as Slurm and `nvidia-smi` number them: by PCI address. Vulkan's own order is arbitrary.
fn numbered<A>(mut gpus: Vec<Candidate<A>>) -> Vec<Candidate<A>> {
    // No other back end tells identical cards apart.
    gpus.retain(|gpu| gpu.info.backend == Backend::Vulkan);
    // Slurm sets the variable for other vendors' cards too, and never counts a display chip beside them.
    let class = |gpu: &Candidate<A>| (gpu.info.vendor == NVIDIA, gpu.info.device_type == DeviceType::DiscreteGpu);
    let best = gpus.iter().map(class).max();
    gpus.retain(|gpu| Some(class(gpu)) == best);
    // A driver that is installed twice, or a second driver, lists each card again.
    let mut cards: Vec<Candidate<A>> = Vec::new();
    for gpu in gpus {
        let is_same = |known: &Candidate<A>| match (known.card.pci_address, gpu.card.pci_address) {
            (Some(first), Some(second)) => first == second,
            _ => known.card.uuid.is_some() && known.card.uuid == gpu.card.uuid,
        };
        if !cards.iter().any(is_same) {
            cards.push(gpu);
        }
    }
    cards.sort_by_key(|gpu| gpu.card.pci_address);
    cards
}

/// The card whose UUID begins as `GPU-8932f937` does, if just one has such a UUID.
fn by_uuid<A>(cards: &[Candidate<A>], entry: &str) -> Option<usize> {
    let start = entry.strip_prefix("GPU-").or(entry.strip_prefix("MIG-")).filter(|start| !start.is_empty())?;
    let matches = |index: &usize| uuid(&cards[*index]).is_some_and(|uuid| uuid.starts_with(&start.to_lowercase()));
    let mut found = (0..cards.len()).filter(matches);
    found.next().filter(|_| found.next().is_none())
}

fn uuid<A>(gpu: &Candidate<A>) -> Option<String> {
    let hex = format!("{:032x}", u128::from_be_bytes(gpu.card.uuid?));
    Some([&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"))
}
