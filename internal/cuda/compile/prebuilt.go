package compile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/starling-go/starling/internal/cuda/cubin"
	"github.com/starling-go/starling/internal/cuda/fatbin"
	"github.com/starling-go/starling/internal/cuda/flags"
	"github.com/starling-go/starling/internal/cuda/nvjitlink"
	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/internal/support/checksum"
)

const (
	ltoMagic = "\xed\x43\x4e\x7f"
	// ltoHeaderSize is the least that the linker reads of LTO-IR.
	ltoHeaderSize = 64

	checksumSubject = checksum.CUDA
	checksumVersion = 1
)

func (b *build) takePrebuilt() error {
	for _, f := range b.prebuilt {
		if err := b.takeParts(f); err != nil {
			return refuse(checker, fmt.Sprintf("%s cannot be used: %v", f.Name, err))
		}
	}
	return nil
}

func (b *build) takeParts(f source.File) error {
	parts, err := unpack(f)
	if err != nil {
		return err
	}
	for _, part := range parts {
		o, err := b.recognise(part)
		if err != nil {
			return err
		}
		b.add(o)
	}
	return nil
}

// add takes a part into the program, and notes what its PTX declares.
func (b *build) add(o object) {
	b.facts.addPTX(o.ptx.Module)
	specific := arch{number: b.machine.number, suffix: "a"}
	if o.ptx.Target == specific.String() || o.module != nil && o.module.Specific {
		b.machine = specific
	}
	b.objects = append(b.objects, o)
}

func (b *build) recognise(f source.File) (object, error) {
	code := []byte(f.Content)
	switch {
	case cubin.Is(code):
		return b.fromCubin(f.Name, code)
	case fatbin.Is(code):
		return b.fromFatbin(f.Name, code)
	case bytes.HasPrefix(code, []byte(ltoMagic)) && len(code) >= ltoHeaderSize:
		return object{Input: nvjitlink.Input{Name: f.Name, Form: nvjitlink.LTO, Code: code}}, nil
	}
	text, err := f.Text()
	if err != nil { // NVRTC ends its PTX with a NUL
		text, err = source.File{Name: f.Name, Content: strings.TrimRight(f.Content, "\x00")}.Text()
	}
	o := fromPTX(f.Name, text.Content)
	if err != nil || o.ptx.Version == "" {
		return object{}, errors.New("it is not PTX, which has a .version directive, nor a cubin, a fatbin, LTO-IR or bitcode")
	}
	return o, nil
}

func fromPTX(name, text string) object {
	// The assembler refuses other letters even in comments and file names, which is where they can be.
	text = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return ' '
		}
		return r
	}, text)
	return object{Input: nvjitlink.Input{Name: name, Form: nvjitlink.PTX, Code: []byte(text)}, ptx: newListing(text)}
}

func (b *build) fromCubin(name string, code []byte) (object, error) {
	module, err := cubin.Parse(code)
	if err != nil {
		return object{}, fmt.Errorf("the cubin is damaged: %w", err)
	}
	built := arch{number: module.Arch}
	if module.Specific {
		built.suffix = "a"
	}
	if !built.runsOn(b.machine.number) {
		return object{}, fmt.Errorf("it was built for %v, and does not run on %v", built, b.machine)
	}
	return object{Input: nvjitlink.Input{Name: name, Form: nvjitlink.Cubin, Code: code}, module: module}, nil
}

// fromFatbin prefers a cubin, then PTX, then LTO-IR, unless the build has no use for the earlier ones.
func (b *build) fromFatbin(name string, code []byte) (object, error) {
	best, offered, err := b.bestImages(code)
	if err != nil {
		return object{}, fmt.Errorf("the fatbin is damaged: %w", err)
	}
	machineCode := best[fatbin.Cubin]
	text := string(best[fatbin.PTX])
	lto := best[fatbin.LTO]
	if strings.Contains(text, "\x00") {
		return object{}, errors.New("the fatbin is damaged: its PTX has a NUL byte")
	}
	switch {
	case lto != nil && (b.flags.CXX.On(flags.LTO) || machineCode == nil && text == ""):
		return object{Input: nvjitlink.Input{Name: name, Form: nvjitlink.Fatbin, Code: lto}}, nil
	case machineCode != nil:
		o, err := b.fromCubin(name, machineCode)
		o.ptx = newListing(text)
		if err != nil || text == "" || !o.isLinked() || !b.needsLinking() {
			return o, err
		}
	case text == "":
		return object{}, fmt.Errorf("the fatbin has no code for %v: it has %s", b.machine, strings.Join(offered, ", "))
	}
	return fromPTX(name, text), nil
}

// bestImages returns the newest code of each kind that suits the target, and the names of all that there is.
func (b *build) bestImages(code []byte) (best map[fatbin.Kind][]byte, offered []string, err error) {
	images, err := fatbin.Parse(code)
	newest := map[fatbin.Kind]fatbin.Image{}
	for _, image := range images {
		offered = append(offered, image.String())
		built := arch{image.Arch, image.Suffix, image.Kind != fatbin.Cubin}
		if built.runsOn(b.machine.number) && image.Arch >= newest[image.Kind].Arch {
			newest[image.Kind] = image
		}
	}
	best = map[fatbin.Kind][]byte{}
	for _, kind := range []fatbin.Kind{fatbin.Cubin, fatbin.PTX, fatbin.LTO} {
		if image, found := newest[kind]; found && err == nil {
			best[kind], err = image.Code()
		}
	}
	return best, offered, err
}
