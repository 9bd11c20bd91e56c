package cuda

import "github.com/starling-go/starling/internal/device"

func (s *stream) UploadAll(transfers []device.Transfer) error {
	for _, t := range transfers {
		s.batch.Upload(uintptr(t.Mem)+uintptr(t.Offset), t.Host)
	}
	return s.direct().CopyBatch(&s.batch)
}

func (s *stream) DownloadAll(transfers []device.Transfer) error {
	for _, t := range transfers {
		s.batch.Download(t.Host, uintptr(t.Mem)+uintptr(t.Offset))
	}
	return s.direct().CopyBatch(&s.batch)
}
