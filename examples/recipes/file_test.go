package recipes

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

func Example_largeFile() {
	rt := newRuntime()
	defer rt.Close()

	file := strings.NewReader(strings.Repeat("murmuration\n", 10_000))
	counts, err := histogram(context.Background(), rt, file, file.Size(), 4096)
	fmt.Println(counts['\n'], counts['m'], counts['z'], err)

	_, err = histogram(context.Background(), rt, file, file.Size()+1, 4096) // as if the file had been cut short
	fmt.Println(errors.Is(err, io.ErrUnexpectedEOF))
	// Output:
	// 10000 20000 0 <nil>
	// true
}
