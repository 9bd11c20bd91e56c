package helper

var calls int

func Calls() int { return calls }
