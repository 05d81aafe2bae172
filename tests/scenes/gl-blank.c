// A frame in which nothing is drawn: its one quad winds the wrong way.
#include "harness/gl.h"

static GLuint flat;

static void setup(void) {
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  quad_vertex_array();
}

static void frame(void) {
  clear_window();
  glEnable(GL_CULL_FACE);
  draw_quad(flat, (Quad){{8, 8, 16, 16}, RED});
}
