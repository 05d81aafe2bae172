// One draw under each marker. With CHANGE=all, each differs in the one way that its marker names, but for "Inert",
// whose border colour changes while nothing reads it. Under "Bytes", the vertices are the floats 0 to 5, or 1 to 6.
#include "harness/gl.h"
#include "harness/changes.h"

static const char TINTED_VERTEX[] = R"(
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 tint;
out vec4 colour;

void main() {
  colour = tint;
  gl_Position = vec4(corner * 0.25, 0.0, 1.0);
}
)";

static const char TINTED_FRAGMENT[] = R"(
in vec4 colour;
out vec4 result;

void main() {
  result = colour;
}
)";

static bool is_b;
static GLuint flat, tinted, quad, triangle, query;

typedef struct { GLuint program, texture; } Picture;
static Picture swizzled, limited, bordered, inert, plain;

// A white texture, and a program whose sampler has the same name, as diffs gather what has one name.
static Picture picture(const char *name) {
  char fragment[256];
  snprintf(fragment, sizeof fragment,
           "\nuniform sampler2D %s;\nin vec2 uv;\nout vec4 result;\nvoid main() { result = texture(%s, uv); }\n", name, name);
  Picture made = {program(name, (Stages){QUAD_VERTEX, .fragment = fragment}), texture(name, GL_RGBA8, 4, 4, 3)};
  for (int mip = 0; mip < 3; mip++) glClearTexImage(made.texture, mip, GL_RGBA, GL_FLOAT, &WHITE);
  return made;
}

static void setup(void) {
  is_b = changed("all");
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  tinted = program("Tinted", (Stages){TINTED_VERTEX, .fragment = TINTED_FRAGMENT});
  glGenQueries(1, &query);

  const float *border = is_b ? &GREEN.r : &RED.r;
  swizzled = picture("swizzled");
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_G, is_b ? GL_ZERO : GL_GREEN);
  limited = picture("limited");
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, is_b ? 1 : 0);
  bordered = picture("bordered");
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
  glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, border);
  inert = picture("inert");
  glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, border);
  plain = picture("plain");

  triangle = vertex_array("Triangle");
  float corners[6];
  for (int at = 0; at < 6; at++) corners[at] = at + is_b;
  buffer("Triangle", GL_ARRAY_BUFFER, sizeof corners, corners);
  glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
  glEnableVertexAttribArray(0);
  quad = quad_vertex_array();
}

static void draw_picture(const char *name, Picture picture, int x) {
  glBindTexture(GL_TEXTURE_2D, picture.texture);
  REGION(name) draw_quad(picture.program, (Quad){{x, 0, 8, 8}});
}

static void frame(void) {
  clear_window();
  glBindVertexArray(quad);
  glBeginQuery(GL_SAMPLES_PASSED, query);
  draw_picture("Swizzle", swizzled, 0);
  glEndQuery(GL_SAMPLES_PASSED);
  draw_picture("Mips", limited, 8);
  draw_picture("Border", bordered, 16);
  draw_picture("Inert", inert, 24);
  draw_picture("Unbound", (Picture){plain.program, is_b ? 0 : plain.texture}, 32);
  REGION("Constant") {
    glVertexAttrib4f(1, 0.25, 0.5, is_b ? 0 : 0.75, 1);
    draw_quad(tinted, (Quad){});
  }
  REGION("Condition") {
    glBeginConditionalRender(query, is_b ? GL_QUERY_WAIT_INVERTED : GL_QUERY_WAIT);
    draw_quad(flat, (Quad){{0, 16, 8, 8}, BLUE});
    glEndConditionalRender();
  }
  REGION("Bytes") {
    glBindVertexArray(triangle);
    use(flat, (Quad){{0, 32, 1, 1}, RED});
    glDrawArrays(GL_TRIANGLES, 0, 3);
  }
}
