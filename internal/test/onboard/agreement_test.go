package onboard

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/access/i2c"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// kind says how each interface names a kind of part. An SNMP column that it lacks is "".
type kind struct {
	slot                   string
	bays                   []int
	command, xml, call     string
	table                  string
	present, health, power string
}

var (
	blade   = &kind{"blade", []int{1, 2, 7, 9, 16}, "show server status", "BLADE", "getBladeStatus", "2.4.1.1.1.", "12", "21", "25"}
	supply  = &kind{"psu", []int{1, 3, 6}, "show enclosure powersupply", "POWERSUPPLY", "getPowerSupplyStatus", "2.5.1.1.1.", "16", "17", ""}
	fan     = &kind{"fan", []int{1, 3, 8, 10}, "show enclosure fan", "FAN", "getFanInfo", "2.3.1.3.1.", "8", "11", ""}
	manager = &kind{"oa", []int{1, 2}, "show oa status", "MANAGER", "getOaStatus", "2.3.1.6.1.", "10", "12", ""}
	module  = &kind{"module", []int{5}, "show interconnect status", "SWITCH", "getInterconnectTrayStatus", "2.6.1.1.1.", "13", "", ""}
)

func (k *kind) slotOf(bay int) string {
	if k == module {
		return k.slot
	}
	return k.slot + strconv.Itoa(bay)
}

// sight is what an interface shows of a part. What it has no way to show is "".
type sight struct{ presence, health, power string }

var (
	absent   = sight{presence: "absent"}
	sound    = sight{"present", "OK", "on"}
	off      = sight{"present", "OK", "off"}
	degraded = sight{"present", "Degraded", "on"}
	failed   = sight{"present", "Failed", ""}
)

func (s sight) contradicts(other sight) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return s.presence != other.presence || differ(s.health, other.health) || differ(s.power, other.power)
}

// cause is done to the part at SLOT or in BAY, and then undone. Traps and events are those that must be among the ones sent.
type cause struct {
	kind           *kind
	do, undo       string
	want           sight
	trap, undoTrap int
	event          string
}

var causes = []cause{
	{blade, "pull SLOT", "insert SLOT", absent, 22050, 22051, "BLADE_REMOVED"},
	{blade, "cli poweroff server BAY force", "cli poweron server BAY", off, 22070, 22069, "BLADE_POWER_STATE"},
	{blade, "press SLOT/power", "press SLOT/power", off, 22070, 22068, "BLADE_POWER_STATE"},
	{blade, "fault add board-failure SLOT", "replace SLOT", sight{"present", "Failed", "off"}, 22054, 22051, "BLADE_STATUS"},
	{blade, "fault add corrupt-eeprom SLOT", "fault clear --all", degraded, 22053, 22052, "BLADE_FAULT"},
	{blade, "cli poweroff server BAY force; cli set power limit 3000; press SLOT/power", "cli set power limit off", sight{"present", "Degraded", "off"}, 22023, 22069, "BLADE_FAULT"},
	{blade, "insert sw1/interconnect3 HP-FC; pull SLOT; mezzanine SLOT 1; insert SLOT", "pull sw1/interconnect3; pull SLOT; mezzanine SLOT 2; insert SLOT", degraded, 22042, 22043, "BLADE_FAULT"},
	{blade, "ambient 43", "ambient 22", degraded, 22006, 22007, "BLADE_THERMAL"},
	{blade, "cli reboot server BAY force", "cli test snmp", sound, 22067, 11003, "BLADE_POST_COMPLETE"},
	{supply, "pull SLOT", "insert SLOT", absent, 22016, 22017, "PS_REMOVED"},
	{supply, "fault add psu-failure SLOT", "fault clear --all", failed, 22013, 22015, "PS_STATUS"},
	{supply, "power off SLOT", "power on SLOT", failed, 22019, 22015, "PS_SUBSYSTEM_STATUS"},
	{supply, "cli set power mode redundant; pull SLOT", "insert SLOT; cli set power mode notredundant", absent, 22018, 22017, "PS_REDUNDANT"},
	{fan, "pull SLOT", "insert SLOT", absent, 22011, 22012, "FAN_REMOVED"},
	{fan, "fault add fan-stall SLOT", "fault clear --all", failed, 22008, 22010, "COOLING_STATUS"},
	{manager, "pull SLOT", "insert SLOT", absent, 22039, 22040, "OA_REMOVED"},
	{manager, "fault add board-failure SLOT", "replace SLOT", failed, 22037, 22040, "OA_STATUS"},
	{module, "fault add corrupt-eeprom SLOT", "fault clear --all", degraded, 22047, 22048, "INTERCONNECT_STATUS"},
	{module, "pull SLOT", "insert SLOT", absent, 22044, 22045, "INTERCONNECT_REMOVED"},
	{module, "fault add sensor-failure SLOT", "fault clear --all", degraded, 22047, 22048, "INTERCONNECT_STATUS"},
	{module, "fault add board-failure SLOT", "replace SLOT", failed, 22046, 22045, "INTERCONNECT_POWER"},
}

// shownByI2C are the faults of a board that the service bus must show.
var shownByI2C = []string{"corrupt-eeprom", "sensor-failure"}

