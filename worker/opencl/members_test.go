package opencl

import (
	"reflect"
	"testing"

	"github.com/starling-go/starling/internal/kernel/abi"
)

func TestMembersThatChangedPlaces(t *testing.T) {
	type size struct{ W, H int32 }
	type boxes struct{ Sizes [2]size }
	const source = `
		typedef struct { int h; int w; } Swapped;
		struct Right { int w, h; };
		typedef struct { Swapped sizes[2]; } Nested;
		#define SIDES int w, h
		typedef struct { SIDES; } Hidden;
		kernel void k(Swapped a, struct Right b, global Nested *c, Hidden d) {}`
	inParallel(t, func(r *rig) {
		params := r.kernel(r.build(source), "k").Params()
		check := func(index int, given reflect.Type) error {
			_, err := abi.CheckOne(params[index], abi.Argument{Kind: params[index].Kind, Type: given}, false)
			return err
		}
		wantError(r, check(0, reflect.TypeFor[size]()), "member h gets W, and not H")
		r.ok(check(1, reflect.TypeFor[size]()))
		wantError(r, check(2, reflect.TypeFor[boxes]()), "member sizes[0].h gets Sizes[0].W")
		r.ok(check(3, reflect.TypeFor[size]()))
		wantError(r, check(3, reflect.TypeFor[[2]float32]()), "the kernel takes Hidden")
	})
}
