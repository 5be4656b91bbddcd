package fault

import (
	"fmt"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// Audit is a fault with the physical thing that has it.
type Audit struct {
	Status
	// Planted is its number if it was planted, and otherwise 0.
	Planted int
	Remedy  Remedy
	// Part or Cable carries it. If both are nil, the chassis does.
	Part  *boards.Part
	Cable *fabric.Link
	// Harmful is false on the bench, in a cable that joins nothing, in a socket that is left empty, and for the copy of a GUID that has gone.
	Harmful bool
}

// Audit lists all faults, oldest first.
func (s *Set) Audit() (all []Audit) {
	for _, f := range s.all {
		audit := Audit{Status: f.Status(), Planted: f.planted, Remedy: f.remedy, Part: f.carrier.part, Harmful: f.harmful()}
		if f.carrier.chassis == nil {
			audit.Cable = f.carrier.link
		}
		all = append(all, audit)
	}
	return all
}

// HarmfulFaults counts the faults that can still do harm, and ActiveFaults those that are in an episode.
func (s *Set) HarmfulFaults() int { return len(s.those((*Fault).harmful)) }
func (s *Set) ActiveFaults() int  { return len(s.those((*Fault).active)) }

func (f *Fault) active() bool { return f.phase == Active }

func (f *Fault) harmful() bool {
	joins := func(link *fabric.Link) bool { return link != nil && link.Ends()[0] != nil && link.Ends()[1] != nil }
	if f.set.locate(&f.carrier) != fitted || f.copiesNothing() {
		return false
	}
	if f.carrier.link != nil {
		return joins(f.carrier.link)
	}
	socket, err := f.set.room.Resolve(f.set.nameOf(&f.carrier), chassis.SocketItem)
	return err != nil || joins(socket.Port.Link())
}

// Plant adds a hidden fault to the running lab. The number that it returns is for Unplant.
func (s *Set) Plant(wanted spec.Fault) (int, error) {
	wanted.Hidden = true
	f, err := s.AddFault(wanted)
	if err != nil {
		return 0, err
	}
	s.lastPlanted++
	f.planted = s.lastPlanted
	return f.planted, nil
}

// Unplant ends a planted fault without a repair, and returns what it was.
func (s *Set) Unplant(id int) (Status, error) {
	found := s.those(func(f *Fault) bool { return f.planted == id && id != 0 })
	if found == nil {
		return Status{}, fmt.Errorf("there is no added fault %d; it may have been mended", id)
	}
	return clearAll(found)[0], nil
}
