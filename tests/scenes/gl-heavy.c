// Five draws in three passes. The one under "Heavy" fills the target 16 times over with a slow shader: 96 vertices and
// 65,536 samples. Each of the others has 6 vertices and 64 samples.
#include "harness/gl.h"
#include "harness/heavy.h"

static const char LAYERS_VERTEX[] = R"(
layout(location = 0) in vec2 corner;

void main() {
  gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}
)";

static GLuint flat, heavy, target;

static void setup(void) {
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  heavy = program("Heavy", (Stages){LAYERS_VERTEX, .fragment = HEAVY_FRAGMENT});
  quad_vertex_array();
  target = framebuffer("Target", texture("Layers", GL_RGBA8, WIDTH, HEIGHT, 1), 0, 0);
}

static void frame(void) {
  clear_window();
  REGION("Before") draw_quad(flat, (Quad){{0, 0, 8, 8}, RED});
  REGION("Middle") {
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    draw_quad(flat, (Quad){{16, 0, 8, 8}, GREEN});
    REGION("Heavy") {
      glUseProgram(heavy);
      glDrawArraysInstanced(GL_TRIANGLES, 0, 6, 16);
    }
    draw_quad(flat, (Quad){{32, 0, 8, 8}, BLUE});
  }
  REGION("After") {
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    draw_quad(flat, (Quad){{48, 0, 8, 8}, CYAN});
  }
}
