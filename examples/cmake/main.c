/* A Direct3D program would hand these arrays to CreateVertexShader and CreatePixelShader. */
#include <stdio.h>

typedef unsigned char BYTE; /* as in <windows.h> */

#include "sprite_ps.h"
#include "sprite_vs.h"

int main(void) {
    printf("sprite_vs: %.4s, %zu bytes\n", (const char *)g_sprite_vs, sizeof g_sprite_vs);
    printf("sprite_ps: %.4s, %zu bytes\n", (const char *)g_sprite_ps, sizeof g_sprite_ps);
    return 0;
}
