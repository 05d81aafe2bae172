// The rules of rasterisation and of the tests and blending after it, each on scattered primitives in a cleared target.
#include "harness/gl.h"

// Vertices lie on quarters of a pixel, so that many edges and ends fall on centres and corners.
static const char SCATTER_VERTEX[] = R"(
uniform int seed;
uniform float nudge;
uniform float size;
uniform float depth_scale;
out vec4 shade;
noperspective out float level;
flat out float own;

uint mixed(uint number) {
  number = (number ^ number >> 15) * 0x2C1B3C6Du;
  number = (number ^ number >> 12) * 0x297A2D39u;
  return number ^ number >> 15;
}

void main() {
  uint bits = mixed(uint(seed * 1000 + gl_InstanceID * 100 + gl_VertexID + 1));
  vec2 pixel = 4.0 + vec2(bits % 224u, (bits >> 8) % 224u) / 4.0 + nudge * vec2(3, 5);
  float w = float(1u << (bits >> 30));
  shade = unpackUnorm4x8(mixed(bits));
  level = shade.b;
  own = shade.g;
  gl_Position = vec4(pixel / 32.0 - 1.0, (shade.r * 2.0 - 1.0) * depth_scale, 1.0) * w;
  gl_PointSize = size + shade.a * size;
  gl_ClipDistance[0] = (pixel.x - 20.0) * w;
}
)";

static const char SCATTER_FRAGMENT[] = R"(
uniform int look;
in vec4 shade;
noperspective in float level;
flat in float own;
layout(location = 0, index = 0) out vec4 result;
layout(location = 0, index = 1) out vec4 second;

void main() {
  result = vec4(own, float(gl_FrontFacing), float(gl_PrimitiveID % 8) / 7.0, 0.6);
  if (look == 1) result = vec4(shade.r, level, gl_FragCoord.z, shade.a);
  if (look == 2) result = vec4(gl_PointCoord, own, 1);
  if (look == 3 && (int(gl_FragCoord.x) + int(gl_FragCoord.y)) % 3 == 0) discard;
  second = vec4(0.25, 0.5, 0.75, own);
}
)";

enum { FLAT, SMOOTH, SPRITE, HOLED };

static GLuint scatter, single, multiple;

static GLuint target(const char *name, int samples) {
  GLuint id, images[2];
  glGenFramebuffers(1, &id);
  glBindFramebuffer(GL_FRAMEBUFFER, id);
  glObjectLabel(GL_FRAMEBUFFER, id, -1, name);
  glGenRenderbuffers(2, images);
  for (int is_depth = 0; is_depth < 2; is_depth++) {
    glBindRenderbuffer(GL_RENDERBUFFER, images[is_depth]);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, is_depth ? GL_DEPTH24_STENCIL8 : GL_RGBA8, 64, 64);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, is_depth ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, images[is_depth]);
  }
  return id;
}

static void setup(void) {
  scatter = program("Scatter", (Stages){SCATTER_VERTEX, .fragment = SCATTER_FRAGMENT});
  vertex_array("Empty");
  single = target("Single", 0);
  multiple = target("Multiple", 4);
}

static void set(const char *name, float value) { glUniform1f(glGetUniformLocation(scatter, name), value); }

static void add(GLenum mode, int vertices, int look, int seed) {
  glUniform1i(glGetUniformLocation(scatter, "seed"), seed);
  glUniform1i(glGetUniformLocation(scatter, "look"), look);
  glDrawArraysInstanced(mode, 0, vertices, 2);
}

static void draw(GLenum mode, int vertices, int look) {
  static int seed;
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
  add(mode, vertices, look, ++seed);
}

#define WITH(capability) AROUND(glEnable(capability), glDisable(capability))

static void triangles(void) {
  draw(GL_TRIANGLES, 24, FLAT);
  draw(GL_TRIANGLES, 12, SMOOTH);
  draw(GL_TRIANGLE_STRIP, 9, FLAT);
  draw(GL_TRIANGLE_STRIP_ADJACENCY, 14, FLAT);
  AROUND(glProvokingVertex(GL_FIRST_VERTEX_CONVENTION), glProvokingVertex(GL_LAST_VERTEX_CONVENTION)) draw(GL_TRIANGLE_FAN, 9, FLAT);
  WITH(GL_CULL_FACE) draw(GL_TRIANGLES, 24, FLAT);
  AROUND(glClipControl(GL_UPPER_LEFT, GL_NEGATIVE_ONE_TO_ONE), glClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE)) {
    draw(GL_TRIANGLES, 24, FLAT);
  }
  AROUND(set("nudge", 0.013), set("nudge", 0)) {
    WITH(GL_CLIP_DISTANCE0) draw(GL_TRIANGLES, 6, SMOOTH);
    AROUND(set("depth_scale", 3), set("depth_scale", 1)) {
      draw(GL_TRIANGLES, 6, SMOOTH);
      WITH(GL_DEPTH_CLAMP) draw(GL_TRIANGLES, 6, FLAT);
    }
  }
}

