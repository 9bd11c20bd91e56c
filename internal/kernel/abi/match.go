package abi

import "slices"

// sameLayout reports whether each scalar that the device reads is one that Go
// wrote, or padding that Go declared. Go scalars in the device's padding do no
// harm: they are how [4]float32 stands for float3.
func sameLayout(device, host Type) bool {
	if device.Size != host.Size {
		return false
	}
	if host.Scalars == nil {
		return true
	}
	return !slices.ContainsFunc(device.Scalars, func(want Scalar) bool { return !provides(host, want) })
}

// provides reports whether a Go type has one of the device's scalars, or declared padding in its place.
func provides(host Type, want Scalar) bool {
	at := slices.IndexFunc(host.Scalars, func(s Scalar) bool { return s.Offset == want.Offset })
	return at >= 0 && (sameScalar(want, host.Scalars[at]) || isPadding(host.Scalars[at:], want.Size))
}

func sameScalar(device, host Scalar) bool {
	// Go has no 16-bit float, so a half travels as its bits.
	half := device.Class == Float && device.Size == 2
	return device.Size == host.Size &&
		(device.Class == Bits || half || (device.Class == Float) == (host.Class == Float))
}

func isPadding(scalars []Scalar, size int) bool {
	return len(scalars) >= size && !slices.ContainsFunc(scalars[:size], func(s Scalar) bool { return s.Class != Bits })
}

// sameRun reports whether both types are one scalar type repeated without gaps, and one is a whole number of the other.
func sameRun(device, host Type) bool {
	isRun := func(t Type) bool {
		return len(t.Scalars) > 0 && len(t.Scalars)*t.Scalars[0].Size == t.Size &&
			!slices.ContainsFunc(t.Scalars, func(s Scalar) bool { return !sameScalar(s, t.Scalars[0]) })
	}
	return isRun(device) && isRun(host) && sameScalar(device.Scalars[0], host.Scalars[0]) &&
		max(device.Size, host.Size)%min(device.Size, host.Size) == 0
}

// scalarPair is the same bytes, as the device and Go read them.
type scalarPair struct{ device, host Scalar }

// clashes returns the scalars that the device and Go read in ways that differ as differ says.
// The types have the same layout, or are runs of the same scalar, of which the shorter repeats.
func clashes(device, host Type, differ func(device, host Class) bool) (found []scalarPair) {
	period := max(1, min(device.Size, host.Size))
	for _, d := range device.Scalars {
		for _, h := range host.Scalars {
			if d.Offset%period == h.Offset%period && differ(d.Class, h.Class) {
				found = append(found, scalarPair{d, h})
			}
		}
	}
	return found
}

func oppositeSigns(device, host Class) bool {
	return device == Signed && host == Unsigned || device == Unsigned && host == Signed
}

// numberForBool and boolForNumber are harmless only if nobody then reads a bool that is neither 0 nor 1.
func numberForBool(device, host Class) bool { return device == Bool && host != Bool && host != Bits }

func boolForNumber(device, host Class) bool { return host == Bool && device != Bool && device != Bits }
