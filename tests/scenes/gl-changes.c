// A row of three quads, a textured one and a last one, with the one difference that $CHANGE names.
#include "harness/gl.h"
#include "harness/changes.h"

static GLuint flat, textured, corners, checker;

static void setup(void) {
  if (changed("again")) buffer("Takes up an ID", GL_ARRAY_BUFFER, sizeof CORNERS, CORNERS);
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  const char *fragment = textured_fragment("\nuniform sampler2D picture;\nin vec2 uv;\nout vec4 result;\n");
  textured = program("Textured", (Stages){QUAD_VERTEX, .fragment = fragment});
  corners = quad_vertex_array();
  checker = texture("Checker", GL_RGBA8, 2, 2, 1);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 2, 2, GL_RGBA, GL_UNSIGNED_BYTE, (uint8_t[4][4])TEXELS);
  glBlendFunc(GL_ONE, GL_ONE);
}

static void frame(void) {
  clear_window();
  glBindVertexArray(corners);
  REGION("Row") for (int place = 0; place < 3; place++) {
    if (place == 1 && changed("draw")) draw_quad(flat, EXTRA_QUAD);
    draw_quad(flat, row_quad(place));
  }
  REGION("Textured") {
    glBindTexture(GL_TEXTURE_2D, checker);
    draw_quad(textured, TEXTURED_QUAD);
  }
  REGION("Last") {
    if (changed("blend")) glEnable(GL_BLEND);
    draw_quad(flat, LAST_QUAD);
    if (changed("blend")) glDisable(GL_BLEND);
  }
}
