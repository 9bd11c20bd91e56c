package ordinary

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

// tinyLength is the length of a chain's data, which one block covers.
const tinyLength = 256

// slow leaves a card nearly empty for some tens of microseconds.
var slow = kernel[axpyArgs]("slow", `KERNEL slow(float a, GLOBAL const float *x, GLOBAL float *y) {
	int i = ID_X;
	float v = y[i];
	for (int k = 0; k < 16384; k++) v = v * x[i] + 0 * a;
	y[i] = v + a;
}`, nil)

func tiny(t *trial, n []int) { t.chains(axpy, n[0], n[1], false) }

func narrow(t *trial, n []int) { t.chains(slow, n[0], n[1], false) }

func narrowReplayed(t *trial, n []int) { t.chains(slow, n[0], n[1], true) }

// chains deals the kernels out to independent chains in turn.
func (t *trial) chains(c *codelet.Codelet[axpyArgs], chains, kernels int, replay bool) {
	x, ys := filled(tinyLength, 1), make([]vector, chains)
	for i := range ys {
		ys[i] = filled(tinyLength, 0)
	}
	round := func(g *runtime.Group) {
		for i := range kernels {
			t.add(g, c, x, ys[i%chains])
		}
	}
	if replay {
		round = t.replayed(round)
	}
	t.timed(kernels, round)
	for i, y := range ys {
		t.expect(y, rounds*((kernels+chains-1-i)/chains))
	}
	free(t, x)
}

type mixArgs struct {
	By uint32
	X  data.In[uint32]
	Y  data.InOut[uint32]
}

// The mixers do not commute, so a chain's result shows their order.
var mixers = [...]struct {
	codelet *codelet.Codelet[mixArgs]
	onHost  func(by, x, y uint32) uint32
}{
	{mixer("mix0", "y[i] * 3 + x[i] + by"), func(by, x, y uint32) uint32 { return y*3 + x + by }},
	{mixer("mix1", "y[i] ^ (x[i] + by)"), func(by, x, y uint32) uint32 { return y ^ (x + by) }},
	{mixer("mix2", "(y[i] << 5 | y[i] >> 27) + (x[i] ^ by)"), func(by, x, y uint32) uint32 { return bits.RotateLeft32(y, 5) + (x ^ by) }},
	{mixer("mix3", "(y[i] - by) ^ x[i]"), func(by, x, y uint32) uint32 { return (y - by) ^ x }},
}

func mixer(name, result string) *codelet.Codelet[mixArgs] {
	const source = "KERNEL %s(unsigned by, GLOBAL const unsigned *x, GLOBAL unsigned *y) { size_t i = ID_X; y[i] = %s; }"
	return kernel[mixArgs](name, fmt.Sprintf(source, name, result), nil)
}

const mixInputs = 8

// A draw chooses the kernel, the input and the scalar of one link of a mixed chain.
type draw struct{ mixer, input, by uint32 }

// drawLink is a hash of the link's number, which the peers compute too.
func drawLink(link int) draw {
	const odd = 0x9E3779B97F4A7C15
	hash := uint64(link+1) * odd
	hash = (hash ^ hash>>32) * odd
	return draw{uint32(hash >> 62), uint32(hash>>59) % mixInputs, uint32(hash >> 24)}
}

// mixed is one chain of kernels and arguments in a random order, which starts again after each period.
// The order runs on from round to round, so with a long period nothing repeats.
func mixed(t *trial, n []int) {
	period, kernels := n[0], n[1]
	var xs [mixInputs]data.Handle[uint32]
	for k := range xs {
		values := make([]uint32, tinyLength)
		for i := range values {
			values[i] = uint32(k*tinyLength + i)
		}
		xs[k] = data.Clone(values)
	}
	want := make([]uint32, tinyLength)
	y, links := data.Clone(want), 0
	t.timed(kernels, func(g *runtime.Group) {
		for range kernels {
			d := drawLink(links % period)
			runtime.Submit(g, mixers[d.mixer].codelet, mixArgs{d.by, xs[d.input].In(), y.InOut()}, t.on)
			links++
		}
	})
	for link := range links {
		d := drawLink(link % period)
		for i := range want {
			want[i] = mixers[d.mixer].onHost(d.by, d.input*tinyLength+uint32(i), want[i])
		}
	}
	if !slices.Equal(take(t, y), want) {
		t.check(errors.New("the result differs from the serial loop's"))
	}
}
