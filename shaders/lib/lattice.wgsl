// Patterns with one feature in each cell of a lattice. The cells are squares in a flat world, and cubes on a planet.

#import noise

// The number of cells whose features can reach a position.
const CELLS_AROUND = select(9, 27, cuesta_on_planet);

// A position, as a cell and an offset from the cell's corner, in cells.
struct Lattice { cell: vec3i, within: vec3f }

// The lattice position of `metres + moved`, for cells that are `spacing` metres wide.
fn lattice(metres: vec3f, moved: vec3f, spacing: f32) -> Lattice {
    let place = cuesta_place_of(metres, moved);
    var found = Lattice(vec3i(0), vec3f(place.offset.xy / spacing, 0.0));
    if cuesta_on_planet {
        // Rotated, so that no face of the planet's cube is aligned with the lattice.
        let split = cuesta_split(place, lattice_turn(), 7.0, spacing);
        found = Lattice(split.cell, split.p);
    }
    return Lattice(found.cell + vec3i(floor(found.within)), found.within - floor(found.within));
}

fn lattice_turn() -> mat3x3f {
    return mat3x3f(2.0, 3.0, 6.0, 3.0, -6.0, 2.0, 6.0, 2.0, -3.0);
}

// The hash of one of the cells around a position.
fn cell_bits(place: Lattice, index: i32, seed: u32) -> u32 {
    let cell = place.cell + cell_side(index);
    return hash_sample(cell.xy, seed + hash(u32(cell.z)));
}

fn cell_side(index: i32) -> vec3i {
    return vec3i(index % 3 - 1, index / 3 % 3 - 1, select(0, index / 9 - 1, cuesta_on_planet));
}

// The vector from a point in one of the surrounding cells to the position: east, north and up, in cells.
fn from_feature(place: Lattice, index: i32, point: vec3f) -> vec3f {
    let offset = place.within - vec3f(cell_side(index)) - point;
    if cuesta_on_planet {
        return offset * lattice_turn() * cuesta_axes() / 7.0;
    }
    return vec3f(offset.xy, 0.0);
}
