// A frame that draws over the last one without clearing it: red at 0, 0, 16 x 16, then green at 32, 32, 16 x 16.
// The last frame was the same, so the window has the green square before the frame draws it.
#include "harness/gl.h"

static GLuint flat;

static void setup(void) {
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  quad_vertex_array();
  frame();
}

static void frame(void) {
  draw_quad(flat, (Quad){{0, 0, 16, 16}, RED});
  draw_quad(flat, (Quad){{32, 32, 16, 16}, GREEN});
}
