package compile

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// cacheRevision rises when the same source would be described otherwise, although saved binaries still load.
const cacheRevision = 4

var (
	// driverSettings start the names of the environment variables that can change a driver's code.
	driverSettings = []string{"POCL_", "OCLGRIND_", "AMD_OCL_", "IGC_", "CL_CONFIG_", "RUSTICL_", "CLOVER_"}
	// harmlessSettings match driverSettings, but cannot change the code.
	harmlessSettings = []string{"POCL_CACHE_DIR", "POCL_KERNEL_CACHE", "POCL_DEBUG", "POCL_DEVICES", "OCLGRIND_LOG"}
)

// Toolchain identifies all that affects a build beside its source. It returns "" if the build should not be cached.
func (c *Compiler) Toolchain(s *Source) string {
	// An executable is loaded no faster from the cache.
	if s.executable() != nil || slices.ContainsFunc(s.units, func(u *unit) bool { return u.Computed }) {
		return ""
	}
	d := c.device
	parts := []string{d.Platform, d.PlatformVersion, d.Name, d.Version, d.DriverVersion}
	for _, setting := range slices.Sorted(slices.Values(os.Environ())) {
		name, value, _ := strings.Cut(setting, "=")
		switch {
		case !slices.ContainsFunc(driverSettings, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
		case slices.Contains(harmlessSettings, name):
		case strings.Contains(value, "-include"), strings.Contains(value, "-imacros"):
			return "" // no key covers that file
		default:
			parts = append(parts, setting)
		}
	}
	return fmt.Sprintf("format %d.%d %q", FormatVersion, cacheRevision, parts)
}
