package topofile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

// facts lists all that a dump has said.
func facts(g *Graph) string {
	var all strings.Builder
	fmt.Fprintln(&all, g.Origin)
	for _, node := range g.Nodes {
		fmt.Fprintf(&all, "%s %v %v %x %x %q %v %d\n", node.ID, node.GUID, node.SystemGUID, node.VendorID, node.DeviceID,
			node.description(), node.EnhancedPort0 != nil && *node.EnhancedPort0, node.PortCount)
		for port := range node.Ports {
			fmt.Fprintln(&all, port, port.GUID, port.LID, port.LMC, port.Peer, port.Width, port.Speed)
		}
	}
	return all.String()
}

// wrappers break a line that is too long: they return its first piece and the rest.
var wrappers = map[string]func(line string, width int) (string, string){
	"a terminal": func(line string, width int) (string, string) { return line[:width], line[width:] },
	"a terminal that trims": func(line string, width int) (string, string) {
		return strings.TrimRight(line[:width], " \t"), line[width:]
	},
	"fold -s": func(line string, width int) (string, string) {
		if at := strings.LastIndexAny(line[:width], " \t"); at >= 0 {
			width = at + 1
		}
		return line[:width], line[width:]
	},
	"a mailer": func(line string, width int) (string, string) {
		if at := strings.LastIndexAny(line[:width], " \t"); at > 0 {
			return strings.TrimRight(line[:at], " \t"), line[at+1:]
		}
		first, rest, _ := strings.Cut(line, " ")
		return first, rest
	},
}

func wrapAll(dump string, width int, wrap func(string, int) (string, string)) string {
	var wrapped []string
	for line := range strings.SplitSeq(dump, "\n") {
		for len(line) > width {
			var piece string
			piece, line = wrap(line, width)
			wrapped = append(wrapped, piece)
		}
		wrapped = append(wrapped, line)
	}
	return strings.Join(wrapped, "\n")
}

const portRows = `CA     4  1 0x0000000000000011 4x QDR - SW     2  7 0x0000000000000020 ( 'rack 9 a HCA-1' - 'top of rack # 1' )
SW     2  7 0x0000000000000020 4x QDR - CA     4  1 0x0000000000000011 ( 'top of rack # 1' - 'rack 9 a HCA-1' )
SW     2  8 0x0000000000000020 4x SDR                                    'top of rack # 1'
`

func TestADumpWrappedAtAnyWidthIsReadRightlyOrRefused(t *testing.T) {
	t.Parallel()
	exported := string(Capture(labtest.Preset(t, "isr9024d-m", lab.Options{}).Lab).Write(Ibnetdiscover))
	for name, dump := range map[string]string{"mixed": sample(t, "mixed.topo"), "router": sample(t, "router.topo"), "rows": portRows, "exported": exported} {
		whole, err := parseOutput("f", dump)
		if err != nil {
			t.Fatal(err)
		}
		for wrapper, wrap := range wrappers {
			for width := 1; width <= 140; width++ {
				graph, err := parseOutput("f", wrapAll(dump, width, wrap))
				if err == nil && graph.Partial && !whole.Partial {
					err = errors.New(graph.Warnings[0])
				}
				switch usual := width >= 72 && name == "exported" && wrapper != "a terminal that trims"; {
				case err == nil && facts(graph) != facts(whole):
					t.Fatalf("%s, wrapped by %s at %d, is misread:\n%s\nwant\n%s", name, wrapper, width, facts(graph), facts(whole))
				case err != nil && usual:
					t.Errorf("%s, wrapped by %s at %d, is refused: %v", name, wrapper, width, err)
				}
			}
		}
	}
}

const oneHost = `vendid=0x0
devid=0x0
switchguid=0x100(100)
Switch8 "S-0000000000000100"# "leaf" base port 0 lid 7 lmc 0
[1]"H-0000000000000200"[1](201) # "n1" lid 8 4xDDR

vendid=0x0
devid=0x0
caguid=0x200
Ca1 "H-0000000000000200"# "n1"
[1](201) "S-0000000000000100"[1]# lid 8 lmc 0 "leaf" lid 7 4xDDR
`

