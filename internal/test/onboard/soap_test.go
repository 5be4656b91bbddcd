package onboard

import (
	"encoding/xml"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func (e *enclosure) addAccount(name string, level chassis.Level) (key string) {
	hash, err := bcrypt.GenerateFromPassword([]byte("secret"), bcrypt.MinCost)
	e.must(err)
	e.configure(func(config *chassis.Config) {
		config.Access.Accounts = append(config.Access.Accounts, chassis.Account{Name: name, Level: level, Password: string(hash)})
	})
	return e.logIn(name, "secret")
}

func TestASessionEndsWithWhatItRestsOn(t *testing.T) {
	e := start(t)
	if code := e.try("", "userLogIn", "username", "Administrator", "password", "wrong").text("errorCode"); code != "150" {
		t.Errorf("a wrong password gives the code %q", code)
	}
	for _, key := range []string{"", "0123456789abcdef"} {
		if !isLoggedOut(e.try(key, "getEnclosureInfo")) {
			t.Errorf("the key %q is accepted", key)
		}
	}
	last := func(config *chassis.Config) *chassis.Account {
		return &config.Access.Accounts[len(config.Access.Accounts)-1]
	}
	for n, end := range []func(key string){
		func(key string) { e.try(key, "userLogOut") },
		func(string) { e.configure(func(config *chassis.Config) { last(config).Level = chassis.Guest }) },
		func(string) {
			e.configure(func(config *chassis.Config) { last(config).Password = config.Access.Accounts[1].Password })
		},
		func(string) { e.configure(func(config *chassis.Config) { last(config).Name = "renamed" }) },
		func(string) { e.do("pull sw1/oa1") },
		func(string) {
			for range 256 {
				e.logIn("Administrator", "password")
			}
		},
		func(string) {
			e.configure(func(config *chassis.Config) { config.Access.IdleSeconds = 1 })
			time.Sleep(1100 * time.Millisecond)
		},
	} {
		key := e.addAccount("user"+strconv.Itoa(n), chassis.Admin)
		if isLoggedOut(e.try(key, "isValidSession")) {
			t.Fatalf("session %d never began", n)
		}
		end(key)
		if !isLoggedOut(e.try(key, "isValidSession")) {
			t.Errorf("session %d goes on", n)
		}
	}
}

func TestAGuestOnlyReads(t *testing.T) {
	e := start(t)
	key, pid := e.addAccount("viewer", chassis.Guest), e.call("subscribeForEvents").text("pid")
	for _, c := range []struct {
		code, operation string
		parameters      []string
	}{
		{"", "getBladeStatus", []string{"bayNumber", "3"}},
		{"", "getUserInfo", []string{"username", "viewer"}},
		{"8", "getUserInfo", []string{"username", "Administrator"}},
		{"8", "getUsers", nil},
		{"8", "setBladePower", []string{"bayNumber", "3", "power", "PRESS_AND_HOLD"}},
		{"201", "getAllEventsEx", []string{"pid", pid}},
	} {
		if code := e.try(key, c.operation, c.parameters...).text("errorCode"); code != c.code {
			t.Errorf("%s %v gives the code %q, want %q", c.operation, c.parameters, code, c.code)
		}
	}
}

func TestBadCallsAreNamedAndChangeNothing(t *testing.T) {
	e := start(t)
	before, _ := e.fetch(http.MethodGet, "/xmldata?item=all", nil)
	for request, cause := range map[string]string{
		"":                     "not a SOAP envelope",
		"<html/>":              "not a SOAP envelope",
		"<Envelope/>":          "must have one call, and has 0",
		envelope(e.key, "fly"): "'fly' is not implemented",
		envelope(e.key, "getBladeInfo", "bayNumber", "17"):                                                "the bays are 1 to 16",
		envelope(e.key, "getBladeInfo", "bayNumber", "three"):                                             `"three"`,
		envelope(e.key, "getFanInfoArray"):                                                                "from 1 to 64 bays",
		envelope(e.key, "getThermalInfo", "sensorType", "<![CDATA[<b>]]>"):                                `"<b>" is not a sensorType`,
		envelope(e.key, "setBladePower", "power", "PRESS_AND_HOLD"):                                       "invalid bay number 0",
		envelope(e.key, "setBladePower", "bayNumber", "3", "power", "off\npoweroff server all"):           "not a power control",
		envelope(e.key, "setInterconnectTrayPower", "bayNumber", "5"):                                     "'on' must be true or false",
		envelope(e.key, "setInterconnectTrayPower", "bayNumber", "5", "on", ""):                           "'on' must be true or false",
		envelope(e.key, "setInterconnectTrayPower", "bayNumber", "6", "on", "false"):                      "no part of its own",
		envelope(e.key, "setPowerConfigInfo", "redundancyMode", "AC_REDUNDANT"):                           "'powerCeiling' must be",
		envelope(e.key, "setPowerConfigInfo", "redundancyMode", "AC_REDUNDANT", "powerCeiling", "500000"): "from 1 to 100000",
	} {
		reply, status := e.fetch(http.MethodPost, "/hpoa", strings.NewReader(request))
		if reason := reply.text("Reason/Text"); status != http.StatusBadRequest || !strings.Contains(reason, cause) {
			t.Errorf("want %q; got %d, %q", cause, status, reason)
		}
	}
	if after, _ := e.fetch(http.MethodGet, "/xmldata?item=all", nil); !reflect.DeepEqual(before, after) {
		t.Error("the enclosure has changed")
	}
}

func TestControlsReachTheHardware(t *testing.T) {
	e := start(t)
	e.do("pull sw1/blade1")
	for _, c := range []struct{ call, read, field, want string }{
		{"setBladePower bayNumber 3 power MOMENTARY_PRESS", "getBladeStatus bayNumber 3", "powered", "POWER_OFF"},
		{"setBladePower bayNumber 3 power MOMENTARY_PRESS", "getBladeStatus bayNumber 3", "powered", "POWER_ON"},
		{"setBladePower bayNumber 3 power RESET", "getBladeStatus bayNumber 3", "powered", "POWER_ON"},
		{"setBladePower bayNumber 3 power PRESS_AND_HOLD", "getBladeStatus bayNumber 3", "powered", "POWER_OFF"},
		{"setBladeOneTimeBootEx bayNumber 3 oneTimeBootDevice ONE_TIME_BOOT_NO_CHANGE oneTimeBootAgent PXE", "getBladeStatus bayNumber 3", "powered", "POWER_OFF"},
		{"setBladeUid bayNumber 3 uid UID_CMD_TOGGLE", "getBladeStatus bayNumber 3", "uid", "UID_ON"},
		{"setInterconnectTrayPower bayNumber 5 on 0", "getInterconnectTrayStatus bayNumber 5", "powered", "POWER_OFF"},
		{"setInterconnectTrayPower bayNumber 5 on true", "getInterconnectTrayStatus bayNumber 5", "powered", "POWER_ON"},
		{"resetInterconnectTray bayNumber 5", "getInterconnectTrayStatus bayNumber 5", "powered", "POWER_ON"},
		{"setInterconnectTrayUid bayNumber 5 uid UID_CMD_ON", "getInterconnectTrayStatus bayNumber 5", "uid", "UID_ON"},
		{"setOaUid bayNumber 2 uid UID_CMD_ON", "getOaStatus bayNumber 2", "uid", "UID_ON"},
		{"setEnclosureUid uid UID_CMD_ON", "getEnclosureStatus", "uid", "UID_ON"},
		{"setPowerConfigInfo redundancyMode 2 powerCeiling 6000", "getPowerConfigInfo", "redundancyMode", "AC_REDUNDANT"},
		{"setPowerConfigInfo redundancyMode NON_REDUNDANT powerCeiling 7000", "getPowerConfigInfo", "powerCeiling", "7000"},
		{"setPowerConfigInfo redundancyMode 3 powerCeiling 0 dynamicPowerSaverEnabled 1", "getPowerConfigInfo", "dynamicPowerSaverEnabled", "true"},
		{"oaManualFailover", "getOaId", "oaId", "2"},
	} {
		call, read := strings.Fields(c.call), strings.Fields(c.read)
		if e.call(call[0], call[1:]...).all("returnCodeOk") == nil {
			t.Errorf("%s has no returnCodeOk", c.call)
		}
		e.settle()
		if got := e.call(read[0], read[1:]...).text(c.field); got != c.want {
			t.Errorf("after %s, %s is %q, want %q", c.call, c.field, got, c.want)
		}
	}
	if boot := e.typeLine("show server boot 3"); !strings.Contains(boot, "One time boot from: PXE") {
		t.Errorf("the blade's next boot is:\n%s", boot)
	}
}

// The calls and their order are bmclib's.
func TestAClientSetsTheEnclosureUp(t *testing.T) {
	e := start(t)
	_, receiver := e.listen()
	port := strconv.Itoa(int(receiver.Port()))
	const odd = `a" b\;exit | #?`
	e.call("setRemoteSyslogServer", "server", "127.0.0.1")
	e.call("setRemoteSyslogPort", "port", port)
	e.call("setRemoteSyslogEnabled", "enabled", "true")
	e.call("configureNtp", "ntpPrimary", "192.168.1.9", "ntpPoll", "720")
	e.call("setEnclosureTimeZone", "timeZone", "UTC")
	e.call("addUser", "username", "Ops", "password", "first-one")
	if reason := e.try(e.key, "addUser", "username", "Ops", "password", odd).text("Reason/Text"); reason != "User already exists." {
		t.Errorf("adding an account again gives %q", reason)
	}
	e.call("setUserPassword", "username", "Ops", "password", odd)
	e.call("setUserBayAcl", "username", "Ops", "acl", "OPERATOR")
	e.call("addUserBayAccess", "username", "Ops")
	all := e.typeLine("show all")
	for _, want := range []string{"SYSLOG PORT " + port + "\nENABLE SYSLOG REMOTE", "PRIMARY 192.168.1.9\nENABLE NTP", `ACCESS "Ops" OPERATOR`, "set user password Ops (hidden)"} {
		if !strings.Contains(all, want) {
			t.Errorf("show all lacks %q", want)
		}
	}

	key := e.logIn("Ops", odd)
	if code := e.try(key, "setUserPassword", "username", "Administrator", "password", "mine-now").text("errorCode"); code != "8" {
		t.Errorf("an operator who sets another's password gets the code %q", code)
	}
	if e.try(key, "setUserPassword", "username", "Ops", "password", "second-one").all("returnCodeOk") == nil || e.logIn("Ops", "second-one") == "" {
		t.Error("an operator cannot set their own password")
	}
	for _, refused := range [][]string{
		{"addUser", "username", "Empty"},
		{"addUser", "username", "Two", "password", "two\nlines"},
		{"setRemoteSyslogServer", "server", "log.example.org"},
		{"setEnclosureTimeZone", "timeZone", "CET"},
		{"removeUser", "username", "Administrator"},
	} {
		if e.try(e.key, refused[0], refused[1:]...).all("Fault") == nil {
			t.Errorf("%q is accepted", refused)
		}
	}
	e.call("removeUser", "username", "Ops")
	if users := e.call("getUsers").all("username"); len(users) != 1 {
		t.Errorf("the accounts are %v", users)
	}
}

func TestEventsAreNeverLostInSilence(t *testing.T) {
	e := start(t)
	pid := e.call("subscribeForEvents").text("pid")
	waited := make(chan node)
	go func() { waited <- e.try(e.key, "getEvent", "pid", pid, "waitTilEventHappens", "1") }()
	e.do("pull sw1/fan2")
	if event := <-waited; event.text("event") != "EVENT_FAN_REMOVED" || event.text("fanInfo/bayNumber") != "2" {
		t.Errorf("a waiting call gets %+v", event)
	}

	e.do("pull sw1/oa2", "pull sw1/oa1", "pull sw1/blade3", "insert sw1/oa2")
	pid = e.call("subscribeForEvents").text("pid")
	if events := e.events(pid); !slices.Contains(events, "BLADE_REMOVED") || !slices.Contains(events, "OA_TRANSITION_COMPLETE") {
		t.Errorf("after a time without a manager the events are %v", events)
	}

	for range 12 {
		e.do("ambient 43", "ambient 22")
	}
	if code := e.try(e.key, "getAllEventsEx", "pid", pid).text("errorCode"); code != "201" {
		t.Errorf("a subscriber who has fallen behind gets the code %q", code)
	}
}

func FuzzSOAP(f *testing.F) {
	e := start(f)
	e.do("pull sw1/blade2", "pull sw1/fan2", "pull sw1/psu2", "pull sw1/oa2")
	const bays = "<bay>1</bay><bay>2</bay>"
	for operation := range strings.FieldsSeq(`getEnclosureInfo getEnclosureStatus getRackTopology2 getLcdStatus getPowerSubsystemInfo getPowerCapConfig
		getThermalSubsystemInfo getThermalInfo getFanZoneArray getBladeInfoArray getBladeStatusArray getBladePortMapArray getBladeMpInfo getBladeThermalInfoArray
		getInterconnectTrayInfoArray getInterconnectTrayStatusArray getInterconnectTrayPortMapArray getOaInfoArray getOaStatusArray getOaNetworkInfo
		getPowerSupplyInfoArray getPowerSupplyStatusArray getFanInfoArray getUsers subscribeForEvents getAllEventsEx setBladePower setOaUid setPowerConfigInfo`) {
		f.Add(envelope("KEY", operation, "bayNumber", "2", "bayArray", bays, "sensorType", "SENSOR_TYPE_OA", "power", "RESET", "uid", "UID_CMD_ON"))
	}
	f.Fuzz(func(t *testing.T, request string) {
		if strings.Contains(request, "userLog") || strings.Contains(request, "waitTil") {
			return // these wait on the wall clock, or end the session
		}
		recorder := httptest.NewRecorder()
		e.pages.ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/hpoa", strings.NewReader(strings.ReplaceAll(request, "KEY", e.key))))
		var reply node
		if err := xml.Unmarshal(recorder.Body.Bytes(), &reply); err != nil || len(reply.all("Body")) != 1 {
			t.Errorf("the reply is no envelope (%v): %s", err, recorder.Body)
		}
	})
}

const bareEnclosure = `format: 1
chassis:
  - model: bare
    like: c7000-ddr
    slots:
      - {name: module, kind: line, bay: 5, accepts: [HP-4X-DDR]}
      - {name: blade, count: 16, kind: server, accepts: [BL-DDR]}
      - {name: oa, count: 1, kind: management, accepts: [OA-c7000]}
`

func TestAnEnclosureWithoutSomeBaysKeepsTheNumbersOfTheOthers(t *testing.T) {
	catalog, err := hwprofiles.Builtin().Load("bare.yaml", []byte(bareEnclosure))
	if err != nil {
		t.Fatal(err)
	}
	e := startIn(t, labtest.Preset(t, "bare", lab.Options{Catalog: catalog, WithoutSM: true}))
	e.call("setInterconnectTrayPower", "bayNumber", "5", "on", "false")
	for bay, want := range map[string]string{"1": "POWER_UNKNOWN", "5": "POWER_OFF"} {
		status := e.call("getInterconnectTrayStatus", "bayNumber", bay)
		if status.text("bayNumber") != bay || status.text("powered") != want {
			t.Errorf("bay %s is %+v", bay, status)
		}
		e.call("getInterconnectTrayInfo", "bayNumber", bay)
		e.call("getInterconnectTrayPortMap", "bayNumber", bay)
	}
	const absent, present = 2, 3
	if first, fifth := e.get("2.6.1.1.1.13", 1), e.get("2.6.1.1.1.13", 5); first != absent || fifth != present {
		t.Errorf("SNMP has the presences %d and %d", first, fifth)
	}
	if page, _ := e.fetch(http.MethodGet, "/xmldata?item=all", nil); page.text("NEEDED_PS") != "0" {
		t.Errorf("without bays for them, it needs %s supplies", page.text("NEEDED_PS"))
	}
	e.call("getFanZoneArray", "bayArray", "<hpoa:bay>1</hpoa:bay>")
	_, err = e.snmp.BulkWalkAll(".1.3.6.1.4.1.232")
	e.must(err)
	e.typeLine("acknowledge interconnect 1-4")
	if all := e.typeLine("show all"); !strings.Contains(all, "1. <absent>") {
		t.Errorf("show all prints:\n%s", all)
	}
}
