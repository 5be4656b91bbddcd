package soak

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	labroom "github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// command is a row of the switch's table, as its help shows it.
type command struct {
	// path is the lines that lead to its mode.
	path   []string
	syntax string
}

// addresses reports whether the command, or its mode, can name another machine. No garbage is typed there.
func (c command) addresses() bool {
	words := slices.Concat(c.path, strings.Fields(c.syntax))
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains([]string{"snmp", "syslog", "ntp", "ftp"}, word) })
}

// screen is a terminal that agrees to everything, or to nothing.
type screen struct {
	strings.Builder
	agrees, knowsPassword bool
}

func (*screen) Echoes() bool { return false }

func (s *screen) Ask(_ context.Context, _ string, secret bool) (string, error) {
	switch {
	case secret && s.knowsPassword:
		return "voltaire", nil
	case !secret && s.agrees:
		return "y", nil
	}
	return "", errors.New("no answer")
}

var commandsByModel = map[string][]command{}

// commandsOf reads a model's commands from its help, mode by mode, so that a new one is soaked unasked.
func commandsOf(t *testing.T, model string) []command {
	if found, known := commandsByModel[model]; known {
		return found
	}
	room := labtest.New(t, lab.Spec{Name: model, Chassis: []lab.ChassisSpec{{Name: "sw1", Model: model}}}, lab.Options{WithoutSM: true})
	world := loop.Start(room.Clock, loop.Manual)
	defer world.Stop()
	sw, err := cli.Attach(world, room.AllChassis()[0], firmware.Of(room.AllChassis()[0]).CLI)
	must(t, err)
	// No line gets to wait for anything.
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	try := func(path []string, line string) (output, prompt string) {
		out := &screen{}
		session, err := sw.Open(room.AllChassis()[0].Firmware().Superuser, "soak", out)
		must(t, err)
		defer session.Close("done")
		for _, line := range append(slices.Clip(path), line) {
			_ = session.Execute(interrupted, line)
		}
		// Without the name, which a takeover changes.
		return out.String(), session.Prompt()[strings.IndexAny(session.Prompt(), "( >#"):]
	}
	var found []command
	_, home := try(nil, "")
	prompts := []string{home}
	for paths := [][]string{nil}; len(paths) > 0; paths = paths[1:] {
		help, _ := try(paths[0], "help")
		if room.AllChassis()[0].IsEnclosure() {
			verbs, _, _ := strings.Cut(strings.TrimSpace(help), "\n")
			help = ""
			for verb := range strings.FieldsSeq(verbs) {
				more, _ := try(paths[0], "help "+verb)
				help += more
			}
		}
		for row := range strings.Lines(help) {
			syntax, _, _ := strings.Cut(strings.TrimSpace(row), "  ")
			// A long row goes on in the next line, with more options or with its help.
			if strings.HasPrefix(syntax, "[") {
				found[len(found)-1].syntax += " " + syntax
			}
			if syntax == "" || !unicode.IsLower(rune(syntax[0])) {
				continue
			}
			found = append(found, command{paths[0], syntax})
			if syntax != strings.ToLower(syntax) {
				continue
			}
			if _, prompt := try(paths[0], syntax); !slices.Contains(prompts, prompt) {
				prompts, paths = append(prompts, prompt), append(paths, append(slices.Clip(paths[0]), syntax))
			}
		}
	}
	commandsByModel[model] = found
	return found
}

// putImages gives the update commands something to install.
func putImages(c *chassis.Chassis) error {
	chip := fwimage.Header{Kind: fwimage.Chip, Release: fwimage.Release{Version: "1.2.3", Date: labroom.FixedEpoch}}
	for item := range c.Items {
		if item.Kind == chassis.ChipItem && !slices.Contains(chip.DeviceIDs, item.Chip.Identity.DeviceID) {
			chip.DeviceIDs = append(chip.DeviceIDs, item.Chip.Identity.DeviceID)
		}
	}
	software := fwimage.Header{Kind: fwimage.Software, Product: c.Model().Product, Release: chip.Release}
	for _, header := range []fwimage.Header{chip, software} {
		image, err := fwimage.Make(header, 256)
		err = cmp.Or(err, c.Files().Write(string(header.Kind)+".img", image))
		if err != nil {
			return err
		}
	}
	return nil
}

