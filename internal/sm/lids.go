package sm

import (
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sm/subnet"
)

// Memory is which LID each port was given, so that it gets the same one when it returns.
type Memory struct {
	LIDs map[mad.GUID]mad.LID `json:"lids"`
	// Changed tells of a sweep that has changed LIDs.
	Changed sim.Signal[struct{}] `json:"-"`
}

// assignLIDs lets each port keep the LID it has, or else had, and gives the rest the lowest free ones.
func assignLIDs(picture *subnet.Subnet, memory *Memory) {
	if memory.LIDs == nil {
		memory.LIDs = map[mad.GUID]mad.LID{}
	}
	byLID := make([]*subnet.Port, mad.LastUnicastLID+1)
	var top mad.LID
	changed := false
	claim := func(port *subnet.Port, lid mad.LID) {
		if port.LID == 0 && lid.Unicast() && byLID[lid] == nil {
			changed = changed || memory.LIDs[port.GUID] != lid
			port.LID, byLID[lid], memory.LIDs[port.GUID], top = lid, port, lid, max(top, lid)
		}
	}
	for port := range picture.EndPorts {
		claim(port, port.Info.LID())
	}
	for port := range picture.EndPorts {
		claim(port, memory.LIDs[port.GUID])
	}
	reserved := make([]bool, len(byLID))
	for _, lid := range memory.LIDs {
		reserved[lid] = true
	}
	// The LIDs of absent ports are taken only when no others are left.
	for _, spareAbsent := range []bool{true, false} {
		next := mad.LID(1)
		for port := range picture.EndPorts {
			for ; port.LID == 0 && next.Unicast(); next++ {
				if !spareAbsent || !reserved[next] {
					claim(port, next)
				}
			}
		}
	}
	picture.ByLID = byLID[:top+1]
	if changed {
		memory.Changed.Emit(struct{}{})
	}
}
