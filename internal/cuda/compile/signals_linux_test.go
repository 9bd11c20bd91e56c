package compile_test

import (
	"testing"

	"github.com/starling-go/starling/internal/suites/testenv"
)

func TestSignalHandlersSurviveTheFirstBuilds(t *testing.T) {
	if inChild, _ := testenv.Child(t); !inChild {
		return
	}
	before := testenv.SignalActions()
	for language, sample := range samples {
		for _, arch := range []int{hopper, blackwell} {
			build(t, language, sample.good, arch)
			if changed := before.Changed(); len(changed) > 0 {
				t.Fatalf("building %s changed the handlers of %v", language, changed)
			}
		}
	}
}
