package stand

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
	"github.com/isrsim/isrsim/sensors"
)

func TestTheReferenceRigSwapsABoardInSimavr(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "avr-gcc")
	needFile(t, "/usr/include/simavr/sim_avr.h")
	needFile(t, "/usr/share/arduino/hardware/arduino/avr")
	built := t.TempDir()
	run(t, "sh", examples+"/arduino/build.sh", built)
	run(t, "cc", "-I/usr/include/simavr", "-o", filepath.Join(built, "uno"), "testdata/uno.c", "-lsimavr", "-lelf")

	cable, device, err := pty.Open()
	check(t, err)
	defer cable.Close()
	defer device.Close()
	lab := harness.Up(t, "isr9096", "--clock", "manual", "--rig", device.Name()+",115200")
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	uno := exec.CommandContext(ctx, filepath.Join(built, "uno"), filepath.Join(built, "rig.elf"))
	uno.ExtraFiles, uno.Stderr = []*os.File{cable}, os.Stderr
	wires, err := uno.StdinPipe()
	check(t, err)
	output, err := uno.StdoutPipe()
	check(t, err)
	fmt.Fprint(wires, "D2 1\nD3 0\nA0 1260\n")
	check(t, uno.Start())
	defer func() {
		cancel()
		_ = uno.Wait() // it was killed
	}()
	pins := bufio.NewScanner(output)
	// until reads samples, 50 ms apart by the chip's clock, until so many in a row show the levels.
	until := func(levels string, samples int) {
		t.Helper()
		for seen := 0; seen < samples; seen++ {
			if !pins.Scan() {
				t.Fatalf("the pins never showed %s; the lab has seen\n%s", levels, lab.Run("history"))
			}
			if !strings.Contains(pins.Text(), levels) {
				seen = -1
			}
		}
	}

	until("D9=1 D10=0 D11=0 D13=1", 12)
	harness.Eventually(t, "the potentiometer sets the temperature", func() bool {
		return harness.JSON[map[string]sensors.Reading](lab, "sensors")["sw1/line3/temp"].Value == 40
	})
	fmt.Fprintln(wires, "D2 0")
	for range 2 {
		until("D11=1", 1)
		until("D11=0", 1)
	}
	fmt.Fprintln(wires, "D2 1")
	lab.Run("wait")
	until("D9=0 D10=0 D11=1", 12) // longer than a whole blink
	fmt.Fprintln(wires, "D3 1")
	until("D9=0 D10=0 D11=0 D13=1", 1)
	harness.Contains(t, lab.Run("events"), "sLB-24 removed\n")
}
