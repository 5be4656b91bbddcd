package sm_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	labspec "github.com/isrsim/isrsim/internal/lab/spec"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// subnetRoom is a lab with the questions that these tests ask of it.
type subnetRoom struct {
	labtest.Room
	t testing.TB
}

func presetRoom(t testing.TB, name string) subnetRoom {
	t.Helper()
	return subnetRoom{labtest.Preset(t, name, lab.Options{}), t}
}

func roomOf(t testing.TB, spec lab.Spec) subnetRoom {
	t.Helper()
	return subnetRoom{labtest.New(t, spec, lab.Options{}), t}
}

// edgeSwitches is 24-port switches sw1, sw2, … with one host on each of the
// first few ports. Each link joins two of them, by ports from 24 downwards.
func edgeSwitches(models []string, hostsEach int, links ...[2]int) lab.Spec {
	var spec lab.Spec
	for index, model := range models {
		name := fmt.Sprintf("sw%d", index+1)
		spec.Chassis = append(spec.Chassis, lab.ChassisSpec{Name: name, Model: model})
		for port := 1; port <= hostsEach; port++ {
			host := fmt.Sprintf("h%d", len(spec.Hosts)+1)
			spec.Hosts = append(spec.Hosts, lab.HostSpec{Name: host, Adapter: "HCA-400"})
			spec.Cables = append(spec.Cables, lab.CableSpec{From: fmt.Sprintf("%s/%d", name, port), To: host + "/1"})
		}
	}
	used := map[int]int{}
	socket := func(number int) string {
		used[number]++
		return fmt.Sprintf("sw%d/%d", number, 25-used[number])
	}
	for _, link := range links {
		spec.Cables = append(spec.Cables, lab.CableSpec{From: socket(link[0]), To: socket(link[1])})
	}
	return spec
}

func treeSpec(t testing.TB, tree labspec.FatTree) lab.Spec {
	t.Helper()
	spec, err := tree.Spec(hwprofiles.Builtin())
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func (r subnetRoom) manager(name string) *sm.Manager {
	r.t.Helper()
	manager := r.Target(name).Chassis.SM()
	if manager == nil {
		r.t.Fatalf("%s runs no SM", name)
	}
	return manager
}

// do takes the result of an action, and lets the lab settle.
func (r subnetRoom) do(result string, err error) {
	r.t.Helper()
	r.Must(result, err)
	r.Settle()
}

func (r subnetRoom) configure(name string, change func(*sm.Config)) {
	r.t.Helper()
	r.do("", r.Target(name).Chassis.Configure(func(config *chassis.Config) error {
		change(&config.SM)
		return nil
	}))
}

func (r subnetRoom) pass(d time.Duration) {
	r.t.Helper()
	r.Clock.RunFor(d)
	r.Settle()
}

// inject takes a fault as the command line would.
func (r subnetRoom) inject(line string) {
	r.t.Helper()
	words := strings.Fields(line)
	spec := lab.FaultSpec{Kind: words[0], Target: words[1], Params: map[string]string{}}
	for _, word := range words[2:] {
		key, value, _ := strings.Cut(word, "=")
		spec.Params[key] = value
	}
	_, err := r.AddFault(spec)
	r.do("", err)
}

// healthy checks that every linked port is Active and reaches every other.
func (r subnetRoom) healthy() *audit {
	r.t.Helper()
	a := auditOf(r.Lab)
	if a.lost != nil {
		r.t.Fatalf("%v\n%s", a.lost, strings.Join(r.logged("", event.Sweep, event.SMState, event.BadPort), "\n"))
	}
	return a
}

func (r subnetRoom) lids() map[string]mad.LID {
	lids := map[string]mad.LID{}
	for _, port := range endPorts(r.Lab) {
		lids[port.Node().Name] = port.LID()
	}
	return lids
}

func (r subnetRoom) portInfo(name string) mad.PortInfo {
	target, info := r.Target(name), make(mad.PortInfo, mad.PortInfoSize)
	target.Chip.ReadPortInfo(target.Port, info)
	return info
}

// logged returns the texts of the events of some kinds that hold a fragment.
func (r subnetRoom) logged(fragment string, kinds ...event.Kind) (texts []string) {
	for _, e := range r.Journal.After(0) {
		for _, kind := range kinds {
			if e.Kind == kind && strings.Contains(e.Text, fragment) {
				texts = append(texts, e.Source+": "+e.Text)
			}
		}
	}
	return texts
}

func (r subnetRoom) wantLogged(count int, fragment string, kind event.Kind) {
	r.t.Helper()
	if got := len(r.logged(fragment, kind)); got != count {
		r.t.Errorf("%q is logged %d times, want %d, in:\n%s", fragment, got, count, strings.Join(r.logged("", kind), "\n"))
	}
}

func same[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func atMost(t testing.TB, what string, got, limit int) {
	t.Helper()
	if got > limit {
		t.Errorf("%s: got %d, want at most %d", what, got, limit)
	}
}
