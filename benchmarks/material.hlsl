// A forward-lit material. LIGHTS, TAPS, FOG and FEATURES (a bit mask) choose the variant.

struct Light { float4 position; float4 color; float4 direction; };

cbuffer Scene { Light lights[5]; float4x4 to_shadow; float4 eye, fog, ambient, emissive; };
Texture2D albedo_map, normal_map, surface_map, shadow_map;
TextureCube sky_map;
SamplerState smooth;
SamplerComparisonState nearer;

float shadow(float3 position) {
    float4 place = mul(to_shadow, float4(position, 1));
    place.xyz /= place.w;
    float sum = 0;
    for (int tap = 0; tap < TAPS; tap++) {
        float2 offset = float2(cos(tap * 2.4), sin(tap * 2.4)) * sqrt(tap + 0.5) / 1024;
        sum += shadow_map.SampleCmpLevelZero(nearer, place.xy + offset, place.z);
    }
    return sum / TAPS;
}

float3 reflectance(float3 n, float3 v, float3 l, float3 albedo, float roughness, float metal) {
    float3 h = normalize(v + l);
    float nl = saturate(dot(n, l)), nv = saturate(dot(n, v)), nh = saturate(dot(n, h));
    float a2 = pow(roughness, 4);
    float spread = nh * nh * (a2 - 1) + 1;
    float visibility = 0.5 / max(nl * sqrt(nv * nv * (1 - a2) + a2) + nv * sqrt(nl * nl * (1 - a2) + a2), 1e-5);
    float3 fresnel = lerp(lerp(0.04, albedo, metal), 1, pow(1 - saturate(dot(v, h)), 5));
    return nl * (albedo * (1 - metal) + fresnel * visibility * a2 / (spread * spread));
}

float4 main(float3 position : POSITION, float3 normal : NORMAL, float4 tangent : TANGENT, float2 uv : TEXCOORD)
    : SV_Target {
    float4 albedo = albedo_map.Sample(smooth, uv);
    float3 n = normalize(normal), v = normalize(eye.xyz - position);
    float2 surface = float2(0.5, 0);
#if FEATURES & 1
    clip(albedo.a - 0.5);
#endif
#if FEATURES & 2
    float3x3 frame = float3x3(tangent.xyz, cross(n, tangent.xyz) * tangent.w, n);
    n = normalize(mul(normal_map.Sample(smooth, uv).xyz * 2 - 1, frame));
#endif
#if FEATURES & 4
    surface = surface_map.Sample(smooth, uv).gb;
#endif
    float3 color = ambient.rgb * albedo.rgb;
    for (int i = 0; i < LIGHTS; i++) {
        float3 to_light = lights[i].position.xyz - position;
        float3 l = normalize(to_light);
        float strength = smoothstep(lights[i].direction.w, 1, dot(-l, lights[i].direction.xyz));
        strength *= i == 0 ? shadow(position) : 1 / dot(to_light, to_light);
        color += strength * lights[i].color.rgb * reflectance(n, v, l, albedo.rgb, surface.x, surface.y);
    }
#if FEATURES & 8
    color += sky_map.SampleLevel(smooth, reflect(-v, n), 8 * surface.x).rgb * surface.y;
#endif
#if FEATURES & 16
    color += emissive.rgb;
#endif
#if FEATURES & 32
    color = pow(color / (1 + color), 1 / 2.2);
#endif
#if FOG
    color = lerp(fog.rgb, color, exp(-pow(fog.w * distance(eye.xyz, position), FOG)));
#endif
    return float4(color, albedo.a);
}
