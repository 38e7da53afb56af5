// Draws roads, and the lines of shapes, on the ground. `src/view/flat/marks.rs` sorts their segments into a grid.

// The places of a segment's ends, a road's half width in metres, and a line's colour. A road has no colour.
struct Mark { start: vec2f, end: vec2f, half_width: f32, color: u32 }
var<storage> marks: array<Mark>;
// For each cell and one more, where its list starts. The lists of marks follow.
var<storage> mark_lists: array<u32>;

const ROAD_COLOR = vec3f(0.37, 0.33, 0.27);

fn marks_near(place: vec2f) -> vec2u {
    let cell = vec2u(clamp(place * f32(MARK_CELLS), vec2f(0.0), vec2f(f32(MARK_CELLS) - 1.0)));
    let index = cell.y * MARK_CELLS + cell.x;
    if index + 1u >= arrayLength(&mark_lists) {
        return vec2u(0u);
    }
    return vec2u(mark_lists[index], mark_lists[index + 1u]);
}

fn metres_from(mark: Mark, place: vec2f) -> f32 {
    let along = mark.end - mark.start;
    let offset = place - mark.start;
    return length(offset - along * saturate(dot(offset, along) / max(dot(along, along), 1e-20))) * flat_world.span_m;
}

// The colour and the opacity of the lines at a place. `pixel` is in metres.
fn line_at(place: vec2f, pixel: f32) -> vec4f {
    let list = marks_near(place);
    var found = vec4f(0.0);
    for (var index = list.x; index < list.y; index++) {
        let mark = marks[mark_lists[index]];
        let is_point = all(mark.start == mark.end);
        let cover = saturate(select(1.4, 4.0, is_point) - metres_from(mark, place) / pixel);
        if mark.color != 0u && cover > found.a {
            found = vec4f(pow(unpack4x8unorm(mark.color).rgb, vec3f(2.2)), cover);
        }
    }
    return found;
}

// A road is packed gravel, with paler wheel tracks and a worn edge.
fn with_road(ground: Spot, position: vec3f, noise: vec2f) -> Spot {
    if view.on_planet != 0u || ground.wet > 0.0 {
        return ground;
    }
    let place = place_of(position);
    let list = marks_near(place);
    var inside = -1e9;
    var away = 0.0;
    for (var index = list.x; index < list.y; index++) {
        let mark = marks[mark_lists[index]];
        let metres = metres_from(mark, place);
        if mark.color == 0u && mark.half_width - metres > inside {
            inside = mark.half_width - metres;
            away = metres;
        }
    }
    let pixel = pixel_width(position);
    let cover = saturate((inside + 0.25 * noise.x) / max(pixel, 0.25) + 0.5) * saturate(2.0 * (inside + away) / pixel);
    let tracks = -cos(TURN * away / 1.6) * (1.0 - smoothstep(0.2, 0.8, pixel)) * step(away, 3.2);
    var spot = laid_over(ground, ROAD_COLOR * (1.0 + 0.13 * tracks), vec4f(0.0, 0.0, 0.0, 1.0), cover);
    spot.normal = normalize(mix(spot.normal, vec3f(0.0, 0.0, 1.0), 0.7 * cover));
    return spot;
}
