package sm_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/sim/event"
)

func TestAThresholdRaisesOneEventAndClearsNothing(t *testing.T) {
	r := presetRoom(t, "isr9096")
	socket := r.Target("sw1/line3/7")
	r.pass(90 * time.Second)
	socket.Port.Count(mad.SymbolErrors, 9)
	r.pass(3 * time.Minute)
	r.wantLogged(0, "", event.Threshold)
	for range 20 {
		socket.Port.Count(mad.SymbolErrors, 4)
		r.pass(time.Minute)
	}
	same(t, "the log", strings.Join(r.logged("", event.Threshold), "\n"),
		`sw1/line3/7: SymbolErrors is 13, up 4 since the last poll (threshold 10), on the link to 0x0008f104039600dc "h55 HCA-1" port 1`)
	r.pass(10 * time.Minute)
	r.wantLogged(1, "SymbolErrors has stopped growing, at 89", event.Threshold)
	same(t, "the register", socket.Chip.Counter(socket.Port, mad.SymbolErrors), 89)

	r.manager("sw1").ClearCounters()
	r.Settle()
	same(t, "the register once cleared", socket.Chip.Counter(socket.Port, mad.SymbolErrors), 0)
	same(t, "data counters are left", socket.Chip.Counter(socket.Port, mad.XmitPackets) > 20, true)
	socket.Port.Count(mad.SymbolErrors, 1<<20)
	r.pass(time.Hour)
	r.wantLogged(1, "stands at its limit of 65535", event.Threshold)
}

func TestThePerformanceManagerObeysItsSettings(t *testing.T) {
	r := presetRoom(t, "isr9096")
	r.configure("sw1", func(c *sm.Config) { c.Performance.Enabled = false })
	r.Target("h9/1").Port.Count(mad.RcvErrors, 15641)
	r.Target("h9/1").Port.Count(mad.SymbolErrors, 36905)
	r.pass(10 * time.Minute)
	same(t, "polls while disabled", r.manager("sw1").Performance().Polls, 0)
	r.configure("sw1", func(c *sm.Config) {
		c.Performance.Enabled, c.Performance.PollSeconds, c.Performance.Thresholds[mad.SymbolErrors] = true, 5, 0
	})
	r.pass(21 * time.Second)
	same(t, "polls", r.manager("sw1").Performance().Polls, 4)
	r.wantLogged(1, `"h9 HCA-1" port 1: RcvErrors stands at 15641 (threshold 10), on the link to sw1/line1/9`, event.Threshold)
	r.wantLogged(0, "SymbolErrors", event.Threshold)
	same(t, "errors listed", len(r.manager("sw1").PortErrors()), 2)
}

func TestManyBadCountersAndSilentAgentsDoNotFloodTheLog(t *testing.T) {
	r := presetRoom(t, "isr9096")
	r.inject("hung-agent sw1/line1/chip1 class=pma")
	for _, host := range r.Hosts() {
		host.Chip().Node().Port(1).SetRate(mad.SymbolErrors, 1)
	}
	r.pass(time.Hour)
	r.wantLogged(1, "the counters of sw1/line1/chip1 cannot be read", event.Threshold)
	r.wantLogged(1, "and 81 more", event.Threshold)
	r.wantLogged(17, "", event.Threshold)
}

func TestManyCountersThatCalmDownRaiseNoWarning(t *testing.T) {
	r := presetRoom(t, "isr9096")
	for _, host := range r.Hosts() {
		host.Chip().Node().Port(1).Count(mad.SymbolErrors, 50)
	}
	r.pass(90 * time.Second)
	earlier := r.Journal.After(0)
	r.pass(10 * time.Minute)
	r.wantLogged(1, "and 80 more counters have stopped growing or been reset", event.Threshold)
	for _, e := range r.Journal.After(earlier[len(earlier)-1].Sequence) {
		same(t, e.Text, e.Severity, event.Info)
	}
}

