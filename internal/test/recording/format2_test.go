package recording_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
)

const format2 = "testdata/format2"

func hasRow(t *testing.T, text string, words int, want ...string) {
	t.Helper()
	for _, row := range want {
		if !slices.Contains(rows(text, words), row) {
			t.Errorf("there is no row %q in\n%s", row, text)
		}
	}
}

// checkStateOfFormat2 looks at what only the checkpoint holds, and lets the faults' episodes go on.
func checkStateOfFormat2(t *testing.T, l *harness.Lab) {
	t.Helper()
	hasRow(t, l.Run("port", "h7/1"), 2, "SymbolErrors 900", "RcvErrors 378")
	hasRow(t, l.Run("port", "h1/1"), 2, "XmitPackets 10986360")
	hasRow(t, l.Run("cli", "sw1", "multicast show"), 8, "Ports whose joins were refused: 1. See multicast",
		"0xc000 ff12:401b:ffff::ffff:ffff 0xffff 10 Gb/s 2048 0 21", "0xc001 ff12:401b:8010::ffff:ffff 0x8010 10 Gb/s 2048 0 0")
	for _, then := range []struct{ advance, fan, agent string }{{"6m", "active", "waiting"}, {"2m", "waiting", "waiting"}, {"20m", "waiting", "active"}} {
		l.Run("advance", then.advance)
		hasRow(t, l.Run("fault", "list"), 4, "3 fan-stall sw1/fan/fan1 "+then.fan, "4 hung-agent h9 "+then.agent)
	}
}

func TestACheckpointOfFormat2OpensWhole(t *testing.T) {
	for name, l := range map[string]*harness.Lab{"--resume": thaw(t, format2), filepath.Join(format2, "saved.isrsim"): harness.New(t)} {
		was := readShown(t, format2)
		if name != "--resume" {
			putStandIns(was.End, was.Snapshots[0])
		}
		harness.Contains(t, upWhole(t, l, name), "from a checkpoint")
		checkWhole(t, l, was.End)
		checkStateOfFormat2(t, l)
		l.Run("rewind", was.Snapshots[0].Name)
		checkWhole(t, l, was.Snapshots[0])
	}
}
