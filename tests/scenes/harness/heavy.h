// The fragment shader of the heavy scenes: flat colour, after a loop that no compiler can drop.
#pragma once

static const char HEAVY_FRAGMENT[] = R"(
layout(location = 0) out vec4 result;

void main() {
  float x = gl_FragCoord.x;
  for (int i = 0; i < 500; i++) x = sin(x) + gl_FragCoord.y;
  result = vec4(1.0, 1.0, step(1000.0, x), 1.0);
}
)";
