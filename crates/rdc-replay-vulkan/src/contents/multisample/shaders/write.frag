#version 450
// Gives each sample its own words. With a stencil bit, it keeps only the samples that have that bit.

layout(binding = 1) readonly buffer Words { uint words[]; };
layout(push_constant) uniform Job { uint width; uint height; uint stride; uint first; uint stencilBit; };
layout(location = 0) out uvec4 colour;

void main() {
  uint at = (((first + gl_SampleID) * height + uint(gl_FragCoord.y)) * width + uint(gl_FragCoord.x)) * stride;
  if (stencilBit != 0 && (words[at + 1] & stencilBit) == 0) discard;
  colour = uvec4(words[at], words[at + 1 % stride], words[at + 2 % stride], words[at + 3 % stride]);
  gl_FragDepth = uintBitsToFloat(words[at]);
}
