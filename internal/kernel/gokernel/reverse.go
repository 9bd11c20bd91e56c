package gokernel

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"unsafe" // arguments and their memory are untyped below the public API

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
)

// outputCopy is a copy of some memory that a task may write, for its run in reverse.
type outputCopy struct {
	slot           spec.Slot
	original, copy *access.View
	// unordered says that the two may rightly come to differ.
	unordered bool
}

const raceCure = "no turn may use an element that another turn of the same loop writes, except through par.Add and its like"

// runChecked runs a task, and then again on copies of its outputs with the turns of each loop in reverse. The two must agree.
func (k *Kernel) runChecked(t *Task, args unsafe.Pointer) error {
	signature := k.Mirror.signature
	copiedArgs := signature.NewSlab(1)
	signature.Copy(copiedArgs, args)
	outputs := k.copyOutputs(signature.Slots(nil, copiedArgs))
	if err := k.runForwards(t, args); err != nil {
		return err
	}
	reversed := k.Reversed
	if reversed == nil {
		reversed = k.CPU
	}
	if err := reversed(&Task{backwards: true}, copiedArgs); err != nil {
		return fmt.Errorf("kernel %s fails when its turns run in reverse, with a %w: %s", k.Name, err, raceCure)
	}
	for _, output := range outputs {
		if index := output.firstDifference(); index >= 0 {
			return fmt.Errorf("kernel %s leaves another value in element %d of field %s, data %v, when its turns run in reverse: %s",
				k.Name, index, output.slot.Field.Path, output.slot.Ref.Handle, raceCure)
		}
	}
	return nil
}

var indices = regexp.MustCompile(`\[\d*\]`)

// copyOutputs points the slots at copies of all that they may write. Accesses that name the same data share one.
func (k *Kernel) copyOutputs(slots []spec.Slot) (outputs []*outputCopy) {
	byOriginal := map[*access.View]*outputCopy{}
	for _, slot := range slots {
		if view := slot.Ref.View; slot.Field.Mode != access.Read && byOriginal[view] == nil {
			byOriginal[view] = &outputCopy{slot: slot, original: view, copy: copyView(view, slot.Field.Type)}
			outputs = append(outputs, byOriginal[view])
		}
	}
	for _, slot := range slots {
		output := byOriginal[slot.Ref.View]
		if output == nil {
			continue
		}
		slot.Ref.View = output.copy
		if slot.Field.Mode == access.Private || slices.Contains(k.Unordered, indices.ReplaceAllString(slot.Field.Path, "")) {
			output.unordered = true
		}
	}
	return outputs
}

// copyView leaves the gaps alone, for they belong to other tasks.
func copyView(view *access.View, elem reflect.Type) *access.View {
	from, to := reflect.SliceAt(elem, view.Base, view.Span), reflect.MakeSlice(reflect.SliceOf(elem), view.Span, view.Span)
	for at, n := range view.Runs() {
		reflect.Copy(to.Slice(at, at+n), from.Slice(at, at+n))
	}
	copied := *view
	copied.Base = to.UnsafePointer()
	return &copied
}

// firstDifference counts the elements before the first that differs, row after row. It returns -1 if none does, or if that is allowed.
func (o *outputCopy) firstDifference() int {
	if o.unordered {
		return -1
	}
	elem := o.slot.Field.Type
	size, before := int(elem.Size()), 0
	for at, n := range o.original.Runs() {
		a, b := unsafe.Add(o.original.Base, at*size), unsafe.Add(o.copy.Base, at*size)
		if !sameBytes(a, b, n*size) {
			for i := range n {
				if !sameValue(elem, unsafe.Add(a, i*size), unsafe.Add(b, i*size)) {
					return before + i
				}
			}
		}
		before += n
	}
	return -1
}

func sameBytes(a, b unsafe.Pointer, n int) bool {
	return bytes.Equal(unsafe.Slice((*byte)(a), n), unsafe.Slice((*byte)(b), n))
}

// sameValue ignores padding, and takes all NaNs to be the same.
func sameValue(t reflect.Type, a, b unsafe.Pointer) bool {
	if sameBytes(a, b, int(t.Size())) {
		return true
	}
	switch t.Kind() {
	case reflect.Float32:
		return math.IsNaN(float64(*(*float32)(a))) && math.IsNaN(float64(*(*float32)(b)))
	case reflect.Float64:
		return math.IsNaN(*(*float64)(a)) && math.IsNaN(*(*float64)(b))
	case reflect.Complex64:
		return sameValue(reflect.TypeFor[[2]float32](), a, b)
	case reflect.Complex128:
		return sameValue(reflect.TypeFor[[2]float64](), a, b)
	case reflect.Array:
		for offset := uintptr(0); offset < t.Size(); offset += t.Elem().Size() {
			if !sameValue(t.Elem(), unsafe.Add(a, offset), unsafe.Add(b, offset)) {
				return false
			}
		}
		return true
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Name != "_" && !sameValue(field.Type, unsafe.Add(a, field.Offset), unsafe.Add(b, field.Offset)) {
				return false
			}
		}
		return true
	default:
		return false
	}
}
