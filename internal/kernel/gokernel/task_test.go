package gokernel

import (
	"testing"
	"time"
)

func TestTheCostModelsLearnTheWorkOfAllTheCores(t *testing.T) {
	task := &Task{Spread: func(int, func(from, to int, shared bool)) time.Duration { return time.Hour }}
	task.RunLoop(new(BriefRuns), 1, 1<<20, nil)
	if work := task.End(time.Minute); work <= time.Hour || work > time.Hour+time.Minute {
		t.Errorf("a task of a minute, in which a loop had an hour of help, counts as %v", work)
	}
	if work := task.End(time.Minute); work != time.Minute {
		t.Errorf("the next task counts as %v", work)
	}
}
