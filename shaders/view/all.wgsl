// The view's shaders, as one module. Each frame has four stages:
//
// 1. `flat/ground`, `globe`, `flat/props` and `figure` draw into the G-buffer, which `spot` defines.
// 2. `light` adds the fine texture of `materials`, and lights it.
// 3. `compose` adds water, the sky and the air.
// 4. `resolve` smooths edges, by blending with earlier frames if there are any.
//
// A *position* is in metres from the eye. The renderer generates the constants that depend on its quality setting.

diagnostic(off, derivative_uniformity);

#import hash, pixel, cube
#import view/common, view/spot, view/air, view/swatches, view/materials, view/shadows, view/light, view/water
#import view/compose, view/resolve, view/figure, view/globe, view/mix
#import view/flat/level, view/flat/bake, view/flat/cover, view/flat/ground, view/flat/marks, view/flat/props
#import view/flat/map
