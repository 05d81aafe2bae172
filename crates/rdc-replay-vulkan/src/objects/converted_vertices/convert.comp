#version 450
// Converts one attribute of every vertex to 32 bits a component. `mod.rs` describes the buffer.
layout(local_size_x = 64) in;

const uint UNORM = 0, SNORM = 1, USCALED = 2, SSCALED = 3, UINT = 4, SINT = 5, FLOAT = 6, UFLOAT = 7;

layout(binding = 0) buffer Conversion {
  uint count, stride, components, numeric;
  uint offsets[4], widths[4];  // Of each component, in bits.
  uint first_result;
  uint words[];  // The captured bytes, and then the results.
};

uint bits_at(uint start, uint offset, uint width) {
  uint bit = 8 * (start % 4) + offset;
  uint word = start / 4 + bit / 32, shift = bit % 32;
  uint bits = words[word] >> shift;
  if (shift + width > 32) bits |= words[word + 1] << (32 - shift);
  return bitfieldExtract(bits, 0, int(width));
}

uint converted(uint bits, uint width) {
  int signed_bits = bitfieldExtract(int(bits), 0, int(width));
  switch (numeric) {
    case UNORM: return floatBitsToUint(float(bits) / float((1u << width) - 1));
    case SNORM: return floatBitsToUint(max(float(signed_bits) / float((1u << (width - 1)) - 1), -1.0));
    case USCALED: return floatBitsToUint(float(bits));
    case SSCALED: return floatBitsToUint(float(signed_bits));
    case SINT: return uint(signed_bits);
    case FLOAT: return floatBitsToUint(unpackHalf2x16(bits).x);
    // It is a half with no sign and a shorter fraction.
    case UFLOAT: return floatBitsToUint(unpackHalf2x16(bits << (15 - width)).x);
    default: return bits;
  }
}

void main() {
  for (uint vertex = gl_GlobalInvocationID.x; vertex < count; vertex += 64 * gl_NumWorkGroups.x) {
    for (uint component = 0; component < components; component++) {
      uint bits = bits_at(vertex * stride, offsets[component], widths[component]);
      words[first_result + vertex * components + component] = converted(bits, widths[component]);
    }
  }
}
