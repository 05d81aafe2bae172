// Four passes of 1024 × 1024, each built to be bound by one thing, and dispatches bound by memory and by arithmetic. It is for a real
// GPU, so it is no fixture.
#include "harness/gl.h"

enum { SIDE = 1024, TEXTURE_SIDE = 4096, SPECK_VERTICES = 3 << 18, BLENDED_LAYERS = 24 };
enum { COPIED_BYTES = 128 << 20, COPY_GROUPS = COPIED_BYTES / 16 / 256, MULTIPLY_GROUPS = 2048 };

// A triangle that covers the target.
static const char LAYERS_VERTEX[] = R"(
void main() {
  gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, 0, 1);
}
)";

// Triangles of under a pixel, each placed by a long sum.
static const char SPECKS_VERTEX[] = R"(
void main() {
  vec2 place = vec2(gl_VertexID / 3 % 512, gl_VertexID / 1536) / 256.0 - 1.0;
  for (int i = 0; i < 64; i++) place += sin(place.yx) * 1e-5;
  gl_Position = vec4(place + vec2(gl_VertexID % 3 == 1, gl_VertexID % 3 == 2) / 512.0, 0, 1);
}
)";

static const char PLAIN_FRAGMENT[] = R"(
out vec4 result;

void main() {
  result = vec4(0.9, 0.5, 0.1, 0.3);
}
)";

static const char ARITHMETIC_FRAGMENT[] = R"(
out vec4 result;

void main() {
  vec4 sum = gl_FragCoord / 1024.0;
  for (int i = 0; i < 200; i++) sum = fract(sum * sum.yzwx + 0.37);
  result = sum;
}
)";

// No two neighbours read near one another.
static const char SCATTERED_FRAGMENT[] = R"(
uniform sampler2D large;
out vec4 result;

void main() {
  uint seed = uint(gl_FragCoord.x) * 2654435761u ^ uint(gl_FragCoord.y) * 2246822519u;
  result = vec4(0);
  for (int i = 0; i < 8; i++) {
    seed = seed * 1664525u + 1013904223u;
    result += textureLod(large, unpackUnorm2x16(seed ^ seed >> 16), 0.0) / 8.0;
  }
}
)";

static const char COPY_COMPUTE[] = R"(
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly buffer Source { uvec4 source[]; };
layout(std430, binding = 1) writeonly buffer Destination { uvec4 destination[]; };

void main() {
  destination[gl_GlobalInvocationID.x] = source[gl_GlobalInvocationID.x] + gl_GlobalInvocationID.x * 2654435761u;
}
)";

static const char MULTIPLY_COMPUTE[] = R"(
layout(local_size_x = 256) in;
layout(std430, binding = 1) writeonly buffer Destination { vec4 destination[]; };

void main() {
  vec4 sum = vec4(gl_GlobalInvocationID.xxxx + uvec4(0, 1, 2, 3));
  for (int i = 0; i < 2048; i++) sum = sum * sum.yzwx + 0.5;
  if (sum.x == 0.25) destination[0] = sum;
}
)";

// Each row repeats, so that the capture stays small.
static const uint32_t *stripes(void) {
  uint32_t *texels = malloc(4 * TEXTURE_SIDE * TEXTURE_SIDE);
  REQUIRE(texels);
  for (uint32_t i = 0; i < TEXTURE_SIDE * TEXTURE_SIDE; i++) texels[i] = i % 509 * 2654435761u;
  return texels;
}

static GLuint vertices, arithmetic, textures, blending, copy, multiply, targets[4], noise, source, destination;

static void setup(void) {
  vertices = program("Vertices", (Stages){SPECKS_VERTEX, .fragment = PLAIN_FRAGMENT});
  arithmetic = program("Arithmetic", (Stages){LAYERS_VERTEX, .fragment = ARITHMETIC_FRAGMENT});
  textures = program("Textures", (Stages){LAYERS_VERTEX, .fragment = SCATTERED_FRAGMENT});
  blending = program("Blending", (Stages){LAYERS_VERTEX, .fragment = PLAIN_FRAGMENT});
  copy = program("Copy", (Stages){.compute = COPY_COMPUTE});
  multiply = program("Multiply", (Stages){.compute = MULTIPLY_COMPUTE});
  vertex_array("None");
  const char *names[] = {"Vertices", "Arithmetic", "Textures", "Blending"};
  for (int i = 0; i < 4; i++) targets[i] = framebuffer(names[i], texture(names[i], i == 3 ? GL_RGBA32F : GL_RGBA8, SIDE, SIDE, 1), 0, 0);
  noise = texture("Large", GL_RGBA8, TEXTURE_SIDE, TEXTURE_SIDE, 1);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, TEXTURE_SIDE, TEXTURE_SIDE, GL_RGBA, GL_UNSIGNED_BYTE, stripes());
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  source = buffer("Source", GL_SHADER_STORAGE_BUFFER, COPIED_BYTES, calloc(1, COPIED_BYTES));
  destination = buffer("Destination", GL_SHADER_STORAGE_BUFFER, COPIED_BYTES, calloc(1, COPIED_BYTES));
}

static void pass(int target, GLuint program, int vertices, int instances) {
  glBindFramebuffer(GL_FRAMEBUFFER, targets[target]);
  glUseProgram(program);
  glDrawArraysInstanced(GL_TRIANGLES, 0, vertices, instances);
}

static void dispatch(GLuint program, int groups) {
  glUseProgram(program);
  glDispatchCompute(groups, 1, 1);
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

static void frame(void) {
  glViewport(0, 0, SIDE, SIDE);
  glBindTexture(GL_TEXTURE_2D, noise);
  REGION("Vertices") pass(0, vertices, SPECK_VERTICES, 1);
  REGION("Arithmetic") pass(1, arithmetic, 3, 1);
  REGION("Textures") pass(2, textures, 3, 1);
  glEnable(GL_BLEND);
  glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
  REGION("Blending") pass(3, blending, 3, BLENDED_LAYERS);
  glDisable(GL_BLEND);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, source);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, destination);
  // The first leaves the cache as full of unwritten lines as the second does.
  REGION("Prime") dispatch(copy, COPY_GROUPS);
  REGION("Copy") dispatch(copy, COPY_GROUPS);
  REGION("Multiply") dispatch(multiply, MULTIPLY_GROUPS);
  glViewport(0, 0, WIDTH, HEIGHT);
  clear_window();
}
