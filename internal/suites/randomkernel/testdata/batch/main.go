package main

import "github.com/starling-go/starling/internal/suites/randomkernel/trial"

func main() { trial.Main() }
