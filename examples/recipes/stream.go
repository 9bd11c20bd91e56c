package recipes

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

// A source gets a document by its name, and gives up when its context ends.
type source func(ctx context.Context, name string) (string, error)

type fetchArgs struct {
	Get     source
	Name    string
	Timeout time.Duration
	Text    data.Out[string]
}

var fetch = codelet.New("fetch", cpu.Blocking(func(ctx context.Context, a fetchArgs) (err error) {
	for range 3 {
		attempt, cancel := context.WithTimeout(ctx, a.Timeout)
		*a.Text.Value(), err = a.Get(attempt, a.Name)
		cancel()
		if err == nil || ctx.Err() != nil {
			break
		}
	}
	return err
}))

type parseArgs struct {
	Text   data.In[string]
	Number data.Out[int]
}

var parse = codelet.New("parse", cpu.Func(func(_ context.Context, a parseArgs) (err error) {
	*a.Number.Value(), err = strconv.Atoi(*a.Text.Value())
	return err
}))

type storeArgs struct {
	To     io.Writer
	Name   string
	Number data.In[int]
}

var store = codelet.New("store", cpu.Blocking(func(_ context.Context, a storeArgs) error {
	_, err := fmt.Fprintln(a.To, a.Name, "is", *a.Number.Value())
	return err
}))

type reportArgs struct {
	To     io.Writer
	Name   string
	Stored runtime.Task
}

// report names no data, so no failure makes the runtime skip it.
var report = codelet.New("report", cpu.Blocking(func(_ context.Context, a reportArgs) (err error) {
	if failure := a.Stored.Err(); failure != nil {
		_, err = fmt.Fprintln(a.To, a.Name, "failed:", failure)
	}
	return err
}))

// stream fetches and parses many documents at once, and writes a line for each, in the order of names.
func stream(ctx context.Context, rt *runtime.Runtime, get source, timeout time.Duration, names []string, w io.Writer) error {
	g := rt.Group(ctx)
	var previous runtime.Task
	for _, name := range names {
		if ctx.Err() != nil {
			break
		}
		text, number := data.Temp[string](1), data.Temp[int](1)
		runtime.Submit(g, fetch, fetchArgs{get, name, timeout, text.Out()})
		runtime.Submit(g, parse, parseArgs{text.In(), number.Out()})
		stored := runtime.Submit(g, store, storeArgs{w, name, number.In()}, runtime.Behind(previous))
		previous = runtime.Submit(g, report, reportArgs{w, name, stored}, runtime.Behind(stored))
	}
	return g.Wait()
}
