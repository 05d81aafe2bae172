// Each region is named after a rule of `rdscope check`. It makes that rule's mistake, or if its name ends in "mended",
// does the same without it. One that ends in "doubtful" deserves a warning and no error, and one in "certain" an error.
#define DIAGNOSTICS
#include "harness/gl.h"
#include <math.h>

// Runs the block that follows twice: with `wrong` true, and then false.
#define TWINS(rule) for (int wrong = 1; wrong >= 0; wrong--) REGION(wrong ? rule : rule " mended")

static const Quad QUAD = {{8, 8, 16, 16}, {1, 0, 0, 1}};
static const float IDENTITY[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

static const char MATRIX_VERTEX[] = R"(
layout(location = 0) in vec2 corner;
layout(location = 0) uniform mat4 transform;
void main() { gl_Position = transform * vec4(corner, 0.5, 1.0); }
)";
static const char BONES_VERTEX[] = R"(
layout(location = 0) in vec2 corner;
layout(std140, binding = 0) uniform Skin { mat4 model; mat4 bones[4]; };
void main() { gl_Position = model * bones[gl_InstanceID] * vec4(corner, 0.5, 1.0); }
)";
static const char BLOCK_VERTEX[] = R"(
layout(location = 0) in vec2 corner;
layout(std140, binding = 0) uniform Place { vec4 scale; vec4 offset; };
void main() { gl_Position = vec4(corner, 0.5, 1.0) * scale + offset; }
)";
static const char INTEGER_VERTEX[] = R"(
layout(location = 0) in ivec2 corner;
void main() { gl_Position = vec4(corner, 0.5, 1.0); }
)";
static const char *const POSITION_VERTEX[] = {"\nvoid main() { gl_Position = vec4(gl_VertexID & 1, gl_VertexID >> 1, 0, 1); }",
                                              "\nvoid main() { gl_Position.xyz = vec3(gl_VertexID & 1, gl_VertexID >> 1, 0); }"};
static const char *const VARYING_VERTEX[] = {
    "\nlayout(location = 0) in vec2 corner; out vec2 uv; void main() { gl_Position = vec4(corner, 0, 1); uv = corner; }",
    "\nlayout(location = 0) in vec2 corner; out vec2 uv; void main() { gl_Position = vec4(corner, 0, 1); }"};
#define SUM_FRAGMENT(start) \
  "\nuniform int lights = 2;\nout vec4 result;\nvoid main() {\n  vec4 sum" start ";\n  vec4 last;\n" \
  "  for (int i = 0; i < lights; i++) {\n    sum += vec4(0.25);\n    if (i > 0) sum *= last;\n    last = sum;\n  }\n  result = sum;\n}\n"

static GLuint flat, picture, matrix, skinned, block, integers, unlinked, positions[2], varyings[2], sums[2], colours[2];
static GLuint quad, spare, corners, indices[2], zeros, skins[2], places[2], uploaded[2];
static GLuint filled, array, unmipped, unfilled, dark[2], targets[5], framebuffers[5], depths[2], depth_framebuffers[2];

static GLuint filled_texture(const char *name) {
  GLuint id = texture(name, GL_RGBA8, 2, 2, 1);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 2, 2, GL_RGBA, GL_UNSIGNED_BYTE, "sixteen letters.");
  return id;
}

static GLuint skin(const char *name, bool has_nan) {
  float matrices[5][16];
  memset(matrices, 0xCD, sizeof matrices);  // The last two bones are never set.
  for (int i = 0; i < 3; i++) memcpy(matrices[i], IDENTITY, sizeof IDENTITY);
  if (has_nan) matrices[2][0] = NAN;
  return buffer(name, GL_UNIFORM_BUFFER, sizeof matrices, matrices);
}

#define OPTIONAL_FRAGMENT(body) "\nuniform sampler2D picture; uniform vec4 colour; uniform float share; in vec2 uv; out vec4 result;\nvoid main() { " body " }"
static const char *const OPTIONAL_FRAGMENTS[] = {
    OPTIONAL_FRAGMENT("result = colour * texture(picture, uv);"),
    OPTIONAL_FRAGMENT("result = mix(colour, texture(picture, uv), share);"),
    OPTIONAL_FRAGMENT("result = colour + texture(picture, uv);"),
    OPTIONAL_FRAGMENT("result = colour * texture(picture, uv).a;"),
    OPTIONAL_FRAGMENT("result = texture(picture, uv); if (share == 0.0) result = colour;")};
