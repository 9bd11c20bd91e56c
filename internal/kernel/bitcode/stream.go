// Package bitcode checks and outlines LLVM bitcode. LLVM's own reader ends the
// process on a malformed stream, so this one must refuse it first.
package bitcode

import (
	"errors"
	"fmt"
	"slices"
)

// block is a node of the stream's tree.
type block struct {
	id uint64
	// word is the position of its contents, in 32-bit words.
	word    int
	records []record
	blocks  []*block
}

type record struct {
	code     uint64
	operands []uint64
	blob     []byte
}

// operand returns the i-th operand, or 0 past the record's end.
func (r record) operand(i int) uint64 {
	if i < len(r.operands) {
		return r.operands[i]
	}
	return 0
}

func (b *block) children(id uint64) []*block {
	return slices.DeleteFunc(slices.Clone(b.blocks), func(child *block) bool { return child.id != id })
}

// all returns the records of every child with this id.
func (b *block) all(id uint64) (records []record) {
	for _, child := range b.children(id) {
		records = append(records, child.records...)
	}
	return records
}

// The entries that every block may have. Higher ones name abbreviations.
const (
	endBlock = iota
	enterBlock
	defineAbbreviation
	plainRecord
	firstAbbreviation
)

const (
	wordBits  = 32
	maxDepth  = 16
	infoBlock = 0
	// setBlock, in the info block, says whose abbreviations follow.
	setBlock = 1
)

var errShort = errors.New("it ends too soon")

// reader keeps its first error, after which it reads zeros.
type reader struct {
	data   []byte
	bit    int
	err    error
	budget *budget
	// inherited holds the abbreviations that each kind of block starts with.
	inherited map[uint64][]abbreviation
}

func (r *reader) fail(problem string) {
	if r.err == nil {
		r.err = fmt.Errorf("it has %s at byte %d", problem, r.bit/8)
	}
}

// The sizes in memory of what a few bits may stand for.
const operandCost, recordCost = 8, 56

func (r *reader) charge(cost int) {
	if !r.budget.spend(cost) && r.err == nil {
		r.err = errCostly
	}
}

func (r *reader) left() uint64 { return uint64(8*len(r.data) - r.bit) }

func (r *reader) fixed(width uint64) (value uint64) {
	if r.err == nil && width > r.left() {
		r.err = errShort
	}
	for i := uint64(0); i < width && r.err == nil; i++ {
		value |= uint64(r.data[r.bit/8]>>(r.bit%8)&1) << i
		r.bit++
	}
	return value
}

func (r *reader) variable(width uint64) (value uint64) {
	more := uint64(1) << (width - 1)
	for shift := uint64(0); shift < 64; shift += width - 1 {
		chunk := r.fixed(width)
		value |= chunk &^ more << shift
		if chunk&more == 0 {
			return value
		}
	}
	r.fail("an endless number")
	return 0
}

// count reads a length, which cannot exceed the bits that are left.
func (r *reader) count(width uint64) int {
	n := r.variable(width)
	if n > r.left() {
		r.fail("a length past its end")
		return 0
	}
	return int(n)
}

func (r *reader) align() { r.fixed(uint64(-r.bit & (wordBits - 1))) }

// parse returns a root whose children are the stream's blocks.
func parse(data []byte, b *budget) (*block, error) {
	r := &reader{data: data, bit: wordBits, budget: b, inherited: map[uint64][]abbreviation{}}
	root := new(block)
	for r.err == nil && slices.ContainsFunc(data[r.bit/8:], func(b byte) bool { return b != 0 }) { // zeros are padding
		if r.fixed(2) != enterBlock {
			r.fail("something other than a block")
		}
		root.blocks = append(root.blocks, r.block(0))
	}
	return root, r.err
}

func (r *reader) block(depth int) *block {
	b := &block{id: r.variable(8)}
	width := r.variable(4)
	r.align()
	words := int(r.fixed(wordBits))
	b.word = r.bit / wordBits
	if width < 2 || width > wordBits || depth > maxDepth {
		r.fail("a malformed block")
	}
	abbreviations := slices.Clone(r.inherited[b.id])
	r.charge(len(abbreviations))
	for r.err == nil {
		r.charge(recordCost)
		switch entry := r.fixed(width); {
		case entry == endBlock:
			r.align()
			if r.bit != (b.word+words)*wordBits {
				r.fail("a block of the wrong length")
			}
			return b
		case entry == enterBlock:
			b.blocks = append(b.blocks, r.block(depth+1))
		case entry == defineAbbreviation && b.id == infoBlock:
			r.inherit(b.records)
		case entry == defineAbbreviation:
			abbreviations = append(abbreviations, r.abbreviation())
		case entry == plainRecord:
			b.records = append(b.records, r.plainRecord())
		case entry-firstAbbreviation < uint64(len(abbreviations)):
			b.records = append(b.records, r.abbreviatedRecord(abbreviations[entry-firstAbbreviation]))
		default:
			r.fail("an undefined abbreviation")
		}
	}
	return b
}

// inherit reads an abbreviation for the kind of block that the info block last named.
func (r *reader) inherit(earlier []record) {
	for _, rec := range slices.Backward(earlier) {
		r.charge(1)
		if rec.code == setBlock && len(rec.operands) > 0 {
			r.inherited[rec.operands[0]] = append(r.inherited[rec.operands[0]], r.abbreviation())
			return
		}
	}
	r.fail("an abbreviation for no block")
}
