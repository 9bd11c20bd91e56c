package runner

import (
	"cmp"
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/fault"
)

// What is enqueued can be neither cancelled nor overtaken, so the launcher runs
// only far enough ahead to hide its own latency.
const (
	minDepth = 4
	maxDepth = 256
	maxLead  = 20 * time.Millisecond
	// maxFetching bounds the jobs whose copies an urgent one may have to wait for.
	maxFetching = 16
	// maxLoaded bounds those that hold memory while they wait for their launch.
	maxLoaded = 16
)

// launcher is the state of the goroutine that enqueues kernels.
type launcher struct {
	device *Device
	mail   mail
	pace   pace
	// The jobs in resident had their inputs on the device when they came, and those in needsCopy
	// did not. Both kinds wait for their blocks. The jobs in loaded have their blocks and their inputs.
	resident, needsCopy, loaded graph.Queue[*Job]
	// contests counts the choices between resident and needsCopy.
	contests uint
	// replayed jobs can go on a capture. Captures take turns with other jobs.
	replayed    graph.Queue[*Job]
	replaysTurn bool
	// overtakes counts the jobs in a row that have gone out of turn.
	overtakes int
	// needsRoom is a job that waits for device memory. Until it has some, no other job gets any.
	needsRoom *Job
	roomFreed bool
	// fetching and enqueued count the jobs in those stages. lead is how long the enqueued ones are expected to run.
	fetching int
	enqueued int
	lead     time.Duration

	streams   streams
	arguments arguments
	sequence  sequence
	tables    tables
	// translatedArguments is arguments for a kernel that was written in Go.
	translatedArguments translatedArguments
	// These have an element for each use of the job in hand.
	mems    []device.Mem
	places  []device.Place
	layouts []access.View
	// hooked is the job whose launch hook is running.
	hooked  *Job
	calling calling
	// inputs are what each In held before the job in hand, in checking mode.
	inputs [][]byte
}

// run is the launcher's loop. Users' hooks and library functions run inside it, so after a panic or a
// Goexit it fails their job, and carries on in a new goroutine.
func (l *launcher) run() {
	defer func() {
		switch job := l.hooked; {
		case job != nil:
			l.setHooked(nil)
			l.refuse(job, fault.Safe(fault.Recovered("the launch hook", recover())))
		case l.calling.job != nil:
			l.endCall(fault.Recovered("the function", recover()))
		default:
			return
		}
		l.sequence.reset()
		l.streams.enqueuing.Unlock()
		l.device.start(l.run)
	}()
	d := l.device
	for {
		l.readMail()
		if l.mail.closed {
			break
		}
		admits := l.needsRoom == nil && l.loaded.Len() < maxLoaded
		switch {
		case l.streams.capture.stream != nil:
			l.continueCapture()
		case l.streams.small.uploadsAreOverdue():
			l.upload()
		case l.replaysGoFirst():
			l.replay(l.replayed.Pop())
		case l.needsRoom != nil && l.roomFreed:
			job := l.needsRoom
			l.needsRoom, l.roomFreed = nil, false
			l.admit(job)
		case admits && l.copiesGoFirst():
			l.admit(l.needsCopy.Pop())
		case admits && l.resident.Len() > 0:
			l.admit(l.resident.Pop())
		case l.loaded.Len() > 0 && !l.fullAt(maxDepth):
			l.passTurn(false, l.replayed.Len())
			l.start(l.loaded.Pop(), false)
		case l.loaded.Len() == 0 && l.mayReplay(): // a replay would keep the device too full for loaded jobs
			l.replay(l.replayed.Pop())
		case len(l.streams.small.uploads) > 0:
			l.upload()
		default:
			l.idle()
		}
	}
	d.settings.Executor.Idle()
	close(d.batches)
}

// copiesGoFirst reports whether the next job comes from needsCopy rather than resident.
// The choice goes by rank, and now and then against it, so that neither queue starves.
func (l *launcher) copiesGoFirst() bool {
	if possible := l.needsCopy.Len() > 0 && l.fetching < maxFetching; !possible || l.resident.Len() == 0 {
		return possible
	}
	l.contests++
	return l.needsCopy.TopRank().Compare(l.resident.TopRank()) >= 0 != (l.contests%graph.FairShare == 0)
}

func (l *launcher) fence() {
	l.streams.enqueuing.Lock()
	defer l.streams.enqueuing.Unlock()
	l.streams.fence(l.device)
}

func (l *launcher) isResident(job *Job) bool {
	return coherence.Resident(job.Task.Uses, l.device.settings.Index)
}

// fullAt reports whether the device has enough work enqueued, given the most jobs that it may have.
func (l *launcher) fullAt(depth int) bool {
	if l.enqueued < minDepth || l.lead < maxLead {
		return l.enqueued >= depth
	}
	abreast := l.streams.abreast(l.enqueued)
	return l.enqueued >= depth || l.enqueued >= minDepth+2*(abreast-1) && l.lead >= time.Duration(abreast)*maxLead
}

func (l *launcher) readMail() {
	if !l.device.inbox.urgent.Load() && (l.streams.capture.stream != nil || !l.fullAt(maxDepth)) {
		return
	}
	l.device.inbox.take(&l.mail)
	l.enqueued -= l.mail.ended
	l.lead -= l.mail.endedRun
	l.fetching -= len(l.mail.fetched)
	l.roomFreed = l.roomFreed || l.mail.roomFreed
	l.streams.small.uploads = append(l.streams.small.uploads, l.mail.uploads...)
	for _, job := range l.mail.fetched {
		l.loaded.Push(job, job.Task)
	}
	for _, job := range l.mail.submitted {
		l.queue(job)
	}
}

func (l *launcher) queue(job *Job) {
	if job.Kernel != nil && job.Kernel.translated != nil && !l.device.chooseProgram(job) {
		return
	}
	switch {
	case l.captures(job):
		l.replayed.Push(job, job.Task)
	case l.isResident(job):
		l.resident.Push(job, job.Task)
	default:
		l.needsCopy.Push(job, job.Task)
	}
}

// refusesUnwanted refuses a job that should go no further, and reports whether it did.
func (l *launcher) refusesUnwanted(job *Job) bool {
	err := cmp.Or(l.device.Lost(), job.fetchErr)
	if err == nil && l.device.settings.Executor.Wanted(job) {
		return false
	}
	l.refuse(job, err)
	return true
}

func (l *launcher) refuse(job *Job, err error) {
	l.awaitUploads(job)
	job.claim.Release()
	l.device.settings.Executor.Refused(job, err)
}

func (l *launcher) admit(job *Job) {
	if l.load(job) {
		l.loaded.Push(job, job.Task)
	}
}

// load reserves a job's memory, and reports whether it has its inputs. If not, it sends for them.
func (l *launcher) load(job *Job) bool {
	if l.refusesUnwanted(job) {
		return false
	}
	d := l.device
	l.prepareClaim(job)
	l.chooseParcels(job)
	switch reserved, err := d.store.Reserve(&job.claim, job.Task.Uses, job.Book); {
	case err != nil:
		l.refuse(job, err)
	case !reserved:
		l.needsRoom = job
	case job.claim.Gatherable():
		return true
	default:
		l.fetching++
		job.fetched = true
		job.claim.Fetch(job.Book, func(err error) {
			job.fetchErr = err
			d.inbox.fetched(job)
		})
	}
	return false
}
