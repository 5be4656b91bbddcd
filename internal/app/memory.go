package app

import (
	"cmp"
	"os"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/text"
)

// bytesToStart is a little less than what building and booting the lab allocates. Each switch chip and the SM have a copy of its table.
func (o *Options) bytesToStart() int {
	const perHost, perChip = 7 << 10, 16 << 10
	chips, _ := o.Spec.CountChips(cmp.Or(o.Spec.Catalog, hwprofiles.Builtin())) // the build tells of an error
	hosts := len(o.Spec.Hosts)
	return hosts*perHost + chips*(perChip+2*(hosts+chips))
}

// bytesToRead is about what reading a dump and starting its lab allocate. Past the limit, the lab itself has to show what it needs.
func bytesToRead(files *text.Files, name string) int {
	const perByte, most = 24, 56 << 20
	size := int64(len(files.Content[name]))
	if info, err := os.Stat(name); err == nil && !files.Closed {
		size = info.Size()
	}
	return int(min(size, most/perByte)) * perByte
}
