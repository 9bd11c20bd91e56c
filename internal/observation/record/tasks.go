package record

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"
)

const (
	// maxHeads bounds the codelets whose names are kept quoted.
	maxHeads = 1024
	// fewPreds is how many predecessors the graph keeps free of repeats.
	fewPreds = 8
	// maxText bounds a label or an error, which may hold a stack or a compiler's log.
	maxText = 4096
)

// micros is a time as the format has it.
type micros time.Duration

func (m micros) appendTo(text []byte) []byte {
	if m < 0 {
		text = append(text, '-')
		m = -m
	}
	fraction := m % 1000
	return append(strconv.AppendInt(text, int64(m/1000), 10), '.', byte('0'+fraction/100), byte('0'+fraction/10%10), byte('0'+fraction%10))
}

func (m micros) MarshalJSON() ([]byte, error) { return m.appendTo(nil), nil }

func appendQuoted(text []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string cannot fail
	return append(text, quoted...)
}

func (w *writer) head(codelet string) []byte {
	head := w.heads[codelet]
	if head == nil {
		if len(w.heads) == maxHeads {
			clear(w.heads)
		}
		head = append(appendQuoted([]byte(`{"ph":"X","cat":"task","name":`), codelet), `,"pid":1,"tid":`...)
		w.heads[codelet] = head
	}
	return head
}

// appendTasks formats by hand, because encoding/json would take ten times as long as a small task.
func (w *writer) appendTasks(b *block) {
	text := w.text
	words := b.words
	origin := w.session.origin
	for i := range b.tasks {
		t := &b.tasks[i]
		preds, uses := words[:t.preds], words[t.preds:][:t.uses]
		words = words[t.preds+t.uses:]
		if len(preds) > fewPreds {
			slices.Sort(preds)
			preds = slices.Compact(preds)
		}
		// The times come from several goroutines' readings of the clock, some of them shared between tasks.
		start := max(t.Start, origin)
		ready := min(t.Ready, start)
		text = strconv.AppendInt(append(text, w.head(t.Codelet)...), int64(t.Row), 10)
		text = micros(start - origin).appendTo(append(text, `,"ts":`...))
		text = micros(max(0, t.End-start)).appendTo(append(text, `,"dur":`...))
		text = strconv.AppendUint(append(text, `,"args":{"id":`...), t.ID, 10)
		text = strconv.AppendUint(append(text, `,"group":`...), t.Group, 10)
		text = micros(min(t.Submitted, ready) - origin).appendTo(append(text, `,"submitted":`...))
		text = micros(ready - origin).appendTo(append(text, `,"ready":`...))
		text = appendList(text, `,"after":[`, preds, ^uint64(0), 0)
		text = appendList(text, `,"reads":[`, uses, readBit, useShift)
		text = appendList(text, `,"writes":[`, uses, writeBit, useShift)
		if t.Details != nil {
			text = t.Details.appendTo(text)
		}
		text = append(text, "}},\n"...)
		w.arrows.noteTask(t.ID, t.Row, micros(start-origin), preds, uses)
	}
	w.text = text
}

// appendList appends the words that have a bit of the mask, if there are any.
func appendList(text []byte, opening string, words []uint64, mask uint64, shift uint) []byte {
	before := len(text)
	for _, word := range words {
		if word&mask != 0 {
			text = strconv.AppendUint(append(text, opening...), word>>shift, 10)
			opening = ","
		}
	}
	if len(text) > before {
		text = append(text, ']')
	}
	return text
}

func (d *Details) appendTo(text []byte) []byte {
	for _, field := range [][2]string{{`,"label":`, d.Label}, {`,"error":`, d.Error}, {`,"why":`, d.Why}, {`,"line":`, d.Line}, {`,"cramped":`, d.Cramped}} {
		if value := field[1]; value != "" {
			text = appendQuoted(append(text, field[0]...), value[:min(len(value), maxText)])
		}
	}
	if d.Predicted > 0 {
		text = micros(d.Predicted).appendTo(append(text, `,"predicted":`...))
	}
	text = appendSizes(text, `,"range":[`, d.Range)
	text = appendSizes(text, `,"block":[`, d.Block)
	if d.Sampled {
		text = append(text, `,"sampled":true`...)
	}
	if d.Skipped {
		text = append(text, `,"skipped":true`...)
	}
	if d.Parent != 0 {
		text = strconv.AppendUint(append(text, `,"parent":`...), d.Parent, 10)
	}
	if d.Cause != 0 {
		text = strconv.AppendUint(append(text, `,"cause":`...), d.Cause, 10)
	}
	return text
}

func appendSizes(text []byte, opening string, sizes []int) []byte {
	for _, size := range sizes {
		text = strconv.AppendInt(append(text, opening...), int64(size), 10)
		opening = ","
	}
	if len(sizes) > 0 {
		text = append(text, ']')
	}
	return text
}
