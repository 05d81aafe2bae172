// Vertex attributes that have no array, and the formats of those that have one. Each marker holds one draw, which
// paints `tint` plus `steps` / 255 into the next cell of 8 x 8. The comments give that colour.
#include "harness/gl.h"

static const char VERTEX[] = R"(
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 tint;
layout(location = 2) in ivec4 steps;
uniform vec4 rect;
flat out vec4 sum;

void main() {
  vec2 pixel = rect.xy + corner * rect.zw;
  sum = vec4(tint.rgb + vec3(steps) / 255.0, 1);
  gl_Position = vec4(pixel.x / 32.0 - 1.0, 1.0 - pixel.y / 32.0, 0.0, 1.0);
}
)";

static const char FRAGMENT[] = R"(
flat in vec4 sum;
out vec4 result;

void main() {
  result = sum;
}
)";

static GLuint sum, colours, recorded;

static void setup(void) {
  sum = program("Sum", (Stages){VERTEX, .fragment = FRAGMENT, .feedback_varying = "sum"});
  quad_vertex_array();
  buffer("Indices", GL_ELEMENT_ARRAY_BUFFER, sizeof CORNER_INDICES, CORNER_INDICES);
  colours = buffer("Colours", GL_ARRAY_BUFFER, 8, (uint8_t[]){200, 100, 0, 255, 1, 2, 3, 4});
  recorded = buffer("Recorded", GL_ARRAY_BUFFER, 256, NULL);
  glVertexAttrib3f(1, 0.2, 0.4, 0.6);
  glVertexAttribI4i(2, 1, -2, 3, 4);
  glVertexAttrib1f(3, 9);
}

static void show(const char *name) {
  static int cell;
  REGION(name) draw_quad(sum, (Quad){{8 * cell++, 0, 8, 8}});
}

static void frame(void) {
  clear_window();
  show("Saved");  // 52, 100, 156

  glVertexAttrib4Nub(1, 255, 0, 51, 0);
  glVertexAttribI2i(2, -5, 6);
  show("Called");  // 250, 6, 51

  glVertexAttribP3ui(1, GL_UNSIGNED_INT_2_10_10_10_REV, GL_TRUE, 1023 << 10);
  show("Packed");  // 0, 255, 0

  glBindBuffer(GL_ARRAY_BUFFER, colours);
  glVertexAttribPointer(1, GL_BGRA, GL_UNSIGNED_BYTE, GL_TRUE, 0, NULL);
  glVertexAttribDivisor(1, 1);
  glVertexAttribIFormat(2, 4, GL_BYTE, 4);
  glVertexAttribBinding(2, 1);
  glVertexAttribLFormat(4, 1, GL_DOUBLE, 0);
  glVertexAttribBinding(4, 1);
  glEnableVertexAttribArray(1);
  glEnableVertexAttribArray(2);
  glEnableVertexAttribArray(4);
  show("Arrays");  // 1, 102, 203

  glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, recorded, 16, 192);
  glBeginTransformFeedback(GL_TRIANGLES);
  show("Recording");
  glPauseTransformFeedback();
  show("Paused");
  glResumeTransformFeedback();
  show("Appending");
  glEndTransformFeedback();

  glEnable(GL_PRIMITIVE_RESTART);
  glPrimitiveRestartIndex(7);
  REGION("Own restart") glDrawElements(GL_TRIANGLES, 6, GL_UNSIGNED_SHORT, NULL);
  glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX);
  REGION("Fixed restart") glDrawElements(GL_TRIANGLES, 6, GL_UNSIGNED_SHORT, NULL);
}
