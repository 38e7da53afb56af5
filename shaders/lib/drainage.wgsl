// The definitions that flow routing shares with the shaders that use it.
//
// A sample's receiver is the index of the neighbour that it drains to, or else OUTLET or PIT.

#import hash, plane

// Water leaves the world here.
const OUTLET = -1;
// No neighbour is lower. Routing finds a way out for every pit.
const PIT = -2;

// The largest value of a rain map that counts. At this value the whole world's catchment just fits in 32 bits.
const MAX_RAIN = 2.0;
// The ratio of the catchments at the two ends of a flow mask.
const FLOW_MASK_RANGE = 1e5;

var<storage, read_write> receiver: array<i32>;

// Orders samples of equal height at random. Level ground then drains along winding paths, and no two pits are
// neighbours, which routing relies on.
fn drains_level_to(here: i32, there: i32) -> bool {
    return hash(u32(there)) < hash(u32(here));
}

// Catchments are summed as integers, with this many units per cell at a rain of 1. A block leaves room for inflow.
fn units_per_cell() -> i32 {
    return min(
        0x3fffffff / (cuesta.size.x * cuesta.size.y), select(256, 0x7fffffff, all(cuesta.last == cuesta.world_last)),
    );
}

fn rain_units(rain: f32) -> i32 {
    return i32(round(clamp(rain, 0.0, MAX_RAIN) * f32(units_per_cell())));
}

// Converts catchment units to cells.
fn in_cells(units: i32) -> f32 {
    return f32(units) / f32(units_per_cell());
}

// A catchment as a logarithmic mask, which is 1 for the whole world.
fn flow_mask(cells: f32) -> f32 {
    return saturate(1.0 + log(max(cells, 1e-9) / world_cells()) / log(FLOW_MASK_RANGE));
}

fn world_cells() -> f32 {
    return f32(cuesta.world_last.x) * f32(cuesta.world_last.y);
}
