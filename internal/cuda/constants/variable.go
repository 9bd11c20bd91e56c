package constants

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/mangled"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
)

// variable is a constant that some launch has named.
type variable struct {
	compile.Constant
	address device.Mem
	// current is the variable's value once all enqueued work has run. changed says that it differs from initial.
	initial, current []byte
	changed          bool
	// wanted is the start of the variable's value for the launch being prepared. The rest keeps its initial value.
	wanted []byte
	// checked is the last Go type that passed the check. The same type is not checked again.
	checked      reflect.Type
	checkedSlice bool
	// condition is what each value of that type must meet.
	condition abi.Condition
}

func (v *variable) mustChange() bool {
	n := len(v.wanted)
	return !bytes.Equal(v.current[:n], v.wanted) || v.changed && !bytes.Equal(v.current[n:], v.initial[n:])
}

// request records the value that a launch wants a variable to have. A later request replaces an earlier one.
func (b *Bank) request(stream device.Stream, symbol device.Symbol) error {
	v, known := b.named[symbol.Name]
	if !known {
		var err error
		if v, err = b.find(stream, symbol.Name); err != nil {
			return err
		}
		b.named[symbol.Name] = v
	}
	if err := v.check(symbol); err != nil {
		return fmt.Errorf("%w: symbol %s: %w", abi.ErrArgument, symbol.Name, err)
	}
	v.wanted = symbol.Value
	return nil
}

// Check returns the error that Prepare would for some symbols, and needs no device.
func Check(declared []compile.Constant, symbols []device.Symbol) error {
	for _, symbol := range symbols {
		constant, err := lookUp(declared, symbol.Name)
		if err != nil {
			return err
		}
		if err := (&variable{Constant: *constant}).check(symbol); err != nil {
			return fmt.Errorf("%w: symbol %s: %w", abi.ErrArgument, symbol.Name, err)
		}
	}
	return nil
}

// lookUp returns the constant that a launch may set under a name.
func lookUp(declared []compile.Constant, name string) (*compile.Constant, error) {
	matches := slices.DeleteFunc(slices.Clone(declared), func(c compile.Constant) bool {
		return c.Symbol != name && !mangled.Same(c.Name, name)
	})
	switch {
	case len(matches) == 0:
		return nil, unknown(name, declared)
	case len(matches) > 1:
		return nil, fmt.Errorf("%w: %d of the program's sources have a __constant__ variable %s of their own: rename them",
			abi.ErrArgument, len(matches), name)
	case matches[0].ReadOnly:
		return nil, fmt.Errorf("%w: symbol %s is const, so the compiler may have built its value into the code", abi.ErrArgument, name)
	}
	return &matches[0], nil
}

func (b *Bank) find(stream device.Stream, name string) (*variable, error) {
	constant, err := lookUp(b.declared, name)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(b.used, func(v *variable) bool { return v.Symbol == constant.Symbol }); at >= 0 {
		return b.used[at], nil
	}
	v := &variable{Constant: *constant}
	if v.address, err = b.module.Address(v.Symbol); err != nil {
		return nil, fmt.Errorf("finding symbol %s: %w", name, err)
	}
	// Only the device knows the initial value, which may hold addresses.
	if v.initial, err = b.staging.fetch(stream, v.address, v.Type.Size); err != nil {
		return nil, fmt.Errorf("reading symbol %s: %w", name, err)
	}
	v.current = slices.Clone(v.initial)
	b.used = append(b.used, v)
	return v, nil
}

func unknown(name string, declared []compile.Constant) error {
	names := []string{"none"}
	for i, c := range declared {
		names = append(names[:i], c.Name)
	}
	return fmt.Errorf("%w: the program has no __constant__ variable %q: it has %s", abi.ErrArgument, name, strings.Join(names, ", "))
}

func (v *variable) check(s device.Symbol) error {
	if s.Type != v.checked || s.Slice != v.checkedSlice {
		condition, err := v.checkType(s)
		if err != nil {
			return err
		}
		v.checked = s.Type
		v.checkedSlice = s.Slice
		v.condition = condition
	}
	if len(s.Value) > v.Type.Size {
		return fmt.Errorf("it has %d bytes, but the slice of %v has %d", v.Type.Size, s.Type, len(s.Value))
	}
	return v.condition.CheckValue(s.Value)
}

func (v *variable) checkType(s device.Symbol) (abi.Condition, error) {
	if !s.Slice {
		condition, err := abi.CheckOne(abi.Param{Type: v.Type}, abi.Argument{Name: "the value", Type: s.Type}, false)
		if err != nil || v.Type.Scalars != nil || s.Type.Kind() != reflect.Array {
			return condition, err
		}
	}
	// A slice, or an array too long to be compared whole, must have elements that fit at some depth.
	element := abi.Param{Kind: abi.Pointer, Type: v.Element}
	for t := s.Type; ; t = t.Elem() {
		condition, err := abi.CheckOne(element, abi.Argument{Name: "the value", Kind: abi.Pointer, Type: t, Symbol: true}, true)
		if err == nil || t.Kind() != reflect.Array {
			return condition, err
		}
	}
}
