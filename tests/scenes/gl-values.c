// Four draws whose constants differ, each in a region of its name. Some 200 lines come before the fragment shader's `main`.
//
// "first": baseColor is 1, 0.5, 0, 1 and turn is the identity. In the block, lightIntensity is 1, 1, 1, each lamp's
//          power is 1, and all else is 0.
// "same": nothing changes.
// "changed": baseColor becomes 0, 0, 1, 0.5, and turn gets 0.123456789 in row 0 of column 1. One call makes
//            lamps[150].power NaN, and the next makes lamps[3].power infinite.
// "far": only samples[1100] changes, which is past the elements that are listed.
#include <math.h>
#include <stddef.h>

#include "harness/gl.h"

static const char DECLARATIONS[] = R"(
struct Lamp { vec3 tint; float power; };
layout(std140) uniform Lights {
  vec3 lightIntensity;
  Lamp lamps[200];
  vec4 samples[1200];
};
uniform vec4 baseColor;
uniform mat2 turn;
out vec4 result;
// void main() {
#if 0
void main() {}
#endif
)";

static const char MAIN[] = R"(
void main() {
  result = baseColor + vec4(turn * samples[1100].xy, lamps[0].tint.x * lightIntensity.x, 0);
}
)";

typedef struct {
  float light_intensity[4];
  struct { float tint[3], power; } lamps[200];
  float samples[1200][4];
} Lights;

static GLuint values;

static void setup(void) {
  static char fragment[8192];
  char *end = stpcpy(fragment, DECLARATIONS);
  for (int i = 0; i < 208; i++) end += sprintf(end, "// Before %d\n", i);
  end = stpcpy(end, MAIN);
  for (int i = 0; i < 100; i++) end += sprintf(end, "// After %d\n", i);
  values = program("Values", (Stages){QUAD_VERTEX, .fragment = fragment});
  quad_vertex_array();

  static Lights lights = {{1, 1, 1}};
  for (int i = 0; i < 200; i++) lights.lamps[i].power = 1;
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer("Light data", GL_UNIFORM_BUFFER, sizeof lights, &lights));
}

static void set_float(size_t offset, float value) {
  glBufferSubData(GL_UNIFORM_BUFFER, offset, sizeof value, &value);
}

static void frame(void) {
  GLint base_colour = glGetUniformLocation(values, "baseColor"), turn = glGetUniformLocation(values, "turn");
  clear_window();
  use(values, (Quad){{8, 8, 16, 16}});
  set_float(offsetof(Lights, lamps[150].power), 1);
  set_float(offsetof(Lights, lamps[3].power), 1);
  set_float(offsetof(Lights, samples[1100]), 0);
  glUniform4f(base_colour, 1, 0.5, 0, 1);
  glUniformMatrix2fv(turn, 1, GL_FALSE, (float[]){1, 0, 0, 1});
  REGION("first") glDrawArrays(GL_TRIANGLES, 0, 6);
  REGION("same") glDrawArrays(GL_TRIANGLES, 0, 6);

  glUniform4f(base_colour, 0, 0, 1, 0.5);
  glUniformMatrix2fv(turn, 1, GL_FALSE, (float[]){1, 0, 0.123456789, 1});
  set_float(offsetof(Lights, lamps[150].power), NAN);
  set_float(offsetof(Lights, lamps[3].power), INFINITY);
  REGION("changed") glDrawArrays(GL_TRIANGLES, 0, 6);

  set_float(offsetof(Lights, samples[1100]), 7);
  REGION("far") glDrawArrays(GL_TRIANGLES, 0, 6);
}
