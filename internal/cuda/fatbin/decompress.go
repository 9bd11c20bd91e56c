package fatbin

import (
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// decompressLZ4 decodes one LZ4 block, which must hold exactly size bytes.
func decompressLZ4(compressed []byte, size int) ([]byte, error) {
	code := make([]byte, size)
	written, err := lz4.UncompressBlock(compressed, code)
	if err != nil {
		return nil, err
	}
	if written != size {
		return nil, errShort
	}
	return code, nil
}

// decompressZstd decodes Zstandard frames, which must hold exactly size bytes.
func decompressZstd(compressed []byte, size int) ([]byte, error) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	code, err := decoder.DecodeAll(compressed, make([]byte, 0, size))
	if err != nil {
		return nil, err
	}
	if len(code) != size {
		return nil, errShort
	}
	return code, nil
}
