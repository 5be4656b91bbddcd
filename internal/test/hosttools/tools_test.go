//go:build linux

package hosttools

import (
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

// everyday is what the tools show of an ISR 9288 from h1. The addresses are those of h100 and its switch chip.
var everyday = []struct {
	script string
	// want is how often each pattern occurs.
	want map[string]int
}{
	{"ibstat", map[string]int{`CA 'mthca0'\n\tCA type: MT23108`: 1, `Port 1:\n\s+State: Active\n.*LinkUp\n\s+Rate: 10$`: 1, `Port 2:\n\s+State: Down`: 1}},
	{"ibstatus", map[string]int{`'mthca0' port [12] status`: 2, `fe80:0000:0000:0000:0008:f104:`: 2, `4: ACTIVE\n.*5: LinkUp\n.*10 Gb/sec \(4X SDR\)`: 1}},
	{"/usr/sbin/ibstatus mthca0:2; cat /sys/class/infiniband/*/node_desc", map[string]int{`1: DOWN`: 1, `ACTIVE`: 0, `^h1 HCA-1$`: 1}},
	{"ibnetdiscover", map[string]int{`^Switch\t24 `: 36, `^Ca\t2 `: 288, `4xSDR$`: 2 * (288 + 288)}},
	{"ibnetdiscover -p", map[string]int{`^CA .* 4x SDR - SW`: 288, `^SW .* 4x SDR - SW`: 2 * 288}},
	{"ibnetdiscover -g", map[string]int{`^Chassis `: 1, `# ISR9288 Spine [1-4] Chip [1-3]`: 12, `# ISR9288 Line \d+ Chip [12]`: 24, `^\[\d+\]\[ext \d+\]\t"H-`: 288}},
	{"iblinkinfo", map[string]int{`4X +2.5 Gbps Active/ +LinkUp`: 2 * (288 + 288), `Down`: 0}},
	{"ibswitches", map[string]int{`ports 24 ".*sLB-24" base port 0 lid [1-9]`: 24, `sFB-12`: 12}},
	{"ibhosts", map[string]int{`ports 2 "h\d+ HCA-1"`: 288}},
	{"smpquery nodeinfo $LID", map[string]int{`NodeType:\.+Channel Adapter`: 1, `PortGuid:\.+$GUID`: 1, `VendorId:\.+0x0002c9`: 1}},
	{"smpquery nodedesc $LID; smpquery -G nodedesc $GUID; smpquery -c nodedesc $SWITCH 0,$PORT", map[string]int{`\.h100 HCA-1$`: 3}},
	{"smpquery -D nodedesc 0; smpquery -D nodedesc 0,1", map[string]int{`\.h1 HCA-1\n.*sLB-24`: 1}},
	{"smpquery portinfo $LID", map[string]int{`^Lid:\.+$LID$`: 1, `LinkState:\.+Active`: 1, `NeighborMTU:\.+2048`: 1, `VLCap:\.+VL0-7`: 1, `IsLedInfoSupported`: 1, `IsExtendedSpeeds`: 0}},
	{"smpquery switchinfo $SWITCH", map[string]int{`LinearFdbCap:\.+49152`: 1, `McastFdbCap:\.+1024`: 1, `LinearFdbTop:\.+[1-9]\d\d$`: 1}},
	{"smpquery pkeys $LID; smpquery pkeys $SWITCH $PORT", map[string]int{`0: 0xffff 0x0000`: 2, `^64 pkeys`: 1, `^32 pkeys`: 1}},
	{"smpquery sl2vl $SWITCH $PORT", map[string]int{`out +$PORT: \| 0\| 1\| 2\|`: 25}},
	{"smpquery vlarb $SWITCH $PORT", map[string]int{`LowCap 8 HighCap 8`: 1, `^VL +: \|0x0 \|0x1 `: 2}},
	{"smpquery guidinfo $LID", map[string]int{`0: $GUID 0x0{16}`: 1, `32 guids`: 1}},
	{"smpquery -e mepi $SWITCH 1 2>&1 || perfquery -e -x $LID 1 2>&1 || true", map[string]int{`status 0xc`: 2}},
	{"perfquery $LID 1; perfquery -a $SWITCH", map[string]int{`SymbolErrorCounter:\.+0$`: 2, `PortRcvPkts:\.+[1-9]`: 2, `PortSelect:\.+255`: 1}},
	{"ibqueryerrors", map[string]int{`324 nodes checked, 0 bad nodes`: 1}},
	{"ibportstate $SWITCH $PORT", map[string]int{`^LinkState:\.+Active`: 2, `Peer PortInfo`: 1, `^Lid:\.+$LID$`: 1}},
	{"ibroute $SWITCH", map[string]int{`^324 valid lids`: 1, ` 0*$PORT : \(Channel Adapter portguid $GUID: 'h100 HCA-1'\)`: 1}},
	{"dump_fts", map[string]int{`^324 valid lids`: 36}},
	{"ibtracert $(ibaddr -L | sed 's/.* //') $LID", map[string]int{`^From ca .*"h1 HCA-1"`: 1, `-> switch port`: 3, `^\[$PORT\] -> ca port \{$GUID\}`: 1}},
	{"ibaddr -G $GUID -L", map[string]int{`LID start $LID end $LID$`: 1}},
	{"sminfo", map[string]int{`state 3 SMINFO_MASTER`: 1}},
	{"saquery", map[string]int{`NodeRecord dump`: 324, `NodeDescription\.+h\d+ HCA-1`: 288}},
	{"vendstat -N $SWITCH; vendstat -N $LID", map[string]int{`hw_dev_id: +0xb924`: 1, `hw_dev_id: +0x5a44\n.*\nfw_version: +03.05.00`: 1}},
}

func everydayChecks(t *testing.T, s site) {
	h100 := s.place("h100")
	for _, check := range everyday {
		t.Run(strings.Fields(check.script)[0], func(t *testing.T) {
			output := s.in(t).sh(h100.expand(check.script))
			for pattern, want := range check.want {
				count(t, output, h100.expand(pattern), want)
			}
		})
	}
	s.daemon("h100", "ibping", "-S")
	s.daemon("h100", "ibsysstat", "-S")
	harness.Eventually(t, "h100 answers ibping and ibsysstat", func() bool {
		output := s.try(h100.expand("ibping -f -c 3 $LID; ibsysstat $LID host; ibsysstat $LID ping"))
		return strings.Contains(output, h100.expand("--- h100 (Lid $LID) ibping statistics ---\n3 packets transmitted, 3 received")) &&
			strings.Contains(output, "\nh100\nsysstat ping succeeded")
	})
}

func TestToolsUnderTheEmbeddedSM(t *testing.T) {
	t.Parallel()
	everydayChecks(t, up(t))
}

func TestToolsUnderOpenSM(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ibdiagnet")
	s := up(t, "--sm", "none")
	match(t, s.sh("ibstat mthca0 1"), `State: Initializing`)
	manager := s.openSM()
	everydayChecks(t, s)
	count(t, s.hostFile("h1", "opensm.log"), `\bERR\b`, 0)

	// A link trains while time is advanced, and OpenSM hears of it.
	h288 := s.place("h288")
	s.Run("unplug", "h288/1")
	s.Run("plug", "h288/1")
	s.Run("advance", "10m")
	harness.Eventually(t, "h288 is Active again", func() bool { return s.Status().ActiveHosts == 288 })
	match(t, s.hostFile("h1", "opensm.log"), h288.expand(`num:128 \(Link state change\) .* from LID:$SWITCH `))

	// With no periodic sweep, only the trap can tell OpenSM.
	s.Run("pull", "sw1/fabric2")
	harness.Eventually(t, "OpenSM has routed around the board", func() bool {
		return strings.Count(s.try("saquery"), "NodeRecord dump") == 321 && s.Try("reach").Status == 0
	})

	report := s.try("ibdiagnet")
	count(t, report, `^-E-`, 0)
	count(t, report, `(Check|Report) +0 +\d+ *$`, 6)
	match(t, report, `321 nodes \(33 Switches & 288 CA-s\) discovered`)
	match(t, s.hostFile("h1", "ibutils/ibdiagnet.lst"), `h288 HCA-1`)

	kill(manager)
	harness.Eventually(t, "IsSM has gone with OpenSM", func() bool { return !strings.Contains(s.sh("smpquery -D portinfo 0"), "IsSM\n") })
}

func TestToolsBesideTheSMOfAnUnmanagedLab(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "opensm")
	s := up(t, "isr9024")
	output := s.sh("sminfo; saquery; ibnetdiscover; ibstat")
	count(t, output, `SMINFO_MASTER`, 1)
	count(t, output, `NodeRecord dump`, 25)
	count(t, output, `^Ca\t`, 24)
	match(t, s.try("opensm -o"), `a subnet manager already runs on h1/1; choose another host with --host`)
}

