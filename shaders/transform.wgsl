// Resamples the source through an affine map.

#input source, beyond

// The source fades into `beyond` over this fraction of the world's longer side.
const FADE = 0.08;

struct SourceOf { column: vec3f, row: vec3f }
var<uniform> source_of: SourceOf;

fn node(at: vec2i) -> f32 {
    let here = vec3f(vec2f(at), 1.0);
    let place = vec2f(dot(source_of.column, here), dot(source_of.row, here));
    if !OUTSIDE_IS_AUTO && any(abs(place - cuesta.centre) > cuesta.centre + 0.5) {
        return params.outside;
    }
    if HAS_BEYOND {
        // It fades only along the edges that have moved into the world, and over no more than they have moved.
        let room = cuesta.centre - abs(place - cuesta.centre);
        let own_room = cuesta.centre - abs(vec2f(at) - cuesta.centre);
        let fade = clamp(own_room, vec2f(1e-6), vec2f(FADE * cuesta_longer_side() / cell_size()));
        let shares = select(smoothstep(vec2f(0.0), fade, room), vec2f(1.0), room >= own_room);
        return cuesta_masked(in_beyond(at), in_source_at(place), shares.x * shares.y);
    }
    return in_source_at(place);
}