#define PACKED_VERTEX(shade) \
  "\nlayout(location = 0) in vec2 corner; layout(location = 0) uniform vec4 place; out vec2 uv;\n" \
  "void main() { gl_Position = vec4(corner + place.xy, place.z, 1); uv = " shade "; }"
static const char JOINTS_VERTEX[] = R"(
layout(location = 0) in vec2 corner;
layout(location = 0) uniform vec2 joints[5];
void main() { gl_Position = vec4(corner + joints[gl_InstanceID], 0, 1); }
)";
static const char MORPH_VERTEX[] = R"(
layout(location = 0) in vec2 corner;
layout(location = 1) in vec2 delta;
void main() { gl_Position = vec4(corner + delta, 0, 1); }
)";
static const char PASSING_GEOMETRY[] = R"(
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
void main() { for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; EmitVertex(); } }
)";

static GLuint optional[COUNT(OPTIONAL_FRAGMENTS)], packed[2], jointed, morphed, expanded, morphs, tiny, pool, shrunk, masked, masked_framebuffer;

static void setup_severities(void) {
  for (unsigned i = 0; i < COUNT(optional); i++) optional[i] = program("Optional", (Stages){QUAD_VERTEX, .fragment = OPTIONAL_FRAGMENTS[i]});
  packed[0] = program("Packed", (Stages){PACKED_VERTEX("unpackUnorm4x8(floatBitsToUint(place.w)).xy"), .fragment = PICTURE_FRAGMENT});
  packed[1] = program("Unpacked", (Stages){PACKED_VERTEX("place.ww"), .fragment = PICTURE_FRAGMENT});
  jointed = program("Jointed", (Stages){JOINTS_VERTEX, .fragment = FLAT_FRAGMENT});
  morphed = program("Morphed", (Stages){MORPH_VERTEX, .fragment = FLAT_FRAGMENT});
  expanded = program("Expanded", (Stages){MATRIX_VERTEX, .geometry = PASSING_GEOMETRY, .fragment = FLAT_FRAGMENT});
  morphs = vertex_array("Morphs");
  tiny = buffer("Tiny", GL_ARRAY_BUFFER, 8, (float[2]){0});
  float pooled[24] = {0};
  memcpy(pooled, CORNERS, sizeof CORNERS);
  pool = buffer("Half-filled pool", GL_ARRAY_BUFFER, sizeof pooled, pooled);
  glGenBuffers(1, &shrunk);
  glBindBuffer(GL_ARRAY_BUFFER, shrunk);
  glBufferData(GL_ARRAY_BUFFER, sizeof CORNERS, CORNERS, GL_DYNAMIC_DRAW);
  masked = texture("Masked", GL_RGBA8, 64, 64, 1);
  masked_framebuffer = framebuffer("Masked", masked, 0, texture("Prepass", GL_DEPTH_COMPONENT32F, 64, 64, 1));
}

