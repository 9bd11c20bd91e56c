package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// ask sends one question to the service at url.
func ask(ctx context.Context, client *http.Client, url string, q question) (matches []match, err error) {
	body, err := json.Marshal(q)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url+"/search", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // it has only been read
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", response.Status, answer)
	}
	err = json.Unmarshal(answer, &matches)
	return matches, err
}

// load has each client ask one probe after another for a time, and checks every answer. It reports the throughput and the latency.
func load(ctx context.Context, url string, probes []probe, clients int, lasting time.Duration) (report string, err error) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	defer client.CloseIdleConnections()
	latencies := make([][]time.Duration, clients)
	group, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	for c := range clients {
		group.Go(func() error {
			for turn := 0; turn == 0 || time.Since(began) < lasting; turn++ {
				p, asked := probes[(c+turn)%len(probes)], time.Now()
				got, err := ask(ctx, client, url, p.question)
				if err != nil {
					return err
				}
				latencies[c] = append(latencies[c], time.Since(asked).Round(time.Microsecond))
				if err := p.check(got); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return "", err
	}
	took := time.Since(began)
	all := slices.Concat(latencies...)
	slices.Sort(all)
	return fmt.Sprintf("%d right answers to %d clients: %.0f a second, median %v, p99 %v",
		len(all), clients, float64(len(all))/took.Seconds(), all[len(all)/2], all[len(all)*99/100]), nil
}
