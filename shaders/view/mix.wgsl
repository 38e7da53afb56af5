// Finds the shares of snow, sand, rock and soil in the ground. Plants have the rest.

// From masks that each cover a fraction of what the ones before leave, as those of `biome` do.
fn stacked_mix(masks: vec4f) -> vec4f {
    let left = 1.0 - saturate(masks);
    return saturate(masks) * vec4f(1.0, left.x, left.x * left.y, left.x * left.y * left.z);
}

// For a colour map that comes with no masks. `steep` is the tangent of the slope.
fn guessed_mix(color: vec3f, steep: f32) -> vec4f {
    let green = color.g / max(0.75 * color.r + 0.5 * color.b, 1e-4);
    let sand = smoothstep(0.35, 0.5, color.r) * (1.0 - smoothstep(0.3, 0.6, steep));
    let rock = smoothstep(0.75, 1.1, steep);
    return stacked_mix(vec4f(smoothstep(0.55, 0.75, color.b), sand, rock, 1.0 - smoothstep(0.85, 1.0, green)));
}
