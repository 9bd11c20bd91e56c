package abi

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/starling-go/starling/codelet/kernel"
)

// ErrArgument marks a Go argument that does not fit its kernel parameter.
var ErrArgument = errors.New("wrong kernel argument")

// Argument is what Go passes for one parameter.
type Argument struct {
	// Name is for messages. Field is the path of the signature's field, unless a hook gave the argument.
	Name, Field string
	// Kind is Value, Pointer for a buffer, Local, Image or Sampler.
	Kind Kind
	// Type is the type of the value, or of one element. A Sampler and a Null have none.
	Type reflect.Type
	// Null marks a Pointer to nothing, and Table one to an array of buffers, each of which the other fields describe.
	Null, Table bool
	// Hooked says that the kernel has a hook, which may pass the same field again.
	Hooked bool
	// Writes says that the task declares that it writes a buffer or an image.
	Writes bool
	// Produces says that a buffer does not start with the data's contents, so the kernel has to write it.
	Produces bool
	// Stored is the type of a buffer's own elements if codelet.As passes them as Type, or else nil.
	Stored reflect.Type
	// Symbol says that the argument is the value of a variable, which no hook can recast.
	Symbol bool
	// Dims is an image's number of dimensions.
	Dims int
}

// Check reports the first argument that does not fit a kernel's parameters, or
// else returns what is left to check at each launch.
//
// With regroup, a buffer may be read in wider or narrower runs of one scalar
// type (float32 as float4). That is wrong under one work-item per element, so
// it needs a range that the user chose.
func Check(name string, params []Param, args []Argument, regroup bool) (conditions []Condition, err error) {
	if len(params) != len(args) {
		var wanted, given []string
		for _, p := range params {
			wanted = append(wanted, p.declared())
			if p.Kind == Local {
				wanted[len(wanted)-1] += " from opencl.Local in a Launch hook"
			}
		}
		for _, a := range args {
			given = append(given, a.Name)
		}
		return nil, fmt.Errorf("%w: kernel %s takes %d (%s), but Go passes %d (%s)",
			ErrArgument, name, len(params), strings.Join(wanted, ", "), len(args), strings.Join(given, ", "))
	}
	for i, p := range params {
		c, err := CheckOne(p, args[i], regroup)
		if err == nil {
			err = misplaced(params, args, i)
		}
		if err == nil && args[i].Field != "" && !args[i].Hooked {
			err = c.Unwritten
		}
		subject := fmt.Sprintf("kernel %s, parameter %s: ", name, p.label(i))
		if err != nil {
			return nil, fmt.Errorf("%w: %s%w", ErrArgument, subject, err)
		}
		if c.Unwritten != nil {
			c.Unwritten = fmt.Errorf("%s%w", subject, c.Unwritten)
		}
		if !c.empty() {
			c.Index, c.subject = i, subject
			conditions = append(conditions, c)
		}
	}
	return conditions, nil
}

// misplaced finds fields of one type that have changed places, which only their names can show.
func misplaced(params []Param, args []Argument, at int) error {
	sameName := func(p Param, a Argument) bool { return p.Name != "" && strings.EqualFold(p.Name, a.Field) }
	meant := slices.IndexFunc(args, func(a Argument) bool { return sameName(params[at], a) })
	if meant < 0 || sameName(params[at], args[at]) || !slices.ContainsFunc(params, func(p Param) bool { return sameName(p, args[at]) }) {
		return nil
	}
	return fmt.Errorf("it gets %s, and not %s, because fields go by position: reorder them, or pass them with Launch.Args", args[at].Name, args[meant].Name)
}

// CheckOne is Check for one argument, with messages that name neither the kernel nor the parameter.
func CheckOne(p Param, a Argument, regroup bool) (c Condition, err error) {
	var host Type
	if a.Type != nil {
		host, err = Layout(a.Type)
		if err != nil {
			return c, fmt.Errorf("the kernel takes %s, and %s cannot be passed: %w", p.declared(), a.Name, err)
		}
	}
	if p.Kind == Unsupported {
		return c, fmt.Errorf("the kernel takes %s, which Starling cannot pass (%s is %s)", p.Type.Name, a.Name, a.given(host))
	}
	if a.Table && p.TakesTable() {
		entry := a
		entry.Table = false
		entry.Name = "each access in " + a.Name
		return CheckOne(p.Entry(), entry, regroup)
	}
	if advice, found := mismatch(p, a, host, regroup); found {
		return c, fmt.Errorf("the kernel takes %s, but %s is %s%s", p.wanted(), a.Name, a.given(host), advice)
	}
	if err := checkRecast(a, regroup); err != nil {
		return c, err
	}
	c.name = a.Name
	switch a.Kind {
	case Value:
		c.signs = clashes(p.Type, host, oppositeSigns)
	case Pointer:
		if p.Kind == Pointer && p.Type.Size > host.Size {
			c.element = p.Type
		} else if a.Stored != nil && a.Stored != a.Type {
			c.element = host
		}
		if a.Produces && p.ReadOnly() {
			c.Unwritten = fmt.Errorf("it is const, so the kernel cannot write %s, which is an Out, a Scratch or a Reduce: "+
				"check the order of the arguments, or declare it as an In", a.Name)
		}
	default:
	}
	return c, nil
}

