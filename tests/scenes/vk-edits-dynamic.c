// vk-edits, with its depth, stencil, culling and scissor set by commands, and its descriptors pushed.
#define IS_DYNAMIC true
#include "vk-edits.c"
