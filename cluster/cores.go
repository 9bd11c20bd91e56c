package cluster

import (
	"math"
	"os"
	goruntime "runtime"
)

// maxCores is the number of bits in a set of cores.
const maxCores = 1024

// firstCores returns the set of the first NumCPU cores. It is used where the system does not tell which cores a process may use.
func firstCores() []byte {
	set := make([]byte, maxCores/8)
	for core := range min(goruntime.NumCPU(), maxCores) {
		set[core/8] |= 1 << (core % 8)
	}
	return set
}

// shareOfCores returns how many workers this rank should have.
// It divides each core among the ranks that may use it, so it suits any binding that a launcher makes.
func shareOfCores(own []byte, onHost [][]byte) int {
	share, allowed := 0.0, 0
	for core := range maxCores {
		users := 0
		has := func(set []byte) bool { return set[core/8]>>(core%8)&1 == 1 }
		for _, set := range onHost {
			if has(set) {
				users++
			}
		}
		if has(own) {
			share += 1 / float64(users)
			allowed++
		}
	}
	limit := goruntime.GOMAXPROCS(0)
	if limit < allowed && os.Getenv("GOMAXPROCS") == "" { // it is a container's quota, which the ranks share too
		limit /= len(onHost)
	}
	return max(1, min(int(math.Floor(share+1e-6)), limit))
}
