// Package heap prepares Go's heap for the start of a lab, during which it grows from nothing to the lab's size.
package heap

import (
	"os"
	"runtime/debug"
)

// growingPercent lets the heap grow fivefold between two collections. Most of what a start allocates
// stays in use, so collecting at each doubling marks the same lab again and again, and frees little.
const growingPercent = 400

// Grow makes growth cheap until done is called. It leaves the collector as it is if the user has set GOGC.
func Grow() (done func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	usual := debug.SetGCPercent(growingPercent)
	return func() { debug.SetGCPercent(usual) }
}
