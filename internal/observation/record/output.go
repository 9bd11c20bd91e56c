package record

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
)

// interimEnding closes the JSON of a trace that is still being recorded.
const interimEnding = `{"ph":"M","name":"starling_unfinished","pid":1}` + "\n]}\n"

// output is a trace's file. Perfetto refuses JSON or gzip that does not end, so each write is followed by an ending,
// which the next write replaces. A process that dies between two writes then leaves a whole file.
type output struct {
	file *os.File
	// seekable is false for a pipe or a device, which gets only the last ending.
	seekable bool
	// offset is where the ending begins.
	offset int64
	ending []byte

	// compressor is nil unless the file is gzipped. checksum and length are of all that it has been given.
	compressor       *gzip.Writer
	compressed       bytes.Buffer
	checksum, length uint32
}

func createOutput(path string) (*output, error) {
	file, err := traceContent.CreatePrivate(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	o := &output{file: file, seekable: err == nil && info.Mode().IsRegular()}
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		o.compressor, _ = gzip.NewWriterLevel(&o.compressed, gzip.BestSpeed) // fails only for a bad level
	}
	return o, nil
}

// write adds whole events. It may use the room past the end of text.
func (o *output) write(text []byte) error {
	if o.compressor == nil {
		return o.put(text, []byte(interimEnding))
	}
	o.compress(text)
	_ = o.compressor.Flush() // a buffer takes everything
	return o.put(o.compressed.Bytes(), o.gzipEnding())
}

// finish adds the last of the text.
func (o *output) finish(text []byte) error {
	if o.compressor != nil {
		o.compress(text)
		_ = o.compressor.Close() // a buffer takes everything
		text = o.compressed.Bytes()
	}
	if err := o.put(text, nil); err != nil || !o.seekable {
		return err
	}
	return o.file.Truncate(o.offset) // the interim ending may have been the longer
}

func (o *output) compress(text []byte) {
	o.compressed.Reset()
	_, _ = o.compressor.Write(text) // a buffer takes everything
	o.checksum = crc32.Update(o.checksum, crc32.IEEETable, text)
	o.length += uint32(len(text))
}

// gzipEnding ends a stream that has just been flushed, with an uncompressed last block (RFC 1951) and a trailer (RFC 1952).
func (o *output) gzipEnding() []byte {
	const lastStoredBlock, size = 1, uint16(len(interimEnding))
	ending := binary.LittleEndian.AppendUint16([]byte{lastStoredBlock}, size)
	ending = binary.LittleEndian.AppendUint16(ending, ^size)
	ending = append(ending, interimEnding...)
	ending = binary.LittleEndian.AppendUint32(ending, crc32.Update(o.checksum, crc32.IEEETable, []byte(interimEnding)))
	return binary.LittleEndian.AppendUint32(ending, o.length+uint32(size))
}

func (o *output) put(content, ending []byte) error {
	if !o.seekable {
		_, err := o.file.Write(content)
		return err
	}
	if _, err := o.file.WriteAt(append(content, ending...), o.offset); err != nil {
		// A full disk still has room for the ending that was there. The first error is the one to report.
		_ = o.file.Truncate(o.offset + int64(len(o.ending)))
		_, _ = o.file.WriteAt(o.ending, o.offset)
		return err
	}
	o.offset += int64(len(content))
	o.ending = ending
	return nil
}
