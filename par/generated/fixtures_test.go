package generated_test

import (
	"embed"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/kernel/gosource"
	"github.com/starling-go/starling/par/generated"
	"github.com/starling-go/starling/runtime"
)

// files stands for those of a kernel's package.
//
//go:embed fixtures_test.go
var files embed.FS

// origin is the declaration that the tests' kernels claim to come from. Their sites are at its first token and its last.
func origin() string {
	return "origin"
}

func declared(t testing.TB, name string) generated.Declaration {
	t.Helper()
	text, err := files.ReadFile("fixtures_test.go")
	must(t, err)
	file, err := gosource.Parse("fixtures_test.go", text)
	must(t, err)
	return generated.Declaration{Package: "example.com/heat", File: "fixtures_test.go", Name: name, Hash: file.Declaration(name).Hash}
}

// kernelOf returns a kernel that has code only for the cores.
func kernelOf[A, M any](t testing.TB, run func(*generated.Task, *M)) *generated.Kernel[A, M] {
	return &generated.Kernel[A, M]{
		Name: "step", Files: &files, Declarations: []generated.Declaration{declared(t, origin())}, CPU: run,
		Sites: []generated.Site{{Token: 0, Text: "first"}, {Token: 9, Text: "second"}},
	}
}

func start(t testing.TB, config runtime.Config) *runtime.Group {
	t.Helper()
	config.CacheDir = runtime.NoCache
	rt, err := runtime.New(config)
	must(t, err)
	t.Cleanup(func() { must(t, rt.Close()) })
	return rt.Group(t.Context())
}

func runOnce[A any](g *runtime.Group, impl codelet.Impl[A], args A) error {
	runtime.Submit(g, codelet.New("step", impl), args)
	return g.Wait()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustSay(t testing.TB, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q is not in the error: %v", phrase, err)
		}
	}
}
