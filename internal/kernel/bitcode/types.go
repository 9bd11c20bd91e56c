package bitcode

import (
	"fmt"
	"strings"
)

// The records of the type block.
const (
	typeCount     = 1
	opaqueType    = 6
	integerType   = 7
	pointerType   = 8
	arrayType     = 11
	vectorType    = 12
	literalStruct = 18
	structName    = 19
	namedStruct   = 20
	functionType  = 21
	opaquePointer = 25
)

const (
	unknownType = "void"
	// maxSpelling stops types that nest one another from doubling without end.
	maxSpelling = 1 << 16
)

var floatTypes = map[uint64]string{3: "float", 4: "double", 10: "half", 23: "bfloat"}

// typeTable holds a module's types by number.
type typeTable struct {
	records   []record
	spellings []string
	budget    *budget
}

func newTypeTable(records []record, b *budget) typeTable {
	var (
		t    = typeTable{budget: b}
		name string
	)
	// Named types go first, for only they may be used before they are defined.
	for _, rec := range records {
		switch rec.code {
		case typeCount:
		case structName:
			name = "%" + text(rec.operands)
			if strings.ContainsFunc(name[1:], needsQuotes) {
				name = "%" + quoted(rec.operands)
			}
		case namedStruct, opaqueType:
			if name == "" {
				name = fmt.Sprint("%", len(t.records))
			}
			t.records = append(t.records, rec)
			t.spellings = append(t.spellings, name)
			name = ""
		default:
			t.records = append(t.records, rec)
			t.spellings = append(t.spellings, unknownType)
		}
	}
	for i, rec := range t.records {
		if spelt := t.spell(rec); spelt != "" && len(spelt) <= maxSpelling {
			t.spellings[i] = spelt
		}
	}
	return t
}

func needsQuotes(c rune) bool { return !strings.ContainsRune(sixBitCharacters, c) }

func (t typeTable) spelling(number uint64) string {
	if number < uint64(len(t.spellings)) && t.budget.spend(len(t.spellings[number])) {
		return t.spellings[number]
	}
	return unknownType
}

// spell returns a type as text. It returns "" for a type that has a name, or that no parameter can have.
func (t typeTable) spell(rec record) string {
	switch rec.code {
	case integerType:
		return fmt.Sprint("i", rec.operand(0))
	case pointerType:
		return t.spelling(rec.operand(0)) + addressSpace(rec.operand(1)) + "*"
	case opaquePointer:
		return "ptr" + addressSpace(rec.operand(0))
	case arrayType:
		return fmt.Sprintf("[%d x %s]", rec.operand(0), t.spelling(rec.operand(1)))
	case vectorType:
		return fmt.Sprintf("<%d x %s>", rec.operand(0), t.spelling(rec.operand(1)))
	case literalStruct:
		return t.structBody(rec)
	default:
		return floatTypes[rec.code]
	}
}

func addressSpace(space uint64) string {
	if space == 0 {
		return ""
	}
	return fmt.Sprintf(" addrspace(%d)", space)
}

// list spells the types that a record names after its first skip operands.
func (t typeTable) list(rec record, skip int) (spelt []string) {
	for _, number := range rec.operands[min(skip, len(rec.operands)):] {
		if !t.budget.spend(operandCost) {
			return nil
		}
		spelt = append(spelt, t.spelling(number))
	}
	return spelt
}

func (t typeTable) structBody(rec record) string {
	body := "{" + strings.Join(t.list(rec, 1), ", ") + "}"
	if packed := rec.operand(0) != 0; packed {
		return "<" + body + ">"
	}
	return body
}

func (t typeTable) params(function uint64) []string {
	if function >= uint64(len(t.records)) || t.records[function].code != functionType {
		return nil
	}
	return t.list(t.records[function], 2) // after whether it is variadic, and its result
}

func (t typeTable) definitions() string {
	var out strings.Builder
	for i, rec := range t.records {
		if rec.code == namedStruct {
			fmt.Fprintf(&out, "%s = type %s\n", t.spellings[i], t.structBody(rec))
		}
	}
	return out.String()
}
