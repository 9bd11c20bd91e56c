// Package tracetest gives fuzz targets whatever traces the reader accepts.
package tracetest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// Fuzz calls check with traces. It changes a short script, and not the JSON, most changes to which only cut the trace short.
func Fuzz(f *testing.F, check func(*testing.T, *tracefile.Trace)) {
	// Each event is its kind, lane, start, length, id, and three more numbers.
	const lanes = "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x00\x01\x01\x01\x00\x00\x00\x00" + "\x00\x02\x02\x01\x02\x00\x00\x00" + "\x00\x03\x02\x02\x01\x00\x00\x00"
	const data = "\x01\x00\x00\x08\x01\x01\x01\x00" + "\x01\x00\x04\x08\x02\x01\x01\x00"
	for _, events := range []string{
		"",
		// A chain between two devices, with copies, a build and an eviction.
		"\x02\x00\x00\x10\x01\x00\x01\x00" + "\x04\x02\x10\x08\x01\x01\x00\x00" + "\x02\x01\x30\x10\x02\x01\x02\x00" + "\x04\x03\x40\x08\x01\x01\x00\x00" +
			"\x03\x00\x50\x10\x03\x02\x01\x01" + "\x05\x01\x18\x10\x00\x00\x00\x00" + "\x06\x01\x60\x00\x01\x01\x00\x00" + "\x07\x01\x60\x00\x00\x01\x00\x00",
		// A cycle, an id used twice, and ids and a lane that are not there.
		"\x02\x00\x10\x10\x01\x02\x01\x40" + "\x02\x00\x10\x10\x02\x01\x09\x00" + "\x02\x09\x00\x00\x02\xff\xff\x00" + "\x04\x00\x00\x20\x09\x01\x00\x00",
		// A stream among the CPU's workers.
		"\x00\x04\x01\x00\x00\x00\x00\x00" + "\x02\x00\x00\x10\x01\x00\x00\x00" + "\x02\x04\x00\x08\x02\x00\x00\x00",
		// Tasks that overlap on one stream, while another is idle.
		"\x00\x04\x01\x01\x00\x00\x00\x00" + "\x02\x01\x00\x10\x01\x00\x00\x00" + "\x02\x01\x00\x10\x02\x00\x00\x00",
		// A task with waits that overlap, and one that is nested in it on a stand-in.
		"\x00\x04\x08\x00\x00\x00\x00\x00" + "\x02\x00\x00\x40\x01\x00\x00\x00" + "\x02\x04\x10\x10\x02\x00\x01\x08" +
			"\x0f\x00\x10\x20\x01\x00\x00\x00" + "\x0f\x00\x18\x50\x01\x00\x00\x00",
		// Times and sizes whose sums overflow.
		strings.Repeat("\x03\x00\xfe\xff\xff\x01\x01\xff"+"\x04\x02\xff\xff\x01\xff\x00\x00", 20),
	} {
		f.Add([]byte(lanes+data+events), uint8(3))
		f.Add([]byte(lanes+events), uint8(0))
	}
	f.Fuzz(func(t *testing.T, script []byte, workers uint8) {
		text := fmt.Appendf(nil, `{"otherData":{"format":"starling","version":1,"workers":%v},"traceEvents":[`, number(workers))
		for e := range slices.Chunk(script[:len(script)/8*8], 8) {
			text = append(append(text, event(e)...), ',')
		}
		trace, err := tracefile.Read(strings.NewReader(string(text) + `{"ph":"M","name":"starling_end"}]}`))
		if err != nil {
			t.Fatal(err)
		}
		check(t, trace)
	})
}

// number is small, so that ids and times often coincide, or else extreme.
func number(b byte) any {
	if extremes := []any{uint64(1<<64 - 1), 1 << 31, 0.001, -1, -5e14, 5e14}; int(b) >= 256-len(extremes) {
		return extremes[int(b)-256+len(extremes)]
	}
	return b
}

func micros(b byte) any {
	if small, ok := number(b).(byte); ok {
		return 100 * int(small)
	}
	return number(b)
}

func event(e []byte) string {
	kinds := []string{"worker", "stream", "link", "spare", "build", "memory", "refused", "new", "stand-in"}
	devices := []string{"cpu", "cuda0", "host", "cuda1"}
	device := func(b byte) string { return devices[int(b)%len(devices)] }
	id := number(e[4])
	x := number(e[5])
	y := number(e[6])
	span := fmt.Sprintf(`{"name":"codelet %d","tid":%v,"ts":%v,"dur":%v,`, e[4]%2, number(e[1]), micros(e[2]), micros(e[3]))
	switch e[0] % 8 {
	case 0:
		return fmt.Sprintf(`{"ph":"M","name":"thread_name","tid":%v,"args":{"kind":%q,"device":%q,"from":%q}}`,
			number(e[1]), kinds[int(e[2])%len(kinds)], device(e[3]), device(e[4]))
	case 1:
		return fmt.Sprintf(`{"ph":"M","name":"starling_data","args":{"name":"%v","id":%[1]v,"whole":%v,"bytes":%v,"from":[0,0,%v],"to":[1,1,%v]}}`,
			id, x, y, number(e[2]), number(e[3]))
	case 2:
		return span + fmt.Sprintf(`"ph":"X","cat":"task","args":{"id":%v,"after":[%v],"reads":[%v],"writes":[%[3]v],"submitted":%v,"ready":%[4]v,"parent":%[3]v}}`,
			id, x, y, micros(e[7]))
	case 3:
		return span + fmt.Sprintf(`"ph":"X","cat":"task","args":{"id":%v,"after":[%v,%v],"reads":[%[3]v],"submitted":0,"predicted":%v,"error":%q,`+
			`"skipped":%t,"cause":%[2]v,"block":[%[2]v],"range":[%[3]v,4096]}}`, id, x, y, micros(e[7]), "e"[:e[7]%2], e[7]%4 == 3)
	case 4:
		return span + fmt.Sprintf(`"ph":"X","cat":"transfer","args":{"data":%v,"bytes":%v,"fingerprint":%v,"queued":%v}}`, id, x, y, micros(e[7]))
	case 5:
		return span + fmt.Sprintf(`"ph":"X","cat":"build","args":{"compiled":%t,"error":%q}}`, e[5]%2 == 0, "e"[:e[7]%2])
	case 6:
		return span + fmt.Sprintf(`"ph":"i","cat":"eviction","args":{"data":%v,"bytes":%v}}`, id, x)
	default:
		if e[0] > 8 {
			return fmt.Sprintf(`{"ph":"M","name":"starling_wait","args":{"id":%v,"from":%v,"to":%v}}`, id, micros(e[2]), micros(e[3]))
		}
		return fmt.Sprintf(`{"ph":"C","name":"%s memory","ts":%v,"args":{"bytes":%v}}`, device(e[1]), micros(e[2]), x)
	}
}
