// Splat weights. Each layer takes its fraction of what the earlier layers left, in whole 255ths. The remainder layer
// takes the rest.

#input cover
#output weight, red, green, blue

struct Layer { color: vec3f, is_remainder: u32 }
var<uniform> layer: Layer;
// The blended colour of the layers so far, and their total weight, in 16 bits each.
var<storage, read_write> reds_and_greens: array<u32>;
var<storage, read_write> blues_and_taken: array<u32>;

fn place_of(at: vec2i) -> i32 {
    return (at.y - cuesta.origin.y) * cuesta.size.x + at.x - cuesta.origin.x;
}

fn mixed(at: vec2i) -> vec4f {
    return vec4f(unpack2x16unorm(reds_and_greens[place_of(at)]), unpack2x16unorm(blues_and_taken[place_of(at)]));
}

@compute @workgroup_size(32, 8)
fn lay(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let share = select(saturate(in_cover(at)), 1.0, layer.is_remainder != 0u);
        let taken = round(share * round(255.0 - 255.0 * mixed(at).w));
        let sum = mixed(at) + taken / 255.0 * vec4f(layer.color, 1.0);
        reds_and_greens[place_of(at)] = pack2x16unorm(sum.xy);
        blues_and_taken[place_of(at)] = pack2x16unorm(sum.zw);
        put_weight(at, taken / 255.0);
    }
}

@compute @workgroup_size(32, 8)
fn show(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let color = mixed(at).rgb;
        put_red(at, color.r);
        put_green(at, color.g);
        put_blue(at, color.b);
    }
}
