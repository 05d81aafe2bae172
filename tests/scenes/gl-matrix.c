// A matrix input whose locations the linker chooses. The driver names only its first column. The one draw is red, at
// 8, 8, 16 x 16. The array after the matrix's two is enabled, and nothing reads it.
#include "harness/gl.h"

static const char VERTEX[] = R"(
layout(location = 0) in vec2 corner;
in mat2 scale;

void main() {
  vec2 pixel = 8.0 + scale * corner;
  gl_Position = vec4(pixel.x / 32.0 - 1.0, 1.0 - pixel.y / 32.0, 0.0, 1.0);
}
)";

static const char FRAGMENT[] = R"(
out vec4 result;

void main() {
  result = vec4(1, 0, 0, 1);
}
)";

static GLuint scaled;

static void setup(void) {
  scaled = program("Scaled", (Stages){VERTEX, .fragment = FRAGMENT});
  quad_vertex_array();
  buffer("Columns", GL_ARRAY_BUFFER, 24, (float[]){16, 0, 0, 16, 0, 0});
  REQUIRE(glGetAttribLocation(scaled, "scale") == 1);
  for (size_t column = 0; column < 3; column++) {
    glVertexAttribPointer(1 + column, 2, GL_FLOAT, GL_FALSE, 0, (void *)(8 * column));
    glVertexAttribDivisor(1 + column, 1);
    glEnableVertexAttribArray(1 + column);
  }
}

static void frame(void) {
  clear_window();
  glUseProgram(scaled);
  glDrawArrays(GL_TRIANGLES, 0, 6);
}
