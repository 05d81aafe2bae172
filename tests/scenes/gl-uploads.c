// $DRAWS uploads into one buffer (8 by default), and then as many draws, each of the triangle that one upload wrote.
// Triangle n begins at pixel n % 64, n / 64 % 64, moved right by $SHIFT pixels.
#include "harness/gl.h"

typedef struct { float corners[3][2]; } Triangle;

static GLuint flat;
static int draws, shift;

static int number(const char *name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

static void setup(void) {
  draws = number("DRAWS", 8);
  shift = number("SHIFT", 0);
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  vertex_array("Triangles");
  buffer("Triangles", GL_ARRAY_BUFFER, draws * sizeof(Triangle), NULL);
  glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
  glEnableVertexAttribArray(0);
}

static void frame(void) {
  clear_window();
  for (int n = 0; n < draws; n++) {
    float x = n % 64 + shift, y = n / 64 % 64;
    Triangle triangle = {{{x, y}, {x + 2, y}, {x, y + 2}}};
    glBufferSubData(GL_ARRAY_BUFFER, n * sizeof triangle, sizeof triangle, &triangle);
  }
  use(flat, (Quad){{0, 0, 1, 1}, RED});
  for (int n = 0; n < draws; n++) glDrawArrays(GL_TRIANGLES, 3 * n, 3);
}
