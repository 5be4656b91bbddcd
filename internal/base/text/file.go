package text

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	// Files come by way of mail, web pages and terminal logs, which add these and no-break spaces.
	colour    = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")
	codeFence = regexp.MustCompile("(?m)^```\\w*")
	// quotedOrNoBreak is what a shell takes literally, or a no-break space outside that.
	quotedOrNoBreak = regexp.MustCompile(`'[^']*'|"(?:\\.|[^"\\])*"|\\.|\x{a0}`)
)

const noBreakSpace = "\u00a0"

// ReadFile returns a file's content, and refuses more than limit bytes with the remedy.
func ReadFile(path string, limit int, remedy string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var content bytes.Buffer
	if info, err := file.Stat(); err == nil && info.Size() <= int64(limit) {
		content.Grow(int(info.Size()) + bytes.MinRead) // or it would be copied as it grows
	}
	_, err = content.ReadFrom(io.LimitReader(file, int64(limit)+1))
	if content.Len() <= limit {
		return content.Bytes(), err
	}
	size := fmt.Sprintf("%d KiB", limit>>10)
	if limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", limit>>20)
	}
	return nil, fmt.Errorf("%s is larger than %s; %s", path, size, remedy)
}

// Decode reads UTF-8, or UTF-16 with a byte-order mark, and ends every line with \n.
func Decode(content []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	return strings.ReplaceAll(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\r", "\n"), err
}

// OfFile is Decode and then Unpaste. It suits a tool's output and lists of commands; package yamlfile reads YAML.
func OfFile(content []byte) (string, error) {
	decoded, err := Decode(content)
	return Unpaste(decoded), err
}

// Unpaste drops all that copying may have added to a text. Lines keep their numbers.
func Unpaste(s string) string { return WithPlainSpaces(WithoutFences(WithoutColours(s))) }

// WithoutColours drops a terminal's control sequences.
func WithoutColours(s string) string {
	if !strings.Contains(s, "\x1b") {
		return s
	}
	return colour.ReplaceAllString(s, "")
}

// WithoutFences drops the marks around a block of code in Markdown.
func WithoutFences(s string) string {
	if !strings.Contains(s, "```") {
		return s
	}
	return codeFence.ReplaceAllString(s, "")
}

// WithoutCurlyQuotes drops the pair that a word processor puts in place of straight quotes, which YAML takes as part of a value.
func WithoutCurlyQuotes(s string) string {
	for _, pair := range [][2]string{{"“", "”"}, {"‘", "’"}, {"„", "“"}} {
		opened, hasOpening := strings.CutPrefix(s, pair[0])
		if inside, hasClosing := strings.CutSuffix(opened, pair[1]); hasOpening && hasClosing && inside != "" {
			return inside
		}
	}
	return s
}

func WithPlainSpaces(s string) string { return strings.ReplaceAll(s, noBreakSpace, " ") }

// WithPlainSpacesBetweenWords does so in a command line, but not within its quotes.
func WithPlainSpacesBetweenWords(line string) string {
	return quotedOrNoBreak.ReplaceAllStringFunc(line, func(found string) string {
		if found == noBreakSpace {
			return " "
		}
		return found
	})
}
