package device

// Transfer is a copy of some bytes between staging memory and a block, at an offset there.
type Transfer struct {
	Host   []byte
	Mem    Mem
	Offset int
}

// Batcher is a Stream that can enqueue many transfers for little more than the cost of one.
// The transfers must not be empty, and may run in any order.
type Batcher interface {
	UploadAll([]Transfer) error
	DownloadAll([]Transfer) error
}