func TestAnAlarmEndsWhenAToolResetsItsCounter(t *testing.T) {
	r := presetRoom(t, "isr9096")
	socket := r.Target("sw1/line3/7")
	socket.Port.Count(mad.SymbolErrors, 50)
	r.pass(90 * time.Second)
	socket.Chip.ClearCounter(socket.Port, mad.SymbolErrors)
	r.pass(10 * time.Minute)
	r.wantLogged(1, "SymbolErrors has been reset", event.Threshold)
	same(t, "errors listed", len(r.manager("sw1").PortErrors()), 0)
}

func TestOldErrorsAreNoNewsWhenALinkReturns(t *testing.T) {
	r := presetRoom(t, "isr9096")
	socket := r.Target("sw1/line3/7")
	socket.Port.Count(mad.SymbolErrors, 50)
	r.Target("h55/1").Port.Count(mad.SymbolErrors, 50)
	r.pass(10 * time.Minute)
	r.Must(r.Unplug("h55/1"))
	r.pass(time.Hour)
	same(t, "errors listed while the link is down", len(r.manager("sw1").PortErrors()), 0)
	r.Must(r.Plug("h55/1", ""))
	r.pass(10 * time.Minute)
	r.wantLogged(2, "(threshold 10)", event.Threshold)

	r.Must(r.Unplug("h55/1"))
	r.pass(10 * time.Second)
	r.manager("sw1").ClearCounters()
	r.Settle()
	same(t, "the register of a port without a link, once cleared", socket.Chip.Counter(socket.Port, mad.SymbolErrors), 0)
	same(t, "errors listed once cleared", len(r.manager("sw1").PortErrors()), 0)
}

func TestTheLabSettlesOnlyAfterAClearThatMetARoutinePoll(t *testing.T) {
	r := presetRoom(t, "isr9024-m")
	r.inject("slow-agent sw1/chip1 class=pma delay=500ms")
	socket, manager := r.Target("sw1/7"), r.manager("sw1")
	socket.Port.Count(mad.SymbolErrors, 5)
	r.Clock.RunFor(time.Minute + time.Second)
	same(t, "polls that have ended", manager.Performance().Polls, 0)
	manager.ClearCounters()
	r.Settle()
	same(t, "polls that have ended", manager.Performance().Polls, 2)
	same(t, "the register", socket.Chip.Counter(socket.Port, mad.SymbolErrors), 0)
}

func TestSettingsSurviveJSONAndAreValidated(t *testing.T) {
	config := sm.FactoryConfig()
	config.Performance.Thresholds[mad.LinkDowned] = 2
	var again sm.Config
	data, err := json.Marshal(config)
	if err != nil || json.Unmarshal(data, &again) != nil || !reflect.DeepEqual(again, config) || again.Validate() != nil {
		t.Errorf("%s came back as %+v (%v)", data, again, err)
	}
	for overlay, want := range map[string]string{
		`{"priority": 16}`:                            "0 to 15",
		`{"sweep_seconds": 0}`:                        "1 to 3600",
		`{"lmc": 8}`:                                  "0 to 7",
		`{"m_key_protection": 4}`:                     "0 to 3",
		`{"algorithm": "lash"}`:                       "use min-hop",
		`{"verbosity": ""}`:                           "use quiet",
		`{"bad_ports_mode": "x"}`:                     "use enable",
		`{"subnet_prefix": 0}`:                        "cannot be a subnet prefix",
		`{"pm": {"poll_seconds": -1}}`:                "1 to 3600",
		`{"pm": {"thresholds": {"LinkDowned": 256}}}`: "stops at 255",
		`{"pm": {"thresholds": {"XmitData": 1}}}`:     "not an error counter",
	} {
		config := sm.FactoryConfig()
		err := json.Unmarshal([]byte(overlay), &config)
		if err == nil {
			err = config.Validate()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", overlay, err, want)
		}
	}
}
