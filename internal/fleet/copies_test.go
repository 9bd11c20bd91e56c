package fleet

import (
	"reflect"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/access"
	"github.com/starling-go/starling/internal/box"
	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/cost"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/devmem"
	"github.com/starling-go/starling/internal/fakedevice"
	"github.com/starling-go/starling/internal/pipeline"
	"github.com/starling-go/starling/internal/spec"
	"github.com/starling-go/starling/internal/tally"
)

// firstMemory stands for the first device's, as far as writing to it takes.
type firstMemory struct{ coherence.Memory }

func (firstMemory) Index() int { return 1 }

func (firstMemory) Alloc(bytes int, _ uint64) (devmem.Block, error) {
	return devmem.Block{Mem: 1, Size: bytes}, nil
}

func TestADirectCopyCostsOneCrossing(t *testing.T) {
	const bytes = 1 << 20
	card, domain := fakedevice.WithMemory(bytes), new(coherence.Domain)
	driver := fakedevice.New(device.CUDA, fakedevice.Linked(card), fakedevice.Linked(card), card)
	f := New(Settings{
		Domain: domain, NewOwner: func(*Device) pipeline.Owner { return nil },
		Built: func(*tally.Book, string, string, bool, error, time.Duration) {},
	})
	defer f.Close()
	devices, err := f.discover(spec.Open(codelet.New("idle", fakedevice.Kernel[struct{}](driver, "idle", nil))).Kernels[0].Backend)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range devices {
		if _, err := f.open(d); err != nil {
			t.Fatal(err)
		}
	}

	var (
		written coherence.Root
		writer  coherence.Claim
	)
	written.Init(domain, reflect.TypeFor[byte](), box.Packed([3]int{1, 1, bytes}), nil)
	uses := []coherence.Use{{Buffer: &written.Buffer, Mode: access.Read | access.Write}}
	if reserved, err := coherence.NewStore(domain, firstMemory{}, bytes).Reserve(&writer, uses, nil); !reserved {
		t.Fatalf("there is no room: %v", err)
	}
	writer.Enqueued(0)

	for to, crossings := range map[*Device]int{nil: 1, devices[0]: 0, devices[1]: 1, devices[2]: 2} {
		target := &Target{Device: to}
		if got := f.copyTime(uses, target).expected; int(got) != crossings*int(cost.TypicalCopy(bytes)) {
			t.Errorf("the copies to %s take %v, want %d of %v", target.Name(), got, crossings, cost.TypicalCopy(bytes))
		}
	}
}
