// Package trial is the program that a batch of kernels is built into. It runs each kernel
// on one back end, and compares the results with those of calling it as a plain function.
package trial

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"math"
	"math/rand/v2"
	"path"
	"regexp"
	goruntime "runtime"
	"slices"
	"strings"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/par"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

// The program prints Started and a kernel's name on a line, and after any complaints one of the three outcomes.
// Whatever a driver or a sanitizer prints in between is therefore about that kernel. Absent says that
// there is no such device, and Ended that no kernel is left.
const (
	Started  = "=== started "
	Agreed   = "=== agreed"
	Panicked = "=== agreed on a panic"
	Failed   = "=== failed"
	Absent   = "=== absent: "
	Ended    = "=== ended"
)

var (
	on     = flag.String("on", "cpu", "the back end: cpu, opencl, cuda, or nvrtc to compile for CUDA and run nothing")
	check  = flag.Bool("check", false, "set Config.Check")
	small  = flag.Bool("small", false, "use few turns, for a simulator")
	only   = flag.String("only", "", "a regular expression for the names of the kernels to run")
	skip   = flag.Int("skip", 0, "the number of kernels to skip")
	random = flag.Int("random", math.MaxInt, "the most random kernels to run, after all others")
)

// patience is how long a kernel may take, with its compilation, before it is taken to hang.
const patience = 10 * time.Minute

// kernel is a kernel with its type of arguments hidden. plain and translated each draw arguments and submit a task.
type kernel struct {
	name              string
	codelet           codelet.Any
	onDevices         []*spec.Kernel
	plain, translated func(*runtime.Group, *Draw)
	// judge compares the two.
	judge func(*runtime.Runtime, kernel) (outcome string)
}

var kernels []kernel

// Add adds a kernel, given as a function and as its translation, with the function that draws its arguments.
func Add[A any](name string, function func(par.Range, A), translation codelet.Impl[A], draw func(*Draw) A) {
	plain := codelet.New(name, cpu.Func(func(_ context.Context, a A) error {
		return locatePanic(func() { function(par.Range{}, a) })
	}))
	translated := codelet.New(name, translation)
	kernels = append(kernels, kernel{
		name: name, codelet: translated, onDevices: spec.Impl[A](translation.Definition()).Kernels(), judge: compareRuns,
		plain:      func(g *runtime.Group, d *Draw) { runtime.Submit(g, plain, draw(d), runtime.On("cpu")) },
		translated: func(g *runtime.Group, d *Draw) { runtime.Submit(g, translated, draw(d), runtime.On(*on)) },
	})
}

// Main runs the kernels that have been added.
func Main() {
	flag.Parse()
	log.SetFlags(0)
	devices := []string{"cpu", *on}
	if *on == compileOnly {
		devices = devices[:1]
	}
	// Four workers share out a large loop, however few cores there are.
	rt, err := runtime.New(runtime.Config{Devices: devices, Check: *check, Workers: 4, CacheDir: runtime.NoCache})
	if err != nil {
		log.Fatal(err)
	}
	defer rt.Close()
	if err := absence(rt); err != nil {
		log.Print(Absent, err)
		return
	}
	for _, k := range chosen()[*skip:] {
		log.Print(Started, k.name)
		watchdog := time.AfterFunc(patience, func() { log.Fatal("it hangs") })
		if *on == compileOnly {
			log.Print(compileForCUDA(k.onDevices))
		} else {
			log.Print(k.judge(rt, k))
		}
		watchdog.Stop()
		if *on != compileOnly && absence(rt) != nil {
			return // the device is lost, so another process must run the rest
		}
	}
	log.Print(Ended)
}

// absence returns why the back end has no device, or nil.
func absence(rt *runtime.Runtime) error {
	if *on == compileOnly {
		return nvrtcAbsence()
	}
	for _, d := range rt.Devices(kernels[0].codelet) {
		if strings.HasPrefix(d.Name, *on) {
			return d.Err
		}
	}
	return errors.New("it has no device")
}

var randomName = regexp.MustCompile(`^k\d+$`)

// chosen returns the kernels to run. The instances of a generic one share its name.
func chosen() (list []kernel) {
	var drawn []kernel
	wanted := regexp.MustCompile(*only)
	for _, k := range kernels {
		switch {
		case !wanted.MatchString(k.name):
		case randomName.MatchString(k.name):
			drawn = append(drawn, k)
		default:
			list = append(list, k)
		}
	}
	slices.SortStableFunc(drawn, func(x, y kernel) int { return len(x.name) - len(y.name) })
	return append(list, drawn[:min(*random, len(drawn))]...)
}

func compareRuns(rt *runtime.Runtime, k kernel) (outcome string) {
	seed := uint64(crc32.ChecksumIEEE([]byte(k.name)))
	sizes := []int{4, 40, 150, 300}
	if *small {
		sizes = []int{4, 40}
	} else if seed%8 == 0 {
		sizes = append(sizes, 10_000)
	}
	outcome = Agreed
	for _, turns := range sizes {
		want, wantErr := run(rt, k.plain, seed, turns)
		got, err := run(rt, k.translated, seed, turns)
		var complaint string
		switch at, panicked := errors.AsType[panicAt](wantErr); {
		case panicked && at.isNamedBy(err):
			outcome = Panicked
		case err != nil || wantErr != nil:
			complaint = fmt.Sprintf("the error is: %v\nand in Go: %v", err, wantErr)
		default:
			complaint = difference(got, want)
		}
		if complaint != "" {
			log.Printf("with up to %d turns:\n%s", turns, complaint)
			return Failed
		}
	}
	return outcome
}

func run(rt *runtime.Runtime, submit func(*runtime.Group, *Draw), seed uint64, turns int) ([]buffer, error) {
	d := &Draw{random: rand.New(rand.NewPCG(seed, uint64(turns))), turns: turns}
	g := rt.Group(context.Background())
	submit(g, d)
	return d.buffers, g.Wait()
}

// panicAt is a panic of a plain call.
type panicAt struct{ line, text string }

func (p panicAt) Error() string { return p.line + ": " + p.text }

func (p panicAt) isNamedBy(err error) bool {
	return err != nil && strings.Contains(err.Error(), p.line+":")
}

// locatePanic calls f, and returns the innermost line of the batch's own code at which it panics.
func locatePanic(f func()) (err error) {
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		callers := make([]uintptr, 64)
		frames := goruntime.CallersFrames(callers[:goruntime.Callers(0, callers)])
		for more := true; more && err == nil; {
			var frame goruntime.Frame
			frame, more = frames.Next()
			if strings.HasPrefix(frame.Function, "main.") || strings.Contains(frame.Function, "/batch/") {
				err = panicAt{fmt.Sprint(path.Base(frame.File), ":", frame.Line), fmt.Sprint(value)}
			}
		}
	}()
	f()
	return nil
}
