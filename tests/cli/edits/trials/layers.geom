#version 450
layout(triangles, invocations = 2) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in vec2 places[];
layout(location = 0) flat out ivec2 place;
layout(push_constant) uniform Pushed { layout(offset = 64) dvec2 scales[2]; };

void main() {
    for (int corner = 0; corner < gl_in.length(); corner++) {
        gl_Position = gl_in[corner].gl_Position;
        gl_Layer = gl_InvocationID;
        gl_PrimitiveID = gl_PrimitiveIDIn;
        place = ivec2(places[corner] * scales[gl_InvocationID]);
        EmitVertex();
    }
    EndPrimitive();
}
