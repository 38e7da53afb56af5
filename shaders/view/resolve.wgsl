// Smooths jagged edges. Frames are drawn a fraction of a pixel apart, and blended. A first frame is blurred along its
// edges instead.

var composed: texture_2d<f32>;
var history: texture_2d<f32>;
var picture: texture_storage_2d<rgba8unorm, write>;

fn composed_at(pixel: vec2f) -> vec3f {
    return textureSampleLevel(composed, blend, pixel / view.pixels, 0.0).rgb;
}

fn blurred_along_edges(pixel: vec2f) -> vec3f {
    var gradient = vec2f(0.0);
    for (var corner = 0; corner < 4; corner++) {
        let offset = vec2f(vec2i(corner & 1, corner >> 1u)) - 0.5;
        gradient += offset * dot(composed_at(pixel + offset), vec3f(0.3, 0.6, 0.1));
    }
    // An edge that nearly follows a row or a column has long steps.
    let along = gradient.yx * vec2f(1.0, -1.0) / (min(abs(gradient.x), abs(gradient.y)) + 0.3 * length(gradient) + 1e-4);
    let sum = composed_at(pixel + 0.2 * along) + composed_at(pixel - 0.2 * along) + composed_at(pixel + 0.6 * along)
        + composed_at(pixel - 0.6 * along);
    return mix(composed_at(pixel), 0.25 * sum, smoothstep(0.04, 0.12, length(gradient)));
}

// What the earlier frames showed of this pixel's surface, kept within the colours around it now.
fn followed_back(pixel: vec2f) -> vec3f {
    var low = vec3f(1e9);
    var high = vec3f(0.0);
    var nearest = 1e12;
    for (var tap = 0; tap < 9; tap++) {
        let there = clamp(pixel + vec2f(vec2i(tap % 3, tap / 3) - 1), vec2f(0.5), view.pixels - 0.5);
        let color = textureLoad(composed, vec2i(there), 0).rgb;
        low = min(low, color);
        high = max(high, color);
        nearest = min(nearest, distance_at(there));
    }
    let clip = view.to_last_clip * vec4f(ray_through(pixel) * nearest, 1.0);
    let before = 0.5 + vec2f(0.5, -0.5) * clip.xy / clip.w;
    if clip.w <= 0.0 || any(saturate(before) != before) {
        return blurred_along_edges(pixel);
    }
    return clamp(textureSampleLevel(history, blend, before, 0.0).rgb, low, high);
}

@compute @workgroup_size(8, 8)
fn resolve(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2f(id.xy) + 0.5;
    if any(pixel > view.pixels) {
        return;
    }
    var color = textureLoad(composed, id.xy, 0).rgb;
    if view.history == 0.0 {
        color = blurred_along_edges(pixel);
    } else if view.is_still != 0u {
        color = mix(color, textureLoad(history, id.xy, 0).rgb, view.history);
    } else {
        color = mix(color, followed_back(pixel), view.history);
    }
    textureStore(written, id.xy, vec4f(color, 1.0));
    textureStore(picture, id.xy, dithered(color, pixel));
}
