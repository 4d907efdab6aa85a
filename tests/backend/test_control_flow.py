"""Which branches and loops stay, and what moves out of them."""

from tests.backend.listing import instructions, opcodes

LOOK = """float4 look(int image, float4 at) {
    int slot = image;
    return images[slot].SampleLevel(filter, at.xy, 0);
}"""


def test_small_branch_becomes_a_select():
    assert opcodes("if (u.x > 0) a *= b; return a;") == "lt mul movc"


def test_branch_hint_is_obeyed():
    assert opcodes("[branch] if (u.x > 0) a *= b; return a;") == "lt if_nz mul else mov endif"


def test_branch_around_lookups_stays():
    assert "if_nz" in opcodes("if (u.x > 0) a = look(0, a) + look(1, b); return a;", LOOK)


def test_what_both_sides_compute_is_computed_before_them():
    body = "[branch] if (u.x > 0) return sqrt(a) * b; else return sqrt(a) + b;"
    assert opcodes(body) == "lt sqrt if_nz mul else add endif"


def test_work_is_not_hoisted_for_an_unrelated_branch():
    body = "[branch] if (u.x > 0) b *= sqrt(a); [branch] if (u.y > 0) b += sqrt(a); return b;"
    assert opcodes(body).count("if_nz sqrt") == 2


def test_short_counted_loop_is_unrolled():
    assert opcodes("for (int i = 0; i < 3; i++) a = sqrt(a); return a;") == "sqrt sqrt sqrt"


def test_long_loop_stays_and_copies_nothing_on_each_trip():
    body = "for (int i = 0; i < 100; i++) a = sqrt(a); return a;"
    assert "loop ige breakc_nz sqrt iadd endloop" in opcodes(body)


def test_loop_is_unrolled_for_a_texture_index_only_if_that_changes():
    assert "loop" in opcodes("for (int i = 0; i < 30; i++) a = look(1, a); return a;", LOOK)
    unrolled = instructions("for (int i = 0; i < 30; i++) a = look(i % 3, a); return a;", LOOK)
    assert [line.split(", ")[2][:2] for line in unrolled] == ["t0", "t1", "t2"] * 10


def test_values_that_swap_go_through_a_spare_register():
    body = "for (int i = 0; i < n.x; i++) { float4 t = a; a = b; b = t; } return a - b;"
    assert instructions(body)[-5:-2] == [
        "mov r3.xyzw, r2.xyzw",
        "mov r2.xyzw, r1.xyzw",
        "mov r1.xyzw, r3.xyzw",
    ]
