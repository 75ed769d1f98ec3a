@group(2) @binding(1) var scene_depth: texture_depth_multisampled_2d;
