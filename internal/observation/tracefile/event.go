package tracefile

import "github.com/go-faster/jx"

// event holds the values of the keys that we know, as JSON, since the keys that say what they mean may come last.
type event struct {
	decoder jx.Decoder
	keys
}

type keys struct {
	phase, category, name, tid, ts, dur jx.Raw
	args                                arguments
}

type arguments struct {
	id, group, submitted, ready, after, reads, writes             jx.Raw
	label, err, line, why, predicted, workItems, cramped, sampled jx.Raw
	block, cause, skipped, parent, queued, fingerprint            jx.Raw
	name, kind, device, from, to, whole                           jx.Raw
	data, bytes, compiled, at, dropped                            jx.Raw
}

// parse reads one event. It fails if raw is not an object. The values point into raw.
func (e *event) parse(raw jx.Raw) error {
	e.keys = keys{}
	e.decoder.ResetBytes(raw)
	return e.decoder.ObjBytes(func(d *jx.Decoder, key []byte) error {
		if string(key) == "args" && d.Next() == jx.Object {
			return d.ObjBytes(func(d *jx.Decoder, key []byte) error { return keep(d, e.args.field(key)) })
		}
		return keep(d, e.field(key))
	})
}

func keep(d *jx.Decoder, field *jx.Raw) (err error) {
	if field == nil {
		return d.Skip()
	}
	*field, err = d.Raw()
	return err
}

func (k *keys) field(key []byte) *jx.Raw {
	switch string(key) {
	case "ph":
		return &k.phase
	case "cat":
		return &k.category
	case "name":
		return &k.name
	case "tid":
		return &k.tid
	case "ts":
		return &k.ts
	case "dur":
		return &k.dur
	}
	return nil
}

func (a *arguments) field(key []byte) *jx.Raw {
	switch string(key) {
	case "id":
		return &a.id
	case "group":
		return &a.group
	case "submitted":
		return &a.submitted
	case "ready":
		return &a.ready
	case "after":
		return &a.after
	case "reads":
		return &a.reads
	case "writes":
		return &a.writes
	case "label":
		return &a.label
	case "error":
		return &a.err
	case "line":
		return &a.line
	case "why":
		return &a.why
	case "predicted":
		return &a.predicted
	case "range":
		return &a.workItems
	case "cramped":
		return &a.cramped
	case "sampled":
		return &a.sampled
	case "name":
		return &a.name
	case "block":
		return &a.block
	case "cause":
		return &a.cause
	case "skipped":
		return &a.skipped
	case "parent":
		return &a.parent
	case "queued":
		return &a.queued
	case "fingerprint":
		return &a.fingerprint
	case "kind":
		return &a.kind
	case "device":
		return &a.device
	case "from":
		return &a.from
	case "to":
		return &a.to
	case "whole":
		return &a.whole
	case "data":
		return &a.data
	case "bytes":
		return &a.bytes
	case "compiled":
		return &a.compiled
	case "at":
		return &a.at
	case "dropped":
		return &a.dropped
	}
	return nil
}
