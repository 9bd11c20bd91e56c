package ir

// mostStreamingOperations bounds a streaming loop's turn. In a longer one the arithmetic hides the loads anyway.
const mostStreamingOperations = 40

// IsStreaming reports whether s is a short innermost loop with a counter, which reads the task's data, and which only a panic can end
// early. Its time on a GPU is that of waiting for each load, unless the loads of several turns overlap.
// If the loop writes data, only the loads of an In can overlap, so it must read one.
func IsStreaming(s Stmt) bool {
	if !hasCounter(s) {
		return false
	}
	body := *s.Parts().Bodies[0]
	read := Read(body.Reached())
	if !read.Any((*Var).IsData) || body.WritesData() && !read.Any((*Var).IsInput) {
		return false
	}
	return isStraight(s) && body.Operations() <= mostStreamingOperations
}

// WritesData reports whether the body or one of its Funcs writes to the task's data.
func (b Body) WritesData() bool { return Written(b.Reached()).Any((*Var).IsData) }

func hasCounter(s Stmt) bool {
	loop, isLoop := s.(*Loop)
	if !isLoop {
		_, isCount := s.(*Count)
		return isCount
	}
	if len(loop.Body) == 0 || len(loop.Cond.Args) != 2 || loop.Cond.Args[0].Op != Variable {
		return false
	}
	step, isAssign := loop.Body[len(loop.Body)-1].(*Assign)
	return isAssign && step.To.Var == loop.Cond.Args[0].Var && step.To.Type.IsInteger() && (step.Value.Op == Add || step.Value.Op == Sub)
}

// isStraight reports whether a loop's body has no loop of any kind, and no way out but its own checks.
func isStraight(loop Stmt) bool {
	body := *loop.Parts().Bodies[0]
	_, isCount := loop.(*Count) // a Loop that starts its next turn early skips its step
	for s := range body.Reached() {
		switch s.(type) {
		case *Loop, *Count, *Parallel, *Fold, *Copy:
			return false
		}
	}
	blocks := map[*Label]bool{}
	for s := range body.Stmts() {
		switch s := s.(type) {
		case *Return:
			return false
		case *Call:
			if s.Func.Body.MayPanic() {
				return false
			}
		case *Block:
			blocks[s.Label] = true
		case *Jump:
			continues := isCount && *s == Jump{Label: LabelOf(loop), Next: true}
			if !blocks[s.Label] && !continues {
				return false
			}
		}
	}
	return true
}

// Operations estimates the instructions of a body and its Funcs, apart from its checks.
func (b Body) Operations() (count int) {
	const perLibraryCall = 20
	for s := range b.Reached() {
		if _, isCheck := s.(*Check); isCheck {
			continue
		}
		for _, e := range s.Parts().Exprs {
			(*e).Visit(func(part *Expr) {
				switch {
				case part.Op == Library:
					count += perLibraryCall
				case len(part.Args) > 1:
					count++
				}
			})
		}
	}
	return count
}
