package codelettest

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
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
		if o.mode != access.Write {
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

// comparison says when two values are alike.
type comparison struct {
	Tolerance
	format format
}

// difference is how a field's accesses differ from the reference's.
type difference struct {
	field string
	// first describes the first access that differs, and others counts the rest that do.
	first  string
	others int
}

// compare describes the first difference in each field, and counts the rest. So a slice of accesses gets one line.
func (r *result) compare(reference *result, tolerance Tolerance, formats func() map[access.Identity]format) error {
	var differences []difference
	for i, o := range r.outputs {
		c := comparison{Tolerance: tolerance}
		text := c.describe(o, reference.outputs[i], reference.name)
		if text != "" && isUint16s(o.view.Elem) { // only now, because it takes a build of each kernel
			c.format = formats()[o.origin]
			text = c.describe(o, reference.outputs[i], reference.name)
		}
		if text == "" {
			continue
		}
		field, _, _ := strings.Cut(o.name, "[")
		if at := slices.IndexFunc(differences, func(d difference) bool { return d.field == field }); at >= 0 {
			differences[at].others++
		} else {
			differences = append(differences, difference{field: field, first: text})
		}
	}
	var lines []error
	for _, d := range differences {
		if d.others > 0 {
			d.first += fmt.Sprintf(", and there are differences in %d more of the accesses in %s", d.others, d.field)
		}
		lines = append(lines, errors.New(d.first))
	}
	return errors.Join(lines...)
}

// describe gives the first difference between two outputs, and counts the rest. It returns "" if they are alike.
func (c comparison) describe(o, reference output, referenceName string) string {
	var wanted []reflect.Value
	for _, element := range reference.elements {
		wanted = append(wanted, element)
	}
	first, count := 0, 0
	for position, element := range o.elements {
		if c.allows(element, wanted[position]) {
			continue
		}
		if count == 0 {
			first = position
		}
		count++
	}
	if count == 0 {
		return ""
	}
	element, name := o.at(first)
	path, got, want := c.narrow(element, wanted[first])
	return fmt.Sprintf("%s%s is %s, but %s gives %s: %d of its %d elements differ", name, path, c.show(got), referenceName, c.show(want), count, len(wanted))
}

// narrow returns the first members in which two values differ, and their path.
func (c comparison) narrow(a, b reflect.Value) (path string, inA, inB reflect.Value) {
	switch a.Kind() {
	case reflect.Struct:
		for i := range a.NumField() {
			if name := a.Type().Field(i).Name; name != "_" && !c.allows(a.Field(i), b.Field(i)) {
				path, inA, inB = c.narrow(a.Field(i), b.Field(i))
				return "." + name + path, inA, inB
			}
		}
	case reflect.Array, reflect.Slice:
		for i := range min(a.Len(), b.Len()) {
			if !c.allows(a.Index(i), b.Index(i)) {
				path, inA, inB = c.narrow(a.Index(i), b.Index(i))
				return fmt.Sprintf("[%d]%s", i, path), inA, inB
			}
		}
	default:
	}
	return "", a, b
}

func (c comparison) show(v reflect.Value) string {
	if c.format != integer {
		return fmt.Sprint(c.format.decode(uint16(v.Uint())))
	}
	const longest = 200
	text := fmt.Sprint(v)
	if len(text) > longest {
		return fmt.Sprintf("%.*s...", longest, text)
	}
	return text
}

// allows reports whether two addressable values of one type are alike.
func (c comparison) allows(a, b reflect.Value) bool {
	switch kind := a.Kind(); {
	case kind == reflect.Uint16 && c.format != integer:
		x, y := float64(c.format.decode(uint16(a.Uint()))), float64(c.format.decode(uint16(b.Uint())))
		return c.near(x, y, max(math.Abs(x), math.Abs(y)))
	case a.CanFloat():
		return c.near(a.Float(), b.Float(), max(math.Abs(a.Float()), math.Abs(b.Float())))
	case a.CanComplex():
		x, y := a.Complex(), b.Complex()
		size := max(math.Abs(real(x)), math.Abs(imag(x)), math.Abs(real(y)), math.Abs(imag(y)))
		return c.near(real(x), real(y), size) && c.near(imag(x), imag(y), size)
	case kind == reflect.Struct || kind == reflect.Array:
		return slices.EqualFunc(members(a), members(b), c.allows)
	case kind == reflect.Slice:
		for i := range min(a.Len(), b.Len()) {
			if !c.allows(a.Index(i), b.Index(i)) {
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
