package tracefile

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/go-faster/jx"
)

// These turn valid JSON into Go values. A value of the wrong type gives zero,
// because events that we do not know may use the same keys for other things.

func natural(raw jx.Raw) uint64 {
	raw = bytes.TrimSpace(raw)
	if len(raw) == 0 {
		return 0
	}
	if n, err := strconv.ParseUint(string(raw), 10, 64); err == nil {
		return n
	}
	// Other programs may rewrite 1000 as 1e3 or 1000.0.
	if f, err := strconv.ParseFloat(string(raw), 64); err == nil && f >= 0 && f < 1<<63 {
		return uint64(f)
	}
	return 0
}

// count is a natural number small enough to add up.
func count(raw jx.Raw) int64 { return int64(min(natural(raw), 1<<50)) }

// longest bounds times, at 18 years, so that the sum of a few cannot overflow.
const longest = 1 << 59

// instant reads microseconds. It gives 0 and false for anything else.
func instant(raw jx.Raw) (time.Duration, bool) {
	if len(raw) == 0 {
		return 0, false
	}
	micro, err := strconv.ParseFloat(string(bytes.TrimSpace(raw)), 64)
	if nano := math.Round(micro * 1000); err == nil && math.Abs(nano) < longest {
		return time.Duration(nano), true
	}
	return 0, false
}

func boolean(raw jx.Raw) bool { return string(bytes.TrimSpace(raw)) == "true" }

// values reads strings and lists, keeping one copy of each string that repeats.
type values struct {
	decoder jx.Decoder
	texts   map[string]string
}

// sharedTexts bounds the table, since every task may have a label of its own.
const sharedTexts = 1 << 16

func (v *values) text(raw jx.Raw) string {
	if len(raw) == 0 {
		return ""
	}
	if text, seen := v.texts[string(raw)]; seen {
		return text
	}
	v.decoder.ResetBytes(raw)
	text, _ := v.decoder.Str() // empty if it is no string
	text = strings.ToValidUTF8(text, "\uFFFD")
	if v.texts == nil {
		v.texts = map[string]string{}
	}
	if len(v.texts) < sharedTexts {
		v.texts[string(raw)] = text
	}
	return text
}

func (v *values) appendNaturals(list []uint64, raw jx.Raw) []uint64 {
	if len(raw) == 0 {
		return list
	}
	v.decoder.ResetBytes(raw)
	_ = v.decoder.Arr(func(d *jx.Decoder) error { // fails only if it is no list
		item, err := d.Raw()
		list = append(list, natural(item))
		return err
	})
	return list
}

// ints reads a number for each of up to three axes.
func (v *values) ints(raw jx.Raw) (list []int) {
	all := v.appendNaturals(nil, raw)
	for _, n := range all[:min(len(all), 3)] {
		list = append(list, int(min(n, math.MaxInt)))
	}
	return list
}
