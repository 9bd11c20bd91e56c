package device

// Transfer is a copy of some bytes between staging memory and a block, at an offset there.
type Transfer struct {
	Host   []byte
	Mem    Mem
	Offset int
}

// Extend makes t cover another transfer too, and reports true, if that goes on from its end on both sides.
func (t *Transfer) Extend(next Transfer) bool {
	length := len(t.Host)
	if next.Mem != t.Mem || next.Offset != t.Offset+length || cap(t.Host) < length+len(next.Host) || &t.Host[:length+1][length] != &next.Host[0] {
		return false
	}
	t.Host = t.Host[:length+len(next.Host)]
	return true
}

// Batcher is a Stream that can enqueue many transfers for little more than the cost of one.
// The transfers must not be empty, and may run in any order.
type Batcher interface {
	UploadAll([]Transfer) error
	DownloadAll([]Transfer) error
}