// translate fails the test for a word that is not known, so that nothing passes for want of an answer.
func translate[K comparable](e *enclosure, word K, meanings map[K]string) string {
	e.t.Helper()
	meaning, known := meanings[word]
	if !known {
		e.t.Fatalf("%v is none of %v", word, meanings)
	}
	return meaning
}

var healthLine, powerLine = regexp.MustCompile(`\t(?:Health|Status): +(OK|Degraded|Failed)\n`), regexp.MustCompile(`\n\tPower: (On|Off)\n`)

func (e *enclosure) byCLI(k *kind, bay int) sight {
	out := e.typeLine(fmt.Sprint(k.command, " ", bay))
	health := healthLine.FindStringSubmatch(out)
	if health == nil {
		return absent
	}
	seen := sight{presence: "present", health: health[1]}
	if power := powerLine.FindStringSubmatch(out); power != nil {
		seen.power = strings.ToLower(power[1])
	}
	return seen
}

func (e *enclosure) bySNMP(k *kind, bay int) sight {
	seen := sight{presence: translate(e, e.get(k.table+k.present, bay), map[int64]string{2: "absent", 3: "present"})}
	if seen != absent && k.health != "" {
		seen.health = translate(e, e.get(k.table+k.health, bay), map[int64]string{2: "OK", 3: "Degraded", 4: "Failed"})
	}
	if seen != absent && k.power != "" {
		seen.power = translate(e, e.get(k.table+k.power, bay), map[int64]string{2: "on", 3: "off"})
	}
	return seen
}

func (e *enclosure) byXML(k *kind, bay int) sight {
	page, _ := e.fetch(http.MethodGet, "/xmldata?item=all", nil)
	for _, part := range page.all(k.xml) {
		if part.text("BAY/CONNECTION") == strconv.Itoa(bay) {
			health := translate(e, part.text("STATUS"), map[string]string{"OK": "OK", "Degraded": "Degraded", "Non-Recoverable Error": "Failed"})
			return sight{"present", health, strings.ToLower(part.text("POWERSTATE"))}
		}
	}
	return absent
}

func (e *enclosure) bySOAP(k *kind, bay int) sight {
	reply := e.call(k.call, "bayNumber", strconv.Itoa(bay))
	if strings.HasSuffix(cmp.Or(reply.text("presence"), reply.text("oaRole")), "ABSENT") {
		return absent
	}
	health := map[string]string{"OP_STATUS_OK": "OK", "OP_STATUS_DEGRADED": "Degraded", "OP_STATUS_NON-RECOVERABLE_ERROR": "Failed"}
	return sight{"present", translate(e, reply.text("operationalStatus"), health), strings.ToLower(strings.TrimPrefix(reply.text("powered"), "POWER_"))}
}

func (e *enclosure) byLEDs(k *kind, bay int) sight {
	lights := map[string]boards.Light{}
	e.must(e.world.Do(func() {
		for _, led := range e.chassis.Slot(k.slotOf(bay)).LEDs() {
			lights[path.Base(led.Name)] = led.State
		}
	}))
	if len(lights) == 0 {
		return absent
	}
	seen := sight{presence: "present"}
	switch k {
	case supply:
		seen.health = translate(e, lights["dc"], map[boards.Light]string{boards.Lit: "OK", boards.Dark: "Failed"})
	case fan: // it has no LED for its health
	default:
		seen.health = translate(e, lights["health"]+" "+lights["fault"], map[boards.Light]string{"on off": "OK", "off on": "Degraded", "off blink": "Failed"})
		seen.power = string(lights["power"])
	}
	return seen
}

// byI2C reads the presence pin, and then the chips behind the slot's multiplexer channel. They show nothing of a board's
// power or of a broken board, so a board that they find sound has no verdict.
func (e *enclosure) byI2C(bus *i2c.Bus, k *kind, bay int) (seen sight) {
	var pins, fru, temperature, supplyStatus, fanFaults []byte
	var place int
	e.must(e.world.Do(func() {
		transfer := func(format string, args ...any) []byte {
			messages, _ := i2c.Parse(strings.Fields(fmt.Sprintf(format, args...)))
			read, _ := bus.Transfer(input.Test, messages) // a chip that does not answer gives nothing
			return read
		}
		place = slices.Index(e.chassis.Slots(), e.chassis.Slot(k.slotOf(bay)))
		pins = transfer("w1@%d 0 r2", 0x20+place/16)
		transfer("w1@%d %d", 0x70+place/8, 1<<(place%8))
		fru, temperature = transfer("w1@0x51 8 r248"), transfer("w1@0x49 0 r2")
		supplyStatus, fanFaults = transfer("w1@0x58 0x79 r2"), transfer("w1@0x2f 0x11 r1")
		transfer("w1@%d 0", 0x70+place/8)
	}))
	if pins[place%16/8]>>(place%8)&1 == 1 {
		if len(fru) > 0 {
			e.t.Errorf("the EEPROM of the absent %s answers", k.slotOf(bay))
		}
		return absent
	}
	var checksum byte
	for _, b := range fru[:8*fru[1]] {
		checksum += b
	}
	const powerNotGood = 1 << 3
	seen.presence = "present"
	switch {
	case k == supply:
		seen.health = translate(e, supplyStatus[1]&powerNotGood, map[byte]string{0: "OK", powerNotGood: "Failed"})
	case k == fan:
		seen.health = translate(e, fanFaults[0], map[byte]string{0: "OK", 1: "Failed"})
	case checksum != 0, k != blade && len(temperature) == 0:
		seen.health = "Degraded"
	}
	return seen
}

