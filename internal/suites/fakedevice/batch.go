package fakedevice

import (
	"slices"

	"github.com/starling-go/starling/internal/device"
)

// UploadAll goes backwards, because a batch promises no order.
func (s *stream) UploadAll(transfers []device.Transfer) error {
	for _, t := range slices.Backward(transfers) {
		if err := s.Upload(t.Mem, t.Offset, t.Host); err != nil {
			return err
		}
	}
	return nil
}

func (s *stream) DownloadAll(transfers []device.Transfer) error {
	for _, t := range slices.Backward(transfers) {
		if err := s.Download(t.Host, t.Mem, t.Offset); err != nil {
			return err
		}
	}
	return nil
}
