package trial

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"unsafe"
)

// difference describes the first element that differs in each buffer, or returns "".
func difference(got, want []buffer) (text string) {
	for i, b := range got {
		if bytes.Equal(b.bytes(), want[i].bytes()) {
			continue
		}
		if found := differ(b.elements, want[i].elements); found != "" {
			text += fmt.Sprintf("%s%s\n", b.name, found)
		}
	}
	return text
}

// bytes is the buffer's memory, which is far quicker to compare than its values.
func (b buffer) bytes() []byte {
	return unsafe.Slice((*byte)(b.elements.UnsafePointer()), b.elements.Len()*int(b.elements.Type().Elem().Size()))
}

// differ returns the path to the first part that differs, and both its values. All NaNs are the same, and padding does not count.
func differ(got, want reflect.Value) string {
	var same bool
	switch {
	case got.Kind() == reflect.Struct:
		for i := range got.NumField() {
			name := got.Type().Field(i).Name
			if found := differ(got.Field(i), want.Field(i)); found != "" && name != "_" {
				return "." + name + found
			}
		}
		return ""
	case got.Kind() == reflect.Array || got.Kind() == reflect.Slice:
		for i := range got.Len() {
			if found := differ(got.Index(i), want.Index(i)); found != "" {
				return fmt.Sprintf("[%d]%s", i, found)
			}
		}
		return ""
	case got.CanFloat():
		same = sameFloat(got.Float(), want.Float())
	case got.CanComplex():
		same = sameFloat(real(got.Complex()), real(want.Complex())) && sameFloat(imag(got.Complex()), imag(want.Complex()))
	default:
		same = got.Equal(want)
	}
	if same {
		return ""
	}
	return fmt.Sprintf(" is %v, and in Go %v", got, want)
}

func sameFloat(x, y float64) bool {
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}
