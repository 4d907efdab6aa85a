#version 300 es
// `continue` leaves every switch around it, in each kind of loop, and still runs the step.
precision highp float;
precision highp int;
uniform float onef;
out vec4 color;

void main() {
    int one = int(onef);
    int trace = 0;
    for (int i = one - 1; i < 4; i++) {
        switch (i) {
        case 0:
            switch (one) {
            case 1: continue;
            default: trace += 1000;
            }
            trace += 2000;
            break;
        case 1:
            for (int j = 0; j < 2; j++) {
                switch (j) { case 0: continue; }
                trace += 1;
            }
        case 2:
            if (i == 2) continue;
            trace += 10;
        }
        trace += 100;
    }
    bool ok = trace == 211;
    int n = 0;
    trace = 0;
    do {
        switch (n) { default: if (n != one) continue; trace += 5; }
        trace++;
    } while (++n < 3);
    ok = ok && trace == 6 && n == 3;
    color = vec4(!ok, ok, 0.0, 1.0);
}
