package web

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

const (
	maxSubscriptions = 64
	maxQueuedEvents  = 1024
	// heartbeat is how long a call waits for an event, in wall time. OpenHPI gives up after 40 s.
	heartbeat = 15 * time.Second
	// subscriptionLife is how long a subscription lasts without a call. OpenHPI renews one after 295 s.
	subscriptionLife = 300 * time.Second
)

var errNoSubscription = fault{eventPipe, "The event pipe is gone, and events may have been lost; call subscribeForEvents."}

// events keeps each subscriber's queue. It belongs to the model's goroutine.
type events struct {
	enclosure     *chassis.Chassis
	subscriptions map[int]*subscription
	lastID        int
	// told is the state that the queues lead up to.
	told bays.Reading
}

type subscription struct {
	user  string
	queue []element
	used  time.Time
	// interrupted says that there has been no call since a failover.
	interrupted bool
	// changed has a value when there may be something to tell.
	changed chan struct{}
}

func (e *events) watch(enclosure *chassis.Chassis) {
	e.enclosure, e.subscriptions = enclosure, map[int]*subscription{}
	// The numbers start anywhere, so that a client of the lab before a rewind does not take another's subscription for its own.
	e.lastID = rand.IntN(1 << 30)
	// An event is logged before its effects, so the enclosure is read at the end of the instant.
	review := enclosure.Clock().NewObserverTimer(e.review)
	changed := func() {
		if len(e.subscriptions) > 0 {
			review.Start(sim.Background, 0)
		}
	}
	enclosure.Log().Added.Watch(func(event.Event) { changed() })
	enclosure.Reconciled.Watch(func(struct{}) { changed() })
	enclosure.MasterChanged.Watch(func(bool) {
		for _, s := range e.subscriptions {
			s.interrupted = true
		}
	})
}

// subscribe hands on the queue of a subscription that a failover has interrupted. OpenHPI subscribes
// again after one, but does not read the enclosure again, and would never learn what has happened.
func (e *events) subscribe(user string) int {
	e.review()
	var missed []element
	for id, s := range e.subscriptions {
		if s.interrupted && s.user == user {
			missed = s.queue
			e.drop(id)
			break
		}
	}
	makeRoom(e.subscriptions, maxSubscriptions, func(s *subscription) time.Time { return s.used })
	e.lastID++
	e.subscriptions[e.lastID] = &subscription{user: user, queue: missed, used: time.Now(), changed: make(chan struct{}, 1)}
	return e.lastID
}

func (e *events) drop(id int) {
	close(e.subscriptions[id].changed)
	delete(e.subscriptions, id)
}

func (e *events) find(id int, user string) (*subscription, error) {
	s := e.subscriptions[id]
	if s == nil || s.user != user {
		return nil, errNoSubscription
	}
	s.used, s.interrupted = time.Now(), false
	return s, nil
}

func (e *events) unsubscribe(id int, user string) error {
	_, err := e.find(id, user)
	if err == nil {
		e.drop(id)
	}
	return err
}

// idle returns the subscription for which a call has to wait, or nil.
func (e *events) idle(c call, user string) *subscription {
	s, err := e.find(c.Subscription, user)
	if err != nil || !c.Wait || len(s.queue) > 0 {
		return nil
	}
	select {
	case <-s.changed: // it stood for events that have been taken
	default:
	}
	return s
}

