package kernel

// Report is the outcome of a successful build for one device.
type Report struct {
	_ struct{}
	// Device is a device's name, such as "opencl0", or an architecture, such as "sm_90".
	Device string `json:"device"`
	// Log is what the compilers printed, which includes their warnings.
	Log string `json:"log"`
	// Kernels are those that the build was for.
	Kernels []Info `json:"kernels"`
}

// Info describes a kernel. Sizes are in bytes, and a group is what CUDA calls a block.
type Info struct {
	_ struct{}
	// Name is as the source spells it, and Params are in order.
	Name   string  `json:"name"`
	Params []Param `json:"params"`

	// RequiredGroup and HintedGroup are zeros, and VectorHint is empty, if the kernel declares none.
	RequiredGroup Maybe[[3]int] `json:"requiredGroup"`
	HintedGroup   Maybe[[3]int] `json:"hintedGroup"`
	VectorHint    Maybe[string] `json:"vectorHint"`

	// MaxGroup is the most work-items in a group that the device promises to run.
	MaxGroup Maybe[int] `json:"maxGroup"`
	// PreferredMultiple should divide a group's size.
	PreferredMultiple Maybe[int] `json:"preferredMultiple"`
	// LocalMemory is what a group shares, apart from any that a launch adds.
	LocalMemory Maybe[int] `json:"localMemory"`
	// PrivateMemory and Registers are for each work-item.
	PrivateMemory Maybe[int] `json:"privateMemory"`
	Registers     Maybe[int] `json:"registers"`
}

// Param describes one parameter of a kernel.
type Param struct {
	_ struct{}
	// Name is the parameter's name in the source.
	Name Maybe[string] `json:"name"`
	// Type is as the source spells it, such as "float*", without qualifiers.
	Type Maybe[string] `json:"type"`
	// Kind tells a value from a pointer, and which memory that is in.
	Kind Maybe[Kind] `json:"kind"`
	// Size and Align are those of the value, or of one element behind a pointer.
	Size  Maybe[int] `json:"size"`
	Align Maybe[int] `json:"align"`

	// Const and Volatile qualify what a pointer points to, and Restrict the pointer.
	Const    Maybe[bool] `json:"const"`
	Restrict Maybe[bool] `json:"restrict"`
	Volatile Maybe[bool] `json:"volatile"`
	// Access is an image's access qualifier.
	Access Maybe[Access] `json:"access"`
}

// Kind says what a parameter receives.
type Kind string

// The kinds of parameter.
const (
	Scalar   Kind = "scalar" // any value: also a vector or a struct
	Global   Kind = "global"
	Constant Kind = "constant"
	Local    Kind = "local"
	Image    Kind = "image"
	Sampler  Kind = "sampler"
)

// Access is an image's access qualifier.
type Access string

// The access qualifiers. A parameter that is no image has NoAccess.
const (
	NoAccess  Access = "none"
	ReadOnly  Access = "read_only"
	WriteOnly Access = "write_only"
	ReadWrite Access = "read_write"
)