// Each cause is tried twice, in a random order and in random bays.
func TestOneCauseAgreesEverywhere(t *testing.T) {
	e := start(t)
	var bus *i2c.Bus
	e.must(e.world.Do(func() { bus = i2c.Attach(e.chassis) }))
	interfaces := map[string]func(*kind, int) sight{
		"the CLI": e.byCLI, "SNMP": e.bySNMP, "the XML": e.byXML, "SOAP": e.bySOAP, "the LEDs": e.byLEDs,
		"I²C": func(k *kind, bay int) sight { return e.byI2C(bus, k, bay) },
	}
	traps, pid := e.receiveTraps(), e.call("subscribeForEvents").text("pid")
	random := rand.New(rand.NewPCG(25, 0))
	for _, n := range slices.Concat(random.Perm(len(causes)), random.Perm(len(causes))) {
		c := causes[n]
		bay := c.kind.bays[random.IntN(len(c.kind.bays))]
		step := func(lines string, want sight, trap int) []string {
			lines = strings.NewReplacer("SLOT", "sw1/"+c.kind.slotOf(bay), "BAY", strconv.Itoa(bay)).Replace(lines)
			e.do(strings.Split(lines, "; ")...)
			// These come first, because a login to the CLI is an event too.
			packets, events := traps(), e.events(pid)
			var sent []int
			for name, look := range interfaces {
				if got := look(c.kind, bay); got.contradicts(want) {
					t.Errorf("after %s, %s shows %v, want %v", lines, name, got, want)
				}
			}
			for _, packet := range packets {
				sent = append(sent, packet.SpecificTrap)
			}
			if !slices.Contains(sent, trap) {
				t.Errorf("after %s the traps are %v, without %d", lines, sent, trap)
			}
			return events
		}
		if events := step(c.do, c.want, c.trap); !slices.Contains(events, c.event) {
			t.Errorf("after %s the events are %v, without %s", c.do, events, c.event)
		}
		if slices.ContainsFunc(shownByI2C, func(fault string) bool { return strings.Contains(c.do, fault) }) && e.byI2C(bus, c.kind, bay).health == "" {
			t.Errorf("after %s, I²C shows nothing wrong", c.do)
		}
		step(c.undo, sound, c.undoTrap)
		if condition := e.get("1.3", 0); condition != 2 {
			t.Fatalf("after %s the enclosure's condition is %d", c.undo, condition)
		}
	}
}

// The variables are those that CPQRACK-MIB gives cpqRackServerBladeRemoved2, and tell of the blade that is gone.
func TestARemovalIsToldOnceByTrapAndSyslog(t *testing.T) {
	e := start(t)
	traps := e.receiveTraps()
	socket, address := e.listen()
	e.configure(func(config *chassis.Config) {
		config.Syslog.Receivers = []chassis.SyslogReceiver{{Address: address, Severity: event.Info}}
	})
	serial := e.call("getBladeInfo", "bayNumber", "3").text("serialNumber")
	e.do("pull sw1/blade3")
	sent := traps()
	if len(sent) != 1 || sent[0].Enterprise != ".1.3.6.1.4.1.232" || sent[0].SpecificTrap != 22050 {
		t.Fatalf("the traps are %+v", sent)
	}
	var names []string
	for _, variable := range sent[0].Variables {
		names = append(names, strings.TrimPrefix(variable.Name, rack))
	}
	const want = ".1.3.6.1.2.1.1.5.0 .1.3.6.1.4.1.232.11.2.11.1.0 2.2.1.1.2.1 2.2.1.1.3.1 2.4.1.1.1.5.3 2.4.1.1.1.4.3 2.4.1.1.1.8.3 2.4.1.1.1.7.3 " +
		"2.3.1.1.1.7.1 2.4.1.1.1.16.3 2.4.1.1.1.18.3 2.3.1.1.1.15.1"
	if got := strings.Join(names, " "); got != want {
		t.Fatalf("the variables are %s", got)
	}
	if got := fmt.Sprintf("%s %s", sent[0].Variables[5].Value, sent[0].Variables[9].Value); strings.TrimSpace(got) != "h3 "+serial {
		t.Errorf("the blade is %q", got)
	}
	e.must(socket.SetReadDeadline(time.Now().Add(patience)))
	removal := regexp.MustCompile(`^<134>Jan 24 \S+ OA-[0-9A-F]{12} OA: Blade 3: BL-DDR removed$`)
	for line, size := make([]byte, 1024), 0; !removal.Match(line[:size]); {
		var err error
		size, _, err = socket.ReadFrom(line)
		e.must(err)
	}
}
