package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/trace"

	"github.com/starling-go/starling/runtime"
)

// exporting sends spans and metrics over OTLP, each if the standard variables give it an endpoint.
type exporting struct {
	runtime.Telemetry
	providers []interface{ Shutdown(context.Context) error }
}

func startExporting(ctx context.Context) (*exporting, error) {
	e := new(exporting)
	if wanted, err := configured("TRACES"); err != nil {
		return nil, err
	} else if wanted {
		exporter, err := otlptracehttp.New(ctx)
		if err != nil {
			return nil, err
		}
		provider := trace.NewTracerProvider(trace.WithBatcher(exporter))
		e.Tracers = provider
		e.TaskSpans = true
		e.providers = append(e.providers, provider)
	}
	if wanted, err := configured("METRICS"); err != nil {
		return nil, err
	} else if wanted {
		exporter, err := otlpmetrichttp.New(ctx)
		if err != nil {
			return nil, err
		}
		provider := metric.NewMeterProvider(metric.WithReader(metric.NewPeriodicReader(exporter)))
		e.Meters, e.providers = provider, append(e.providers, provider)
	}
	return e, nil
}

func configured(signal string) (bool, error) {
	setting := func(name string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_"+signal+"_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	if setting("ENDPOINT") == "" || os.Getenv("OTEL_"+signal+"_EXPORTER") == "none" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
		return false, nil
	}
	if protocol := setting("PROTOCOL"); protocol != "" && protocol != "http/protobuf" {
		return false, fmt.Errorf("the OTLP protocol is set to %q, but this server speaks only http/protobuf", protocol)
	}
	return true, nil
}

// stop sends what is left. It must come before the runtime's Close, which takes its metrics away.
func (e *exporting) stop() (err error) {
	for _, provider := range e.providers {
		err = errors.Join(err, provider.Shutdown(context.Background()))
	}
	return err
}
