package ir

import (
	"fmt"
	"go/token"
)

// Refusal is the reason why a kernel cannot be translated.
type Refusal struct {
	Pos  token.Pos
	Text string
}

// Refuse abandons the translation, which Attempt must have started. The text says what to write instead.
func Refuse(pos token.Pos, format string, values ...any) {
	panic(&Refusal{Pos: pos, Text: fmt.Sprintf(format, values...)})
}

// Attempt runs passes that may Refuse, and returns the refusal or nil.
func Attempt(passes func()) (refusal *Refusal) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Refusal:
			refusal = r
		default:
			panic(r)
		}
	}()
	passes()
	return nil
}
