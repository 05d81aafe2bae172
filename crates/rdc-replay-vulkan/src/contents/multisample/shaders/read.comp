#version 450
#extension GL_EXT_samplerless_texture_functions : require
// Copies the sample `first` of each texel to `stride` words.

layout(local_size_x = 8, local_size_y = 8) in;
#ifdef DEPTH
layout(binding = 0) uniform texture2DMS image;
#define BITS floatBitsToUint
#else
layout(binding = 0) uniform utexture2DMS image;
#define BITS
#endif
layout(binding = 1) writeonly buffer Words { uint words[]; };
layout(push_constant) uniform Job { uint width; uint height; uint stride; uint first; };

void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  if (at.x >= width || at.y >= height) return;
  uvec4 texel = BITS(texelFetch(image, ivec2(at), int(first)));
  for (uint word = 0; word < stride; word++) words[(at.y * width + at.x) * stride + word] = texel[word];
}
