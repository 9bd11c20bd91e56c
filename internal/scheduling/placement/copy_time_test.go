package placement

import (
	"reflect"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/memory/pool"
	"github.com/starling-go/starling/internal/scheduling/cost"
	"github.com/starling-go/starling/internal/scheduling/devices"
	"github.com/starling-go/starling/internal/suites/fakedevice"
)

// idleExecutor is for a device that gets no job.
type idleExecutor struct{ runner.Executor }

func (idleExecutor) Idle() {}

// firstMemory stands for the first device's, as far as writing to it takes.
type firstMemory struct{ coherence.Memory }

func (firstMemory) Index() int { return 1 }

func (firstMemory) Alloc(bytes int, _ uint64) (pool.Block, error) {
	return pool.Block{Mem: 1, Size: bytes}, nil
}

func TestADirectCopyCostsOneCrossing(t *testing.T) {
	const bytes = 1 << 20
	card, domain := fakedevice.WithMemory(bytes), new(coherence.Domain)
	driver := fakedevice.New(device.CUDA, fakedevice.Linked(card), fakedevice.Linked(card), card)
	set := devices.NewSet(devices.Settings{
		Domain: domain, NewExecutor: func(*devices.Device) runner.Executor { return idleExecutor{} }, Loaded: func(string, time.Duration) {},
	})
	defer set.Close()
	f := New(Settings{Devices: set})
	cards, err := set.Discover(spec.Open(codelet.New("idle", fakedevice.Kernel[struct{}](driver, "idle", nil))).Kernels[0].Backend)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range cards {
		if _, err := set.Open(d); err != nil {
			t.Fatal(err)
		}
	}

	var (
		written coherence.Root
		writer  coherence.Claim
	)
	written.Init(domain, reflect.TypeFor[byte](), box.Packed([3]int{1, 1, bytes}), nil)
	uses := []coherence.Use{{Buffer: &written.Buffer, Mode: access.Read | access.Write}}
	if reserved, err := coherence.NewStore(domain, firstMemory{}, bytes, card).Reserve(&writer, uses, nil); !reserved {
		t.Fatalf("there is no room: %v", err)
	}
	writer.Enqueued(0)

	for to, crossings := range map[*devices.Device]int{nil: 1, cards[0]: 0, cards[1]: 1, cards[2]: 2} {
		target := &Target{Device: to}
		if got := f.copyTime(uses, target).expected; int(got) != crossings*int(cost.TypicalCopy(bytes)) {
			t.Errorf("the copies to %s take %v, want %d of %v", target.Name(), got, crossings, cost.TypicalCopy(bytes))
		}
	}
}
