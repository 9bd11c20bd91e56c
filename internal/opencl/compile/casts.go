package compile

import (
	"slices"
	"strings"
)

// casting says how a program might come by a writable pointer to data that it was given as const.
type casting uint8

const (
	// noCasts leaves only implicit conversions, of which the compiler warns.
	noCasts casting = iota
	// plainCasts are from one pointer to another, so the compiler can be asked whether they drop a const.
	plainCasts
	// obscureCasts may make a pointer from an integer or from memory, where the compiler follows no const.
	obscureCasts
)

var (
	pointerQualifiers = []string{"const", "volatile", "restrict", "__restrict", "__restrict__", "global", "__global", "private", "__private", "local", "__local"}
	// obscuringWords hide a type or some code, or silence the compiler.
	obscuringWords = []string{"typeof", "__typeof", "__typeof__", "__auto_type", "asm", "__asm", "__asm__", "diagnostic", "_Pragma", "__builtin_astype"}
)

// casting judges the whole program, because a macro or a typedef can act anywhere.
func (o *outline) casting() casting {
	worst := noCasts
	for i, t := range o.tokens {
		switch {
		case slices.Contains(obscuringWords, t.text), o.namesPointerType(i), o.addressesPointer(i):
			return obscureCasts
		case t.text == "*":
			worst = max(worst, o.castingAt(i))
		}
	}
	return worst
}

// namesPointerType reports whether a typedef, a struct or a union that has a pointer starts at a token.
func (o *outline) namesPointerType(at int) bool {
	end := at
	switch o.text(at) {
	case "typedef":
		for o.text(end) != ";" {
			end = max(end, o.tokens[end].partner) + 1
		}
	case "struct", "union":
		for o.tokens[end].isName || o.text(end) == "(" && o.text(end-1) == "__attribute__" {
			end = o.tokens[end].partner + 1
		}
		if o.text(end) != "{" {
			return false
		}
		end = o.tokens[end].partner
	}
	for i := at; i < end; i++ {
		if o.text(i) == "[" { // a * in a length multiplies
			i = o.tokens[i].partner
		} else if o.text(i) == "*" {
			return true
		}
	}
	return false
}

// addressesPointer reports whether a token takes the address of a pointer variable.
func (o *outline) addressesPointer(at int) bool {
	if o.text(at) != "&" || o.text(at-1) == "&" {
		return false
	}
	return o.text(at+2) != "[" && o.text(at+2) != "-" && o.isPointerVariable(at+1)
}

// castingAt judges a *, which is of interest if it ends the name of a type.
func (o *outline) castingAt(star int) casting {
	next := star + 1
	for slices.Contains(pointerQualifiers, o.text(next)) {
		next++
	}
	switch {
	case o.text(next) == "*", o.text(next) == ",", o.endsMacro(next - 1):
		return obscureCasts
	case o.text(next) != ")", o.isConst(star):
		return noCasts
	}
	operand := next + 1
	for o.text(operand) == "(" {
		operand++
	}
	if o.text(operand) == "&" || o.isPointerVariable(operand) && o.text(operand+1) != "[" && o.text(operand+2) != ">" {
		return plainCasts
	}
	return obscureCasts
}

// isPointerVariable reports whether a token names what its function declares as a pointer.
func (o *outline) isPointerVariable(name int) bool {
	if name >= len(o.tokens) || !o.tokens[name].isName || o.inDirective(name) {
		return false
	}
	for _, declarations := range o.functions {
		for _, f := range declarations {
			if name < f.body.from || name >= f.body.to {
				continue
			}
			for i := f.params[0].from; i < name; i++ {
				if o.text(i) == o.text(name) { // its first mention declares it
					return o.declaringStar(i) >= 0
				}
			}
		}
	}
	return false
}

// inDirective reports whether a token is part of a preprocessor's directive.
func (o *outline) inDirective(at int) bool {
	before := o.files[o.tokens[at].file][:o.tokens[at].offset]
	start := strings.LastIndexByte(before, '\n')
	for start > 0 && before[start-1] == '\\' {
		start = strings.LastIndexByte(before[:start], '\n')
	}
	return strings.HasPrefix(strings.TrimSpace(before[start+1:]), "#")
}

func (o *outline) endsMacro(at int) bool {
	return o.inDirective(at) && (o.text(at+1) == ";" || o.text(at+1) == "#" || o.text(at+1) == `\` || !o.inDirective(at+1))
}
