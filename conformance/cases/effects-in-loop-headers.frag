#version 300 es
// A loop's test and step run once for each pass, with their lazy operands and array values.
precision highp float;
precision highp int;
uniform float onef;
out vec4 color;

int calls = 0;
int[2] bounds() { calls++; return int[2](0, 3); }
bool note() { calls += 100; return true; }
void main() {
    int one = int(onef);
    int sum = 0;
    for (int i = one - 1, j = 10; i < bounds()[one]; i++, j = i > 1 && note() ? 20 : 30) {
        if (i == 1) continue;
        sum += j;
    }
    bool ok = sum == 30 && calls == 204;
    calls = 0;
    if (one == 0) sum = 1;
    else if (one == 1) sum = 2;
    else if (bounds()[0] == 0) sum = 3;
    ok = ok && sum == 2 && calls == 0;
    color = vec4(!ok, ok, 0.0, 1.0);
}
