package coherence

import (
	"hash/maphash"

	"github.com/starling-go/starling/internal/memory/box"
)

// fingerprintSeed is the process's secret, so that a fingerprint in a trace tells nothing of the contents.
var fingerprintSeed = maphash.MakeSeed()

// Fingerprint hashes a sample of what an upload has copied, so that a trace can tell the same contents under another handle.
// It returns 0 unless the copy is an upload. Only a Watcher that is being told of the copy may call it.
func (c Copy) Fingerprint() uint64 {
	const pieces, pieceBytes = 64, 64
	b := c.Buffer
	if c.From != hostName || !b.whole.root.hosted.Load() || !b.whole.gate.Enter() {
		return 0
	}
	defer b.whole.gate.Leave()
	memory, _ := b.whole.root.HostBytes()
	layout := b.onHost(c.Part).InBytes(int(b.Elem.Size()))
	rows, width := layout.Size[box.Rows], layout.Size[box.Columns]
	var hash maphash.Hash
	hash.SetSeed(fingerprintSeed)
	maphash.WriteComparable(&hash, c.Part) // two parts of one view may well be alike
	for at := 0; at < c.Bytes; at += max(pieceBytes, c.Bytes/pieces) {
		row, column := at/width, at%width
		first := layout.Offset + row/rows*layout.PlaneStride + row%rows*layout.RowStride + column
		_, _ = hash.Write(memory[first:][:min(pieceBytes, width-column)]) // it cannot fail
	}
	return hash.Sum64()>>11 | 1 // few enough bits for any reader of JSON
}
