package gokernel

import (
	"fmt"
	"slices"
	"strings"
	"unsafe" // a piece is passed as its bytes

	"github.com/starling-go/starling/internal/device"
)

// A task's tables reach the device as the arguments of StoreEntry, a piece at a time. An upload would not do,
// because only a kernel can learn the address of an OpenCL buffer. Launches can also be captured, and need no staging memory.

// StoreEntry is the kernel that stores a Piece. It is part of each program that has tables.
const StoreEntry = "starling_store"

// These keep StoreEntry's arguments within the 1024 bytes that every OpenCL device takes.
const (
	pieceWords  = 96
	pieceBlocks = 12
)

// StoreGroup is the one group that runs StoreEntry.
const StoreGroup = leastGroup

// Piece is some words of a task's tables. The zero value is ready for use.
type Piece struct {
	value  pieceValue
	blocks []device.Mem
}

// pieceValue is starling_piece.
type pieceValue struct {
	first, count uint64
	words        [pieceWords]uint64
	// blocks is 0 for a word that is stored as it is, and otherwise counts from 1 to the block whose address is added.
	blocks [pieceWords]uint8
}

func storeText() string {
	var params, cases strings.Builder
	for i := 1; i <= pieceBlocks; i++ {
		fmt.Fprintf(&params, ", GLOBAL u8 *starling_block%d", i)
		fmt.Fprintf(&cases, "\t\tif (starling_values.blocks[i] == %[1]d) word += (u64)starling_block%[1]d;\n", i)
	}
	return fmt.Sprintf(`typedef struct { u64 first, count, words[%[1]d]; u8 blocks[%[1]d]; } starling_piece;
#ifdef __OPENCL_VERSION__
#define STARLING_ITEM get_local_id(0)
__kernel
#else
#define STARLING_ITEM threadIdx.x
extern "C" __global__
#endif
void %[2]s(GLOBAL u64 *starling_tables, starling_piece starling_values%[3]s) {
	for (u64 i = STARLING_ITEM; i < starling_values.count; i += %[4]d) {
		u64 word = starling_values.words[i];
%[5]s		starling_tables[starling_values.first + i] = word;
	}
}
`, pieceWords, StoreEntry, &params, StoreGroup, &cases)
}

// Cut takes as many words as fit from the tables of b, starting at first, and returns where the rest start.
func (p *Piece) Cut(b *Binding, first int) (rest int) {
	p.value = pieceValue{first: uint64(first)}
	p.blocks = p.blocks[:0]
	for i := range min(pieceWords, len(b.Tables)-first) {
		if block := b.bases[first+i]; block != 0 {
			if !slices.Contains(p.blocks, block) {
				if len(p.blocks) == pieceBlocks {
					break
				}
				p.blocks = append(p.blocks, block)
			}
			p.value.blocks[i] = uint8(1 + slices.Index(p.blocks, block))
		}
		p.value.words[i] = b.Tables[first+i]
		p.value.count++
	}
	return first + int(p.value.count)
}

// AppendArgs appends StoreEntry's arguments, given the memory for the tables.
func (p *Piece) AppendArgs(args []device.Arg, tables device.Mem) []device.Arg {
	args = append(args, device.Arg{Mem: tables}, device.Arg{Value: unsafe.Slice((*byte)(unsafe.Pointer(&p.value)), unsafe.Sizeof(p.value))})
	for _, block := range p.blocks {
		args = append(args, device.Arg{Mem: block})
	}
	return append(args, make([]device.Arg, pieceBlocks-len(p.blocks))...)
}
