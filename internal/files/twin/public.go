package twin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/cli/voltaire"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
)

// secretHints has a part of each of the secretWords, in small letters.
var secretHints = []string{"pass", "community", "communities", "user ", "trap", "mkey", "akey", " key", "_key", ".key", "-key"}

const secretWords = `(?:pass(?:word|phrase)|community|communities|\b(?:sm|sa|m)[ _.-]?key|user (?:restore|add)|trap add|trapreceiver)`

var (
	secretInLog = text.Pattern(`(?i)` + secretWords)
	// secretAmongOutput is a setting or a typed command. A node's description, which may have such a word too, never starts a line.
	secretAmongOutput = text.Pattern(`(?i)^(?:[\w.()-]*[#>] .*|[\w.]*)` + secretWords)
	// namingLine is one in which such a word is part of a port's description, or of a server's, partition's or enclosure's name.
	namingLine = text.Pattern(`^(?:[\w/]*\d |\S+ +0x[0-9a-f]{4} |[\w ]*Name: )`)
	keyOption  = text.Pattern(`(--\w*key[ =]+)\w+`)
	keyColumn  = text.Pattern(`(?i)^"?(?:m|sm)_?key"?\s*$`)
)

// publicFile is PublicText for a file's content. If nothing is left, unread says what the file is.
func publicFile(content []byte) (public []byte, unread string) {
	decoded, unread := textOf(content)
	switch kept := PublicText(decoded); kept {
	case "":
		return nil, cmp.Or(unread, unknownFile)
	case decoded:
		return content, ""
	default:
		return []byte(kept), ""
	}
}

// PublicText leaves out what a twin does not read and may be secret: commands that were typed, the output of other
// programs, keys, accounts and communities. Lines keep their numbers. Of a text without any tool's output nothing is left.
func PublicText(decoded string) string {
	var public []byte
	// Most files lose nothing, and the tables are too large to copy for that. So public is made only as far as the last change.
	copied, offset, lines, used := 0, 0, 0, false
	pass := func(line, kept string) {
		if kept != line {
			public = append(append(public, decoded[copied:offset]...), kept...)
			copied = offset + len(line)
		}
		offset, lines = offset+len(line)+1, lines+1
	}
	for s := range split(file{}, decoded) {
		if lines < s.before {
			line, _, _ := strings.Cut(decoded[offset:], "\n")
			pass(line, withoutCommand(line, s.device))
		}
		k, _, _ := identify(s.content)
		used = used || k != nil
		filter := publicLines(k)
		for line := range strings.Lines(s.content) {
			line = strings.TrimSuffix(line, "\n")
			pass(line, filter(line))
		}
	}
	switch {
	case !used:
		return ""
	case copied == 0:
		return decoded
	}
	return string(public) + decoded[copied:]
}

// withoutCommand takes the line between two sections, and the device of the second.
func withoutCommand(line, device string) string {
	if _, isDate := dateOf(strings.TrimSpace(line)); isDate {
		return line
	}
	if device != "" {
		return device + "# show"
	}
	return "$ "
}

// publicLines returns a filter for the lines of one section, which gives "" for those that are left out.
func publicLines(k *kind) func(line string) string {
	// open says that a log is within its commands, or that output which is not read has had the line that shows what it is.
	open := false
	var keys []int
	return func(line string) string {
		trimmed, keep := strings.TrimSpace(line), true
		switch {
		case k == nil:
			keep = false
		case trimmed == "", k.name == partitionsConf:
		case k.read == nil, k.name == toolWarnings:
			_, messages := topofile.SeparateStreams(line)
			isMark := (!open || k.read != nil) && marks()[k]().MatchString(line)
			keep, open = isMark || messages != nil || k.read != nil && hasAny(line, timeoutHints), open || isMark
		case k.name == database:
			return withoutKeys(line, &keys)
		case k.mark != voltaireMark && k.mark != oaMark:
			keep = trimmed[0] >= '0' && trimmed[0] <= '9' || trimmed[0] == '[' || !isSecretAmongOutput(trimmed)
		case open || trimmed == voltaire.CLI.Draft.Begin:
			keep, open = isCopiedCommand(trimmed), trimmed != voltaire.CLI.Draft.Commit
			if !keep && !uncopiedCommand().MatchString(trimmed) {
				return "?" // which gets the same warning
			}
		default:
			keep = isPublicInLog(trimmed)
		}
		if !keep {
			return ""
		}
		return line
	}
}

func isSecretAmongOutput(line string) bool {
	small := strings.ToLower(line)
	return slices.ContainsFunc(secretHints, func(hint string) bool { return strings.Contains(small, hint) }) && secretAmongOutput().MatchString(line)
}

func isPublicInLog(line string) bool {
	field := fieldLine().FindStringSubmatch(line)
	switch {
	case field == nil:
		return namingLine().MatchString(line) || !secretInLog().MatchString(line)
	case copiedSetting().MatchString(field[1]), partitionPath().MatchString(field[1]), field[1] == "sm.enabled", strings.HasPrefix(field[1], "empty_slots."):
		return true
	default:
		return !strings.Contains(field[1], ".") && !secretInLog().MatchString(field[1])
	}
}

// withoutKeys empties the M_Key and SM_Key in a row of a db_csv, or among the options that it quotes. keys has their columns in the table that is being read.
func withoutKeys(line string, keys *[]int) string {
	if strings.Contains(line, "END_") {
		*keys = nil
	}
	if strings.Contains(line, "--") {
		line = keyOption().ReplaceAllString(line, "${1}0")
	}
	if *keys == nil && !strings.Contains(line, "Key") {
		return line
	}
	separator := ","
	if !strings.Contains(line, separator) {
		separator = ";"
	}
	fields := strings.Split(line, separator)
	for _, column := range *keys {
		if column < len(fields) {
			fields[column] = "0"
		}
	}
	for column, field := range fields {
		if keyColumn().MatchString(field) {
			*keys = append(*keys, column)
		}
	}
	return strings.Join(fields, separator)
}
