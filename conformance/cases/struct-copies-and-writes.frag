#version 300 es
// Nested structs copy by value, compare by member, and take writes at run-time indices.
precision highp float;
precision highp int;
uniform float onef;
out vec4 color;

struct Leaf { vec2 uv; int tags[2]; };
struct Branch { Leaf leaves[2]; mat2 turn; bool is_open; };
struct Tree { float height; Branch branches[2]; };
Leaf leaf(float f) { return Leaf(vec2(f, -f), int[2](int(f), 0)); }
Branch branch(float f) { return Branch(Leaf[2](leaf(f), leaf(f + 1.0)), mat2(f), f > 1.5); }
void grow(inout Leaf target, int i) { target.tags[i] += 10; target.uv[i] = 0.5; }
void main() {
    int one = int(onef);
    Tree a = Tree(onef, Branch[2](branch(onef), branch(onef + 2.0)));
    Tree b = a;
    bool ok = a == b;
    b.branches[one].leaves[one - 1].tags[one] = 6;
    grow(b.branches[one - 1].leaves[one], one - 1);
    b.branches[one].turn[one][one - 1] = 8.0;
    ok = ok && a != b && a.branches[1] == branch(3.0);
    ok = ok && b.branches[1].leaves[0].tags == int[2](3, 6);
    ok = ok && b.branches[0].leaves[1] == Leaf(vec2(0.5, -2.0), int[2](12, 0));
    ok = ok && b.branches[1].turn == mat2(3.0, 0.0, 8.0, 3.0);
    b.branches[0] = b.branches[one];
    ok = ok && b.branches[0].is_open && b.branches[0].leaves[0].tags[1] == 6;
    color = vec4(!ok, ok, 0.0, 1.0);
}
