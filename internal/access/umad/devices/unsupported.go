//go:build !linux || !(amd64 || arm64)

package devices

import "errors"

func (o Order) run() int { return o.refused(errors.New("that needs Linux on amd64 or arm64")) }
