#version 300 es
// Variables and outputs that are read before they are written hold zero.
precision highp float;
precision highp int;
uniform float onef;
out vec4 color;

struct Record { vec3 place; int counts[3]; bool seen; };
Record kept;
void forget(out vec2 result, int one) { if (one == 0) result = vec2(1.0); }
void main() {
    int one = int(onef);
    Record local;
    mat3 m;
    bool ok = local == kept && local.counts[one] == 0 && m[one] == vec3(0.0) && !kept.seen;
    for (int i = 0; i <= one; i++) {
        int fresh;
        ok = ok && fresh == 0;
        fresh = 5;
    }
    vec2 v = vec2(7.0);
    forget(v, one);
    ok = ok && v == vec2(0.0);
    color = vec4(!ok, ok, 0.0, 1.0);
}
