package hostport

import (
	"cmp"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// maxChannels is far more than the programs on one machine can open.
const maxChannels = 1 << 16

// Persist holds the open channels, and what the programs have sent. The room must have had its turn. The
// channels that it loads have no program, as after a replay. Cues belong to their program, and are left out.
func (p *Ports) Persist(a *state.Archive) {
	ids := slices.Sorted(maps.Keys(p.open))
	state.List(a, "channels", &ids, maxChannels, func(id *uint32) { p.persistChannel(a, id) })
	state.Int(a, "last_channel", &p.lastID)

	used := slices.DeleteFunc(slices.Collect(maps.Keys(p.meters)), func(host *room.Host) bool { return p.meters[host].total+p.meters[host].answers == 0 })
	slices.SortFunc(used, func(one, other *room.Host) int { return cmp.Compare(one.Name, other.Name) })
	state.List(a, "meters", &used, len(p.room.Hosts()), func(host **room.Host) {
		state.Refer(a, "host", host)
		a.Require(*host != nil, "programs have run on no host")
		p.meterOf(*host).persist(a)
	})
}

func (p *Ports) persistChannel(a *state.Archive, id *uint32) {
	opening := Change{Channel: *id}
	if !a.Loading() {
		opening.Host, opening.Port = p.open[*id].host.Name, p.open[*id].number
	}
	state.Int(a, "number", &opening.Channel)
	state.String(a, "host", &opening.Host)
	state.IntWithin(a, "port", &opening.Port, 0, int(mad.NoRoute))
	if a.Loading() {
		a.Must(p.apply(opening, nil))
	}
	c := p.open[opening.Channel]
	state.JSON(a, "interests", &c.interests)
	state.Bool(a, "is_sm", &c.isSM)
	state.Bool(a, "refused_congestion", &c.refusedCongestion)
	if c.bound == nil {
		return
	}
	if a.Loading() {
		c.listenAgain()
	}
	mad.PersistChannel(a, "bound", c.bound)
}

func (m *meter) persist(a *state.Archive) {
	order := func(one, other classAndMethod) int {
		return cmp.Or(cmp.Compare(one.class, other.class), cmp.Compare(one.method, other.method))
	}
	state.Map(a, "sent", &m.sent, order, func(key *classAndMethod, count *uint64) {
		state.Int(a, "class", &key.class)
		state.Int(a, "method", &key.method)
		state.Int(a, "count", count)
	})
	state.Int(a, "total", &m.total)
	state.Int(a, "requests", &m.requests)
	state.Int(a, "answers", &m.answers)
	state.Int(a, "resets", &m.resets)
	state.Int(a, "queries", &m.queries)
	state.ByNumber(a, "registers", &m.registers, func(count *uint64) { state.Int(a, "count", count) })
	state.Array(a, "cleared", m.cleared[:])
	state.Int(a, "clearing", &m.clearing)
}
