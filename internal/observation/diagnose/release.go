package diagnose

import (
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// Release returns when a task had been submitted and its predecessors had ended. It also returns the predecessor that the task
// really waited for, which is the last to end, or -1 if all had ended before it was submitted.
func Release(t *tracefile.Trace, task *tracefile.Task) (at time.Duration, awaited int32) {
	at, awaited = task.Submitted, -1
	for _, pred := range task.After {
		if end := t.Tasks[pred].End; end > at {
			at, awaited = end, pred
		}
	}
	return min(max(at, task.Ready), task.Start), awaited
}

// IsReceive reports whether a task is the arrival of a message. From its release to its start, it waits for that and not for a worker.
func IsReceive(t *tracefile.Trace, task *tracefile.Task) bool {
	return t.Codelets[task.Codelet] == tracefile.ReceiveCodelet
}

// sendOf returns the send that a receive follows, or -1.
func sendOf(t *tracefile.Trace, task *tracefile.Task) int32 {
	if IsReceive(t, task) {
		for _, pred := range task.After {
			if t.Lanes[t.Tasks[pred].Lane].Rank != t.Lanes[task.Lane].Rank {
				return pred
			}
		}
	}
	return -1
}

// obstacles are the times at which a device was building, and at which it was building or copying.
type obstacles struct{ builds, either intervalSet }

// delays tells why tasks that had been released had not started.
type delays struct {
	trace    *tracefile.Trace
	byDevice map[string]obstacles
}

func findDelays(t *tracefile.Trace) delays {
	found := map[string]obstacles{}
	for _, b := range t.Builds {
		device := t.Lanes[b.Lane].Device
		o, s := found[device], interval{start: b.Start, end: b.End}
		found[device] = obstacles{append(o.builds, s), append(o.either, s)}
	}
	for _, x := range t.Transfers {
		if x.Message != nil { // it holds up only its receive
			continue
		}
		for _, device := range heldUpBy(&t.Lanes[x.Lane]) {
			o := found[device]
			found[device] = obstacles{o.builds, append(o.either, interval{start: x.Start, end: x.End})}
		}
	}
	for device, o := range found {
		found[device] = obstacles{o.builds.merged(), o.either.merged()}
	}
	return delays{t, found}
}

// split divides a time between a task's release and its start among the reasons.
func (d delays) split(task *tracefile.Task, start, end time.Duration) (times Times) {
	switch {
	case end <= start:
	case IsReceive(d.trace, task):
		times[Transfer] = end - start
	default:
		o := d.byDevice[DeviceOf(d.trace, task)]
		times[Building] = o.builds.before(end) - o.builds.before(start)
		times[Transfer] = o.either.before(end) - o.either.before(start) - times[Building]
		times[Queued] = end - start - times[Building] - times[Transfer]
	}
	return times
}

// heldUpBy names the devices that may have to wait for a link. A device waits for a copy to the host when that makes room.
func heldUpBy(link *tracefile.Lane) [2]string {
	switch {
	case link.Device == tracefile.Host:
		return [2]string{tracefile.CPU, link.From}
	case tracefile.IsHost(link.Device):
		return [2]string{link.Device, link.From}
	}
	return [2]string{link.Device, link.Device}
}
