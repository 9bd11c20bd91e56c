package cuda

import (
	"errors"

	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
)

var backend = device.Link(&device.Backend{
	Name: device.CUDA, Devices: devices, Fold: foldKernel, Compare: compareKernel, Store: storeKernel, Translated: translatedSource, BuildDry: buildDry,
})

func devices() ([]device.Device, error) {
	if err := driver.Init(); err != nil {
		return nil, err
	}
	found, err := driver.Devices()
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, errors.New("the CUDA driver found no device")
	}
	gpus := make([]device.Device, len(found))
	for i, d := range found {
		gpus[i] = &physicalDevice{d}
	}
	return gpus, nil
}

type physicalDevice struct{ driver.Device }

// Info reports the whole memory as the largest allocation: CUDA sets no other limit.
func (d *physicalDevice) Info() device.Info {
	const threadsEach = 2048 // some multiprocessors hold only half of that
	return device.Info{
		Model: d.Name, UUID: d.UUID, Captures: driver.HasGraphs(), Batches: driver.HasBatches(),
		Memory: d.Memory, MaxAlloc: d.Memory, WorkItems: d.Multiprocessors * threadsEach,
	}
}

func (d *physicalDevice) Open() (device.Context, error) {
	primary, err := d.Retain()
	if err != nil {
		return nil, err
	}
	return &context{device: d, primary: primary, polledEvents: eventPool{polled: true}}, nil
}
