package text

import (
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Files come by way of mail, web pages and terminal logs.
var (
	whitespace = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")
	decoration = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")
	codeFence  = regexp.MustCompile("\n```\\w*")
)

// OfFile reads UTF-8, or UTF-16 with a byte-order mark, and drops what copying has added. Lines keep their numbers.
func OfFile(content []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	plain := decoration.ReplaceAllString(whitespace.Replace(string(decoded)), "")
	return codeFence.ReplaceAllString("\n"+plain, "\n")[1:], err
}