func TestPortsObey(t *testing.T) {
	t.Parallel()
	s := up(t, "isr9096-ddr")
	h2 := s.place("h2")
	order := func(what string) { s.sh(h2.expand("ibportstate $SWITCH $PORT " + what)); s.Run("wait") }
	onH2 := func() string { return s.Run("exec", "--host", "h2", "--", "ibstat", "mthca0", "1") }
	led := func(name string) string {
		return harness.JSON[map[string]struct{ State string }](s.Lab, "leds", "sw1")["sw1/line1/"+name].State
	}

	order("disable")
	match(t, onH2(), `State: Down\nPhysical state: Polling`)
	match(t, s.Run("cli", "sw1", "port show line1/2"), `line1/2 .*Disabled`)
	match(t, s.Run("events"), `(?i)trap 128|link state`)
	if led("2/physical") != "off" || led("3/physical") != "on" {
		t.Error("the LEDs do not show the disabled port alone")
	}
	order("enable")
	match(t, onH2(), `State: Active\n.*\nRate: 20\n`)
	order("speed 1 reset")
	match(t, onH2(), `State: Active\n.*\nRate: 10\n`)
	order("width 1 reset")
	match(t, onH2(), `State: Active\n.*\nRate: 2.5\n`)
	match(t, s.Run("cli", "sw1", "port show line1/2"), `line1/2 .*1X +SDR`)
	order("width 255 speed 15")
	match(t, onH2(), `State: Active\n.*\nRate: 2.5\n`)
	order("reset")
	match(t, onH2(), `State: Active\n.*\nRate: 20\n`)
	count(t, s.sh(h2.expand("perfquery $SWITCH $PORT; perfquery $LID 1")), `LinkDownedCounter:\.+4$`, 2)

	s.sh(h2.expand("perfquery -R $LID 1 0x4"))
	if after := s.sh(h2.expand("perfquery $LID 1")); field(t, after, "LinkDownedCounter") != 0 || field(t, after, "PortRcvPkts") < 10 {
		t.Errorf("after resetting LinkDowned alone:\n%s", after)
	}
	match(t, s.try(h2.expand("ibportstate $SWITCH $PORT width 8")), `smp set portinfo failed`)

	s.sh(h2.expand("ibportstate $LID 1 mkey 0x77 mkeyprot 2"))
	match(t, s.try(h2.expand("smpquery -t 50 nodedesc $LID")), `failed`)
	if info := s.sh(h2.expand("smpquery -y 0x77 portinfo $LID")); field(t, info, "MkeyViolations") == 0 {
		t.Errorf("no violation was counted:\n%s", info)
	}
}

func TestModernPMAAndBothPorts(t *testing.T) {
	t.Parallel()
	s := up(t, "isr9024-m", "--modern-pma")
	s.Run("unplug", "h24/1")
	s.Run("plug", "sw1/24", "h1/2")
	s.Run("traffic", "start", "pair", "h2", "h3")
	s.Run("advance", "5m")
	h2 := s.place("h2")
	narrow, wide := s.sh(h2.expand("perfquery -P 2 $LID 1")), s.sh(h2.expand("perfquery -x $LID 1"))
	if field(t, narrow, "PortXmitData") != 1<<32-1 || field(t, wide, "PortXmitData") <= 1<<32 || field(t, wide, "SymbolErrorCounter") != 0 {
		t.Errorf("after five minutes of traffic:\n%s%s", narrow, wide)
	}
	first, second := s.sh("smpquery -P 1 -D nodeinfo 0,1"), s.sh("smpquery -P 2 -D nodeinfo 0,2")
	if field(t, first, "LocalPort") == field(t, second, "LocalPort") {
		t.Errorf("both ports lead to one switch port:\n%s%s", first, second)
	}
}
