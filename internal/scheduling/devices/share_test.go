package devices

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// viewOf reads a view such as "aA1": a small letter is a CUDA card, a capital that card through OpenCL, and a digit an OpenCL CPU.
func viewOf(text string) (v View) {
	for i, c := range []byte(text) {
		v[i].Identity[0] = strings.ToLower(text)[i]
		switch {
		case c >= 'a':
			v[i].Pool = cudaCards
		case c >= 'A':
			v[i].Pool = openCLCards
		default:
			v[i].Pool = openCLCPUs
		}
	}
	return DecodeView(v.Encode())
}

// shares returns what each rank keeps of its view.
func shares(texts []string) (kept []string) {
	var views []View
	for _, text := range texts {
		views = append(views, viewOf(text))
	}
	for rank, text := range texts {
		left := OthersShare(views, rank)
		kept = append(kept, strings.Map(func(c rune) rune {
			if slices.Contains(left, viewOf(string(c))[0].Identity) {
				return -1
			}
			return c
		}, text))
	}
	return kept
}

func TestShares(t *testing.T) {
	for views, want := range map[string]string{
		"abcd":           "abcd",
		"abcd abcd":      "ac bd",
		"ab cd":          "ab cd", // cards of their own
		"ab ba":          "a b",   // in another order
		"ab a":           "b a",
		"ab ab ab ab":    "a b a b",
		"A1 A1":          "A1 A1", // nobody gets the CPU instead of the card
		"abBA1 abBA1":    "aA1 bB1",
		"aAB aAB":        "aAB aA",
		"12 12 12":       "1 2 1",
		"abcd abcd  ab":  "c d  ab",
		"abc abc abc ef": "a b c ef",
	} {
		if got := strings.Join(shares(strings.Split(views, " ")), " "); got != want {
			t.Errorf("the ranks that see %q keep %q, want %q", views, got, want)
		}
	}
}

func TestNoDeviceIsIdleAndNoRankLosesAKind(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		views := make([]string, 1+random.IntN(6))
		for rank := range views {
			for _, c := range "abcdeABCDEF12" {
				if random.IntN(2) == 0 {
					views[rank] += string(c)
				}
			}
		}
		kept := shares(views)
		for _, c := range strings.ToLower(strings.Join(views, "")) {
			if !strings.ContainsRune(strings.ToLower(strings.Join(kept, "")), c) {
				t.Fatalf("the ranks that see %q keep %q", views, kept)
			}
		}
		for rank := range views {
			for _, kind := range []string{"abcde", "ABCDEF", "12"} {
				if strings.ContainsAny(views[rank], kind) != strings.ContainsAny(kept[rank], kind) {
					t.Fatalf("the ranks that see %q keep %q", views, kept)
				}
			}
		}
	}
}
