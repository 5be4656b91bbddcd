package services

import (
	"compress/bzip2"
	"errors"
	"flag"
	"io"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

const plugins = "/usr/lib/nagios/plugins/"

// plugin runs a monitoring plugin, and returns its exit status and its output.
func plugin(t *testing.T, name string, args ...string) (int, string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, plugins+name), args...).CombinedOutput()
	if exit, ended := errors.AsType[*exec.ExitError](err); ended {
		return exit.ExitCode(), string(out)
	}
	if err != nil {
		t.Fatal(err)
	}
	return 0, string(out)
}

func TestBladeChassisCheckFollowsFaultsAndRepairs(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "c7000-ddr")
	host, port, _ := net.SplitHostPort(l.Status().Chassis[0].SNMP)
	expect := func(after string, status int, fragment string) {
		t.Helper()
		l.Shell(after + "; isrsim wait")
		got, out := plugin(t, "check_hp_bladechassis", "-H", host, "--port", port, "-t", "100")
		if got != status || !strings.Contains(out, fragment) {
			t.Errorf("after %s the check ends with %d, want %d and %q:\n%s", after, got, status, fragment, out)
		}
	}
	const fine = "hardware working fine, 16 blades, 1 i/o modules"
	expect("true", 0, fine)
	expect("isrsim fault add psu-failure sw1/psu2", 2, "PSU 2 is Failed (generalFailure), input line status: noError")
	expect("isrsim replace sw1/psu2", 0, fine)
	expect("isrsim fault add fan-stall sw1/fan4", 2, "Fan 4 condition is Failed")
	expect("isrsim replace sw1/fan4", 0, fine)
	expect("isrsim ambient 43", 1, "Enclosure overall health condition is Degraded")
	expect("isrsim ambient 47", 2, "Enclosure overall health condition is Failed")
	expect("isrsim ambient 22", 0, fine)
}

// Against a replay of a real enclosure's walk, the plugin is critical for the same rows and no others.
func TestCentreonIsMisledAsByTheRealFirmware(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "c7000-ddr")
	host, port, _ := net.SplitHostPort(l.Status().Chassis[0].SNMP)
	check := []string{"--plugin=hardware::server::hp::bladechassis::snmp::plugin", "--mode=hardware", "--hostname=" + host, "--snmp-port=" + port, "--snmp-version=2c", "--snmp-timeout=30"}
	status, out := plugin(t, "centreon_plugins.pl", check...)
	verdict, _, _ := strings.Cut(out, " |")
	if status != 2 || !regexp.MustCompile(`^CRITICAL: (Temperature '\d+' status is other( - )?){17}$`).MatchString(verdict) {
		t.Errorf("the plugin ends with %d:\n%s", status, out)
	}
	status, out = plugin(t, "centreon_plugins.pl", append(check, "--threshold-overload=temperature,OK,other")...)
	if status != 0 {
		t.Errorf("with those rows allowed it ends with %d:\n%s", status, out)
	}
}

var realWalk = flag.String("oa-walk", "", "compare the enclosure's objects with this `file`, hp-onboard-administrator.snmprec.bz2 of snmpsim-data")

// typesOf maps the name of each of Compaq's objects to its type. line matches a name and a type.
func typesOf(walk string, line string) map[string]string {
	types := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^\.?1\.3\.6\.1\.4\.1\.232\.`+line).FindAllStringSubmatch(walk, -1) {
		types[match[1]] = map[bool]string{true: "integer", false: "string"}[match[2] == "2" || match[2] == "INTEGER"]
	}
	return types
}

func TestEnclosureWalkHasTheRealShape(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "c7000-ddr")
	l.Shell("isrsim pull sw1/blade6; isrsim wait")
	walk := agentOf(t, l).ask("snmpbulkwalk", "-v2c -c public -Cr100", ".1.3")
	const rack = ".1.3.6.1.4.1.232.22."
	harness.Contains(t, walk, `.1.3.6.1.2.1.1.1.0 = STRING: "HP Onboard Administrator"`, "OID: .1.3.6.1.4.1.11.5.7.1.2\n",
		rack+"2.3.1.2.1.7.1 = INTEGER: 42\n", rack+"2.3.1.2.1.8.4 = INTEGER: 1\n", rack+"2.3.1.2.1.6.9 = INTEGER: -1\n",
		rack+`2.4.1.1.1.4.6 = STRING: "Unknown"`, rack+"2.4.1.1.1.12.6 = INTEGER: 2\n", rack+"2.4.1.1.1.21.6 = INTEGER: 2\n", rack+"2.4.1.1.1.8.48 = INTEGER: 16\n",
		rack+`2.4.1.1.1.6.1 = STRING: "447707-B21     "`, rack+"2.6.1.1.1.17.5 = INTEGER: 4\n", rack+"2.6.1.1.1.13.6 = INTEGER: 4\n")
	ours := typesOf(walk, `(\S+) = ([^:\n]+)`)
	const realCount = 2981
	if len(ours) != realCount || strings.Contains(walk, ".1.3.6.1.2.1.47.") {
		t.Errorf("the walk has %d of Compaq's objects, want %d and no ENTITY-MIB", len(ours), realCount)
	}
	if *realWalk == "" {
		return
	}
	file, err := os.Open(*realWalk)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	recorded, err := io.ReadAll(bzip2.NewReader(file))
	theirs := typesOf(string(recorded), `([\d.]+)\|(\d+)`)
	if err != nil || len(theirs) != realCount {
		t.Fatalf("the real walk has %d of them: %v", len(theirs), err)
	}
	for name, want := range theirs {
		if ours[name] != want {
			t.Errorf("%s has the type %q, want %s", name, ours[name], want)
		}
	}
}
