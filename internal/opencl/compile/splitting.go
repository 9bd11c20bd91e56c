package compile

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// foreignWords matches the functions of whole groups, and the ways around OpenCL C.
const foreignWords = `(?:async_|intel_)?(?:work|sub)_group_\w+|_*asm_*|__nvvm\w+|__builtin_amdgcn\w+|__spirv\w+|_Z\d\w+`

var (
	// tellingWord matches what can show a kernel its launch or its group. get_global_id is not among them.
	tellingWord = regexp.MustCompile(`^(?:get_(?:global_(?:size|offset|linear_id)|(?:enqueued_)?local_\w+|group_id|num_groups|\w*sub_group\w*)|barrier|` +
		foreignWords + `)$`)
	// pastedWords are the telling words that a macro might put together from pieces.
	pastedWords = []string{"get_global_size", "get_global_offset", "get_global_linear_id", "get_local_size", "get_local_id", "get_group_id", "get_num_groups"}
)

func (o *outline) pastes() bool {
	return slices.ContainsFunc(o.files, func(text string) bool { return strings.Contains(text, "##") })
}

// tokensOf gives the indices of the names that may matter to a kernel: all but those in other kernels that nothing calls.
// It ignores the preprocessor, so a name counts even in a macro that is never used.
func (o *outline) tokensOf(kernel string, all []Kernel) iter.Seq[int] {
	skipped, pastes := map[int]int{}, o.pastes()
	for _, other := range all {
		if declarations := o.functions[other.Name]; !pastes && other.Name != kernel && o.mentions[other.Name] == 1 && len(declarations) == 1 {
			skipped[declarations[0].params[0].from-1] = declarations[0].body.to
		}
	}
	return func(yield func(int) bool) {
		for i := 0; i < len(o.tokens); i = max(i, skipped[i]) + 1 {
			if o.tokens[i].isName && o.text(i) != "work_group_size_hint" && !yield(i) {
				return
			}
		}
	}
}

// findSplits sets the Splits of each kernel.
func (o *outline) findSplits(all []Kernel) {
	telling := map[string]bool{}
	pastes := o.pastes()
	for word := range o.mentions {
		telling[word] = tellingWord.MatchString(word) || pastes && startsPastedWord(word)
	}
	for i, k := range all {
		all[i].Splits = o.splits(k.Name, all, telling)
	}
}

func (o *outline) splits(kernel string, all []Kernel, telling map[string]bool) [3]bool {
	along := [3]bool{true, true, true}
	for i := range o.tokensOf(kernel, all) {
		word := o.text(i)
		axis := slices.Index([]string{"0", "1", "2"}, o.text(i+2))
		switch {
		case word == "get_global_size" && o.text(i+1) == "(" && axis >= 0 && o.text(i+3) == ")":
			along[axis] = false
		case telling[word], o.text(i+1) == `\` && startsPastedWord(word):
			return [3]bool{}
		}
	}
	return along
}

func startsPastedWord(piece string) bool {
	return strings.HasPrefix(piece, "get") && slices.ContainsFunc(pastedWords, func(word string) bool { return strings.HasPrefix(word, piece) })
}
