package lab_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	labfault "github.com/isrsim/isrsim/internal/lab/fault"
	labspec "github.com/isrsim/isrsim/internal/lab/spec"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/sensors"
)

// faultRoom is a DDR director with 96 hosts, in which things go wrong.
type faultRoom struct {
	labtest.Room
	t *testing.T
}

func newFaultRoom(t *testing.T, change ...func(*lab.Spec)) faultRoom {
	t.Helper()
	spec, err := labspec.OfPreset(hwprofiles.Builtin(), "isr9096-ddr")
	if err != nil {
		t.Fatal(err)
	}
	for _, apply := range change {
		apply(&spec)
	}
	return faultRoom{labtest.New(t, spec, lab.Options{Seed: 1}), t}
}

// smallRoomHosts is how many hosts a small room has. Two are on the second line board.
const smallRoomHosts = 4

// newSmallFaultRoom is for tests that let hours pass: two line and two fabric boards, and a few of the same hosts.
func newSmallFaultRoom(t *testing.T) faultRoom {
	t.Helper()
	return newFaultRoom(t, func(spec *lab.Spec) {
		kept := []string{"h1", "h24", "h25", "h48"}
		spec.Chassis[0].Slots = map[string]lab.PartSpec{"line3": {}, "line4": {}, "fabric3": {}, "fabric4": {}}
		spec.Hosts = slices.DeleteFunc(spec.Hosts, func(h lab.HostSpec) bool { return !slices.Contains(kept, h.Name) })
		spec.Cables = slices.DeleteFunc(spec.Cables, func(c lab.CableSpec) bool { return !slices.Contains(kept, strings.TrimSuffix(c.To, "/1")) })
	})
}

// wordsAndParams reads a line as the commands would.
func wordsAndParams(line string) (words []string, params map[string]string) {
	params = map[string]string{}
	for word := range strings.FieldsSeq(line) {
		if key, value, found := strings.Cut(word, "="); found {
			params[key] = value
		} else {
			words = append(words, word)
		}
	}
	return words, params
}

func faultSpec(line string) lab.FaultSpec {
	words, params := wordsAndParams(line)
	return lab.FaultSpec{Kind: words[0], Target: words[1], Params: params}
}

func (r faultRoom) add(line string) *labfault.Fault {
	r.t.Helper()
	fault, err := r.AddFault(faultSpec(line))
	if err != nil {
		r.t.Fatal(err)
	}
	return fault
}

func (r faultRoom) pass(d time.Duration) {
	r.t.Helper()
	r.Clock.RunFor(d)
	r.Settle()
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// ask sends an SMP from a host to its neighbour, and reports whether and how late it was answered.
func (r faultRoom) ask(host string, attribute mad.Attribute) (answered bool, delay time.Duration) {
	chip := r.Target(host).Chip
	channel := chip.Endpoint(chip.Node().Port(1)).Open(func(response *mad.Packet) { answered, delay = true, response.Delay })
	defer channel.Close()
	packet := mad.Packet{SLID: mad.PermissiveLID, DLID: mad.PermissiveLID, MAD: make(mad.MAD, mad.Size), Outside: true}
	packet.MAD.Init(mad.ClassSubnetDirected, mad.MethodGet, attribute, 0)
	mad.SMP(packet.MAD).SetRoute([]uint8{1})
	channel.Send(&packet)
	return answered, delay
}

func (r faultRoom) sensorIs(name string, state sensors.State) bool {
	return slices.ContainsFunc(r.AllChassis()[0].Sensors(), func(s chassis.Sensor) bool { return s.Name == name && s.State == state })
}
