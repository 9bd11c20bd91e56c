package cost

import (
	"bytes"
	"errors"
	"math"
	"testing"
	"time"
)

func FuzzFile(f *testing.F) {
	for _, models := range []string{
		`{"codelet":"a","implementation":"cuda","device":"H100","unit":"bytes","updated":"2026-01-02T03:04:05Z","classes":[
			{"log2":3,"samples":[{"size":8,"ns":5},{"size":15,"ns":86400000000000}],"forgone_ns":7},
			{"log2":62,"samples":[{"size":9223372036854775807,"ns":1},{"size":4611686018427387904,"ns":1}]}]}`,
		`{"classes":[{"log2":64},{"log2":63},{"log2":-1},{"forgone_ns":9223372036854775807},{"samples":[{"size":0,"ns":-1}]},{},{}]},{},null`,
		`{"updated":"2026-01-02T03:04:05+24:00"}`,
	} {
		f.Add([]byte(`{"version":1,"models":[` + models + `]}`))
	}
	f.Add([]byte(`{"version":2,"models":7}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		records, err := decode(text)
		if err != nil {
			if !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNewer) {
				t.Errorf("the error is of no known kind: %v", err)
			}
			return
		}
		for _, r := range records {
			var link Link
			link.Restore(r.Classes)
			for _, size := range []int64{0, 1, 11, 1 << 20, 1 << 40, math.MaxInt64} {
				run, known := link.Estimate(size)
				if copying := link.Copy(int(min(size, math.MaxInt32))); known && (run < 1 || run > maxDuration) || copying < 1 || link.Forgone(size) < 0 {
					t.Errorf("for %d, %+v gives a run of %v, a copy of %v and %v forgone", size, r, run, copying, link.Forgone(size))
				}
			}
		}
		saved, err := encode(merged(records, map[Key][]Class{{}: News(teach(new(Model), 1, time.Second))}))
		succeed(t, err)
		records, err = decode(saved)
		succeed(t, err)
		if again, err := encode(records); err != nil || !bytes.Equal(again, saved) {
			t.Errorf("%s came back as %s, %v", saved, again, err)
		}
	})
}
