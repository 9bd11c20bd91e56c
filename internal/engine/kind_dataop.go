package engine

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/scheduling/devices"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// dataOp is a Fill, a Copy, a Prefetch or a WontUse: an operation that nobody waits for, and that needs no kernel.
// It runs on the open device that its selector names. With no selector it runs on the
// device that has its first operand. Failing either, it runs on the host.
type dataOp struct {
	onHost
	traits traits
	// runOnHost does the work on the CPU.
	runOnHost func(*graph.Task)
	// enqueue does it on a device, given the place of each operand, and writes the whole of any Out. It is nil if no device can.
	enqueue func(device.Stream, []device.Place) error
	// reshapes says that it copies between different shapes, so that a device needs both with no gaps.
	reshapes bool
	// value has the bytes of a Fill's value.
	value []byte
}

func (op *dataOp) describe() traits { return op.traits }

func (op *dataOp) bind(c *call) {
	c.plan = openPlan
	if c.selector != "" {
		c.err = devices.CheckName(c.selector)
	}
}

func (op *dataOp) place(t *graph.Task, by holder) bool {
	d := op.deviceFor(t)
	if d == nil {
		return leaveToHost(t)
	}
	if !t.Relink(d.Index) {
		return false
	}
	job := &routeOf(t).job
	job.Commands, job.Brief = op.enqueue, true
	job.Packed = op.reshapes
	sendToDevice(t, d, by)
	return false
}

// deviceFor returns the device that the task should run on, or nil for the host.
func (op *dataOp) deviceFor(t *graph.Task) *devices.Device {
	c, r := callOf(t), routeOf(t)
	first := t.Uses[0].Buffer
	if op.enqueue == nil || first.Bytes == 0 || r.err != nil || r.refusal != nil || c.willSkip(t) {
		return nil
	}
	for d := range c.round.group.rt.devices.Opened {
		fits := int64(len(t.Uses))*int64(first.Bytes) <= d.Info.MaxAlloc
		wanted := d.Named(c.selector) || c.selector == "" && first.CurrentIn(d.Index)
		if fits && wanted && d.Lost() == nil {
			return d
		}
	}
	return nil
}

func (op *dataOp) run(e *cpuExecutor, t *graph.Task) {
	if e.admit(t) && (op.traits.hint || e.takeData(t)) {
		e.runOwn(t, op.runOnHost)
	}
}

// step returns the submission of the operation on some data.
func (op *dataOp) step(selector string, handles ...*access.Handle) *Step {
	refs := make([]access.Ref, len(handles))
	s := &Step{kind: op, Selector: selector, Args: unsafe.Pointer(unsafe.SliceData(refs))}
	for i, h := range handles {
		refs[i].Handle = h
		if h == nil {
			s.Refuse(errZeroHandle)
		} else if abi.PointerIn(h.Elem) != nil {
			op.enqueue = nil
		}
	}
	return s
}

// FillStep returns a step that sets every element to a value, which fill does on the host.
func FillStep(h *access.Handle, selector string, value []byte, fill func(access.View)) *Step {
	op := &dataOp{traits: traits{name: "runtime.Fill", signature: writesOne}, value: value}
	op.runOnHost = func(t *graph.Task) { fill(t.Uses[0].Buffer.View) }
	if pattern := device.Pattern(value); pattern != nil {
		op.enqueue = func(stream device.Stream, places []device.Place) error {
			return device.Fill(stream, places[0], pattern)
		}
	}
	return op.step(selector, h)
}

// CopyStep returns a step that copies elements in order, which copyElements does on the host.
func CopyStep(dst, src *access.Handle, selector string, copyElements func(dst, src access.View)) *Step {
	op := &dataOp{traits: traits{name: "runtime.Copy", signature: copiesOne}}
	op.runOnHost = func(t *graph.Task) { copyElements(t.Uses[1].Buffer.View, t.Uses[0].Buffer.View) }
	op.enqueue = func(stream device.Stream, places []device.Place) error {
		from, to := places[0], places[1]
		if from.Mem == to.Mem && from.Offset == to.Offset {
			return nil
		}
		if op.reshapes {
			from, to = device.Run(from.Mem, from.Offset, from.Len()), device.Run(to.Mem, to.Offset, to.Len())
		}
		return stream.Copy(to, from)
	}
	s := op.step(selector, src, dst)
	if s.err == nil && src.Err == nil && dst.Err == nil && dst.Len != src.Len {
		s.Refuse(fmt.Errorf("data %v has %d elements, but %v has %d", dst, dst.Len, src, src.Len))
	}
	op.reshapes = s.err == nil && dst.Box.Size() != src.Box.Size()
	return s
}

// PrefetchStep returns a step that only reads, so that its input is brought to where it runs.
func PrefetchStep(h *access.Handle, selector string) *Step {
	op := &dataOp{traits: traits{name: "runtime.Prefetch", signature: readsOne, hint: true}}
	op.runOnHost = func(*graph.Task) {}
	op.enqueue = func(device.Stream, []device.Place) error { return nil }
	return op.step(cmp.Or(selector, device.CPU), h)
}

// WontUseStep returns a step that evicts data from every device.
func WontUseStep(h *access.Handle) *Step {
	op := &dataOp{traits: traits{name: "runtime.WontUse", signature: excludesOne, hint: true}}
	op.runOnHost = func(t *graph.Task) { t.Uses[0].Buffer.Evict(&callOf(t).round.group.book) }
	return op.step("", h)
}

// refusedStep returns a step that only gives an error a name.
func refusedStep(name string, err error) *Step {
	s := (&dataOp{traits: traits{name: name, signature: takesNone}}).step("")
	s.Refuse(err)
	return s
}
