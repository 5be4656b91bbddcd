package chassis

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/sim/event"
)

const (
	maxTextBytes   = 255 // SNMP's DisplayString
	maxSecretBytes = 64
	maxListLength  = 8
)

// A name holds nothing that a script would take for the end of a prompt.
var systemName = text.Pattern(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

func checkSystemName(name string) error {
	if !systemName().MatchString(name) {
		return fmt.Errorf("%.80q cannot be the system name: use 1 to 63 letters, digits, dots, dashes and underscores, the first a letter or digit", name)
	}
	return nil
}

func checkText(what, value string, least, most int) error {
	switch {
	case len(value) < least || len(value) > most:
		return fmt.Errorf("%s must be %d to %d bytes long", what, least, most)
	case text.Printable(value) != value:
		return fmt.Errorf("%s holds a control character; use printable text", what)
	}
	return nil
}

func checkChoice[S ~string](what string, value S, choices ...S) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("%s cannot be %.80q; use %s", what, value, suggest.Or(choices))
	}
	return nil
}

// checkList checks each item, the list's length, and that no two items have one key.
func checkList[T any](what string, items []T, key func(T) string, check func(T) error) error {
	if len(items) > maxListLength {
		return fmt.Errorf("the switch takes at most %d %s; delete one first", maxListLength, what)
	}
	for index, item := range items {
		if err := check(item); err != nil {
			return err
		}
		if slices.ContainsFunc(items[:index], func(other T) bool { return key(other) == key(item) }) {
			return fmt.Errorf("%s is among the %s already; delete it first", key(item), what)
		}
	}
	return nil
}

// FTPConfig says where an update looks for an image that is not in the file area.
type FTPConfig struct {
	Server   netip.Addr `json:"server"`
	Username string     `json:"username"`
	Password string     `json:"password"`
}

func (f FTPConfig) validate() error {
	return cmp.Or(
		checkOptionalHost("the FTP server", f.Server),
		checkText("the FTP user name", f.Username, 0, maxSecretBytes),
		checkText("the FTP password", f.Password, 0, maxSecretBytes),
	)
}

// SNMPConfig sets up the agent, which is read-only, and its traps.
type SNMPConfig struct {
	Enabled bool `json:"enabled"`
	// Communities may read by v1 and v2c.
	Communities []string       `json:"communities"`
	Users       []SNMPUser     `json:"users"`
	Traps       []TrapReceiver `json:"traps"`
}

// SNMPUser may read by v3, at the security level that its protocols make up.
type SNMPUser struct {
	Name string `json:"name"`
	// Auth is md5, sha, sha256 or sha512.
	Auth           string `json:"auth"`
	AuthPassphrase string `json:"auth_passphrase"`
	// Privacy is des or aes, or empty for a user whose messages need not be encrypted.
	Privacy           string `json:"privacy"`
	PrivacyPassphrase string `json:"privacy_passphrase"`
}

// TrapReceiver is a real address to which the agent sends its traps.
type TrapReceiver struct {
	Address netip.AddrPort `json:"address"`
	// Version is v1, v2c or v3.
	Version string `json:"version"`
	// Principal is a community, or for v3 a user.
	Principal string `json:"principal"`
}

func (s SNMPConfig) validate() error {
	return cmp.Or(
		checkList("communities", s.Communities, strings.Clone, checkCommunity),
		checkList("SNMP users", s.Users, func(u SNMPUser) string { return u.Name }, SNMPUser.validate),
		checkList("trap receivers", s.Traps, func(r TrapReceiver) string { return r.Address.String() }, s.checkReceiver),
	)
}

func checkCommunity(name string) error { return checkText("a community", name, 1, maxSecretBytes) }

func (u SNMPUser) validate() error {
	// The lengths are those of RFC 3414.
	err := cmp.Or(
		checkText("an SNMP user's name", u.Name, 1, 32),
		checkChoice("the authentication protocol", u.Auth, "md5", "sha", "sha256", "sha512"),
		checkText("the authentication passphrase", u.AuthPassphrase, 8, maxSecretBytes),
	)
	if u.Privacy == "" && u.PrivacyPassphrase == "" {
		return err
	}
	return cmp.Or(err,
		checkChoice("the privacy protocol", u.Privacy, "des", "aes"),
		checkText("the privacy passphrase", u.PrivacyPassphrase, 8, maxSecretBytes),
	)
}

func (s SNMPConfig) checkReceiver(r TrapReceiver) error {
	if r.Version == "v3" && !slices.ContainsFunc(s.Users, func(u SNMPUser) bool { return u.Name == r.Principal }) {
		return fmt.Errorf("v3 traps to %s need the SNMP user %.80q; add the user before the receiver, and delete it after", r.Address, r.Principal)
	}
	return cmp.Or(
		checkReceiverAddress(r.Address),
		checkChoice("the trap version", r.Version, "v1", "v2c", "v3"),
		checkCommunity(r.Principal),
	)
}

var SyslogFacilities = strings.Fields("local0 local1 local2 local3 local4 local5 local6 local7")

// SyslogConfig says where copies of the event log's entries go.
type SyslogConfig struct {
	Facility  string           `json:"facility"`
	Receivers []SyslogReceiver `json:"receivers"`
	// ConsoleAlarms prints each alarm on the serial console as it comes and goes.
	ConsoleAlarms bool `json:"console_alarms,omitempty"`
}

// SyslogReceiver is a real address that gets the events of a severity and above.
type SyslogReceiver struct {
	Address  netip.AddrPort `json:"address"`
	Severity event.Severity `json:"severity"`
}

func (s SyslogConfig) validate() error {
	return cmp.Or(
		checkChoice("the syslog facility", s.Facility, SyslogFacilities...),
		checkList("syslog receivers", s.Receivers, func(r SyslogReceiver) string { return r.Address.String() }, SyslogReceiver.validate),
	)
}

func (r SyslogReceiver) validate() error {
	return cmp.Or(
		checkReceiverAddress(r.Address),
		checkChoice("the severity", r.Severity, event.Info, event.Warning, event.Critical),
	)
}
