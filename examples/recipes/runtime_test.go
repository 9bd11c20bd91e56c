package recipes

import (
	"context"
	"flag"
	"log"
	"slices"

	_ "github.com/starling-go/starling/internal/suites/testenv" // keeps the tests out of the user's cache
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/sched"
)

var on = flag.String("on", "cpu", "the back end for every task that can run there")

func newRuntime() *runtime.Runtime {
	config := runtime.Config{Devices: []string{"cpu"}}
	if *on != "cpu" {
		config.Devices = append(config.Devices, *on)
		config.Policy = sched.Func(func(t *sched.Task) sched.Decision {
			device := slices.IndexFunc(t.Places, func(p sched.Place) bool { return p.Device != "cpu" })
			return sched.Decision{Place: max(0, device)}
		})
	}
	rt, err := runtime.New(config)
	check(err)
	if *on != "cpu" {
		check(rt.Prepare(context.Background(), convert, runtime.On(*on))) // or a missing device would go unnoticed
	}
	return rt
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
