package services

import (
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestWalksAgreeInEveryVersion(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	switchCLI(l, "config", "names", `location set "rack 7"`, "exit", "interface fast", "ip-address-fast set 10.1.2.3 255.255.0.0", "exit",
		"snmp", "user add noc sha secret-one aes secret-two", "user add old md5 secret-one des secret-two", "user add plain sha256 secret-one")
	sw := agentOf(t, l)
	walked := sw.ask("snmpwalk", "-v2c -c public", ".1.3.6.1.2.1.47")
	for _, options := range []string{
		"-v2c -c public -Cr1000", nocByV3, "-v3 -u old -l authPriv -a MD5 -A secret-one -x DES -X secret-two", "-v3 -u plain -l authNoPriv -a SHA-256 -A secret-one",
	} {
		if got := sw.ask("snmpbulkwalk", options, ".1.3.6.1.2.1.47"); !strings.HasSuffix(got, walked[strings.Index(walked, ".1.3."):]) {
			t.Errorf("%s differs from the plain walk:\n%.600s", options, got)
		}
	}
	harness.Contains(t, sw.ask("snmpbulkwalk", "-v2c -c public", ".1.3"),
		`.1.3.6.1.2.1.1.5.0 = STRING: "ISR9024D-`, `"rack 7"`, ".1.3.6.1.2.1.2.1.0 = INTEGER: 25", ".4.20.1.3.10.1.2.3 = IpAddress: 255.255.0.0",
		"Gauge32: 16000", "Counter64:", ".1.3.6.1.2.1.99.1.1.1.4.500 = INTEGER: 220", ".1.3.6.1.2.1.131.1.1.1.3.1 = INTEGER: 3",
		`.1.3.6.1.4.1.5206.3.1.0 = STRING: "3.4.5"`, `.1.3.6.1.4.1.5206.3.29.1.3.1007.1 = STRING: "VLT`, "No more variables")
	if v1 := sw.ask("snmpwalk", "-v1 -c public", ".1.3.6.1.2.1.31"); strings.Contains(v1, "Counter64") || !strings.Contains(v1, "Gauge32: 16000") {
		t.Errorf("v1 walk:\n%.600s", v1)
	}
	const name = ".1.3.6.1.2.1.1.5.0"
	for options, want := range map[string]string{
		strings.Replace(nocByV3, "secret-one", "secret-six", 1): "Authentication failure",
		strings.Replace(nocByV3, "secret-two", "secret-six", 1): "Decryption error",
		strings.Replace(nocByV3, "noc", "nobody", 1):            "Unknown user name",
		strings.Replace(nocByV3, "authPriv", "authNoPriv", 1):   "Unsupported security level",
		"-v2c -c wrong -t 0.2 -r 0":                             "Timeout",
	} {
		harness.Contains(t, sw.ask("snmpget", options, name), want)
	}
	harness.Contains(t, sw.ask("snmpset", "-v2c -c public", name, "s", "x"), "noAccess")
	l.Run("down")
	l.Run("up", "--detach", "isr9024d-m", "--clock", "manual")
	harness.Contains(t, agentOf(t, l).ask("snmpget", nocByV3, ".1.3.6.1.6.3.10.2.1.2.0"), "INTEGER: 2")
}

func TestPulledBoardLooksTheSameEverywhere(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9288", "--clock", "manual")
	trapAddress, traps := trapReceiver(t, "authCommunity log public\n")
	syslogAddress, syslog := udpReceiver(t)
	switchCLI(l, "config", "snmp", "trap add "+trapAddress, "exit", "syslog", "server add "+syslogAddress)
	l.Run("advance", "1m")
	sw := agentOf(t, l)
	testenv.Program(t, "ibnetdiscover")
	chips := func() int { return strings.Count(l.Run("exec", "--", "ibnetdiscover"), "\nSwitch\t") }
	var port string
	for line := range strings.Lines(sw.ask("snmpbulkwalk", "-v2c -c public", ".1.3.6.1.2.1.2.2.1.2")) {
		if name, found := strings.CutSuffix(line, " = STRING: \"line3/7\"\n"); found {
			port = name[strings.LastIndex(name, "."):]
		}
	}
	status := ".1.3.6.1.2.1.2.2.1.8" + port
	seen := func() [5]bool {
		return [5]bool{
			strings.Contains(switchCLI(l, "module-firmware show"), "Line 3\n"),
			strings.Contains(sw.ask("snmpget", "-v2c -c public", status), "INTEGER: 1"),
			strings.Contains(sw.ask("snmpbulkwalk", "-v2c -c public", ".1.3.6.1.2.1.47.1.1.1.1.7"), `"line3"`),
			strings.Contains(l.Run("--json", "leds", "sw1"), "sw1/line3/power"),
			chips() == 36,
		}
	}
	if got := seen(); got != [5]bool{true, true, true, true, true} {
		t.Errorf("before the pull, the CLI, IF-MIB, ENTITY-MIB, the LEDs and ibnetdiscover see the board: %v", got)
	}
	l.Run("pull", "sw1/line3")
	l.Run("wait")
	if got := seen(); got != [5]bool{} {
		t.Errorf("after the pull they see it: %v", got)
	}
	traps.await(t, "OID: .1.3.6.1.2.1.47.2.0.1", `"line3 slot"`, "OID: .1.3.6.1.6.3.1.1.5.3", status+" = INTEGER: 6", "IpAddress: 192.168.1.2")
	syslog.await(t, "<132>Jan 24 ", "surprise-removal: sw1/line3: ", "link-down: sw1/line3/7: ")
	l.Run("insert", "sw1/line3")
	l.Run("unplug", "sw1/psu1")
	l.Run("wait")
	traps.await(t, "OID: .1.3.6.1.6.3.1.1.5.4", "OID: .1.3.6.1.2.1.131.0.1", "OID: .1.3.6.1.2.1.88.2.0.2", "psu1: ")
}

func TestColdStartByV1AndV3(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	_, shown, _ := strings.Cut(switchCLI(l, "config", "snmp", "snmp show"), "= 0x")
	v3Address, v3 := trapReceiver(t, "createUser -e 0x"+strings.Fields(shown)[0]+" noc SHA secret-one AES secret-two\nauthUser log noc priv\n")
	v1Address, v1 := trapReceiver(t, "authCommunity log noc\n")
	switchCLI(l, "config", "interface", "ip-address set 10.1.2.3 24", "exit",
		"snmp", "user add noc sha secret-one aes secret-two", "trap add "+v3Address+" v3 noc", "trap add "+v1Address+" v1 noc")
	l.Run("power", "cycle", "sw1")
	l.Run("wait")
	v1.await(t, "Cold Start", "10.1.2.3")
	v3.await(t, "OID: .1.3.6.1.6.3.1.1.5.1")
}

func TestMonitoringIsSilentWithoutTheManagementPort(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9096", "--clock", "manual")
	trapAddress, traps := trapReceiver(t, "authCommunity log public\n")
	syslogAddress, syslog := udpReceiver(t)
	switchCLI(l, "config", "snmp", "trap add "+trapAddress, "exit", "syslog", "server add "+syslogAddress)
	sw := agentOf(t, l)
	l.Run("pull", "sw1/sctrl")
	l.Run("pull", "sw1/line1")
	l.Run("wait")
	harness.Contains(t, sw.ask("snmpget", "-v2c -c public -t 0.3 -r 0", ".1.3.6.1.2.1.1.5.0"), "Timeout")
	l.Run("insert", "sw1/sctrl")
	l.Run("wait")
	l.Run("pull", "sw1/line2")
	l.Run("wait")
	harness.Contains(t, sw.ask("snmpget", "-v2c -c public", ".1.3.6.1.2.1.1.5.0"), "ISR9096")
	// Datagrams go out in order, so any about line1 would have come before these.
	traps.await(t, `"line2 slot"`)
	syslog.await(t, "sw1/line2: ")
	if all := traps.String() + syslog.String(); strings.Contains(all, "line1 slot") || strings.Contains(all, "sw1/line1: ") {
		t.Errorf("news got out with no way to go:\n%.3000s", all)
	}
}

func TestCounterThresholdTrapsRiseAndFall(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	address, traps := trapReceiver(t, "authCommunity log public\n")
	switchCLI(l, "config", "snmp", "trap add "+address)
	l.Run("fault", "add", "bad-cable", "sw1/7")
	l.Run("advance", "3m")
	l.Run("fault", "clear", "--all")
	l.Run("advance", "10m")
	const rising, falling = "OID: .1.3.6.1.2.1.88.2.0.2", "OID: .1.3.6.1.2.1.88.2.0.3"
	const ifInErrorsOfPort7 = `OID: .1.3.6.1.2.1.2.2.1.14.1007`
	traps.await(t, `"7: SymbolErrors`, ifInErrorsOfPort7, "(threshold 10)", "OID: .1.3.6.1.2.1.2.2.1.14.", "has stopped growing")
	for line := range strings.Lines(traps.String()) {
		if strings.Contains(line, "(threshold 10)") && !strings.Contains(line, rising) || strings.Contains(line, "has stopped growing") && !strings.Contains(line, falling) {
			t.Errorf("the wrong trap: %s", line)
		}
	}
}

func TestTestMessagesAndPortDescriptionsArrive(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	trapAddress, traps := trapReceiver(t, "authCommunity log public\n")
	syslogAddress, lines := udpReceiver(t)
	switchCLI(l, "port description set 7 uplink", "config", "snmp", "trap add "+trapAddress, "trap test", "exit",
		"syslog", "server add "+syslogAddress+" critical", "syslog test")
	traps.await(t, "a test, sent by enable")
	lines.await(t, "a test, sent by enable")
	harness.Contains(t, agentOf(t, l).ask("snmpwalk", "-v2c -c public", "1.3.6.1.2.1.31.1.1.1.18"), "uplink")
}
