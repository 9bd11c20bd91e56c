package transport

// MaxPiece is the most bytes in one message of MPI's. Each is copied through MPI's own memory, so data
// moves in pieces that fit a core's cache, and one is copied while others travel. Only tests change it.
var MaxPiece = 256 << 10

const (
	// piecesAhead is how many of a transfer's pieces may be under way.
	piecesAhead = 8
	// stagingPressure is the staging memory in use from which a transfer starts with one piece, since the other rank may be far from ready.
	stagingPressure = 16 << 20
)

// inPieces starts a message for each piece, in order, and calls done when all have ended.
func (t *Transport) inPieces(start func([]byte, int, int, func()), bytes []byte, rank, tag int, done func()) {
	first := piecesAhead
	switch {
	case tag == SharedTag: // the next transfer's pieces must not come between this one's
		first = len(bytes)
	case t.comm.Staged() >= stagingPressure:
		first = 1
	}
	underWay := 0
	var advance func(limit int)
	advance = func(limit int) {
		for len(bytes) > 0 && underWay < limit {
			n := min(len(bytes), MaxPiece)
			underWay++
			start(bytes[:n], rank, tag, func() {
				underWay--
				advance(piecesAhead)
			})
			bytes = bytes[n:]
		}
		if underWay == 0 {
			done()
		}
	}
	advance(first)
}
