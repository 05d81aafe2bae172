// Dispatches of seeded random expressions, which fill the buffer `Results`. harness/expressions.h has its layout.
#include "harness/expressions.h"
#include "harness/gl.h"

static GLuint programs[RANDOM_SHADERS], results;

static void setup(void) {
  static const char ZEROS[RANDOM_BYTES];
  for (int i = 0; i < RANDOM_SHADERS; i++) programs[i] = program("Random", (Stages){.compute = random_compute(i)});
  results = buffer("Results", GL_SHADER_STORAGE_BUFFER, sizeof ZEROS, ZEROS);
}

static void frame(void) {
  clear_window();
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, results);
  for (int i = 0; i < RANDOM_SHADERS; i++) {
    glUseProgram(programs[i]);
    glDispatchCompute(1, 1, 1);
  }
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
}
