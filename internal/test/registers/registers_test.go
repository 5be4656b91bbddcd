//go:build linux

// Package registers reads the later switches with the vendor's own tools.
package registers

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
	"github.com/isrsim/isrsim/internal/verdict/trial"
)

func TestMain(m *testing.M) { harness.Main(m) }

// mstflint returns a tool that .ci/mstflint has unpacked, or else the system's if that is new enough.
func mstflint(t *testing.T, name string) string {
	t.Helper()
	cache, _ := os.UserCacheDir()
	for _, candidate := range []string{filepath.Join(cache, "isrsim/mstflint/bin", name), name} {
		printed, _ := exec.Command(candidate, "--version").Output()
		if regexp.MustCompile(`mstflint 4\.(29|[3-9]\d)`).Match(printed) {
			return candidate
		}
	}
	testenv.Missing(t, name+" of mstflint 4.29 or later, which .ci/mstflint unpacks,")
	return ""
}

// site is a lab, and the switch that the tools ask.
type site struct {
	*harness.Lab
	t                  *testing.T
	device, reg, links string
}

func up(t *testing.T, lab string) site {
	t.Helper()
	s := site{t: t, reg: mstflint(t, "mstreg"), links: mstflint(t, "mstlink")}
	s.Lab = harness.Up(t, lab, "--clock", "manual")
	s.device = fmt.Sprint("lid-", s.port(1).LID)
	return s
}

func (s site) port(number int) api.PortView {
	return harness.JSON[api.PortViews](s.Lab, "port", fmt.Sprint("sw1/", number)).PortView
}

// resume shows that a checkpoint has all that the registers remember.
func (s site) resume() {
	s.t.Helper()
	s.Run("down")
	resumed := s.Try("up", "--resume", "--detach", "--clock", "manual")
	harness.Contains(s.t, resumed.Stdout+resumed.Stderr, "from a checkpoint")
}

// fields is what mstreg prints of a register.
type fields map[string]uint64

var fieldRow = regexp.MustCompile(`(?m)^(\S+)\s+\| 0x([0-9a-f]+)`)

func (s site) get(register, indexes string, more ...string) fields {
	s.t.Helper()
	args := []string{"exec", "--", s.reg, "-d", s.device, "--reg_name", register, "--get"}
	if indexes != "" {
		args = append(args, "--indexes", indexes)
	}
	read := fields{}
	for _, row := range fieldRow.FindAllStringSubmatch(s.Run(append(args, more...)...), -1) {
		read[row[1]], _ = strconv.ParseUint(row[2], 16, 32)
	}
	return read
}

func (f fields) text(name string, from, to int) string {
	var digits string
	for index := from; index <= to; index++ {
		digits += fmt.Sprintf("%08x", f[fmt.Sprintf("%s[%d]", name, index)])
	}
	decoded, _ := hex.DecodeString(digits)
	return strings.TrimRight(string(decoded), "\x00")
}

var decoration = regexp.MustCompile(`\x1b\[[0-9;]*m| +(:)`)

func (s site) mstlink(port string, options ...string) string {
	s.t.Helper()
	return decoration.ReplaceAllString(s.Run(append([]string{"exec", "--", s.links, "-d", s.device, "-p", port}, options...)...), "$1")
}

func (s site) want(what string, got, want uint64) {
	s.t.Helper()
	if got != want {
		s.t.Errorf("%s is %#x, want %#x", what, got, want)
	}
}

const chipSensor = "sensor_index=0,slot_index=0,asic_index=0,ig=0,i=0"

func TestAWarmPlugShowsAtItsOwnEndUntilItIsReplaced(t *testing.T) {
	t.Parallel()
	s := up(t, "../../files/labfile/testdata/format-1-plugs.yaml")
	firstCage := strings.Replace(chipSensor, "sensor_index=0", "sensor_index=64", 1)
	s.resume()
	s.want("the plug's eighths of a degree", s.get("MTMP", firstCage)["temperature"], (22+20+16)*8)
	s.Run("unplug", "sw1/2")
	s.want("those of an empty cage", s.get("MTMP", strings.Replace(firstCage, "=64", "=65", 1))["temperature"], 0)
	s.Run("replace", "sw1/1")
	s.Run("advance", "1m")
	s.want("those of a new plug", s.get("MTMP", firstCage)["temperature"], (22+20)*8)
}

