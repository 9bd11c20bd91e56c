package main

import (
	"os"
	"path/filepath"
	goruntime "runtime"
	"testing"

	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/worker/cuda"
)

const handWrittenPTX = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry idle() { ret; }\n"

func (sh *shell) link(makeLink func(string, string) error, target, name string) {
	sh.Helper()
	if err := makeLink(filepath.Join(sh.dir, target), filepath.Join(sh.dir, name)); err != nil {
		sh.Fatal(err)
	}
}

func TestNoOutputReplacesAnotherKindOfFile(t *testing.T) {
	files := map[string]string{
		"r-rank0.json": traceToView, "r-rank1.json": traceToView, "a.cl": "#include \"table.def\"\nkernel void a() {}", "table.def": "#define N 4",
		"b.ptx": handWrittenPTX, "main.go": "package main", "index.html": "<!doctype html>\n<title>Mine</title>",
	}
	sh := newShell(t, files)
	for name, content := range files {
		sh.link(os.Symlink, name, name+".soft")
		sh.link(os.Link, name, name+".hard")
		for _, spelling := range []string{name, name + ".soft", name + ".hard"} {
			sh.run("trace view -o "+spelling+" r-rank1.json", exitUsage, "would destroy")
			sh.run("build -o "+spelling+" a.cl", exitUsage, "would destroy")
			sh.run("build -u "+spelling+" a.cl", exitUsage, "would destroy")
		}
		if sh.read(name) != content {
			t.Fatalf("%s was replaced", name)
		}
	}
}

func TestAPageReplacesAPageAndIsPrivate(t *testing.T) {
	sh := newShell(t, map[string]string{"run.json": traceToView})
	page := filepath.Join(sh.dir, "page.html")
	for range 2 {
		sh.run("trace view run.json -o page.html", 0)
		if info, err := os.Stat(page); err != nil || goruntime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Fatalf("the page is %v, %v", info, err)
		}
		if err := os.Chmod(page, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestBuildReplacesItsOwnBinariesAndLogs(t *testing.T) {
	onOpenCL(t, func(sh *shell) {
		for range 2 {
			sh.run("build other.cl -o other.bin", 0)
			sh.run("build bad.cl -0 -Iinc -u log.txt", exitFailed, "Log: in log.txt")
		}
		sh.run("build -b other.bin -o other.bin", exitUsage, "would destroy the input")
		sh.link(os.Symlink, "new.bin", "new.log")
		sh.run("build other.cl -o new.bin -u new.log", exitFailed, "different files")
		sh.run("build -b new.bin", 0)
	})
}

func TestBuildReplacesItsOwnPTX(t *testing.T) {
	if _, err := (&cuda.Program{PTX: handWrittenPTX, Options: cuda.Options{Target: "sm_90"}}).Build(""); err != nil {
		testenv.CUDACompilers.Missing(t, err)
	}
	sh := newShell(t, map[string]string{"idle.ptx": handWrittenPTX})
	for range 2 {
		sh.run("build --arch compute_90 idle.ptx -o saved.ptx", 0)
		sh.run("build --arch compute_90 idle.ptx -o saved.bin", 0)
	}
	sh.run("build --arch sm_90 saved.ptx", 0, "Kernel idle")
	sh.run("build --arch sm_90 -b saved.bin", 0, "Kernel idle")
}
