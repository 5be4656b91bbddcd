package twin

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

// BenchmarkTwinOf3456Hosts reports the time until the twin is up, the processor time of that, and its peak memory.
func BenchmarkTwinOf3456Hosts(b *testing.B) {
	testenv.Program(b, "ibnetdiscover")
	original, folder := harness.Up(b, "../../../examples/labs/hosts-3456.yaml", "--clock", "manual"), filepath.Join(b.TempDir(), "seen")
	original.Shell("isrsim exec -- isrsim collect --interval 1s " + folder)
	original.Run("down")
	for b.Loop() {
		twin := harness.Up(b, folder, "--sm", "none", "--clock", "manual")
		b.StopTimer()
		status := twin.Status()
		memory, errMemory := os.ReadFile(fmt.Sprintf("/proc/%d/status", status.PID))
		times, errTimes := os.ReadFile(fmt.Sprintf("/proc/%d/stat", status.PID))
		if errMemory != nil || errTimes != nil {
			b.Skip("there is no /proc")
		}
		twin.Run("reach", "h1", "h3456")
		peak, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(memory)[1]), 64)
		fields := strings.Fields(string(times))
		user, _ := strconv.ParseFloat(fields[13], 64)
		system, _ := strconv.ParseFloat(fields[14], 64)
		b.ReportMetric(peak/1024, "peak-MiB")
		b.ReportMetric((user+system)/100, "cpu-s")
		twin.Run("down")
		b.StartTimer()
	}
}

// BenchmarkCollect includes the shortest pause between the samples, a second. It also reports the processor time of collect with its tools.
func BenchmarkCollect(b *testing.B) {
	testenv.Program(b, "ibnetdiscover")
	for _, hosts := range []string{"3456", "12960"} {
		b.Run(hosts, func(b *testing.B) {
			original := harness.Up(b, "../../../examples/labs/hosts-"+hosts+".yaml", "--clock", "manual")
			for b.Loop() {
				command := original.Command("exec", "--", original.Command().Path, "collect", "--interval", "1s", filepath.Join(b.TempDir(), "seen"))
				if printed, err := command.CombinedOutput(); err != nil || !strings.Contains(string(printed), "12 of 12 parts") {
					b.Fatalf("%v: %s", err, printed)
				}
				b.ReportMetric((command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), "cpu-s")
			}
		})
	}
}
