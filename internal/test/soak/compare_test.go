package soak

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim"
)

// notState lists the fields that a checkpoint may leave out, each with its reason. A field that
// is neither persisted nor listed here makes the soak fail as soon as it differs from a new lab's.
var notState = map[string]string{
	"lab.Lab.checkpointBytes": "a hint for the size of a buffer",
	"lab.Lab.doors":           "wiring",

	"sim.Scheduler.Door":     "wiring",
	"sim.Scheduler.queue":    "compared through each timer's owner, and in order by the checkpoints' bytes",
	"sim.Scheduler.tasks":    "compared through each task's owner",
	"sim.Scheduler.sequence": "only the order of timers counts",
	"sim.Scheduler.saving":   "scratch",
	"sim.Timer.sequence":     "only the order of timers counts",
	"sim.Timer.index":        "a place in the heap",
	"chassis.card.boot":      "a boot that has ended; Role tells that there was one",

	"room.Room.origin":    "given",
	"room.Room.options":   "given",
	"room.Room.site":      "flash",
	"room.Room.served":    "a cache",
	"room.Room.chassisOf": "a cache",
	"room.preset.waiting": "may be a chip that has been thrown away",

	"chassis.Chassis.Configured":      "the recorder watches it",
	"event.Log.Added":                 "the recorder watches it",
	"chassis.sockets.busyUntil":       "the blink of an LED for a read, which is no input",
	"hwprofiles.SlotGroup.Name":       "hidden by the slot's own name",
	"chassis.stored.flash":            "flash",
	"chassis.stored.configFile":       "flash",
	"chassis.stored.files":            "flash",
	"chassis.stored.ftp":              "flash",
	"chassis.stored.logFile":          "flash",
	"chassis.stored.lidFile":          "flash",
	"chassis.installed.banksFile":     "flash",
	"fwimage.Ledger.file":             "flash",
	"chassis.stored.lidsChanged":      "set after a load, so that flash catches up",
	"chassis.stored.startupOverruled": "about the start of the program",

	"fabric.Fabric.ports":      "an index that is only used for slices",
	"fabric.Node.firstPort":    "an index that is only used for slices",
	"fabric.Node.linearShared": "about a reader outside the model",
	"fabric.TableLoss.table":   "stale once the table is mended; Node.lost is compared",

	"sm.requester.round":              "begun anew by each sweep and job",
	"sm.requester.draft":              "scratch",
	"sm.requester.request":            "scratch",
	"sm.requester.packet":             "scratch",
	"sm.requester.wire":               "scratch",
	"sm.requester.response":           "scratch",
	"sm.requester.delay":              "scratch",
	"sm.requester.waitEnds":           "scratch",
	"sm.administration.sa":            "compared through Manager.SA, since a stopped one stays in place",
	"sm.performanceManager.selection": "scratch",
	"room.hostSM.unwatch":             "wiring, and stale while no SM runs",
	"sa.probe.wire":                   "scratch",
	"sa.probe.packet":                 "scratch",
	"sa.probe.answered":               "scratch",

	"traffic.Traffic.routed":  "the paths are found again",
	"traffic.flow.ports":      "found again with the paths",
	"traffic.load.streams":    "found again with the paths",
	"traffic.load.paths":      "found again with the paths",
	"traffic.load.directions": "found again with the paths",
	"traffic.load.wanted":     "found again with the paths",
	"traffic.load.bundles":    "found again with the paths",
	"traffic.load.slots":      "found again with the paths",
	"traffic.load.sharing":    "scratch",
	"traffic.load.spare":      "scratch",
	"traffic.load.rewritten":  "made with the paths",

	"hostport.Ports.encoded": "scratch",
	"hostport.Ports.packet":  "scratch",
}

// comparison walks two labs side by side, through every field and pointer.
type comparison struct {
	// twins leads from each thing in the first lab to the same in the second.
	twins map[address]unsafe.Pointer
	// later holds maps whose keys are pointers, until the twins of those are known.
	later []func()
	path  []string
	found []string
}

type address struct {
	at unsafe.Pointer
	of reflect.Type
}

// differences names the first few fields in which two labs differ.
func differences(first, second *lab.Lab) []string {
	c := &comparison{twins: map[address]unsafe.Pointer{}}
	c.compare(reflect.ValueOf(first), reflect.ValueOf(second))
	for len(c.later) > 0 {
		next := c.later[0]
		c.later = c.later[1:]
		next()
	}
	return c.found
}

func (c *comparison) differ(format string, args ...any) {
	if len(c.found) < 8 {
		c.found = append(c.found, strings.Join(c.path[max(len(c.path)-4, 0):], " > ")+": "+fmt.Sprintf(format, args...))
	}
}

// opened returns a value that may be read, although it is in an unexported field.
func opened(v reflect.Value) reflect.Value {
	if !v.CanAddr() {
		copied := reflect.New(v.Type()).Elem()
		copied.Set(v)
		return copied
	}
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
}

