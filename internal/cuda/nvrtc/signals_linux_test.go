package nvrtc

import (
	"testing"

	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/internal/suites/testenv"
)

func TestTheFirstProgramRunsUnderGosSignalHandlers(t *testing.T) {
	l, err := Load()
	if err != nil {
		testenv.CUDACompilers.Missing(t, err)
	}
	l.first.Do(l.startFrontEnd)
	before, compiled := testenv.SignalActions(), make(chan error, 1)
	go func() {
		_, err := l.Compile(Job{Unit: source.File{Name: "k.cu", Content: "__global__ void k() {}"}})
		compiled <- err
	}()
	for len(compiled) == 0 && !t.Failed() {
		if changed := before.Changed(); len(changed) > 0 {
			t.Errorf("the compiler has taken %q", changed)
		}
	}
	if err := <-compiled; err != nil {
		t.Error(err)
	}
}
