#version 300 es
// An operand keeps the value that it had in its turn, in calls, constructors and operators.
precision highp float;
precision highp int;
uniform float onef;
out vec4 color;

struct Pair { int first; int second; };
int shared_value = 0;
int bump() { return ++shared_value; }
int join(int a, int b) { return a * 10 + b; }
int overwrite(int copy) { shared_value = 9; return copy; }
void swap_through(inout int a, inout int b) { int held = a; a = b; b = held + shared_value; }
void main() {
    int one = int(onef);
    shared_value = one;
    bool ok = join(shared_value, bump()) == 12;
    ok = ok && ivec3(shared_value, bump(), shared_value) == ivec3(2, 3, 3);
    ok = ok && Pair(bump(), bump()) == Pair(4, 5);
    ok = ok && int[2](shared_value--, shared_value)[one] == 4;
    ok = ok && overwrite(shared_value) == 4;
    int n = one;
    ok = ok && join(n, n = 5) == 15 && join(n += 1, n *= 2) == 72;
    swap_through(shared_value, n);
    ok = ok && shared_value == 12 && n == 18;
    ivec3 v = ivec3(0);
    n = one - 1;
    v[n++] += 7;
    ok = ok && v == ivec3(7, 0, 0) && n == 1;
    color = vec4(!ok, ok, 0.0, 1.0);
}
