// SPIR-V of many forms, whose results are in the buffer `Results`, to be held against a driver's.
//
// The random expressions of harness/expressions.h come first. Then each trial has 32 words for each of 4 invocations,
// and all are exact. A trial in GLSL runs twice: as glslang compiles it, and once spirv-opt has made it one function
// with phis. The last part has what transfers leave there. The window shows a draw with an awkward interface.
#include "harness/expressions.h"
#include "harness/vk-device-request.h"

enum { TRIAL_BYTES = 4 * 32 * 4, TRANSFER_BYTES = 1024, CONSTANT_WORDS = 256 };

static const char TRIAL_PROLOGUE[] = R"(
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x_id = 1) in;
layout(constant_id = 0) const uint FIRST = 0;
layout(constant_id = 2) const int LENGTH = 1;
layout(constant_id = 3) const bool IS_SET = false;
layout(std430, binding = 2) buffer Results { uint header[4]; uint results[]; };
#define ID gl_LocalInvocationIndex
uint written = 0;
void put(uint word) { results[FIRST - 4 + 32 * ID + written++] = word; }
void put(int word) { put(uint(word)); }
void put(bool truth) { put(uint(truth)); }
void put(float number) { put(floatBitsToUint(number)); }
void put(uint64_t words) { put(uint(words)); put(uint(words >> 32)); }
)";

static const char *const TRIALS[] = {
  // Control flow, calls, and local variables.
  R"(
struct Pair { int key; ivec3 values[2]; };
const int PRIMES[6] = int[](2, 3, 5, 7, 11, 13);
int find(int wanted) {
  for (int i = 0; i < 6; i++) for (int j = 0; j <= i; j++) if (PRIMES[i] + PRIMES[j] == wanted) return 8 * i + j;
  return -1;
}
void rotate(inout Pair pair, uint by, out int old) { old = pair.key; pair.key = pair.values[by & 1][by % 3]++; }
void main() {
  put(find(int(ID) * 5 + 4));
  int a = 1, b = 2, c = 3;
  for (uint i = 0; i < 9; i++) {
    if (i == ID) continue;
    int kept = a; a = b; b = c; c = kept;
    switch (i + ID) { case 1: a += 10; case 4: case 5: b *= 3; break; case 6: continue; default: c--; case 9: c ^= 64; }
    if (i > 4 + ID) break;
  }
  put(a); put(b); put(c);
  do { if (ID == 2) break; a = -a; } while (false);
  while (a < 1000 && (b-- > 0 || ID == 1)) a += abs(a) + 1;
  put(a); put(b);
  Pair pairs[3];
  for (int i = 0; i < 3; i++) pairs[i] = Pair(i, ivec3[](ivec3(1, 2, 3) * i, ivec3(a, b, c)));
  Pair copy = pairs[ID % 3];
  rotate(copy, ID, a);
  rotate(pairs[2 - ID % 3], ID + 1, b);
  put(a); put(b); put(copy.key); put(pairs[1].key); put(copy == pairs[1]); put(pairs[0].values[1][ID % 3]);
  int sized[LENGTH * 2 + 1];
  for (int i = 0; i < sized.length(); i++) sized[i] = i * i;
  put(sized[sized.length() - 1 - ID]); put(IS_SET && LENGTH > 2 ? LENGTH << 3 : -1); put(gl_WorkGroupSize.x);
  if (ID == 3) return;
  put(results.length());
})",
  // Explicit layouts.
  R"(
struct Light { vec3 place; float size; mat2x3 axes; };
layout(std140, binding = 1) uniform Constants {
  layout(row_major) mat3x2 across; mat2x3 down; float weights[3]; Light lights[2];
  layout(row_major) Light turned[2]; layout(offset = 512) mat4 bones[3];
};
float total(Light light) { return light.place.z + light.size + light.axes[1][2] - light.axes[0].y; }
void main() {
  uint i = ID % 3, j = ID % 2;
  put(across[i][j]); put(across[2].x); put(down[j][i]); put(weights[i]); put((across * vec3(1, 2, 3))[j]);
  put((vec3(1, 2, 3) * down)[j]); put((across * down)[j][1]); put((down * across)[i][2]); put(transpose(across)[j][i]);
  put(total(lights[j])); put(total(turned[j])); put(turned[1].axes[j][i]);
  mat4 all[3] = bones;
  put(all[i][ID][3 - ID]); put((bones[i] * bones[j])[ID].y);
  float whole;
  int exponent;
  put(modf(weights[i] / 8, whole)); put(whole); put(frexp(weights[i], exponent)); put(exponent);
})",
  // Numbers of 8 to 64 bits.
  R"(
