//go:build !linux

package umad

import (
	"errors"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/loop"
)

// ServeIbsim needs Linux's abstract sockets.
func ServeIbsim(*lab.Lab, *loop.Loop, string) (stop func(), err error) {
	return nil, errors.New("--ibsim needs Linux; run the lab in a Linux container or virtual machine")
}
