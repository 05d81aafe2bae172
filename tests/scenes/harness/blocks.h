// What gl-blocks and vk-blocks share.
#pragma once

static const char SHAPES[] = R"(
#define PAIR(type, name) type name##_a, name##_b
#if __VERSION__ >= 400 && !defined(GL_ES)
const int SIDES = 1 + 2;
#else
const int SIDES = 9;
#endif
struct Edge { vec2 from; float weights[2]; };
layout(std140, binding = 1) uniform Shapes {
  float first;
  vec3 after_padding;
  float in_the_gap;
  PAIR(vec2, pair);
  mat2x3 by_column;
  layout(row_major) mat2x3 by_row;
  Edge edges[SIDES];
  float grid[2][2];
  layout(offset = 400) vec4 last;
};)";

static const char *after_shapes(const char *body) {
  static char source[4096];
  snprintf(source, sizeof source, "%s%s", SHAPES, body);
  return source;
}

typedef struct { float words[192]; } Counting;

static Counting count_up(void) {
  Counting made;
  for (int i = 0; i < 192; i++) made.words[i] = i;
  return made;
}
