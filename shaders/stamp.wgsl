// Scales, rotates and moves the whole input `stamp` onto the land, and fades it out at its edge.

#import site
#input whole

fn node(at: vec2i) -> f32 {
    let shrink = params.size / cuesta_longer_side();
    let place = on_site(at) / shrink;
    let share = abs(place) / (0.5 * world_size());
    let edge = select(max(share.x, share.y), length(share), SHAPE_ROUND);
    let before = in_height(at);
    if edge >= 1.0 {
        return before;
    }
    let cover = 1.0 - soft_step(edge, 1.0 - 0.5 * params.fade, params.fade);
    let value = in_whole_at(sample_at(place)) * select(params.gain, shrink, GAIN_IS_AUTO) + params.lift;
    var after = before + value;
    if BLEND_SUBTRACT {
        after = before - value;
    } else if BLEND_MAX {
        after = max(before, value);
    } else if BLEND_MIN {
        after = min(before, value);
    } else if BLEND_REPLACE {
        after = value;
    }
    return mix(before, after, cover);
}
