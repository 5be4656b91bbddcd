package fault

import (
	"slices"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab/room"
)

// What a grader needs to know of faults, hidden ones included.

// Defective reports whether a part carries a fault that only a new part mends.
func (s *Set) Defective(part *boards.Part) bool {
	return slices.ContainsFunc(s.all, func(f *Fault) bool { return f.carrier.part == part && !f.kind.volatile })
}

// DefectiveCable reports whether a cable carries a fault.
func (s *Set) DefectiveCable(cable *room.Cable) bool {
	return slices.ContainsFunc(s.all, func(f *Fault) bool { return f.carrier.link == cable.Link })
}

// HarmfulFaults counts the faults that can still do harm: not those on the
// bench, in a cable that joins nothing, in a socket that is left empty, or that copy a GUID which has gone.
func (s *Set) HarmfulFaults() (count int) {
	joins := func(link *fabric.Link) bool { return link != nil && link.Ends()[0] != nil && link.Ends()[1] != nil }
	for _, f := range s.all {
		name, where := s.locate(&f.carrier)
		socket, err := s.room.Resolve(name, chassis.SocketItem)
		switch {
		case where != fitted:
		case f.carrier.link != nil && !joins(f.carrier.link):
		case f.carrier.link == nil && err == nil && !joins(socket.Port.Link()):
		case f.copiesNothing():
		default:
			count++
		}
	}
	return count
}
