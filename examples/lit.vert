#version 300 es

uniform mat4 model;
uniform mat4 viewProjection;

in vec3 position;
in vec3 normal;
in vec2 uv;

out vec3 worldPosition;
out vec3 worldNormal;
out vec2 surfaceUv;

void main() {
    vec4 world = model * vec4(position, 1.0);
    worldPosition = world.xyz;
    worldNormal = mat3(model) * normal;
    surfaceUv = uv;
    gl_Position = viewProjection * world;
}
