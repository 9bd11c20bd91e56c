package abi

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// firstDifference names the first member in which two structs differ. It returns advice, or "".
func firstDifference(device, host Type, goType reflect.Type) string {
	if goType.Kind() != reflect.Struct || len(device.Scalars) < 2 || host.Scalars == nil {
		return ""
	}
	const start = "; they first differ at "
	for _, want := range device.Scalars {
		if provides(host, want) {
			continue
		}
		has := "nothing"
		if path, got := fieldAt(goType, want.Offset); got != nil {
			has = fmt.Sprintf("%s (%v)", strings.TrimPrefix(path, "."), got)
		} else if want.Offset < host.Size {
			has = "padding"
		}
		return fmt.Sprintf("%s%s, where the kernel has %v and Go has %s", start, device.placeOf(want), want, has)
	}
	if host.Size < device.Size {
		return fmt.Sprintf("; the members agree, but Go's struct is shorter: end it with _ [%d]byte", device.Size-host.Size)
	}
	for _, extra := range host.Scalars {
		if path, got := fieldAt(goType, extra.Offset); got != nil && extra.Offset >= device.Size {
			return fmt.Sprintf("%sGo's field %s, which lies past the end of the kernel's struct", start, strings.TrimPrefix(path, "."))
		}
	}
	return ""
}

// placeOf names one of a type's scalars by its member, as far as the compiler has told.
func (t Type) placeOf(s Scalar) string {
	for _, m := range slices.Backward(t.Members) { // a nested member follows the one that holds it
		if m.Offset == s.Offset {
			return fmt.Sprintf("member %s (byte %d)", m.Path, s.Offset)
		}
	}
	for _, m := range slices.Backward(t.Members) {
		if m.Offset < s.Offset && !strings.ContainsAny(m.Path, ".[") {
			return fmt.Sprintf("byte %d, within member %s", s.Offset, m.Path)
		}
	}
	return fmt.Sprint("byte ", s.Offset)
}

// fieldAt returns the path and the type of the number that covers a byte of a Go type. The type is nil for padding.
func fieldAt(t reflect.Type, offset int) (path string, number reflect.Type) {
	switch {
	case offset >= int(t.Size()):
		return "", nil
	case t.Kind() == reflect.Array:
		size := int(t.Elem().Size())
		path, number = fieldAt(t.Elem(), offset%size)
		return fmt.Sprintf("[%d]%s", offset/size, path), number
	case t.Kind() != reflect.Struct:
		return "", t
	}
	for field := range t.Fields() {
		if inner := offset - int(field.Offset); field.Name != "_" && inner >= 0 && inner < int(field.Type.Size()) {
			path, number = fieldAt(field.Type, inner)
			return "." + field.Name + path, number
		}
	}
	return "", nil
}
