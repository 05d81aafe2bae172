// More marker regions than a short link has room for: 12 layers of 25 objects, each with a name that does not compress.
#include "harness/gl.h"

static GLuint flat, corners;

static void setup(void) {
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  corners = quad_vertex_array();
}

static void frame(void) {
  char name[32];
  clear_window();
  glBindVertexArray(corners);
  use(flat, (Quad){{8, 8, 16, 16}, RED});
  for (uint32_t layer = 0, id = 1; layer < 12; layer++) {
    snprintf(name, sizeof name, "Layer %u", layer);
    REGION(name) for (int object = 0; object < 25; object++) {
      snprintf(name, sizeof name, "Object %08x", id = id * 1664525 + 1013904223);
      REGION(name) glDrawArrays(GL_TRIANGLES, 0, 6);
    }
  }
}
