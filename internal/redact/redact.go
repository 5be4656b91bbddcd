// Package redact takes passwords out of what is recorded. Accounts' passwords are only ever kept as hashes;
// this is for those that a switch needs in the clear, which are SNMPv3's passphrases and the FTP password.
package redact

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
)

// StandIn takes a password's place. It is long enough to be a passphrase.
const StandIn = "not-recorded"

// Password returns what may be recorded of one. A hash stays, and so does the public password of the modelled FTP server.
func Password(password string) string {
	if password == "" || password == "factory" || password == "voltaire" || password == "(hidden)" || strings.HasPrefix(password, "$2") && len(password) == 60 {
		return password
	}
	return StandIn
}

// IsPasswordKey reports whether a key of the settings holds a password.
func IsPasswordKey(key string) bool {
	return key == "password" || strings.HasSuffix(key, "_passphrase")
}

var passwordField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`("(?i:password|\w+_passphrase)"\s*:\s*")((?:\\.|[^"\\])*)`)
})

// File returns a file of a switch without passwords. Settings in JSON keep their form. Settings as commands are left out whole.
func File(content []byte) (_ []byte, differs bool) {
	if bytes.Contains(content, []byte("running-config begin")) {
		return []byte("! These commands are not in the recording, since they may hold passwords.\n"), true
	}
	if !bytes.Contains(content, []byte(`pass`)) {
		return content, false
	}
	public := passwordField().ReplaceAllFunc(content, func(field []byte) []byte {
		parts := passwordField().FindSubmatch(field)
		return append(bytes.Clone(parts[1]), Password(string(parts[2]))...)
	})
	return public, !bytes.Equal(public, content)
}
