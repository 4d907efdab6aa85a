#version 300 es
// FXC gets each of these switches wrong when it is given one, and does not say so.
precision highp float;
uniform float onef;
out vec4 color;

struct Marks { int count; bool is_set; };
Marks marks = Marks(7, false);
int cells[2] = int[2](1, 2);

void main() {
    int one = int(onef), only_default = 0, sum = 0;
    switch (one) { default: only_default = 5; }
    switch (one & 3) { case 2: marks.is_set = true; }
    switch (one + 2) {
    case 0: break;
    case 3: cells[one & 1] ^= 1; break;
    default: break;
    }
    for (int i = 0; i < 12 * one; i++) {
        switch (i) {
        case 0: sum += 1; break;   case 1: sum += 2; break;    case 2: sum += 4; break;
        case 3: sum += 8; break;   default: sum += 4096; break; case 5: sum += 32; break;
        case 6: sum += 64; break;  case 7: sum += 128; break;  case 8: sum += 256; break;
        case 9: sum += 512; break; case 10: if (one > 0) break; sum = 0;
        }
    }
    bool is_right = only_default == 5 && !marks.is_set && cells[1] == 3 && sum == 1007 + 8192;
    color = is_right ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
