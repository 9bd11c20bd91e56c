package cluster_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/starling-go/starling/cluster"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

func TestDevicesOnEachRank(t *testing.T) {
	onRanks(t, 2, runtime.Config{Devices: []string{"cpu", "opencl"}}, func(t *testing.T, c *cluster.Cluster) {
		if err := c.Runtime().Prepare(t.Context(), mix, runtime.On("opencl")); err != nil {
			testenv.PoCL.Missing(t, err)
		}
		for seed := range uint64(3) {
			randomFlow(t, c, seed, "cpu", "opencl")
		}
	})
}

func TestRanksShareOutDevices(t *testing.T) {
	testenv.EachMPI(t, func(t *testing.T, m testenv.MPI) {
		if !m.OnRanks(t, 3, append(testenv.OnlyICD(t, "libpocl.so.2"), "POCL_DEVICES=pthread pthread")...) {
			return
		}
		c, err := cluster.Join(t.Context(), runtime.Config{})
		must(t, err)
		defer func() { must(t, c.Close()) }()
		listed, usable := c.Runtime().Devices(mix), []string{}
		for _, d := range listed {
			if d.Name == "opencl" {
				testenv.PoCL.Missing(t, d.Err)
			}
			if d.Err == nil {
				usable = append(usable, d.Name)
			}
		}
		if want := []string{"cpu", fmt.Sprint("opencl", c.Rank()%2)}; len(listed) != 3 || !slices.Equal(usable, want) {
			t.Errorf("rank %d has %v, want the use of %v", c.Rank(), listed, want)
		}
	})
}

// Both ranks have an opencl0 and an opencl1, but they are four devices.
func TestRanksKeepTheDevicesThatOnlyTheySee(t *testing.T) {
	testenv.EachMPI(t, func(t *testing.T, m testenv.MPI) {
		if !m.OnRanks(t, 2, testenv.OnlyICD(t, "libpocl.so.2")...) {
			return
		}
		kinds := map[string]string{"0": "pthread pthread", "1": "basic basic"}
		t.Setenv("POCL_DEVICES", kinds[os.Getenv("OMPI_COMM_WORLD_RANK")+os.Getenv("PMI_RANK")])
		c, err := cluster.Join(t.Context(), runtime.Config{})
		must(t, err)
		defer func() { must(t, c.Close()) }()
		for _, d := range c.Runtime().Devices(mix) {
			if d.Name == "opencl" {
				testenv.PoCL.Missing(t, d.Err)
			}
			must(t, d.Err)
		}
	})
}
