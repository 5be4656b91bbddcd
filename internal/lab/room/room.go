// Package room is the equipment of a lab: chassis, hosts and cables, their names, and the ways to handle them.
package room

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sma"
)

const journalCapacity = 16384

const DefaultSeed = 1

// FixedEpoch dates the start of a run that has to be repeatable.
var FixedEpoch = time.Date(2008, time.January, 24, 9, 0, 0, 0, time.UTC)

// Options are the choices about a run that are not part of the lab itself.
type Options struct {
	Seed uint64
	// Epoch is the date at power-on; the zero value means FixedEpoch.
	Epoch time.Time
	// WithoutSM keeps every emulated subnet manager from running.
	WithoutSM bool
	// Catalog is where models are looked up; nil means the built-in ones.
	Catalog *hwprofiles.Catalog
	// Flash is where the switches keep what outlasts the program; nil keeps it in memory.
	Flash flash.Store
}

// Room is one lab's equipment. It is not safe for concurrent use: a loop owns it.
type Room struct {
	Name   string
	Clock  *sim.Scheduler
	fabric *fabric.Fabric
	// Journal is everything that has happened in the room.
	Journal *event.Log

	// Acted tells that something was handled. Before that, Moved tells if a part or a cable has changed its place, and so may have left the room.
	Acted, Moved sim.Signal[struct{}]

	origin      spec.Lab
	options     Options
	site        *chassis.Site
	siteProblem error
	factory     *boards.Factory
	ambient     float64
	chassis     []*chassis.Chassis
	hosts       []*Host
	cables      []*Cable
	cablesMade  int
	// The first two are by lower-case name.
	chassisNamed map[string]*chassis.Chassis
	hostNamed    map[string]*Host
	cableAt      map[Socket]*Cable
	// effects holds back what an action causes, until the action itself is in the journal.
	effects *[]event.Event
	// bench holds the part last pulled from each slot.
	bench map[*chassis.Slot]*boards.Part

	// served holds the nodes that an SM has a path to, and chassisOf is by a chip's node GUID.
	// Each is nil until it is asked for, and after any link has changed.
	served    map[*fabric.Node]bool
	chassisOf map[mad.GUID]*chassis.Chassis

	presets []*preset
	// hostSM is nil unless the lab's SM runs on a host.
	hostSM *hostSM
	// atBoot is what waits for the lab to settle for the first time.
	atBoot []func()
	// bootSteps come before that, and the lab settles after each.
	bootSteps []func()
	// loadingTwin is set while a twin's ports go Active with no SM to tell.
	loadingTwin bool
}

// New builds a room whose mains are still off.
func New(wanted spec.Lab, options Options) (*Room, error) {
	r, err := Rebuild(wanted, options)
	if err == nil {
		err = r.addCables(&wanted)
	}
	if err == nil && wanted.Twin != nil {
		r.loadTwinAfterBoot(&wanted)
	}
	return r, err
}

// Rebuild returns a room for Persist to load: what a spec lists, with the mains off, without cables and with nothing planned.
func Rebuild(wanted spec.Lab, options Options) (*Room, error) {
	if options.Epoch.IsZero() {
		options.Epoch = FixedEpoch
	}
	options.Catalog = cmp.Or(wanted.Catalog, options.Catalog, hwprofiles.Builtin())
	options.Seed, options.WithoutSM = *cmp.Or(wanted.Seed, &options.Seed), options.WithoutSM || wanted.WithoutSM
	clock := sim.New(options.Seed, options.Epoch)
	r := &Room{
		Name: wanted.Name, Clock: clock, fabric: fabric.New(clock), Journal: event.NewLog(journalCapacity),
		origin: wanted, options: options, ambient: *cmp.Or(wanted.AmbientCelsius, new(float64(spec.RoomCelsius))),
		chassisNamed: map[string]*chassis.Chassis{}, hostNamed: make(map[string]*Host, len(wanted.Hosts)),
		cableAt: make(map[Socket]*Cable, 2*len(wanted.Cables)), bench: map[*chassis.Slot]*boards.Part{},
	}
	r.factory = &boards.Factory{Catalog: options.Catalog, Fabric: r.fabric, ModernPMA: wanted.ModernPMA}
	r.fabric.SubnetChanged.Watch(func(struct{}) { r.served, r.chassisOf = nil, nil })
	if r.options.Flash == nil {
		r.options.Flash = &flash.Mirror{}
	}
	r.site, r.siteProblem = chassis.OpenSite(r.options.Flash)
	return r, r.buildEquipment(&wanted)
}

