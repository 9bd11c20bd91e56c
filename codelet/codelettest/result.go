package codelettest

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe" // only its bytes tell the poison from another NaN

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/support/fault"
)

// result is what one implementation wrote.
type result struct {
	name    string
	outputs []output
}

// findUnwritten looks in each Out for a float that still holds the poison. Any other type could rightly hold those bytes.
func (r *result) findUnwritten() error {
	for _, o := range r.outputs {
		if o.field.Mode != access.Write {
			continue
		}
		for position, element := range o.elements {
			if hasPoison(element) {
				_, name := o.at(position)
				return fmt.Errorf("%s was not written, or was read first, although it is an Out: write it whole, or make it an InOut", name)
			}
		}
	}
	return nil
}

var poison = bytes.Repeat([]byte{fault.Poison}, 16)

func hasPoison(v reflect.Value) bool {
	if v.CanFloat() || v.CanComplex() {
		return bytes.HasPrefix(poison, unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size()))
	}
	return slices.ContainsFunc(members(v), hasPoison)
}

// members returns the fields of a struct, without its padding, or the elements of an array.
func members(v reflect.Value) (all []reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.Name != "_" {
				all = append(all, value)
			}
		}
	case reflect.Array:
		for _, element := range v.Seq2() {
			all = append(all, element)
		}
	default:
	}
	return all
}

// compare describes the first difference in each output, and counts the rest.
func (r *result) compare(reference *result, tolerance Tolerance) error {
	var differences []error
	for i, o := range r.outputs {
		var wanted []reflect.Value
		for _, element := range reference.outputs[i].elements {
			wanted = append(wanted, element)
		}
		first, count := 0, 0
		for position, element := range o.elements {
			if tolerance.allows(element, wanted[position]) {
				continue
			}
			if count == 0 {
				first = position
			}
			count++
		}
		if count > 0 {
			got, name := o.at(first)
			differences = append(differences, fmt.Errorf("%s is %v, but %s gives %v: %d of its %d elements differ",
				name, got, reference.name, wanted[first], count, len(wanted)))
		}
	}
	return errors.Join(differences...)
}

// allows reports whether two addressable values of one type are alike.
func (t Tolerance) allows(a, b reflect.Value) bool {
	switch kind := a.Kind(); {
	case a.CanFloat():
		return t.near(a.Float(), b.Float(), max(math.Abs(a.Float()), math.Abs(b.Float())))
	case a.CanComplex():
		x, y := a.Complex(), b.Complex()
		size := max(math.Abs(real(x)), math.Abs(imag(x)), math.Abs(real(y)), math.Abs(imag(y)))
		return t.near(real(x), real(y), size) && t.near(imag(x), imag(y), size)
	case kind == reflect.Struct || kind == reflect.Array:
		return slices.EqualFunc(members(a), members(b), t.allows)
	case kind == reflect.Slice:
		for i := range min(a.Len(), b.Len()) {
			if !t.allows(a.Index(i), b.Index(i)) {
				return false
			}
		}
		return a.Len() == b.Len()
	}
	exported := func(v reflect.Value) any { return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Interface() }
	return reflect.DeepEqual(exported(a), exported(b))
}

// near compares two floats, where size is the magnitude that Relative applies to.
func (t Tolerance) near(a, b, size float64) bool {
	if a == b || math.IsNaN(a) && math.IsNaN(b) {
		return true
	}
	distance := math.Abs(a - b)
	return distance <= t.Absolute || distance <= t.Relative*size && !math.IsInf(size, 0)
}