func (c *comparison) compare(a, b reflect.Value) {
	switch a.Kind() {
	case reflect.Pointer, reflect.Interface:
		c.follow(a, b)
	case reflect.Struct:
		c.compareFields(opened(a), opened(b))
	case reflect.Slice, reflect.Array:
		c.compareRows(a, b)
	case reflect.Map:
		path := c.path[len(c.path)-1]
		c.later = append(c.later, func() {
			c.path = []string{path}
			c.compareMaps(a, b)
		})
	case reflect.Func:
		if a.IsNil() != b.IsNil() {
			c.differ("only one has this function")
		}
	case reflect.Float64:
		if math.Float64bits(a.Float()) != math.Float64bits(b.Float()) {
			c.differ("%v and %v", a, b)
		}
	default:
		if !a.Equal(b) {
			c.differ("%v and %v", a, b)
		}
	}
}

func (c *comparison) follow(a, b reflect.Value) {
	switch {
	case a.IsNil() || b.IsNil():
		if a.IsNil() != b.IsNil() {
			c.differ("nil in only one: in the first %v", a.IsNil())
		}
	case a.Elem().Type() != b.Elem().Type():
		c.differ("a %v and a %v", a.Elem().Type(), b.Elem().Type())
	case a.Kind() == reflect.Interface:
		c.compare(a.Elem(), b.Elem())
	case a.UnsafePointer() != b.UnsafePointer():
		key := address{a.UnsafePointer(), a.Type()}
		if twin, met := c.twins[key]; !met {
			c.twins[key] = b.UnsafePointer()
			c.compare(a.Elem(), b.Elem())
		} else if twin != b.UnsafePointer() {
			c.differ("they point to different things")
		}
	}
}

func (c *comparison) compareFields(a, b reflect.Value) {
	switch first := a.Addr().Interface().(type) {
	case *time.Time:
		if second := b.Interface(); fmt.Sprint(*first) != fmt.Sprint(second) {
			c.differ("%v and %v", first, second)
		}
		return
	case *sim.Timer:
		// A timer that is not pending keeps its last time, which means nothing.
		if second, _ := reflect.TypeAssert[*sim.Timer](b.Addr()); first.Pending() != second.Pending() {
			c.differ("pending in only one")
		}
		if !first.Pending() {
			return
		}
	case *sm.Manager:
		second, _ := reflect.TypeAssert[*sm.Manager](b.Addr())
		c.compare(reflect.ValueOf(first.SA()), reflect.ValueOf(second.SA()))
	}
	for index, name := range fieldNames(a.Type()) {
		if name != "" {
			c.path = append(c.path, name)
			c.compare(opened(a.Field(index)), opened(b.Field(index)))
			c.path = c.path[:len(c.path)-1]
		}
	}
}

var knownFields = map[reflect.Type][]string{}

// fieldNames returns the full names of a struct's fields, and "" for each that is not state.
func fieldNames(t reflect.Type) []string {
	if names, known := knownFields[t]; known {
		return names
	}
	names := make([]string, t.NumField())
	for index := range names {
		if name := t.String() + "." + t.Field(index).Name; notState[name] == "" {
			names[index] = name
		}
	}
	knownFields[t] = names
	return names
}

func (c *comparison) compareRows(a, b reflect.Value) {
	switch kind := a.Type().Elem().Kind(); {
	case a.Len() != b.Len():
		c.differ("%d and %d entries", a.Len(), b.Len())
	case kind == reflect.Uint8 && a.Kind() == reflect.Slice:
		if !bytes.Equal(a.Bytes(), b.Bytes()) {
			c.differ("%x and %x", a.Bytes(), b.Bytes())
		}
	case a.Kind() == reflect.Array && kind <= reflect.Uint64 && a.Interface() == b.Interface():
	default:
		for index := range a.Len() {
			if a.Kind() == reflect.Slice && kind == reflect.Struct {
				c.follow(a.Index(index).Addr(), b.Index(index).Addr())
			} else {
				c.compare(a.Index(index), b.Index(index))
			}
		}
	}
}

func (c *comparison) compareMaps(a, b reflect.Value) {
	if a.Len() != b.Len() {
		c.differ("%d and %d entries", a.Len(), b.Len())
		return
	}
	for key, value := range a.Seq2() {
		twin, known := c.twinOf(key)
		if other := b.MapIndex(twin); other.IsValid() {
			c.compare(value, other)
		} else if known {
			c.differ("only one has %v", key)
		}
	}
}

// twinOf returns a map's key as the second lab would have it. It cannot tell for a pointer into the middle of a thing.
func (c *comparison) twinOf(key reflect.Value) (twin reflect.Value, known bool) {
	twin, known = opened(key), true
	switch key.Kind() {
	case reflect.Pointer:
		if !key.IsNil() {
			at, met := c.twins[address{key.UnsafePointer(), key.Type()}]
			return reflect.NewAt(key.Type().Elem(), at), met
		}
	case reflect.Struct:
		for index := range key.NumField() {
			field := opened(twin.Field(index))
			inner, met := c.twinOf(field)
			field.Set(inner)
			known = known && met
		}
	}
	return twin, known
}
