// Package redact takes passwords out of what is recorded. Accounts' passwords are only ever kept as hashes;
// this is for those that a switch needs in the clear, which are SNMPv3's passphrases and the FTP password.
package redact

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/firmware/card"
)

// StandIn takes a password's place. It is long enough to be a passphrase.
const StandIn = "not-recorded"

// Hidden is what a CLI shows in place of a secret.
const Hidden = "(hidden)"

// Password returns what may be recorded of one. A hash stays, and so does the public password of the modelled FTP server.
func Password(password string) string {
	isHash := password == chassis.FactoryHash || strings.HasPrefix(password, "$2") && len(password) == 60
	isPublic := slices.ContainsFunc(card.All, func(f *chassis.Firmware) bool { return password == f.FTP.Password })
	if password == "" || password == Hidden || isHash || isPublic {
		return password
	}
	return StandIn
}

// isPasswordKey reports whether a key of the settings holds a password. They are read in any letter case.
func isPasswordKey(key string) bool {
	key = strings.ToLower(key)
	return key == "password" || strings.HasSuffix(key, "_passphrase")
}

var passwordField = text.Pattern(`("(?i:password|\w+_passphrase)"\s*:\s*")((?:\\.|[^"\\])*)`)

// File returns a file of a switch without passwords. Settings in JSON keep their form. Settings as commands are left out whole.
func File(content []byte) (_ []byte, differs bool) {
	if firmware := commandsFor(content); firmware != nil {
		return []byte(firmware.CommandsStandIn), true
	}
	if !mayHavePasswords(content) {
		return content, false
	}
	decoded, _ := text.Decode(content) // what is no text holds no password
	plain := []byte(decoded)
	public := passwordField().ReplaceAllFunc(plain, func(field []byte) []byte {
		parts := passwordField().FindSubmatch(field)
		return append(bytes.Clone(parts[1]), Password(string(parts[2]))...)
	})
	if bytes.Equal(public, plain) {
		return content, false
	}
	return public, true
}

// isUTF16 reports the one encoding in which a word of ASCII cannot be found without decoding. That takes most of a second for an image.
func isUTF16(content []byte) bool {
	return bytes.HasPrefix(content, []byte{0xff, 0xfe}) || bytes.HasPrefix(content, []byte{0xfe, 0xff})
}

// mayHavePasswords looks for the words "password" and "passphrase", in any letter case.
func mayHavePasswords(content []byte) bool {
	for _, start := range []string{"pa", "pA", "Pa", "PA"} {
		for rest := range bytes.SplitSeq(content, []byte(start)) {
			next := bytes.ToLower(rest[:min(len(rest), len("ssphrase"))])
			if bytes.HasPrefix(next, []byte("ssword")) || string(next) == "ssphrase" {
				return true
			}
		}
	}
	return isUTF16(content)
}

// commandsFor returns the firmware whose settings a file has as commands, or nil.
func commandsFor(content []byte) *chassis.Firmware {
	for _, firmware := range card.All {
		// Any word will do, in case a terminal's colours have split another.
		mayHave := func(word string) bool { return isUTF16(content) || bytes.Contains(content, []byte(word)) }
		if slices.ContainsFunc(strings.Fields(firmware.CommandsMark), mayHave) {
			decoded, _ := text.OfFile(content) // as an import reads it
			if strings.Contains(decoded, firmware.CommandsMark) {
				return firmware
			}
		}
	}
	return nil
}

// HoldsSecrets reports whether a file is settings, exported or as commands, which can have their hashes, keys and passphrases.
func HoldsSecrets(file []byte) bool { return chassis.IsExport(file) || commandsFor(file) != nil }

// Concealer returns the lines of one login to a CLI without their passwords.
type Concealer func(lines []string) []string

// YAML returns a lab file or an exercise without the passwords in its switches' settings and in its steps.
// A file that has none, or is no YAML, comes back as it is.
func YAML(content []byte, conceal Concealer) []byte {
	decoded, err := text.Decode(content)
	mayHaveAny := mayHavePasswords(content) || strings.Contains(decoded, "cli") || strings.Contains(decoded, "exec")
	if err != nil || !mayHaveAny {
		return content
	}
	// As a lab reads it: the same document, and within the same bounds, since the file may come from anybody's recording.
	root, err := yamlfile.Large().ParseText(decoded)
	if err != nil || !conceal.within(root) {
		return content
	}
	public, _ := yaml.Marshal(root) // what has been parsed can be written
	return public
}

func (conceal Concealer) within(node *yaml.Node) (changed bool) {
	set := func(scalar *yaml.Node, value string) {
		if value != scalar.Value {
			scalar.Value, scalar.Tag, changed = value, "!!str", true
		}
	}
	for index, child := range node.Content {
		key := ""
		if node.Kind == yaml.MappingNode && index%2 == 1 {
			key = node.Content[index-1].Value
		}
		value := cmp.Or(child.Alias, child)
		isStep := key == "cli" || key == "do" || key == "exec"
		switch {
		case isStep && value.Kind == yaml.SequenceNode:
			var words []string
			for _, item := range value.Content {
				words = append(words, cmp.Or(item.Alias, item).Value)
			}
			for place, word := range conceal.inStep(key, words) {
				set(cmp.Or(value.Content[place].Alias, value.Content[place]), word)
			}
		case value.Kind != yaml.ScalarNode:
			changed = conceal.within(child) || changed
		case key == "cli":
			set(value, conceal([]string{value.Value})[0])
		case isStep:
			set(value, conceal.inShellWords(key, value.Value))
		case isPasswordKey(key):
			set(value, Password(value.Value))
		case key == "lab":
			set(value, string(YAML([]byte(value.Value), conceal)))
		}
	}
	return changed
}

// inStep takes a step's words: lines for the CLI, an isrsim command, or a host program such as ssh.
func (conceal Concealer) inStep(key string, words []string) []string {
	if key == "cli" {
		return conceal(words)
	}
	public := slices.Clone(words)
	if key == "exec" {
		for index := range words {
			public[index] = conceal(words[index : index+1])[0]
		}
	} else if len(words) > 0 && words[0] == "cli" {
		public = conceal(words)
		// What follows the account "enable" is no answer to the command of that name.
		if at := slices.Index(words, "--user"); at >= 0 && at+2 < len(words) {
			public = append(conceal(words[:at+2]), conceal(words[at+2:])...)
		}
	}
	return public
}

var shellWord = regexp.MustCompile(`'[^']*'|"(?:\\.|[^"\\])*"|\S+`)

func (conceal Concealer) inShellWords(key, line string) string {
	quoted := shellWord.FindAllString(line, -1)
	words := make([]string, len(quoted))
	for index, word := range quoted {
		words[index] = word
		if len(word) > 1 && strings.Contains(`'"`, word[:1]) {
			words[index] = word[1 : len(word)-1]
		}
	}
	public := conceal.inStep(key, words)
	if slices.Equal(public, words) {
		return line
	}
	for index := range quoted {
		quoted[index] = strings.Replace(quoted[index], words[index], public[index], 1)
	}
	return strings.Join(quoted, " ")
}
