// Bakes slopes, ambient occlusion and shadows from the heights. Occlusion and shadows both search for the horizon,
// which is the steepest rise along a line, in steps that grow with the distance.

@group(0) @binding(6) var baked: texture_storage_2d<rgba16float, write>;
@group(0) @binding(7) var finer: texture_2d<f32>;
@group(0) @binding(8) var red: texture_2d<f32>;
@group(0) @binding(9) var green: texture_2d<f32>;
@group(0) @binding(10) var blue: texture_2d<f32>;
@group(0) @binding(11) var alpha: texture_2d<f32>;

// Half the angle, in radians, over which a shadow's edge fades.
const PENUMBRA = 0.035;
// The largest slope that is stored, since half floats end at 65,504.
const STEEPEST = 1000.0;

fn rise(at: vec2i, step: vec2i) -> f32 {
    let before = max(at - step, vec2i(0));
    let after = min(at + step, vec2i(view.last));
    return (height_of(after) - height_of(before)) * view.cells / length(vec2f(after - before));
}

@compute @workgroup_size(8, 8)
fn bake_surface(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(baked)) {
        return;
    }
    let at = vec2i(id.xy);
    let here = height_of(at);
    var hidden = 0.0;
    var hollow = 0.0;
    var lines = array(vec2i(1, 0), vec2i(1, 1), vec2i(0, 1), vec2i(-1, 1));
    for (var line = 0; line < 4; line++) {
        let run = length(vec2f(lines[line])) / view.cells;
        var horizons = vec2f(0.0);
        for (var reach = 1; f32(reach) <= max(view.cells / 12.0, 1.0); reach *= 2) {
            let step = lines[line] * reach;
            let rises = (vec2f(height_of(at + step), height_of(at - step)) - here) / (run * f32(reach));
            horizons = max(horizons, rises);
            // Only nearby ground decides whether this is a gully or a spur.
            hollow += select(0.0, rises.x + rises.y, f32(reach) * view.span_m / view.cells < 150.0 || reach == 1);
        }
        hidden += dot(horizons * inverseSqrt(1.0 + min(horizons * horizons, vec2f(1e12))), vec2f(1.0 / 8.0));
    }
    let rises = clamp(vec2f(rise(at, vec2i(1, 0)), -rise(at, vec2i(0, 1))), vec2f(-STEEPEST), vec2f(STEEPEST));
    textureStore(baked, at, vec4f(rises, saturate(1.0 - hidden), clamp(hollow / 4.0, -1.0, 1.0)));
}

@compute @workgroup_size(8, 8)
fn bake_light(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(baked);
    if any(id.xy >= size) {
        return;
    }
    let start = vec2f(id.xy) / vec2f(size - 1u) * view.last;
    let level = max(length(view.sun.xy), 1e-6);
    let toward = view.sun.xy / level * vec2f(1.0, -1.0);
    let elevation = atan2(view.sun.z, level);
    let here = max(height_at(start), view.base);
    var horizon = tan(elevation - PENUMBRA);
    // The search stops where the horizon line clears the highest summit, since nothing further can raise it.
    for (var reach = 1.0; is_inside(start + toward * reach) && here + horizon * reach / view.cells < view.top;) {
        horizon = max(horizon, (height_at(start + toward * reach) - here) * view.cells / reach);
        reach = max(reach + 1.0, reach * 1.06);
    }
    textureStore(baked, id.xy, vec4f(1.0 - smoothstep(elevation - PENUMBRA, elevation + PENUMBRA, atan(horizon))));
}

@compute @workgroup_size(8, 8)
fn bake_drape(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(baked)) {
        return;
    }
    let planes = vec3f(textureLoad(red, id.xy, 0).r, textureLoad(green, id.xy, 0).r, textureLoad(blue, id.xy, 0).r);
    let share = (planes.r - view.drape_scale.x) / (view.drape_scale.y - view.drape_scale.x);
    let step = ramp_step(pow(max(share, 1e-20), view.drape_exponent));
    let scaled = mix(view.drape_ramp[i32(step.x)].rgb, view.drape_ramp[i32(step.y)].rgb, step.z);
    textureStore(baked, id.xy, vec4f(select(scaled, saturate(planes), view.drape_is_color != 0u), 1.0));
}

@compute @workgroup_size(8, 8)
fn halve(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(baked);
    if all(id.xy < size) {
        textureStore(baked, id.xy, textureSampleLevel(finer, blend, (vec2f(id.xy) + 0.5) / vec2f(size), 0.0));
    }
}
