//go:build linux

package registers

import (
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/lab"
)

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkThousandSwitches starts one fat tree of whole switches and of bare chips. The former may take 1.3 times the time and memory.
func BenchmarkThousandSwitches(b *testing.B) {
	for _, kind := range []struct{ name, model string }{{"bare", "switch-65-ndr"}, {"whole", "qm9790"}} {
		b.Run(kind.name, func(b *testing.B) {
			text := tree(kind.model)
			var memory runtime.MemStats
			before := processorTime()
			for b.Loop() {
				spec, err := labfile.Parse(nil, "tree.yaml", []byte(text))
				if err != nil {
					b.Fatal(err)
				}
				l, err := lab.New(spec, lab.Options{})
				if err != nil {
					b.Fatal(err)
				}
				l.Clock.Settle(time.Hour)
				if l.ActiveHosts() != len(spec.Hosts) {
					b.Fatalf("%d of %d hosts are Active", l.ActiveHosts(), len(spec.Hosts))
				}
				runtime.GC()
				runtime.ReadMemStats(&memory)
				l.Clock.Close()
			}
			b.ReportMetric(float64((processorTime()-before).Milliseconds())/float64(b.N), "cpu-ms/op")
			b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "live-MiB")
		})
	}
}

// tree has 20 cores, 49 middle switches with a link to each core, and 19 leaves of 4 hosts under each of those.
func tree(model string) string {
	return fmt.Sprintf(`format: 1
chassis: {"core[1-20]": %[1]s, "mid[1-49]": %[1]s, "leaf[1-931]": %[1]s}
hosts: {"h[1-3724]": hca-1-ndr}
cables:
  leaf[1-931]/[1-4]: h[1-3724]
  mid[1-49]/[1-19]: leaf[1-931]/64
`, model) + coreCables()
}

func coreCables() (text string) {
	for core := 1; core <= 20; core++ {
		text += fmt.Sprintf("  core%d/[1-49]: mid[1-49]/%d\n", core, 40+core)
	}
	return text
}
