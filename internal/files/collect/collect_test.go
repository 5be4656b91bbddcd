package collect

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAToolThatHangsFailsOrIsMissingCostsOnlyItsPart(t *testing.T) {
	folder := t.TempDir()
	for line, want := range map[string]string{
		"echo half; sleep 600": "sh did not end within 1s", "echo no port >&2; exit 255": "sh failed (exit status 255); see a.warnings.txt",
		"echo errors found; exit 1": "<nil>", "true": "<nil>",
	} {
		timeout := time.Minute
		if strings.Contains(line, "sleep") {
			timeout = time.Second
		}
		if got := fmt.Sprint(step{"a", "sh", line, false}.run(t.Context(), folder, timeout)); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
	if err := (step{"a", "no-such-tool", "need no-such-tool", false}).run(t.Context(), folder, time.Minute); !strings.Contains(fmt.Sprint(err), "is not installed") {
		t.Errorf("a missing tool gives %v", err)
	}
}

func TestAnInterruptedCollectionKeepsItsNotesAndNoOtherIsMixedIn(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	out, options := filepath.Join(t.TempDir(), "seen"), Options{Interval: time.Hour, Timeout: time.Hour, Progress: func(string) {}}
	report, err := Run(ctx, out, options)
	notes, _ := os.ReadFile(filepath.Join(out, notesName))
	if err != nil || report.Usable || strings.Count(string(notes), "interrupted") != len(fabricSteps) {
		t.Errorf("got %+v, %v and the notes %q", report, err, notes)
	}
	if _, err := Run(ctx, out, options); !strings.Contains(fmt.Sprint(err), "is there already") {
		t.Errorf("a second collection gives %v", err)
	}
	if report, err := Run(ctx, filepath.Join(out, notesName, "seen.tgz"), options); report.Parts != nil || !strings.Contains(fmt.Sprint(err), "cannot write") {
		t.Errorf("where nothing can be written, it gathers %v and gives %v", report.Parts, err)
	}
}

func TestAnonymizingReplacesEachNameAndGUIDTheSameEverywhere(t *testing.T) {
	lines := [][2]string{
		{`Switch	24 "S-0008f10400411f56"		# "rack "9"" base port 0 lid 1 lmc 0`, `Switch	24 "S-0008f1a000000156"		# "node1" base port 0 lid 1 lmc 0`},
		{`[1]	"H-0002c90300001230"[1](2c90300001231) 	# "db mlx4_0" lid 2 4xDDR`, `[1]	"H-0002c9a000000230"[1](2c9a000000231) 	# "node2 mlx4_0" lid 2 4xDDR`},
		{
			`0x0002c90300001231 "   db mlx4_0"   2   1[  ] ==( 4X 5.0 Gbps Active/  LinkUp)==>  0x0008f10400411f56  1  1[  ] "rack "9"" ( )`,
			`0x0002c9a000000231 "node2 mlx4_0"   2   1[  ] ==( 4X 5.0 Gbps Active/  LinkUp)==>  0x0008f1a000000156  1  1[  ] "node1" ( )`,
		},
		{`Errors for 0x8f10400411f56 "rack "9""`, `Errors for 0x8f1a000000156 "node1"`},
		{`   GUID 0x8f10400411f56 port 1: [PortXmitData == 123456789012345]`, `   GUID 0x8f1a000000156 port 1: [PortXmitData == 123456789012345]`},
		{`ibwarn: [1] query_cap_mask: classportinfo query failed on late, comer, Lid 3 port 1`, `ibwarn: [1] query_cap_mask: classportinfo query failed on node3, Lid 3 port 1`},
		{`Unicast lids [0x0-0x4] of switch Lid 1 guid 0x0008f10400411f56 (rack "9"):`, `Unicast lids [0x0-0x4] of switch Lid 1 guid 0x0008f1a000000156 (node1):`},
		{`		MGID....ff12:601b:ffff::1:ff00:1231`, `		MGID....ff12:601b:ffff::1`},
		{`		MGID....ff12:401b:ffff::ffff:ffff`, `		MGID....ff12:401b:ffff::ffff:ffff`},
	}
	aliases := new(aliases)
	for _, line := range lines {
		if got := aliases.rewrite(line[0]); got != line[1] {
			t.Errorf("got  %s\nwant %s", got, line[1])
		}
	}
}