func TestMstregReadsTheChassis(t *testing.T) {
	t.Parallel()
	s := up(t, "qm8790")
	bus := harness.JSON[api.I2CReport](s.Lab, "i2c", "sw1")
	if serial := s.get("MSGI", "").text("serial_number", 0, 5); serial == "" || serial != bus.Serial {
		t.Errorf("MSGI has the serial number %q, and the EEPROM %q", serial, bus.Serial)
	}
	general := s.get("MGIR", "")
	if version := fmt.Sprint(general["extended_major"], general["extended_minor"], general["extended_sub_minor"]); version != "27 2000 1886" {
		t.Errorf("the firmware is %s", version)
	}

	s.Run("ambient", "40")
	s.Run("advance", "30m")
	warm := s.get("MTMP", chipSensor)["temperature"]
	s.Run("ambient", "15")
	s.Run("advance", "30m")
	s.resume()
	cool := s.get("MTMP", chipSensor)
	s.want("the fall in eighths of a degree", warm-cool["temperature"], 25*8)
	s.want("the peak", cool["max_temperature"], warm)

	s.Run("fault", "add", "fan-stall", "sw1/fan2/fan1")
	s.Run("fault", "add", "psu-failure", "sw1/psu2")
	s.want("the fans under their limit", s.get("FORE", "")["fan_under_limit"], 1<<3)
	s.want("the stalled fan's speed", s.get("MFSM", "tacho=3")["rpm"], 0)
	s.want("its neighbour's speed", s.get("MFSM", "tacho=4")["rpm"], 16000)
	supplies := s.get("MSPS", "")
	s.want("the good PSU", supplies["psu0[0]"], 0x50000010)
	s.want("the dead PSU", supplies["psu1[0]"], 0x50000000)

	refused := s.Try("exec", "--", s.reg, "-d", s.device, "--reg_id", "0x9028", "--reg_len", "16", "--get")
	if refused.Status == 0 || !strings.Contains(refused.Stdout+refused.Stderr, "not supported") {
		t.Errorf("a register that is not modelled: %+v", refused)
	}
	if history := s.Run("history"); strings.Contains(history, "Set") {
		t.Errorf("reading counts as writing:\n%s", history)
	}
}

func TestMstlinkReadsLinksAndCables(t *testing.T) {
	t.Parallel()
	s := up(t, "sb7790")
	s.Run("fault", "add", "dead-lanes", "sw1/2")
	s.Run("fault", "add", "bad-cable", "sw1/3", "rate=5")
	s.Run("advance", "60s")
	harness.Contains(t, s.mstlink("2"), "State: Active", "Speed: IB-EDR", "Width: 1x")
	// 300 errors in a minute at 100 Gb/s.
	bad := s.port(3)
	s.want("the port's symbol errors", bad.Counters["SymbolErrors"], 300)
	harness.Contains(t, s.mstlink("3", "-c", "-m"),
		"Bad signal integrity", "Effective Physical Errors: 300", "Effective Physical BER: 5E-11", "Vendor Serial Number: "+bad.Cable.Serial)

	s.Run("replace", "sw1/3")
	s.Run("wait")
	fresh := s.port(3).Cable.Serial
	if fresh == bad.Cable.Serial {
		t.Errorf("the new cable has the old serial number %s", fresh)
	}
	s.Run("exec", "--", s.reg, "-d", s.device, "--reg_id", "0x5008", "--reg_len", "8", "--indexes", "0.16:8=3,0.0:6=0x16", "--set", "4.31:1=1", "--yes")
	s.resume()
	harness.Contains(t, s.mstlink("3", "-c", "-m"), "No issue was observed", "Effective Physical BER: 15E-255", "Vendor Serial Number: "+fresh)

	s.mstlink("4", "-a", "DN")
	if state := s.port(4).PhysState; state != "Disabled" {
		t.Errorf("a port that mstlink has closed is %s", state)
	}
}

