// One layer of the result of `lock`.

fn node(at: vec2i) -> f32 {
    return select(in_layer_height(at), in_layer_kept(at), in_region(at) >= 0.5);
}
