package runner

import (
	"bytes"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/support/fault"
)

// launchChecked runs a job to its end with each Out poisoned, and then compares
// each In with what it was, putting it back if it has changed.
func (l *launcher) launchChecked(job *Job, stream int) error {
	if err := l.beginCheck(job, stream); err != nil {
		return err
	}
	if err := l.launchKernel(job, stream); err != nil {
		return err
	}
	err := l.endCheck(job, stream)
	if err != nil {
		job.Traced = false      // only the reaper may ask when it ended
		l.device.readTimer(job) // the reaper will never see this job
		l.device.finishGuard(job)
	}
	return err
}

func (l *launcher) beginCheck(job *Job, stream int) error {
	d, uses := l.device, job.Task.Uses
	if err := l.drain(stream); err != nil { // of the copies that gather the inputs
		return err
	}
	inputs := make([][]byte, len(uses))
	for i, use := range uses {
		var err error
		switch use.Mode {
		case access.Write, access.Private:
			err = d.uploads.copyNow(l.mems[i], 0, bytes.Repeat([]byte{fault.Poison}, use.Buffer.Bytes))
		case access.Read:
			inputs[i] = make([]byte, use.Buffer.Bytes)
			err = d.downloads.copyNow(l.mems[i], 0, inputs[i])
		default:
		}
		if err != nil {
			return err
		}
	}
	l.inputs = inputs
	return nil
}

func (l *launcher) endCheck(job *Job, stream int) error {
	d := l.device
	uses := job.Task.Uses
	inputs := l.inputs
	l.inputs = nil
	err := l.drain(stream)
	for i, before := range inputs {
		changed, failed := d.restore(l.mems[i], before)
		if changed && failed == nil {
			failed = fault.WroteInput(uses[i].Ref.Handle)
		}
		if err == nil {
			err = failed
		}
	}
	return err
}

func (l *launcher) drain(stream int) error {
	event, err := l.streams.all[stream].Record()
	if err != nil {
		l.device.lose(err)
		return l.device.Lost()
	}
	defer event.Release()
	return l.device.await(event)
}

func (d *Device) restore(mem device.Mem, before []byte) (changed bool, err error) {
	after := make([]byte, len(before))
	if err := d.downloads.copyNow(mem, 0, after); err != nil || bytes.Equal(before, after) {
		return false, err
	}
	return true, d.uploads.copyNow(mem, 0, before)
}

func (c *copier) copyNow(mem device.Mem, offset int, host []byte) error {
	if len(host) == 0 {
		return nil
	}
	done := make(chan error, 1)
	all := box.Packed([3]int{1, 1, len(host)})
	c.copy(device.Run(mem, offset, len(host)), device.Place{Host: host, Layout: all}, func(err error) { done <- err })
	return <-done
}
