#version 450
#extension GL_EXT_buffer_reference : require
// Adds each node's value to the next one's, and then writes through the last node's pointer, which is stray.

layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint value; };
layout(push_constant) uniform Start { Node first; };

void main() {
  Node node = first;
  for (int step = 0; step < 2; step++, node = node.next) atomicAdd(node.next.value, node.value);
  node.next.value = 1000;
}
