// Matrices that shaders read through a device address. `Numbers` holds the f32 values 0 to 39, and two dispatches write
// columns of them to `Columns`:
//
//   12, 13, 14, 15   the last of a column-major member      36, 37, 38, 39   both of a mat2 in an array
//   17, 21, 25, 29   the second of a row-major member        8,  9, 10, 11   the third of a bare mat4
//   18, 22, 26, 30   its third, loaded by itself             3,  4,  5,  0   the second of a bare mat3
//
// A bare matrix is in no structure, so it has no stride. These are the values of drivers that take it to be packed.
#include "harness/vk-device-request.h"

static const char MEMBERS_COMPUTE[] = R"(
#extension GL_EXT_buffer_reference : require
layout(buffer_reference, std430) readonly buffer Matrices { mat4 by_column; layout(row_major) mat4 by_row; mat2 pair[2]; };
layout(push_constant) uniform Constants { Matrices matrices; };
layout(binding = 2) writeonly buffer Columns { vec4 columns[]; };

void main() {
  mat4 by_column = matrices.by_column;
  mat4 by_row = matrices.by_row;
  mat2 second = matrices.pair[1];
  columns[0] = by_column[3];
  columns[1] = by_row[1];
  columns[2] = matrices.by_row[2];
  columns[3] = vec4(second[0], second[1]);
}
)";

// GLSL cannot say this. DXC writes the like for vk::RawBufferLoad<float4x4>.
static const char BARE_ASSEMBLY[] = R"(
OpCapability Shader
OpCapability Int64
OpCapability PhysicalStorageBufferAddresses
OpMemoryModel PhysicalStorageBuffer64 GLSL450
OpEntryPoint GLCompute %main "main" %constants %columns
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %Constants Block
OpMemberDecorate %Constants 0 Offset 0
OpDecorate %vec4s ArrayStride 16
OpDecorate %Columns Block
OpMemberDecorate %Columns 0 Offset 0
OpDecorate %columns DescriptorSet 0
OpDecorate %columns Binding 2
%void = OpTypeVoid
%signature = OpTypeFunction %void
%int = OpTypeInt 32 1
%ulong = OpTypeInt 64 0
%float = OpTypeFloat 32
%vec3 = OpTypeVector %float 3
%vec4 = OpTypeVector %float 4
%mat3 = OpTypeMatrix %vec3 3
%mat4 = OpTypeMatrix %vec4 4
%vec4s = OpTypeRuntimeArray %vec4
%Constants = OpTypeStruct %ulong
%Columns = OpTypeStruct %vec4s
%to_constants = OpTypePointer PushConstant %Constants
%to_address = OpTypePointer PushConstant %ulong
%to_columns = OpTypePointer StorageBuffer %Columns
%to_column = OpTypePointer StorageBuffer %vec4
%to_mat3 = OpTypePointer PhysicalStorageBuffer %mat3
%to_mat4 = OpTypePointer PhysicalStorageBuffer %mat4
%int_0 = OpConstant %int 0
%int_4 = OpConstant %int 4
%int_5 = OpConstant %int 5
%float_0 = OpConstant %float 0
%constants = OpVariable %to_constants PushConstant
%columns = OpVariable %to_columns StorageBuffer
%main = OpFunction %void None %signature
%start = OpLabel
%constant = OpAccessChain %to_address %constants %int_0
%address = OpLoad %ulong %constant
%large_pointer = OpBitcast %to_mat4 %address
%large = OpLoad %mat4 %large_pointer Aligned 4
%large_column = OpCompositeExtract %vec4 %large 2
%fifth = OpAccessChain %to_column %columns %int_0 %int_4
OpStore %fifth %large_column
%small_pointer = OpBitcast %to_mat3 %address
%small = OpLoad %mat3 %small_pointer Aligned 4
%small_column = OpCompositeExtract %vec3 %small 1
%padded = OpCompositeConstruct %vec4 %small_column %float_0
%sixth = OpAccessChain %to_column %columns %int_0 %int_5
OpStore %sixth %padded
OpReturn
OpFunctionEnd
)";

static VkPipeline members, bare;
static VkDeviceAddress address;

static void extend_device(DeviceRequest *request) {
  request->features.shaderInt64 = true;
  // RenderDoc refuses the feature on a driver that cannot replay addresses, such as lavapipe, which works without it.
  request->features_1_2->bufferDeviceAddress = !getenv("ENABLE_VULKAN_RENDERDOC_CAPTURE");
}

static VkPipeline assembled_pipeline(const char *name, const char *assembly) {
  FILE *file = fopen("shader.spvasm", "w");
  REQUIRE(file && fputs(assembly, file) >= 0 && !fclose(file));
  REQUIRE(!system("spirv-as --target-env vulkan1.2 -o shader.spv shader.spvasm") && (file = fopen("shader.spv", "rb")));
  uint32_t words[1024];
  size_t size = fread(words, 1, sizeof words, file);
  fclose(file);
  VkShaderModule module;
  CHECK(vkCreateShaderModule(device, INFO(ShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, words), NULL, &module));
  VkPipeline made;
  CHECK(vkCreateComputePipelines(device, NULL, 1, INFO(ComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
      .stage = *INFO(PipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT, module, "main"),
      layout), NULL, &made));
  NAME(PIPELINE, made, name);
  return made;
}

// lavapipe has one type of memory, which the host can see.
static void create_numbers(void) {
  enum { NUMBERS = 40 };
  VkBuffer numbers;
  VkDeviceMemory memory;
  VkMemoryRequirements needs;
  float *mapped;
  CHECK(vkCreateBuffer(device, INFO(BufferCreateInfo, BUFFER_CREATE_INFO, .size = NUMBERS * sizeof(float),
      VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT), NULL, &numbers));
  vkGetBufferMemoryRequirements(device, numbers, &needs);
  CHECK(vkAllocateMemory(device, INFO(MemoryAllocateInfo, MEMORY_ALLOCATE_INFO,
      INFO(MemoryAllocateFlagsInfo, MEMORY_ALLOCATE_FLAGS_INFO, NULL, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT), needs.size), NULL, &memory));
  CHECK(vkBindBufferMemory(device, numbers, memory, 0));
  CHECK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&mapped));
  for (uint32_t i = 0; i < NUMBERS; i++) mapped[i] = i;
  NAME(BUFFER, numbers, "Numbers");
  address = vkGetBufferDeviceAddress(device, INFO(BufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO, NULL, numbers));
}

static void setup(void) {
  members = compute_pipeline("Members", MEMBERS_COMPUTE);
  bare = assembled_pipeline("Bare", BARE_ASSEMBLY);
  describe_buffer(STORAGE, buffer("Columns", VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, sizeof(float[6][4]), (float[6][4]){}));
  create_numbers();
}

static void frame(void) {
  RECORD("Frame commands") {
    clear_window();
    vkCmdPushConstants(cmd, layout, VK_SHADER_STAGE_ALL, 0, sizeof address, &address);
    bind(VK_PIPELINE_BIND_POINT_COMPUTE, members);
    vkCmdDispatch(cmd, 1, 1, 1);
    full_barrier();
    bind(VK_PIPELINE_BIND_POINT_COMPUTE, bare);
    vkCmdDispatch(cmd, 1, 1, 1);
    finish_window();
  }
  submit_frame();
}