// wait is called outside the model's goroutine. It fails if the client has gone, whose events must then stay queued.
func (s *subscription) wait(ctx context.Context) error {
	select {
	case <-s.changed:
	case <-time.After(heartbeat):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// take answers a call for one event or for all. With none queued it gives a heartbeat.
func (e *events) take(c call, user string) ([]element, error) {
	s, err := e.find(c.Subscription, user)
	if err != nil {
		return nil, err
	}
	if len(s.queue) == 0 {
		s.queue = []element{e.describe("HEARTBEAT")}
	}
	all := strings.HasPrefix(c.name(), "getAll")
	count := cli.Either(all, len(s.queue), 1)
	taken := slices.Clone(s.queue[:count])
	s.queue = slices.Delete(s.queue, 0, count)
	return cli.Either(all, []element{group("eventInfoArray", taken...)}, taken), nil
}

// review queues the events for what has changed. A subscriber who falls too far behind is dropped, and so knows that events were lost.
func (e *events) review() {
	if e.enclosure.Master() == nil {
		return
	}
	before, listening := e.told, len(e.subscriptions) > 0
	e.told = bays.Read(e.enclosure)
	if !listening {
		return
	}
	var news []element
	for _, change := range e.told.Since(before) {
		news = append(news, e.about(change)...)
	}
	for id, s := range e.subscriptions {
		s.queue = append(s.queue, news...)
		if len(s.queue) > maxQueuedEvents || time.Since(s.used) > subscriptionLife {
			e.drop(id)
		} else if len(news) > 0 {
			wake.Notify(s.changed)
		}
	}
}

func (e *events) describe(name string, payload ...element) element {
	return group("eventInfo", text("event", "EVENT_"+name), number("eventTimeStamp", e.enclosure.Date().Unix()), number("queueSize", 0)).and(payload...)
}

// eventKinds has, for each kind of bay, the structure that its events carry and their names.
var eventKinds = map[bays.Kind]struct {
	payload func(bays.State) element
	names   map[bays.What]string
}{
	bays.Blade: {bladeStatus, map[bays.What]string{
		bays.Removed: "BLADE_REMOVED", bays.Inserted: "BLADE_INSERTED", bays.PoweredOn: "BLADE_POWER_STATE", bays.PoweredOff: "BLADE_POWER_STATE",
		bays.NewHealth: "BLADE_STATUS", bays.NewDiagnostics: "BLADE_FAULT", bays.NewTemperatureHealth: "BLADE_THERMAL", bays.NewUID: "BLADE_UID",
	}},
	bays.Interconnect: {trayStatus, map[bays.What]string{
		bays.Removed: "INTERCONNECT_REMOVED", bays.Inserted: "INTERCONNECT_INSERTED", bays.PoweredOn: "INTERCONNECT_POWER", bays.PoweredOff: "INTERCONNECT_POWER",
		bays.Restarted: "INTERCONNECT_RESET", bays.NewDiagnostics: "INTERCONNECT_STATUS", bays.NewTemperatureHealth: "INTERCONNECT_THERMAL", bays.NewUID: "INTERCONNECT_UID",
	}},
	bays.Manager: {managerStatus, map[bays.What]string{
		bays.Removed: "OA_REMOVED", bays.Inserted: "OA_INSERTED", bays.NewDiagnostics: "OA_STATUS", bays.NewRedundancy: "OA_STATUS",
		bays.Activated: "OA_TRANSITION_COMPLETE", bays.NewUID: "OA_UID", bays.NewName: "OA_NAMES",
	}},
	bays.Supply:    {supplyStatus, map[bays.What]string{bays.Removed: "PS_REMOVED", bays.Inserted: "PS_INSERTED", bays.NewDiagnostics: "PS_STATUS"}},
	bays.Fan:       {fanInfo, map[bays.What]string{bays.Removed: "FAN_REMOVED", bays.Inserted: "FAN_INSERTED", bays.NewDiagnostics: "FAN_STATUS"}},
	bays.Power:     {powerSubsystemInfo, map[bays.What]string{bays.NewHealth: "PS_SUBSYSTEM_STATUS", bays.NewRedundancy: "PS_REDUNDANT"}},
	bays.Cooling:   {thermalSubsystemInfo, map[bays.What]string{bays.NewHealth: "COOLING_STATUS"}},
	bays.Enclosure: {enclosureStatus, map[bays.What]string{bays.NewHealth: "ENC_STATUS", bays.NewDiagnostics: "ENC_STATUS", bays.NewUID: "ENC_UID"}},
}

// about returns the events for a change, in the order and with the payloads that OpenHPI expects.
func (e *events) about(change bays.Change) (all []element) {
	s, what, v := change.After, change.What, visit{e.enclosure, bays.NoAddress}
	if s.Kind == bays.Manager && (what == bays.Removed || what == bays.Inserted) {
		s = bays.Active(e.enclosure).Read() // these tell of the manager that stays
	}
	if s.Kind == bays.Manager && what == bays.NewRedundancy && s.Redundant && !s.Active {
		all = append(all, e.describe("OA_INFO", managerInfo(s))) // which makes a new standby known
	}
	if s.Kind == bays.Interconnect && what == bays.PoweredOn && !change.Before.Present {
		return nil // OpenHPI takes an inserted module for powered, and would tell of it twice
	}
	kind := eventKinds[s.Kind]
	if name := kind.names[what]; name != "" {
		all = append(all, e.describe(name, kind.payload(s)))
	}
	switch {
	case s.Kind == bays.Blade && what == bays.Inserted:
		s.On = false // a further event tells of its power
		all = append(all, e.describe("BLADE_INSERT_COMPLETED", bladeStatus(s)))
	case s.Kind == bays.Blade && what == bays.Started:
		all = append(all, e.describe("BLADE_POST_COMPLETE", number("numValue", s.Number)))
	case s.Kind == bays.Enclosure && what == bays.NewTemperatureHealth:
		all = append(all, e.describe("THERMAL_STATUS", thermalInfo("SENSOR_TYPE_ENC", s)))
	case s.Kind == bays.Enclosure && what == bays.NewName:
		all = append(all, e.describe("ENC_NAMES", v.enclosureInfo()))
	case s.Kind == bays.Fan && kind.names[what] != "":
		for zone := range fanZones {
			all = append(all, e.describe("FAN_ZONE_STATUS", v.fanZone(zone+1)))
		}
	}
	return all
}
