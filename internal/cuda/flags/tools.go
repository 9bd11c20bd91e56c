package flags

// The flags that decide the course of a build.
const (
	Relocatable  = "relocatable-device-code"
	WholeProgram = "extensible-whole-program"
	LTO          = "dlink-time-opt"
	SyntaxOnly   = "fdevice-syntax-only"
	Debug        = "device-debug"
	Optimize     = "dopt"
	LineInfo     = "generate-line-info"
	Remarks      = "optimization-info"
	MaxRegisters = "maxrregcount"
	// NoSourceFolder is never passed on, for Starling finds the headers.
	NoSourceFolder     = "no-source-include"
	NoStackSizeWarning = "suppress-stack-size-warning"
	Entry              = "entry"
)

const (
	defineMacro   = "define-macro"
	undefineMacro = "undefine-macro"
	ptxasOptions  = "ptxas-options"
	fastCompile   = "Ofast-compile"
)

const (
	restrictReason = "it stays on for every later compilation in the process, so declare the parameters __restrict__ (in IR, noalias)"
	targetReason   = "set the Target"
	fileReason     = "it reads or writes files that are no part of the program"
	printsReason   = "it prints to standard output, and assembles nothing"
	routeReason    = "the linker chooses the kind of output, and Compile gives a relocatable one"
)

var nvrtc = tool{
	name: "NVRTC", dashes: "--", joined: "DU",
	long: map[string]string{
		"D": defineMacro, "U": undefineMacro, "arch": "gpu-architecture", "Xptxas": ptxasOptions, "Ofc": fastCompile,
		"rdc": Relocatable, "dc": "device-c", "dw": "device-w", "ewp": WholeProgram, "dlto": LTO,
		"G": Debug, "lineinfo": LineInfo, "w": "disable-warnings", "default-device": "device-as-default-execution-space",
		"opt-info": Remarks, "err-no": "display-error-number", "no-err-no": "no-display-error-number",
		"brief-diag": "brief-diagnostics", "jtd": "jump-table-density", "dQ": "version-ident",
		// Only nvcc has these.
		"lto": LTO, "gencode": "generate-code", "code": "gpu-code", "optf": "options-file", "src-in-ptx": "source-in-ptx",
		"nohdinitlist": "no-host-device-initializer-list", "nohdmoveforward": "no-host-device-move-forward",
	},
	repeatable: []string{"diag-suppress", "diag-warn", "diag-error"},
	refused: map[string]string{
		"gpu-architecture": targetReason, "generate-code": targetReason, "gpu-code": targetReason,
		"version-ident": "the assembler cannot read the PTX that it makes",
		"optix-ir":      "only OptiX can load what it makes",
		"pch":           fileReason, "create-pch": fileReason, "use-pch": fileReason, "pch-dir": fileReason,
		"time": fileReason, "fdevice-time-trace": fileReason, "options-file": fileReason,
	},
}

var libNVVM = tool{
	name: "libNVVM", dashes: "-",
	refused: map[string]string{"arch": targetReason, "gen-lto": "the result must be PTX, and libNVVM already optimises across its modules"},
}

var ptxas = tool{
	name: "ptxas", dashes: "--", joined: "O",
	long: map[string]string{
		"O": "opt-level", "Ofc": fastCompile, "e": Entry, "g": Debug, "lineinfo": LineInfo, "v": "verbose",
		"func-maxrregcount": "device-function-maxrregcount", "no-bb-merge": "dont-merge-basicblocks", "ret-end": "return-at-end",
		"dlcm": "def-load-cache", "dscm": "def-store-cache", "flcm": "force-load-cache", "fscm": "force-store-cache",
		"disable-optimizer-consts": "disable-optimizer-constants", "w": "disable-warnings", "Werror": "warning-as-error",
		"warn-double-usage": "warn-on-double-precision-use", "warn-lmem-usage": "warn-on-local-memory-usage", "warn-spills": "warn-on-spills",
		"arch": "gpu-name", "c": "compile-only", "astoolspatch": "compile-as-tools-patch", "ewp": WholeProgram,
		"o": "output-file", "optf": "options-file", "ias": "input-as-string", "h": "help", "V": "version", "version-ls": "list-version",
	},
	repeatable: []string{Entry},
	refused: map[string]string{
		"gpu-name":     targetReason,
		"compile-only": routeReason, "compile-as-tools-patch": routeReason, WholeProgram: routeReason, "parse-only": routeReason,
		"output-file": fileReason, "options-file": fileReason, "input-as-string": "give the PTX as a source",
		"help": printsReason, "version": printsReason, "list-version": printsReason,
	},
}
