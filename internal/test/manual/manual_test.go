// Package manual checks the README and the pages under docs against the program and each other.
package manual

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/app/launcher"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

const (
	root   = "../../.."
	readme = root + "/README.md"
)

var (
	link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// unsaid is what a heading loses on its way to an anchor.
	unsaid = regexp.MustCompile(`[^\w -]`)
	block  = regexp.MustCompile("(?ms)^```(?:sh|console)?\n.*?^```$|^```\\w+\n.*?^```$|^    [^\n]*$|`[^`\n]+`")
	call   = regexp.MustCompile("(?m)(?:^|[`;(&|$] ?|^ +)isrsim ([^`;&|#)\n]+)")
	flag   = regexp.MustCompile(`^\[?--([a-z0-9-]+)`)
	word   = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)
)

func TestMain(m *testing.M) { harness.Main(m) }

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func pages(t *testing.T) []string {
	t.Helper()
	found, err := filepath.Glob(root + "/docs/*/*.md")
	if err != nil || len(found) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	return append(found, readme)
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	contents := read(t, readme)
	for _, page := range pages(t) {
		if page != readme {
			harness.Contains(t, contents, "("+strings.TrimPrefix(page, root+"/")+")")
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(read(t, page), -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

func anchors(page string) (names []string) {
	for _, found := range heading.FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(unsaid.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return names
}

func TestExamplesNameCommandsAndFlagsThatExist(t *testing.T) {
	tree := launcher.NewRoot(launcher.Invocation{})
	tree.InitDefaultHelpCmd()
	tree.InitDefaultCompletionCmd()
	checked := 0
	for _, page := range pages(t) {
		for _, code := range block.FindAllString(read(t, page), -1) {
			for _, found := range call.FindAllStringSubmatch(code, -1) {
				checked++
				if unknownIn(tree, found[1]) != "" {
					t.Errorf("%s: `isrsim %s` has the unknown %q", page, found[1], unknownIn(tree, found[1]))
				}
			}
		}
	}
	if checked < 50 {
		t.Errorf("found only %d examples", checked)
	}
	for line, want := range map[string]string{"fault mend 1": "mend", "up lab [--colder]": "[--colder]", "exec -- opensm --once": ""} {
		if got := unknownIn(tree, line); got != want {
			t.Errorf("in %q the check finds %q, want %q", line, got, want)
		}
	}
}

// unknownIn returns the first command or flag of a line that the program does not have.
func unknownIn(tree *cobra.Command, line string) string {
	words := strings.Fields(line)
	if end := slices.Index(words, "--"); end >= 0 {
		words = words[:end]
	}
	command, rest, _ := tree.Find(words)
	if command.HasSubCommands() && len(rest) > 0 && word.MatchString(rest[0]) {
		return rest[0]
	}
	command.InitDefaultHelpFlag()
	for _, argument := range rest {
		if name := flag.FindStringSubmatch(argument); name != nil && command.Flag(name[1]) == nil {
			return argument
		}
	}
	return ""
}

func TestTheReadmeShowsWhatItsCommandsPrint(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"cc", "iblinkinfo", "ssh"} {
		testenv.Program(t, program)
	}
	_, example, _ := strings.Cut(read(t, readme), "```console\n")
	example, rest, _ := strings.Cut(example, "```\n\n")
	lab := harness.Up(t)
	_, port, _ := net.SplitHostPort(lab.Status().Chassis[0].SSH)
	script, want := "cd "+t.TempDir()+"\n"+typePassword, ""
	for line := range strings.Lines(example) {
		if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
			script += strings.Replace(command, "-p 2222", "-p "+port, 1)
		} else {
			want += line
		}
	}
	got := strings.ReplaceAll(lab.Shell(script), "\r", "")
	if got != want || want == "" {
		t.Errorf("the README's commands print:\n%s", got)
	}
	sentence, _, _ := strings.Cut(rest, "\n\n")
	script = ""
	for _, found := range span.FindAllStringSubmatch(sentence, -1) {
		script += strings.Replace(found[1], " up ", " up --detach ", 1) + "\n"
	}
	harness.Contains(t, lab.Shell(script), "undid unplug", "288 of 288 hosts Active")
}

// typePassword has ssh take the factory password without a terminal, and keeps it out of the user's own files.
const typePassword = `printf '#!/bin/sh\necho 123456\n' > askpass; chmod +x askpass
export SSH_ASKPASS="$PWD/askpass" SSH_ASKPASS_REQUIRE=force
ssh() { command ssh -F none -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o PubkeyAuthentication=no -o LogLevel=error "$@"; }
`
