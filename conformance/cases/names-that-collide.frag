#version 300 es
// An author may use HLSL's words, its intrinsics' names and the names of our helpers.
precision highp float;
precision highp int;
uniform float onef;
out vec4 color;

struct float3 { float half_; float register; int t0; };
float lerp(float a) { return a + 1.0; }
float frac(float a) { return a * 2.0; }
float get_float4(float a) { return a * 3.0; }
float saturate = 4.0, DIRECT3D = 1.0;
void main() {
    int one = int(onef);
    float3 cbuffer = float3(onef, 2.0, 3);
    float mul = lerp(onef), t0 = frac(onef), rsqrt = get_float4(onef);
    vec4 float4 = vec4(mul, t0, rsqrt, saturate);
    vec2 Pass = mat2(mul) * vec2(inversesqrt(saturate), fract(t0 + 0.25));
    bool ok = distance(Pass, vec2(1.0, 0.5)) < 0.001 && float4[one + 1] == 3.0;
    {
        float3 cbuffer = float3(cbuffer.register, mix(0.0, t0, 0.5), one++);
        float mul = mul + cbuffer.half_;
        ok = ok && mul == 4.0 && cbuffer.register == 1.0;
    }
    ok = ok && cbuffer.t0 == 3 && one == 2 && DIRECT3D == onef;
    color = vec4(!ok, ok, 0.0, 1.0);
}
