// Package heap prepares Go's heap for the start of a lab, during which it grows from nothing to the lab's size.
package heap

import "runtime"

// headroomBytes is how much further than usual the heap grows between two collections. A higher GOGC would
// do the same in proportion, and so cost a large twin, whose reading leaves much garbage, hundreds of MiB.
const headroomBytes = 32 << 20

// Grow makes collections rarer until done is called. Most of what a start allocates stays in use, so collecting
// at each doubling marks the same lab again and again, and frees little.
func Grow() (done func()) {
	// The collector counts this block as in use. Nothing touches it, so it takes no memory.
	ballast := make([]byte, headroomBytes)
	return func() {
		runtime.KeepAlive(ballast)
		ballast = nil
	}
}
