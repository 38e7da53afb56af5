// result = mix(below, blend(below, layer), mask × opacity) for each layer in turn, in linear light

#import light

// `mode` selects multiply, screen, add or tint. If none is set, the layer simply covers what is below.
fn blend_layer(below: vec3f, layer: vec3f, share: f32, mode: vec4<bool>) -> vec3f {
    var blended = select(layer, below * layer, mode.x);
    blended = select(blended, below + layer - below * layer, mode.y);
    blended = select(blended, below + layer, mode.z);
    blended = select(blended, layer * luminance(below) / max(luminance(layer), 1e-6), mode.w);
    return cuesta_masked_color(below, saturate(blended), share);
}

fn node(at: vec2i) -> vec3f {
    var color = select(params.base, in_base(at), HAS_BASE);
    if HAS_COLOR_1 || HAS_MASK_1 {
        let mode = vec4(MODE_1_MULTIPLY, MODE_1_SCREEN, MODE_1_ADD, MODE_1_TINT);
        color = blend_layer(
            color,
            select(params.color_1, in_color_1(at), HAS_COLOR_1),
            params.opacity_1 * saturate(in_mask_1(at)),
            mode,
        );
    }
    if HAS_COLOR_2 || HAS_MASK_2 {
        let mode = vec4(MODE_2_MULTIPLY, MODE_2_SCREEN, MODE_2_ADD, MODE_2_TINT);
        color = blend_layer(
            color,
            select(params.color_2, in_color_2(at), HAS_COLOR_2),
            params.opacity_2 * saturate(in_mask_2(at)),
            mode,
        );
    }
    if HAS_COLOR_3 || HAS_MASK_3 {
        let mode = vec4(MODE_3_MULTIPLY, MODE_3_SCREEN, MODE_3_ADD, MODE_3_TINT);
        color = blend_layer(
            color,
            select(params.color_3, in_color_3(at), HAS_COLOR_3),
            params.opacity_3 * saturate(in_mask_3(at)),
            mode,
        );
    }
    return color;
}
