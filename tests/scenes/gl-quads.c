// A clear, then a plain, an indexed and an instanced draw, in nested markers. With -DGLES this is gles-quads.
#include "harness/gl.h"

static const char TEXTURED_FRAGMENT[] = R"(
uniform sampler2D picture;
layout(std140) uniform Material {
  vec4 tint;
};
in vec2 uv;
out vec4 result;

void main() {
  result = texture(picture, uv) * tint;
}
)";

static GLuint flat, textured, corners, checker, material;

static void setup(void) {
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  textured = program("Textured", (Stages){QUAD_VERTEX, .fragment = TEXTURED_FRAGMENT});
  corners = quad_vertex_array();
  buffer("Indices", GL_ELEMENT_ARRAY_BUFFER, sizeof CORNER_INDICES, CORNER_INDICES);
  material = buffer("Material", GL_UNIFORM_BUFFER, sizeof(Colour), &(Colour){0.8, 0.8, 0.8, 1});

  const uint8_t bottom_row_first[4][4] = {{255, 255, 0, 255}, {255, 255, 255, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}};
  checker = texture("Checker", GL_RGBA8, 2, 2, 1);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 2, 2, GL_RGBA, GL_UNSIGNED_BYTE, bottom_row_first);
}

static void frame(void) {
  REGION("Frame") {
    clear_window();
    REGION("Quads") {
      glBindVertexArray(corners);
      REGION("Plain") draw_quad(flat, (Quad){{8, 8, 16, 16}, RED});
      REGION("Textured") {
        use(textured, (Quad){{32, 8, 24, 16}});
        glBindTexture(GL_TEXTURE_2D, checker);
        glBindBufferBase(GL_UNIFORM_BUFFER, 0, material);
        glDrawElements(GL_TRIANGLES, 6, GL_UNSIGNED_SHORT, NULL);
      }
      REGION("Instanced") {
        use(flat, (Quad){{8, 40, 8, 8}, CYAN});
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, 3);
      }
    }
    marker("Done");
  }
}
