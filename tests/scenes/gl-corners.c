// Corners of GL that a device can get wrong unseen. Each region leaves one cell of 8 × 8 green, in a row at the top of the window.
#define WINDOW_DEPTH_BITS 24
#include "harness/gl.h"

static const char RECORDING_VERTEX[] = R"(
layout(location = 0) in vec2 corner;
out vec2 place, tint;

void main() {
  place = corner;
  tint = vec2(0, 1);
}
)";

// Only the second instance is in sight.
static const char RECORDED_VERTEX[] = R"(
layout(location = 0) in vec2 place;
layout(location = 1) in vec2 tint;
uniform vec4 rect;
out vec2 uv;

void main() {
  vec2 pixel = rect.xy + place * rect.zw * gl_InstanceID;
  uv = tint;
  gl_Position = vec4(pixel.x / 32.0 - 1.0, 1.0 - pixel.y / 32.0, 0, 1);
}
)";

#define GREEN_IF(declarations, condition) \
  "\n" declarations "\nin vec2 uv; out vec4 result; void main() { result = " condition " ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1); }"

static GLuint flat, recording, recorded, counting, constants, packed, holed;
static GLuint quad, replayed, feedback, vertices, shrinking, block, white, old_query, red_source, incomplete;

static Quad cell(int index, Colour colour) { return (Quad){{8 * index, 0, 8, 8}, colour, 0.5}; }

static GLuint testing(const char *name, const char *fragment) { return program(name, (Stages){QUAD_VERTEX, .fragment = fragment}); }

static void setup_feedback(void) {
  recording = glCreateProgram();
  attach(recording, GL_VERTEX_SHADER, RECORDING_VERTEX);
  glTransformFeedbackVaryings(recording, 2, (const char *[]){"place", "tint"}, GL_SEPARATE_ATTRIBS);
  glLinkProgram(recording);
  recorded = program("Recorded", (Stages){RECORDED_VERTEX, .fragment = GREEN_IF("", "uv == vec2(0, 1)")});
  glGenTransformFeedbacks(1, &feedback);
  replayed = vertex_array("Recorded");
  vertices = buffer("Vertices", GL_ARRAY_BUFFER, 512, (char[512]){});
  for (size_t slot = 0; slot < 2; slot++) {
    glVertexAttribPointer(slot, 2, GL_FLOAT, GL_FALSE, 0, (void *)(256 * slot));
    glEnableVertexAttribArray(slot);
  }
}

static void setup_framebuffers(void) {
  red_source = framebuffer("Red", texture("Red", GL_RGBA8, WIDTH, HEIGHT, 1), 0, 0);
  glClearBufferfv(GL_COLOR, 0, (float[]){1, 0, 0, 1});
  white = texture("White", GL_RGBA8, WIDTH, HEIGHT, 1);
  incomplete = framebuffer("Incomplete", white, 0, 0);
  glClearBufferfv(GL_COLOR, 0, (float[]){1, 1, 1, 1});
  GLuint depth;
  glCreateRenderbuffers(1, &depth);
  glNamedRenderbufferStorageMultisample(depth, 4, GL_DEPTH_COMPONENT24, WIDTH, HEIGHT);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depth);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static void setup(void) {
  flat = testing("Flat", FLAT_FRAGMENT);
  counting = testing("Counting", GREEN_IF("layout(std430, binding = 0) buffer Words { uint words[]; };", "words.length() == 4"));
  constants = testing("Constants", GREEN_IF("layout(std140) uniform Block { vec4 first; };", "first.y == 1"));
  packed = testing("Packed", GREEN_IF("uniform Block { float numbers[2]; };", "numbers[1] == 1"));
  holed = testing("Holed", GREEN_IF("layout(binding = 0) uniform sampler2D two[2];", "texture(two[0], uv).g * texture(two[1], uv).a == 1"));
  setup_feedback();
  setup_framebuffers();
  quad = quad_vertex_array();
  buffer("Indices", GL_ELEMENT_ARRAY_BUFFER, 24, (GLubyte[24]){0, 1, 2, 3, 4, 5});
  shrinking = buffer("Shrinking", GL_SHADER_STORAGE_BUFFER, 1024, (char[1024]){});
  block = buffer("Block", GL_UNIFORM_BUFFER, 32, (float[]){0, 1, 2, 3, 4, 5, 6, 7});
  glClear(GL_DEPTH_BUFFER_BIT);
  glGenQueries(1, &old_query);
  glBeginQuery(GL_SAMPLES_PASSED, old_query);
  draw_quad(flat, cell(0, RED));
  glEndQuery(GL_SAMPLES_PASSED);
}

static void record_and_draw(void) {
  glBindTransformFeedback(GL_TRANSFORM_FEEDBACK, feedback);
  for (int slot = 0; slot < 2; slot++) glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, slot, vertices, 256 * slot, 256);
  glUseProgram(recording);
  glEnable(GL_RASTERIZER_DISCARD);
  AROUND(glBeginTransformFeedback(GL_TRIANGLES), glEndTransformFeedback()) glDrawArrays(GL_TRIANGLES, 0, 6);
  glDisable(GL_RASTERIZER_DISCARD);
  glBindVertexArray(replayed);
  use(recorded, cell(0, GREEN));
  glDrawTransformFeedbackInstanced(GL_TRIANGLES, feedback, 2);
  glBindVertexArray(quad);
}

// GL refuses each call that would spoil the cell.
static void mistakes(void) {
  glBufferSubData(GL_UNIFORM_BUFFER, 0, 64, (char[64]){});
  draw_quad(constants, cell(5, GREEN));
  use(flat, cell(5, RED));
  glDrawElements(GL_TRIANGLES, 6, GL_FLOAT, NULL);
  glBlitNamedFramebuffer(red_source, 0, 0, 0, 8, 8, 40, 56, 48, 64, GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT, GL_LINEAR);
  while (glGetError()) continue;
}

static void frame(void) {
  clear_window();
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, block);
  REGION("Two slots in one buffer, drawn as instances") record_and_draw();
  REGION("A buffer that shrinks") {
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, shrinking);
    draw_quad(counting, cell(1, GREEN));
    glBufferData(GL_SHADER_STORAGE_BUFFER, 16, (char[16]){}, GL_STATIC_DRAW);
    draw_quad(counting, cell(1, GREEN));
  }
  REGION("A block that llvmpipe packs tightly") draw_quad(packed, cell(2, GREEN));
  REGION("An array of samplers with a hole, after a clear of an incomplete framebuffer") {
    glClearNamedFramebufferfv(incomplete, GL_COLOR, 0, (float[]){0, 0, 0, 0});
    while (glGetError()) continue;
    glBindTextureUnit(0, white);
    draw_quad(holed, cell(3, GREEN));
  }
  REGION("A query from before the frame") {
    AROUND(glBeginConditionalRender(old_query, GL_QUERY_WAIT), glEndConditionalRender()) draw_quad(flat, cell(4, GREEN));
  }
  REGION("Mistakes") mistakes();
  REGION("Depth that was cleared before the frame") {
    glDepthMask(GL_FALSE);
    AROUND(glEnable(GL_DEPTH_TEST), glDisable(GL_DEPTH_TEST)) draw_quad(flat, cell(6, GREEN));
  }
}
