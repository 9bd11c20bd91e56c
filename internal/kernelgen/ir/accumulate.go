package ir

import "slices"

// Accumulator is the updates that a parallel loop makes to one place, or to the elements of one slice, without looking at it.
// Whoever runs some turns can combine their updates first, and make one at the end.
type Accumulator struct {
	// Name is Add, Min or Max.
	Name string
	// Target is a pointer or a slice that is the same in every turn. A pointer is known to be valid only once an update has run.
	Target  *Expr
	Updates []*Atomic
}

// Accumulators returns a loop's accumulators, for single places and for slices.
func Accumulators(loop *Parallel) (places, elements []*Accumulator) {
	inside, definitions := Body{loop}.Declared(), DefinitionsIn(loop.Body)
	written, observed := Written(loop.Body.Reached()), observedIn(loop.Body)
	invariant := func(e *Expr) bool {
		namesOutside := e.All(func(part *Expr) bool { return !inside[part.Var] })
		return namesOutside && !written.MayOverlap(e.Reads())
	}
	for update := range Find[*Atomic](loop.Body.Stmts()) {
		isPrivate := func(root *Var) bool { return inside[root] || observed[root] }
		if !isBlind(update) || slices.ContainsFunc(update.Pointer.Type.Region.Roots(), isPrivate) {
			continue
		}
		if pointer := definitions.Resolve(update.Pointer); invariant(pointer) {
			places = accumulate(places, pointer, update)
		} else if slice := sliceUnder(update.Pointer); slice != nil {
			if slice = definitions.Resolve(slice); invariant(slice) && IsHarmless(slice) {
				elements = accumulate(elements, slice, update)
			}
		}
	}
	return places, elements
}

// isBlind reports whether an update tells its caller nothing.
func isBlind(a *Atomic) bool {
	return a.Result == nil && a.Name != "CompareAndSwap" && a.Name != "Load"
}

// observedIn returns the roots that a body uses in any other way than by blind updates of one kind, whose order cannot matter.
func observedIn(b Body) Roots {
	observed, kinds := Read(b.Reached()), map[*Var]string{}
	for s := range b.Reached() {
		update, is := s.(*Atomic)
		for _, root := range WriteOf(s).Roots {
			if is && isBlind(update) && (kinds[root] == "" || kinds[root] == update.Name) {
				kinds[root] = update.Name
			} else {
				observed[root] = true
			}
		}
	}
	return observed
}

// sliceUnder returns the slice that a pointer is to an element of, or nil.
func sliceUnder(pointer *Expr) *Expr {
	if pointer.Op != Address || pointer.Args[0].Op != Index {
		return nil
	}
	indexed := pointer.Args[0].Args[0]
	if indexed.Type.Kind == Array {
		return WholeOf(indexed)
	}
	return indexed
}

func accumulate(all []*Accumulator, target *Expr, update *Atomic) []*Accumulator {
	for _, a := range all {
		if a.Name == update.Name && a.Target.Key() == target.Key() {
			a.Updates = append(a.Updates, update)
			return all
		}
	}
	return append(all, &Accumulator{Name: update.Name, Target: target, Updates: []*Atomic{update}})
}

// IsHarmless reports whether an expression may be evaluated before its checks.
func IsHarmless(e *Expr) bool {
	return e.All(func(part *Expr) bool {
		switch part.Op {
		case Index, Deref, Reslice, AsArray, Library:
			return false
		case Div, Rem:
			return !part.Type.IsInteger() || part.Args[1].Op == Const && part.Args[1].Int != 0
		default:
			return true
		}
	})
}
