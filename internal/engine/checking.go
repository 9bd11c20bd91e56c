package engine

import (
	"bytes"
	"reflect"
	"unsafe"

	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/fault"
)

// inputCopy is a task's private copy of an In. A task that writes to it harms no
// other reader, and is the only one blamed.
type inputCopy struct {
	use  coherence.Use
	view *access.View
}

func (e *cpuExecutor) beginCheck(t *graph.Task) {
	for _, use := range t.Uses {
		switch b := use.Buffer; use.Mode {
		case access.Write, access.Private:
			poison(b)
		case access.Read:
			use.Ref.View = copyOfInput(b)
			e.inputs = append(e.inputs, inputCopy{use, use.Ref.View})
		case 0:
			for _, input := range e.inputs {
				if input.use.Buffer == b {
					use.Ref.View = input.view
				}
			}
		default:
		}
	}
}

// hostElements returns a buffer's memory, with any gaps, as a slice of its elements.
func hostElements(b *coherence.Buffer) reflect.Value {
	return reflect.SliceAt(b.Elem, b.View.Base, b.View.Span)
}

// copyOfInput keeps the strides, so that a task which ignores them is not put right by the check.
func copyOfInput(b *coherence.Buffer) *access.View {
	view, private := b.View, reflect.MakeSlice(reflect.SliceOf(b.Elem), b.View.Span, b.View.Span)
	for at, n := range view.Runs() {
		reflect.Copy(private.Slice(at, at+n), hostElements(b).Slice(at, at+n))
	}
	view.Base = private.UnsafePointer()
	return &view
}

func poison(b *coherence.Buffer) {
	if abi.PointerIn(b.Elem) != nil {
		for at, n := range b.View.Runs() {
			hostElements(b).Slice(at, at+n).Clear() // any other pattern would crash the collector
		}
		return
	}
	contents, layout := b.HostBytes()
	for at, n := range layout.Runs() {
		for i := range n {
			contents[at+i] = fault.Poison
		}
	}
}

// endCheck returns the task's own error, or else one for an In that it changed.
func (e *cpuExecutor) endCheck(err error) error {
	for _, input := range e.inputs {
		contents, layout := input.use.Buffer.HostBytes()
		private := unsafe.Slice((*byte)(input.view.Base), len(contents))
		for at, n := range layout.Runs() {
			if err == nil && !bytes.Equal(contents[at:at+n], private[at:at+n]) {
				err = fault.WroteInput(input.use.Ref.Handle)
			}
		}
	}
	e.inputs = nil
	return err
}
