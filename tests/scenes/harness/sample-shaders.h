// The sample's shaders.
#pragma once

#define VIEW_BLOCK \
  "\nlayout(std140, row_major) uniform View {\n  mat4 world_to_camera;\n  mat4 world_to_sun;\n  vec3 eye;\n  vec3 to_sun;\n};"

static const char SHADOW_VERTEX[] = VIEW_BLOCK R"(
layout(location = 0) in vec3 position;
uniform vec3 origin, scale;

void main() {
  gl_Position = world_to_sun * vec4(origin + scale * position, 1.0);
}
)";

static const char LIT_VERTEX[] = VIEW_BLOCK R"(
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
uniform vec3 origin, scale;
out vec3 world_position, world_normal;

void main() {
  world_position = origin + scale * position;
  world_normal = normal / scale;
  gl_Position = world_to_camera * vec4(world_position, 1.0);
}
)";

static const char LIT_FRAGMENT[] = VIEW_BLOCK R"(
uniform sampler2DShadow shadow_map;
uniform sampler2D tiles;
uniform vec3 albedo;
uniform float metal, glow, tiling;
in vec3 world_position, world_normal;
out vec4 result;

const vec3 SUN = vec3(2.6, 1.75, 1.1), ZENITH = vec3(0.1, 0.18, 0.42), HAZE = vec3(0.95, 0.5, 0.36);

float sunlight(vec3 n) {
  vec3 p = (world_to_sun * vec4(world_position + 0.05 * n, 1.0)).xyz * 0.5 + 0.5;
  float lit = 0.0;
  for (int i = 0; i < 9; i++) lit += texture(shadow_map, p + vec3(i % 3 - 1, i / 3 - 1, -0.5) / 1024.0);
  return lit / 9.0;
}

void main() {
  vec3 n = normalize(world_normal), to_eye = normalize(eye - world_position), mirror = reflect(-to_eye, n);
  vec3 base = albedo * mix(1.0, texture(tiles, world_position.xz / 3.0).r, tiling);
  vec3 sun = SUN * sunlight(n) * max(dot(n, to_sun), 0.0);
  vec3 diffuse = base * (sun + mix(0.2 * HAZE, 1.3 * ZENITH, n.y * 0.5 + 0.5));
  vec3 sky = mirror.y > 0.0 ? mix(HAZE, ZENITH, sqrt(mirror.y)) : HAZE * mix(0.12, 1.0, exp(6.0 * mirror.y));
  vec3 specular = sky + 4.0 * sun * pow(max(dot(n, normalize(to_sun + to_eye)), 0.0), 70.0);
  float fresnel = pow(1.0 - max(dot(n, to_eye), 0.0), 5.0);
  vec3 colour = diffuse * (1.0 - 0.7 * metal) + specular * mix(vec3(0.04 + 0.2 * fresnel), base, metal) + glow * albedo;
  colour = mix(colour, HAZE, smoothstep(14.0, 48.0, distance(eye, world_position)));
  result = vec4(pow(1.0 - exp(-1.3 * colour), vec3(1.0 / 2.2)), min(glow + 0.1 * metal * specular.g, 1.0));
}
)";

static const char SCREEN_VERTEX[] = R"(
out vec2 uv;

void main() {
  uv = vec2(gl_VertexID % 2, gl_VertexID / 2) * 2.0;
  gl_Position = vec4(uv * 2.0 - 1.0, 1.0, 1.0);
}
)";

static const char SKY_FRAGMENT[] = R"(
in vec2 uv;
out vec4 result;

void main() {
  vec3 colour = mix(vec3(0.95, 0.5, 0.36), vec3(0.1, 0.14, 0.36), smoothstep(0.7, 1.12, uv.y));
  result = vec4(pow(1.0 - exp(-1.3 * colour), vec3(1.0 / 2.2)), 0.0);
}
)";

// The scene's alpha says how much each pixel glows.
static const char BLUR_FRAGMENT[] = R"(
uniform sampler2D source;
uniform vec2 direction;
in vec2 uv;
out vec4 result;

void main() {
  vec3 sum = vec3(0.0);
  for (int i = -8; i <= 8; i++) {
    vec4 texel = texture(source, uv + direction * float(i));
    sum += texel.rgb * texel.a * exp(float(-i * i) / 24.0);
  }
  result = vec4(sum / 8.6, 1.0);
}
)";

static const char COMPOSITE_FRAGMENT[] = R"(
uniform sampler2D scene, bloom;
in vec2 uv;
out vec4 result;

vec3 at(vec2 offset) {
  return texture(scene, uv + offset / vec2(textureSize(scene, 0))).rgb;
}

// Smooths edges by averaging along them.
vec3 antialiased() {
  float rising = at(vec2(0.5, 0.5)).g - at(vec2(-0.5, -0.5)).g, falling = at(vec2(0.5, -0.5)).g - at(vec2(-0.5, 0.5)).g;
  vec2 along = vec2(falling - rising, rising + falling);
  along = clamp(along / (min(abs(along.x), abs(along.y)) + 0.02), -3.0, 3.0);
  return (at(-0.5 * along) + at(-0.17 * along) + at(0.17 * along) + at(0.5 * along)) / 4.0;
}

void main() {
  vec3 colour = 1.0 - (1.0 - antialiased()) * (1.0 - 0.85 * texture(bloom, uv).rgb);
  result = vec4(colour * (1.0 - 0.55 * dot(uv - 0.5, uv - 0.5)), 1.0);
}
)";
