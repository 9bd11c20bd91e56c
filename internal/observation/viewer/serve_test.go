package viewer

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
)

func served(t *testing.T, page []byte) string {
	t.Helper()
	server, err := Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- server.Serve(t.Context(), page) }()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return server.URL()
}

func TestServerAnswersOnlyForItsPageAndItsOwnNames(t *testing.T) {
	address := served(t, []byte("the page"))
	if !strings.HasPrefix(address, "http://127.0.0.1:") {
		t.Fatalf("it listens at %s", address)
	}
	for _, c := range []struct {
		method, host, path string
		status             int
	}{
		{"GET", "", "", http.StatusOK},
		{"GET", "LocalHost:9000", "", http.StatusOK},
		{"GET", "[::1]:9000", "", http.StatusOK},
		{"GET", "other.example", "", http.StatusForbidden},
		{"GET", "localhost.other.example:80", "", http.StatusForbidden},
		{"GET", "", "page/main.js", http.StatusNotFound},
		{"POST", "", "", http.StatusMethodNotAllowed},
	} {
		request, err := http.NewRequestWithContext(t.Context(), c.method, address+c.path, nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Host = c.host
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		_ = response.Body.Close() // it has been read
		if err != nil || response.StatusCode != c.status || (string(body) == "the page") != (c.status == http.StatusOK) {
			t.Errorf("%v: got %s, %q, %v", c, response.Status, body, err)
		}
	}
}

func TestNothingIsServedWithoutTheSecret(t *testing.T) {
	address, another := served(t, []byte("the page")), served(t, []byte("another"))
	get := func(address string) (*http.Response, string) {
		response, err := http.Get(address)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		if err = errors.Join(err, response.Body.Close()); err != nil {
			t.Fatal(err)
		}
		return response, string(body)
	}
	split := func(address string) (root, secret string) {
		parts := strings.SplitAfterN(address, "/", 4)
		return strings.Join(parts[:3], ""), strings.Trim(parts[3], "/")
	}
	root, secret := split(address)
	_, anothersSecret := split(another)
	if len(secret) < 26 {
		t.Fatalf("%s has no secret of 128 bits", address)
	}
	for _, path := range []string{"", "index.html", secret[:len(secret)-1] + "/", anothersSecret + "/"} {
		if response, body := get(root + path); response.StatusCode != http.StatusNotFound || strings.Contains(body, secret) || body == "the page" {
			t.Errorf("/%s gave %s, %q", path, response.Status, body)
		}
	}
	if response, body := get(address); body != "the page" || response.Header.Get("Referrer-Policy") != "no-referrer" {
		t.Errorf("the address gave %q, with %v", body, response.Header)
	}
}
