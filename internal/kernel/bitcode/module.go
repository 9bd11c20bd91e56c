package bitcode

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// The kinds of block.
const (
	moduleBlock         = 8
	attributeListBlock  = 9
	attributeGroupBlock = 10
	constantBlock       = 11
	functionBlock       = 12
	producerBlock       = 13
	symbolBlock         = 14
	metadataBlock       = 15
	typeBlock           = 17
	stringBlock         = 23
)

// The records of a module.
const (
	versionRecord      = 1
	tripleRecord       = 2
	layoutRecord       = 3
	variableRecord     = 7
	functionRecord     = 8
	symbolOffsetRecord = 13
	aliasRecord        = 14
)

// The records of other blocks.
const (
	setTypeRecord        = 1
	symbolRecord         = 1
	functionSymbolRecord = 3
	metadataNameRecord   = 4
)

// namedVersion is the first in which a module's names are in a string table: that of LLVM 5.
const namedVersion = 2

// Is reports whether data starts as bitcode does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte("BC\xc0\xde")) }

// Outline checks the structure of bitcode, and returns as text its header, its
// named types and the first line of each function.
func Outline(data []byte) (string, error) {
	m, err := readModule(data)
	if err != nil {
		return "", err
	}
	m.types = newTypeTable(m.all(typeBlock), m.budget)
	m.attributeLists = m.all(attributeListBlock)
	m.attributeGroups = m.spellAttributeGroups()
	if err := m.checkOffsets(); err != nil {
		return "", err
	}
	outline, err := m.outline()
	if m.budget.spent() {
		return "", errCostly
	}
	return outline, err
}

// Definitions returns the functions and variables that bitcode defines, and that no other input of a link may.
func Definitions(data []byte) (symbols []string, err error) {
	m, err := readModule(data)
	if err != nil {
		return nil, err
	}
	const externalLinkage = 0
	for _, rec := range m.records {
		// The fifth operand says that a function has no body, or gives a variable's initial value.
		defined := rec.code == functionRecord && rec.operand(4) == 0 || rec.code == variableRecord && rec.operand(4) != 0
		if name, found := m.name(rec); found && defined && rec.operand(5) == externalLinkage {
			symbols = append(symbols, string(name))
		}
	}
	return symbols, nil
}

func readModule(data []byte) (module, error) {
	if !Is(data) || len(data)%4 != 0 {
		return module{}, errShort
	}
	b := newBudget(len(data))
	root, err := parse(data, b)
	if err != nil {
		return module{}, err
	}
	modules := root.children(moduleBlock)
	if len(modules) != 1 || root.blocks[0].id != producerBlock {
		return module{}, errors.New("it is not one module, after the name of its producer")
	}
	m := module{block: modules[0], budget: b}
	for _, rec := range root.all(stringBlock) {
		m.names = rec.blob
	}
	return m, nil
}

type module struct {
	*block
	budget *budget
	types  typeTable
	names  []byte

	attributeLists  []record
	attributeGroups map[uint64]attributeGroup
}

// name looks up the name of a function or a variable in the string table.
func (m module) name(global record) (name []byte, found bool) {
	at, size := global.operand(0), global.operand(1)
	if at > uint64(len(m.names)) || size > uint64(len(m.names))-at {
		return nil, false
	}
	return m.names[at : at+size], true
}

// checkOffsets makes sure that where LLVM jumps, it finds the block that it expects.
func (m module) checkOffsets() error {
	const headerWords = 2
	ids, globals := map[uint64]uint64{}, m.globals()
	for _, b := range m.blocks {
		ids[uint64(b.word-headerWords)] = b.id
	}
	for _, rec := range m.records {
		if rec.code == symbolOffsetRecord && ids[rec.operand(0)] != symbolBlock {
			return errors.New("its symbol table is not where it says")
		}
	}
	for _, rec := range m.all(symbolBlock) {
		if rec.code == functionSymbolRecord && (ids[rec.operand(1)] != functionBlock || rec.operand(0) >= globals) {
			return errors.New("a function is not where its symbol table says")
		}
	}
	return nil
}

func (m module) globals() (count uint64) {
	for _, rec := range m.records {
		if rec.code == variableRecord || rec.code == functionRecord || rec.code == aliasRecord {
			count++
		}
	}
	return count
}

// firstArgument returns the number of each function's first argument, which follows the module's own values.
func (m module) firstArgument() uint64 {
	count := m.globals()
	for _, rec := range m.all(constantBlock) {
		if rec.code != setTypeRecord {
			count++
		}
	}
	return count
}

func (m module) outline() (string, error) {
	var out strings.Builder
	bodies := m.children(functionBlock)
	first := m.firstArgument()
	version := uint64(0)
	for _, rec := range m.records {
		switch rec.code {
		case versionRecord:
			version = rec.operand(0)
		case tripleRecord:
			fmt.Fprintf(&out, "target triple = %s\n", quoted(rec.operands))
		case layoutRecord:
			fmt.Fprintf(&out, "target datalayout = %s\n", quoted(rec.operands))
		case functionRecord:
			name, found := m.name(rec)
			isDeclaration := rec.operand(4) != 0
			switch {
			case version < namedVersion:
			case !found:
				return "", errors.New("a function's name is not in its string table")
			case !m.budget.spend(len(name)):
				return "", errCostly
			case isDeclaration:
				fmt.Fprintf(&out, "declare void @%s()\n", quoted(name))
			case len(bodies) == 0:
				return "", errors.New("a function has no body")
			default:
				fmt.Fprintf(&out, "define void @%s(%s)\n", quoted(name), m.params(rec, bodies[0], first))
				bodies = bodies[1:]
			}
		}
	}
	for _, rec := range m.all(symbolBlock) { // older bitcode gives only names, which tell whether it needs libdevice
		if rec.code == symbolRecord && len(rec.operands) > 1 {
			fmt.Fprintf(&out, "declare void @%s()\n", quoted(rec.operands[1:]))
		}
	}
	for _, rec := range m.all(metadataBlock) {
		if rec.code == metadataNameRecord && text(rec.operands) == "nvvmir.version" {
			out.WriteString("!nvvmir.version = !{}\n")
		}
	}
	return out.String() + m.types.definitions(), nil
}

func (m module) params(function record, body *block, firstArgument uint64) string {
	params := m.types.params(function.operand(2))
	attributes, names := m.attributes(function.operand(6)), map[uint64]string{}
	for _, rec := range body.all(symbolBlock) {
		if rec.code == symbolRecord && len(rec.operands) > 1 {
			names[rec.operand(0)-firstArgument] = " %" + quoted(rec.operands[1:])
		}
	}
	for i := range params {
		params[i] += strings.Join(attributes[uint64(i+1)], "") + names[uint64(i)]
	}
	return strings.Join(params, ", ")
}

// text replaces what could not stand between quotes.
func text[C byte | uint64](characters []C) string {
	spelt := make([]byte, len(characters))
	for i, c := range characters {
		spelt[i] = byte(c)
		if c < ' ' || c == '"' || uint64(c) > 0xff {
			spelt[i] = '?'
		}
	}
	return string(spelt)
}

func quoted[C byte | uint64](characters []C) string { return `"` + text(characters) + `"` }
