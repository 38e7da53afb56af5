// What the users of flow routing share with it.
//
// A sample's receiver is the index of the neighbour that it drains to, or one of two codes.

#import hash, plane

// Water leaves the world here.
const OUTLET = -1;
// No neighbour is lower. Routing finds every pit a way out.
const PIT = -2;

var<storage, read_write> receiver: array<i32>;

// Orders samples of equal height at random, so that level ground drains along winding paths and
// no two pits are neighbours, which routing relies on.
fn drains_level_to(here: i32, there: i32) -> bool {
    return hash(u32(there)) < hash(u32(here));
}

// Catchments are summed as whole numbers: this many to a cell under a rain of 1. A block leaves room for inflow.
fn units_per_cell() -> i32 {
    return min(0x3fffffff / (cuesta.size.x * cuesta.size.y), select(256, 0x7fffffff, all(cuesta.last == cuesta.world_last)));
}

fn rain_units(rain: f32) -> i32 {
    return i32(round(clamp(rain, 0.0, 2.0) * f32(units_per_cell())));
}

// A catchment in cells.
fn in_cells(units: i32) -> f32 {
    return f32(units) / f32(units_per_cell());
}

// A catchment as a mask: 0 at a hundred-thousandth of the world, and 1 at all of it, by its logarithm.
fn flow_mask(cells: f32) -> f32 {
    return saturate(1.0 + log(max(cells, 1e-9) / world_cells()) / log(1e5));
}

fn world_cells() -> f32 {
    return f32(cuesta.world_last.x) * f32(cuesta.world_last.y);
}
