package kernelgen

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// Each line of testdata/refused that is to be refused ends with the mark, and then some of the message.
const mark = "// refused: "

func TestEachRefusalNamesItsLineAndItsCure(t *testing.T) {
	_, err := Generate(".", "./testdata/refused")
	refusals, is := errors.AsType[Refusals](err)
	if !is {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, refusal := range refusals {
		got[fmt.Sprintf("%s:%d", filepath.Base(refusal.Pos.Filename), refusal.Pos.Line)] = refusal.Text
	}
	paths, _ := filepath.Glob("testdata/refused/*.go")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(string(text), "\n") {
			_, want, marked := strings.Cut(line, mark)
			if !marked {
				continue
			}
			place := fmt.Sprintf("%s:%d", filepath.Base(path), i+1)
			if !strings.Contains(got[place], want) {
				t.Errorf("%s: got %q, want %q", place, got[place], want)
			}
			delete(got, place)
		}
	}
	for place, text := range got {
		t.Errorf("%s is refused: %s", place, text)
	}
}

func TestWhatOnlyLooksWrongIsAcceptedAndAlwaysGivesTheSameText(t *testing.T) {
	first, err := Generate(".", "./testdata/accepted")
	if err != nil {
		t.Fatal(err)
	}
	second, err := Generate("testdata/accepted")
	if err != nil || len(first) != 1 || !reflect.DeepEqual(first, second) {
		t.Errorf("the second run differs from the first, and gave the error %v", err)
	}
}
