package termserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/isrsim/isrsim/cli"
)

const (
	ctrlA, ctrlB, ctrlC, ctrlD, ctrlE, ctrlF = 0x01, 0x02, 0x03, 0x04, 0x05, 0x06
	ctrlK, ctrlL, ctrlN, ctrlP, ctrlU, ctrlW = 0x0b, 0x0c, 0x0e, 0x10, 0x15, 0x17
	backspace, escape, rubout                = 0x08, 0x1b, 0x7f
	// deleteKey has no byte of its own.
	deleteKey = -1

	historyLength = 100
	// maxEscape bounds what a stray ESC can swallow.
	maxEscape = 16
	// listWidth is the screen that completions are laid out for.
	listWidth = 80
)

var (
	errHungUp    = errors.New("the connection was closed")
	errEndOfFile = errors.New("end of input")
	errAbandoned = errors.New("the line was abandoned")
	errTooLong   = fmt.Errorf("the line is longer than %d bytes, and was dropped", cli.MaxLine)
)

// escapeKeys gives the keys that follow ESC [ or ESC O the meaning of their Emacs equivalents.
var escapeKeys = map[string]rune{
	"A": ctrlP, "B": ctrlN, "C": ctrlF, "D": ctrlB, "H": ctrlA, "F": ctrlE,
	"1~": ctrlA, "7~": ctrlA, "4~": ctrlE, "8~": ctrlE, "3~": deleteKey,
}

// editor reads lines. It prints only text, backspaces and line ends, and asks the
// terminal nothing, so Expect and a printing terminal see what a person does.
type editor struct {
	keys    *keyboard
	screen  *screen
	history []string
	afterCR bool
	// pushedBack is a byte that turned out not to belong to the key before it.
	pushedBack []byte
	// reported is the size that has come among the keys.
	reported window
}

// question is how one line is to be read.
type question struct {
	prompt   string
	secret   bool
	patience time.Duration
	// complete and help are set for a command, which also has history.
	complete func(line string) (start int, words []string)
	help     func(line string)
}

// draft is the line being typed.
type draft struct {
	question
	editor     *editor
	text       []rune
	cursor     int
	bytes      int
	overflowed bool
	// recalled counts back through the history, and unsent is what was typed before that.
	recalled int
	unsent   string
	echo     strings.Builder
}

func (e *editor) readLine(ctx context.Context, q question) (string, error) {
	d := &draft{question: q, editor: e}
	defer d.flush()
	d.echo.WriteString(q.prompt)
	for {
		if e.keys.waiting() == 0 || d.echo.Len() > cli.MaxLine {
			d.flush()
		}
		key, err := e.readKey(ctx, q.patience)
		switch {
		case err != nil:
			return "", err
		case key == '\n':
			d.echo.WriteByte('\n')
			return d.finish()
		case key == ctrlC:
			d.moveTo(len(d.text))
			d.echo.WriteString("^C\n")
			return "", errAbandoned
		case key == ctrlD && len(d.text) == 0:
			d.echo.WriteByte('\n')
			return "", errEndOfFile
		}
		d.press(key)
	}
}

func (e *editor) readByte(ctx context.Context, patience time.Duration) (b byte, err error) {
	if len(e.pushedBack) > 0 {
		b, e.pushedBack = e.pushedBack[0], nil
		return b, nil
	}
	return e.keys.next(ctx, patience)
}

// readKey returns LF for every kind of line end, and 0 for what means nothing.
func (e *editor) readKey(ctx context.Context, patience time.Duration) (rune, error) {
	first, err := e.readByte(ctx, patience)
	afterCR := e.afterCR
	e.afterCR = first == '\r'
	switch {
	case err != nil, afterCR && first == '\n':
		return 0, err
	case first == '\r':
		return '\n', nil
	}
	key := []byte{first}
	for !wholeKey(key) {
		b, err := e.readByte(ctx, patience)
		if err != nil {
			return 0, err
		}
		if b < ' ' || first != escape && utf8.RuneStart(b) {
			e.pushedBack = []byte{b}
			return 0, nil
		}
		key = append(key, b)
	}
	// The page and isrsim cli tell their size as xterm does when it is asked.
	var rows, columns uint32
	if first == escape && key[len(key)-1] == 't' {
		_, _ = fmt.Sscanf(string(key), "\x1b[8;%d;%dt", &rows, &columns) // any other sequence leaves it unknown
		e.reported.columns.Store(columns)
	}
	if first == escape {
		return escapeKeys[string(key[2:])], nil
	}
	if r, _ := utf8.DecodeRune(key); r != utf8.RuneError {
		return r, nil
	}
	return 0, nil
}

func wholeKey(key []byte) bool {
	switch last := key[len(key)-1]; {
	case key[0] != escape:
		return utf8.FullRune(key)
	case len(key) <= 2:
		return len(key) == 2 && last != '[' && last != 'O'
	default:
		return last >= '@' || len(key) == maxEscape
	}
}

func (d *draft) flush() {
	d.editor.screen.print(d.echo.String())
	d.echo.Reset()
}

