package runner

import (
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/gokernel"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/observation/tally"
)

// translated is a kernel that was written in Go, built for one device.
type translated struct {
	*gokernel.Translation
	usual *program
	// aliased is nil until it has been built. Few kernels ever need it, so the first job that does starts its build.
	aliased atomic.Pointer[program]

	mu sync.Mutex
	// waiting are the jobs that need aliased while it is being built.
	waiting []*Job
}

// program is a built gokernel.Program, unless err says why not.
type program struct {
	*gokernel.Program
	entries []entry
	// store is nil unless the kernel has tables.
	store device.Kernel
	log   string
	// compiled says that the build ran the compiler.
	compiled bool
	err      error
}

// entry is one launch of a program. Only the launcher uses its shaper.
type entry struct {
	kernel device.Kernel
	shaper gokernel.Shaper
}

func (d *Device) buildTranslated(impl *spec.Kernel, signature *spec.Signature, book *tally.Book) (k *Kernel, compiled bool, err error) {
	t := &translated{Translation: impl.Source.(*gokernel.Translation)}
	t.usual = d.buildProgram(t.Kernel, &t.Device, t.DeviceSource, book)
	if t.usual.err != nil {
		return nil, t.usual.compiled, t.usual.err
	}
	return &Kernel{impl: impl, signature: signature, translated: t, device: d.settings.Name, log: t.usual.log}, t.usual.compiled, nil
}

func (d *Device) buildProgram(k *gokernel.Kernel, code *gokernel.Program, makeSource func() (device.Source, error), book *tally.Book) *program {
	p := &program{Program: code}
	source, err := makeSource()
	find := func(name string) (device.Kernel, error) {
		found, err := d.kernels.Kernel(source, name, book)
		p.log, p.compiled = found.Log, p.compiled || found.Compiled
		return found.Kernel, d.note(err)
	}
	for i := 0; i < len(code.Launches) && err == nil; i++ {
		var compiled device.Kernel
		if compiled, err = find(code.Launches[i].Entry); err == nil {
			err = p.addEntry(k, &code.Launches[i], compiled, d.info)
		}
	}
	if err == nil && k.Mirror.HasTables() {
		p.store, err = find(gokernel.StoreEntry)
	}
	p.err = err
	return p
}

func (p *program) addEntry(k *gokernel.Kernel, launch *gokernel.Launch, compiled device.Kernel, info device.Info) error {
	if err := k.CheckParams(p.Program, launch.Entry, compiled.Params()); err != nil {
		return err
	}
	shaper, err := gokernel.NewShaper(launch, info, compiled.Info())
	p.entries = append(p.entries, entry{compiled, shaper})
	return err
}

// chooseProgram gives a job its program. If that must be built first, it reports false, and the job is submitted again afterwards.
func (d *Device) chooseProgram(job *Job) bool {
	t := job.Kernel.translated
	job.program = t.usual
	if !t.HasAliased() || !writesAlias(job) {
		return true
	}
	job.program = t.aliased.Load()
	if job.program != nil {
		return true
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	job.program = t.aliased.Load()
	if job.program != nil {
		return true
	}
	t.waiting = append(t.waiting, job)
	if len(t.waiting) == 1 {
		d.start(func() { d.buildAliased(t, job.Book) })
	}
	return false
}

func (d *Device) buildAliased(t *translated, book *tally.Book) {
	built := d.buildProgram(t.Kernel, &t.Aliased, t.AliasedSource, book)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.aliased.Store(built)
	for _, job := range t.waiting {
		d.inbox.add(job)
	}
	t.waiting = nil
}

// writesAlias reports whether a job names some data twice, and may write it.
func writesAlias(job *Job) bool {
	uses := job.Task.Uses
	for i := range uses {
		if uses[i].Mode != 0 {
			continue
		}
		first := 0
		for uses[first].Buffer != uses[i].Buffer {
			first++
		}
		if uses[first].Mode.Writes() {
			return true
		}
	}
	return false
}
