package opencl

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/starling-go/starling/codelet/kernel"
)

func filesOf(contents map[string]string, names ...string) kernel.Files {
	tree := fstest.MapFS{}
	for name, content := range contents {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return kernel.Files{FS: tree, Names: names}
}

func TestFiles(t *testing.T) {
	inParallel(t, func(r *rig) {
		temporary := filepath.Join(r.TempDir(), "with space")
		r.ok(os.Mkdir(temporary, 0o700))
		r.Setenv("TMPDIR", temporary)

		r.sub("headers are found in every way, by probes too", func(r *rig) {
			disk := r.TempDir()
			r.ok(os.WriteFile(filepath.Join(disk, "disk.h"), []byte("#define DISK 4"), 0o600))
			r.ok(os.WriteFile(filepath.Join(disk, "first.h"), []byte("#define FIRST 5"), 0o600))
			files := filesOf(map[string]string{
				"src/beside.h":    "\uFEFF#pragma once\r\ntypedef int cell;\r\ncell one(void) { return 1; }\r\n",
				"include/sub/a.h": "#include \"../../src/beside.h\"\n#define FOLDER 2",
				"src/helper.cl":   "#include \"beside.h\"\n#include <sub/a.h>\n#include \"inline.h\"\n#include <disk.h>\n// \\",
				"src/main.cl": asOnWindows("__kernel void k(__global cell *x) {\r\n" +
					"int all[] = {one(), FOLDER, INLINE, DISK, FIRST, PRELUDE};\r\nx[get_global_id(0)] = all[get_global_id(0)];\r\n}"),
			}, "src/helper.cl", "src/main.cl")
			files.Include, files.Inline = []string{"include"}, map[string]string{"inline.h": "#define INLINE 3"}
			p := &Program{Source: "#define PRELUDE 6", Files: files, Options: Options{Raw: []string{"-I", disk, "-include", "first.h"}}}
			r.wantInts(p, 1, 2, 3, 4, 5, 6)
			if param := r.output(p.Build).Kernels[0].Params[0]; param.Size != kernel.Known(4) {
				r.Errorf("the parameter is %+v", param)
			}
		})
		r.sub("a macro names a header", func(r *rig) {
			files := filesOf(map[string]string{"k.cl": "#include WHICH\n__kernel void k(__global int *x) { x[0] = N; }", "sub/n.h": "#define N 7"}, "k.cl")
			r.wantInts(&Program{Files: files, Options: Options{Defines: map[string]string{"WHICH": `"sub/n.h"`}}}, 7)
		})
		r.sub("logs give the user's names and lines", func(r *rig) {
			p := &Program{Options: Options{Defines: map[string]string{"A": "1", "B": "2"}}, Files: filesOf(map[string]string{
				"first.cl":      "\n#warning in_first\n",
				"my dir/k.cl":   "\n\n#include \"deep.h\"\n__kernel void k(__global int *x) {\nx[0] == 1;\n}",
				"my dir/deep.h": "\n\n\n\n\n\n#warning in_header",
			}, "first.cl", "my dir/k.cl")}
			r.wantLog(r.output(p.Build).Log, "first.cl:2:", "in_first", "my dir/deep.h:7:", "in_header", "my dir/k.cl:5:")
		})
		r.sub("a missing header is named, and not sought in the current folder", func(r *rig) {
			_, err := (&Program{Source: "\n#include \"kernel.go\"\n" + kernels}).Build(r.deviceName())
			r.wantRefusal(err, "Source:2:", `cannot find the header "kernel.go"`)
		})
		if left, err := filepath.Glob(filepath.Join(temporary, "starling-*")); err != nil || len(left) > 0 {
			r.Errorf("the builds left %v (%v)", left, err)
		}
	})
}
