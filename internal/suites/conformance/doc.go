// Package conformance holds the tests that every back end must pass, through the
// public API: one suite for each kind of device, random programs compared with a
// serial model, and faults injected under the real pipeline.
package conformance
