package fault

import (
	"cmp"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/state"
	"github.com/isrsim/isrsim/sma"
)

// PersistSet holds all faults, in mid-episode too. The room must have had its turn: it holds what the faults have
// done to it. When loading, it makes the set.
func PersistSet(a *state.Archive, set **Set, r *room.Room) {
	if a.Loading() {
		*set = emptySet(r)
		(*set).byHand = true
	}
	s := *set
	state.Count(a, "last_id", &s.lastID)
	state.Count(a, "last_planted", &s.lastPlanted)
	state.Count(a, "episodes", &s.episodes)
	state.List(a, "faults", &s.all, maxFaults, func(f **Fault) { s.persistFault(a, f) })

	if a.Loading() {
		// In the order in which they began, which is that of their effects on one link or chip.
		inForce := s.those((*Fault).active)
		slices.SortStableFunc(inForce, func(one, other *Fault) int { return cmp.Compare(one.episode, other.episode) })
		for _, f := range inForce {
			f.cause.resume(f)
		}
	}
	state.Row(a, "episodes_under_way", s.all, func(f **Fault) {
		state.Row(a, "effects", (*f).effects, func(e *effect) { (*e).Persist(a) })
	})
	s.all = slices.DeleteFunc(s.all, func(f *Fault) bool { return f.phase == Over })
}

func (s *Set) persistFault(a *state.Archive, held **Fault) {
	var kindName string
	var params map[string]string
	if !a.Loading() {
		kindName, params = (*held).kind.Name, (*held).params
	}
	state.String(a, "kind", &kindName)
	state.JSON(a, "params", &params)
	if a.Loading() {
		kind, err := KindNamed(kindName)
		a.Must(err)
		*held, err = s.configure(kind, params)
		a.Must(err)
		(*held).makeTimers()
	}
	f := *held
	if !f.carrier.persist(a) {
		f.phase = Over // the model has lost what had the fault
		return
	}
	state.Count(a, "id", &f.id)
	state.Count(a, "planted", &f.planted)
	state.IntWithin(a, "remedy", &f.remedy, NewPart, NoRemedy)
	state.String(a, "repair", &f.repair)
	state.OneOf(a, "phase", &f.phase, Waiting, Active)
	f.inForce = f.phase == Active
	state.Count(a, "episode", &f.episode)
	state.Int(a, "begins", &f.begins)
	a.Require(f.timing.every == 0 || f.begins.Add(f.timing.every) >= s.room.Clock.Now(), "a fault has missed its episodes")
	f.timer.Persist(a, "timer")
	if f.tick != nil {
		f.tick.Persist(a, "tick")
		a.Require(f.inForce || !f.tick.Pending(), "a fault acts between its episodes")
	}
	a.Group("cause", func() {
		memory := f.cause // a copy of the pointer, which a null must not clear
		state.JSON(a, "memory", &memory)
		f.cause.persist(a, f)
	})
}

// persist reports whether the carrier is in the lab.
func (c *carrier) persist(a *state.Archive) bool {
	state.Refer(a, "part", &c.part)
	state.Refer(a, "chassis", &c.chassis)
	state.Refer(a, "link", &c.link)
	state.String(a, "within", &c.within)
	c.socket.Persist(a, "socket")
	state.Refer(a, "slot", &c.lastSlot)
	state.Refer(a, "host", &c.host)
	return c.chassis != nil || c.link != nil || c.part != nil && (c.lastSlot != nil || c.host != nil)
}

// persistChips holds some chips of the carrier's part, which are one at least.
func (c *carrier) persistChips(a *state.Archive, chips *[]*sma.Agent) {
	state.List(a, "chips", chips, len(c.part.Chips), func(chip **sma.Agent) {
		state.Refer(a, "chip", chip)
		a.Require(slices.Contains(c.part.Chips, *chip), "a fault is in another part's chip")
	})
	a.Require(len(*chips) > 0, "a fault is in no chip")
}

func persistPort(a *state.Archive, port **fabric.Port) {
	fabric.PersistPort(a, "port", port)
	a.Require(*port != nil && (*port).Number() != 0, "a fault is in no port")
}
