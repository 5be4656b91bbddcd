package hardware_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

func do(lab *harness.Lab, lines ...string) {
	for _, line := range lines {
		lab.Run(strings.Fields(line)...)
	}
}

func TestIbnetdiscoverNamesBoardsAndRouterBlades(t *testing.T) {
	ibnetdiscover := testenv.Program(t, "ibnetdiscover")
	for preset, name := range map[string]string{"isr9096": "ISR9096", "isr9096-ddr": "ISR9096", "isr9288": "ISR9288"} {
		t.Run(preset, func(t *testing.T) {
			lab := harness.Up(t, preset, "--clock", "manual")
			do(lab, "pull sw1/line3", "insert sw1/line3 sLB-8", "pull sw1/line4", "insert sw1/line4 sRBD",
				"insert sw1/line4/blade1", "insert sw1/line4/blade2 FCR", "insert sw1/line4/blade3", "wait")
			output := lab.Run("exec", "--", ibnetdiscover, "-g")
			// Each chip's GUID, as the service cable reads it, must stand beside the place that the tool works out.
			places := map[string]string{
				"sw1/fabric1": "Spine 1 Chip 1", "sw1/fabric4": "Spine 4 Chip 1", "sw1/line2": "Line 2 Chip 1", "sw1/line3": "Line 3 Chip 1",
				"sw1/line4/blade1": "SRBD 4 Chip 1", "sw1/line4/blade2": "SRBD 4 Chip 2", "sw1/line4/blade3": "SRBD 4 Chip 3",
			}
			for _, board := range harness.JSON[api.I2CReport](lab, "i2c").Boards {
				place, wanted := places[board.Name]
				if !wanted {
					continue
				}
				delete(places, board.Name)
				_, rest, _ := strings.Cut(output, "switchguid=0x"+strings.TrimLeft(board.GUIDs[0], "0x")+"(")
				if line, _, _ := strings.Cut(rest, "\n"); !strings.HasSuffix(line, name+" "+place) {
					t.Errorf("%s is called %q, want %s", board.Name, line, place)
				}
			}
			if len(places) > 0 {
				t.Errorf("i2c does not list %v", places)
			}
			// h49 to h56 are on the 12X board.
			for label, host := range map[string]string{"[ext 7]": `"h7 HCA-1"`, "[ext 24]": `"h48 HCA-1"`, "[ext 2]": `"h50 HCA-1"`, "[ext 8]": `"h56 HCA-1"`} {
				found := false
				for line := range strings.Lines(output) {
					found = found || strings.Contains(line, label) && strings.Contains(line, host)
				}
				if !found {
					t.Errorf("%s is not on %s", host, label)
				}
			}
		})
	}
}

func TestServicingAnExternallyManagedSwitch(t *testing.T) {
	lab := harness.Up(t, "isr9024d", "--clock", "manual")
	before := harness.JSON[api.I2CReport](lab, "i2c", "sw1")
	do(lab, "replace sw1/psu1", "unplug sw1/psu2", "ambient 40", "power cycle h3", "advance 30m")
	after := harness.JSON[api.I2CReport](lab, "i2c")
	if after.PSUs[0].Serial == before.PSUs[0].Serial || !before.Redundant || after.Redundant || after.Temperatures["sw1/temp"].Value < 50 {
		t.Errorf("before %+v\nafter %+v", before, after)
	}
	harness.Contains(t, lab.Run("i2c"), "ISR 9024D", "sw1/fan/fan2", "6000 RPM", "unpowered", "power is not redundant")
	harness.Contains(t, lab.Run("ambient", "-5", "--json"), `"room: set to -5 °C"`)
	harness.Contains(t, lab.Run("ambient", "--", "-6"), "-6 °C")
	do(lab, "fault add blocked-intake sw1")
	harness.Contains(t, lab.Run("clean", "sw1"), "took away")
	harness.Contains(t, lab.Run("fault", "list"), "no faults")
	do(lab, "power off sw1")
	for _, c := range []struct {
		line   string
		status int
		says   string
	}{
		{"i2c", 1, "no power"}, {"power off sw1/fan", 1, "no outlet"}, {"power sw1 on", 2, "on, off or cycle"},
		{"ambient warm", 2, "degrees Celsius"}, {"ambient 500", 2, "-40 to 125"}, {"ambient -41", 2, "-40 to 125"}, {"replace sw1/psu3", 1, "did you mean"},
	} {
		if result := lab.Try(strings.Fields(c.line)...); result.Status != c.status || !strings.Contains(result.Stderr, c.says) {
			t.Errorf("%s: %+v", c.line, result)
		}
	}
}

func TestBootOnTheSerialLineAndFailoverOnTheNetwork(t *testing.T) {
	picocom, telnet := testenv.Program(t, "picocom"), testenv.Program(t, "telnet")
	lab := harness.Up(t, "isr9096", "--clock", "manual")
	sw := lab.Status().Chassis[0]
	serial := harness.StartTerminal(t, exec.Command(picocom, sw.Serial))
	serial.Expect("Terminal ready")
	do(lab, "unplug sw1/psu3", "power cycle sw1", "wait")
	serial.Expect(`(?s)psu3 +sPSU +FAULT: no AC input.*smb1: management card is master.*login: `)

	logIn := func() *harness.Terminal {
		session := harness.StartTerminal(t, exec.Command(telnet, strings.Split(sw.Telnet, ":")...))
		session.Expect("login: ")
		session.Type("admin\r")
		session.Expect("assword: ")
		session.Type("123456\r")
		session.Expect("> ")
		return session
	}
	session := logIn()
	do(lab, "pull sw1/smb1")
	session.Expect("Connection closed")
	do(lab, "wait")
	serial.Expect("smb2: standby card has taken over")
	logIn()
}

func TestAProfileOfOnesOwn(t *testing.T) {
	const example = "../../../hwprofiles/testdata/edge8.yaml"
	lab := harness.Up(t, "edge8", "--profile", example, "--clock", "manual")
	if status := lab.Status(); status.ActiveHosts != 8 {
		t.Errorf("%+v", status)
	}
	content, err := os.ReadFile(example)
	flawed := filepath.Join(t.TempDir(), "flawed.yaml")
	if err == nil {
		err = os.WriteFile(flawed, []byte(strings.Replace(string(content), "[1, 8]", "[1, 7]", 1)), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	result := harness.New(t).Try("up", "edge8", "--detach", "--profile", flawed)
	harness.Contains(t, result.Stderr, "flawed.yaml:10: edge8-base: sockets 7 and 8 both lead to port 7")
	if result.Status != 1 {
		t.Errorf("exit status %d", result.Status)
	}
}
