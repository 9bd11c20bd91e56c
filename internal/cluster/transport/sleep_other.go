//go:build !linux

package transport

import "time"

func shortSleep(d time.Duration) { time.Sleep(d) }
