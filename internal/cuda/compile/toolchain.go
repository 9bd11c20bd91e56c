package compile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/cuda/nvjitlink"
	"github.com/starling-go/starling/internal/cuda/nvvm"
	"github.com/starling-go/starling/internal/cuda/stdlib"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/kernel/source"
)

var errUnidentified = errors.New("a file of the toolkit cannot be identified")

// toolchain lists what decides a build.
type toolchain []string

// Toolchain names all that decides what Build makes to run on a device, besides
// the key. It compiles nothing, and is empty if not all of that can be named.
func (s *Source) Toolchain(device int) string {
	b, err := s.newBuild(device, ToRun)
	if err != nil || s.cxx.Computed {
		return ""
	}
	t := toolchain{fmt.Sprint("format ", formatVersion, " for sm_", device)}
	finished, err := t.addCXX(b)
	if err == nil {
		err = t.addIR(s)
	}
	if err == nil && !finished {
		err = t.addLinker()
	}
	if err != nil {
		return ""
	}
	return strings.Join(t, "\n")
}

func (t *toolchain) add(name string, file toolkit.File) error {
	if file.Identity == "" {
		return errUnidentified
	}
	*t = append(*t, name+" "+file.Identity)
	return nil
}

// addCXX adds NVRTC and its headers, and reports whether the program needs no other compiler.
func (t *toolchain) addCXX(b *build) (finished bool, err error) {
	if len(b.cxx.Units) == 0 {
		return false, nil
	}
	c, err := b.newCXXCompiler()
	if err != nil {
		return false, err
	}
	if folders, _ := toolkitFolders(&b.cxx, c.library); len(folders) > 0 { // without them, none is found
		var names []string
		for _, name := range b.cxx.Missing {
			names = append(names, stdlib.Private(name), name)
		}
		digest, err := source.Digest(stdlib.Headers(), folders, slices.Compact(names))
		if err != nil {
			return false, err
		}
		*t = append(*t, "headers "+digest)
	}
	return c.makesWholeCubin(), t.add(c.library.String(), c.library.File)
}

func (t *toolchain) addIR(s *Source) error {
	program, err := s.readIR()
	if err != nil || len(program.modules) == 0 {
		return err
	}
	library, err := nvvm.Load()
	if err != nil {
		return err
	}
	if program.needsLibdevice {
		path, _ := toolkit.Libdevice(library.Path) // no file has no identity
		if err := t.add("libdevice", toolkit.Identify(path)); err != nil {
			return err
		}
	}
	return t.add(library.String(), library.File)
}

func (t *toolchain) addLinker() error {
	linker, err := nvjitlink.Load()
	if errors.Is(err, toolkit.ErrMissing) { // the driver assembles PTX instead
		return nil
	} else if err != nil {
		return err
	}
	if path, err := toolkit.DeviceRuntime(linker.Path); err == nil { // which the program may need
		return t.add(linker.String()+" with "+toolkit.Identify(path).Identity, linker.File)
	}
	return t.add(linker.String(), linker.File)
}
