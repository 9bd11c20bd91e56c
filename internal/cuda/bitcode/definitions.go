package bitcode

// externalLinkage is that of a symbol which only one module may define.
const externalLinkage = 0

// Definitions returns the functions and variables that a module defines, and that no other may. It needs LLVM 5 or later.
func Definitions(data []byte) (symbols []string, err error) {
	if !Is(data) || len(data)%4 != 0 {
		return nil, errShort
	}
	root, err := parse(data, newBudget(len(data)))
	if err != nil {
		return nil, err
	}
	var names []byte
	for _, rec := range root.all(stringBlock) {
		names = rec.blob
	}
	for _, rec := range root.all(moduleBlock) {
		// The fifth operand says that a function has no body, or gives a variable's initial value.
		defined := rec.code == functionRecord && rec.operand(4) == 0 || rec.code == variableRecord && rec.operand(4) != 0
		at, size := rec.operand(0), rec.operand(1)
		if defined && rec.operand(5) == externalLinkage && at <= uint64(len(names)) && size <= uint64(len(names))-at {
			symbols = append(symbols, string(names[at:at+size]))
		}
	}
	return symbols, nil
}
