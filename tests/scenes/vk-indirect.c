// Indirect draws of no, one and several draws, and counts from a buffer, with arguments first from the CPU and then from a
// compute shader.
#include "harness/cells.h"
#include "harness/vk.h"

static const char CELL_VERTEX[] = QUAD_CONSTANTS R"(
const vec2 corners[6] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}, {0, 1}, {1, 0}};

void main() {
  vec2 cell = vec2(4 * gl_DrawID + gl_VertexIndex / 6, gl_InstanceIndex);
  vec2 pixel = rect.xy + (cell + corners[gl_VertexIndex % 6]) * rect.zw;
  gl_Position = vec4(pixel / 32.0 - 1.0, 0.0, 1.0);
}
)";

static VkPipeline cells, write_arguments;
static Buffer indices, cpu_draws, cpu_indexed_draws, cpu_counts, gpu_arguments;

static void setup(void) {
  const VkBufferUsageFlags indirect = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
  cells = graphics_pipeline("Cells", (Graphics){window_pass, CELL_VERTEX, FLAT_FRAGMENT, .no_vertex_buffer = true});
  write_arguments = compute_pipeline("Write arguments", ARGUMENTS_COMPUTE);
  indices = buffer("Indices", VK_BUFFER_USAGE_INDEX_BUFFER_BIT, sizeof CELL_INDICES, CELL_INDICES);
  cpu_draws = buffer("CPU draws", indirect, sizeof CPU_DRAWS, CPU_DRAWS);
  cpu_indexed_draws = buffer("CPU indexed draws", indirect, sizeof CPU_INDEXED_DRAWS, CPU_INDEXED_DRAWS);
  cpu_counts = buffer("CPU counts", indirect, sizeof CPU_COUNTS, CPU_COUNTS);
  gpu_arguments = buffer("GPU arguments", indirect | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, sizeof(GpuArguments), &(GpuArguments){});
  describe_buffer(STORAGE, gpu_arguments);
}

static void draw_from_cpu_arguments(void) {
  REGION("CPU arguments") {
    use(cells, band(0, RED));
    vkCmdDrawIndirect(cmd, cpu_draws.handle, 0, 0, sizeof(Draw));
    use(cells, band(1, RED));
    vkCmdDrawIndirect(cmd, cpu_draws.handle, 0, 1, sizeof(Draw));
    use(cells, band(2, GREEN));
    vkCmdBindIndexBuffer(cmd, indices.handle, 0, VK_INDEX_TYPE_UINT16);
    vkCmdDrawIndexedIndirect(cmd, cpu_indexed_draws.handle, 0, 3, sizeof(IndexedDraw));
  }
  REGION("CPU count") for (size_t i = 0; i < COUNT(CPU_COUNTS); i++) {
    use(cells, band(3 + i, BLUE));
    vkCmdDrawIndirectCount(cmd, cpu_draws.handle, 0, cpu_counts.handle, 4 * i, 4, sizeof(Draw));
  }
}

static void draw_from_gpu_arguments(void) {
  REGION("GPU arguments") {
    use(cells, band(6, YELLOW));
    vkCmdDrawIndirect(cmd, gpu_arguments.handle, 0, 2, sizeof(Draw));
  }
  REGION("GPU count") {
    use(cells, band(7, CYAN));
    vkCmdDrawIndirectCount(cmd, gpu_arguments.handle, 0, gpu_arguments.handle, offsetof(GpuArguments, count), 4, sizeof(Draw));
  }
}

static void frame(void) {
  RECORD("Frame commands") {
    clear_window();
    WINDOW_PASS(INLINE) draw_from_cpu_arguments();
    REGION("Write arguments") {
      bind(VK_PIPELINE_BIND_POINT_COMPUTE, write_arguments);
      vkCmdDispatch(cmd, 1, 1, 1);
      full_barrier();
    }
    WINDOW_PASS(INLINE) draw_from_gpu_arguments();
    finish_window();
    marker("Done");
  }
  submit_frame();
}
