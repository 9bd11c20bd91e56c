package tracefile

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	gzipMagic  = "\x1f\x8b"
	bufferSize = 256 << 10
)

// source is a file's text. It remembers why the text ended, which tells a cut from bad JSON.
type source struct {
	text   io.Reader
	limits limits
	// read counts bytes, and lastEvent is its value when the latest event ended.
	read, lastEvent int64
	// start is the first few bytes.
	start []byte
	// pending is an error that came with bytes, and ended is the one that the parser has seen.
	pending, ended error
}

func newSource(r io.Reader, l limits) *source {
	buffered := bufio.NewReaderSize(r, bufferSize)
	s := &source{text: buffered, limits: l}
	magic, err := buffered.Peek(len(gzipMagic))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		s.pending = err
	case string(magic) == gzipMagic[:1]:
		s.pending = io.ErrUnexpectedEOF
	case string(magic) == gzipMagic:
		s.text, s.pending = gzip.NewReader(buffered)
	}
	s.text = transform.NewReader(s.text, unicode.BOMOverride(transform.Nop))
	return s
}

func (s *source) Read(p []byte) (n int, err error) {
	for n == 0 && s.pending == nil {
		n, s.pending = s.text.Read(p)
	}
	s.start = append(s.start, p[:min(n, len(opening)-len(s.start))]...)
	s.read += int64(n)
	switch {
	case s.read > s.limits.bytes:
		n = 0
		s.pending = tooLarge(humanize.IBytes(uint64(s.limits.bytes)) + " of JSON")
	case s.read-s.lastEvent > s.limits.eventBytes:
		n = 0
		s.pending = tooLarge(humanize.IBytes(uint64(s.limits.eventBytes)) + " in one event")
	}
	if n == 0 {
		s.ended = s.pending
	}
	return n, s.ended
}

// ranOut reports whether the parser has reached the end of what there is.
func (s *source) ranOut() bool {
	return errors.Is(s.ended, io.EOF) || errors.Is(s.ended, io.ErrUnexpectedEOF)
}
