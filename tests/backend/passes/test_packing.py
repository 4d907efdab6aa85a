"""Narrow instructions share one, by sharing their registers; and what must keep them apart."""

import pytest

from tests.backend.listing import instructions, opcodes, temporaries
from tests.backend.passes.harness import check_pass, check_unchanged, pixel_shader
from tests.backend.sm2 import harness as d3d9


def test_what_waits_for_the_first_root_moves_after_both():
    check_pass(
        "packing",
        pixel_shader("return sqrt(dot(a, a)) * n.x / sqrt(dot(b, b));"),
        before="""
            %0 = dot (A0.x A0.y A0.z A0.w), (A0.x A0.y A0.z A0.w)
            %1 = sqrt %0
            %2 = to_float int N0.x
            %3 = * %2, %1
            %4 = dot (B0.x B0.y B0.z B0.w), (B0.x B0.y B0.z B0.w)
            %5 = sqrt %4
            %6 = / %3, %5
        """,
        after="""
            %0 = dot (A0.x A0.y A0.z A0.w), (A0.x A0.y A0.z A0.w)
            %1 = to_float int N0.x
            %2 = dot (B0.x B0.y B0.z B0.w), (B0.x B0.y B0.z B0.w)
            (%3 %4) = sqrt (%0 %2)
            %5 = * %1, %3
            %6 = / %5, %4
        """,
    )


def test_a_root_that_depends_on_another_stays_apart():
    check_unchanged(
        "packing",
        pixel_shader("return 1 / sqrt(exp2(sqrt(dot(a, a))));"),
        """
            %0 = dot (A0.x A0.y A0.z A0.w), (A0.x A0.y A0.z A0.w)
            %1 = sqrt %0
            %2 = exp2 %1
            %3 = sqrt %2
            %4 = / 1, %3
        """,
    )


def test_a_store_is_not_moved_to_make_way():
    body = "memory[0] = sqrt(dot(a, a)); return exp2(sqrt(dot(b, b)));"
    found = opcodes(body, "RWStructuredBuffer<float> memory : register(u1);")
    assert found == "dp4 sqrt store_structured dp4 sqrt exp"


@pytest.mark.parametrize(
    ("result", "code"),
    [
        ("a.xyxy + float4(1, 0, 0, 1)", "add o0.xyzw, v0.xyxy, l(1, 0, 0, 1)"),
        ("float4(a.x * 2, -a.y, a.zw)", "mul o0.xyzw, v0.xyzw, l(2, -1, 1, 1)"),
        ("float4(a.x * 2, a.y + 3, a.zw)", "mad o0.xyzw, v0.xyzw, l(2, 1, 1, 1), l(0, 3, 0, 0)"),
    ],
)
def test_sums_products_and_moves_are_forms_of_one_instruction(result, code):
    assert instructions(f"return {result};") == [code]


def test_an_exact_shader_keeps_each_form():
    assert opcodes("return float4(a.x * 2, a.y + 3, a.zw);", ieee_strict=True) == "mul add mov"


def test_packed_bits_go_through_no_float_arithmetic():
    body = "memory.Store2(0, asuint(float2(a.x * 2, a.y))); return 0;"
    assert opcodes(body, "RWByteAddressBuffer memory : register(u1);") == "mul mov store_raw mov"


def test_an_instruction_that_was_split_rejoins_where_its_operands_take_turns_in_a_register():
    body = "float4 c = images[0].Sample(filter, a.xy); c.xyz *= u.x; return c * b;"
    assert opcodes(body) == "sample_indexable mul mul"


def _direct3d9(profile, result):
    source = (
        f"float4 main(float4 a : TEXCOORD) : SV_{'Position' if 'vs' in profile else 'Target'} {{ {result} }}"
    )
    return [line.split()[0] for line in d3d9.instructions(d3d9.build(source, profile))]


def test_direct3d9_takes_a_constant_lane_as_a_product_with_zero():
    assert _direct3d9("vs_2_0", "return float4(a.xyz, 1);") == ["mad"]


def test_what_may_be_infinite_is_not_multiplied_by_zero():
    assert _direct3d9("ps_3_0", "return float4(a.xyz / a.w * 2, 1);") == ["rcp", "mul", "mul", "mov"]


def test_what_does_not_wait_for_the_first_root_still_stays_beside_its_readers():
    body = """float3 n = normalize(a.xyz), sum = 0;
        [unroll] for (int i = 0; i < 8; i++) sum = sum * n + k[i] * (i + 0.5) * n.yzx;
        return float4(sum + normalize(k[0] - b.xyz), 1);"""
    assert opcodes(body, "float3 k[8];").count("rsq") == 1
    assert temporaries(body, "float3 k[8];") <= 4
