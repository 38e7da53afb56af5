// Makes any node tile where the world wraps. Near the seam, the node is also evaluated for the same sample as seen from
// the far side, and the two results are cross-faded. Inputs and noise already tile, so only terms that depend on the
// position differ.

// The fade extends this fraction of the world to each side of the seam.
const cuesta_seam_reach = 1.0 / 16.0;

fn cuesta_repeating(at: vec2i) -> vec3f {
    let home = cuesta_modulo(at, cuesta.period);
    let across = select(-cuesta.period, cuesta.period, 2 * home < cuesta.period);
    let away = vec2f(min(home, cuesta.period - home)) / max(cuesta_seam_reach * vec2f(cuesta.period), vec2f(1.0));
    let far = select(1.0 - smoothstep(vec2f(-1.0), vec2f(1.0), away), vec2f(0.0), cuesta.period == vec2i(0));
    var value = vec3f(0.0);
    var total = 0.0;
    for (var copy = 0; copy < 4; copy++) {
        let side = vec2i(copy % 2, copy / 2);
        let shares = select(1.0 - far, far, side == vec2i(1));
        if shares.x * shares.y > 0.0 {
            let found = cuesta_value(home + side * across);
            total += shares.x * shares.y;
            value = select(value + (found - value) * (shares.x * shares.y / total), found, copy == 0);
        }
    }
    return value;
}
