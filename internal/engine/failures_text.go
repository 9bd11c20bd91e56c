package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/support/fault"
)

// Errors nest as groups do, for errors.Is and errors.As, but their text does not. A task that returns its nested group's
// error takes over that error's digest, whose size is bounded. So no level of a recursion costs more than the one below it.

// maxNotes bounds the enclosing tasks whose own words a cause keeps.
const maxNotes = 3

// Failure mirrors runtime.TaskError.
type Failure struct {
	Codelet, Label, Device string
	Err                    error
	Stack                  string
	// Nested is nil unless Err holds other tasks' failures.
	Nested *Digest
}

// String is the text of a runtime.TaskError.
func (f *Failure) String() string {
	if f.Nested != nil {
		return withStack(f.Nested.String(), f.Stack)
	}
	return withStack(f.heading()+fmt.Sprint(f.Err), f.Stack)
}

func (f *Failure) task() string {
	if f.Label == "" {
		return fmt.Sprintf("codelet %q", f.Codelet)
	}
	return fmt.Sprintf("codelet %q, task %q", f.Codelet, f.Label)
}

func (f *Failure) heading() string {
	if f.Device == "" {
		return "starling: " + f.task() + ": "
	}
	return "starling: " + f.task() + ", on " + f.Device + ": "
}

func withStack(text, stack string) string {
	if stack == "" {
		return text
	}
	return text + "\n" + strings.TrimSpace(stack)
}

// Digest is what an error says of its root causes: up to maxCauses different ones, and a count of the rest.
type Digest struct {
	causes []rootCause
	more   int
}

// rootCause stands for all the failures with one text. The fields after count are those of the first.
type rootCause struct {
	text  string
	count int
	stack string
	// levels counts the enclosing tasks that have returned it, the last of which is outermost. notes are the words that they added.
	levels    int
	outermost string
	notes     []string
}

// merge adds another digest's causes, and reports whether it lists one that it did not before.
func (d *Digest) merge(other *Digest) (grew bool) {
	d.more += other.more
	for _, cause := range other.causes {
		at := slices.IndexFunc(d.causes, func(known rootCause) bool { return known.text == cause.text })
		switch {
		case at >= 0:
			d.causes[at].count += cause.count
		case len(d.causes) == maxCauses:
			d.more += cause.count
		default:
			d.causes = append(d.causes, cause)
			grew = true
		}
	}
	return grew
}

// String has a line, or more, for each cause.
func (d *Digest) String() string {
	var lines []string
	for _, cause := range d.causes {
		lines = append(lines, cause.String())
	}
	if d.more > 0 {
		lines = append(lines, fmt.Sprintf("starling: and %d more failures", d.more))
	}
	return strings.Join(lines, "\n")
}

func (c rootCause) String() string {
	var remarks []string
	passed := "passed up"
	if c.count > 1 {
		remarks = append(remarks, fmt.Sprint(c.count, " times"))
		passed = "the first passed up"
	}
	if c.levels > 1 {
		passed += fmt.Sprint(" ", c.levels, " levels")
	}
	if c.levels > 0 {
		remarks = append(remarks, passed+" to "+c.outermost)
	}
	remarks = append(remarks, c.notes...)
	if len(remarks) == 0 {
		return withStack(c.text, c.stack)
	}
	firstLine, _, _ := strings.Cut(c.text, "\n")
	return withStack(firstLine+" ("+strings.Join(remarks, "; ")+")"+c.text[len(firstLine):], c.stack)
}

// addNote keeps the innermost notes and the outermost one.
func (c *rootCause) addNote(note string) {
	if note != "" && !slices.Contains(c.notes, note) {
		c.notes = append(slices.Clip(c.notes[:min(len(c.notes), maxNotes-1)]), note)
	}
}

// joined is several failures as one error.
type joined struct {
	causes []error
	digest Digest
}

func (j *joined) Error() string   { return j.digest.String() }
func (j *joined) Unwrap() []error { return j.causes }

// textOf returns the text of an error that may be a user's, whose Error method need not return.
func textOf(err error) (text string) {
	if abort := fault.Contain("the error's Error method", func() { text = fmt.Sprint(err) }); abort != nil {
		return abort.Error()
	}
	return text
}

// storedDigest returns the digest that an error was made with, or nil.
func (rt *Runtime) storedDigest(err error) *Digest {
	if several, ok := err.(*joined); ok { //nolint:errorlint // a wrapper has words of its own
		return &several.digest
	}
	if f := rt.config.Examine(err); f != nil {
		return f.Nested
	}
	return nil
}

// digestOf returns a digest of any error, which must not be changed.
func (rt *Runtime) digestOf(err error) *Digest {
	if stored := rt.storedDigest(err); stored != nil {
		return stored
	}
	if f := rt.config.Examine(err); f != nil {
		return &Digest{causes: []rootCause{{text: f.heading() + textOf(f.Err), count: 1, stack: f.Stack}}}
	}
	return &Digest{causes: []rootCause{{text: textOf(err), count: 1}}}
}

// appendFailures appends the outermost of the runtime's errors that an error is or wraps.
func (rt *Runtime) appendFailures(found []error, err error) []error {
	if rt.storedDigest(err) != nil || rt.config.Examine(err) != nil {
		return append(found, err)
	}
	switch wrapper := err.(type) { //nolint:errorlint // this is the walk that errors.As makes, but it goes on past the first
	case interface{ Unwrap() error }:
		return rt.appendFailures(found, wrapper.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range wrapper.Unwrap() {
			found = rt.appendFailures(found, inner)
		}
	}
	return found
}

// passedUp returns the digest for a task that has returned other tasks' failures, or nil if the failure is its own.
func (rt *Runtime) passedUp(f *Failure) *Digest {
	inner := rt.appendFailures(nil, f.Err)
	if len(inner) == 0 {
		return nil
	}
	digest := new(Digest)
	words := textOf(f.Err)
	for _, err := range inner {
		before, after, quoted := strings.Cut(words, err.Error())
		if !quoted { // the task has chosen to hide that text
			return nil
		}
		words = before + after
		digest.merge(rt.digestOf(err))
	}
	task := f.task()
	for i := range digest.causes {
		digest.causes[i].levels++
		digest.causes[i].outermost = task
	}
	digest.causes[0].addNote(strings.Trim(words, ":; \n"))
	return digest
}
