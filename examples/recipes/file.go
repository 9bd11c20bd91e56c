package recipes

import (
	"context"
	"io"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

type loadArgs struct {
	File   io.ReaderAt
	Offset int64
	Chunk  data.Out[byte]
}

var load = codelet.New("load", cpu.Blocking(func(_ context.Context, a loadArgs) error {
	chunk := a.Chunk.Slice()
	_, err := io.ReadFull(io.NewSectionReader(a.File, a.Offset, int64(len(chunk))), chunk)
	return err
}))

type tallyArgs struct {
	Chunk  data.In[byte]
	Counts data.Reduce[int64]
}

//starling:kernel
func countBytes(r par.Range, a tallyArgs) {
	chunk, counts := a.Chunk.Slice(), a.Counts.Slice()
	for i := range r.Each(len(chunk)) {
		par.Add(&counts[chunk[i]], 1)
	}
}

var tally = codelet.New("tally", countBytesKernel)

// histogram counts how often each byte occurs in a file. A chunk of a few MiB suits a disk.
func histogram(ctx context.Context, rt *runtime.Runtime, file io.ReaderAt, size, chunkSize int64) ([]int64, error) {
	result := make([]int64, 256)
	counts := data.Wrap(result)
	g := rt.Group(ctx, runtime.FailFast())
	for offset := int64(0); offset < size && g.Err() == nil; offset += chunkSize {
		chunk := data.Temp[byte](int(min(chunkSize, size-offset)))
		runtime.Submit(g, load, loadArgs{file, offset, chunk.Out()})
		runtime.Submit(g, tally, tallyArgs{chunk.In(), counts.Reduce(data.Sum[int64]())})
	}
	return result, g.Wait()
}