void main() {
  uint bits = (ID + 1) * 0x9e3779b9u, carry, high, low;
  int8_t tiny = int8_t(bits);
  i16vec2 pair = unpack16(int(bits));
  put(int(tiny * tiny)); put(int(tiny >> 2)); put(uint(uint8_t(tiny) / uint8_t(3))); put(tiny < int8_t(5));
  put(pack32(pair.yx - pair)); put(uint(uint16_t(pair.x) >> 3)); put(pack32(unpack8(bits).wzxy + u8vec4(200)));
  uint64_t big = uint64_t(bits) * 0x123456789ul;
  put(big); put(uint64_t(int64_t(big) >> (ID * 13))); put(big / (ID + 7)); put(uint64_t(int64_t(int(bits))));
  double exact = double(bits) / 1024.0lf + 0.5lf;
  put(doubleBitsToUint64(floor(exact) * -3.0lf)); put(int(exact)); put(unpackDouble2x32(exact).y);
  put(float(float16_t(ID) * 1.5hf + 0.25hf));
  put(uaddCarry(bits, 0x80000000u, carry)); put(carry); put(usubBorrow(bits, 0x80000000u, carry)); put(carry);
  umulExtended(bits, bits, high, low);
  put(high); put(low);
  int signed_high, signed_low;
  imulExtended(int(bits), -77777, signed_high, signed_low);
  put(signed_high);
})",
  // Shared memory, atomics, images and subgroups.
  R"(
layout(binding = 3, r32ui) uniform coherent uimage2D cells;
shared uvec2 table[4];
shared int least;
shared uint sum;
void main() {
  table[ID] = uvec2(ID * 7, ID + 100);
  if (ID == 0) { least = 0; sum = 0; imageStore(cells, ivec2(1, 2), uvec4(5)); }
  memoryBarrier(); barrier();
  atomicMin(least, 1 - int(ID)); atomicAdd(sum, table[3 - ID].y); imageAtomicAdd(cells, ivec2(1, 2), ID);
  memoryBarrier(); barrier();
  put(least); put(sum); put(imageLoad(cells, ivec2(1, 2)).x); put(imageSize(cells).y);
  put(atomicCompSwap(table[ID].x, 7, 50)); put(atomicExchange(table[ID].x, 1));
  put(subgroupAdd(ID)); put(subgroupExclusiveMul(ID + 2)); put(subgroupInclusiveMin(2 - int(ID))); put(subgroupXor(ID * 5));
  uvec4 odd = subgroupBallot(ID % 2 == 1);
  put(odd.x); put(subgroupBallotExclusiveBitCount(odd)); put(subgroupBallotFindMSB(odd)); put(subgroupInverseBallot(odd));
  put(subgroupShuffleXor(ID * 3, 2)); put(subgroupQuadSwapDiagonal(ID)); put(subgroupQuadBroadcast(ID * 9, 2));
  put(subgroupAll(ID < 3)); put(subgroupAny(ID == 3)); put(subgroupAllEqual(sum)); put(gl_SubgroupLtMask.x);
  for (;;) if (subgroupBroadcastFirst(ID / 2) == ID / 2) { put(subgroupElect()); break; }
})",
};

// What glslang never writes: groups of decorations, a switch on 64 bits, variable pointers and unordered comparisons.
static const char ASSEMBLY[] = R"(
OpCapability Shader
OpCapability Int64
OpCapability VariablePointersStorageBuffer
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index
OpExecutionMode %main LocalSize 4 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %first SpecId 0
OpDecorate %words ArrayStride 4
OpDecorate %block Block
OpDecorate %to_word ArrayStride 4
OpMemberDecorate %block 0 Offset 0
OpDecorate %place DescriptorSet 0
OpDecorate %place Binding 2
%place = OpDecorationGroup
OpGroupDecorate %place %results
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%ulong = OpTypeInt 64 0
%float = OpTypeFloat 32
%uvec4 = OpTypeVector %uint 4
%words = OpTypeRuntimeArray %uint
%block = OpTypeStruct %words
%to_block = OpTypePointer StorageBuffer %block
%to_word = OpTypePointer StorageBuffer %uint
%to_input = OpTypePointer Input %uint
%signature = OpTypeFunction %void
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%three = OpConstant %uint 3
%row = OpConstant %uint 32
%two = OpConstant %float 2
%zeros = OpConstantNull %uvec4
%first = OpSpecConstant %uint 0
%second = OpSpecConstantOp %uint IAdd %first %one
%results = OpVariable %to_block StorageBuffer
%index = OpVariable %to_input Input
%main = OpFunction %void None %signature
%entry = OpLabel
%id = OpLoad %uint %index
%long = OpUConvert %ulong %id
%shifted = OpShiftLeftLogical %ulong %long %row
%real = OpConvertUToF %float %id
OpSelectionMerge %merge None
OpSwitch %shifted %merge 0x100000000 %signed 0x300000000 %compared
%signed = OpLabel
%negative = OpISub %uint %id %row
%modulus = OpSMod %uint %negative %three
OpBranch %merge
%compared = OpLabel
%is_less = OpFUnordLessThan %bool %two %real
%chosen = OpSelect %uint %is_less %row %three
OpBranch %merge
%merge = OpLabel
%value = OpPhi %uint %one %entry %modulus %signed %chosen %compared
%vector = OpVectorInsertDynamic %uvec4 %zeros %value %id
%component = OpVectorExtractDynamic %uint %vector %three
%start = OpIMul %uint %id %row
%here = OpIAdd %uint %start %first
%next = OpIAdd %uint %start %second
%to_here = OpAccessChain %to_word %results %zero %here
%to_next = OpAccessChain %to_word %results %zero %next
OpStore %to_here %value
OpStore %to_next %component
%is_early = OpULessThan %bool %id %three
%either = OpSelect %to_word %is_early %to_here %to_next
%beyond = OpPtrAccessChain %to_word %either %three
OpStore %beyond %row
OpReturn
OpFunctionEnd
)";

