package vet

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
)

// A state is what holds at a point of a function, whichever way that was reached.
type state struct {
	// unreachable says that no way leads there. The rest is then as it was at the last jump.
	unreachable bool
	loans       []loan
	// values has the data that the handles and accesses in each variable or field name.
	values map[place][]datum
}

// A loan is memory that a group's tasks may be using. One with no memory only says that the group has tasks.
type loan struct {
	group  *types.Var
	memory place
	write  bool
	// at is the submission.
	at token.Pos
	// plain is set if the runtime does not know of the loan. task is then the data that orders other tasks after that one.
	plain *plainTouch
	task  []datum
	// assumed is 0 unless the loan stands only if some loop has had a turn. A branch may
	// test for just that, so the loan counts only under fewer conditions than this.
	assumed int
}

func (l loan) same(other loan) bool {
	return l.group == other.group && l.memory == other.memory && l.write == other.write && (l.plain == nil) == (other.plain == nil)
}

// A datum is what a handle or an access names.
type datum struct {
	// made is where the handle was made, if that is known.
	made token.Pos
	// memory is what it wraps, if that is known.
	memory place
	// write is false only for an In.
	write bool
}

// mayOrder reports whether a task with some data may have to follow one with the others.
func mayOrder(earlier, later []datum) bool {
	return slices.ContainsFunc(earlier, func(a datum) bool {
		return slices.ContainsFunc(later, func(b datum) bool {
			return (a.write || b.write) && (a.made == b.made || !a.made.IsValid() || !b.made.IsValid())
		})
	})
}

func (s state) clone() state {
	s.loans = slices.Clone(s.loans)
	s.values = maps.Clone(s.values)
	return s
}

// join returns what holds where two ways meet.
func join(a, b state) state {
	if a.unreachable {
		a, b = b, a
	}
	joined := state{unreachable: a.unreachable, values: map[place][]datum{}}
	for _, l := range a.loans {
		if i := slices.IndexFunc(b.loans, l.same); i >= 0 {
			l.assumed = max(l.assumed, b.loans[i].assumed)
			joined.loans = append(joined.loans, l)
		} else if b.unreachable && l.assumed == 0 {
			joined.loans = append(joined.loans, l)
		}
	}
	for name, data := range a.values {
		if b.unreachable || slices.Equal(data, b.values[name]) {
			joined.values[name] = data
		}
	}
	return joined
}

// joinAll is join for any number of ways. With none, the point is unreachable.
func joinAll(ways []state) state {
	joined := state{unreachable: true, values: map[place][]datum{}}
	for i, way := range ways {
		if i == 0 {
			joined = way.clone()
		} else {
			joined = join(joined, way)
		}
	}
	return joined
}

func (s *state) lend(l loan) { s.loans = append(slices.DeleteFunc(s.loans, l.same), l) }

func (s *state) forgetLoans(those func(loan) bool) { s.loans = slices.DeleteFunc(s.loans, those) }

// forgetPlaces drops all that is known of some places.
func (s *state) forgetPlaces(names, memories func(place) bool) {
	s.forgetLoans(func(l loan) bool { return memories(l.memory) || names(place{root: l.group}) })
	maps.DeleteFunc(s.values, func(name place, data []datum) bool {
		return names(name) || slices.ContainsFunc(data, func(d datum) bool { return memories(d.memory) })
	})
}

// assign notes that p has a new value.
func (s *state) assign(p place) {
	s.forgetPlaces(func(name place) bool {
		_, within := p.leadsTo(name)
		_, around := name.leadsTo(p)
		return within || around
	}, p.redirects)
}

// declare notes that v is a new variable, as it is at each turn of a loop.
func (s *state) declare(v *types.Var) {
	inV := func(p place) bool { return p.known() && p.root == v }
	s.forgetPlaces(inV, inV)
}

// assume marks the loans that were not there before a loop.
func (s *state) assume(before state, conditions int) {
	for i, l := range s.loans {
		if !slices.ContainsFunc(before.loans, l.same) {
			s.loans[i].assumed = conditions + 1
		}
	}
}