static void lines_and_points(void) {
  AROUND(set("nudge", 0.013), set("nudge", 0)) {
    draw(GL_LINES, 40, FLAT);
    draw(GL_LINE_LOOP, 7, FLAT);
    AROUND(glLineWidth(3), glLineWidth(1)) draw(GL_LINE_STRIP, 7, FLAT);
    AROUND(glPolygonMode(GL_FRONT_AND_BACK, GL_LINE), glPolygonMode(GL_FRONT_AND_BACK, GL_FILL)) draw(GL_TRIANGLES, 6, FLAT);
  }
  draw(GL_POINTS, 90, FLAT);
  set("size", 5);
  WITH(GL_PROGRAM_POINT_SIZE) draw(GL_POINTS, 12, SPRITE);
}

static void tests(void) {
  WITH(GL_DEPTH_TEST) {
    draw(GL_TRIANGLES, 18, FLAT);
    draw(GL_TRIANGLES, 18, HOLED);
    glPolygonOffset(-1, -2);
    add(GL_TRIANGLES, 18, FLAT, 100);
    WITH(GL_POLYGON_OFFSET_FILL) add(GL_TRIANGLES, 18, SMOOTH, 100);
    WITH(GL_STENCIL_TEST) {
      glStencilOpSeparate(GL_FRONT, GL_KEEP, GL_INCR_WRAP, GL_INVERT);
      glStencilOpSeparate(GL_BACK, GL_ZERO, GL_DECR_WRAP, GL_INCR);
      draw(GL_TRIANGLES, 18, FLAT);
      glStencilFunc(GL_LESS, 1, 3);
      add(GL_TRIANGLES, 18, HOLED, 101);
    }
  }
}

static void blending(void) {
  WITH(GL_BLEND) {
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    draw(GL_TRIANGLES, 12, SMOOTH);
    glBlendFunc(GL_SRC1_COLOR, GL_ONE_MINUS_SRC1_ALPHA);
    draw(GL_TRIANGLES, 6, FLAT);
    glBlendColor(0.2, 0.4, 0.1, 0.3);
    glBlendFunc(GL_CONSTANT_COLOR, GL_ONE_MINUS_DST_COLOR);
    AROUND(glBlendEquation(GL_FUNC_REVERSE_SUBTRACT), glBlendEquation(GL_FUNC_ADD)) draw(GL_TRIANGLES, 6, FLAT);
  }
  glLogicOp(GL_XOR);
  WITH(GL_COLOR_LOGIC_OP) AROUND(glColorMask(1, 1, 0, 1), glColorMask(1, 1, 1, 1)) draw(GL_TRIANGLES, 12, FLAT);
}

static void multisampling(void) {
  glBindFramebuffer(GL_FRAMEBUFFER, multiple);
  WITH(GL_DEPTH_TEST) draw(GL_TRIANGLES, 12, FLAT);
  WITH(GL_SAMPLE_ALPHA_TO_COVERAGE) draw(GL_TRIANGLES, 6, FLAT);
  glSampleMaski(0, 5);
  WITH(GL_SAMPLE_MASK) draw(GL_TRIANGLES, 6, FLAT);
  glMinSampleShading(1);
  WITH(GL_SAMPLE_SHADING) draw(GL_TRIANGLES, 6, SMOOTH);
  AROUND(glLineWidth(2), glLineWidth(1)) draw(GL_LINES, 12, FLAT);
}

static void frame(void) {
  clear_window();
  glBindFramebuffer(GL_FRAMEBUFFER, single);
  glUseProgram(scatter);
  set("depth_scale", 1);
  REGION("Triangles") triangles();
  REGION("Lines and points") lines_and_points();
  REGION("Tests") tests();
  REGION("Blending") blending();
  REGION("Multisampling") multisampling();
}
