package driver

import (
	"runtime"
	"unsafe"

	"github.com/starling-go/starling/internal/device"
)

// Reach lets c, which must be current, use another context's memory, and reports whether it can.
// It is never undone, for the whole process shares both contexts.
func (c Context) Reach(peer Context) bool {
	if c == peer {
		return true
	}
	var can int32
	if Status(cuDeviceCanAccessPeer.Call(uintptr(unsafe.Pointer(&can)), c.device, peer.device)) != 0 || can == 0 {
		return false
	}
	status := Status(cuCtxEnablePeerAccess.Call(peer.handle, 0))
	return status == 0 || status == alreadyPeers
}

// CopyPeer copies a box between the memories of two contexts.
func (s *Stream) CopyPeer(dst device.Place, dstIn Context, src device.Place, srcIn Context) error {
	from, to := side(src), side(dst)
	if dst.Contiguous() && src.Contiguous() {
		return check("cuMemcpyPeerAsync", s.call(cuMemcpyPeerAsync, to.device, dstIn.handle, from.device, srcIn.handle, uintptr(src.Len()), s.handle))
	}
	from.context = srcIn.handle
	to.context = dstIn.handle
	s.box = boxCopy{from, to, src.Size[2], src.Size[1], src.Size[0]}
	defer runtime.KeepAlive(s)
	return check("cuMemcpy3DPeerAsync", s.call(cuMemcpy3DPeerAsync, uintptr(unsafe.Pointer(&s.box)), s.handle))
}
