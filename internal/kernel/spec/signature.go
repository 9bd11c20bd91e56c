package spec

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/memory/access"
)

// Field is one argument of a codelet: an access, or a value with no access inside.
type Field struct {
	Path   string
	Offset uintptr
	Mode   access.Mode  // 0 for a value
	Type   reflect.Type // a value's type, or an access's element type
}

// Signature is what reflection found in an argument struct. It lets the engine
// work on arguments through an untyped pointer, which keeps generics out of the
// scheduler and reflection off the path of a task.
type Signature struct {
	Type reflect.Type
	Size uintptr
	// Clear zeroes an argument struct, so that a finished task keeps nothing alive. Copy assigns one to another.
	Clear func(args unsafe.Pointer)
	Copy  func(dst, src unsafe.Pointer)
	// Fields are in declaration order. Structs and arrays that hold accesses are flattened.
	Fields []Field

	// Modes combines the modes of all the accesses.
	Modes access.Mode

	// Accesses are the fields that are accesses, apart from those in lists.
	Accesses []Field

	lists []list
	// listed are the accesses inside lists, however deep.
	listed []Field
}

// list is a slice whose elements hold accesses.
type list struct {
	Field
	each *Signature
}

// Slot is one access inside the arguments of one task.
type Slot struct {
	Ref   *access.Ref
	Field *Field
}

// Slots appends the accesses in args to slots. It first replaces each slice
// that holds accesses with a copy, so that the caller may reuse its own.
func (s *Signature) Slots(slots []Slot, args unsafe.Pointer) []Slot {
	for i := range s.Accesses {
		field := &s.Accesses[i]
		slots = append(slots, Slot{(*access.Ref)(unsafe.Add(args, field.Offset)), field})
	}
	for i := range s.lists {
		l := &s.lists[i]
		theirs := reflect.NewAt(l.Type, unsafe.Add(args, l.Offset)).Elem()
		ours := reflect.MakeSlice(l.Type, theirs.Len(), theirs.Len())
		reflect.Copy(ours, theirs)
		theirs.Set(ours)
		for j := range uintptr(ours.Len()) {
			slots = l.each.Slots(slots, unsafe.Add(ours.UnsafePointer(), j*l.each.Size))
		}
	}
	return slots
}

// HasLists reports whether the number of accesses differs from task to task.
func (s *Signature) HasLists() bool { return len(s.lists) > 0 }

// HasIn reports whether a task may have an access that it only reads.
func (s *Signature) HasIn() bool {
	return slices.ContainsFunc(slices.Concat(s.Accesses, s.listed), func(f Field) bool { return f.Mode == access.Read })
}

// HasPointersInData reports whether the elements of some access hold pointers, which mean nothing on a device.
func (s *Signature) HasPointersInData() bool {
	return slices.ContainsFunc(slices.Concat(s.Accesses, s.listed), func(f Field) bool { return abi.PointerIn(f.Type) != nil })
}

// ListAt describes the elements of the slice at an offset. It returns nil unless there is one that holds accesses.
func (s *Signature) ListAt(offset uintptr) *Signature {
	for _, l := range s.lists {
		if l.Offset == offset {
			return l.each
		}
	}
	return nil
}

// NewSlab allocates n argument structs in a row, typed for the garbage collector.
func (s *Signature) NewSlab(n int) unsafe.Pointer {
	return reflect.MakeSlice(reflect.SliceOf(s.Type), n, n).UnsafePointer()
}

// signatures has a function for each argument type, which returns what SignatureOf does.
var signatures sync.Map

// SignatureOf describes an argument type. Codelets of one type get one signature, so that their tasks share a chunk's slab.
// There is a signature even beside an error.
func SignatureOf[A any]() (*Signature, error) {
	t := reflect.TypeFor[A]()
	get, found := signatures.Load(t)
	if !found {
		get, _ = signatures.LoadOrStore(t, sync.OnceValues(func() (*Signature, error) {
			s, err := signatureOf(t)
			s.Clear = func(args unsafe.Pointer) { *(*A)(args) = *new(A) }
			s.Copy = func(dst, src unsafe.Pointer) { *(*A)(dst) = *(*A)(src) }
			return s, err
		}))
	}
	return get.(func() (*Signature, error))()
}

