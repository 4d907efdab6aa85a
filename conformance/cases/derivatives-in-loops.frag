#version 300 es
// Derivatives stay real in loops that all pixels leave together, however they are left.
precision highp float;
precision highp int;
uniform float onef;
out vec4 color;

float slope(float value) { return dFdx(value); }
float first_slope(int passes) {
    for (int i = 0; ; i++) {
        if (i == passes) return slope(gl_FragCoord.x * float(i));
    }
}
void main() {
    int one = int(onef);
    float sum = 0.0;
    for (int i = 0; i < 1000; i++) {
        if (i == one) continue;
        if (i > one + 2) break;
        sum += dFdx(gl_FragCoord.x * float(i + 1));
    }
    bool ok = abs(sum - 8.0) < 0.01;
    int n = one + 1;
    while (n-- > 0) sum += dFdy(gl_FragCoord.y * float(n + 1));
    ok = ok && abs(sum - 11.0) < 0.01 && abs(first_slope(one + 2) - 3.0) < 0.01;
    color = vec4(!ok, ok, 0.0, 1.0);
}
