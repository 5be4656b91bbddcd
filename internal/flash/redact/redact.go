// Package redact takes passwords out of what is recorded. Accounts' passwords are only ever kept as hashes;
// this is for those that a switch needs in the clear, which are SNMPv3's passphrases and the FTP password.
package redact

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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

// isPasswordKey reports whether a key of the settings holds a password.
func isPasswordKey(key string) bool {
	return key == "password" || strings.HasSuffix(key, "_passphrase")
}

var passwordField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`("(?i:password|\w+_passphrase)"\s*:\s*")((?:\\.|[^"\\])*)`)
})

// File returns a file of a switch without passwords. Settings in JSON keep their form. Settings as commands are left out whole.
func File(content []byte) (_ []byte, differs bool) {
	if IsCommands(content) {
		return []byte("! These commands are not in the recording, since they may hold passwords.\n"), true
	}
	plain := asText(content)
	if !bytes.Contains(plain, []byte(`pass`)) {
		return content, false
	}
	public := passwordField().ReplaceAllFunc(plain, func(field []byte) []byte {
		parts := passwordField().FindSubmatch(field)
		return append(bytes.Clone(parts[1]), Password(string(parts[2]))...)
	})
	if bytes.Equal(public, plain) {
		return content, false
	}
	return public, true
}

// asText reads a file in the encodings that an import takes. Bytes that are no text stay as they are.
func asText(content []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // as much as can be read
	return decoded
}

// IsCommands reports whether a file has a switch's settings as commands.
func IsCommands(content []byte) bool {
	return bytes.Contains(asText(content), []byte("running-config begin"))
}

// settingWithPassword finds the passwords in a line for the switch's CLI.
var settingWithPassword = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^password |\buser add \S+ (?:md5|sha\d*) )("[^"]*"|[^\s']+)( (?:des|aes) )?("[^"]*"|[^\s']*)`)
})

func hideInLine(line string) string {
	return settingWithPassword().ReplaceAllStringFunc(line, func(found string) string {
		switch parts := settingWithPassword().FindStringSubmatch(found); {
		case parts[2] == "update":
			return found
		case parts[3] == "":
			return parts[1] + Password(parts[2])
		default:
			return parts[1] + Password(parts[2]) + parts[3] + Password(parts[4])
		}
	})
}

// YAML returns a lab file or an exercise without the passwords in its switches' settings.
// A file that has none, or is no YAML, comes back as it is.
func YAML(content []byte) []byte {
	var root yaml.Node
	decoded, err := text.Decode(content)
	if err != nil || !strings.Contains(decoded, "pass") && !strings.Contains(decoded, "user add") || yaml.Unmarshal([]byte(yamlfile.Unpaste(decoded)), &root) != nil || !hideIn(&root) {
		return content
	}
	public, _ := yaml.Marshal(&root) // what has been parsed can be written
	return public
}

func hideIn(node *yaml.Node) (changed bool) {
	for index, child := range node.Content {
		key := ""
		if node.Kind == yaml.MappingNode && index%2 == 1 {
			key = node.Content[index-1].Value
		}
		if child.Kind == yaml.AliasNode && key != "" {
			child = child.Alias
			if child.Kind != yaml.ScalarNode {
				continue
			}
		}
		before := child.Value
		switch {
		case child.Kind != yaml.ScalarNode:
			changed = hideIn(child) || changed
		case isPasswordKey(key):
			child.Value, child.Tag = Password(before), "!!str"
		case key == "lab":
			child.Value = string(YAML([]byte(before)))
		case key == "" || key == "cli" || key == "do":
			child.Value = hideInLine(before)
		}
		changed = changed || child.Value != before
	}
	return changed
}
