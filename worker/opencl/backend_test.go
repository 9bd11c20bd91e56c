package opencl

import (
	goruntime "runtime"
	"slices"
	"testing"

	"github.com/starling-go/starling/internal/opencl/driver"
	"github.com/starling-go/starling/internal/suites/testenv"
)

func TestInfo(t *testing.T) {
	on(t, everyDriver, func(r *rig) {
		info, gpu := r.device.Info(), r.driver.name == nvidia.name
		r.Logf("%+v", *r.device.(physicalDevice).Device)
		if info.Model == "" || info.MaxAlloc <= 0 || info.Memory < info.MaxAlloc {
			r.Errorf("the description is incomplete: %+v", info)
		}
		if info.HostCPU == gpu {
			r.Errorf("HostCPU is %v", info.HostCPU)
		}
		if gpu && info.UUID == [16]byte{} {
			r.Error("there is no UUID, so the card cannot be matched with CUDA's")
		}
	})
}

func TestTwoDevicesWithOneNameAreApart(t *testing.T) {
	on(t, []testDriver{twoPoCLs}, func(first *rig) {
		found := twoPoCLs.devices(first.T)
		if len(found) != 2 || found[0] == found[1] {
			first.Fatalf("the devices are %v, want two", found)
		}
		second := newRig(first.T, twoPoCLs, found[1])
		x, y := first.upload(1, 2), second.upload(3, 4)
		first.ok(first.stream.Launch(first.kernel(first.build(kernels), "add"), over(2, buffer(x), value[int32](10))))
		second.ok(second.stream.Launch(second.kernel(second.build(kernels), "add"), over(2, buffer(y), value[int32](20))))
		first.want(x, 11, 12)
		second.want(y, 23, 24)
	})
}

func TestNoDriverSaysWhatToInstall(t *testing.T) {
	if goruntime.GOOS != "linux" {
		t.Skip("only Linux's loaders can be told to ignore the machine's drivers")
	}
	for name, library := range map[string]string{"none registered": "", "registered but gone": "libstarling-absent.so"} {
		t.Run(name, func(t *testing.T) {
			if inChild, output := testenv.Child(t, testenv.OnlyICD(t, library)...); !inChild {
				pocl.checkOutput(t, output)
				return
			}
			found, err := backend.Devices()
			if len(found) > 0 {
				t.Errorf("found %v", found)
			}
			wantError(t, err, "install", "pocl-opencl-icd")
		})
	}
}

func TestAcceleratorsComeFirst(t *testing.T) {
	devices := []*driver.Device{
		{Name: "c", Platform: "A", CPU: true}, {Name: "b1", Platform: "Z"}, {Name: "b2", Platform: "Z"}, {Name: "a", Platform: "M"},
	}
	var names []string
	for _, d := range slices.SortedStableFunc(slices.Values(devices), compareDevices) {
		names = append(names, d.Name)
	}
	if want := []string{"a", "b1", "b2", "c"}; !slices.Equal(names, want) {
		t.Errorf("the order is %v, want %v", names, want)
	}
}