func (d *draft) finish() (string, error) {
	if d.overflowed {
		return "", errTooLong
	}
	line, e := string(d.text), d.editor
	repeated := len(e.history) > 0 && e.history[len(e.history)-1] == line
	if d.complete != nil && strings.TrimSpace(line) != "" && !repeated {
		e.history = append(e.history[max(0, len(e.history)+1-historyLength):], line)
	}
	return line, nil
}

func (d *draft) press(key rune) {
	switch key {
	case backspace, rubout:
		d.replace(max(d.cursor-1, 0), d.cursor, "")
	case ctrlD, deleteKey:
		d.replace(d.cursor, min(d.cursor+1, len(d.text)), "")
	case ctrlU:
		d.replace(0, d.cursor, "")
	case ctrlK:
		d.replace(d.cursor, len(d.text), "")
	case ctrlW:
		before := strings.TrimRight(d.before(), " ")
		d.replace(utf8.RuneCountInString(before[:strings.LastIndexByte(before, ' ')+1]), d.cursor, "")
	case ctrlA:
		d.moveTo(0)
	case ctrlE:
		d.moveTo(len(d.text))
	case ctrlB:
		d.moveTo(max(d.cursor-1, 0))
	case ctrlF:
		d.moveTo(min(d.cursor+1, len(d.text)))
	case ctrlP:
		d.recall(d.recalled + 1)
	case ctrlN:
		d.recall(d.recalled - 1)
	case ctrlL:
		d.aside("", func() {})
	case '\t':
		d.completeWord()
	default:
		if key == '?' && d.help != nil && !d.overflowed && !cli.InsideQuotes(d.before()) {
			d.aside("?", func() { d.help(d.before() + "?") })
		} else if unicode.IsPrint(key) {
			d.replace(d.cursor, d.cursor, string(key))
		}
	}
}

func (d *draft) before() string { return string(d.text[:d.cursor]) }

func (d *draft) show(s string) {
	if !d.secret {
		d.echo.WriteString(s)
	}
}

func columns(text []rune) (total int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			total += 2
		case !unicode.Is(unicode.Mn, r):
			total++
		}
	}
	return total
}

func (d *draft) moveTo(place int) {
	if place < d.cursor {
		d.show(strings.Repeat("\b", columns(d.text[place:d.cursor])))
	} else {
		d.show(string(d.text[d.cursor:place]))
	}
	d.cursor = place
}

// replace puts with in place of some of the text, and leaves the cursor behind it.
func (d *draft) replace(from, to int, with string) {
	size := d.bytes + len(with) - len(string(d.text[from:to]))
	if size > cli.MaxLine {
		d.overflowed = true
		return
	}
	inserted := []rune(with)
	vacated := max(0, columns(d.text[from:to])-columns(inserted))
	d.moveTo(from)
	d.text, d.bytes = slices.Replace(d.text, from, to, inserted...), size
	d.moveTo(len(d.text))
	d.show(strings.Repeat(" ", vacated) + strings.Repeat("\b", vacated))
	d.moveTo(from + len(inserted))
	d.overflowed = d.overflowed && len(d.text) > 0
}

func (d *draft) recall(back int) {
	history := d.editor.history
	if d.complete == nil || back < 0 || back > len(history) {
		return
	}
	if d.recalled == 0 {
		d.unsent = string(d.text)
	}
	line := d.unsent
	d.recalled = back
	if back > 0 {
		line = history[len(history)-back]
	}
	d.replace(0, len(d.text), line)
}

// aside ends the line with a mark, lets something be printed, and shows the line again.
func (d *draft) aside(mark string, between func()) {
	cursor := d.cursor
	d.moveTo(len(d.text))
	d.echo.WriteString(mark + "\n")
	d.flush()
	d.cursor = cursor
	between()
	d.echo.WriteString(d.prompt)
	d.cursor = 0
	d.moveTo(len(d.text))
	d.moveTo(cursor)
}

func (d *draft) completeWord() {
	if d.complete == nil || d.overflowed {
		return
	}
	before := d.before()
	start, words := d.complete(before)
	if len(words) == 0 {
		return
	}
	shared := words[0]
	if !strings.HasSuffix(shared, "/") {
		shared += " "
	}
	for _, word := range words[1:] {
		for !strings.HasPrefix(word, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	shared = strings.ToValidUTF8(shared, "")
	if rest, extends := strings.CutPrefix(shared, before[start:]); extends && rest != "" {
		d.replace(d.cursor, d.cursor, rest)
	} else if len(shared) > len(before[start:]) {
		d.replace(utf8.RuneCountInString(before[:start]), d.cursor, shared)
	} else {
		d.aside("", func() { d.editor.screen.print(inColumns(words)) })
	}
}

func inColumns(words []string) string {
	cell := 2 + len(slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) }))
	var list strings.Builder
	for row := range slices.Chunk(words, max(1, listWidth/cell)) {
		for _, word := range row[:len(row)-1] {
			fmt.Fprintf(&list, "%-*s", cell, word)
		}
		list.WriteString(row[len(row)-1] + "\n")
	}
	return list.String()
}
