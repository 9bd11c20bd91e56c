package engine

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/starling-go/starling/internal/abi"
	"github.com/starling-go/starling/internal/access"
	"github.com/starling-go/starling/internal/box"
	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/fleet"
	"github.com/starling-go/starling/internal/graph"
	"github.com/starling-go/starling/internal/spec"
)

// chore is an operation on data that nobody waits for, and that needs no kernel.
// It runs on the open device that its call's selector names. With no selector it
// runs where its first argument is, and failing either, on the host.
type chore struct {
	// onDevice gets a block for each use, and writes the whole of any Out. It is nil if there can be none.
	onHost   func(*graph.Task)
	onDevice func(device.Stream, []device.Mem) error
	// hint marks one that changes no contents, and so need not fail.
	hint bool
	// value is a Fill's.
	value []byte
}

type pair struct {
	From operand[access.In]
	To   operand[access.Out]
}

func defineChore[A any](name string) *spec.Codelet {
	// The executor calls the chore instead.
	never := func(context.Context, A) error { return errors.ErrUnsupported }
	return spec.Define(name, []spec.Impl[A]{spec.FuncImpl(never, false)}).Codelet()
}

var (
	fillCodelet     = defineChore[operation[access.Out]]("runtime.Fill")
	copyCodelet     = defineChore[pair]("runtime.Copy")
	prefetchCodelet = defineChore[operation[access.In]]("runtime.Prefetch")
	wontUseCodelet  = defineChore[operation[access.Turn]]("runtime.WontUse")

	// choicePending is for tasks that are placed by other means than a policy.
	choicePending = &fleet.Plan{Chooses: true, Offloads: true}
)

func (s *Submission) beginChore(g *Group, c *spec.Codelet, selector string, work *chore, handles ...*access.Handle) bool {
	args := s.begin(g, kind{c, selector, work})
	if args == nil {
		return false
	}
	for i, slot := range c.Signature.Slots(nil, args) {
		if slot.Ref.Handle = handles[i]; handles[i] == nil {
			s.refuse(errZeroHandle)
		} else if abi.PointerIn(handles[i].Elem) != nil {
			work.onDevice = nil
		}
	}
	return true
}

// BeginFill drafts a chore that sets every element to a value, which fill does on the host.
// Like the other chores it must be committed, if it returns true.
func (s *Submission) BeginFill(g *Group, h *access.Handle, selector string, value []byte, fill func(access.View)) bool {
	work := &chore{value: value, onHost: func(t *graph.Task) { fill(t.Uses[0].Buffer.View) }}
	if word, repeats := repeatedWord(value); repeats && h != nil && h.Bytes()%4 == 0 {
		work.onDevice = func(stream device.Stream, mems []device.Mem) error { return stream.Fill(mems[0], h.Bytes(), word) }
	}
	return s.beginChore(g, fillCodelet, selector, work, h)
}

// repeatedWord reports whether copies of a value are copies of four bytes, which is what every driver can fill with.
func repeatedWord(value []byte) (uint32, bool) {
	if len(value) == 0 {
		return 0, false
	}
	var word [4]byte
	for i := range len(word) * len(value) {
		if next := value[i%len(value)]; i < len(word) {
			word[i] = next
		} else if next != word[i%len(word)] {
			return 0, false
		}
	}
	return binary.NativeEndian.Uint32(word[:]), true
}

// BeginCopy drafts a chore that copies elements in order, which copyElements does on the host.
func (s *Submission) BeginCopy(g *Group, dst, src *access.Handle, selector string, copyElements func(dst, src access.View)) bool {
	work := &chore{
		onHost: func(t *graph.Task) { copyElements(t.Uses[1].Buffer.View, t.Uses[0].Buffer.View) },
		onDevice: func(stream device.Stream, mems []device.Mem) error {
			if all := box.Packed([3]int{1, 1, src.Bytes()}); mems[0] != mems[1] {
				return stream.Copy(device.Place{Mem: mems[1], Layout: all}, device.Place{Mem: mems[0], Layout: all})
			}
			return nil
		},
	}
	begun := s.beginChore(g, copyCodelet, selector, work, src, dst)
	if begun && s.err == nil && src.Err == nil && dst.Err == nil && dst.Len != src.Len {
		s.refuse(fmt.Errorf("data %v has %d elements, but %v has %d", dst, dst.Len, src, src.Len))
	}
	return begun
}

// BeginPrefetch drafts a chore that only reads, so that its input is brought to it.
func (s *Submission) BeginPrefetch(g *Group, h *access.Handle, selector string) bool {
	work := &chore{hint: true, onHost: func(*graph.Task) {}, onDevice: func(device.Stream, []device.Mem) error { return nil }}
	if selector == "" {
		selector = device.CPU
	}
	return s.beginChore(g, prefetchCodelet, selector, work, h)
}

// BeginWontUse drafts a chore that evicts data from every device.
func (s *Submission) BeginWontUse(g *Group, h *access.Handle) bool {
	evict := func(t *graph.Task) { t.Uses[0].Buffer.Evict(&callOf(t).round.group.book) }
	return s.beginChore(g, wontUseCodelet, "", &chore{hint: true, onHost: evict}, h)
}

// placeChore is place for a chore.
func (rt *Runtime) placeChore(t *graph.Task, from *fleet.Device) bool {
	c, r, first := callOf(t), routeOf(t), t.Uses[0].Buffer
	var d *fleet.Device
	if c.chore.onDevice != nil && first.Bytes > 0 && r.err == nil && r.refusal == nil && !c.doomed(t) {
		d = rt.fleet.Opened(func(d *fleet.Device) bool {
			return int64(len(t.Uses))*int64(first.Bytes) <= d.Info.MaxAlloc && (d.Named(c.selector) || c.selector == "" && first.CurrentIn(d.Index))
		})
	}
	if d == nil {
		return t.Relink(coherence.Host)
	}
	if t.Relink(d.Index) {
		r.job.Task, r.job.Chore, r.job.Book, r.job.Brief, r.job.Replay = t, c.chore.onDevice, r.Book, true, r.replay
		r.job.Traced, r.job.Tenant = rt.observer.times(), c.round.group.id
		d.Submit(&r.job, from)
	}
	return false
}
