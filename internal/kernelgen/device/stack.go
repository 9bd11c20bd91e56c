package device

import "github.com/starling-go/starling/internal/kernelgen/ir"

// maxPrivateBytes bounds a work-item's arrays. A driver for the host's CPU may keep those of a whole group on one thread's stack.
const maxPrivateBytes = 16 << 10

func (f *function) charge(v *ir.Var, bytes int) {
	if !v.Type.Holds(ir.Array) {
		return
	}
	f.ownBytes += bytes
	if total := f.ownBytes + f.calleeBytes; total > maxPrivateBytes {
		f.refuseStack(v, total)
	}
}

func (f *function) refuseStack(v *ir.Var, total int) {
	pos := f.kernel.Pos
	if v != nil && v.Pos.IsValid() {
		pos = v.Pos
	}
	ir.Refuse(pos, "a work-item's own arrays take %d bytes, and a device allows %d: use a group's variable, or a data.Scratch", total, maxPrivateBytes)
}
