// Multi-draws, indirect draws and counts from a buffer, with arguments first from the CPU and then from a compute shader.
#include "harness/cells.h"
#include "harness/gl.h"

static const char CELL_VERTEX[] = R"(
#extension GL_ARB_shader_draw_parameters : require
const vec2 corners[6] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}, {0, 1}, {1, 0}};
uniform vec4 rect;

void main() {
  vec2 cell = vec2(4 * gl_DrawIDARB + gl_VertexID / 6, gl_InstanceID);
  vec2 pixel = rect.xy + (cell + corners[gl_VertexID % 6]) * rect.zw;
  gl_Position = vec4(pixel.x / 32.0 - 1.0, 1.0 - pixel.y / 32.0, 0.0, 1.0);
}
)";

static GLuint cells, write_arguments, cpu_draws, cpu_indexed_draws, cpu_counts, gpu_arguments;

static void setup(void) {
  cells = program("Cells", (Stages){CELL_VERTEX, .fragment = FLAT_FRAGMENT});
  write_arguments = program("Write arguments", (Stages){.compute = ARGUMENTS_COMPUTE});
  vertex_array("Cells");
  buffer("Indices", GL_ELEMENT_ARRAY_BUFFER, sizeof CELL_INDICES, CELL_INDICES);
  cpu_draws = buffer("CPU draws", GL_DRAW_INDIRECT_BUFFER, sizeof CPU_DRAWS, CPU_DRAWS);
  cpu_indexed_draws = buffer("CPU indexed draws", GL_DRAW_INDIRECT_BUFFER, sizeof CPU_INDEXED_DRAWS, CPU_INDEXED_DRAWS);
  cpu_counts = buffer("CPU counts", GL_DRAW_INDIRECT_BUFFER, sizeof CPU_COUNTS, CPU_COUNTS);
  gpu_arguments = buffer("GPU arguments", GL_SHADER_STORAGE_BUFFER, sizeof(GpuArguments), &(GpuArguments){});
}

// Mesa 22.3 takes the count of every indirect draw from a bound parameter buffer, so none stays bound.
static void draw_counted(GLuint counts, size_t offset) {
  PFNGLMULTIDRAWARRAYSINDIRECTCOUNTPROC draw = (void *)eglGetProcAddress("glMultiDrawArraysIndirectCountARB");
  glBindBuffer(GL_PARAMETER_BUFFER, counts);
  draw(GL_TRIANGLES, NULL, offset, 4, sizeof(Draw));
  glBindBuffer(GL_PARAMETER_BUFFER, 0);
}

static void frame(void) {
  clear_window();
  REGION("Direct") {
    use(cells, band(0, RED));
    glMultiDrawArrays(GL_TRIANGLES, (GLint[]){0, 0, 6}, (GLsizei[]){6, 12, 18}, 3);
    use(cells, band(1, RED));
    glMultiDrawElementsBaseVertex(GL_TRIANGLES, (GLsizei[]){12, 6}, GL_UNSIGNED_SHORT, (const void *[2]){}, 2, (GLint[]){0, 6});
  }
  REGION("CPU arguments") {
    use(cells, band(2, GREEN));
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, cpu_draws);
    glDrawArraysIndirect(GL_TRIANGLES, NULL);
    use(cells, band(3, GREEN));
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, cpu_indexed_draws);
    glMultiDrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_SHORT, NULL, 3, sizeof(IndexedDraw));
  }
  REGION("CPU count") {
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, cpu_draws);
    use(cells, band(4, BLUE));
    draw_counted(cpu_counts, 0);
    use(cells, band(5, BLUE));
    draw_counted(cpu_counts, 8);
  }
  REGION("Write arguments") {
    glUseProgram(write_arguments);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, gpu_arguments);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_COMMAND_BARRIER_BIT);
  }
  REGION("GPU arguments") {
    use(cells, band(6, YELLOW));
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, gpu_arguments);
    glMultiDrawArraysIndirect(GL_TRIANGLES, NULL, 2, sizeof(Draw));
  }
  REGION("GPU count") {
    use(cells, band(7, CYAN));
    draw_counted(gpu_arguments, offsetof(GpuArguments, count));
  }
  marker("Done");
}
