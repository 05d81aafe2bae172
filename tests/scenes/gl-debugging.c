// Shaders for the debugger. The README has what each one works out.
#include "harness/gl.h"

static const char SHADED_FRAGMENT[] = R"(
uniform sampler2D picture;
uniform vec4 colour;
uniform int turns;
in vec2 uv;
out vec4 result;

float halve(float value) {
  float halved = value * 0.5;
  return halved;
}

void main() {
  vec4 texel = texture(picture, uv);
  float weight = 1.0;
  float sum = 0.0;
  for (int turn = 0; turn < turns; turn++) {
    weight = halve(weight);
    sum += weight;
  }
  if (sum > 1.0) {
    sum = 1.0;
  }
  float slope = dFdx(uv.x);
  vec3 lit = texel.rgb * colour.rgb;
  result = vec4(lit * sum, 1.0);
}
)";

static const char FAULTY_FRAGMENT[] = R"(
uniform vec4 colour;
uniform int index;
out vec4 result;

void main() {
  float unset, harmless;
  if (colour.g > 0.5) { unset = 1.0; harmless = 1.0; }
  float unused = harmless + 1.0;
  float ratio = colour.g / colour.b;
  float steps[3] = float[](colour.r, 0.5, 0.25);
  float beyond = steps[index];
  result = vec4(ratio, unset, beyond, 1.0);
}
)";

static const char CHOOSING_FRAGMENT[] = R"(
uniform sampler2D pictures[4];
uniform int index;
in vec2 uv;
out vec4 result;

void main() {
  if (uv.x > 0.75) discard;
  result = texture(pictures[index], uv);
}
)";

static const char MIRROR_COMPUTE[] = R"(
layout(local_size_x = 96) in;
layout(std430, binding = 0) buffer Numbers { uint numbers[]; };
shared uint tile[96];

void main() {
  uint own = gl_GlobalInvocationID.x;
  tile[gl_LocalInvocationIndex] = own * 10u;
  barrier();
  uint mirrored = tile[95u - gl_LocalInvocationIndex];
  numbers[own] = mirrored;
}
)";

static const char LONG_FRAGMENT[] = R"(
uniform int turns;
out vec4 result;

void main() {
  int count = 0;
  for (int turn = 0; turn < turns; turn++) count += 2;
  result = vec4(count, 0, 0, 1);
}
)";

// Draws the quad twice in one place: instance 0 in front, and instance 1 behind.
static const char STACKED_VERTEX[] = R"(
layout(location = 0) in vec2 corner;
flat out int instance;

void main() {
  instance = gl_InstanceID;
  gl_Position = vec4(corner, 0.5 * float(instance), 1.0);
}
)";

static const char STACKED_FRAGMENT[] = R"(
flat in int instance;
out vec4 result;

void main() {
  result = vec4(instance, 1, 0, 1);
}
)";

static GLuint shaded, faulty, choosing, mirror, long_loop, stacked, mips, plain, deep;

static void setup(void) {
  shaded = program("Shaded", (Stages){QUAD_VERTEX, .fragment = SHADED_FRAGMENT});
  glUniform1i(glGetUniformLocation(shaded, "turns"), 3);
  faulty = program("Faulty", (Stages){QUAD_VERTEX, .fragment = FAULTY_FRAGMENT});
  glUniform1i(glGetUniformLocation(faulty, "index"), 5);
  choosing = program("Choosing", (Stages){QUAD_VERTEX, .fragment = CHOOSING_FRAGMENT});
  glUniform1iv(glGetUniformLocation(choosing, "pictures"), 4, (int[]){0, 0, 1, 0});
  glUniform1i(glGetUniformLocation(choosing, "index"), 2);
  mirror = program("Mirror", (Stages){.compute = MIRROR_COMPUTE});
  long_loop = program("Long", (Stages){QUAD_VERTEX, .fragment = LONG_FRAGMENT});
  glUniform1i(glGetUniformLocation(long_loop, "turns"), 60000);
  stacked = program("Stacked", (Stages){STACKED_VERTEX, .fragment = STACKED_FRAGMENT});
  quad_vertex_array();
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer("Numbers", GL_SHADER_STORAGE_BUFFER, 4 * 190, (uint32_t[190]){0}));
  deep = framebuffer("Deep", texture("Deep colour", GL_RGBA8, WIDTH, HEIGHT, 1), 0, texture("Deep depth", GL_DEPTH_COMPONENT32F, WIDTH, HEIGHT, 1));

  plain = texture("Plain", GL_RGBA8, 1, 1, 1);
  glClearTexImage(plain, 0, GL_RGBA, GL_FLOAT, (float[]){0, 1, 0, 1});
  // In each mip, red counts the columns and green the stored rows, in sixteenths. Blue is half the mip's number.
  mips = texture("Mips", GL_RGBA16F, 16, 16, 3);
  for (int mip = 0; mip < 3; mip++) {
    int side = 16 >> mip;
    Colour texels[16 * 16];
    for (int at = 0; at < side * side; at++) texels[at] = (Colour){at % side / 16.0, at / side / 16.0, mip / 2.0, 1};
    glTexSubImage2D(GL_TEXTURE_2D, mip, 0, 0, side, side, GL_RGBA, GL_FLOAT, texels);
  }
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_LOD_BIAS, 0.25);
}

static void frame(void) {
  clear_window();
  glBindTextureUnit(0, mips);
  glBindTextureUnit(1, plain);
  REGION("Shaded") draw_quad(shaded, (Quad){{8, 8, 8, 8}, {1, 0.5, 1, 1}});
  REGION("Faulty") draw_quad(faulty, (Quad){{24, 8, 8, 8}, RED});
  REGION("Choosing") draw_quad(choosing, (Quad){{40, 8, 8, 8}});
  REGION("Long") draw_quad(long_loop, (Quad){{8, 24, 1, 1}});
  glUseProgram(mirror);
  REGION("Mirror") glDispatchCompute(2, 1, 1);
  glBindFramebuffer(GL_FRAMEBUFFER, deep);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glEnable(GL_DEPTH_TEST);
  glUseProgram(stacked);
  REGION("Stacked") glDrawArraysInstanced(GL_TRIANGLES, 0, 6, 2);
  glDisable(GL_DEPTH_TEST);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
}
