//go:build !linux

package heap

func populate([]byte) {}
