// Resamples the source through an affine map.

#input source

struct SourceOf { column: vec3f, row: vec3f }
var<uniform> source_of: SourceOf;

fn node(at: vec2i) -> f32 {
    let here = vec3f(vec2f(at), 1.0);
    let place = vec2f(dot(source_of.column, here), dot(source_of.row, here));
    if !OUTSIDE_IS_AUTO && any(abs(place - cuesta.centre) > cuesta.centre + 0.5) {
        return params.outside;
    }
    return in_source_at(place);
}
