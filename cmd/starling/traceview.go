package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/starling-go/starling/internal/observation/tracefile"
	"github.com/starling-go/starling/internal/observation/viewer"
)

func newTraceView() *cobra.Command {
	var (
		output string
		port   uint16
	)
	command := &cobra.Command{
		Use:   "view FILE...",
		Short: "Show a trace as a timeline in a browser",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := pageContent.CheckReplaces(output); err != nil {
				return err
			}
			out := printerFor(command)
			page, err := readPage(args)
			if err != nil {
				return failure{err}
			}
			if output == "" {
				return servePage(command.Context(), out, page, port)
			}
			if err := savePage(output, page); err != nil {
				return failure{err}
			}
			return out.print(pagePlace{File: output})
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "write one self-contained `page.html` instead of serving it")
	command.Flags().Uint16Var(&port, "port", 0, "serve on this `port` of 127.0.0.1 (default any free one)")
	command.MarkFlagsMutuallyExclusive("output", "port")
	return command
}

// pagePlace says where the page is.
type pagePlace struct {
	URL  string `json:"url,omitempty"`
	File string `json:"file,omitempty"`
}

func (p pagePlace) String() string {
	if p.File != "" {
		return fmt.Sprintf("Wrote %s\n", p.File)
	}
	return fmt.Sprintf("Open %s (Ctrl-C stops)\n", p.URL)
}

func readPage(paths []string) ([]byte, error) {
	trace, err := tracefile.OpenRun(paths...)
	if err != nil {
		return nil, err
	}
	title := filepath.Base(paths[0])
	if len(paths) > 1 {
		title = fmt.Sprintf("%s and %d more", title, len(paths)-1)
	}
	return viewer.Page(title, trace)
}

func servePage(ctx context.Context, out *printer, page []byte, port uint16) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, err := viewer.Listen(port)
	if err != nil {
		return failure{err}
	}
	if err := out.print(pagePlace{URL: server.URL()}); err != nil {
		return err
	}
	if err := server.Serve(ctx, page); err != nil {
		return failure{err}
	}
	return nil
}
