package opencl

import "github.com/starling-go/starling/internal/device"

// compareSource compares device.CompareBytes at a time, as one uint4. A buffer is aligned for any vector.
const compareSource = `
kernel void compare(global const uchar *a, global const uchar *b, ulong bytes, global int *status, int number) {
	ulong i = get_global_id(0), at = 16 * i;
	if (at + 16 <= bytes) {
		uint4 bits = ((global const uint4 *)a)[i] ^ ((global const uint4 *)b)[i];
		if (bits.x | bits.y | bits.z | bits.w) atomic_xchg(status, number);
		return;
	}
	for (; at < bytes; at++)
		if (a[at] != b[at]) atomic_xchg(status, number);
}`

func compareKernel() (device.Source, string, error) {
	program := Program{Source: compareSource}
	source, err := program.read()
	return source, "compare", err
}
