package fatbin

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/kernel/source"
)

func sample(tb testing.TB, name string) []byte {
	data, err := os.ReadFile("../../../worker/cuda/testdata/" + name + ".fatbin")
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"lto", "lz4", "sm80", "zstd"} {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		images, _ := Parse(data) // none on failure
		for _, image := range images {
			code, err := image.Code()
			packed, size := image.header.Flags&(lz4Flag|zstdFlag) != 0, int(image.header.PlainSize)
			switch {
			case err != nil:
			case image.Kind == LTO:
				if alone, err := Parse(code); err != nil || len(alone) != 1 || !bytes.Equal(alone[0].whole, image.whole) {
					t.Errorf("%v by itself gave %v, %v", image, alone, err)
				}
			case packed && (len(code) > size || len(code) < size && image.Kind != PTX), !packed && !bytes.Contains(data, code):
				t.Errorf("%+v gave %d bytes", image.header, len(code))
			}
		}
	})
}

func TestAnImagePastTheLimitIsNotUnpacked(t *testing.T) {
	for _, name := range []string{"lz4", "zstd"} {
		images, err := Parse(sample(t, name))
		if err != nil {
			t.Fatal(err)
		}
		images[0].header.PlainSize = source.MaxBytes + 1
		if _, err := images[0].Code(); !errors.Is(err, source.ErrTooLarge) || !strings.Contains(err.Error(), "268435457 bytes") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
