package driver

import "github.com/starling-go/starling/internal/device"

// origin returns the column, row and plane at which a place starts.
func origin(p device.Place) [3]int {
	return [3]int{p.Offset % p.RowStride, p.Offset % p.PlaneStride / p.RowStride, p.Offset / p.PlaneStride}
}

// Copy enqueues the copy of a box. A side on the host must be pinned if it is Go's memory: the driver uses it later.
func (q Queue) Copy(dst, src device.Place) error {
	f := newFrame()
	defer f.release()
	// The calls that involve the host name the buffer first, whichever way they copy.
	first := src
	second := dst
	fn := api.enqueueReadBufferRect
	name := "clEnqueueReadBufferRect"
	if src.Host != nil {
		first = dst
		second = src
		fn = api.enqueueWriteBufferRect
		name = "clEnqueueWriteBufferRect"
	}
	f.origins = [2][3]int{origin(first), origin(second)}
	f.global = [3]int{src.Size[2], src.Size[1], src.Size[0]}
	firstAt := address(&f.origins[0])
	secondAt := address(&f.origins[1])
	size := address(&f.global)
	firstRow := uintptr(first.RowStride)
	firstPlane := uintptr(first.PlaneStride)
	secondRow := uintptr(second.RowStride)
	secondPlane := uintptr(second.PlaneStride)
	switch {
	case second.Host != nil:
		return f.call(q.object, fn, q.id, uintptr(first.Mem), nonBlocking, firstAt, secondAt, size,
			firstRow, firstPlane, secondRow, secondPlane, address(&second.Host[0]), 0, 0, 0).commandErr(name)
	case src.Contiguous() && dst.Contiguous():
		return f.call(q.object, api.enqueueCopyBuffer, q.id, uintptr(src.Mem), uintptr(dst.Mem),
			uintptr(src.Offset), uintptr(dst.Offset), uintptr(src.Len()), 0, 0, 0).commandErr("clEnqueueCopyBuffer")
	}
	return f.call(q.object, api.enqueueCopyBufferRect, q.id, uintptr(src.Mem), uintptr(dst.Mem), firstAt, secondAt, size,
		firstRow, firstPlane, secondRow, secondPlane, 0, 0, 0).commandErr("clEnqueueCopyBufferRect")
}
