// Transform feedback of the tessellator's patterns, and of a geometry shader's streams. All of it goes to `Recorded`, as floats.
#include "harness/gl.h"

static const char VERTEX[] = R"(
out float number;

void main() {
  number = gl_VertexID;
}
)";

// The patches are whole, culled, and then divided in many ways.
static const char CONTROL[] = R"(
layout(vertices = 3) out;
in float number[];
out float doubled[];
patch out float sum;

void main() {
  doubled[gl_InvocationID] = 2 * number[gl_InvocationID % 2];
  barrier();
  sum = doubled[0] + doubled[1];
  for (int i = 0; i < 6; i++) {
    float level = gl_PrimitiveID < 2 ? 1 - gl_PrimitiveID : 0.75 + (gl_PrimitiveID * (i + 3) * 7 + i * i) % 23 * 0.375;
    if (i < 4) gl_TessLevelOuter[i] = level;
    else gl_TessLevelInner[i - 4] = level;
  }
}
)";

static const char EVALUATION[] = R"(
layout(%s) in;
in float doubled[];
patch in float sum;
out vec3 recorded;

void main() {
  recorded = vec3(gl_TessCoord.xy, sum + doubled[2] + gl_PrimitiveID);
}
)";

static const char GEOMETRY[] = R"(
layout(lines_adjacency, invocations = 3) in;
layout(points, max_vertices = 4) out;
in float number[];
layout(stream = 0) out float first[2];
layout(stream = 1) out vec2 second;

void main() {
  for (int i = 0; i < gl_InvocationID; i++) {
    first = float[](number[i], number[3]);
    EmitStreamVertex(0);
  }
  second = vec2(gl_PrimitiveIDIn, gl_InvocationID);
  EmitStreamVertex(1);
}
)";

static struct { const char *layout; GLenum primitives; GLuint program; } patterns[] = {
    {"triangles, equal_spacing", GL_TRIANGLES},
    {"triangles, fractional_odd_spacing, cw", GL_TRIANGLES},
    {"triangles, fractional_even_spacing, point_mode", GL_POINTS},
    {"quads, equal_spacing, cw", GL_TRIANGLES},
    {"quads, fractional_odd_spacing", GL_TRIANGLES},
    {"quads, fractional_even_spacing", GL_TRIANGLES},
    {"isolines, fractional_odd_spacing", GL_LINES},
};

enum { PATCHES = 10, SHARE = 32768 };

static GLuint streams, recorded;

static void setup(void) {
  for (size_t i = 0; i < COUNT(patterns); i++) {
    char source[1024];
    snprintf(source, sizeof source, EVALUATION, patterns[i].layout);
    patterns[i].program = program(patterns[i].layout, (Stages){VERTEX, CONTROL, source, .feedback_varying = "recorded"});
  }
  streams = glCreateProgram();
  attach(streams, GL_VERTEX_SHADER, VERTEX);
  attach(streams, GL_GEOMETRY_SHADER, GEOMETRY);
  const char *varyings[] = {"first", "gl_NextBuffer", "gl_SkipComponents1", "second"};
  glTransformFeedbackVaryings(streams, COUNT(varyings), varyings, GL_INTERLEAVED_ATTRIBS);
  glLinkProgram(streams);
  vertex_array("Empty");
  recorded = buffer("Recorded", GL_TRANSFORM_FEEDBACK_BUFFER, 8 * SHARE, (char[8 * SHARE]){});
}

static void record(GLuint program, GLenum primitives, GLenum mode, int vertices) {
  glUseProgram(program);
  glBeginTransformFeedback(primitives);
  glDrawArrays(mode, 0, vertices);
  glEndTransformFeedback();
}

static void frame(void) {
  clear_window();
  glEnable(GL_RASTERIZER_DISCARD);
  glPatchParameteri(GL_PATCH_VERTICES, 2);
  for (size_t i = 0; i < COUNT(patterns); i++) REGION(patterns[i].layout) {
    glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, recorded, i * SHARE, SHARE);
    record(patterns[i].program, patterns[i].primitives, GL_PATCHES, 2 * PATCHES);
  }
  // The second stream overflows its range.
  REGION("Streams") {
    glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, recorded, 7 * SHARE, 1024);
    glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 1, recorded, 7 * SHARE + 1024, 512);
    record(streams, GL_POINTS, GL_LINE_STRIP_ADJACENCY, 30);
  }
  glDisable(GL_RASTERIZER_DISCARD);
}
