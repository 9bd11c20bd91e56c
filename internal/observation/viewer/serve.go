package viewer

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Server offers one page, to those on this machine who have its address.
type Server struct {
	listener net.Listener
	// path is a secret, since every user of the machine can reach the port. A cookie would go to their ports too.
	path string
}

// Listen takes a port on the loopback interface, or any free one if port is 0.
func Listen(port uint16) (*Server, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, err
	}
	return &Server{listener, "/" + rand.Text() + "/"}, nil
}

// URL is the page's address.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + s.path }

// Serve answers requests until ctx ends, and then gives up the port.
func (s *Server) Serve(ctx context.Context, page []byte) error {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Referrer-Policy", "no-referrer")
		// The page carries the rest of its policy, but this part works only as a header.
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(page))
	})
	server := &http.Server{Handler: onlyLocalNames(onlyPath(s.path, routes)), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // nothing is left to do if it fails
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// onlyPath compares in constant time, so that the time of a refusal tells nothing of the secret.
func onlyPath(path string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.URL.Path), []byte(path)) != 1 {
			http.Error(w, "Open the whole address that starling trace view printed.", http.StatusNotFound)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// onlyLocalNames keeps out a web site that points its own name at this machine. Any port passes, for the sake of tunnels.
func onlyLocalNames(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch strings.ToLower((&url.URL{Host: r.Host}).Hostname()) {
		case "127.0.0.1", "localhost", "::1":
			next.ServeHTTP(w, r)
		default:
			http.Error(w, "The viewer answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
		}
	})
}
