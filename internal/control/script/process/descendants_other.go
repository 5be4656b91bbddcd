//go:build !linux

package process

// Host programs run only on Linux, so elsewhere the supervisor never has children.

func adoptOrphans()      {}
func descendants() []int { return nil }
