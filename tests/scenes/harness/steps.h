// The quads that gl-steps and vk-steps draw, in order. The last lies behind the others.
#pragma once
#include "common.h"

#define MAGENTA RGB(255, 0, 255)

static const struct { const char *name; Quad quad; } STEPS[] = {
    {"Far", {{0, 0, 32, 32}, RED, 0.75}},
    {"Middle", {{0, 0, 16, 16}, BLUE, 0.5}},
    {"Near", {{0, 0, 8, 8}, YELLOW, 0.25}},
    {"Behind", {{0, 0, 48, 48}, WHITE, 0.875}},
};
