package diagnose

import (
	"strings"
	"testing"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

func TestCrampedKernelsAreAFinding(t *testing.T) {
	s := rounds(func(s sketch, at time.Duration) {
		task := s.task(stream, 0, at, at+10, s.previous()...)
		s.Tasks[task].Details = &tracefile.Details{Range: []int{1000003}, Cramped: "it uses shared memory"}
	})
	got := strings.Join(s.analyse().Findings, "\n")
	for _, want := range []string{"step on cuda0", "20 tasks", "[1000003]", "shared memory", "set GroupSize"} {
		if !strings.Contains(got, want) {
			t.Errorf("the findings lack %q: %s", want, got)
		}
	}
}
