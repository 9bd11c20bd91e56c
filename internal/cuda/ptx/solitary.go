package ptx

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// solitaryOpcodes are the instructions that concern one thread alone. Any other, including one that is yet to come, may involve its block or its warp.
var solitaryOpcodes = strings.Fields(`
	abs add addc bfe bfi bfind bmsk brev clz div dp2a dp4a fns mad mad24 madc max min mul mul24 neg popc rem sad sub subc szext
	copysign cos ex2 fma lg2 rcp rsqrt sin sqrt tanh testp
	and cnot lop3 not or selp set setp shf shl shr slct xor
	alloca atom createpolicy cvt cvta fence isspacep ld membar mov prefetch prmt red st stackrestore stacksave
	suld suq sured sust tex tld4 txq
	bra brx call exit nanosleep ret trap
	.branchtargets .local .param .reg`)

var (
	// placeRegister matches the registers that tell where a thread really runs, and a whole vector of those that Pad replaces.
	placeRegister = regexp.MustCompile(`%(?:laneid|lanemask_\w+|n?warpid|n?smid|n?cluster\w+|is_explicit_cluster|envreg\d+|\w*smem\w*)\b|%n?(?:tid|ctaid)(?:[^.\w]|\.[^xyz])`)
	// compilersTable matches the variables in which compilers keep strings and tables, which nothing writes.
	compilersTable = regexp.MustCompile(`^(?:\$str|_\$_str|__cudart_|__unnamed_|__const_?\$)`)
	errShared      = errors.New("it uses shared memory")
)

// solitaryCode returns the functions that a kernel runs, by name. The error says why its threads
// cannot be regrouped, or why it cannot run from a second copy of its module.
func solitaryCode(text, symbol string, all []function) (map[string]bool, error) {
	c := solitaryCheck{defined: map[string]function{}, barred: barredNames(text), reached: map[string]bool{symbol: true}, pending: []string{symbol}}
	for _, f := range all {
		c.defined[f.name] = f
	}
	if _, found := c.defined[symbol]; !found {
		return nil, errors.New("its code is not in the program's PTX")
	}
	for len(c.pending) > 0 {
		f := c.defined[c.pending[0]]
		c.pending = c.pending[1:]
		if register := placeRegister.FindString(f.body); register != "" {
			return nil, fmt.Errorf("it reads %s", strings.TrimRight(register, ",;"+spaces))
		}
		if f.name != symbol && strings.Contains(f.body, "%nctaid") { // only the kernel itself can read its parameters
			return nil, errors.New("it reads gridDim in a function that is not inlined")
		}
		for opcode, operands := range instructions(f.body) {
			if err := c.instruction(opcode, operands); err != nil {
				return nil, err
			}
		}
	}
	return c.reached, nil
}

type solitaryCheck struct {
	defined map[string]function
	barred  map[string]error
	reached map[string]bool
	pending []string
}

func (c *solitaryCheck) instruction(opcode string, operands []string) error {
	root := opcode
	if dot := strings.IndexByte(opcode[1:], '.'); dot >= 0 {
		root = opcode[:1+dot]
	}
	switch {
	case strings.Contains(opcode, ".shared"):
		return errShared
	case root == ".callprototype" || root == ".calltargets":
		return errors.New("it calls a function through a pointer")
	case !slices.Contains(solitaryOpcodes, root):
		return fmt.Errorf("its instruction %s may involve other threads", opcode)
	}
	for name := range names(strings.Join(operands, ",")) {
		_, isFunction := c.defined[name]
		switch {
		case isFunction && root != "call":
			return errors.New("it takes the address of a function")
		case isFunction && !c.reached[name]:
			c.reached[name] = true
			c.pending = append(c.pending, name)
		case !isFunction && c.barred[name] != nil:
			return c.barred[name]
		}
	}
	return nil
}

// barredNames returns the declarations of a module that solitary code cannot use, each with the reason.
func barredNames(text string) map[string]error {
	barred := map[string]error{}
	for s := range statements(text) {
		if match := routineHead.FindStringSubmatch(s.head); match != nil {
			if s.body == "" && !DefinedByDriver[match[3]] {
				barred[match[3]] = fmt.Errorf("it calls %s, which is not in its PTX", match[3])
			}
			continue
		}
		declared, values, _ := strings.Cut(s.head, "=")
		holdsAddress := len(slices.Collect(names(values+" "+s.body))) > 0
		for name := range names(declared) {
			switch {
			case strings.Contains(declared, ".shared"):
				barred[name] = errShared
			case holdsAddress, !strings.Contains(declared, ".const") && !compilersTable.MatchString(name):
				barred[name] = errors.New("it uses a __device__ variable")
			}
		}
	}
	return barred
}
