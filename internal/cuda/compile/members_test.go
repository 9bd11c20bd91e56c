package compile_test

import (
	"slices"
	"testing"

	"github.com/starling-go/starling/internal/kernel/abi"
)

func TestMembersAreNamed(t *testing.T) {
	const text = "struct Size { int h, w; }; struct Box { float depth; Size sides[2]; }; __global__ void k(Box b, int *y) { *y = b.sides[0].w; }"
	want := []abi.Member{{Path: "depth"}, {Path: "sides", Offset: 4}, {Path: "sides[0].h", Offset: 4}, {Path: "sides[0].w", Offset: 8}}
	if got := kernel(t, build(t, cxx, text, hopper), "k").Params[0].Type.Members; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
