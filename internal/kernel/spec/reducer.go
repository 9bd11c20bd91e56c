package spec

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"
	"unsafe"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/access"
)

// Reducer is a checked reduction. It never changes.
type Reducer struct {
	// Fold has the arguments of data.Fold, and a CPU implementation.
	Fold *Codelet
	// Identity is an element's bytes, and Reset sets a view that has no gaps to it.
	Identity []byte
	Reset    func(access.View)
	Err      error

	// op is empty unless the reducer is built in, so that the back ends have kernels for it.
	op        device.FoldOp
	elem      reflect.Kind
	onBackend sync.Map // *device.Backend to *Codelet
}

// TypedReducer is the underlying type of data.Reducer.
type TypedReducer[T any] struct {
	_       [0]*T
	reducer *Reducer
}

// NewReducer checks a reduction. op is empty for a user's reducer.
func NewReducer[T any](identity T, fold *Codelet, op device.FoldOp) TypedReducer[T] {
	r := &Reducer{
		Fold: fold, op: op, elem: reflect.TypeFor[T]().Kind(),
		Identity: unsafe.Slice((*byte)(unsafe.Pointer(&identity)), unsafe.Sizeof(identity)),
		Reset: func(view access.View) {
			all := access.Slice[T](access.Ref{View: &view})
			for i := range all {
				all[i] = identity
			}
		},
	}
	err := fold.Err
	if err == nil && len(fold.Funcs) == 0 {
		err = errors.New("it has no CPU implementation, which folds the copies from different memories")
	}
	if shared := sharedIn(reflect.ValueOf(&identity).Elem()); shared != nil {
		r.Err = fmt.Errorf("the identity of reducer %q holds a %v, which every copy would share: use nil", fold.Name, shared)
	}
	if err != nil {
		r.Err = fmt.Errorf("the reducer's codelet %q: %w", fold.Name, err)
	}
	return TypedReducer[T]{reducer: r}
}

// sharedIn returns the type of something that copies of a value would share and could change, or nil.
func sharedIn(v reflect.Value) reflect.Type {
	var inside []reflect.Value
	switch v.Kind() {
	case reflect.Pointer, reflect.Map, reflect.Chan:
		if !v.IsNil() && v.Type() != reflect.TypeFor[*time.Location]() {
			return v.Type()
		}
	case reflect.Slice:
		if v.Cap() > 0 {
			return v.Type()
		}
	case reflect.Interface:
		inside = append(inside, v.Elem())
	case reflect.Struct:
		for _, field := range v.Fields() {
			inside = append(inside, field)
		}
	case reflect.Array:
		for i := range v.Len() {
			inside = append(inside, v.Index(i))
		}
	default:
	}
	for _, part := range inside {
		if shared := sharedIn(part); shared != nil {
			return shared
		}
	}
	return nil
}

// ReducerIn returns the reducer of an access whose mode has Reduces, nil for the zero value. The reducer is the field after the Ref.
func ReducerIn(slot Slot) *Reducer {
	return (*struct {
		access.Ref
		TypedReducer[byte]
	})(unsafe.Pointer(slot.Ref)).reducer
}

// On returns the fold with the kernels that it has for a back end, if any.
func (r *Reducer) On(backend *device.Backend) *Codelet {
	if r.op == "" || backend.Fold == nil {
		return r.Fold
	}
	c, found := r.onBackend.Load(backend)
	if !found {
		f := r.Fold
		made := Codelet{Name: f.Name, Signature: f.Signature, Funcs: f.Funcs, Kernels: f.Kernels, Err: f.Err}
		if source, name, err := backend.Fold(r.op, r.elem); err == nil {
			made.Kernels = []*Kernel{{Backend: backend, Name: name, Source: source}}
		}
		c, _ = r.onBackend.LoadOrStore(backend, &made)
	}
	return c.(*Codelet)
}
