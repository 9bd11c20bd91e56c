package compile

import "slices"

// constFlow follows a pointer through casts, variables and calls, and notes which of them are not const.
// Without it, a kernel that only omits const in a helper function would look like one that writes.
type constFlow struct {
	*outline
	// found says that the source spells out the parameter where the flow began.
	found bool
	// numeric says that the pointer is cast to an integer, which no const can follow.
	numeric bool
	// missing has the index of each * that needs a const before it, and visited that of each that has been followed.
	missing, visited map[int]bool
}

func (o *outline) traceConst(function string, param int) *constFlow {
	s := &constFlow{outline: o, missing: map[int]bool{}, visited: map[int]bool{}}
	s.found = s.intoParam(function, param)
	return s
}

// fromConsts follows those parameters of a function that are const already.
func (s *constFlow) fromConsts(function string) {
	for _, f := range s.functions[function] {
		for i, param := range f.params {
			if star := s.starIn(param); star >= 0 && s.isConst(star) {
				s.intoParam(function, i)
			}
		}
	}
}

// intoParam follows a parameter of a function. It skips a function with no body: a const in a mere
// prototype would prove nothing.
func (s *constFlow) intoParam(function string, index int) (found bool) {
	declarations := s.functions[function]
	if !slices.ContainsFunc(declarations, func(f outlinedFunction) bool { return f.body != span{} }) {
		return false
	}
	for _, f := range declarations {
		if index >= len(f.params) {
			continue
		}
		if star := s.starIn(f.params[index]); star >= 0 {
			s.intoVariable(f, star)
			found = true
		}
	}
	return found
}

func (s *constFlow) starIn(declaration span) int {
	for i := declaration.from; i < declaration.to; i++ {
		if s.text(i) == "*" {
			return i
		}
	}
	return -1
}

// isConst reports whether the type before a * is const.
func (o *outline) isConst(star int) bool {
	for i := star - 1; i >= 0 && o.tokens[i].isName; i-- {
		if slices.Contains([]string{"const", "constant", "__constant"}, o.text(i)) {
			return true
		}
	}
	return false
}

func (s *constFlow) qualify(star int) {
	if star > 0 && s.tokens[star-1].isName && !s.isConst(star) { // a second declarator has no type of its own
		s.missing[star] = true
	}
}

// intoVariable follows each use, as a pointer, of the variable that is declared at a *.
func (s *constFlow) intoVariable(f outlinedFunction, star int) {
	if s.visited[star] {
		return
	}
	s.visited[star] = true
	s.qualify(star)
	name := star
	for s.tokens[name+1].isName { // the last word, after any restrict
		name++
	}
	for i := max(f.body.from, name+1); i < f.body.to && name > star; i++ {
		dereferenced := s.text(i+1) == "[" || s.text(i+1)+s.text(i+2) == "->" || s.text(i-1) == "*"
		if s.text(i) == s.text(name) && s.text(i-1) != "." && (!dereferenced || s.text(i-1) == "&") {
			s.outwards(f, i)
		}
	}
}

// outwards walks back from a use, through its casts, to the call or the assignment that takes its value.
func (s *constFlow) outwards(f outlinedFunction, use int) {
	commas := 0
	for i := use - 1; i > f.body.from; i = min(i, s.tokens[i].partner) - 1 {
		switch s.text(i) {
		case ")":
			if s.text(i-1) == "*" && commas == 0 {
				s.qualify(i - 1)
			}
			if i == use-1 && slices.Contains([]string{"size_t", "uintptr_t", "intptr_t", "ptrdiff_t", "ulong", "long"}, s.text(i-1)) {
				s.numeric = true
			}
		case ",":
			commas++
		case "(":
			if s.tokens[i-1].isName {
				s.intoParam(s.text(i-1), commas)
				return
			}
		case "=":
			if commas == 0 {
				s.intoTarget(f, i-1)
			}
			return
		case "[", ";", "{", "}":
			return
		}
	}
}

// intoTarget follows the variable that an assignment sets, if that is declared as a pointer.
func (s *constFlow) intoTarget(f outlinedFunction, target int) {
	if s.text(target-1) == "*" && s.declaringStar(target) < 0 { // it sets what the variable points to
		return
	}
	for i := target; i >= f.params[0].from && s.tokens[target].isName; i-- {
		if star := s.declaringStar(i); star >= 0 && s.text(i) == s.text(target) {
			s.intoVariable(f, star)
			return
		}
	}
}

// declaringStar returns the * before a name in what looks like its declaration, or -1.
func (o *outline) declaringStar(name int) int {
	star := name - 1
	for slices.Contains([]string{"const", "restrict", "__restrict", "__restrict__"}, o.text(star)) {
		star--
	}
	if star < 1 || o.text(star) != "*" || o.text(star-1) == "else" || !o.tokens[star-1].isName && o.text(star-1) != "," {
		return -1
	}
	return star
}
