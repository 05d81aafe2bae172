// A direct and an indirect dispatch that square a buffer in place, and one that writes an image, which is then drawn.
#include "harness/compute.h"
#include "harness/gl.h"

static GLuint square, paint, picture, values, gradient;

static void setup(void) {
  square = program("Square", (Stages){.compute = SQUARE_COMPUTE});
  paint = program("Paint", (Stages){.compute = GRADIENT_COMPUTE});
  picture = program("Picture", (Stages){QUAD_VERTEX, .fragment = PICTURE_FRAGMENT});
  quad_vertex_array();
  values = buffer("Values", GL_SHADER_STORAGE_BUFFER, sizeof VALUES, VALUES);
  buffer("Groups", GL_DISPATCH_INDIRECT_BUFFER, sizeof TWO_GROUPS, TWO_GROUPS);
  gradient = texture("Gradient", GL_RGBA8, WIDTH, HEIGHT, 1);
  glClearTexImage(gradient, 0, GL_RGBA, GL_FLOAT, NULL);
}

static void frame(void) {
  clear_window();
  glUseProgram(square);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, values);
  REGION("Square all") glDispatchCompute(4, 1, 1);
  glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
  REGION("Square half") glDispatchComputeIndirect(0);
  REGION("Paint") {
    glUseProgram(paint);
    glBindImageTexture(3, gradient, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    glDispatchCompute(8, 8, 1);
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
  }
  REGION("Show") draw_quad(picture, (Quad){{0, 0, 64, 64}});
}