static const char AWKWARD_VERTEX[] = QUAD_CONSTANTS R"(
layout(location = 0) in vec2 corner;
layout(location = 0) out Block { vec2 uv; flat ivec2 steps[2]; layout(location = 5) mat2 turn; } block;
layout(location = 3, component = 1) out float levels[2];
layout(location = 3, component = 2) out vec2 pair;

void main() {
  block.uv = corner;
  for (int i = 0; i < int(rect.z) / 32; i++) {
    block.steps[i] = ivec2(3, 5) << i;
    levels[i] = 0.25 + 0.5 * i;
  }
  block.turn = mat2(0, 1, levels[0], 0);
  pair = block.uv.yx;
  gl_Position = vec4(corner * 2 - 1, 0, 1);
}
)";

static const char AWKWARD_FRAGMENT[] = R"(
layout(location = 0) in Block { vec2 uv; flat ivec2 steps[2]; layout(location = 5) mat2 turn; } block;
layout(location = 3, component = 1) in float levels[2];
layout(location = 3, component = 2) in vec2 pair;
layout(location = 0) out vec4 result;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  if (pixel.x % block.steps[pixel.y & 1][pixel.y / 32] == 0) discard;
  result = vec4(block.turn * pair, levels[pixel.x / 32], 1);
  result[pixel.y % 3] *= 0.5;
}
)";

enum { TRIAL_RUNS = 2 * COUNT(TRIALS) + 1, TRANSFERS_AT = RANDOM_BYTES + TRIAL_RUNS * TRIAL_BYTES };

static const char PLAIN[] = "glslangValidator --quiet --target-env vulkan1.2 -o shader.spv shader.comp";
static const char OPTIMISED[] = "glslangValidator --quiet --target-env vulkan1.1 -o plain.spv shader.comp"
                                " && spirv-opt -O -o shader.spv plain.spv";
static const char ASSEMBLED[] = "spirv-as --target-env vulkan1.1 -o shader.spv shader.comp";

static VkPipeline programs[RANDOM_SHADERS + TRIAL_RUNS], awkward;
static Buffer results, constants;
static VkImage cells, source, target;
static VkQueryPool queries;

static void extend_device(DeviceRequest *request) {
  request->features.shaderFloat64 = request->features.shaderInt64 = request->features.shaderInt16 = true;
  request->features.occlusionQueryPrecise = true;
  ((VkPhysicalDeviceVulkan11Features *)request->features_1_2->pNext)->variablePointersStorageBuffer = true;
  request->features_1_2->shaderFloat16 = request->features_1_2->shaderInt8 = true;
}

static VkPipeline program(const char *command, const char *prologue, const char *body, uint32_t first_byte) {
  FILE *file = fopen("shader.comp", "w");
  REQUIRE(file && fprintf(file, "%s%s%s", command == ASSEMBLED ? "" : "#version 460", prologue, body) > 0 && !fclose(file));
  REQUIRE(!system(command) && (file = fopen("shader.spv", "rb")));
  static uint32_t words[1 << 18];
  size_t size = fread(words, 1, sizeof words, file);
  fclose(file);
  VkShaderModule module;
  CHECK(vkCreateShaderModule(device, INFO(ShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, words), NULL, &module));
  const uint32_t values[] = {first_byte / 4, 4, 3, true};
  const VkSpecializationMapEntry entries[] = {{0, 0, 4}, {1, 4, 4}, {2, 8, 4}, {3, 12, 4}};
  VkPipeline made;
  CHECK(vkCreateComputePipelines(device, NULL, 1, INFO(ComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
      .stage = *INFO(PipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                     module, "main", &(VkSpecializationInfo){COUNT(entries), entries, sizeof values, values}),
      layout), NULL, &made));
  return made;
}

