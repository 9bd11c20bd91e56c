package generated

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/kernel/spec"
)

// Instance is a generic kernel for some type arguments.
type Instance struct {
	types reflect.Type
	// kernel is a *Kernel, whose own type arguments differ from one instance to the next.
	kernel any
}

// For returns an instance. Types is a function type whose parameters are the type arguments.
func For[Types, A, M any](kernel *Kernel[A, M]) Instance {
	return Instance{reflect.TypeFor[Types](), kernel}
}

// Choose returns the instance for Types, or an implementation whose error says to generate it.
func Choose[A, Types any](name string, instances ...Instance) codelet.Impl[A] {
	wanted := reflect.TypeFor[Types]()
	for _, instance := range instances {
		if impl, fits := instance.kernel.(codelet.Impl[A]); fits && instance.types == wanted {
			return impl
		}
	}
	var names []string
	for t := range wanted.Ins() {
		names = append(names, t.String())
	}
	err := fmt.Errorf("kernel %s was not generated for %s: add that to its directive, and run go generate", name, strings.Join(names, ","))
	return codelet.Definition[A](spec.TranslatedImpl[A](nil, nil, err))
}
