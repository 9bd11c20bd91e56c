package compile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Splitting says along which axes a kernel's range can be split between two launches, the second
// with an offset and another group size, so that the kernel cannot tell. The zero value allows none.
type Splitting struct {
	Along [3]bool
	// Obstacle is a word of the source that rules out some axis.
	Obstacle string `json:",omitempty"`
}

var (
	// tellingWord matches what can show a kernel its launch or its group. get_global_id is not among them.
	tellingWord = regexp.MustCompile(`^(?:get_(?:global_(?:size|offset|linear_id)|(?:enqueued_)?local_\w+|group_id|num_groups|\w*sub_group\w*)|barrier|` +
		`(?:async_|intel_)?(?:work|sub)_group_\w+|_*asm_*|__nvvm\w+|__builtin_amdgcn\w+|__spirv\w+|_Z\d\w+)$`)
	// pastedWords are the telling words that a macro might put together from pieces.
	pastedWords = []string{"get_global_size", "get_global_offset", "get_global_linear_id", "get_local_size", "get_local_id", "get_group_id", "get_num_groups"}
)

// splitting reads all of the program but the other kernels that nothing calls. It ignores
// the preprocessor, so a word counts even in a macro that is never used.
func (o *outline) splitting(kernel string, all []Kernel) Splitting {
	pastes := slices.ContainsFunc(o.files, func(text string) bool { return strings.Contains(text, "##") })
	skipped := map[int]int{}
	for _, other := range all {
		if declarations := o.functions[other.Name]; !pastes && other.Name != kernel && o.mentions(other.Name) == 1 && len(declarations) == 1 {
			skipped[declarations[0].body.from] = declarations[0].body.to
		}
	}
	s := Splitting{Along: [3]bool{true, true, true}}
	for i := 0; i < len(o.tokens); i = max(i, skipped[i]) + 1 {
		word := o.text(i)
		axis, err := strconv.Atoi(o.text(i + 2))
		switch {
		case !o.tokens[i].isName:
		case word == "get_global_size" && o.text(i+1) == "(" && o.text(i+3) == ")" && err == nil && axis < len(s.Along):
			s.Along[axis] = false
			s.Obstacle = word
		case tellingWord.MatchString(word), (pastes || o.text(i+1) == `\`) && startsPastedWord(word):
			return Splitting{Obstacle: word}
		}
	}
	return s
}

func startsPastedWord(piece string) bool {
	return strings.HasPrefix(piece, "get") && slices.ContainsFunc(pastedWords, func(word string) bool { return strings.HasPrefix(word, piece) })
}

func (o *outline) mentions(name string) (count int) {
	for _, t := range o.tokens {
		if t.text == name {
			count++
		}
	}
	return count
}