// Fabric returns the links and chips of the whole room.
func (r *Room) Fabric() *fabric.Fabric { return r.fabric }

// Bench yields the parts that have been pulled, each with its slot, in no order.
func (r *Room) Bench(yield func(*chassis.Slot, *boards.Part) bool) { maps.All(r.bench)(yield) }

// Fitted yields the parts that are in slots, in order.
func (r *Room) Fitted(yield func(*chassis.Slot, *boards.Part) bool) {
	for _, c := range r.chassis {
		for _, slot := range c.Slots() {
			if part := slot.Part(); part != nil && !yield(slot, part) {
				return
			}
		}
	}
}

// Chips yields the chip of every host, and those of every part that is in a slot. A blade's comes twice.
func (r *Room) Chips(yield func(*sma.Agent) bool) {
	for _, host := range r.hosts {
		if !yield(host.Chip()) {
			return
		}
	}
	for _, part := range r.Fitted {
		for _, chip := range part.Chips {
			if !yield(chip) {
				return
			}
		}
	}
}

func (r *Room) checkNameFree(name string) error {
	if key := strings.ToLower(name); r.chassisNamed[key] != nil || r.hostNamed[key] != nil {
		return fmt.Errorf("the name %q is used twice", name)
	}
	return nil
}

func (r *Room) makePart(model string) (*boards.Part, error) {
	board, err := r.options.Catalog.Board(model)
	if err != nil {
		return nil, err
	}
	return r.factory.Make(board), nil
}

// These return the equipment in order. The slices are not to be changed.
func (r *Room) AllChassis() []*chassis.Chassis { return r.chassis }
func (r *Room) Hosts() []*Host                 { return r.hosts }
func (r *Room) Cables() []*Cable               { return r.cables }

// Origin returns the spec that the lab was built from. It is not to be changed.
func (r *Room) Origin() *spec.Lab { return &r.origin }

// WithoutSM reports that the lab was started with no emulated subnet manager, whatever the switches' settings say.
func (r *Room) WithoutSM() bool { return r.options.WithoutSM }

func (r *Room) Catalog() *hwprofiles.Catalog { return r.options.Catalog }

func (r *Room) CountHosts(passes func(*Host) bool) (count int) {
	for _, host := range r.hosts {
		if passes(host) {
			count++
		}
	}
	return count
}

func (r *Room) ActiveHosts() int { return r.CountHosts((*Host).Active) }
func (r *Room) JoinedHosts() int { return r.CountHosts((*Host).Joined) }

// Record adds an event to the journal.
func (r *Room) Record(severity event.Severity, kind event.Kind, source, text string) {
	r.journal(event.Event{Time: r.Clock.Date(), Severity: severity, Kind: kind, Source: source, Text: text})
}

// Site returns the lab's FTP server and the memories of its chips.
func (r *Room) Site() *chassis.Site { return r.site }

// FlashProblems describes each stored file that could not be read at start-up, or that overrules the spec, and says where it is.
func (r *Room) FlashProblems() (problems []error) {
	if r.siteProblem != nil {
		problems = append(problems, fmt.Errorf("%s: %w", r.options.Flash.Place(), r.siteProblem))
	}
	for _, c := range r.chassis {
		if c.StartupOverruled() {
			problems = append(problems, fmt.Errorf("%s keeps the settings in %s, which differ from the lab's start-up configuration; start with --fresh to use that",
				c.Name(), c.Flash().Place()))
		}
		for _, problem := range c.FlashProblems() {
			problems = append(problems, fmt.Errorf("%s: %w", c.Flash().Place(), problem))
		}
	}
	return problems
}
