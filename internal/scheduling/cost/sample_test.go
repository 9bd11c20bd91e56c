package cost

import (
	"bytes"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
)

// A runtime wrote this sample, and every later version must read it. Never regenerate it: add another.
const version1Sample = "testdata/models-v1.json"

func TestTheVersion1Sample(t *testing.T) {
	const pocl, kernel = "opencl pthread-haswell-AMD EPYC", "twice@7a573961c054b229"
	record := func(codelet, implementation, device string, unit Unit, forgone time.Duration, times ...time.Duration) Record {
		class, size := Class{Log2: 12, Forgone: forgone}, int64(4096)
		if unit == Flops {
			class.Log2, size = 19, 1e6
		}
		for _, took := range times {
			class.Samples = append(class.Samples, Sample{Size: size, Took: took})
		}
		return Record{
			Key:     Key{Codelet: codelet, Implementation: implementation, Device: device, Unit: unit},
			Updated: time.Date(2026, 12, 29, 5, 37, 9, 0, time.UTC), Classes: []Class{class},
		}
	}
	want := []Record{
		record("twice", kernel, pocl, Flops, 0, 952, 872),
		record("twice", kernel, pocl, Bytes, 2857, 4439, 932),
		record("", Hinted, pocl, Flops, 0, 952, 872),
		record("", Download, pocl, Bytes, 0, 38402, 20278, 19708, 20488),
		record("twice", "cpu", "cpu AMD EPYC", Bytes, 0, 762, 421, 361, 351),
		record("", Upload, pocl, Bytes, 0, 28223, 22572, 22753, 22082),
	}
	if got, err := (&File{path: version1Sample}).Read(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
}

func TestASampleOfANewerVersionIsRefused(t *testing.T) {
	sample, err := os.ReadFile(version1Sample)
	if err != nil {
		t.Fatal(err)
	}
	_, err = decode(bytes.Replace(sample, []byte(`"version":1,`), []byte(`"version":99,`), 1))
	if !errors.Is(err, ErrNewer) || !strings.Contains(err.Error(), "version is 99") {
		t.Errorf("got %v, want an error that names the version", err)
	}
}
