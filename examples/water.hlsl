float time;
float4 deep;
float4 fog;

float4 shade(float3 position : POSITION) : SV_Target {
    float height = 0;
    for (int wave = 1; wave <= WAVES; wave++) {
        height += sin(position.x * wave + time) / wave;
    }
    float4 color = deep + 0.1 * height;
#ifdef FOG
    color = lerp(color, fog, saturate(position.z));
#endif
    return color;
}
