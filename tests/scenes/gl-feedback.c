// Transform feedback, drawn back without the CPU knowing the count, and draws inside the program's own queries.
#include "harness/gl.h"

static const char HALVING_VERTEX[] = R"(
layout(location = 0) in vec2 corner;
out vec2 halved;

void main() {
  halved = corner / 2.0;
  gl_Position = vec4(0.0);
}
)";

static GLuint halve, flat, corners, from_feedback, feedback;
static struct { GLuint written, time, visible, hidden; } queries;

static void setup(void) {
  halve = program("Halve", (Stages){HALVING_VERTEX, .feedback_varying = "halved"});
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  corners = quad_vertex_array();
  from_feedback = vertex_array("From feedback");
  GLuint captured = buffer("Captured", GL_ARRAY_BUFFER, sizeof CORNERS, (float[6][2]){});
  glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
  glEnableVertexAttribArray(0);
  glGenTransformFeedbacks(1, &feedback);
  glBindTransformFeedback(GL_TRANSFORM_FEEDBACK, feedback);
  glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, captured);
  glGenQueries(4, &queries.written);
}

static void draw_if(GLuint query, Quad quad) {
  glBeginConditionalRender(query, GL_QUERY_WAIT);
  draw_quad(flat, quad);
  glEndConditionalRender();
}

#define QUERY(target, query) AROUND(glBeginQuery(target, query), glEndQuery(target))

static void frame(void) {
  clear_window();
  REGION("Capture") QUERY(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, queries.written) {
    glBindVertexArray(corners);
    glUseProgram(halve);
    glEnable(GL_RASTERIZER_DISCARD);
    glBeginTransformFeedback(GL_TRIANGLES);
    glDrawArrays(GL_TRIANGLES, 0, 6);
    glEndTransformFeedback();
    glDisable(GL_RASTERIZER_DISCARD);
  }
  REGION("Draw back") QUERY(GL_TIME_ELAPSED, queries.time) {
    glBindVertexArray(from_feedback);
    use(flat, (Quad){{0, 0, 32, 32}, RED});
    glDrawTransformFeedback(GL_TRIANGLES, feedback);
  }
  glBindVertexArray(corners);
  REGION("Visible") QUERY(GL_SAMPLES_PASSED, queries.visible) draw_quad(flat, (Quad){{32, 0, 8, 8}, GREEN});
  REGION("Hidden") QUERY(GL_ANY_SAMPLES_PASSED, queries.hidden) draw_quad(flat, (Quad){{96, 0, 8, 8}, GREEN});
  REGION("If visible") draw_if(queries.visible, (Quad){{0, 32, 16, 8}, BLUE});
  REGION("If hidden") draw_if(queries.hidden, (Quad){{32, 32, 16, 8}, YELLOW});
}