static void setup(void) {
  setup_severities();
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  picture = program("Picture", (Stages){QUAD_VERTEX, .fragment = PICTURE_FRAGMENT});
  matrix = program("Matrix", (Stages){MATRIX_VERTEX, .fragment = FLAT_FRAGMENT});
  skinned = program("Skinned", (Stages){BONES_VERTEX, .fragment = FLAT_FRAGMENT});
  block = program("Block", (Stages){BLOCK_VERTEX, .fragment = FLAT_FRAGMENT});
  integers = program("Integers", (Stages){INTEGER_VERTEX, .fragment = FLAT_FRAGMENT});
  for (int wrong = 0; wrong < 2; wrong++) {
    positions[wrong] = program("Position", (Stages){POSITION_VERTEX[wrong], .fragment = FLAT_FRAGMENT});
    varyings[wrong] = program("Varying", (Stages){VARYING_VERTEX[wrong], .fragment = PICTURE_FRAGMENT});
    sums[wrong] = program("Sum", (Stages){QUAD_VERTEX, .fragment = wrong ? SUM_FRAGMENT("") : SUM_FRAGMENT(" = vec4(0)")});
    colours[wrong] = program("Colour", (Stages){QUAD_VERTEX, .fragment = wrong ? "\nout vec4 result; void main() {}" : FLAT_FRAGMENT});
    skins[wrong] = skin(wrong ? "Broken skin" : "Skin", wrong);
    places[wrong] = buffer("Place", GL_UNIFORM_BUFFER, wrong ? 16 : 32, (float[8]){1, 1, 1, 1});
    uploaded[wrong] = buffer("Uploaded", GL_UNIFORM_BUFFER, 32, (float[8]){1, 1, 1, 1});
    depths[wrong] = texture(wrong ? "Stale depth" : "Depth", GL_DEPTH_COMPONENT32F, 64, 64, 1);
    depth_framebuffers[wrong] = framebuffer("Depth only", 0, 0, depths[wrong]);
  }
  unlinked = glCreateProgram();
  attach(unlinked, GL_VERTEX_SHADER, QUAD_VERTEX);
  attach(unlinked, GL_FRAGMENT_SHADER, "\nout vec4 result; void main() { result = undeclared; }");
  glLinkProgram(unlinked);
  spare = vertex_array("Spare");
  corners = buffer("Spare corners", GL_ARRAY_BUFFER, sizeof CORNERS, CORNERS);
  zeros = buffer("Zeros", GL_ARRAY_BUFFER, sizeof CORNERS, (float[12]){0});
  quad = quad_vertex_array();
  indices[1] = buffer("Unfilled indices", GL_ELEMENT_ARRAY_BUFFER, sizeof CORNER_INDICES, (uint16_t[6]){0});
  indices[0] = buffer("Indices", GL_ELEMENT_ARRAY_BUFFER, sizeof CORNER_INDICES, CORNER_INDICES);

  for (unsigned i = 0; i < COUNT(targets); i++) {
    targets[i] = texture("Target", GL_RGBA8, 64, 64, 1);
    framebuffers[i] = framebuffer("Offscreen", targets[i], 0, 0);
  }
  for (int wrong = 0; wrong < 2; wrong++) {
    dark[wrong] = texture(wrong ? "Black" : "Nearly black", GL_RGBA8, 8, 8, 1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 8, 8, GL_RGBA, GL_UNSIGNED_BYTE, (uint32_t[64]){[63] = !wrong});
  }
  unfilled = texture("Unfilled", GL_RGBA8, 2, 2, 1);
  glGenTextures(1, &unmipped);
  glBindTexture(GL_TEXTURE_2D, unmipped);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, "sixteen letters.");
  glGenTextures(1, &array);
  glBindTexture(GL_TEXTURE_2D_ARRAY, array);
  glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, GL_RGBA8, 64, 64, 2);
  glObjectLabel(GL_TEXTURE, array, -1, "Array");
  glBindTexture(GL_TEXTURE_2D_ARRAY, 0);
  filled = filled_texture("Filled");
}

static void draw(GLuint program) { draw_quad(program, QUAD); }

static void show(GLuint texture) {
  glBindTexture(GL_TEXTURE_2D, texture);
  draw(picture);
}

static void draw_transformed(const float *transform) {
  glUseProgram(matrix);
  glUniformMatrix4fv(0, 1, GL_FALSE, transform);
  draw(matrix);
}

static void draw_from(GLuint program, GLuint vertices, int stride, bool is_enabled, bool is_integer) {
  glBindVertexArray(spare);
  glBindBuffer(GL_ARRAY_BUFFER, vertices);
  if (is_integer) glVertexAttribIPointer(0, 2, GL_INT, stride, NULL);
  else glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, stride, NULL);
  (is_enabled ? glEnableVertexAttribArray : glDisableVertexAttribArray)(0);
  draw(program);
  glBindVertexArray(quad);
}

static void draw_indexed(GLuint buffer, int count, GLenum type) {
  use(flat, QUAD);
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffer);
  glDrawElements(GL_TRIANGLES, count, type, NULL);
}

