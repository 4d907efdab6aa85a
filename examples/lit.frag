#version 300 es
precision highp float;

struct Light {
    vec3 position;
    vec3 color;
};

uniform Light lights[2];
uniform vec3 eye;
uniform sampler2D albedo;

in vec3 worldPosition;
in vec3 worldNormal;
in vec2 surfaceUv;

out vec4 color;

vec3 shade(Light light, vec3 base, vec3 n) {
    vec3 toLight = normalize(light.position - worldPosition);
    vec3 halfway = normalize(toLight + normalize(eye - worldPosition));
    float diffuse = max(dot(n, toLight), 0.0);
    float specular = pow(max(dot(n, halfway), 0.0), 32.0);
    return light.color * (base * diffuse + specular);
}

void main() {
    vec4 base = texture(albedo, surfaceUv);
    vec3 n = normalize(worldNormal);
    vec3 sum = 0.05 * base.rgb;
    for (int i = 0; i < lights.length(); i++) {
        sum += shade(lights[i], base.rgb, n);
    }
    color = vec4(sum, base.a);
}
