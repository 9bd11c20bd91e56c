package device

import (
	"bytes"
	"encoding/binary"

	"github.com/starling-go/starling/internal/memory/box"
)

const (
	wordBytes = 4
	// maxPattern is the longest pattern that a device fills with. Each of its words takes a command.
	maxPattern = 64
)

// Pattern returns the shortest bytes whose repetition makes a value, or nil if those are too many to fill with.
func Pattern(value []byte) []byte {
	for n := 1; n <= min(len(value), maxPattern); n++ {
		if len(value)%n == 0 && bytes.Equal(value[n:], value[:len(value)-n]) {
			return value[:n]
		}
	}
	return nil
}

// InWords reports whether every row of a place starts and ends on a word.
func (p Place) InWords() bool {
	all := p.Offset | p.Size[box.Columns]
	if p.Size[box.Rows] > 1 {
		all |= p.RowStride
	}
	return all%wordBytes == 0
}

// Run returns a place of adjacent bytes.
func Run(mem Mem, offset, bytes int) Place {
	p := Place{Mem: mem, Layout: box.Packed([3]int{1, 1, bytes})}
	p.Offset = offset
	return p
}

// first returns the first n columns, rows or planes of a place.
func (p Place) first(axis, n int) Place {
	p.Size[axis] = n
	return p
}

// Fill repeats a Pattern along each row of a place that is not empty. Drivers fill
// with a byte or a word, so it writes any other pattern once, and then copies it.
func Fill(s Stream, dst Place, pattern []byte) error {
	if dst.Contiguous() {
		dst = Run(dst.Mem, dst.Offset, dst.Len())
	}
	plane := dst.first(box.Planes, 1)
	if plane.Contiguous() {
		plane = Run(dst.Mem, dst.Offset, plane.Len())
	}
	var err error
	if len(pattern) == 1 || wordBytes%len(pattern) == 0 && plane.InWords() {
		err = s.Fill(plane, wordOf(pattern))
	} else {
		err = fillByCopying(s, plane, pattern)
	}
	if err != nil {
		return err
	}
	return Repeat(s, dst, box.Planes, 1)
}

func fillByCopying(s Stream, plane Place, pattern []byte) error {
	step := 1
	if Run(0, plane.Offset, len(pattern)).InWords() {
		step = wordBytes
	}
	for at := 0; at < len(pattern); at += step {
		if err := s.Fill(Run(plane.Mem, plane.Offset+at, step), wordOf(pattern[at:at+step])); err != nil {
			return err
		}
	}
	if err := Repeat(s, plane.first(box.Rows, 1), box.Columns, len(pattern)); err != nil {
		return err
	}
	return Repeat(s, plane, box.Rows, 1)
}

// wordOf repeats one, two or four bytes.
func wordOf(pattern []byte) uint32 {
	var word [wordBytes]byte
	for i := range word {
		word[i] = pattern[i%len(pattern)]
	}
	return binary.NativeEndian.Uint32(word[:])
}

// Repeat copies the first n columns, rows or planes of a place over the rest. Each copy doubles them.
func Repeat(s Stream, p Place, axis, n int) error {
	stride := [...]int{p.PlaneStride, p.RowStride, 1}[axis]
	for ; n < p.Size[axis]; n *= 2 {
		src := p.first(axis, min(n, p.Size[axis]-n))
		dst := src
		dst.Offset += n * stride
		if err := s.Copy(dst, src); err != nil {
			return err
		}
	}
	return nil
}

// Zero clears a place that is not empty.
func Zero(s Stream, dst Place) error {
	if dst.Contiguous() {
		return s.Clear(dst.Mem, dst.Offset, dst.Len())
	}
	return Fill(s, dst, []byte{0})
}
