#include "frame.hlsli"

Texture2D atlas : register(t0);
SamplerState atlas_sampler : register(s0);

struct Varyings {
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
};

Varyings sprite_vs(float2 position : POSITION, float2 uv : TEXCOORD0) {
    Varyings output = {mul(view_projection, float4(position, 0, 1)), uv};
    return output;
}

float4 sprite_ps(Varyings input) : SV_Target {
    return atlas.Sample(atlas_sampler, input.uv) * tint;
}
