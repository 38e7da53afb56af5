// The shade of the bed at the eroded surface.

#import erode/structure
#input state

const TAPS = 5;
// The beds are filtered as if the ground had this slope. Its real slope would need a margin around the window.
const FILTER_SLOPE = 0.6;

fn node(at: vec2i) -> f32 {
    let beds = rock_beds();
    let height = in_height(at) + saturate(in_mask(at)) * in_state(at);
    let level = (height + beds_offset(beds, position(at))) / beds.pair;
    return mean_bed(beds, level, FILTER_SLOPE * cell_size() / beds.pair, TAPS, 0.0, 0.0).tone;
}
