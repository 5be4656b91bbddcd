package checkpoint

import (
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

func eachSize(b *testing.B, run func(*testing.B, lab.Spec, *lab.Lab)) {
	for _, name := range []string{"hosts-288", "hosts-3456", "hosts-12960"} {
		b.Run(name, func(b *testing.B) {
			wanted, err := labfile.Open(nil, "../../../examples/labs/"+name+".yaml")
			if err != nil {
				b.Fatal(err)
			}
			l := labtest.New(b, wanted, lab.Options{}).Lab
			if _, err := l.StartFlow(spec.Flow{Pattern: "random"}); err != nil {
				b.Fatal(err)
			}
			l.Clock.RunFor(70 * time.Second)
			run(b, wanted, l)
		})
	}
}

// The time of a checkpoint is a pause of the whole lab.
func BenchmarkCheckpoint(b *testing.B) {
	eachSize(b, func(b *testing.B, _ lab.Spec, l *lab.Lab) {
		for b.Loop() {
			b.ReportMetric(float64(len(checkpointOf(b, l)))/1e6, "MB")
		}
	})
}

func BenchmarkRestore(b *testing.B) {
	eachSize(b, func(b *testing.B, wanted lab.Spec, l *lab.Lab) {
		checkpoint := checkpointOf(b, l)
		for b.Loop() {
			restored, err := lab.Restore(wanted, lab.Options{}, checkpoint, nil)
			if err != nil {
				b.Fatal(err)
			}
			restored.Clock.Close()
		}
	})
}
