#version 450
// What the scenes' shaders lack: jumps through several levels, indices that vary, and a separate sampler.
// Every result is exact.
layout(binding = 0) uniform texture2D picture;
layout(binding = 0) uniform sampler nearest;
layout(binding = 1) uniform Material { vec4 tint; };
layout(constant_id = 7) const uint SEED = 41u;
layout(constant_id = 8) const bool IS_MIXED = true;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

const uint PRIMES[] = {2u, 3u, 5u, 7u, 11u};

uint search(uint from) {
    for (uint outer = 0u; outer < 6u; outer++) {
        uint inner = 0u;
        do {
            switch ((from + outer * inner) % 7u) {
            case 0u: continue;
            case 1u: from += 3u;
            case 2u: from ^= outer; break;
            case 3u: if (outer > 2u) return from * 5u; break;
            default: from = from * 3u + 1u;
            }
            if (from % 11u == 0u) break;
        } while (++inner < 4u);
        if ((from & 1u) == 0u) continue;
        from >>= 1u;
    }
    return from;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    if (pixel.x == pixel.y + 30) discard;
    uint found = search(uint(pixel.x * 64 + pixel.y) + SEED);
    uint counts[5] = uint[](0u, 0u, 0u, 0u, 0u);
    for (int place = 0; place < 8; place++) counts[bitfieldExtract(found, place, 3) % 5u] += PRIMES[place % 5];
    uint high, low;
    umulExtended(found, 0x9e3779b9u, high, low);
    int signed_mix = (pixel.y - 16) / 3 + (-pixel.x >> 2) + findMSB(low);
    bool is_odd = bitCount(found) % 2 == 1 && IS_MIXED;
    vec4 texel = textureOffset(sampler2D(picture, nearest), uv, ivec2(-1, 0));
    texel += textureGather(sampler2D(picture, nearest), uv, 1) + texelFetch(sampler2D(picture, nearest), pixel & 1, 0);
    uint sampled = uint(dot(texel, vec4(1, 4, 16, 64))) + textureSize(sampler2D(picture, nearest), 0).x;
    uvec3 bytes = uvec3(found + high, counts[found % 5u] + signed_mix, sampled + (is_odd ? packHalf2x16(vec2(pixel)) : 9u));
    result = vec4(vec3(bytes & 255u) / 255.0, step(0.5, tint[pixel.x & 3]));
}