static void setup(void) {
  VkPipeline *next = programs;
  for (int i = 0; i < RANDOM_SHADERS; i++) *next++ = program(i % 2 ? OPTIMISED : PLAIN, "", random_compute(i), 0);
  for (int i = 0; i < TRIAL_RUNS - 1; i++) {
    *next++ = program(i % 2 ? OPTIMISED : PLAIN, TRIAL_PROLOGUE, TRIALS[i / 2], RANDOM_BYTES + i * TRIAL_BYTES);
  }
  *next = program(ASSEMBLED, "", ASSEMBLY, TRANSFERS_AT - TRIAL_BYTES);
  awkward = graphics_pipeline("Awkward", (Graphics){window_pass, AWKWARD_VERTEX, AWKWARD_FRAGMENT});

  static const char ZEROS[TRANSFERS_AT + TRANSFER_BYTES];
  float numbers[CONSTANT_WORDS];
  for (int i = 0; i < CONSTANT_WORDS; i++) numbers[i] = (i * 37 % 101 - 40) / 4.0;
  results = buffer("Results", VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, sizeof ZEROS, ZEROS);
  constants = buffer("Constants", VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT, sizeof numbers, numbers);
  describe_buffer(STORAGE, results);
  describe_buffer(UNIFORMS, constants);
  const VkImageUsageFlags copied = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  cells = image("Cells", VK_FORMAT_R32_UINT, 4, 1, VK_IMAGE_USAGE_STORAGE_BIT);
  source = image("Source", VK_FORMAT_R8G8B8A8_UNORM, 8, 1, copied);
  target = image("Target", VK_FORMAT_R8G8B8A8_UNORM, 16, 2, copied);
  describe(STORAGE_IMAGE, &(VkDescriptorImageInfo){NULL, view(cells, VK_FORMAT_R32_UINT, 0), LAYOUT(GENERAL)}, NULL);
  CHECK(vkCreateQueryPool(device, INFO(QueryPoolCreateInfo, QUERY_POOL_CREATE_INFO,
      .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = 2), NULL, &queries));
}

static void transfer(void) {
  const VkImageLayout general = LAYOUT(GENERAL);
  const VkImageSubresourceLayers large = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, small = {VK_IMAGE_ASPECT_COLOR_BIT, 1, 0, 1};
  transition(source, LAYOUT(UNDEFINED), general);
  transition(target, LAYOUT(UNDEFINED), general);
  vkCmdFillBuffer(cmd, results.handle, TRANSFERS_AT, VK_WHOLE_SIZE, 0x01020304);
  vkCmdCopyBufferToImage(cmd, constants.handle, source, general, 1, &(VkBufferImageCopy){12, 11, 0, large, {0}, {8, 8, 1}});
  vkCmdClearColorImage(cmd, target, general, &(VkClearColorValue){{1, 0, 1, 0}}, 1,
      &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 1, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS});
  full_barrier();
  vkCmdBlitImage(cmd, source, general, target, general, 1,
      &(VkImageBlit){large, {{1, 2, 0}, {4, 5, 1}}, small, {{7, 0, 0}, {1, 3, 1}}}, VK_FILTER_NEAREST);
  full_barrier();
  vkCmdCopyImage(cmd, source, general, target, general, 1, &(VkImageCopy){large, {3, 1}, small, {2, 4}, {5, 3, 1}});
  full_barrier();
  vkCmdCopyImageToBuffer(cmd, target, general, results.handle, 1, &(VkBufferImageCopy){TRANSFERS_AT, 9, 0, small, {0}, {8, 8, 1}});
  vkCmdUpdateBuffer(cmd, results.handle, TRANSFERS_AT + 512, sizeof CORNERS, CORNERS);
  vkCmdCopyBuffer(cmd, constants.handle, results.handle, 1, &(VkBufferCopy){22, TRANSFERS_AT + 601, 13});
  vkCmdCopyQueryPoolResults(cmd, queries, 0, 1, results.handle, TRANSFERS_AT + 768, 0,
      VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
}

static void frame(void) {
  RECORD("Frame commands") {
    clear_window();
    transition(cells, LAYOUT(UNDEFINED), LAYOUT(GENERAL));
    for (int i = 0; i < COUNT(programs); i++) {
      bind(VK_PIPELINE_BIND_POINT_COMPUTE, programs[i]);
      vkCmdDispatch(cmd, 1, 1, 1);
      full_barrier();
    }
    vkCmdResetQueryPool(cmd, queries, 0, 2);
    WINDOW_PASS(INLINE) {
      vkCmdBeginQuery(cmd, queries, 0, VK_QUERY_CONTROL_PRECISE_BIT);
      draw_quad(awkward, (Quad){{0, 0, 64, 64}});
      vkCmdEndQuery(cmd, queries, 0);
    }
    transfer();
    finish_window();
  }
  submit_frame();
}
