package firmware

import (
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/flash/redact"
)

func TestAnExercisesStepsHideTheirPasswords(t *testing.T) {
	for steps, kept := range map[string]string{
		"cli: [config, snmp, user add bob sha sesame-one aes sesame-two]":    "user add bob sha not-recorded aes not-recorded",
		"cli: [config, snmp, US AD bob sha256 sesame-one]":                   "US AD bob sha256 not-recorded",
		"cli: [config, snmp, user add bob sha sesame-one aes sesame-two oh]": "not-recorded oh",
		`cli: [config, ftp, 'pass "open sesame"', exit]`:                     "exit",
		`cli: [config, ftp, 'password "open sesame']`:                        "password not-recorded",
		"cli: [password update admin, sesame, sesame, alarms show]":          "password update admin, not-recorded, not-recorded, alarms show",
		"cli: [ADD USER bob sesame, set user password bob, sesame, sesame]":  "bob not-recorded, set user password bob, not-recorded, not-recorded",
		"cli: add snmp user noc sha1 sesame-one aes128 sesame-two":           "sha1 not-recorded aes128 not-recorded",
		"cli: config; ftp; password sesame; exit":                            "password not-recorded; exit",
		"do: cli sw1 config ftp 'password sesame' exit":                      "'password not-recorded' exit",
		`do: cli sw1 "password update admin" sesame sesame 'alarms show'`:    "not-recorded not-recorded 'alarms show'",
	} {
		public := string(redact.YAML([]byte("setup:\n  - "+steps+"\n"), Conceal))
		if strings.Contains(public, "sesame") || !strings.Contains(public, kept) {
			t.Errorf("%s\nbecomes %s", steps, public)
		}
	}
}

func TestPasswordsAreFoundInTheDocumentThatALabReads(t *testing.T) {
	for _, start := range []string{"", "---\n", "---\n# a comment\n---\n", "%YAML 1.1\n---\n"} {
		if public := string(redact.YAML([]byte(start+"ftp: {password: sesame}\n"), Conceal)); public != "ftp: {password: not-recorded}\n" {
			t.Errorf("after %q it becomes %s", start, public)
		}
	}
}

func TestAFileWithoutPasswordsStaysAsItIs(t *testing.T) {
	const file = "# a comment\nhints: [password hints are for trainees]\nsetup:\n  - cli: [port disable line1/1,   config, ftp, password voltaire]\n  - do: pull   sw1/psu1\n"
	if public := redact.YAML([]byte(file), Conceal); string(public) != file {
		t.Errorf("it becomes %s", public)
	}
}
