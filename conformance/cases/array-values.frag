#version 300 es
// Arrays are values: assignments chain and compare, and each side runs once.
precision highp float;
precision highp int;
uniform float onef;
out vec4 color;

int[2] flip(int a[2]) { return int[2](a[1], a[0]); }
void main() {
    int one = int(onef);
    int a[2];
    int b[2] = int[2](one, 2);
    int c[2] = int[2](3, 4);
    bool ok = (a = b) != (a = c) && a == c;
    a = b = flip(b);
    ok = ok && a == int[2](2, 1) && b == a;
    a = flip(flip(flip(a)));
    ok = ok && a[0] == 1 && float[2](onef, 5.0)[one] == 5.0;
    ok = ok && (c = flip(c))[one] == 3 && c.length() == 2;
    color = vec4(!ok, ok, 0.0, 1.0);
}
