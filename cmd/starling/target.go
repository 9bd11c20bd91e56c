package main

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/support/checksum"
)

var (
	sourceBackends = map[string]string{".cl": device.OpenCL, ".cu": device.CUDA, ".ll": device.CUDA, ".bc": device.CUDA, ".ptx": device.CUDA}
	cudaBinaries   = []string{".cubin", ".fatbin", ".ltoir", ".ptx"}
)

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// deviceName returns the name that --device stands for, or "".
func (r *request) deviceName() (string, error) {
	index, err := strconv.Atoi(r.device)
	if err != nil {
		if !slices.Contains([]string{"", device.OpenCL, device.CUDA}, backendOf(r.device)) {
			return "", fmt.Errorf("--device is %q: give an index or a name from --list, such as opencl0", r.device)
		}
		if backend := backendOf(r.device); backend != r.device {
			found := findDevices(backend).Devices
			if len(found) > 0 && !slices.ContainsFunc(found, func(d foundDevice) bool { return d.Name == r.device }) {
				return "", fmt.Errorf("there is no device %s: %s has %d, numbered from 0", r.device, backend, len(found))
			}
		}
		return r.device, nil
	}
	found := findDevices(device.OpenCL, device.CUDA).Devices
	if index < 0 || index >= len(found) {
		return "", fmt.Errorf("there is no device %d: --list shows %d, numbered from 0", index, len(found))
	}
	return found[index].Name, nil
}

// backend returns the back end that the flags and the files agree on.
func (r *request) backend(deviceName string, binaries [][]byte) (string, error) {
	chosen, by := backendOf(deviceName), "the device "+deviceName
	if r.arch != "" {
		chosen, by = device.CUDA, "--arch"
	}
	for _, path := range r.sources {
		backend := sourceBackends[extension(path)]
		switch {
		case backend == "" && backendOf(deviceName) == device.OpenCL: // it has only one language
		case backend == "":
			return "", fmt.Errorf("%s is no known kind of source: use .cl, .cu, .ll, .bc or .ptx, or give a binary with -b", path)
		case chosen == "":
			chosen, by = backend, path
		case chosen != backend:
			return "", fmt.Errorf("%s is for %s, but %s is for %s", path, backend, by, chosen)
		}
	}
	if chosen == "" {
		chosen = binaryBackend(r.binaries[0], binaries[0])
	}
	return chosen, nil
}

func binaryBackend(path string, binary []byte) string {
	const elfMagic, fatbinMagic = "\x7fELF", "\x50\xed\x55\xba"
	looksLikeCUDA := slices.Contains(cudaBinaries, extension(path)) || bytes.HasPrefix(binary, []byte(elfMagic)) || bytes.HasPrefix(binary, []byte(fatbinMagic))
	if subject := checksum.Subject(binary); subject == checksum.CUDA || subject == "" && looksLikeCUDA {
		return device.CUDA
	}
	return device.OpenCL
}

// targets returns the devices to try, in order.
func (r *request) targets(backend, deviceName string) ([]foundDevice, error) {
	if r.arch != "" {
		return []foundDevice{{}}, nil
	}
	found := findDevices(backend)
	if len(found.Missing) > 0 {
		reason := found.Missing[0].Reason
		if backend == device.CUDA {
			reason += "; to build with no GPU, name a target, as in --arch sm_90"
		}
		return nil, errors.New(reason)
	}
	if deviceName == "" || deviceName == backend {
		return found.Devices, nil
	}
	return slices.DeleteFunc(found.Devices, func(d foundDevice) bool { return d.Name != deviceName }), nil
}
