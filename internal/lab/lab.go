// Package lab is the room: chassis, hosts and cables, and all that someone
// standing in it can do to them.
package lab

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/event"
	"github.com/isrsim/isrsim/internal/fabric"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/sim"
)

const (
	journalCapacity = 16384
	roomCelsius     = 22
)

// DefaultSeed is the seed of a lab that is given none.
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

// Lab is one emulated room. It is not safe for concurrent use: a loop owns it.
type Lab struct {
	Name   string
	Clock  *sim.Scheduler
	fabric *fabric.Fabric
	// Journal is everything that has happened in the room.
	Journal *event.Log

	// spec is what the lab was built from.
	spec        Spec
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
	bench   map[*chassis.Slot]*boards.Part
	faults  faultState
	traffic trafficState
	// atBoot is what waits for the lab to settle for the first time.
	atBoot []func()
}

// New builds a lab and switches it on. Nothing has booted until the clock runs.
func New(spec Spec, options Options) (*Lab, error) {
	if options.Epoch.IsZero() {
		options.Epoch = FixedEpoch
	}
	options.Catalog = cmp.Or(spec.Catalog, options.Catalog, hwprofiles.Builtin())
	options.Seed, options.WithoutSM = *cmp.Or(spec.Seed, &options.Seed), options.WithoutSM || spec.WithoutSM
	clock := sim.New(options.Seed, options.Epoch)
	l := &Lab{
		Name: spec.Name, Clock: clock, fabric: fabric.New(clock), Journal: event.NewLog(journalCapacity),
		spec: spec, options: options, ambient: roomCelsius,
		chassisNamed: map[string]*chassis.Chassis{}, hostNamed: make(map[string]*Host, len(spec.Hosts)),
		cableAt: make(map[Socket]*Cable, 2*len(spec.Cables)), bench: map[*chassis.Slot]*boards.Part{},
	}
	l.factory = &boards.Factory{Catalog: options.Catalog, Fabric: l.fabric, ModernPMA: spec.ModernPMA}
	if spec.AmbientCelsius != nil {
		l.ambient = *spec.AmbientCelsius
	}
	if l.options.Flash == nil {
		l.options.Flash = &flash.Memory{}
	}
	l.site, l.siteProblem = chassis.OpenSite(l.options.Flash)
	if err := l.build(&spec); err != nil {
		return nil, err
	}
	if err := l.startFaults(&spec); err != nil {
		clock.Close()
		return nil, err
	}
	l.pullParts(&spec)
	for index, c := range l.chassis {
		c.SetMains(!spec.Chassis[index].Off)
	}
	for index, host := range spec.Hosts {
		l.hosts[index].SetPower(!host.Off)
	}
	if err := cmp.Or(l.switchPartsOff(&spec), l.startTraffic(&spec)); err != nil {
		clock.Close()
		return nil, err
	}
	return l, nil
}

func (l *Lab) checkNameFree(name string) error {
	if key := strings.ToLower(name); l.chassisNamed[key] != nil || l.hostNamed[key] != nil {
		return fmt.Errorf("the name %q is used twice", name)
	}
	return nil
}

func (l *Lab) makePart(model string) (*boards.Part, error) {
	board, err := l.options.Catalog.Board(model)
	if err != nil {
		return nil, err
	}
	return l.factory.Make(board), nil
}

// AllChassis returns the lab's chassis in order. The slice is not to be changed.
func (l *Lab) AllChassis() []*chassis.Chassis { return l.chassis }

// Hosts returns the lab's hosts in order. The slice is not to be changed.
func (l *Lab) Hosts() []*Host { return l.hosts }

// Cables returns the lab's cables in order. The slice is not to be changed.
func (l *Lab) Cables() []*Cable { return l.cables }

// Origin returns the spec that the lab was built from. It is not to be changed.
func (l *Lab) Origin() *Spec { return &l.spec }

// WithoutSM reports that no emulated subnet manager runs, whatever the switches' settings say.
func (l *Lab) WithoutSM() bool { return l.options.WithoutSM }

// Catalog returns the models that the lab can use.
func (l *Lab) Catalog() *hwprofiles.Catalog { return l.options.Catalog }

// ActiveHosts counts the hosts that have a port in the Active state.
func (l *Lab) ActiveHosts() (active int) {
	for _, host := range l.hosts {
		if host.Active() {
			active++
		}
	}
	return active
}

func (l *Lab) record(severity event.Severity, kind event.Kind, source, text string) {
	l.journal(event.Event{Time: l.Clock.Date(), Severity: severity, Kind: kind, Source: source, Text: text})
}