func TestMstlinkKnowsTheCagesOfEachChip(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ preset, label, port string }{{"qm9790", "3/2", "6"}, {"qm8790-split", "3/2", "6"}} {
		s := up(t, c.preset)
		s.Run("unplug", "sw1/"+c.port)
		harness.Contains(t, s.mstlink(c.label), "State: Polling", "Cable is unplugged")
		s.Run("down")
	}
}

func TestTheExerciseIsSolvedWithMstlink(t *testing.T) {
	t.Parallel()
	s := site{t: t, Lab: harness.New(t), device: "lid-100", links: mstflint(t, "mstlink")}
	s.Run("scenario", "start", "saturated-counters", "--detach", "--clock", "manual")
	for port := 11; port <= 16; port++ {
		printed := s.mstlink(strconv.Itoa(port), "-c")
		bad := strings.Contains(printed, "Bad signal integrity")
		// The errors that the lab starts with are in no error rate.
		if bad == strings.Contains(printed, "Effective Physical BER: 15E-255") {
			t.Errorf("the error rate of port %d contradicts its state:\n%s", port, printed)
		}
		if bad {
			s.Run("replace", fmt.Sprint("sw1/", port))
		}
	}
	s.Run("wait")
	if grade := harness.JSON[scenario.Grade](s.Lab, "scenario", "check"); grade.Score != 100 {
		t.Errorf("%+v", grade)
	}
}

func TestATrialKnowsWhichRegistersAToolReads(t *testing.T) {
	t.Parallel()
	// It overlooks the tachometers from 10 on, which have a field of their own.
	check := mstflint(t, "mstreg") + ` -d lid-2 --reg_name FORE --get | grep -q 'fan_under_limit  *| 0x00000000'`
	ran := harness.New(t).Try("--json", "trial", "qm8790", "--faults", "fan-stall,psu-failure", "--", "sh", "-c", check)
	var report trial.Report
	if err := json.Unmarshal([]byte(ran.Stdout), &report); err != nil || len(report.Faults) != 2 {
		t.Fatalf("%v: %+v", err, ran)
	}
	for _, c := range report.Faults {
		if c.Result != trial.Missed || *c.InReach != (c.Fault == "fan-stall") {
			t.Errorf("%+v", c)
		}
	}
}

func TestDrillsUseTheFansAndPSUsOfADump(t *testing.T) {
	t.Parallel()
	l, dump := harness.Up(t, "sb7790", "--clock", "manual"), filepath.Join(t.TempDir(), "edr.topo")
	l.Run("export", dump)
	for seed := 1; seed <= 10; seed++ {
		l.Run("scenario", "drill", dump, "--level", "beginner", "--seed", strconv.Itoa(seed), "--replace", "--detach", "--clock", "manual")
		played := harness.JSON[scenario.Walkthrough](l, "scenario", "solve")
		if played.Grade.Score != 100 {
			t.Fatalf("seed %d: %+v", seed, played)
		}
		if regexp.MustCompile(`sw1/(psu|fan)\d`).MatchString(played.Grade.Debrief) {
			return
		}
	}
	t.Error("no drill was about a fan or a PSU")
}

func TestIbnetdiscoverGroupsAnISR2012(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr2012", "--clock", "manual")
	grouped := l.Run("exec", "--", testenv.Program(t, "ibnetdiscover"), "-g")
	for pattern, want := range map[string]int{`(?m)^Chassis `: 1, `# ISR2012 Spine [1-4] Chip [1-3]`: 12, `# ISR2012 Line \d+ Chip [12]`: 24} {
		if got := len(regexp.MustCompile(pattern).FindAllString(grouped, -1)); got != want {
			t.Errorf("%s occurs %d times, want %d", pattern, got, want)
		}
	}
	// The preset has its hosts in the order of the labels, which ibnetdiscover works out from a table of its own.
	labelled := regexp.MustCompile(`\[ext (\d+)\]\t"H-.*"h(\d+) `).FindAllStringSubmatch(grouped, -1)
	for _, link := range labelled {
		host, _ := strconv.Atoi(link[2])
		if link[1] != strconv.Itoa((host-1)%24+1) {
			t.Errorf("h%d is at the label %s", host, link[1])
		}
	}
	if len(labelled) != 288 {
		t.Errorf("%d hosts are at a label", len(labelled))
	}
}
