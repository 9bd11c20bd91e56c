// Package draw writes random kernels in Go. Each is well typed, has no race, ends, and does nothing whose result
// is unspecified, so that calling it as a plain function gives the only right answer.
//
// A kernel mixes what it computes into a log, which has a row of hashes for each turn. Each statement that does so has a
// column of its own until they run out, so the first column that is wrong points to the first statement that is.
package draw

import (
	"fmt"
	"go/format"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// Module is the path of a module of kernels, which lets it import package trial.
// Such a module also has the files of ../testdata/batch.
const Module = "github.com/starling-go/starling/internal/suites/randomkernel/batch"

// Name returns the name of a seed's kernel.
func Name(seed int) string { return fmt.Sprint("k", seed) }

// Files returns the source of a seed's kernel, by its paths in the module.
func Files(seed int) (map[string][]byte, error) {
	g := &generator{random: rand.New(rand.NewPCG(uint64(seed), 17)), name: Name(seed)}
	g.kernel()
	files := map[string][]byte{}
	var err error
	if files[g.name+".go"], err = file("main", strings.Join(g.declarations, "\n\n")); err != nil {
		return nil, err
	}
	if len(g.foreignDeclarations) > 0 {
		text := strings.ReplaceAll(strings.Join(g.foreignDeclarations, "\n\n"), "lib.", "")
		files["lib/"+g.name+"_lib.go"], err = file("lib", text)
	}
	return files, err
}

var (
	qualifier = regexp.MustCompile(`\b(math|bits|data|par|trial|lib)\.[A-Z]`)
	imports   = map[string]string{
		"math": "math", "bits": "math/bits", "lib": Module + "/lib",
		"data": "github.com/starling-go/starling/data", "par": "github.com/starling-go/starling/par",
		"trial": "github.com/starling-go/starling/internal/suites/randomkernel/trial",
	}
)

func file(name, declarations string) ([]byte, error) {
	var paths []string
	for _, use := range qualifier.FindAllStringSubmatch(declarations, -1) {
		paths = append(paths, fmt.Sprintf("%q", imports[use[1]]))
	}
	slices.Sort(paths)
	text := fmt.Sprintf("package %s\n\nimport (\n%s\n)\n\n%s\n", name, strings.Join(slices.Compact(paths), "\n"), declarations)
	formatted, err := format.Source([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%w in\n%s", err, text)
	}
	return formatted, nil
}

// generator draws one kernel.
type generator struct {
	context
	random *rand.Rand
	name   string
	// serial makes names unique.
	serial int
	// declarations are those of the kernel's package, and foreignDeclarations those of package lib.
	declarations, foreignDeclarations []string
	// composites are the array and struct types that the kernel uses.
	composites []*typ
	helpers    []*helper
	arguments  []argument
	// shapes are the statements that draw the sizes of the arguments.
	shapes []string
	// fuel, newHelpers and hazards are how many more statements, helpers and places that may panic can be drawn.
	fuel, newHelpers, hazards int
	// column is the log's next.
	column int
}

// choice is one way to draw something. It returns the zero value if it does not apply, having written nothing.
type choice[T comparable] struct {
	weight int
	draw   func() T
}

// choose tries choices at random until one applies, and returns the zero value if none does.
func choose[T comparable](g *generator, choices []choice[T]) (drawn T) {
	total := 0
	for _, c := range choices {
		total += c.weight
	}
	for none := drawn; drawn == none && total > 0; {
		i := 0
		for ticket := g.below(total); ticket >= choices[i].weight; i++ {
			ticket -= choices[i].weight
		}
		drawn = choices[i].draw()
		total -= choices[i].weight
		choices[i].weight = 0
	}
	return drawn
}

// when gives a choice its weight if it applies.
func when(applies bool, weight int) int {
	if applies {
		return weight
	}
	return 0
}

func pick[T any](g *generator, from ...T) T { return from[g.below(len(from))] }

func (g *generator) below(n int) int             { return g.random.IntN(n) }
func (g *generator) between(least, most int) int { return least + g.below(most-least+1) }
func (g *generator) oneIn(n int) bool            { return g.below(n) == 0 }

// unique returns a name that nothing else in the kernel has.
func (g *generator) unique(prefix string) string {
	g.serial++
	return fmt.Sprint(prefix, g.serial)
}

// line adds a line to the function that is being drawn.
func (g *generator) line(format string, operands ...any) {
	*g.lines = append(*g.lines, fmt.Sprintf(format, operands...))
}

func commas[T any](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, ", ")
}
