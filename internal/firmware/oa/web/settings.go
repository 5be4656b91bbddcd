package web

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/isrsim/isrsim/cli"
)

// These are the calls with which bmclib sets an enclosure up.

var settingControls = map[string]control{
	"setRemoteSyslogServer": func(_ visit, c call) ([]string, error) { return commandOf("set remote syslog server", c.Server) },
	"setRemoteSyslogPort":   func(_ visit, c call) ([]string, error) { return commandOf("set remote syslog port", c.Port) },
	"setRemoteSyslogEnabled": func(_ visit, c call) ([]string, error) {
		on, err := truthOf("enabled", c.Enabled)
		return []string{cli.Either(on, "enable", "disable") + " syslog remote"}, err
	},
	"configureNtp": func(_ visit, c call) ([]string, error) {
		if c.NTPPrimary == "" {
			return []string{"disable ntp"}, nil
		}
		commands, err := commandOf("set ntp primary", c.NTPPrimary)
		return append(commands, "enable ntp"), err
	},
	"setEnclosureTimeZone": func(_ visit, c call) ([]string, error) {
		if !slices.Contains([]string{"UTC", "Etc/UTC", "GMT"}, c.TimeZone) {
			return nil, errors.New("time zones other than UTC are not modelled")
		}
		return nil, nil
	},
}

var accountControls = map[string]control{
	"addUser": func(v visit, c call) ([]string, error) {
		if _, exists := v.Config().Access.Account(c.Username); exists {
			return nil, fault{otherRefusal, "User already exists."} // bmclib looks for these words, and then sets the password
		}
		return commandOf("add user", c.Username, c.Password)
	},
	"removeUser":      func(_ visit, c call) ([]string, error) { return commandOf("remove user", c.Username) },
	"setUserPassword": func(_ visit, c call) ([]string, error) { return commandOf("set user password", c.Username, c.Password) },
	"setUserBayAcl":   func(_ visit, c call) ([]string, error) { return commandOf("set user access", c.Username, c.Level) },
	// It only adds, and every account has every bay.
	"addUserBayAccess": func(_ visit, c call) ([]string, error) { return commandOf("assign server all", c.Username) },
}

// commandOf returns one command, with a client's texts as its arguments.
func commandOf(command string, arguments ...string) ([]string, error) {
	for _, argument := range arguments {
		if argument == "" || strings.ContainsFunc(argument, unicode.IsControl) {
			return nil, fmt.Errorf("a parameter for '%s' is empty, or has a control character", command)
		}
		command += " " + cli.Quoted(argument)
	}
	return []string{command}, nil
}
