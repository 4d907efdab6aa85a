#version 300 es
// A case falls into the next wherever `default` stands, even when it changes the selector.
precision highp float;
precision highp int;
uniform float onef;
out vec4 color;

int walk(int n) {
    int trace = 0;
    switch (n) {
    case 4: trace = trace * 10 + 1; n = 7;
    default: trace = trace * 10 + 2;
    case 5:
    case 6: trace = trace * 10 + 3; if (n == 6) break;
    case 7: trace = trace * 10 + 4; break;
    case 8: if (trace == 0) { return -1; }
    case 9: trace = 9;
    }
    return trace;
}
void main() {
    int one = int(onef);
    bool ok = walk(one + 3) == 1234 && walk(one) == 234 && walk(one + 4) == 34 && walk(one + 5) == 3;
    ok = ok && walk(one + 6) == 4 && walk(one + 7) == -1 && walk(one + 8) == 9;
    color = vec4(!ok, ok, 0.0, 1.0);
}
