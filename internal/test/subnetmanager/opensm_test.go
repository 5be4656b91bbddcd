//go:build linux

// Package subnetmanager tests the embedded subnet manager against OpenSM and ibutils.
package subnetmanager

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

const openSMHost = "h2"

// openSM is the real program, running on a host of the lab.
type openSM struct {
	lab *harness.Lab
	// kill ends it with no chance to tidy up.
	kill func()
}

func startOpenSM(t *testing.T, lab *harness.Lab, priority int) openSM {
	t.Helper()
	_, kill := lab.Daemon(openSMHost, testenv.Program(t, "opensm"), "-d2", "--erase_log_file", "--timeout", "2000", "--priority", strconv.Itoa(priority))
	return openSM{lab, kill}
}

func (o openSM) log() string {
	log, _ := os.ReadFile(filepath.Join(o.lab.Dir, "hosts", openSMHost, "opensm.log"))
	return string(log)
}

func (o openSM) awaitLog(t *testing.T, fragment string, times int) {
	t.Helper()
	harness.Eventually(t, fmt.Sprintf("OpenSM has logged %q %d times", fragment, times), func() bool { return strings.Count(o.log(), fragment) >= times })
}

func awaitEmbedded(t *testing.T, lab *harness.Lab, state string) {
	t.Helper()
	pattern := regexp.MustCompile(`state += ` + state)
	harness.Eventually(t, "the embedded SM is "+state, func() bool { return pattern.MatchString(lab.Run("cli", "sw1", "sm-info show")) })
}

// awaitMaster waits until a host's port names a master of some priority.
func awaitMaster(t *testing.T, lab *harness.Lab, priority int) {
	t.Helper()
	want := fmt.Sprintf("priority %d state 3 SMINFO_MASTER", priority)
	harness.Eventually(t, "sminfo says "+want, func() bool {
		return strings.Contains(lab.Try("exec", "--host", "h96", "--", testenv.Program(t, "sminfo")).Stdout, want)
	})
}

func setSM(lab *harness.Lab, line string) { lab.Run("cli", "sw1", "config", "sm", line) }

// holdSteady returns a check that no port has changed its LID, and no link has gone down: that is the only way out of Active.
func holdSteady(t *testing.T, lab *harness.Lab) (check func()) {
	t.Helper()
	ports := func() string { return lab.Run("exec", "--", testenv.Program(t, "ibnetdiscover"), "--ports") }
	before := ports()
	return func() {
		t.Helper()
		if ports() != before {
			t.Error("ports have changed their LIDs")
		}
		if active := lab.Status().ActiveHosts; active != 96 {
			t.Errorf("%d hosts are Active", active)
		}
		if events := lab.Run("events"); strings.Contains(events, "link down") {
			t.Errorf("a link went down:\n%s", events)
		}
	}
}

func TestOpenSMTakesOverAndIsReplacedWhenKilled(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9096")
	check := holdSteady(t, lab)
	other := startOpenSM(t, lab, 15)
	other.awaitLog(t, "SUBNET UP", 1)
	awaitEmbedded(t, lab, "standby")
	awaitMaster(t, lab, 15)
	lab.Run("advance", "2m")
	harness.Contains(t, lab.Run("cli", "sw1", "sm-list show"), "standby", "master", openSMHost)
	check()

	other.kill()
	lab.Run("advance", "15s")
	lab.Run("wait")
	awaitMaster(t, lab, 3)
	check()
	if events := lab.Run("events"); strings.Count(events, "SM is discovering") != 1 {
		t.Errorf("the embedded SM should have lost its master once:\n%s", events)
	}
}

func TestHandoverInBothDirections(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9096")
	check := holdSteady(t, lab)
	setSM(lab, "sm-info priority set 9")
	other := startOpenSM(t, lab, 7)
	other.awaitLog(t, "Entering STANDBY state", 1)
	// The embedded SM may have met it still discovering, and looks again at its next light sweep.
	lab.Run("advance", "15s")
	harness.Eventually(t, "the embedded SM has heard OpenSM", func() bool {
		return regexp.MustCompile(`7 +standby`).MatchString(lab.Run("cli", "sw1", "sm-list show"))
	})

	setSM(lab, "sm-info priority set 1")
	other.awaitLog(t, "SUBNET UP", 1)
	awaitMaster(t, lab, 7)

	setSM(lab, "sm-info priority set 12")
	other.awaitLog(t, "Entering STANDBY state", 2)
	awaitMaster(t, lab, 12)
	lab.Run("wait")
	check()
	harness.Contains(t, lab.Run("events"), "handed over to", "has handed over")
	if log := other.log(); regexp.MustCompile(`ERR (2F|32)`).MatchString(log) {
		t.Errorf("OpenSM found fault with the election:\n%s", log)
	}
}

func TestIbdiagnetFindsNoFault(t *testing.T) {
	t.Parallel()
	for _, algorithm := range []string{"min-hop", "fat-tree"} {
		t.Run(algorithm, func(t *testing.T) {
			t.Parallel()
			lab := harness.Up(t, "isr9096")
			setSM(lab, "sm-info algorithm set "+algorithm)
			lab.Run("wait")
			report := lab.Run("exec", "--", testenv.Program(t, "ibdiagnet"), "-r")
			_, report, _ = strings.Cut(report, "Parsing Subnet file")
			harness.Contains(t, report, "Scanned:9120 CA to CA paths", "no credit loops found")
			if stages := regexp.MustCompile(`(?m)(Check|Report) +0 +0 *$`).FindAllString(report, -1); len(stages) != 10 {
				t.Errorf("%d of 10 stages are free of errors and warnings:\n%s", len(stages), report)
			}
		})
	}
}

func TestIbdiagnetFindsTheCreditLoopOfARingOnlyUnderMinHop(t *testing.T) {
	t.Parallel()
	var chassis, hosts, cables strings.Builder
	for n := 1; n <= 5; n++ {
		fmt.Fprintf(&chassis, "  sw%d: {model: isr9024-m}\n", n)
		fmt.Fprintf(&hosts, "  h%d: {adapter: HCA-400}\n", n)
		fmt.Fprintf(&cables, "  sw%d/1: h%[1]d/1\n  sw%[1]d/23: sw%d/24\n", n, n%5+1)
	}
	file := filepath.Join(t.TempDir(), "ring.yaml")
	if err := os.WriteFile(file, fmt.Appendf(nil, "format: 1\nchassis:\n%shosts:\n%scables:\n%s", &chassis, &hosts, &cables), 0o600); err != nil {
		t.Fatal(err)
	}
	lab := harness.Up(t, file)
	diagnose := func() string { return lab.Try("exec", "--", testenv.Program(t, "ibdiagnet"), "-r").Stdout }
	harness.Contains(t, diagnose(), "Scanned:20 CA to CA paths", "credit loops in routing")
	setSM(lab, "sm-info algorithm set up-down")
	lab.Run("wait")
	harness.Contains(t, diagnose(), "no credit loops found")
}
