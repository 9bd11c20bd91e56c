package compile

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// A probe is the program plus a kernel that reports on some types. It fills a
// slot for each: two numbers, then the bytes that abi.FromProbe and abi.WithSigns read, then the offset of each member.
const (
	alignAt  = 8
	layoutAt = 16
	// valueBytes holds abi.MaxScalars of the widest scalars, and as much padding.
	valueBytes  = abi.MaxScalars * 16
	signsAt     = layoutAt + valueBytes
	membersAt   = signsAt + valueBytes
	slotBytes   = membersAt + abi.MaxScalars*offsetBytes
	offsetBytes = 8
)

// level is how much a probe asks about a type. If the compiler refuses the probe, the type moves to the next level.
type level uint8

const (
	withMembers    level = iota
	layoutAndSigns       // the members' names were only a guess
	layoutOnly           // a float cannot initialise a pointer
	sizeOnly
	opaqueOnly // images and samplers have no size
	givenUp
)

// samplerAnswer is what opaqueOnly finds for a sampler. An image gives its dimensions.
const samplerAnswer = 4

// question is a type's name in one unit, and what the probes have found it to be.
type question struct {
	unit   *unit
	level  level
	layout abi.Type
	opaque int
	// members has the paths that the source seems to give the type's members.
	members []string
}

func newQuestion(u *unit, p abi.Param, members []string) *question {
	q := &question{unit: u, layout: abi.Type{Name: p.Type.Name}, members: members}
	if p.Kind == abi.Image {
		q.level = opaqueOnly
	} else if len(members) == 0 {
		q.level = layoutAndSigns
	}
	return q
}

func (q *question) same(other *question) bool {
	return q.unit == other.unit && q.layout.Name == other.layout.Name
}

// probe answers all the questions in one build, unless the compiler refuses some.
func (b *builder) probe(questions []*question) error {
	questions = slices.DeleteFunc(slices.Clone(questions), func(q *question) bool { return q.level == givenUp })
	if len(questions) == 0 {
		return nil
	}
	log, err := b.askAll(questions)
	if !isBuildError(err) {
		return err
	}
	named := false
	for i, q := range questions {
		if len(questions) == 1 || strings.Contains(log, questionName(i)+":") {
			q.level++
			named = true
		}
	}
	if named {
		return b.probe(questions)
	}
	half := len(questions) / 2 // one odd type must not cost the others their layouts
	if err := b.probe(questions[:half]); err != nil {
		return err
	}
	return b.probe(questions[half:])
}

func (b *builder) askAll(questions []*question) (log string, err error) {
	// Oclgrind leaves garbage in the padding of a constant.
	onStack := b.device.Platform == driver.Oclgrind
	replaced := map[*unit]*unit{}
	var kernels []string
	for i, u := range b.units {
		if !slices.ContainsFunc(questions, func(q *question) bool { return q.unit == u }) {
			continue
		}
		name := fmt.Sprint("starling_probe", i)
		probe := u.wrapped("", probeSource(name, u, questions, onStack))
		if onStack {
			probe.Options.Raw = append(probe.Options.Raw, "-fpreserve-vec3-type") // or storing a float3 writes garbage after it
		}
		kernels = append(kernels, name)
		replaced[u] = probe
	}
	program, log, err := b.variant(replaced)
	if err != nil {
		return log, err
	}
	defer program.Release()
	slots := make([]byte, len(questions)*slotBytes)
	if err := b.runProbes(program, kernels, slots); err != nil {
		return "", fmt.Errorf("asking the compiler about the kernels' types: %w", err)
	}
	for i, q := range questions {
		q.read(slots[i*slotBytes:])
	}
	return "", nil
}

func (q *question) read(slot []byte) {
	first := int(binary.NativeEndian.Uint64(slot))
	if q.level == opaqueOnly {
		q.opaque = first
		return
	}
	q.layout.Size = first
	if q.level != sizeOnly && first <= valueBytes {
		q.layout = abi.FromProbe(q.layout.Name, slot[layoutAt:][:first])
	}
	if q.level <= layoutAndSigns {
		q.layout = abi.WithSigns(q.layout, slot[signsAt:])
	}
	if q.level == withMembers {
		for i, path := range q.members {
			offset := binary.NativeEndian.Uint64(slot[membersAt+i*offsetBytes:])
			q.layout.Members = append(q.layout.Members, abi.Member{Path: path, Offset: int(offset)})
		}
	}
	q.layout.Align = int(binary.NativeEndian.Uint64(slot[alignAt:]))
}

func (c *Compiler) runProbes(program driver.Program, kernels []string, slots []byte) error {
	out, err := c.context.NewBuffer(len(slots))
	if err != nil {
		return err
	}
	defer c.context.ReleaseBuffer(out)
	for _, name := range kernels {
		if err := c.runProbe(program, name, out); err != nil {
			return err
		}
	}
	return c.queue.ReadNow(slots, out)
}

func (c *Compiler) runProbe(program driver.Program, name string, out driver.Buffer) error {
	kernel, err := program.NewKernel(name)
	if err != nil {
		return err
	}
	defer kernel.Release()
	if err := kernel.SetBuffer(0, out); err != nil {
		return err
	}
	single := [3]int{1, 1, 1}
	if _, err := c.queue.Launch(kernel, driver.Grid{Dims: 1, Range: single, Group: single}, false); err != nil {
		return err
	}
	return c.queue.Finish()
}
