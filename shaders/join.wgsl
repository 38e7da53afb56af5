// One region of a level that was solved in blocks: its own block, cross-faded with those to its west and north.

var north_west: texture_2d<f32>;
var north: texture_2d<f32>;
var west: texture_2d<f32>;
var own: texture_2d<f32>;
var joined: texture_storage_2d<r32float, write>;

struct Region {
    size: vec2i,
    // Where its first sample lies in each texture.
    in_north_west: vec2i,
    in_north: vec2i,
    in_west: vec2i,
    in_own: vec2i,
    in_joined: vec2i,
    // How many samples of the fade come before it, and how many the fade has.
    faded: vec2i,
    fade: vec2i,
    // For what has no mean, such as a bearing.
    is_sharp: u32,
}
var<uniform> region: Region;

// Exactly `a` where the two agree.
fn faded(a: f32, b: f32, share: f32) -> f32 {
    return select(select(a + share * (b - a), b, share >= 1.0), a, share <= 0.0);
}

@compute @workgroup_size(32, 8)
fn join(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2i(id.xy) + vec2i(0, cuesta.row);
    if any(at >= region.size) {
        return;
    }
    var share = smoothstep(vec2f(0.0), vec2f(1.0), vec2f(at + region.faded) / vec2f(region.fade));
    share = select(share, step(vec2f(0.5), share), region.is_sharp == 1u);
    share = select(share, vec2f(1.0), at + region.faded >= region.fade);
    var value = textureLoad(own, at + region.in_own, 0).x;
    if share.x < 1.0 {
        value = faded(textureLoad(west, at + region.in_west, 0).x, value, share.x);
    }
    if share.y < 1.0 {
        var above = textureLoad(north, at + region.in_north, 0).x;
        if share.x < 1.0 {
            above = faded(textureLoad(north_west, at + region.in_north_west, 0).x, above, share.x);
        }
        value = faded(above, value, share.y);
    }
    textureStore(joined, at + region.in_joined, vec4f(value));
}
