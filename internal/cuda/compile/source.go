// Package compile turns CUDA C++, NVVM IR, PTX and binaries into what the driver
// loads, and describes the kernels inside. It needs neither a GPU nor a driver.
package compile

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/cuda/flags"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/kernel/bitcode"
	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/internal/support/checksum"
)

// Request is a program as its user gives it.
type Request struct {
	// Request has the files, and says where headers are. Its Units are in any
	// language, which their extensions tell, and come before Files.Names.
	source.Request
	Binaries  [][]byte
	Instances []string
	Target    string
	Flags     flags.Set
	// Generated says that the kernels are known to fit their launches, which spares the debug build that describes their parameters.
	Generated bool
}

// Source is everything that decides a program but the device and the compilers.
type Source struct {
	// cxx holds the CUDA C++ and its headers. It has no units if the program has none.
	cxx source.Bundle
	// ir holds text and bitcode, and prebuilt holds PTX and binaries.
	ir, prebuilt []source.File
	instances    []string
	// target is the architecture to compile for. Zero means the device's own.
	target    arch
	flags     flags.Set
	generated bool
	key       string
}

// NewSource reads a program's files. It loads no compiler.
func NewSource(r Request) (*Source, error) {
	s := &Source{flags: r.Flags, generated: r.Generated, instances: slices.Compact(slices.Sorted(slices.Values(r.Instances)))}
	var err error
	if s.target, err = parseTarget(r.Target); err != nil {
		return nil, err
	}
	for i, binary := range r.Binaries {
		if err := r.Others.Add(binaryName(i), int64(len(binary))); err != nil {
			return nil, err
		}
	}
	if err := s.read(r.Request); err != nil {
		return nil, err
	}
	for i, binary := range r.Binaries {
		name := binaryName(i)
		if len(binary) == 0 {
			return nil, errors.New(name + " is empty")
		}
		s.addBinary(source.File{Name: name, Content: string(binary)})
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	s.key = "cuda " + source.Key([]string{s.cxx.Key(), r.Target}, source.Flatten(s.ir), source.Flatten(s.prebuilt), s.instances,
		s.flags.CXX.Strings(""), s.flags.NVVM.Strings(""), s.flags.PTX.Strings(""))
	if s.generated {
		s.key = "generated " + s.key
	}
	return s, nil
}

func binaryName(index int) string { return fmt.Sprint("binary ", index+1) }

func (s *Source) read(r source.Request) error {
	inMemory := r.Others
	if err := inMemory.AddFiles(r.Units); err != nil {
		return err
	}
	files, err := source.ReadBeside(r.Files, inMemory)
	if err != nil {
		return err
	}
	files = slices.Concat(r.Units, files)
	r.Units = nil
	for i, f := range files {
		if slices.ContainsFunc(files[:i], func(earlier source.File) bool { return earlier.Name == f.Name }) {
			return fmt.Errorf("two of the program's sources are named %s", f.Name)
		}
		if IsCXX(f.Name) {
			r.Units = append(r.Units, f)
			continue
		}
		if err := r.Others.Add(f.Name, int64(len(f.Content))); err != nil {
			return err
		}
		switch extension(f.Name) {
		case ".ll":
			f, err = f.Text()
			s.ir = append(s.ir, f)
		case ".ptx":
			f, err = f.Text()
			s.prebuilt = append(s.prebuilt, f)
		case ".bc", ".cubin", ".fatbin", ".ltoir":
			s.addBinary(f)
		default:
			err = fmt.Errorf("cannot tell the language of %s: its name must end in .cu, .ll, .bc, .ptx, .cubin, .fatbin or .ltoir", f.Name)
		}
		if err != nil {
			return err
		}
	}
	if len(r.Units) == 0 {
		return nil
	}
	r.KeepMissing = true
	r.CompilerFolders = compilerFolders
	r.NoSourceFolder = s.flags.CXX.On(flags.NoSourceFolder)
	r.Defines = s.flags.CXX.Defines()
	bundle, err := source.Gather(r)
	if err == nil {
		s.cxx = *bundle
	}
	return err
}

// compilerFolders returns the toolkit's include folders without loading NVRTC. Another toolkit's headers would include much the same.
func compilerFolders() []string {
	folders, _ := toolkit.Headers("") // without them, the build says what to install
	return folders
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// IsCXX reports whether a file's name says that it holds CUDA C++.
func IsCXX(name string) bool { return extension(name) == ".cu" }

func (s *Source) addBinary(f source.File) {
	if code := []byte(f.Content); bitcode.Is(code) && checksum.Subject(code) == "" { // an OpenCL binary may start as bitcode
		s.ir = append(s.ir, f)
	} else {
		s.prebuilt = append(s.prebuilt, f)
	}
}

func (s *Source) check() error {
	for _, name := range s.instances {
		if strings.TrimSpace(name) == "" || strings.ContainsAny(name, "\x00\r\n") {
			return fmt.Errorf("%q cannot be the name of a template's instance", name)
		}
	}
	hasCXX := len(s.cxx.Units) > 0
	switch {
	case s.modules() == 0:
		return errors.New("it has no code: set Source, NVVM, PTX, Files.Names or Binaries")
	case !hasCXX && len(s.instances) > 0:
		return errors.New("it lists template instances, but has no CUDA C++")
	case !hasCXX && s.SyntaxOnly():
		return errors.New("only CUDA C++ can be checked for syntax alone, and it has none")
	}
	return nil
}

// modules counts the inputs of a link. All the NVVM IR counts as one.
func (s *Source) modules() int { return len(s.cxx.Units) + min(len(s.ir), 1) + len(s.prebuilt) }

// Key is equal for sources that build the same program.
func (s *Source) Key() string { return s.key }

// SyntaxOnly reports whether a build makes no code.
func (s *Source) SyntaxOnly() bool { return s.flags.CXX.On(flags.SyntaxOnly) }
