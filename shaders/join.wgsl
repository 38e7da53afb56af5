// Joins one region of a level that was solved in blocks. The region's own block is cross-faded with the blocks to its
// west and north.

var north_west: texture_2d<f32>;
var north: texture_2d<f32>;
var west: texture_2d<f32>;
var own: texture_2d<f32>;
var joined: texture_storage_2d<r32float, write>;

struct Region {
    size: vec2i,
    // The position of the region's first sample in each texture.
    in_north_west: vec2i,
    in_north: vec2i,
    in_west: vec2i,
    in_own: vec2i,
    in_joined: vec2i,
    // The number of samples of the fade before the region, and the fade's full length.
    faded: vec2i,
    fade: vec2i,
    // Set for fields that cannot be blended, such as a bearing.
    is_sharp: u32,
}
var<uniform> region: Region;

@compute @workgroup_size(32, 8)
fn join(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_thread(id);
    if any(at >= region.size) {
        return;
    }
    var share = smoothstep(vec2f(0.0), vec2f(1.0), vec2f(at + region.faded) / vec2f(region.fade));
    share = select(share, step(vec2f(0.5), share), region.is_sharp == 1u);
    share = select(share, vec2f(1.0), at + region.faded >= region.fade);
    var value = textureLoad(own, at + region.in_own, 0).x;
    if share.x < 1.0 {
        value = cuesta_masked(textureLoad(west, at + region.in_west, 0).x, value, share.x);
    }
    if share.y < 1.0 {
        var above = textureLoad(north, at + region.in_north, 0).x;
        if share.x < 1.0 {
            above = cuesta_masked(textureLoad(north_west, at + region.in_north_west, 0).x, above, share.x);
        }
        value = cuesta_masked(above, value, share.y);
    }
    textureStore(joined, at + region.in_joined, vec4f(value));
}
