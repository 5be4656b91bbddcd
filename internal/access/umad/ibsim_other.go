//go:build !linux

package umad

import "errors"

// ServeIbsim needs Linux's abstract sockets.
func (*Server) ServeIbsim(string) (stop func(), err error) {
	return nil, errors.New("--ibsim needs Linux; run the lab in a Linux container or virtual machine")
}
