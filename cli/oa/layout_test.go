package oa

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/clitest"
)

// The labels, their order and the columns are those of real transcripts, or what programs that parse them need.
func TestKnownLayouts(t *testing.T) {
	b := newBench(t)
	b.pull("blade2", "psu6")
	b.prints("SHOW SERVER NAMES",
		"Bay Server Name"+strings.Repeat(" ", 39)+"Serial Number   Status   Power   UID Partner\n"+
			"--- "+strings.Repeat("-", 49)+" --------------- -------- ------- --- -------\n"+
			"  1 h1"+strings.Repeat(" ", 48)+"VLT0000003      OK       On      Off \n"+
			"  2 [Absent]"+strings.Repeat(" ", 42)+"\n",
		"\n 16 h16 ", "\nTotals: 15 server blades installed, 15 powered on.\n")
	b.prints("show server status 1", "Blade #1 Status:\n\tPower: On\n\tCurrent Wattage used: 300\n\tHealth: OK\n\tUnit Identification LED: Off\n\tVirtual Fan: ",
		"%\n\tDiagnostic Status:\n\t\tInternal Data"+strings.Repeat(" ", 28)+"OK\n\t\tManagement Processor"+strings.Repeat(" ", 21)+"OK\n")
	b.prints("show server status 2", "Bay 2: The blade is not present.\n")
	b.prints("show server info all", "Server Blade #1 Information:\n\tType: Server Blade\n", "\tServer Name: h1\n",
		"Server Blade #2 Information:\n\tServer Blade Type: No Server Blade Installed\n")
	b.prints("show oa info", "Onboard Administrator #1 information:\n\tProduct Name  : BladeSystem", "\n\tSpare Part No.: 503826-001\n\tSerial Number : OB0000001 ",
		"\n\tFirmware Ver. : 3.60 Aug 28 2012\n", "\n\tSerial Port:\n\t\tBaud Rate   : 9600\n", "\t\tFlow control: None\n")
	b.prints("show oa status standby", "Onboard Administrator #2 Status:\n\tName:   OA-", "\n\tRole:   Standby\n\tUID:    Off\n\tStatus: OK\n")
	b.prints("show oa network", "Onboard Administrator #1 Network Information:\n\tName: OA-", "\tIPv4 Address: 192.168.1.2\n\tNetmask: 255.255.255.0\n\tGateway Address: 0.0.0.0\n")
	b.prints("show enclosure info", "Enclosure Information:\n\tEnclosure Name: sw1\n\tEnclosure Type: BladeSystem c7000 Enclosure G2\n\tPart Number: 507019-B21\n"+
		"\tSerial Number: VLT0000001\n\tUUID: 09VLT0000001\n\tAsset Tag: \n\tMidplane Spare Part Number: ")
	b.prints("show enclosure status", "Enclosure:\n\tStatus: OK\n", "\nOnboard Administrator:\n\tStatus: OK\n", "\nPower Subsystem:\n\tStatus: OK\n",
		"\tPower Capacity: 11250 Watts DC\n", "\nCooling Subsystem:\n\tStatus: OK\n")
	b.prints("show enclosure fan 3", "Fan #3 information:\n\tStatus: OK\n\tSpeed: ", "\tMaximum speed: 18000\n\tMinimum speed: 600\n")
	b.prints("show enclosure powersupply 5-6", "Power Supply #5 Information:\n\tStatus: OK\n", "\tCapacity: 2250 Watts\n",
		"Power Supply #6 Information:\n\tStatus: Power Supply Bay Empty\n")
	b.prints("show interconnect info all", "4. <absent>\n5. InfiniBand \n\tProduct Name: HP 4X DDR IB Switch Module\n\tWidth: Double\n")
	b.prints("show interconnect list", "\n  4 [Absent] ", "\n  6 [Subsumed] ", "\nTotals: 1 ")
	b.prints("set power savings off", "Power Settings were updated to:\n\nPower Mode: Not Redundant\nDynamic Power: Disabled\nSet Power Limit: Not Set\n\n",
		"\nPower Allocated:"+strings.Repeat(" ", 13)+"5585 Watts DC\n")
	b.prints("SET SERVER BOOT ONCE PXE 1", "Blade #1 boot order changed to PXE\n")
	b.prints("REBOOT SERVER 1 FORCE", "Forcing reboot of Blade 1\n")
	b.prints("POWEROFF SERVER 1 FORCE", "Blade 1 is powering down.\n")
	b.prints("REBOOT SERVER 1 FORCE", "currently powered off")
	b.prints("POWERON SERVER 1", "Powering on blade 1.\n")
	b.prints("RESET SERVER 1", "Successfully reset the E-Fuse for device bay 1.\n")
	b.prints("RESTART OA STANDBY", "Restarting Onboard Administrator in bay 2")
}

