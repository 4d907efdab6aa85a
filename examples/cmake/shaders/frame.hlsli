#pragma once

cbuffer Frame : register(b0) {
    float4x4 view_projection;
    float4 tint;
};
