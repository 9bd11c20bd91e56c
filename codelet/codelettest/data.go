package codelettest

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe" // a signature works on untyped arguments

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
)

// output is data that a task may write.
type output struct {
	// name is the access's path in the arguments, such as Tiles[3].
	name string
	mode access.Mode
	// origin is the caller's data, and view the task's copy of it.
	origin access.Identity
	view   *access.Handle
	// whole is the slice of the data that view is part of. layout says where in it the view lies.
	whole  reflect.Value
	layout box.Layout
}

// withOwnData returns arguments whose accesses name copies of the data, each lent from a new slice, and lists the outputs among them.
// Views of one piece of data stay views of one copy.
func withOwnData[A any](c *spec.Codelet, args A) (own A, outputs []output, err error) {
	copies := map[*access.Handle]*access.Handle{}
	slots := c.Signature.Slots(nil, unsafe.Pointer(&args))
	names := map[*access.Ref]string{}
	nameAccesses(names, c.Signature, unsafe.Pointer(&args), "")
	for _, slot := range slots {
		h := slot.Ref.Handle
		if h == nil || h.Err != nil { // the runtime has the words for that
			continue
		}
		root := h.Root()
		if slot.Field.Mode.Reads() && root.Base == nil && h.Len > 0 {
			return own, nil, fmt.Errorf("starling: codelet %q: field %s: data %v has no contents to copy: use data.Wrap", c.Name, names[slot.Ref], h)
		}
		if copies[root] == nil {
			copies[root] = copyOf(root)
		}
		root = copies[root]
		slot.Ref.Handle = root
		if h.Whole != nil {
			slot.Ref.Handle = &access.Handle{Whole: root, Kind: root.Kind, Elem: h.Elem, Name: h.Name, Dims: h.Dims, Box: h.Box, Len: h.Len}
		}
		if slot.Field.Mode.Writes() {
			whole := reflect.SliceAt(root.Elem, root.Base, root.Layout.Span())
			outputs = append(outputs, output{names[slot.Ref], slot.Field.Mode, h.Identity(), slot.Ref.Handle, whole, root.Layout.Part([3]int{}, h.Box)})
		}
	}
	return args, outputs, nil
}

// nameAccesses records the path of each access in a struct, or in a slice's element whose own path is prefix.
func nameAccesses(names map[*access.Ref]string, s *spec.Signature, base unsafe.Pointer, prefix string) {
	for _, field := range s.Fields {
		at, path := unsafe.Add(base, field.Offset), field.Path
		if end := strings.LastIndex(path, "[]"); end >= 0 { // what comes before is the same for every slice of one type
			path = prefix + path[end+len("[]"):]
		}
		if field.Mode != 0 {
			names[(*access.Ref)(at)] = path
		} else if each := s.ListAt(field.Offset); each != nil && field.Type.Kind() == reflect.Slice {
			list := reflect.NewAt(field.Type, at).Elem()
			for i := range list.Len() {
				nameAccesses(names, each, list.Index(i).Addr().UnsafePointer(), fmt.Sprintf("%s[%d]", path, i))
			}
		}
	}
}

func copyOf(root *access.Handle) *access.Handle {
	h := &access.Handle{Kind: root.Kind, Elem: root.Elem, Name: root.Name, Dims: root.Dims, Box: root.Box, Len: root.Len, Layout: root.Layout}
	if root.Kind == access.Scratchpad {
		return h
	}
	span := root.Layout.Span()
	elements := reflect.MakeSlice(reflect.SliceOf(root.Elem), span, span)
	if root.Base != nil {
		reflect.Copy(elements, reflect.SliceAt(root.Elem, root.Base, span))
	}
	h.Kind, h.Base = access.Lent, elements.UnsafePointer()
	return h
}

// elements yields each element of the view in row-major order, with its position in that order.
func (o output) elements(yield func(int, reflect.Value) bool) {
	position := 0
	for at, n := range o.layout.Runs() {
		for i := range n {
			if !yield(position, o.whole.Index(at+i)) {
				return
			}
			position++
		}
	}
}

// at returns the element at a position, and its name, such as Y[2][5].
func (o output) at(position int) (element reflect.Value, name string) {
	offset := o.layout.Offset
	strides := [3]int{o.layout.PlaneStride, o.layout.RowStride, 1}
	for axis := box.Columns; axis >= 3-o.view.Dims; axis-- {
		index := position % o.layout.Size[axis]
		position /= o.layout.Size[axis]
		offset += index * strides[axis]
		name = fmt.Sprintf("[%d]%s", index, name)
	}
	return o.whole.Index(offset), o.name + name
}