// A client takes the first > at the end of its input for the prompt, so no view but those of a whole report may print one there.
func TestEveryViewWorksWithPartsMissing(t *testing.T) {
	b := newBench(t)
	for _, pulled := range [][]string{nil, {"oa2", "module", "blade1", "fan1", "psu1"}} {
		b.pull(pulled...)
		for _, group := range CLI.Groups {
			for _, c := range group() {
				line := strings.NewReplacer("[<count>]", "3", "[<user>]", "").Replace(c.Syntax)
				line = regexp.MustCompile(`\[?<\w+>\]?`).ReplaceAllString(line, "all")
				if !strings.HasPrefix(line, "show ") || c.Do == nil {
					continue
				}
				if out := b.Run(line); strings.TrimSpace(out) == "" || strings.Contains(out, "> ") || strings.Contains(out, "%!") {
					t.Errorf("%s printed:\n%s", line, out)
				}
			}
		}
	}
}

func TestATerminalGetsEmptyLinesAndQuestions(t *testing.T) {
	b := newBench(t)
	screen := &clitest.Typist{Answers: []string{"no"}, Echo: true}
	session, err := b.CLI.Open("Administrator", "test", screen)
	b.Check(err)
	typed := func(line string) string {
		screen.Reset()
		_ = session.Execute(t.Context(), line) // the screen has it
		return screen.String()
	}
	name := strings.TrimSuffix(session.Prompt(), "> ")
	indent := strings.Repeat(" ", len(session.Prompt()))
	for _, step := range [][2]string{
		{"show rack name", "\nRack Name: UnnamedRack\n\n"},
		{"# a comment", ""},
		{"show server names | count", "\n19\n\n"},
		{"show rack x", indent + "          ^\nInvalid Arguments\nUnknown word; expected name.\n\n"},
		{"reset server 1", "\nNot confirmed; nothing was changed.\n\n"},
		{"set script mode on", "\n\n"},
		{"reset server 1", "\nSuccessfully reset the E-Fuse for device bay 1.\n\n"},
	} {
		if got := typed(step[0]); got != step[1] {
			t.Errorf("%s printed %q, want %q", step[0], got, step[1])
		}
	}
	if session.Prompt() != name+" [SCRIPT MODE]> " {
		t.Errorf("the prompt is %q", session.Prompt())
	}
	if got := typed("shwo"); !strings.Contains(got, "Invalid Command\nUnknown word; the nearest is show") {
		t.Error(got)
	}
	if _, words := session.Complete("SHOW OA STATUS s"); !slices.Equal(words, []string{"standby"}) {
		t.Errorf("Tab offers %q", words)
	}
	b.prints("help", " SET SHOW TEST\n")
	b.prints("help sh serv", "show server port map [BLADES]")
}

func BenchmarkShowAll(b *testing.B) {
	enclosure := newBench(b)
	for b.Loop() {
		enclosure.Run("show all")
	}
}

func BenchmarkShowServerStatus(b *testing.B) {
	enclosure := newBench(b)
	for b.Loop() {
		enclosure.Run("show server status 3")
	}
}
