// What gl-changes and vk-changes share. Each is captured once for every value of $CHANGE.
#pragma once
#include "common.h"

static bool changed(const char *what) {
  const char *change = getenv("CHANGE");
  return change && !strcmp(change, what);
}

static Quad row_quad(int place) {
  if (changed("order") && place < 2) place = 1 - place;
  Colour colours[] = {RED, changed("uniform") ? YELLOW : GREEN, BLUE};
  return (Quad){{8 + 16 * place, 8, 8, 8}, colours[place]};
}

#define EXTRA_QUAD ((Quad){{16, 16, 8, 8}, WHITE})
#define TEXTURED_QUAD ((Quad){{8, 32, 16, 16}})
#define LAST_QUAD ((Quad){{40, 32, 16, 16}, RGB(128, 0, 0)})
#define TEXELS {{0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 0, 255}, {255, changed("texture") ? 0 : 255, 255, 255}}

// `declarations`, and a main function that samples `picture` at `uv`.
static const char *textured_fragment(const char *declarations) {
  static char source[1024];
  snprintf(source, sizeof source, "%s\nvoid main() {\n  vec4 texel = texture(picture, uv);\n  result = %s;\n}\n",
           declarations, changed("shader") ? "texel.bgra" : "texel");
  return source;
}
