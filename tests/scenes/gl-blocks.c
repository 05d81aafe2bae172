// One draw, whose constants have every kind of layout. Word i of "Counting" is the float i, so each member shows its own
// offset in words. "Shapes" is bound from word 64. gl-blocks and vk-blocks declare the same block, and glslang lays out
// the one for Vulkan.
//
// The plain uniforms are: gain = 2, 3, 4; lamps[1].power = 5; lamps[1].at = 6, 7; turn = rows (1, 2, 3) and (4, 5, 6),
// given transposed; steps = -1, 8; lit = true. `idle` is not used, so it has no value.
#include "harness/gl.h"
#include "harness/blocks.h"

static const char FRAGMENT[] = R"(
struct Lamp { vec2 at; float power; };
uniform Lamp lamps[2];
uniform float gain[3], idle;
uniform mat3x2 turn;
uniform ivec2 steps;
uniform bool lit;
out vec4 result;

void main() {
  float sum = gain[0] + gain[1] + gain[2] + lamps[1].power + lamps[1].at.x + turn[2].y + steps.x;
  result = lit ? last * sum : vec4(0);
}
)";

static GLuint blocks, counting;

static void setup(void) {
  blocks = program("Blocks", (Stages){QUAD_VERTEX, .fragment = after_shapes(FRAGMENT)});
  quad_vertex_array();
  counting = buffer("Counting", GL_UNIFORM_BUFFER, sizeof(Counting), count_up().words);
  glUniform1fv(glGetUniformLocation(blocks, "gain"), 3, (float[]){2, 0, 0});
  glUniform1i(glGetUniformLocation(blocks, "lit"), 1);
}

static void frame(void) {
  clear_window();
  use(blocks, (Quad){{8, 8, 16, 16}});
  glBindBufferRange(GL_UNIFORM_BUFFER, 1, counting, 256, 512);
  glUniform1fv(glGetUniformLocation(blocks, "gain[1]"), 2, (float[]){3, 4});
  glUniform1f(glGetUniformLocation(blocks, "lamps[1].power"), 5);
  glUniform2f(glGetUniformLocation(blocks, "lamps[1].at"), 6, 7);
  glUniformMatrix3x2fv(glGetUniformLocation(blocks, "turn"), 1, GL_TRUE, (float[]){1, 2, 3, 4, 5, 6});
  glUniform2i(glGetUniformLocation(blocks, "steps"), -1, 8);
  glDrawArrays(GL_TRIANGLES, 0, 6);
}