// mismatch reports whether an argument's type cannot go to a parameter, with any advice to end the message.
func mismatch(p Param, a Argument, host Type, regroup bool) (advice string, found bool) {
	switch {
	case !fits(p, a, host, regroup):
		return hint(p, a, host), true
	case a.Type != nil && partOf(a.Type, isUintptr) != nil:
		return "; a host address means nothing on a device, and a number should be a uint64", true
	}
	bools := clashes(p.Type, host, numberForBool)
	if a.Writes {
		bools = append(bools, clashes(p.Type, host, boolForNumber)...)
	}
	if bools != nil {
		advice = "; a bool must be 0 or 1, so both sides must declare it as one, or neither"
		if len(p.Type.Members) > 0 {
			advice += ", and they differ at " + p.Type.placeOf(bools[0].device)
		}
		return advice, true
	}
	if advice := misplacedMember(p.Type, a.Type); advice != "" {
		return advice, true
	}
	if signs := clashes(p.Type, host, oppositeSigns); a.Kind == Pointer && signs != nil {
		cure := "pass it with codelet.As in a Launch hook's Args"
		if a.Symbol {
			cure = "convert the value"
		}
		read := fmt.Sprintf("%v for %v", signs[0].device, signs[0].host)
		if len(p.Type.Members) > 0 {
			read += " at " + p.Type.placeOf(signs[0].device)
		}
		return fmt.Sprintf("; the signs differ, since it reads %s: give both sides the same type, or %s", read, cure), true
	}
	return "", false
}

// checkRecast refuses what codelet.As cannot make safe.
func checkRecast(a Argument, regroup bool) error {
	switch {
	case a.Stored == nil || a.Stored == a.Type:
	case a.Type.Size() == 0:
		return fmt.Errorf("%s cannot be passed as %v, which has no size", a.Name, a.Type)
	case partOf(a.Type, isBool) != nil, a.Writes && partOf(a.Stored, isBool) != nil:
		return fmt.Errorf("%s cannot pass %v as %v, because a bool must be 0 or 1: use integers on both sides", a.Name, a.Stored, a.Type)
	case a.Stored.Size() != a.Type.Size() && !regroup:
		return fmt.Errorf("%s passes %v as %v, which has another size: give the range with Launch.Range", a.Name, a.Stored, a.Type)
	}
	return nil
}

func isUintptr(kind reflect.Kind) bool { return kind == reflect.Uintptr }

func isBool(kind reflect.Kind) bool { return kind == reflect.Bool }

func fits(p Param, a Argument, host Type, regroup bool) bool {
	sameElements := func(regroup bool) bool {
		return p.Type.Size == 0 || sameLayout(p.Type, host) || regroup && sameRun(p.Type, host)
	}
	switch {
	case a.Table:
		return false
	case a.Null:
		return p.Kind == Word || p.Kind == Pointer
	case p.Kind == Word:
		return a.Kind == Pointer || a.Kind == Value && sameLayout(p.Type, host)
	case p.Kind != a.Kind:
		return false
	case p.Kind == Value:
		return sameLayout(p.Type, host)
	case p.Kind == Pointer:
		return sameElements(regroup)
	case p.Kind == Local:
		return sameElements(true)
	case p.Kind == Image:
		return p.Dims == a.Dims && p.Access == a.access()
	}
	return true
}

func (a Argument) access() kernel.Access {
	if a.Writes {
		return kernel.WriteOnly
	}
	return kernel.ReadOnly
}

func (p Param) wanted() string { return phrase(p.Kind, "a pointer to ", p.Type, p.Access, p.Dims) }

func (a Argument) given(host Type) string {
	switch {
	case a.Null:
		return "nil"
	case a.Table:
		return "an array of pointers to " + host.String()
	}
	return phrase(a.Kind, "a buffer of ", host, a.access(), a.Dims)
}

func phrase(kind Kind, pointer string, t Type, access kernel.Access, dims int) string {
	switch kind {
	case Pointer:
		return pointer + t.String()
	case Local:
		return "local memory of " + t.String()
	case Image:
		return fmt.Sprintf("a %s %d-D image", access, dims)
	case Sampler:
		return "a sampler"
	default:
		return t.String()
	}
}
