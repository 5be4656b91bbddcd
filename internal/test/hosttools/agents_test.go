//go:build linux

package hosttools

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestDetailCounters(t *testing.T) {
	t.Parallel()
	s := up(t, "isr9024-m", "--modern-pma")
	h2, h3 := s.place("h2"), s.place("h3")
	s.Run("traffic", "start", "pair", "h2", "h3")
	s.Run("fault", "add", "bad-cable", "h3/1")
	s.Run("advance", "1m")
	s.Run("traffic", "stop", "--all")
	s.Run("fault", "clear", "--all")
	s.Run("advance", "30s")
	whole, details := s.sh(h3.expand("perfquery $SWITCH $PORT")), s.sh(h3.expand("perfquery -E $SWITCH $PORT; perfquery -D $SWITCH $PORT"))
	for counter, detail := range map[string]string{"PortRcvErrors": "PortLocalPhysicalErrors", "PortXmitDiscards": "PortInactiveDiscards"} {
		if got, want := field(t, details, detail), field(t, whole, counter); got != want || counter == "PortRcvErrors" && got == 0 {
			t.Errorf("%s is %d, and %s %d", detail, got, counter, want)
		}
	}
	// ibqueryerrors 44.0 prints the receive details under the names of the discard details.
	match(t, s.try("ibqueryerrors --details"), fmt.Sprintf(`\[PortRcvErrors == %[1]d .*\[Port(LocalPhysicalErrors|InactiveDiscards) == %[1]d\]`, field(t, whole, "PortRcvErrors")))
	match(t, s.sh(h3.expand("perfquery -R -E $SWITCH $PORT; perfquery -E $SWITCH $PORT")), `^PortLocalPhysicalErrors:\.+0$`)
	// A minute at 1 Gb/s is 1,875,000,000 words, and MADs add a few.
	match(t, s.sh(h2.expand("perfquery -X $LID 1; perfquery -S $SWITCH $PORT")), `(?s)XmtDataSL0:\.+18750\d{5}\nXmtDataSL1:\.+0\n.*RcvDataSL0:\.+18750\d{5}\n`)
}

func TestWidthWaitsForAReset(t *testing.T) {
	t.Parallel()
	s := up(t, "isr9024-m")
	h2 := s.place("h2")
	for _, step := range []struct{ order, want string }{{"width 1", "4X"}, {"reset", "1X"}} {
		s.sh(h2.expand("ibportstate $SWITCH $PORT " + step.order))
		s.Run("advance", "30s")
		if port := harness.JSON[api.PortView](s.Lab, "port", "h2/1"); port.Width != step.want || port.State != "Active" {
			t.Errorf("after %s: %+v", step.order, port)
		}
	}
}

func upFile(t testing.TB, content string, flags ...string) site {
	t.Helper()
	file := filepath.Join(t.TempDir(), "lab.yaml")
	if err := os.WriteFile(file, []byte("format: 1\n"+content), 0o600); err != nil {
		t.Fatal(err)
	}
	return up(t, append([]string{file}, flags...)...)
}

const twoNewAdapters = "hosts: {a: hca-1-edr, b: hca-1-edr}\ncables: {a: b}\n"

func TestANewAdapterWithoutAnSM(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "opensm")
	s := upFile(t, twoNewAdapters, "--sm", "none")
	match(t, s.sh("ibstat"), `Base lid: 65535\n\s+LMC: 0\n\s+SM lid: 0$`)
	match(t, s.sh("cat /sys/class/infiniband/mlx5_0/ports/1/lid"), `^0xffff$`)
	match(t, s.sh("smpquery -D portinfo 0,1 1"), `^Lid:\.+65535$`)
	for _, dump := range []string{s.sh("ibnetdiscover"), s.Run("export")} {
		count(t, dump, `# lid 65535 lmc 0 "[^"]*" lid 65535 4xEDR$`, 2)
	}
	match(t, s.Run("port", "a/1"), `^Address +no LID, GUID`)
	s.sh("opensm --once --timeout 5000")
	match(t, s.sh("ibstat"), `(?s)State: Active.*Base lid: [12]$`)
	match(t, upFile(t, twoNewAdapters).sh("ibstat"), `(?s)State: Active.*Base lid: [12]$`)
	count(t, up(t, "isr9024", "--sm", "none").sh("ibstat"), `Base lid: 0$`, 2)
}

func TestABlockedFlowCountsPKeyViolations(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "opensm")
	s := up(t, "isr9024", "--sm", "none")
	partitions := filepath.Join(t.TempDir(), "partitions.conf")
	if err := os.WriteFile(partitions, []byte("Default=0x7fff : ALL=full ;\napart=0x0003 : ALL_CAS=limited ;\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.sh("opensm --once --timeout 5000 --Pconfig " + partitions)
	violations := func(host string) string { return s.sh(s.place(host).expand("smpquery portinfo $LID 1")) }
	s.Run("traffic", "start", "pair", "h2", "h3", "pkey=0x0003")
	s.Run("traffic", "start", "pair", "h3", "h2")
	s.Run("advance", "1m")
	match(t, violations("h3"), `^PkeyViolations:\.+65535$`)
	match(t, violations("h2"), `^PkeyViolations:\.+0$`)
}

func TestCongestionControlDoesNotSeemToSucceed(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "opensm")
	s := up(t, "isr9024", "--sm", "none")
	s.sh("opensm --once --congestion_control --timeout 5000")
	count(t, s.Run("events"), `warning +h1 +a program asked for congestion control and was refused`, 1)
	match(t, s.try("ibccquery CI 1"), `failed`)
}
