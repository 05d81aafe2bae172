// Fills and copies of 256 MiB, for a real GPU's counters of bytes. It is no fixture.
#include "harness/vk.h"

enum { BYTES = 256 << 20, TIMES = 4 };

static VkBuffer buffers[2];

static VkBuffer on_device(const char *name) {
  VkBuffer made;
  VkMemoryRequirements needs;
  VkDeviceMemory memory;
  CHECK(vkCreateBuffer(device, INFO(BufferCreateInfo, BUFFER_CREATE_INFO, .size = BYTES,
        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT), NULL, &made));
  vkGetBufferMemoryRequirements(device, made, &needs);
  CHECK(vkAllocateMemory(device, INFO(MemoryAllocateInfo, MEMORY_ALLOCATE_INFO, NULL, needs.size, 0), NULL, &memory));
  CHECK(vkBindBufferMemory(device, made, memory, 0));
  NAME(BUFFER, made, name);
  return made;
}

static void setup(void) {
  buffers[0] = on_device("First");
  buffers[1] = on_device("Second");
}

static void fill(int turn) {
  vkCmdFillBuffer(cmd, buffers[turn % 2], 0, BYTES, 0x9e3779b9 * (turn + 1));
  full_barrier();
}

static void frame(void) {
  RECORD("Frame commands") {
    // It leaves the cache as full of unwritten lines as each later region does.
    REGION("Prime") fill(1);
    REGION("Fill") for (int turn = 0; turn < TIMES; turn++) fill(turn);
    REGION("Copy") for (int turn = 0; turn < TIMES; turn++) {
      vkCmdCopyBuffer(cmd, buffers[turn % 2], buffers[1 - turn % 2], 1, &(VkBufferCopy){0, 0, BYTES});
      full_barrier();
    }
    clear_window();
    finish_window();
  }
  submit_frame();
}