static void inputs(void) {
  TWINS("index-type") draw_indexed(indices[0], 6, wrong ? GL_FLOAT : GL_UNSIGNED_SHORT);
  TWINS("missing-state") {
    glUseProgram(wrong ? 0 : flat);
    glDrawArrays(GL_TRIANGLES, 0, 6);
  }
  TWINS("api-error") {
    glLineWidth(wrong ? -1 : 1);
    draw(flat);
  }
  TWINS("equal-indices") draw_indexed(indices[wrong], 6, GL_UNSIGNED_SHORT);
  TWINS("out-of-range") draw_indexed(indices[0], wrong ? sizeof CORNER_INDICES : COUNT(CORNER_INDICES), GL_UNSIGNED_SHORT);
  // The last vertex of the mended draw is past the end too, but completes no triangle.
  TWINS("out-of-range") {
    use(flat, QUAD);
    glDrawArrays(GL_TRIANGLES, 0, wrong ? 9 : 7);
  }
  TWINS("equal-vertices") draw_from(flat, wrong ? zeros : corners, 8, true, false);
  TWINS("vertex-stride") draw_from(flat, corners, wrong ? 4 : 8, true, false);
  TWINS("missing-attribute") draw_from(flat, corners, 8, !wrong, false);
  TWINS("attribute-type") draw_from(integers, corners, 8, true, !wrong);
  TWINS("singular-matrix") draw_transformed(wrong ? (float[16]){0} : IDENTITY);
  // A projection whose near plane is at 0, and one that only drops z.
  TWINS("singular-matrix") draw_transformed(wrong ? (float[16]){1, [5] = 1, [10] = -1, -1} : (float[16]){1, [5] = 1, [15] = 1});
  // Denormals in place of the scale, and in a translation that has decayed.
  TWINS("garbage-constant") draw_transformed(wrong ? (float[16]){1e-40, [5] = 1e-42, [10] = 1, [15] = 1}
                                                   : (float[16]){1, [5] = 1, [10] = 1, [12] = 1e-40, 1e-42, 0, 1});
  TWINS("garbage-constant") {
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, skins[wrong]);
    draw(skinned);
  }
  TWINS("short-constants") {
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, places[wrong]);
    draw(block);
  }
  TWINS("unbound-resource") show(wrong ? 0 : filled);
  TWINS("mistyped-resource") {
    glBindTexture(GL_TEXTURE_2D_ARRAY, array);
    show(wrong ? 0 : filled);
    glBindTexture(GL_TEXTURE_2D_ARRAY, 0);
  }
  TWINS("incomplete-texture") {
    glBindTexture(GL_TEXTURE_2D, unmipped);
    if (!wrong) glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    draw(picture);
  }
  TWINS("varying-mismatch") draw(varyings[wrong]);
}

static void shaders(void) {
  TWINS("invalid-shader") {
    glUseProgram(wrong ? unlinked : flat);
    glDrawArrays(GL_TRIANGLES, 0, 6);
  }
  TWINS("unwritten-position") draw(positions[wrong]);
  TWINS("unwritten-variable") draw(sums[wrong]);
  TWINS("unwritten-colour") draw(colours[wrong]);
}

// Runs the block that follows with a target that has just been cleared.
#define INTO(index) AROUND((glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[index]), glClear(GL_COLOR_BUFFER_BIT)), glBindFramebuffer(GL_FRAMEBUFFER, 0))

static void order(void) {
  TWINS("unwritten-read") show(wrong ? unfilled : filled);
  TWINS("blank-texture") show(dark[wrong]);
  TWINS("discarded-read") {
    INTO(0) {
      draw(flat);
      if (wrong) glInvalidateFramebuffer(GL_FRAMEBUFFER, 1, &(GLenum){GL_COLOR_ATTACHMENT0});
    }
    show(targets[0]);
  }
  TWINS("feedback-loop") {
    INTO(1) show(targets[wrong]);
    show(targets[1]);
  }
  TWINS("uncleared-depth") {
    glBindFramebuffer(GL_FRAMEBUFFER, depth_framebuffers[wrong]);
    if (!wrong) glClear(GL_DEPTH_BUFFER_BIT);
    AROUND(glEnable(GL_DEPTH_TEST), glDisable(GL_DEPTH_TEST)) draw(flat);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
  }
}

