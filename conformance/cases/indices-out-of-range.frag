#version 300 es
// An index out of range stays inside its own array, vector or matrix.
precision highp float;
precision highp int;
uniform float onef;
out vec4 color;

void main() {
    int one = int(onef);
    int before = one;
    int cells[3] = int[3](10, 20, 30);
    int after = one;
    ivec3 v = ivec3(1, 2, 3);
    mat2 m = mat2(1.0, 2.0, 3.0, 4.0);
    bool ok = cells[one * 1000] == 30 && cells[-one] == 10 && cells[uint(-one)] % 10 == 0;
    ok = ok && v[one + 5] == 3 && m[-one].y == 2.0;
    cells[one + 2] = 7;
    v[-one] = 9;
    ok = ok && cells == int[3](10, 20, 7) && v == ivec3(9, 2, 3) && before == 1 && after == 1;
    color = vec4(!ok, ok, 0.0, 1.0);
}
