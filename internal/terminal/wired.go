package terminal

import (
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
)

// wired reports whether the board with the management sockets is in.
func wired(sw *chassis.Chassis) bool {
	slots := sw.Slots(hwprofiles.Control)
	return len(slots) == 0 || slots[0].Connected() != nil
}