static void waste(void) {
  TWINS("unread-pass") {
    INTO(2 + wrong) draw(flat);
    if (!wrong) show(targets[2]);
  }
  TWINS("unread-clear") {
    if (wrong) INTO(4) {}
    INTO(4) draw(flat);
    show(targets[4]);
  }
  TWINS("unread-upload") {
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, uploaded[wrong]);
    glBufferSubData(GL_UNIFORM_BUFFER, 0, 16, (float[4]){2, 2, 1, 1});
    glBufferSubData(GL_UNIFORM_BUFFER, wrong ? 0 : 16, 16, (float[4]){1, 1, 0, 1});
    draw(block);
  }
  TWINS("mergeable-draws") {
    glClear(GL_DEPTH_BUFFER_BIT);
    use(flat, QUAD);
    for (int i = 0; i < (wrong ? 10 : 1); i++) glDrawArraysInstanced(GL_TRIANGLES, 0, 6, wrong ? 1 : 10);
  }
  TWINS("redundant-state") {
    for (int i = 0; i < 5; i++) glDepthFunc(wrong || i % 2 ? GL_GREATER : GL_LESS);
  }
}

static void draw_joints(const float *joints) {
  glUseProgram(jointed);
  glUniform2fv(0, 5, joints);
  draw(jointed);
}

static void feed(int location, GLuint vertices, int components) {
  glBindBuffer(GL_ARRAY_BUFFER, vertices);
  glVertexAttribPointer(location, components, GL_FLOAT, GL_FALSE, 8, NULL);
  glEnableVertexAttribArray(location);
}

static void severities(void) {
  glBindTexture(GL_TEXTURE_2D, 0);
  REGION("unbound-resource certain") draw(optional[0]);
  for (int i = 1; i < 4; i++) REGION("unbound-resource doubtful") draw(optional[i]);
  REGION("unbound-resource mended") draw(optional[4]);
  glBindTexture(GL_TEXTURE_2D, filled);

  float place[4] = {0};
  memset(&place[3], 0xFF, sizeof(float));
  for (int is_float = 0; is_float < 2; is_float++) REGION(is_float ? "garbage-constant doubtful" : "garbage-constant mended") {
    glUseProgram(packed[is_float]);
    glUniform4fv(0, 1, place);
    draw(packed[is_float]);
  }
  REGION("garbage-constant doubtful") draw_joints((float[10]){[2] = NAN});
  REGION("garbage-constant doubtful") draw_joints((float[10]){[2] = NAN, [4] = NAN, [6] = NAN, [8] = NAN});
  REGION("garbage-constant certain") draw_joints((float[10]){[2] = NAN, [4] = NAN, [6] = NAN});
  REGION("singular-matrix doubtful") draw(expanded);

  glBindVertexArray(morphs);
  feed(0, corners, 2);
  feed(1, tiny, 2);
  REGION("out-of-range doubtful") draw(morphed);
  glVertexAttribDivisor(1, 1);
  REGION("out-of-range doubtful") glDrawArraysInstanced(GL_TRIANGLES, 0, 6, 2);
  glDisableVertexAttribArray(1);
  feed(0, pool, 4);
  REGION("vertex-stride doubtful") draw(flat);
  feed(0, pool, 2);
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices[0]);
  TWINS("equal-vertices") glDrawElementsBaseVertex(GL_TRIANGLES, 6, GL_UNSIGNED_SHORT, NULL, wrong ? 6 : 0);
  feed(0, shrunk, 2);
  REGION("out-of-range mended") draw(flat);
  REGION("out-of-range certain") {
    glBufferData(GL_ARRAY_BUFFER, 16, CORNERS, GL_DYNAMIC_DRAW);
    draw(flat);
  }
  glBindVertexArray(quad);
}

// The colour mask of a depth prepass is left off.
static void mask_left_off(void) {
  glBindFramebuffer(GL_FRAMEBUFFER, masked_framebuffer);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glColorMask(0, 0, 0, 0);
  AROUND(glEnable(GL_DEPTH_TEST), glDisable(GL_DEPTH_TEST)) draw(flat);
  glColorMask(1, 1, 1, 1);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  show(masked);
}

static void frame(void) {
  clear_window();
  inputs();
  shaders();
  order();
  severities();
  mask_left_off();
  waste();
  while (glGetError()) {}
}
