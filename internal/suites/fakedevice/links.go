package fakedevice

import (
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
)

// The steps behind copies. Stage allocates staging memory, and Unlock cannot fail.
const (
	Stage  Op = "stage"
	Lock   Op = "lock"
	Unlock Op = "unlock"
	Pull   Op = "pull"
)

const linkedModel = "linked fake"

// Linked describes a device that copies directly from others like it.
func Linked(info device.Info) device.Info {
	info.Model = linkedModel
	return info
}

func (c *context) LockHost([]byte) (func(), error) {
	if err := c.step(Lock); err != nil {
		return nil, err
	}
	release := c.driver.acquire()
	return func() {
		_ = c.step(Unlock)
		release()
	}, nil
}

func (c *context) Reach(from device.Context) device.Pull {
	peer, ok := from.(*context)
	if !ok || c.info.Model != linkedModel || peer.info.Model != linkedModel {
		return nil
	}
	return func(on device.Stream, dst, src device.Place) error {
		if err := peer.fault(); err != nil {
			return err
		}
		return on.(*stream).enqueue(Pull, func() {
			packed := make([]byte, src.Len())
			box.Pack(packed, peer.contents(src.Mem), src.Layout)
			box.Unpack(c.contents(dst.Mem), dst.Layout, packed)
		})
	}
}
