// A draw with no attributes, whose vertices go wrong in every way.
#include "harness/gl.h"

static const char PULLING_VERTEX[] = R"(
uniform float nan;

void main() {
  vec4 positions[9] = vec4[](
      vec4(-1.5, 1.5, 0, 2), vec4(-0.5, 1.5, 0, 2), vec4(-1.5, 0.5, 0, 2),
      vec4(-1, -1, 0, 2), vec4(1, -1, 0, 2), vec4(0, -1, -3, -1),
      vec4(1, 0, 0, 2), vec4(3, 0, 0, 2), vec4(nan, 0, 0, 2));
  gl_Position = positions[gl_VertexID];
  if (gl_VertexID < 3) gl_Position.x += 2.0 * float(gl_InstanceID);
}
)";

static GLuint pulling;

static void setup(void) {
  pulling = program("Pulling", (Stages){PULLING_VERTEX, .fragment = FLAT_FRAGMENT});
  vertex_array("Empty");
  glUseProgram(pulling);
  glUniform1f(glGetUniformLocation(pulling, "nan"), 0.0 / 0.0);
  glUniform4f(glGetUniformLocation(pulling, "colour"), 1, 0, 0, 1);
}

static void frame(void) {
  clear_window();
  glDrawArraysInstanced(GL_TRIANGLES, 0, 9, 2);
}