func TestLostTabsAndZeroIDsAreRead(t *testing.T) {
	room := start(t, oneHost)
	for _, name := range []string{"n1", "sw1/chip1"} {
		if identity := room.Target(name).Chip.Identity; identity.VendorID != 0 || identity.DeviceID != 0 {
			t.Errorf("%s has the IDs %#x and %#x", name, identity.VendorID, identity.DeviceID)
		}
	}
	if warnings := room.Origin().Warnings; len(warnings) > 0 || room.ActiveHosts() != 1 {
		t.Errorf("%d hosts are Active, with warnings %q", room.ActiveHosts(), warnings)
	}
}

func TestNothingInADumpIsPassedOverInSilence(t *testing.T) {
	for dump, want := range map[string]string{
		strings.ReplaceAll(oneHost, "lid 8", "lid 65535"):                        `f:5: "H-0000000000000200"[1] has no LID`,
		strings.ReplaceAll(oneHost, "lid 8", "lid 0"):                            `has no LID`,
		strings.Replace(oneHost, "\n\n", "\n\nsome words\n", 1):                  "f:7: the text that starts with",
		strings.Replace(oneHost, "\n\n", "\nsome words\n\n", 1):                  "f:6: the text that starts with",
		"Dear list,\n\n" + oneHost:                                               `f:1: the text that starts with "Dear list,"`,
		strings.ReplaceAll(portRows, "0x0000000000000020", "0x0008f10400410020"): "has a Voltaire GUID",
	} {
		if spec, err := read(dump); !strings.Contains(fmt.Sprint(err, spec.Warnings), want) {
			t.Errorf("want %q, got %v and %q for\n%s", want, err, spec.Warnings, dump)
		}
	}
	unrouted := strings.NewReplacer("lid 8", "lid 0", "lid 7", "lid 0").Replace("[root@n1 ~]# ibnetdiscover\n" + oneHost + "[root@n1 ~]# \n")
	if spec, err := read(unrouted); err != nil || len(spec.Warnings) > 0 {
		t.Errorf("prompts around a fabric without an SM give %v and %q", err, spec.Warnings)
	}
}

func TestANodeNameMapDoesNotHideADirector(t *testing.T) {
	const line, fabric = "'bay 1 ISR9288/ISR9096 Voltaire sLB-24'", "'bay 2 ISR9288 Voltaire sFB-12'"
	spec, err := read("SW 2 1 0x0008f104003f0002 4x SDR - SW 1 1 0x0008f10400400005 ( " + line + " - " + fabric + " )\n")
	if err != nil || len(spec.Chassis) != 1 || spec.Chassis[0].Model != "isr9288" {
		t.Errorf("got %+v, %v", spec.Chassis, err)
	}
}

func TestAGarbledLineCostsOnlyItself(t *testing.T) {
	t.Parallel()
	links := func(g *Graph) (all []string) {
		for _, node := range g.Nodes {
			for port := range node.Links {
				all = append(all, fmt.Sprint(port, port.Peer, port.EndPort().LID, port.Width, port.Speed))
			}
		}
		return slices.Sorted(slices.Values(all))
	}
	for _, dump := range []string{strings.ReplaceAll(oneHost, "0x0\n", "0x2c9\n"), portRows} {
		whole, err := parseOutput("f", dump)
		if err != nil {
			t.Fatal(err)
		}
		for at := range dump {
			end := at + strings.IndexByte(dump[at:], '\n')
			for _, garbled := range []string{dump[:at] + dump[end:], dump[:at] + "~" + dump[min(at+1, end):]} {
				graph, err := parseOutput("f", garbled)
				if err != nil || !slices.Equal(links(graph), links(whole)) {
					t.Errorf("%v for\n%s", err, garbled)
				}
			}
		}
	}
}
