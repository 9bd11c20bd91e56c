package recipes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func Example_stream() {
	rt := newRuntime()
	defer rt.Close()

	var tries atomic.Int32
	get := func(ctx context.Context, name string) (string, error) {
		switch {
		case name == "silent":
			<-ctx.Done()
			return "", ctx.Err()
		case name == "garbled":
			return "?", nil
		case name == "flaky" && tries.Add(1) < 3:
			return "", errors.New("try again")
		}
		return strconv.Itoa(len(name)), nil
	}
	names := []string{"flaky", "silent", "good", "garbled", "the last"}
	err := stream(context.Background(), rt, get, time.Millisecond, names, os.Stdout)
	fmt.Println(errors.Is(err, context.DeadlineExceeded), errors.Is(err, strconv.ErrSyntax))
	// Output:
	// flaky is 5
	// silent failed: starling: codelet "fetch", on cpu: context deadline exceeded
	// good is 4
	// garbled failed: starling: codelet "parse", on cpu: strconv.Atoi: parsing "?": invalid syntax
	// the last is 8
	// true true
}

func TestALongStreamReportsEveryItemInOrder(t *testing.T) {
	rt := newRuntime()
	defer rt.Close()

	names := make([]string, 3000) // more tasks than the window holds, and more failures than Wait lists
	for i := range names {
		names[i] = strconv.Itoa(i)
		if i%7 < 2 {
			names[i] += "?"
		}
	}
	var written strings.Builder
	echo := func(_ context.Context, name string) (string, error) { return name, nil }
	if err := stream(t.Context(), rt, echo, time.Hour, names, &written); !errors.Is(err, strconv.ErrSyntax) {
		t.Errorf("the stream gave %v", err)
	}
	lines := strings.Split(strings.TrimSpace(written.String()), "\n")
	if len(lines) != len(names) {
		t.Fatalf("%d items gave %d lines", len(names), len(lines))
	}
	for i, name := range names {
		right := lines[i] == name+" is "+name
		if strings.HasSuffix(name, "?") {
			right = strings.HasPrefix(lines[i], name+" failed:") && strings.Contains(lines[i], strconv.Quote(name))
		}
		if !right {
			t.Fatalf("the line for %s is %q", name, lines[i])
		}
	}
}