// arguments has what to try for the parameters that Tab does not complete. Any other gets a number.
var arguments = map[string][]string{
	"NAME": {"red", "blue"}, "USER": {"red", "blue", "guest"}, "COMMUNITY": {"public", "red"}, "PRINCIPAL": {"public", "red"},
	"TEXT": {"link", `"two words"`, "é"}, "SOURCE": {"line1", "psu1"}, "KIND": {"link", "login"}, "AGE": {"90s", "2h"},
	"PASSWORD": {"secret-one"}, "PASSPHRASE": {"secret-one"}, "PRIVACY-PASSPHRASE": {"secret-two"},
	"FILE": {"chip.img", "software.img", "saved.json"}, "DATE": {"2008-02-29", "2031-12-31"}, "TIME": {"23:59:59", "00:00:00"},
	"ADDRESS": {"192.0.2.1", "192.0.2.77"}, "MASK": {"255.255.255.0", "30"},
	"MEMBER": {"h1", "h2", "h5"}, "MLID": {"0xc000", "0xc001"}, "MTU": {"256", "1024", "2048", "4096"}, "RATE": {"2.5", "10", "20", "40"},
	"ACCOUNT": {"red", "Blue"}, "V3-USER": {"red", "blue"}, "GATEWAY": {"192.0.2.254", "0.0.0.0"}, "WATTS": {"3000", "5000", "9000"},
	"PREFIX": {"fe80000000000000", "fec0000000000001"},
}

var (
	numbers    = []string{"0", "1", "1", "2", "2", "3", "4", "5", "7", "15", "60", "3600", "65535"}
	syntaxPart = regexp.MustCompile(`\[[^\]]*\]|\S+`)
	garbage    = []string{"", "?", `"`, `\`, "-1", "0x", "99999999999999999999", "line1/0-999", "all,all", ",", "/", "../x", "%s%n", "\x1b[2J", "\xff\x00", "\u202e", strings.Repeat("x", 5000)}
)

// spell makes a line of a command's syntax.
func (r *round) spell(session *cli.Session, c command) (words []string) {
	for _, part := range syntaxPart.FindAllString(c.syntax, -1) {
		if part[0] == '[' && r.oneIn(2) {
			continue
		}
		for word := range strings.FieldsSeq(strings.Trim(part, "[].")) {
			switch {
			case word != strings.ToUpper(word):
			case word == "RECEIVER":
				word = r.receiver
			case word == "ADDRESS" && c.addresses():
				word = "none" // an NTP or FTP server takes no port, so it cannot be a socket of the test's
			case arguments[word] != nil:
				word = pick(r, arguments[word])
			default:
				_, offered := session.Complete(strings.Join(words, " ") + " ")
				offered = slices.DeleteFunc(offered, func(offer string) bool { return strings.Contains(c.syntax, "["+offer) })
				word = cmp.Or(pick(r, offered), pick(r, numbers))
			}
			words = append(words, word)
		}
	}
	return words
}

func (r *round) command() bool {
	return r.typeLine(func(_ command, words []string) []string { return words })
}

func (r *round) garbledCommand() bool {
	return r.typeLine(func(c command, words []string) []string {
		switch at := r.random.IntN(len(words)); {
		case c.addresses():
			return words[:1]
		case r.oneIn(4):
			words[at] = words[at][:r.random.IntN(len(words[at]))]
		case r.oneIn(3):
			words = slices.Insert(words, at, pick(r, words))
		default:
			words[at] = pick(r, garbage)
		}
		return words
	})
}

// typeLine logs in, enters the mode of a random command, and types it as edit leaves it.
func (r *round) typeLine(edit func(command, []string) []string) bool {
	sw := pick(r, r.switches)
	if sw == nil {
		return false
	}
	// Hashing a password takes as long as a thousand other actions.
	out := &screen{agrees: !r.oneIn(4), knowsPassword: r.oneIn(100)}
	session, err := sw.cli.Open(sw.Firmware().Superuser, "soak", out)
	if err != nil {
		return false
	}
	defer session.Close("done")
	c := pick(r, sw.commands)
	for _, line := range c.path {
		r.check(session.Execute(r.t.Context(), line))
	}
	line := strings.Join(edit(c, r.spell(session, c)), " ")
	ctx, interrupt := context.WithCancel(r.t.Context())
	defer interrupt()
	if strings.HasPrefix(c.syntax, "event-log follow") || r.oneIn(20) {
		interrupt()
	}
	r.tell("cli %s %q %.100q", sw.Name(), c.path, line)
	err = session.Execute(ctx, line)
	if err != nil {
		r.story[len(r.story)-1] += " (refused)"
	}
	if flat := strings.NewReplacer("\n", "", "\t", "").Replace(out.String()); text.Printable(flat) != flat || strings.Contains(flat, "%!") {
		r.check(fmt.Errorf("the switch printed %q", out.String()))
	}
	r.check(r.checkAddresses(sw.Config()))
	return r.counts.count("cli "+strings.Join(append(slices.Clip(c.path), c.syntax), ": "), err == nil)
}

func (r *round) checkAddresses(config chassis.Config) error {
	own := netip.MustParseAddrPort(r.receiver)
	if config.FTP.Server.IsValid() || config.Clock.NTPServer.IsValid() ||
		slices.ContainsFunc(config.SNMP.Traps, func(to chassis.TrapReceiver) bool { return to.Address != own }) ||
		slices.ContainsFunc(config.Syslog.Receivers, func(to chassis.SyslogReceiver) bool { return to.Address != own }) {
		return fmt.Errorf("the switch was given an address that is not the test's: %+v", config)
	}
	return nil
}
