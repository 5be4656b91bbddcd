package web

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/input"
)

func do(t *testing.T, room labtest.Room, actions ...lab.Action) {
	t.Helper()
	for _, action := range actions {
		if _, err := room.Do(input.Test, action); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheMapShowsEachLinksHealth(t *testing.T) {
	room := labtest.Preset(t, "isr9096", lab.Options{})
	room.Settle()
	room.Must(room.Unplug("h2/1"))
	narrow := room.Target("h3/1").Port
	narrow.Enable(1, narrow.SpeedEnabled())
	narrow.Restart(narrow.DownDefault())
	room.Target("sw1/line1/4").Port.SetRate(mad.SymbolErrors, 10)
	room.Must(room.Unplug("h5/1"))
	room.Must(room.Plug("h5/1", ""))
	room.Clock.RunFor(time.Minute)
	var got []health
	hosts := survey(room.Lab, false).drawMap().Nodes[0].Hosts
	for _, host := range hosts[:5] {
		got = append(got, host.Link.Health)
	}
	if !slices.Equal(got, []health{active, down, degraded, erring, active}) || !strings.HasSuffix(hosts[3].Link.Errors, "SymbolErrors at sw1/line1/4") {
		t.Errorf("h1 to h5 are %v, and h4 has %q", got, hosts[3].Link.Errors)
	}
	if hidden := survey(room.Lab, true).drawMap().Nodes[0].Hosts[3].Link; hidden.Health != untold || hidden.Errors != "" {
		t.Errorf("during an exercise h4 has %+v", hidden)
	}
}

func TestTheMapLeavesNothingOut(t *testing.T) {
	room := labtest.Preset(t, "isr9096", lab.Options{})
	room.Must(room.Pull("sw1/fabric4"))
	room.Must(room.Unplug("sw1/line1/2"))
	do(t, room, lab.Move{Target: "sw1/line1/1", To: "sw1/line1/2"})
	room.Must(room.Unplug("h4/1"))
	do(t, room, lab.Move{Target: "h3/1", To: "h4/1"})
	room.Settle()
	drawn := survey(room.Lab, false).drawMap()
	node := drawn.Nodes[0]
	if len(node.Hosts) != 94 || len(drawn.Adrift) != 2 || drawn.Adrift[0].Name != "h2" || drawn.Adrift[0].Link.Health != down {
		t.Errorf("%d hosts on the switch, and adrift %v; want 94, and h2 and h3 down", len(node.Hosts), drawn.Adrift)
	}
	if len(node.Loose) != 1 || node.Loose[0].Port != "sw1/line1/4" {
		t.Errorf("the cables with a free end are %v", node.Loose)
	}
	if node.Midplane.Links != 96 || len(node.Midplane.Troubled) != 24 {
		t.Errorf("%d of %d midplane links are bad, want 24 of 96", len(node.Midplane.Troubled), node.Midplane.Links)
	}
}

func TestTheBaysAreListedWithTheirSwitchPorts(t *testing.T) {
	room := labtest.Preset(t, "c7000-ddr", lab.Options{WithoutSM: true})
	room.Must(room.Pull("sw1/blade3"))
	room.Must(room.MoveMezzanine("sw1/blade3", 1))
	room.Must(room.Insert("sw1/blade3", lab.Insertion{}))
	room.Must(room.Insert("sw1/module2", lab.Insertion{Model: "HP-4X-DDR"}))
	room.Settle()
	p, c := &Panel{Server: &api.Server{Lab: room.Lab}}, room.AllChassis()[0]
	rows := p.bays(c, false)
	for _, row := range rows {
		peer := room.Target(row.Links[0].Port).Port.Peer()
		if row.Host != "h3" && (peer != room.Target(row.Host+"/1").Port || row.Links[0].Health != linkOnly) {
			t.Errorf("%+v is not where %s has its link", row.Links[0], row.Host)
		}
	}
	if third := rows[2]; len(rows) != 16 || len(third.Links) != 2 || third.Links[0].Health != down || !strings.Contains(third.Note, "mezzanine slot 1") {
		t.Errorf("%d rows, and the third is %+v", len(rows), third)
	}
	if third := p.bays(c, true)[2]; third.Note != "" || third.Links[0].Health != untold {
		t.Errorf("during an exercise the third is %+v", third)
	}
}

func TestWhatIsFoundHasItsPlaceInADrawing(t *testing.T) {
	room := labtest.Preset(t, "blade-cluster", lab.Options{WithoutSM: true})
	p := &Panel{Server: &api.Server{Lab: room.Lab}}
	blade := room.HostIn(room.Target("enc3/blade2").Slot).Name
	for name, want := range map[string][3]string{
		"line1/7": {"sw1/line1/7", "sw1", "sw1/line1/7"}, "psu2": {"enc2/psu2", "enc2", "enc2/psu2"}, "Fan 3": {"enc2/fan3", "enc2", "enc2/fan3"},
		"sfu8/fan3": {"sw1/sfu8", "sw1", "sw1/sfu8/fan3"}, "line1/chip1/3": {"sw1/line1/chip1/3", "sw1", "sw1/line1"},
		"oa1/eth/link": {"enc2/oa1/eth", "enc2", "enc2/oa1/eth"}, "inlet": {"enc2", "enc2", "enc2"}, blade + " HCA-1": {blade, "enc3", "enc3/blade2"},
	} {
		found, err := p.find(search{name, "enc2"}, false)
		if got := [3]string{found.Subject, found.Chassis, found.Drawn}; err != nil || got != want {
			t.Errorf("%s: %q (%v), want %q", name, got, err, want)
		}
	}
	for _, name := range []string{"", "line1/99", "enc2/nothing", "../.."} {
		if found, err := p.find(search{name, "enc2"}, false); err == nil {
			t.Errorf("%q is %+v", name, found)
		}
	}
}
