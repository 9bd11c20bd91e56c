package record

import (
	"fmt"
	"sync/atomic"

	"github.com/starling-go/starling/internal/memory/box"
)

// Tag keeps the number of some data in the latest session to have met it. The zero value has none.
type Tag struct{ packed atomic.Uint64 }

const tagBits = 40

// Data is some data or a view, as a trace needs it.
type Data interface {
	Tag() *Tag
	// Describe returns the data that it is part of, which may be itself.
	Describe() (whole Data, d Description)
}

// Description is what a trace says of some data.
type Description struct {
	// Name is the name of the whole data, or empty. Type is its shape and element type, and Part a view's spans.
	Name, Type, Part string
	Bytes            int
	Box              box.Box
}

type dataArgs struct {
	ID    uint64 `json:"id"`
	Whole uint64 `json:"whole"`
	Name  string `json:"name"`
	Bytes int    `json:"bytes"`
	From  [3]int `json:"from"`
	To    [3]int `json:"to"`
}

// number returns some data's number in the trace. The first time, it also adds the data's description to a block.
func (s *Session) number(b *block, tag *Tag, d Data) uint64 {
	for {
		packed := tag.packed.Load()
		if packed>>tagBits == s.serial%(1<<(64-tagBits)) {
			return packed % (1 << tagBits)
		}
		id := s.lastData.Add(1)
		if tag.packed.CompareAndSwap(packed, s.serial<<tagBits|id) {
			args := s.describe(b, d, id)
			b.others = append(b.others, event{Phase: "M", Name: "starling_data", Args: args})
			return id
		}
	}
}

func (s *Session) describe(b *block, d Data, id uint64) dataArgs {
	whole, about := d.Describe()
	args := dataArgs{ID: id, Whole: id, Name: about.Name, Bytes: about.Bytes, From: about.Box.Lo, To: about.Box.Hi}
	if whole != d {
		args.Whole = s.number(b, whole.Tag(), whole)
	}
	if args.Name == "" {
		args.Name = fmt.Sprint(about.Type, "#", args.Whole)
	}
	args.Name += about.Part
	return args
}