func signatureOf(t reflect.Type) (*Signature, error) {
	s := &Signature{Type: t, Size: t.Size()}
	if mode, _ := access.Describe(t); mode != 0 || t.Kind() != reflect.Struct || access.IsHandle(t) {
		return s, fmt.Errorf("the argument type is %v: it must be a struct with a field for each argument", t)
	}
	elements := map[reflect.Type]*Signature{}
	err := s.addFields(t, "", 0, elements)
	for _, each := range elements {
		s.listed = append(s.listed, each.Accesses...)
	}
	for _, field := range slices.Concat(s.Accesses, s.listed) {
		s.Modes |= field.Mode
	}
	return s, err
}

// addFields adds the fields of a struct. It and add share elements, the signatures of slices' elements, which
// ends the walk of a recursive type.
func (s *Signature) addFields(t reflect.Type, prefix string, offset uintptr, elements map[reflect.Type]*Signature) error {
	for field := range t.Fields() {
		if field.Name == "_" {
			continue
		}
		if err := s.add(field.Type, prefix+field.Name, offset+field.Offset, elements); err != nil {
			return err
		}
	}
	return nil
}

func (s *Signature) add(t reflect.Type, path string, offset uintptr, elements map[reflect.Type]*Signature) error {
	field := Field{Path: path, Offset: offset, Type: t}
	if mode, elem := access.Describe(t); mode != 0 {
		field.Mode, field.Type = mode, elem
		s.Fields = append(s.Fields, field)
		s.Accesses = append(s.Accesses, field)
		return nil
	}
	switch kind := t.Kind(); {
	case access.IsHandle(t) || kind == reflect.Pointer && access.IsHandle(t.Elem()):
		return fmt.Errorf("field %s is a bare handle: declare it as data.In, data.Out or data.InOut", path)
	case !holdsData(t, false, map[visit]bool{}):
		s.Fields = append(s.Fields, field)
	case kind == reflect.Struct:
		return s.addFields(t, path+".", offset, elements)
	case kind == reflect.Array:
		for i := range t.Len() {
			if err := s.add(t.Elem(), fmt.Sprintf("%s[%d]", path, i), offset+uintptr(i)*t.Elem().Size(), elements); err != nil {
				return err
			}
		}
	case kind == reflect.Slice:
		each, seen := elements[t]
		if !seen {
			each = &Signature{Type: t.Elem(), Size: t.Elem().Size()}
			elements[t] = each
			if err := each.add(t.Elem(), path+"[]", 0, elements); err != nil {
				return err
			}
		}
		s.Fields = append(s.Fields, field)
		s.lists = append(s.lists, list{field, each})
	default:
		return fmt.Errorf("field %s hides accesses behind a %v: they count only in structs, arrays and slices", path, kind)
	}
	return nil
}

type visit struct {
	t        reflect.Type
	indirect bool
}

// holdsData reports whether t has an access or a handle inside. A handle behind
// a pointer is the user's own business: it may be a field of their server.
func holdsData(t reflect.Type, indirect bool, seen map[visit]bool) bool {
	if mode, _ := access.Describe(t); mode != 0 {
		return true
	}
	if access.IsHandle(t) {
		return !indirect
	}
	if seen[visit{t, indirect}] {
		return false
	}
	seen[visit{t, indirect}] = true
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if holdsData(field.Type, indirect, seen) {
				return true
			}
		}
	case reflect.Array, reflect.Slice:
		return holdsData(t.Elem(), indirect, seen)
	case reflect.Pointer, reflect.Map, reflect.Chan:
		return holdsData(t.Elem(), true, seen)
	default:
	}
	return false
}
