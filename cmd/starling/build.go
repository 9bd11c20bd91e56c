package main

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/starling-go/starling/internal/device"
)

const buildHelp = `Build compiles kernels as the runtime would, and describes them.

The extension of a source gives its language: .cl is OpenCL C, .cu is CUDA C++,
.ll and .bc are NVVM IR, and .ptx is PTX. Several sources make one program.`

const buildExamples = `  starling build blur.cl -0 '-D RADIUS=2 -cl-fast-relaxed-math'
  starling build --arch sm_90 blur.cu -k blur -o blur.cubin
  starling build -t compile -s blur.cl -i inc/common.h -n common.h -o blur.o
  starling build -t link -b blur.o -b maths.o -o blur.bin`

func newBuild(out *printer) *cobra.Command {
	var (
		r    request
		list bool
	)
	command := &cobra.Command{
		Use:     "build [flags] [SOURCE...]",
		Short:   "Compile, link and analyse OpenCL and CUDA kernels",
		Long:    buildHelp,
		Example: buildExamples,
		RunE: func(command *cobra.Command, sources []string) error {
			if list {
				return out.print(findDevices(device.OpenCL, device.CUDA))
			}
			r.sources = append(r.sources, sources...)
			if err := r.check(); err != nil {
				return err
			}
			if !isolated() {
				return isolate(command.Context(), r.timeout, func(crash error) error { return r.finish(out, failed(r.arch, crash)) })
			}
			result, err := r.run()
			if err != nil {
				return err
			}
			return r.finish(out, result)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.BoolVarP(&list, "list", "l", false, "list the devices, and exit")
	flags.StringVarP(&r.device, "device", "d", "", "build for this `device`, by name or index (default: the first that fits)")
	flags.StringVar(&r.arch, "arch", "", "build CUDA for this `target`, such as sm_90, with no GPU")
	flags.VarP(&r.task, "task", "t", "build (0), compile (1) or link (2)")
	flags.StringArrayVarP(&r.optionLines, "options", "0", nil, "the compiler's `options`, quoted as for a shell")
	flags.StringArrayVarP(&r.sources, "src", "s", nil, "a source `file` (repeatable)")
	flags.StringArrayVarP(&r.headers, "input-headers", "i", nil, "a header `file` for the compile task (repeatable)")
	flags.StringArrayVarP(&r.headerNames, "header-include-names", "n", nil, "the `name` that includes each header (default: its path)")
	flags.StringArrayVarP(&r.binaries, "bin", "b", nil, "a binary `file` to load or link (repeatable)")
	flags.StringVarP(&r.output, "output", "o", "", "save the binary in this `file`")
	flags.StringArrayVarP(&r.kernels, "kernel-info", "k", nil, "describe only this `kernel`, which may be an instance of a template (repeatable)")
	flags.StringVarP(&r.logFile, "build-log", "u", "", "save the log in this `file`")
	flags.DurationVar(&r.timeout, "timeout", 30*time.Minute, "fail if the build takes longer than this, or never if it is 0")
	return command
}

// finish saves and prints a result.
func (r *request) finish(out *printer, result *result) error {
	unsaved := result.keepKernels(r.kernels)
	if r.output != "" && result.Status == succeeded && unsaved == nil {
		unsaved = r.saveBinary(result.binary)
	}
	if r.logFile != "" {
		unsaved = errors.Join(unsaved, r.saveLog(result.Log))
		result.logFile = r.logFile
	}
	if unsaved != nil {
		result.Status = didNotSucceed
		result.Error = strings.TrimSpace(result.Error + "\n" + unsaved.Error())
	}
	if err := out.print(result); err != nil {
		return err
	}
	if result.Status != succeeded {
		return exitStatus(exitFailed)
	}
	return nil
}
