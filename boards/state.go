package boards

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim/state"
	"github.com/isrsim/isrsim/sensors"
)

// Persist holds what the factory has handed out. It comes after all parts, since loading them can make new ones.
func (f *Factory) Persist(a *state.Archive) {
	var taken []mad.GUID
	if !a.Loading() {
		taken = slices.Sorted(maps.Keys(f.taken))
	}
	state.Map(a, "serials", &f.serials, strings.Compare, func(series *string, last *int) {
		state.String(a, "series", series)
		state.Count(a, "last", last)
	})
	state.ByNumber(a, "blocks", &f.blocks, func(count *uint64) { state.IntWithin(a, "count", count, 0, 1<<32) })
	state.Ints(a, "taken", &taken)
	if !a.Loading() {
		return
	}
	clear(f.taken)
	for _, guid := range taken {
		f.ReserveGUID(guid)
	}
}

// PersistPart holds the part in some place, or that there is none. When loading, it uses the part
// that is there if that is of the right model. Otherwise it first calls change with a new one, or with nil.
func (f *Factory) PersistPart(a *state.Archive, name string, part *Part, change func(*Part)) {
	absent := a.Maybe(name, part != nil, func() {
		var model string
		if part != nil {
			model = part.Model.Model
		}
		state.String(a, "model", &model)
		if part == nil || part.Model.Model != model {
			board, err := f.Catalog.Board(model)
			a.Must(err)
			part = f.Make(board)
			change(part)
		}
		part.persist(a, f)
	})
	if absent && part != nil {
		change(nil)
	}
}

func (p *Part) persist(a *state.Archive, f *Factory) {
	state.Define(a, p)
	state.String(a, "serial", &p.Serial)
	state.Bool(a, "failed", &p.Failed)
	state.Bool(a, "sensor_failed", &p.SensorFailed)
	state.Bool(a, "eeprom_corrupt", &p.EEPROMCorrupt)
	state.IntWithin(a, "mezzanine", &p.Mezzanine, 0, math.MaxUint8)
	if p.Model.Kind == hwprofiles.Server {
		p.Boot.persist(a)
	}
	state.OneOf(a, "state", &p.state, Off, Starting, Running, Stopping, Released)
	state.Bool(a, "supplied", &p.supplied)
	state.Bool(a, "latched", &p.latched)
	state.Bool(a, "beacon", &p.beacon)
	p.timer.Persist(a, "step")
	state.Row(a, "fans", p.Fans, func(fan *Fan) { state.Bool(a, "stalled", &fan.Stalled) })
	a.Each("chips", len(p.Chips), func(index int) {
		if index < len(p.Chips) {
			p.Chips[index].Persist(a)
		}
	})
	if p.Model.Heat != nil {
		p.persistHeat(a)
	}
	if p.Model.Bays != nil {
		state.List(a, "blades", &p.Blades, len(p.Model.Bays.Slots()), func(blade **Part) {
			f.PersistPart(a, "part", *blade, func(made *Part) {
				a.Require(made.Model.Bays == nil, "a drawer is in a drawer")
				*blade = made
			})
		})
	}
}

func (p *Part) persistHeat(a *state.Archive) {
	state.Pointer(a, "body", &p.body, func(body *sensors.Body) {
		if a.Loading() {
			*body = *sensors.NewBody(p.Model.Heat.JoulesPerKelvin, 0)
		}
		body.Persist(a)
	})
	state.FloatWithin(a, "peak", &p.peak, -1e9, 1e9)
	state.Pointer(a, "rise", &p.Rise, func(rise *float64) { state.FloatWithin(a, "kelvin", rise, -MaxRise, MaxRise) })
	state.OneOf(a, "heat", &p.heat, sensors.OK, sensors.Warning, sensors.Alarm, sensors.Shutdown)
	state.Pointer(a, "feed", &p.feed, func(fed *feed) {
		state.FloatWithin(a, "celsius", &fed.celsius, -1e9, 1e9)
		state.Bool(a, "lost", &fed.lost)
		state.Bool(a, "out_of_range", &fed.outOfRange)
	})
}
