package conformance

import (
	"slices"
	"sync"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/internal/support/fault"
	"github.com/starling-go/starling/runtime"
)

// peekArgs is for a task that leaves in its Out whatever that and its scratch held, and then stains the scratch.
type peekArgs struct {
	Spare data.Scratch[uint32]
	Out   data.Out[uint32]
}

var peekSources = sources{
	openCL: `kernel void peek(global uint *spare, global uint *out) {
		size_t i = get_global_id(0);
		out[i] |= spare[i];
		spare[i] = 0x5a5a5a5a;
	}`,
	cxx: `__global__ void peek(unsigned *spare, unsigned *out) {
		size_t i = blockIdx.x * blockDim.x + threadIdx.x;
		out[i] |= spare[i];
		spare[i] = 0x5a5a5a5a;
	}`,
}

func peek(spare, out []uint32) {
	for i := range out {
		out[i] |= spare[i]
		spare[i] = 0x5a5a5a5a
	}
}

func (a peekArgs) run() { peek(a.Spare.Slice(), a.Out.Slice()) }

func fakePeek(d *fakedevice.Driver) *codelet.Codelet[peekArgs] {
	body := func(n int, a [][]byte) { peek(words(a[0], n), words(a[1], n)) }
	return codelet.New("peek", hosted(peekArgs.run), fakedevice.Kernel[peekArgs](d, "peek", body))
}

// scratches has one for each length. All groups share it, and so its memory on the host.
var scratches sync.Map

func sharedScratch(n int) data.Scratch[uint32] {
	scratch, _ := scratches.LoadOrStore(n, data.NewScratch[uint32](n))
	return scratch.(data.Scratch[uint32])
}

// stranger is a group of one task, which runs beside a script. It has left nothing anywhere, so it must see only zeros.
type stranger struct {
	group *runtime.Group
	place string
	seen  []uint32
}

// admitStranger sends one, after some of the steps, to the place and the size of block that the step has used.
func (a *actor) admitStranger(s step) {
	if a.ctx == nil || s.K%8 != 7 {
		return
	}
	n := 1
	for _, side := range a.sizes[s.Size%len(a.sizes)] {
		n *= side
	}
	visitor := stranger{a.rt.Group(a.ctx), a.places[s.Place%len(a.places)], make([]uint32, n)}
	runtime.Submit(visitor.group, a.peek, peekArgs{sharedScratch(n), data.Wrap(visitor.seen).Out()}, runtime.On(visitor.place))
	a.strangers = append(a.strangers, visitor)
}

// isLeftover allows for the poison of checking mode.
func isLeftover(word uint32) bool { return word != 0 && word != fault.Poison*0x01010101 }

func (a *actor) checkStrangers() {
	for _, visitor := range a.strangers {
		err := visitor.group.Wait()
		a.expect(err == nil || a.faulted.Load() || a.ctx.Err() != nil, "a stranger on %q failed: %w", visitor.place, err)
		a.expect(!slices.ContainsFunc(visitor.seen, isLeftover), "a stranger on %q saw another group's leftovers: %x", visitor.place, visitor.seen)
	}
}
