// Captured with callstacks and API debug messages. Its names would do harm in a page, a terminal, a spreadsheet or a
// path, unless they are kept as text.
#define DIAGNOSTICS
#include "harness/gl.h"

static GLuint flat;

static void setup(void) {
  flat = program("<script>alert(2)</script>", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  glObjectLabel(GL_VERTEX_ARRAY, quad_vertex_array(), -1, "../../Größe 大小");
}

static void frame(void) {
  clear_window();
  REGION("<img src=x onerror=alert(1)>") draw_quad(flat, (Quad){{0, 0, 16, 16}, RED});
  REGION("\x1b[31mred\x1b[0m") draw_quad(flat, (Quad){{16, 16, 16, 16}, GREEN});
  REGION("=1+1,\"two\"\nlines") draw_quad(flat, (Quad){{32, 32, 16, 16}, BLUE});
  REGION("Mistake") {
    glLineWidth(-1);
    REQUIRE(glGetError() == GL_INVALID_VALUE);
    draw_quad(flat, (Quad){{48, 48, 16, 16}, YELLOW});
  }
}
