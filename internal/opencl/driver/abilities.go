package driver

import (
	"fmt"
	"slices"
	"strings"
)

const (
	deviceImage2DMaxWidth  = 0x1011
	deviceImage2DMaxHeight = 0x1012
	deviceImage3DMaxWidth  = 0x1013
	deviceImage3DMaxHeight = 0x1014
	deviceImage3DMaxDepth  = 0x1015
	deviceImageSupport     = 0x1016
	deviceSingleFPConfig   = 0x101B
	deviceCVersion         = 0x103D
	deviceNonUniformGroups = 0x1065
	deviceCAllVersions     = 0x1066

	denormals                  = 1 << 0
	correctlyRoundedDivideSqrt = 1 << 7
)

// Abilities are the optional parts of OpenCL that a device has.
type Abilities struct {
	Extensions []string
	// Languages lists the versions of OpenCL C as -cl-std spells them, such as CL1.2.
	Languages                         []string
	RoundedDivision, NonUniformGroups bool
	// Denormals says that it does not flush the smallest floats to zero.
	Denormals bool

	Images bool
	// MaxImage2D also limits the width of a 1-D image.
	MaxImage2D, MaxImage3D [3]int
}

// Has reports whether the device lists an extension.
func (a *Abilities) Has(extension string) bool { return slices.Contains(a.Extensions, extension) }

func abilities(q *query, version string) Abilities {
	a := Abilities{
		Extensions:       strings.Fields(text(q, deviceExtensions)),
		RoundedDivision:  one[uint64](q, deviceSingleFPConfig)&correctlyRoundedDivideSqrt != 0,
		Denormals:        one[uint64](q, deviceSingleFPConfig)&denormals != 0,
		NonUniformGroups: strings.HasPrefix(version, "OpenCL 2."),
		Images:           one[uint32](q, deviceImageSupport) != 0,
	}
	if a.Images {
		a.MaxImage2D = [3]int{one[int](q, deviceImage2DMaxWidth), one[int](q, deviceImage2DMaxHeight), 1}
		a.MaxImage3D = [3]int{one[int](q, deviceImage3DMaxWidth), one[int](q, deviceImage3DMaxHeight), one[int](q, deviceImage3DMaxDepth)}
	}
	// Before OpenCL 3.0, each version of the language includes the earlier ones.
	newest := strings.TrimPrefix(text(q, deviceCVersion), "OpenCL C ")
	for _, number := range []string{"1.1", "1.2", "2.0"} {
		if number <= newest {
			a.Languages = append(a.Languages, "CL"+number)
		}
	}
	if version >= "OpenCL 3." {
		optional := *q // a device that cannot answer is still usable
		a.addVersion3(&optional)
	}
	return a
}

type nameVersion struct {
	version uint32
	_       [64]byte
}

func (a *Abilities) addVersion3(q *query) {
	for _, c := range list[nameVersion](q, deviceCAllVersions) {
		name := fmt.Sprintf("CL%d.%d", c.version>>22, c.version>>12&0x3ff)
		if name != "CL1.0" && !slices.Contains(a.Languages, name) { // -cl-std has no 1.0
			a.Languages = append(a.Languages, name)
		}
	}
	a.NonUniformGroups = one[uint32](q, deviceNonUniformGroups) != 0
}
