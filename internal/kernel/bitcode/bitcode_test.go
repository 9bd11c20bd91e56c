package bitcode

import (
	"encoding/binary"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// writer makes a stream whose blocks have entries of entryBits.
type writer struct {
	data []byte
	bit  int
}

const entryBits = 3

func (w *writer) fixed(width int, value uint64) {
	for i := range width {
		if w.bit%8 == 0 {
			w.data = append(w.data, 0)
		}
		w.data[w.bit/8] |= byte(value>>i&1) << (w.bit % 8)
		w.bit++
	}
}

func (w *writer) variable(width int, value uint64) {
	more := uint64(1) << (width - 1)
	for ; value >= more; value /= more {
		w.fixed(width, value%more|more)
	}
	w.fixed(width, value)
}

func (w *writer) block(outerBits int, id uint64, contents func()) {
	w.fixed(outerBits, enterBlock)
	w.variable(8, id)
	w.variable(4, entryBits)
	w.fixed(-w.bit&31+wordBits, 0)
	start := len(w.data)
	contents()
	w.fixed(entryBits, endBlock)
	w.fixed(-w.bit&31, 0)
	binary.LittleEndian.PutUint32(w.data[start-4:], uint32(len(w.data)-start)/4)
}

func (w *writer) record(code uint64, operands ...uint64) {
	w.fixed(entryBits, plainRecord)
	for _, n := range slices.Concat([]uint64{code, uint64(len(operands))}, operands) {
		w.variable(6, n)
	}
}

// stream returns a module, and a string table that holds names.
func stream(names string, module func(*writer)) []byte {
	w := &writer{[]byte("BC\xc0\xde"), wordBits}
	w.block(2, producerBlock, func() {})
	w.block(2, moduleBlock, func() {
		w.record(versionRecord, namedVersion)
		module(w)
	})
	w.block(2, stringBlock, func() {
		w.fixed(entryBits, defineAbbreviation)
		w.variable(5, 2)
		w.fixed(9, 1<<1|1) // a literal code
		w.fixed(4, blobField<<1)
		w.fixed(entryBits, firstAbbreviation)
		w.variable(6, uint64(len(names)))
		w.fixed(-w.bit&31, 0)
		w.data, w.bit = append(w.data, names...), w.bit+8*len(names)
		w.fixed(-w.bit&31, 0)
	})
	return w.data
}

func TestAStreamThatUnpacksWithoutBoundIsRefused(t *testing.T) {
	const n = 3000
	// large makes type 12 one with a long spelling.
	large := func(w *writer) {
		w.record(integerType, 32)
		for i := range uint64(12) {
			w.record(literalStruct, 0, i, i)
		}
	}
	for name, module := range map[string]func(*writer){
		"long records": func(w *writer) {
			w.fixed(entryBits, defineAbbreviation)
			w.variable(5, n)
			for range n {
				w.fixed(9, 1)
			}
			for range n {
				w.fixed(entryBits, firstAbbreviation)
			}
		},
		"long names": func(w *writer) {
			for range n {
				w.record(functionRecord, 0, n, 0, 0, 1)
			}
		},
		"long types": func(w *writer) {
			w.block(entryBits, typeBlock, func() {
				large(w)
				w.record(namedStruct, slices.Repeat([]uint64{12}, n)...)
			})
		},
		"long signatures": func(w *writer) {
			w.block(entryBits, typeBlock, func() { w.record(functionType, make([]uint64, n)...) })
			for range n {
				w.record(functionRecord)
				w.block(entryBits, functionBlock, func() {})
			}
		},
	} {
		if outline, err := Outline(stream(strings.Repeat("x", n), module)); !errors.Is(err, errCostly) {
			t.Errorf("%s: got %d bytes, %v", name, len(outline), err)
		}
	}
}

// outlineLine lets no name leave its quotes, where it could pass for a header that the module lacks.
var outlineLine = regexp.MustCompile(
	`^(target (triple|datalayout) = "[^"]*"|de(clare|fine) void @"[^"]*"\(([^"]|"[^"]*")*\)|!nvvmir.version = !\{\}|%([^"]|"[^"]*")*)\n$`)

func FuzzOutline(f *testing.F) {
	for _, name := range []string{"absolute.bc", "llvm18.bc", "no-layout.bc"} {
		seed, err := os.ReadFile("../../../worker/cuda/testdata/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(seed)
	}
	const quoting = `" !nvvmir.version`
	f.Add(stream(quoting, func(w *writer) { w.record(functionRecord, 0, uint64(len(quoting)), 0, 0, 1) }))
	f.Fuzz(func(t *testing.T, data []byte) {
		outline, err := Outline(data)
		if err != nil {
			return
		}
		for line := range strings.Lines(outline) {
			if !outlineLine.MatchString(line) {
				t.Errorf("it has the line %q", line)
			}
		}
		if padded, err := Outline(slices.Concat(data, make([]byte, 8))); err != nil || padded != outline {
			t.Errorf("padding changed %q into %q, %v", outline, padded, err)
		}
	})
}
